"""The native two-qubit gates, how many of each make a CZ, and about how long gates take."""

import dataclasses
from collections.abc import Mapping

import cirq
import cirq_google

from qbj.circuits.dynamic import bare_operations

# The uses of each gate in a CZ, and in a CZ with a SWAP. `qbj.compilers.writer` has the circuits.
_USES: dict[cirq.Gate, tuple[int, int]] = {
    cirq.CZ: (1, 2),
    cirq_google.SYC: (2, 3),
    cirq.SQRT_ISWAP: (2, 2),
    cirq.SQRT_ISWAP_INV: (2, 2),
}

TWO_QUBIT_GATES = tuple(_USES)
"""The native two-qubit gates that qbj compiles to."""


@dataclasses.dataclass(frozen=True)
class TypicalTimes:
    """Round durations: only the balance of decay against gate errors depends on them.

    Attributes:
        two_qubit_ns: A moment of two-qubit gates, whichever they are.
        native_ns: Each native two-qubit gate, for a compiler that knows which one it uses.
    """

    one_qubit_ns: float = 25.0
    two_qubit_ns: float = 40.0
    native_ns: Mapping[cirq.Gate, float] = dataclasses.field(
        default_factory=lambda: dict.fromkeys(_USES, 32.0) | {cirq.CZ: 42.0, cirq_google.SYC: 12.0}
    )


def native_gates(metadata: cirq.GridDeviceMetadata) -> list[cirq.Gate]:
    """Returns the two-qubit gates that both the device and the compiler can use."""
    general = cirq.PhasedXZGate(x_exponent=0.1, z_exponent=0.2, axis_phase_exponent=0.3)
    return [
        gate for gate in TWO_QUBIT_GATES if gate in metadata.gateset and general in metadata.gateset
    ]


def is_two_qubit_gate(op: cirq.Operation) -> bool:
    return len(op.qubits) == 2 and not cirq.is_measurement(op)


def count_two_qubit_gates(circuit: cirq.AbstractCircuit) -> int:
    """Counts a controlled gate too, and those of a loop once."""
    return sum(map(is_two_qubit_gate, bare_operations(circuit)))


def native_count(gate: cirq.Gate, swap: bool) -> int:
    """How many uses of a native gate make a CZ, or with `swap` a CZ and a SWAP."""
    alone, with_swap = _USES[gate]
    return with_swap if swap else alone
