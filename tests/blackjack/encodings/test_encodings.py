from collections import Counter

import cirq
import numpy as np
import pytest
from cirq.contrib.qasm_import import circuit_from_qasm
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import unitary_group

import qbj
from qbj.blackjack.gates.ewl import SYMBOLIC_MOVE, entangle, move_parameters
from qbj.blackjack.gates.qasm import to_qasm
from qbj.simulators import backend
from tests import reference

ANGLES = {"gamma": 1.1, "theta": 0.7}


def test_the_entangler_is_equation_4():
    circuit = cirq.Circuit(entangle(*cirq.LineQubit.range(2)))
    unitary = cirq.resolve_parameters(circuit, ANGLES).unitary()
    assert unitary == pytest.approx(reference.entangler(*ANGLES.values()))


@given(st.integers(0, 1000) | st.sampled_from("IXYZH"))
def test_the_symbolic_move_can_be_any_move(which):
    move = (
        reference.MOVES[which]
        if which in reference.MOVES
        else unitary_group.rvs(2, random_state=which)
    )
    values = {name: float(value) for name, value in move_parameters(move + 0j).items()}
    gate = cirq.resolve_parameters(SYMBOLIC_MOVE, values)
    cirq.testing.assert_allclose_up_to_global_phase(cirq.unitary(gate), move, atol=1e-9)


@pytest.mark.parametrize(
    ("rules", "deal"),
    [
        *((qbj.Rules(), deal) for deal in reference.DEALS),
        (qbj.Rules(deck=(2, 2, 2, 3), target=9, soft_ace=5, dealer_stands=7), "3,4 v 2"),
    ],
)
def test_rank_circuits_deal_the_exact_game(rules, deal):
    round_ = qbj.circuit(deal, rules=rules, strategy="H")
    assert cirq.parameter_names(round_.circuit) == {"gamma", "theta"}
    order = round_.circuit[-1].operations[0].qubits
    state = cirq.Simulator().simulate(round_.circuit[:-1], ANGLES, qubit_order=order)
    chances = Counter()
    for bits, outcome in round_.readout.legal.items():
        key = outcome.strategy_bits, outcome.player, outcome.dealer
        chances[key] += abs(state.final_state_vector[int(bits, 2)]) ** 2
        assert outcome.payoff == reference.payoff(rules, outcome.player, outcome.dealer)
    first = qbj.table(rules, deal=deal).deals[0]
    expected = reference.outcome_chances(
        rules, qbj.Deal(first.player, first.up), *ANGLES.values(), reference.MOVES["H"]
    )
    assert chances == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("encoding", ["rank", "strategy"])
@pytest.mark.parametrize("make_sampler", [cirq.Simulator, backend.simulator])
@pytest.mark.parametrize(
    "sweep",
    [
        cirq.Product(cirq.Linspace("gamma", 0, np.pi / 2, 2), cirq.Points("theta", [np.pi / 2])),
        cirq.Zip(cirq.Points("gamma", [0, np.pi / 2]), cirq.Linspace("theta", 0, np.pi / 2, 2)),
    ],
)
def test_any_simulator_and_sweep_feed_the_readout(encoding, make_sampler, sweep):
    round_ = qbj.circuit("3,3 v 2", strategy="Y", encoding=encoding)
    results = make_sampler(seed=3).run_sweep(round_.circuit, sweep, repetitions=20_000)
    # Y hits at γ = 0 and stops the dealer at γ = θ = π/2: row 6 of the paper's Table 3.
    means = [round_.readout.expectation(result) for result in results]
    assert means == pytest.approx([-1 / 3, 3 / 5], abs=0.025)


def test_an_illegal_shot_is_a_void_hand():
    round_ = qbj.circuit("A,3 v A")
    shots = np.array([[[0, 0, 0, 0, 1, 0]], [[0, 0, 1, 1, 1, 0]]])  # The second draws on a bit 0.
    result = cirq.ResultDict(records={"round": shots})
    assert round_.readout.outcomes(result) == {qbj.Outcome("00", (1, 3), (1, 2), 1.0): 1, None: 1}
    assert round_.readout.expectation(result) == 0.5


def test_qasm_holds_the_same_circuit():
    circuit = qbj.circuit("3,3 v 2", strategy="H").circuit
    imported = cirq.drop_terminal_measurements(circuit_from_qasm(to_qasm(circuit, ANGLES)))
    original = cirq.resolve_parameters(circuit[:-1], ANGLES)
    states = [each.final_state_vector() for each in (imported, original)]
    cirq.testing.assert_allclose_up_to_global_phase(*states, atol=1e-6)
