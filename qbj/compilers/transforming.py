"""Applies a user's transformer to a compiled circuit, and checks what it leaves."""

from collections.abc import Callable
from typing import TypeAlias

import cirq

from qbj.circuits.dynamic import throughout, unrolled
from qbj.circuits.measurements import Measurements, with_one_measurement
from qbj.circuits.subcircuits import check_unrolled_size
from qbj.compilers.one_qubit import with_native_one_qubit_gates
from qbj.devices.processors import Processor
from qbj.support.errors import InputError, shown

Transformer: TypeAlias = Callable[..., cirq.AbstractCircuit]


def check_transformer(transformer: object) -> None:
    if transformer is not None and (not callable(transformer) or isinstance(transformer, type)):
        raise InputError(
            "transformer must be a Cirq transformer: something that takes a circuit and returns "
            f"one, such as cirq.add_dynamical_decoupling. It is {shown(transformer)}."
        )


def transformer_name(transformer: Transformer) -> str:
    inner = getattr(transformer, "func", transformer)  # As in `functools.partial`.
    return getattr(inner, "__name__", type(inner).__name__)


def transformed(
    circuit: cirq.Circuit, transformer: Transformer, processor: Processor
) -> cirq.Circuit:
    """Returns what a transformer makes of a circuit, with one-qubit gates written as `PhasedXZ`.

    Raises:
        InputError: If the result has a gate that the calibration does not cover, a new symbol, or
            another number of measured bits.
    """
    result = transformer(circuit.copy())
    name = transformer_name(transformer)
    if not isinstance(result, cirq.AbstractCircuit):
        raise InputError(f"The transformer {name} returned {shown(result)}, not a circuit.")
    check_unrolled_size(result)
    # A subcircuit would get no noise, and on some processors neither would X or Y.
    native = throughout(result, _tidied)
    try:
        native = with_one_measurement(native)
        processor.validate(native)
    except ValueError as error:
        raise InputError(f"The circuit from the transformer {name} is refused. {error}") from None
    bits, expected = (Measurements.of(each).width for each in (native, circuit))
    if bits != expected:
        raise InputError(f"The transformer {name} left {bits} measured bits, not {expected}.")
    if added := sorted(cirq.parameter_names(native) - cirq.parameter_names(circuit)):
        raise InputError(f"The transformer {name} added symbols with no value: {', '.join(added)}.")
    return native


def _tidied(circuit: cirq.AbstractCircuit) -> cirq.Circuit:
    """Writes out subcircuits, drops global phases and makes one-qubit gates native."""
    moments = (cirq.Moment(op for op in moment if op.qubits) for moment in unrolled(circuit))
    return with_native_one_qubit_gates(cirq.Circuit.from_moments(*moments))
