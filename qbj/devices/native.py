"""The native two-qubit gates, and how many of each make a CZ."""

import cirq
import cirq_google

# The uses of each gate in a CZ, and in a CZ with a SWAP. `qbj.compilers.writer` has the circuits.
_USES: dict[cirq.Gate, tuple[int, int]] = {
    cirq.CZ: (1, 2),
    cirq_google.SYC: (2, 3),
    cirq.SQRT_ISWAP: (2, 2),
    cirq.SQRT_ISWAP_INV: (2, 2),
}

TWO_QUBIT_GATES = tuple(_USES)
"""The native two-qubit gates that qbj compiles to."""


def is_two_qubit_gate(op: cirq.Operation) -> bool:
    return len(op.qubits) == 2 and not cirq.is_measurement(op)


def native_count(gate: cirq.Gate, swap: bool) -> int:
    """How many uses of a native gate make a CZ, or with `swap` a CZ and a SWAP."""
    alone, with_swap = _USES[gate]
    return with_swap if swap else alone
