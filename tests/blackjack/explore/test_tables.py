"""What Python hands to the page."""

import cirq
import numpy as np
import pytest

import qbj
from qbj.blackjack.exact.cards import dealer_draws, parse_card
from qbj.blackjack.explore.shots import MAX_STRINGS, described_endings, widened
from qbj.blackjack.explore.surfaces import SAMPLES, fit

THREES = qbj.Rules(deck=(0, 0, 8))


def test_the_command_writes_the_page_with_each_device(cli, tmp_path):
    out = tmp_path / "course" / "table.html"
    flags = "--set", "deck=0,0,8", "--device", "line:4", "--device", "grid:2x2"
    document = cli.json("explore", "--out", out, *flags, "--depolarize", 0.01)
    assert (document["devices"], document["encoding"]) == (["line:4", "grid:2x2"], "rank")
    assert out.read_text("utf-8").startswith("<!doctype html>")
    assert "is a folder" in cli.error("explore", "--out", tmp_path)
    assert "willow_pink" in cli.error("explore", "--out", out, "--device", "wilow")


@pytest.mark.parametrize(
    ("rules", "cause"), [("snackjack", "beyond the model of line:2"), ("snackjack-ethier", "peek")]
)
def test_a_game_that_cannot_be_dealt_is_still_explored(rules, cause, caplog):
    with caplog.at_level("INFO", "qbj"):
        page = qbj.explore(rules, device="line:2")
    assert page.encoding == "strategy"
    assert cause in caplog.text
    assert cause in page.html


def test_noise_that_no_polynomial_follows_is_refused():
    class ByAngle(cirq.NoiseModel):
        def noisy_operation(self, op):
            angle = abs(getattr(op.gate, "x_exponent", 0))
            return [op, cirq.bit_flip(min(angle / 20, 1)).on(op.qubits[0])] if angle else op

    with pytest.raises(qbj.InputError, match="changes with a gate's angle"):
        qbj.explore(THREES.replace(peek=True), device="line:2", noise=ByAngle())


def test_figures_that_share_a_shape_are_stored_once():
    wave = np.sin(2 * SAMPLES.columns["gamma"]) * np.cos(4 * SAMPLES.columns["theta"])
    surface = fit(wave[None, :, None] * np.arange(100), 10)
    (weights,), shapes = surface["weights"], surface["shapes"]
    assert shapes.shape == (1, 100)
    assert (weights @ shapes)[4 * 9 + 7] == pytest.approx(np.arange(100))


def test_a_wide_circuit_lists_its_legal_strings_and_their_nearest_neighbours():
    strings = list(widened(qbj.TableReadout.from_payoffs({"0" * 16: 1})).legal)
    flips = [string.count("1") for string in strings]
    assert len(strings) == MAX_STRINGS
    assert flips == sorted(flips)
    assert flips.count(3) == 560


def test_the_dealers_cards_lie_in_an_order_that_she_could_draw():
    rules, deal = qbj.Rules(), qbj.Deal((3, 3), 2)
    for ending in described_endings(rules, deal, qbj.circuit(deal).readout):
        cards = tuple(map(parse_card, ending["dealer"]["cards"]))
        assert all(dealer_draws(rules, cards[:held]) for held in range(2, len(cards)))
