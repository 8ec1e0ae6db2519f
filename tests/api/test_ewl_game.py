import cirq
import numpy as np
import pytest
import scipy.linalg
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import unitary_group

import qbj
from tests.reference import X, Y, Z

C, D, Q = np.eye(2), 1j * Y, 1j * Z


def prisoners(gamma=np.pi / 2, **noise):
    """The game of Eisert, Wilkens and Lewenstein, the paper's Figure 1, for the first player."""
    entangler = scipy.linalg.expm(0.5j * gamma * np.kron(D, D))
    return qbj.EwlGame(entangler, "00", [3, 0, 5, 1], **noise)


def circuit_chances(circuit):
    measured = circuit[-1].operations[0].qubits
    result = cirq.DensityMatrixSimulator().simulate(circuit[:-1], qubit_order=measured)
    return result.final_density_matrix.diagonal().real


@pytest.mark.parametrize(("first", "second", "pays"), [(Q, Q, 3), (Q, D, 5), (1j * X, Q, 5)])
def test_the_prisoners_dilemma(first, second, pays):
    game = prisoners()
    assert game.payoff(first, second) == pytest.approx(pays, abs=1e-12)
    chances = circuit_chances(game.circuit(first, second))
    assert chances @ [3, 0, 5, 1] == pytest.approx(pays, abs=1e-5)


@given(st.floats(0, 2))
def test_the_classical_dilemma_is_kept_at_any_gamma(gamma):
    payoffs = [prisoners(gamma).payoff(first, second) for first in (C, D) for second in (C, D)]
    assert payoffs == pytest.approx([3, 0, 5, 1], abs=1e-12)


@given(st.floats(0, 1), st.floats(0, 1))
def test_the_dephased_dilemma(p1, p2):
    game = prisoners(after_entangler=cirq.phase_flip(p1 / 2), after_moves=cirq.phase_flip(p2 / 2))
    assert game.payoff(Q, Q) == pytest.approx(2 + (1 - p1) ** 2 * (1 - p2) ** 2, abs=1e-12)


def test_the_best_reply_to_q_is_x():
    assert prisoners().best_reply(Q) == cirq.X


@settings(max_examples=15)
@given(st.integers(0, 1000))
def test_any_game_matches_its_circuit_and_has_no_better_reply(seed):
    rng = np.random.default_rng(seed)
    entangler, state, dilation = unitary_group.rvs(4, 3, random_state=rng)
    first, second, *others = unitary_group.rvs(2, 22, random_state=rng)
    game = qbj.EwlGame(
        cirq.MatrixGate(entangler),
        state[0],
        rng.normal(size=(2, 2)),
        after_entangler=dilation[:, :2].reshape(2, 2, 2),
        after_moves=cirq.amplitude_damp(rng.uniform()),
    )
    chances = circuit_chances(game.circuit(first, second))
    assert game.probabilities(first, second) == pytest.approx(chances, abs=1e-5)
    best = game.best_reply(second)
    nudged = [cirq.unitary(best) @ scipy.linalg.expm(1e-3j * (u + u.conj().T)) for u in others]
    assert game.payoff(best, second) >= max(game.payoff(move, second) for move in others + nudged)


def test_the_first_players_bit_comes_first():
    game = qbj.EwlGame(cirq.CZ, "01", [0, 0, 0, 1])
    assert game.probabilities("X") == pytest.approx([0, 0, 0, 1])
    (bits,) = cirq.Simulator(seed=0).run(game.circuit("I")).measurements.values()
    assert bits.tolist() == [[0, 1]]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"entangler": np.ones((4, 4))}, "not unitary"),
        ({"entangler": cirq.X}, "not an entangler"),
        ({"entangler": cirq.CZ ** sympy.Symbol("t")}, "not an entangler"),
        ({"start": "02"}, "Unknown start state"),
        ({"start": [1, 1, 0, 0]}, "not a start state"),
        ({"payoffs": [1, 2, 3]}, "not a payoff table"),
        ({"payoffs": [1, 2, 3, np.inf]}, "not a payoff table"),
        ({"after_moves": cirq.depolarize(0.1, n_qubits=2)}, "not a one-qubit channel"),
        ({"after_moves": [0.5 * C]}, "does not preserve probability"),
    ],
)
def test_bad_games(change, cause):
    with pytest.raises(qbj.InputError, match=cause):
        qbj.EwlGame(**{"entangler": cirq.CZ, "start": "00", "payoffs": [3, 0, 5, 1]} | change)
