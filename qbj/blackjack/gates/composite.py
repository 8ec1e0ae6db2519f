"""The base of qbj's wide gates."""

import cirq
import numpy as np


class CompositeGate(cirq.Gate):
    """A unitary gate that Cirq's simulators apply piece by piece.

    Given only `_decompose_`, they first build the whole matrix: 16 GiB for 15 qubits.
    """

    @classmethod
    def _json_namespace_(cls) -> str:
        return "qbj"

    def _has_unitary_(self) -> bool:
        return True

    def _apply_unitary_(self, args: cirq.ApplyUnitaryArgs) -> np.ndarray | None:
        qubits = cirq.LineQubit.range(self.num_qubits())
        return cirq.apply_unitaries(cirq.decompose_once_with_qubits(self, qubits), qubits, args)
