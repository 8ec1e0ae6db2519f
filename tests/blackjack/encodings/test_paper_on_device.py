"""The paper's whole round in native gates."""

from collections import Counter

import cirq
import numpy as np
import pytest

import qbj
from qbj.blackjack.encodings.paper.compiler import compile_returning_hit
from qbj.circuits.dynamic import CLASSICAL
from qbj.devices.native import count_two_qubit_gates
from qbj.devices.processors import load_processor
from qbj.simulators.dynamic import mixed
from qbj.simulators.dynamic.runs import DynamicRun
from qbj.simulators.responses import ideal_response

SMALL = qbj.Rules(deck="0,0,5")
ANGLES = {"gamma": np.array([1.0]), "theta": np.array([0.7])}


def hands(round_, circuit=None):
    (chances,) = ideal_response(circuit or round_.circuit).distribution(ANGLES).weights()
    totals = Counter()
    for bits, chance in chances.items():
        end = round_.readout.decode(bits)
        totals[end and (end.strategy_bits, *map(tuple, map(sorted, (end.player, end.dealer))))] += (
            chance
        )
    return {end: chance for end, chance in totals.items() if chance > 1e-9}


def test_a_hit_of_the_round_takes_at_most_260_czs_on_willow():
    hit = compile_returning_hit(qbj.Hit(), load_processor("willow_pink"))
    assert count_two_qubit_gates(hit.sure) < count_two_qubit_gates(hit.optional) <= 260


@pytest.mark.slow
def test_without_noise_every_deal_has_the_exact_games_hands():
    (point,) = qbj.compare(
        encoding="paper", gamma=1, strategy="H", noise_scale=0, by_deal=True
    ).points
    assert max(point.tvd, point.discarded) < 1e-9
    assert [d.noisy for d in point.deals] == pytest.approx([d.ideal for d in point.deals])


def test_the_hands_are_ranks_even_if_no_phase_is_dropped():
    paper = qbj.compile("A,A v 2", encoding="paper", strategy="H")
    moments = ([op.untagged if CLASSICAL in op.tags else op for op in m] for m in paper.circuit)
    expected = hands(qbj.circuit("A,A v 2", encoding="rank", strategy="H"))
    assert hands(paper, cirq.Circuit.from_moments(*moments)) == pytest.approx(expected, abs=1e-6)


def test_a_noisy_sweep_shares_its_rounds_and_says_what_it_assumes():
    settings = {"encoding": "paper", "gamma": "0:pi/2:3", "strategy": "I", "shots": 200, "seed": 1}
    result = qbj.compare(SMALL, noise_scale=0.3, latency=250, **settings)
    assert result.noise == "calibration × 0.3, latency 250 ns, twirled"
    shares = [point.discarded for point in result.points]
    assert 0.1 < min(shares) <= max(shares) < min(shares) + 0.02


def test_a_device_with_no_room_for_the_round_is_refused():
    with pytest.raises(qbj.InputError, match="too small"):
        qbj.compare(encoding="paper", device="rainbow", shots=1)


def test_twirling_and_dropping_phases_change_little_on_two_small_hits(monkeypatch):
    willow = load_processor("willow_pink")
    hit = compile_returning_hit(qbj.Hit(1), willow)
    deck, copy, hand, _, strategy = hit.homes
    flip = cirq.PhasedXZGate(x_exponent=1, z_exponent=0, axis_phase_exponent=0)
    body = cirq.FrozenCircuit.from_moments(
        *hit.optional, cirq.measure(*hit.control, key="card"), cirq.reset_each(*hit.scratch)
    )
    once = cirq.BitMaskKeyCondition("card", bitmask=0, equal_target=True)
    loop = cirq.CircuitOperation(body, repeat_until=once).with_tags(CLASSICAL)
    start, end = flip.on_each(deck, copy, strategy), cirq.measure(deck, copy, hand, strategy)
    circuit = cirq.Circuit.from_moments(start, loop, loop, end)
    (exact,) = DynamicRun(circuit, willow.noise, 500).distribution({}).weights()
    monkeypatch.setattr(mixed, "MAX_QUBITS", 0)
    (counts,) = DynamicRun(circuit, willow.noise, 500).trajectories({}, 100_000, [1]).weights()
    distance = (
        sum(abs(chance - counts.get(bits, 0) / 100_000) for bits, chance in exact.items()) / 2
    )
    wrong = sum(chance for bits, chance in exact.items() if bits[1:5] not in ("1101", "0111"))
    assert distance < 0.012 < wrong / 20


def test_a_budget_from_trajectories_has_errors_and_is_reported(tmp_path):
    settings = {"encoding": "paper", "gamma": 0, "shots": 20, "seed": 1, "out": tmp_path}
    budget = qbj.compare(SMALL, budget=True, noise_scale=0.3, **settings).points[0].budget
    assert all(entry.noisy_stderr > 0 for entry in budget)
    assert qbj.report(tmp_path).runs[0].points[0].budget == budget


def test_a_round_on_a_line_is_right_and_can_be_drawn():
    settings = {"rules": SMALL, "encoding": "paper", "strategy": "H"}
    round_ = qbj.compile("3,3 v 3", device="line:24", **settings)
    assert hands(round_) == pytest.approx(
        hands(qbj.circuit("3,3 v 3", **settings | {"encoding": "rank"}))
    )
    assert "loop" in round_.to_text(100)
