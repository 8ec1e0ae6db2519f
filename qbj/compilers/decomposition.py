"""Breaks any unitary operation into one-qubit gates and whole CZs, keeping its symbols."""

import math
from collections.abc import Iterator

import cirq

from qbj.circuits.subcircuits import check_unrolled_size
from qbj.compilers.one_qubit import as_phased_xz
from qbj.support.errors import InputError, shown

# A rotation with k controls takes 2ᵏ CZs by a Gray code. Beyond this many, Cirq's way is shorter.
_MAX_GRAY_CONTROLS = 8
# The gate that takes each interaction's axis to Z.
_TO_Z = {cirq.XXPowGate: cirq.H, cirq.YYPowGate: cirq.X**0.5, cirq.ZZPowGate: cirq.I}


def elementary_operations(
    tree: cirq.OP_TREE, context: cirq.DecompositionContext | None = None
) -> Iterator[cirq.Operation]:
    """Yields CZs, measurements and one-qubit gates, the symbolic ones as `PhasedXZ`.

    Each operation is decomposed by itself, so no gate is merged with another.

    Raises:
        InputError: If an operation is neither a measurement nor a unitary that decomposes.
    """
    context = context or cirq.DecompositionContext(cirq.SimpleQubitManager())
    for tagged in cirq.flatten_to_ops(tree):
        op = tagged.untagged
        gate = op.gate
        if not op.qubits:
            continue  # A global phase.
        if op.classical_controls or isinstance(gate, cirq.WaitGate) or {*cirq.qid_shape(op)} != {2}:
            raise _refusal(op)
        if isinstance(gate, cirq.MeasurementGate):
            yield op
        elif gate == cirq.CZ:
            yield cirq.CZ(*op.qubits)
        elif gate is not None and len(op.qubits) == 1 and cirq.has_unitary(gate):
            yield op
        elif gate is not None and (native := as_phased_xz(gate)) is not None:
            yield native.on(*op.qubits)
        else:
            yield from elementary_operations(_parts(op, context), context)


def _parts(op: cirq.Operation, context: cirq.DecompositionContext) -> cirq.OP_TREE:
    """Takes one step towards elementary operations."""
    gate = op.gate
    check_unrolled_size(op)
    if isinstance(op, cirq.CircuitOperation) and (
        op.repeat_until or cirq.is_parameterized(op.repetitions)
    ):
        raise _refusal(op)
    if isinstance(gate, cirq.CXPowGate):
        control, target = op.qubits
        return [cirq.H(target), cirq.CZ(control, target) ** gate.exponent, cirq.H(target)]
    if gate is not None and len(op.qubits) == 2 and cirq.has_unitary(gate):
        a, b = op.qubits
        return cirq.two_qubit_matrix_to_cz_operations(
            a, b, cirq.unitary(gate), allow_partial_czs=False
        )
    if isinstance(gate, cirq.CZPowGate):
        half = gate.exponent / 2
        return [(cirq.ZZ**-half).on(*op.qubits), (cirq.Z**half).on_each(op.qubits)]
    if isinstance(gate, cirq.FSimGate):
        swap, phase = cirq.ISWAP ** (-2 * gate.theta / math.pi), cirq.CZ ** (-gate.phi / math.pi)
        return [swap.on(*op.qubits), phase.on(*op.qubits)]
    if isinstance(gate, cirq.ISwapPowGate):
        # The change of basis takes XX and YY to one qubit each, so two CZs do for Cirq's four.
        a, b = op.qubits
        change = [*(cirq.X**0.5).on_each(a, b), cirq.H(b), cirq.CZ(a, b)]
        return [change, (cirq.X ** (-gate.exponent / 2)).on_each(a, b), cirq.inverse(change)]
    for kind, to_z in _TO_Z.items():
        if isinstance(gate, kind):
            a, b = op.qubits
            change = [*to_z.on_each(a, b), cirq.H(b)]
            middle = [cirq.CZ(a, b), cirq.X(b) ** gate.exponent, cirq.CZ(a, b)]
            return [change, middle, cirq.inverse(change)]
    if isinstance(gate, cirq.ControlledGate) and _suits_gray_code(gate):
        return _controlled_rotation(gate, op.qubits)
    parts = cirq.decompose_once(op, None, context=context)
    if parts is not None:
        return parts
    if cirq.has_unitary(op):
        return cirq.quantum_shannon_decomposition(list(op.qubits), cirq.unitary(op))
    raise _refusal(op)


def _suits_gray_code(gate: cirq.ControlledGate) -> bool:
    is_rotation = isinstance(gate.sub_gate, cirq.Rx | cirq.Ry | cirq.Rz)
    return is_rotation and gate.num_controls() <= _MAX_GRAY_CONTROLS


def _controlled_rotation(
    gate: cirq.ControlledGate, qubits: tuple[cirq.Qid, ...]
) -> Iterator[cirq.Operation]:
    """Rotates the target a little for each parity of the controls, visited in Gray-code order.

    Each CZ, or CNOT for an Rz, reverses the later rotations. They add up on the wanted control
    values, and cancel on all others.
    """
    *controls, target = qubits
    reverse = cirq.CNOT if isinstance(gate.sub_gate, cirq.Rz) else cirq.CZ
    wanted = [cirq.big_endian_bits_to_int(bits[::-1]) for bits in gate.control_values.expand()]
    codes = [index ^ (index >> 1) for index in range(2 ** len(controls))]
    for code, following in zip(codes, [*codes[1:], 0], strict=True):
        share = sum((-1) ** (code & value).bit_count() for value in wanted) / len(codes)
        yield gate.sub_gate.on(target) ** share
        yield reverse(controls[(code ^ following).bit_length() - 1], target)


def _refusal(op: cirq.Operation) -> InputError:
    return InputError(
        f"{shown(op)} cannot be compiled for a device. Accepted: unitary gates on qubits, with "
        "symbols in rotations or in powers of gates; measurements, resets, classical control and "
        "repeat_until; no channels or waits."
    )
