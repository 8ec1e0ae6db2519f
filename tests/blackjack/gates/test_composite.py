import cirq
import numpy as np
import pytest

import qbj
from qbj.blackjack.gates.paper_hit import ClearCopy


@pytest.mark.parametrize("gate", [qbj.RankHit({"1" * 15: [1, 2, 2]}), qbj.Hit(4), ClearCopy(13)])
def test_cirqs_simulator_never_builds_a_wide_gates_matrix(gate, monkeypatch):
    monkeypatch.setattr(cirq.ApplyUnitaryArgs, "for_unitary", lambda *_, **__: pytest.fail("built"))
    qubits = cirq.LineQubit.range(gate.num_qubits())[::-1]
    start = cirq.Circuit(cirq.ry(2 + index / 20)(qubit) for index, qubit in enumerate(qubits))
    whole, pieces = (
        cirq.Simulator().simulate(start + cirq.Circuit(ops)).final_state_vector
        for ops in (gate(*qubits), cirq.decompose_once(gate(*qubits)))
    )
    np.testing.assert_allclose(whole, pieces, atol=1e-6)
