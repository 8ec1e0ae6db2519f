"""The one measurement that ends every circuit, and the forms that its bits take."""

from collections.abc import Sequence

import cirq
import numpy as np

from qbj.support.errors import InputError

KEY = "round"
"""The key of a round's final measurement."""


def measured_qubits(circuit: cirq.AbstractCircuit) -> tuple[cirq.Qid, ...]:
    return final_measurement(circuit).qubits


def bit_names(circuit: cirq.AbstractCircuit) -> list[str]:
    """Names each measured bit after its qubit, with a leading `!` if it is inverted."""
    measurement = final_measurement(circuit)
    assert isinstance(measurement.gate, cirq.MeasurementGate)
    masks = zip(measurement.qubits, measurement.gate.full_invert_mask(), strict=True)
    return [f"{'!' * inverted}{qubit}" for qubit, inverted in masks]


def final_measurement(circuit: cirq.AbstractCircuit) -> cirq.Operation:
    """Returns the final measurement, once sure that there is no other."""
    found = [op for op in circuit.all_operations() if cirq.is_measurement(op)]
    is_single = len(found) == 1 and isinstance(found[0].gate, cirq.MeasurementGate)
    if not (is_single and circuit.are_all_measurements_terminal()):
        raise InputError(
            f"The circuit must end with one measurement, cirq.measure(*qubits, key={KEY!r}), "
            f"with no gate after it on those qubits; it has {len(found)}."
        )
    return found[0]


def under_our_key(circuit: cirq.AbstractCircuit) -> cirq.Circuit:
    """Returns a circuit whose one measurement is under `KEY`, whatever its key was."""
    measured_qubits(circuit)
    (key,) = cirq.measurement_key_names(circuit)
    copy = circuit.unfreeze()
    return copy if key == KEY else cirq.with_measurement_key_mapping(copy, {key: KEY})


def bit_counts(result: cirq.Result) -> dict[str, int]:
    """Counts the bit strings of the final measurement."""
    if KEY not in result.records:
        raise InputError(f"The result has no measurement {KEY!r}. Pass a result of this round.")
    return count_rows(result.records[KEY][:, -1, :])


def count_rows(bits: np.ndarray) -> dict[str, int]:
    """Counts the rows of an array of bits, as strings."""
    strings, counts = np.unique(_as_bytes(bits), return_counts=True)
    return {string.decode(): int(count) for string, count in zip(strings, counts, strict=True)}


def as_strings(bits: np.ndarray) -> list[str]:
    return _as_bytes(bits).astype(str).tolist()


def as_bits(strings: Sequence[str]) -> np.ndarray:
    """Returns strings of one length as an array of shape (strings, width)."""
    characters = np.frombuffer("".join(strings).encode(), dtype=np.uint8)
    return characters.reshape(len(strings), -1) - ord("0")


def _as_bytes(bits: np.ndarray) -> np.ndarray:
    characters = np.ascontiguousarray(bits, dtype=np.uint8) + ord("0")
    return characters.view(f"S{characters.shape[1]}").ravel()
