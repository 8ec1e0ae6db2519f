"""The shoe encoding, against the solver, Cirq's simulators and its own plain readout."""

import functools
import itertools
import json
from collections import Counter

import cirq
import numpy as np
import pytest

import qbj
from qbj.blackjack.encodings.shoe import strings
from qbj.blackjack.encodings.shoe.encoding import ShoeEncoding
from qbj.blackjack.encodings.shoe.hands import Registers, registers_needed, run_out_chance
from qbj.blackjack.encodings.shoe.readout import ShoeReadout
from qbj.blackjack.exact.deals import parse_deal
from qbj.blackjack.exact.payoffs import payoffs
from qbj.blackjack.gates.ewl import DEALER, PLAYER, round_parameters
from qbj.circuits.bits import as_strings
from qbj.devices.processors import load_processor
from qbj.mitigation.base import Estimator
from qbj.mitigation.scoring import estimate
from qbj.pipeline.model import DeviceModel
from qbj.simulators.distributions import Histogram, TransferDistribution, every_string
from qbj.simulators.responses import ideal_response
from qbj.simulators.transfer import TransferMatrices
from qbj.theory.moves import NAMED_MOVES

ONE_DECK = qbj.load_rules("blackjack", decks=1)
ETHIER = qbj.load_rules("snackjack-ethier")
# Several hits, a peek and a shoe that every card depletes.
WIDE = qbj.Rules(deck=(4, 3, 5), max_hits=None, peek=True, natural_pays="3/2")
POINT = {"gamma": 0.9, "theta": 1.2}


class WithRegisters(ShoeEncoding):
    name = "shoe with given registers"

    def __init__(self, *counts):
        self.counts = Registers(*counts)

    def registers(self, rules):
        return self.counts


def values_by_bits(encoding, rules):
    """Each deal's value for each pair of strategy bits, from the logical circuit."""
    rows = payoffs(rules)
    # At γ = θ = π/2, Y, I, Z and X give the bits 00, 01, 10 and 11.
    moves = np.array([NAMED_MOVES[name] for name in "YIZX"])
    parameters = round_parameters(*np.full((2, 4), np.pi / 2), moves)
    exact = ideal_response(encoding._round_(rules, rows[0].deal).circuit).distribution(parameters)
    values = [encoding._readout_(rules, row.deal)._tally_(exact).payoff for row in rows]
    return np.array(values), np.array([row.by_bits for row in rows], dtype=float)


@functools.cache
def noisy_wide_round():
    """A round with 18 measured bits: too many for the simulator to list, but not for a test."""
    compiled = qbj.compile("A,A v 3", rules=WIDE, encoding=WithRegisters(4, 3), strategy="H")
    model = DeviceModel(compiled.circuit, load_processor("willow_pink"))
    exact = model.prepare().distribution({name: np.array([POINT[name]]) for name in POINT})
    assert isinstance(exact, TransferDistribution)
    return compiled, exact


def listed(exact):
    return Histogram.exact(every_string(exact.width), exact.marginal(range(exact.width)))


@pytest.mark.parametrize(
    "rules",
    [qbj.Rules(), ETHIER, WIDE, qbj.Rules(deck=(0, 3, 5)), WIDE.replace(hit_soft=True, max_hits=2)],
)
def test_the_game_is_the_solvers_without_replacement(rules):
    found, solved = values_by_bits(WithRegisters(5, 5), rules)
    np.testing.assert_allclose(found, solved, atol=1e-7)


@pytest.mark.slow
def test_one_deck_is_exact_with_enough_registers_and_within_tolerance_with_the_default():
    found, solved = values_by_bits(WithRegisters(9, 8), ONE_DECK)
    np.testing.assert_allclose(found, solved, atol=1e-8)
    found, _ = values_by_bits(ShoeEncoding(), ONE_DECK)
    weights = np.array([float(row.played_weight) for row in payoffs(ONE_DECK)])
    worst = weights @ abs(found - solved).max(axis=1)
    assert 0 < worst <= 2 * run_out_chance(ONE_DECK, registers_needed(ONE_DECK)) <= 1e-4


def test_the_chance_of_running_out_is_counted_by_hand():
    # Only 2,2 draws, and then a third 2 makes 6: one register is always enough.
    assert run_out_chance(qbj.Rules(deck=(0, 3, 5)), Registers(1, 1)) == 0
    # Standing on 7 she needs a second draw after 2,2,2 alone.
    rules = qbj.Rules(deck=(0, 4, 6), dealer_stands=7)
    assert run_out_chance(rules, Registers(1, 1)) == pytest.approx(4 / 10 * 3 / 9 * 2 / 8)
    assert registers_needed(rules) == (1, 2)


def test_each_draw_is_a_hit_on_its_owners_qubit():
    round_ = qbj.circuit("2,3 v A", rules=ETHIER, encoding="shoe")
    hits = [op for op in round_.circuit.all_operations() if isinstance(op.gate, qbj.RankHit)]
    owners = [draw["owner"] for draw in round_.readout.to_dict()["draws"]]
    controls = {"player": (PLAYER,), "hole": (), "dealer": (DEALER,)}
    assert [op.qubits[:-2] for op in hits] == [controls[owner] for owner in owners]


@pytest.mark.slow
def test_a_users_own_shots_give_the_right_expectation_and_no_third_ace():
    round_ = qbj.circuit("A,2 v A", rules=ETHIER, encoding="shoe", strategy="X")
    result = cirq.Simulator(seed=1).run(round_.circuit, {"gamma": 0, "theta": 0}, 50_000)
    hit = next(float(row.hit) for row in payoffs(ETHIER) if str(row.deal) == "A,2 v A")
    assert round_.readout.expectation(result) == pytest.approx(hit, abs=0.03)
    outcomes = round_.readout.outcomes(result)
    assert outcomes.total() == 50_000
    assert all((end.player + end.dealer).count(1) == 2 for end in outcomes)
    mean = sum(end.payoff * count for end, count in outcomes.items()) / 50_000
    assert mean == pytest.approx(round_.readout.expectation(result), abs=2e-4)


def test_hands_come_from_the_cards_and_legality_from_the_first_registers():
    readout = WithRegisters(2, 2)._readout_(WIDE, parse_deal(WIDE, "2,2 v 2"))

    def decode(text):
        return readout.decode(text.replace(" ", ""))

    # The bits, his two registers, the hole card and her two registers.
    assert decode("01 00 00 11 01 11") == qbj.Outcome("01", (2, 2), (1, 2, 3), -1.0)
    assert decode("01 00 00 01 01 11").dealer == (1, 2)  # She stands on a soft 6.
    assert decode("11 11 01 11 01 00").player == (2, 2, 3)
    assert decode("01 00 11 11 01 00") == decode("01 00 00 11 01 11")  # Unused registers.
    assert decode("11 00 11 11 01 11") is decode("00 00 00 11 01 00") is None
    assert decode("01 00 00 00 01 00") is None  # No hole card.
    assert decode("01 00 00 10 01 00") is None  # A fourth 2.
    assert readout.weight("010000100100") == 0
    # A hole 3 is 5 of the 9 cards that are left, and 5 of the 12 that a register draws from.
    assert readout.weight("000000110000") == pytest.approx(12 / 9)
    with pytest.raises(qbj.InputError, match="12 bits"):
        readout.expectation({"01": 1})
    with pytest.raises(qbj.InputError, match="no shot"):
        readout.expectation({"010000100100": 1})


@pytest.mark.parametrize(
    "rules", [qbj.Rules(), WIDE, WIDE.replace(charlie=4)], ids=["one hit", "several", "Charlie"]
)
def test_the_kernel_plays_any_string_as_decode_does(rules):
    for row in payoffs(rules)[::3]:
        readout = WithRegisters(3, 3)._readout_(rules, row.deal)
        bits = np.random.default_rng(1).integers(0, 2, (300, readout.width), dtype=np.uint8)
        sums = strings.play(rules, row.deal, readout.wiring, readout.wiring.read(bits)).sums
        plain = [(readout.decode(s), readout.weight(s)) for s in as_strings(bits)]
        expected = [(w * end.payoff, w, w) if end else (0, 0, w) for end, w in plain]
        np.testing.assert_allclose(sums.T, expected, atol=1e-12)


@pytest.mark.slow
def test_sums_over_transfer_matrices_equal_those_over_every_string():
    compiled, exact = noisy_wide_round()
    readout, table = compiled.readout, listed(exact)
    for name, value in vars(readout._tally_(exact)).items():
        np.testing.assert_allclose(value, getattr(readout._tally_(table), name), atol=1e-8)
    np.testing.assert_allclose(readout._strategy_shares_(exact), readout._strategy_shares_(table))
    uniform = Histogram.exact(table.bits, np.full(table.shares.shape, 2.0**-exact.width))
    assert readout._random_payoff_() == pytest.approx(readout._tally_(uniform).payoff[0])
    for discard in (False, True):
        estimator = Estimator(np.zeros((exact.width, 2)), discard_illegal=discard)
        wide, plain = (estimate(readout, each, estimator) for each in (exact, table))
        assert wide.value == pytest.approx(plain.value)
        assert wide.shot_variance == pytest.approx(plain.shot_variance, rel=0.15)
        assert discard or wide.value == pytest.approx(readout._tally_(exact).payoff)


@pytest.mark.slow
@pytest.mark.parametrize("discard", [False, True])
def test_readout_correction_of_shots_is_unbiased_and_its_error_is_honest(discard):
    compiled, exact = noisy_wide_round()
    confusion = np.tile([[0.97, 0.08], [0.03, 0.92]], (exact.width, 1, 1))
    misread = exact.corrected(confusion)
    errors = np.zeros((exact.width, 2))
    corrected = Estimator(errors, np.linalg.inv(confusion), discard_illegal=discard)
    raw = corrected.replace(corrections=None)
    truth = estimate(compiled.readout, exact, raw).value
    assert estimate(compiled.readout, misread, corrected).value == pytest.approx(truth)
    runs = 300
    generators = np.random.default_rng(2).spawn(runs)
    shots = misread.take(np.zeros(runs, int)).sampled(5_000, generators)
    found = [estimate(compiled.readout, shots.take([row]), corrected) for row in range(runs)]
    pulls = np.array([(each.value - truth) / each.stderr for each in found])
    # Four standard errors each: the fitted circuit, and so every shot, depends on the processor.
    bound = 4 / np.sqrt(runs)
    assert abs(pulls.mean()) < bound
    assert abs(pulls.std() - 1) < bound / np.sqrt(2)
    assert discard or abs(estimate(compiled.readout, misread, raw).value - truth) > found[0].stderr


def test_readout_correction_of_a_narrow_circuit_undoes_the_confusion_exactly():
    readout = ShoeEncoding()._readout_(ETHIER, parse_deal(ETHIER, "2,2 v 3"))
    width = readout.width
    chances = np.random.default_rng(3).dirichlet(np.ones(2**width))
    confusion = np.array([[[0.98, 0.01 * bit], [0.02, 1 - 0.01 * bit]] for bit in range(width)])
    misread = cirq.linalg.kron(*confusion) @ chances
    true, read = (Histogram.exact(every_string(width), each[None]) for each in (chances, misread))
    raw = Estimator(np.zeros((width, 2)))
    undone = estimate(readout, read, raw.replace(corrections=np.linalg.inv(confusion)))
    assert undone.value == pytest.approx(estimate(readout, true, raw).value)


@pytest.mark.slow
def test_a_sample_of_one_deck_never_shows_a_fifth_ace():
    angles = {"gamma": 0, "strategy": "X", "encoding": "shoe", "seed": 1}
    rounds = qbj.sample("A,A v A", rules=ONE_DECK, shots=10**7, **angles)
    assert sum(rounds.outcomes.values()) == 10**7
    aces = Counter((end.player + end.dealer).count(1) for end in rounds.outcomes)
    assert set(aces) == {3, 4}
    assert all(end.dealer != (1, 10) for end in rounds.outcomes)
    hit = next(row.hit for row in payoffs(ONE_DECK) if str(row.deal) == "A,A v A")
    assert abs(rounds.mean - hit) < 3 * rounds.stderr + 2e-4


def test_samples_and_sweeps_of_snackjack():
    rounds = qbj.sample("2,2 v A", encoding="shoe", strategy="H", shots=10**8, seed=1)
    ranked = qbj.sample("2,2 v A", encoding="strategy", strategy="H", shots=10**8, seed=2)
    assert rounds.outcomes.keys() == ranked.outcomes.keys()
    assert rounds.outcomes == pytest.approx(ranked.outcomes, rel=0.01)
    for point in qbj.sweep(encoding="shoe", gamma="0:pi/2:3", theta=1.0).points:
        assert point.simulated == pytest.approx(point.exact, abs=1e-6)
    points = qbj.sweep(encoding="shoe", gamma="0:pi/2:40", theta=1.0, shots=200, seed=1).points
    assert 0.7 < np.std([(p.simulated - p.exact) / p.stderr for p in points]) < 1.3


@pytest.mark.parametrize("encoding", ["strategy", "shoe"])
def test_shots_never_give_an_error_of_zero(encoding):
    def errors(shots):
        options = {"encoding": encoding, "shots": shots, "seed": 1}
        certain = qbj.sample("3,3 v 3", strategy="Y", **options)
        swept = qbj.sweep(gamma=1.0, theta=1.0, **options)
        return certain.to_dict()["stderr"], swept.to_dict()["points"][0]["stderr"]

    assert errors(1) == errors(4) == (None, None)
    assert min(errors(5)) > 0 and errors(1000)[0] >= 1 / 1000


@pytest.mark.slow
def test_compile_describes_the_draws_and_a_record_rebuilds_the_readout(cli):
    arguments = "compile", "--deal", "2,3 v A", "--rules", "snackjack-ethier", "--encoding", "shoe"
    document = cli.json(*arguments)
    assert document["readout"] is None and document["run_out"] == 0
    (point,) = qbj.compare(ETHIER, encoding="shoe", gamma="pi/2").points
    assert 0 < document["on_chip"] == pytest.approx(point.on_chip)
    assert f"{point.on_chip:.1%} of rounds" in cli.text(*arguments)
    document = cli.json(*arguments, "--strategy", "H")
    circuit = cirq.read_json(json_text=json.dumps(document["circuit"]))
    bits = (
        cirq.Simulator(seed=1)
        .run(circuit, {"gamma": 1.57, "theta": 1.57}, 20_000)
        .measurements["round"]
    )
    for draw in document["draws"]:
        place = {"player": 0, "dealer": 1}.get(draw["owner"])
        draws = np.ones(len(bits), bool) if place is None else bits[:, place] == 1
        cards = np.array([draw["cards"][code] for code in as_strings(bits[:, draw["bits"]])])
        assert not cards[~draws].any()
        shares = np.bincount(cards[draws]) / draws.sum()
        np.testing.assert_allclose(shares, [0, 0.25, 0.25, 0.5], atol=0.025)
    stored = ShoeReadout.from_dict(document | {"rules": ETHIER.to_dict(), "deal": "2,3 v A"})
    assert stored == qbj.compile("2,3 v A", rules=ETHIER, encoding="shoe").readout


@pytest.mark.slow
@pytest.mark.parametrize("shots", [None, 2_000])
def test_a_wide_shoe_goes_through_records_and_reports(shots, tmp_path):
    rules = WIDE.replace(target=12, dealer_stands=10, decks=2)
    options = {"encoding": "shoe", "gamma": 1.0}
    assert qbj.circuit("A,A v 3", rules=rules, **options).readout.width > 16
    (exact,) = qbj.compare(rules, **options).points
    assert exact.routed == pytest.approx(exact.ideal, abs=1e-4)
    (point,) = qbj.compare(rules, shots=shots, seed=1, out=tmp_path, **options).points
    assert abs(point.mitigated - exact.mitigated) <= 3 * point.stderr + 1e-8
    (reported,) = qbj.report(tmp_path).runs[0].points
    assert (reported.mitigated, reported.stderr) == pytest.approx((point.mitigated, point.stderr))


@pytest.mark.parametrize("order", [(0, 2, 3, 4, 5, 1, 8, 9, 6, 7), (9, 8, 1, 4, 5, 6, 7, 2, 0, 3)])
def test_sums_do_not_depend_on_the_order_in_which_bits_were_simulated(order):
    rng = np.random.default_rng(4)
    bonds = [3] * len(order) + [1]
    factors = tuple(rng.random((2, *pair)) for pair in itertools.pairwise(bonds))
    unscaled = TransferDistribution(rng.random((1, 3)), TransferMatrices(order, factors))
    exact = TransferDistribution(unscaled.weights / unscaled.marginal([]), unscaled.matrices)
    readout = WithRegisters(2, 1)._readout_(WIDE, parse_deal(WIDE, "A,A v 3"))
    for name, value in vars(readout._tally_(exact)).items():
        np.testing.assert_allclose(value, getattr(readout._tally_(listed(exact)), name), atol=1e-8)


def test_a_charlie_is_an_outcome_of_its_own_in_tvd():
    options = {"gamma": 0.9, "theta": 1.2, "device": "line:12", "noise": cirq.NO_NOISE}
    (point,) = qbj.compare(
        qbj.Rules(charlie=3), encoding="shoe", shots=20_000, seed=1, **options
    ).points
    assert point.tvd < 0.03
    assert point.noisy == pytest.approx(point.ideal, abs=4 * point.noisy_stderr)
