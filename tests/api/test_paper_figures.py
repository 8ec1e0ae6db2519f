"""What a paper needs of a run: errors, shots, origins, and what a broken chip would score."""

import dataclasses
import json

import cirq
import numpy as np
import pytest

import qbj
from qbj.reports.text import blocks

BARE = {"encoding": "strategy", "device": "line:2", "depolarize": 0.1}
TINY = qbj.Rules(deck=(0, 3, 5))
COIN = qbj.Game(
    "coin", [qbj.Case("toss", 1, cirq.Circuit(cirq.H(q := cirq.q(0)), cirq.M(q)), {"1": 1})]
)
RUNS = {
    "compare": lambda **options: qbj.compare(TINY, gamma=1, encoding="strategy", **options),
    "play": lambda **options: qbj.play(COIN, **options),
    "nonlocal": lambda **options: qbj.nonlocal_game("chsh", **options),
    "ewl": lambda **options: qbj.ewl("chicken", gamma=0, moves="C,D", **options),
}


@pytest.mark.parametrize("name", RUNS)
def test_a_run_names_the_seed_that_repeats_it_and_its_versions(name, tmp_path):
    first = RUNS[name](device="line:2", shots=30, out=tmp_path).to_dict()
    assert first["versions"]["cirq-core"] == cirq.__version__
    assert RUNS[name](device="line:2", shots=30, seed=first["seed"]).to_dict() == first
    assert RUNS[name](device="line:2", shots=30, out=tmp_path).to_dict() == first
    report = qbj.report(tmp_path)
    (recorded,) = report.runs + report.games
    assert (recorded.seed, recorded.versions) == (first["seed"], first["versions"])
    assert recorded.points[0].shots == 30 and recorded.points[0].noisy_stderr > 0
    assert RUNS[name](device="line:2", seed=1).seed is None


def test_no_one_seed_repeats_shots_that_two_drew(tmp_path):
    for seed in (1, 2):
        assert (
            qbj.play(COIN, device="line:2", shots=10 * seed, seed=seed, out=tmp_path).seed == seed
        )
    assert qbj.report(tmp_path).games[0].seed is None


@pytest.mark.parametrize("encoding", ["rank", "shoe"])
def test_two_errors_of_the_raw_figure_cover_it_19_times_in_20(encoding):
    # At γ = 0, θ changes nothing, but gives each point shots of its own.
    run = {"gamma": 0, "encoding": encoding, "device": "grid:4x4", "depolarize": 0.05}
    (exact,) = qbj.compare(TINY, **run).points
    points = qbj.compare(TINY, **run, theta="0:1:300", shots=200, seed=1).points
    scores = np.array([(point.noisy - exact.noisy) / point.noisy_stderr for point in points])
    assert exact.noisy_stderr == 0 and exact.shots is None and exact.discarded > 0.05
    assert 0.92 <= np.mean(abs(scores) < 2) <= 0.98
    assert scores.std() == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize("encoding", ["rank", "shoe"])
@pytest.mark.parametrize("discards", [True, False])
def test_coin_cards_is_a_sum_over_every_string(encoding, discards):
    played = {"encoding": encoding, "device": "grid:4x4", "strategy": "Y"}
    (point,) = qbj.compare(TINY, gamma=1, discard_illegal=discards, **played).points
    # Y hits, unless the entanglement turns it into a stand that stops the dealer.
    chances, expected = {"11": np.cos(1) ** 2, "00": np.sin(1) ** 2}, 0
    for row in qbj.table(TINY).deals:
        readout = qbj.compile(qbj.Deal(row.player, row.up), rules=TINY, **played).readout
        strings = [f"{number:0{readout.width}b}" for number in range(2**readout.width)]
        weigh = getattr(readout, "weight", lambda bits: 1)
        ends = [(readout.decode(s), chances.get(s[:2], 0) * weigh(s)) for s in strings]
        kept = sum(weight for end, weight in ends if end or not discards)
        expected += row.weight * sum(end.payoff * weight for end, weight in ends if end) / kept
    assert point.coin_cards == pytest.approx(expected, abs=1e-9)


def test_without_cards_there_are_no_coins():
    assert qbj.compare(gamma=1, **BARE).to_dict()["points"][0]["coin_cards"] is None


def test_the_text_leads_with_the_raw_figure_and_keeps_errors_beside_figures(cli):
    flags = "--encoding shoe --device grid:4x4 --depolarize 0.05 --shots 99 --seed 1 --gamma pi/2"
    text = cli.text("compare", "--set", "deck=0,3,5", *flags.split(), "--witness", "--by-deal")
    assert max(map(len, text.splitlines())) <= 100 and "a deal" not in text
    assert text.index(": raw") < text.index("with tvd") < text.index("coins for cards")
    headers = [" ".join(line.split()) for line in text.splitlines()]
    for together in ("noisy noisy_stderr", "mitigated stderr coin_cards", "gain gain_stderr"):
        assert any(together in line for line in headers)


@pytest.mark.parametrize("width", range(10, 60, 7))
def test_no_width_parts_a_figure_from_its_error(width):
    header = ["γ", "ideal", "noisy", "noisy_stderr", "gain", "gain_stderr", "tvd", "tvd_floor"]
    parts = [part[0][1:] for part in blocks([header], 1, width)]
    assert [name for part in parts for name in part] == header[1:]
    assert not any("_" in part[0] for part in parts)


def test_the_plot_names_its_bars_and_bands_and_shows_what_was_discarded():
    run = {"encoding": "shoe", "device": "grid:4x4", "depolarize": 0.05, "shots": 99, "seed": 1}
    result = qbj.compare(TINY, gamma="0:1:3", **run)
    (axes,) = result.plot().axes
    assert [curve.has_yerr for curve in axes.containers] == [False, True, True]
    assert "standard error" in axes.get_legend().get_title().get_text()
    labels = [text.get_text() for text in axes.get_legend().get_texts()]
    assert axes.patches and all(band.get_label() in labels for band in axes.patches)
    assert len({line.get_color() for line in axes.lines if line.get_label() in labels[3:]}) == 4
    strip = {line.get_label(): list(line.get_ydata()) for line in axes.child_axes[0].lines}
    assert strip["discarded share"] == [point.discarded for point in result.points]


def test_a_lone_point_is_clear_of_the_legend_and_a_missing_bar_is_explained():
    run = {"encoding": "strategy", "device": "line:2", "depolarize": 0.05, "shots": 99, "seed": 1}
    result = qbj.compare(gamma="pi/2", **run)
    (point,) = result.points
    unknown = dataclasses.replace(result, points=[dataclasses.replace(point, stderr=None)])
    for each, is_explained in ((result, False), (unknown, True)):
        figure = each.plot()
        figure.draw_without_rendering()
        (axes,) = figure.axes
        legend = axes.get_legend()
        assert ("shots are enough" in legend.get_title().get_text()) == is_explained
        spots = axes.transData.transform([(point.gamma, point.ideal), (point.gamma, point.noisy)])
        assert legend.get_window_extent().count_contains(spots) == 0


@pytest.mark.parametrize("name", [None, ""])
def test_a_file_with_no_name_gives_its_own(name, tmp_path):
    (tmp_path / "hunt.json").write_text(json.dumps({"name": name, "payoffs": [4, 0, 3, 2]}))
    assert qbj.ewl(tmp_path / "hunt.json", gamma=0).game == "hunt"
    with pytest.raises(qbj.InputError, match="name must be"):
        qbj.Game(name, COIN.cases)


def test_the_classical_strategy_answers_a_last_question_that_never_comes():
    chances = [[0.25, 0.25, 0], [0.25, 0.25, 0], [0, 0, 0]]
    game = qbj.NonlocalGame("padded", chances, lambda x, y, a, b: a ^ b == x & y)
    result = qbj.nonlocal_game(game, device="line:2")
    assert result.classical == 0.75 and list(map(len, result.classical_strategy)) == [3, 3]
