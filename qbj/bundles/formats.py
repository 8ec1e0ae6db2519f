"""Writes a compiled circuit at one point as OpenQASM 2, OpenQASM 3 or Cirq's JSON."""

import dataclasses
import functools
import itertools
import math
from collections.abc import Iterable, Iterator, Mapping

import cirq
import cirq_google

from qbj.bundles.dynamic_qasm import DynamicWriter
from qbj.circuits.dynamic import bare_operations
from qbj.circuits.measurements import Measurements, is_dynamic
from qbj.support.errors import InputError

SUFFIXES = {"qasm2": ".qasm", "qasm3": ".qasm", "cirq": ".json"}


@dataclasses.dataclass(frozen=True)
class _Dialect:
    header: str
    turn: str
    registers: str
    measure: str
    fsim_parts: str = ""


_DIALECTS = {
    "qasm2": _Dialect(
        header='OPENQASM 2.0;\ninclude "qelib1.inc";',
        turn="u3",
        registers="qreg q[{qubits}];\ncreg c[{bits}];",
        measure="measure {qubit} -> c[{bit}];",
    ),
    "qasm3": _Dialect(
        # Braket has no stdgates.inc, so every gate is defined from the language's own U.
        header="OPENQASM 3.0;\ngate cz a,b { ctrl @ U(0,0,pi) a,b; }",
        turn="U",
        registers="qubit[{qubits}] q;\nbit[{bits}] c;",
        measure="c[{bit}] = measure {qubit};",
        fsim_parts="gate rx(t) a { U(t,-pi/2,pi/2) a; }\n"
        "gate rz(t) a { U(0,0,t) a; }\n"
        "gate cx a,b { U(pi/2,0,pi) b; cz a,b; U(pi/2,0,pi) b; }\n"
        "gate crz(t) a,b { ctrl @ U(0,0,t) a,b; U(0,0,-t/2) a; }",
    ),
}


def _fsim(theta: str, phi: str = "") -> str:
    """Returns Cirq's fSim(θ, φ) on the qubits a and b, in gates that both dialects have."""
    swap = f"rx(pi/2) a; rx(pi/2) b; cx a,b; rx({theta}) a; rz({theta}) b; cx a,b;"
    phase = f" rz(-{phi}/2) a; crz(-{phi}) a,b;" if phi else ""
    return f"{swap} rx(-pi/2) a; rx(-pi/2) b;{phase}"


_DEFINED_GATES: dict[cirq.Gate | None, tuple[str, str]] = {
    cirq_google.SYC: ("syc", _fsim("pi/2", "pi/6")),
    cirq.SQRT_ISWAP: ("sqrt_iswap", _fsim("-pi/4")),
    cirq.SQRT_ISWAP_INV: ("sqrt_iswap_inv", _fsim("pi/4")),
}


def qubit_numbers(qubits: Iterable[cirq.Qid]) -> dict[cirq.Qid, int]:
    """Numbers a device's qubits: by their own numbers if they have any, and else row by row."""
    ordered = sorted(qubits)
    own: dict[cirq.Qid, int] = {
        q: q.x for q in ordered if isinstance(q, cirq.LineQubit) and q.x >= 0
    }
    return own if len(own) == len(ordered) else {q: place for place, q in enumerate(ordered)}


def check_writable(circuit: cirq.Circuit, form: str, is_ibms: bool) -> None:
    """Refuses a dynamic circuit that a format cannot hold, or that the machine cannot run."""
    if not is_dynamic(circuit):
        return
    if form == "qasm2":
        raise InputError(
            "This circuit measures, resets or decides on its way, and qbj writes such circuits in "
            "OpenQASM 3 or Cirq's JSON. Use --format qasm3."
        )
    if form == "qasm3" or is_ibms:
        names = dict.fromkeys(circuit.all_qubits(), "q")
        list(DynamicWriter(circuit, names, lambda _: [], is_ibms).lines())


def circuit_text(
    circuit: cirq.Circuit, point: Mapping[str, float], form: str, numbers: Mapping[cirq.Qid, int]
) -> str:
    """Returns the file of a native circuit, given its symbols' values and its qubits' numbers."""
    resolver = cirq.ParamResolver(dict(point))
    if form == "cirq":
        return cirq.to_json(cirq.resolve_parameters(circuit, resolver), indent=None)
    return "\n".join(_qasm_lines(circuit, resolver, _DIALECTS[form], numbers)) + "\n"


def _qasm_lines(
    circuit: cirq.Circuit,
    resolver: cirq.ParamResolver,
    dialect: _Dialect,
    numbers: Mapping[cirq.Qid, int],
) -> Iterator[str]:
    names = {qubit: f"q[{numbers[qubit]}]" for qubit in sorted(circuit.all_qubits())}
    measurements = Measurements.of(circuit)
    measured = measurements.qubits
    gates = {op.gate for op in bare_operations(circuit) if len(op.qubits) == 2}
    yield dialect.header
    if dialect.fsim_parts and gates & _DEFINED_GATES.keys():
        yield dialect.fsim_parts
    for gate, (name, body) in _DEFINED_GATES.items():
        if gate in gates:
            yield f"gate {name} a,b {{ {body} }}"
    size = max(numbers[qubit] for qubit in names) + 1
    if measurements.is_dynamic:
        steps = functools.partial(_steps, resolver=resolver, turn=dialect.turn)
        writer = DynamicWriter(circuit, names, steps, is_ibms=False)
        yield dialect.registers.format(qubits=size, bits=writer.width)
        yield from writer.lines()
        return
    yield dialect.registers.format(qubits=size, bits=len(measured))

    # Barriers around the move alone would not do: J's own CZs cancel at γ = 0, as folded gates do.
    barrier = f"barrier {','.join(names.values())};"
    for moment in circuit:
        layers: list[list[str]] = [[], []]
        for op in moment:
            if isinstance(op.gate, cirq.MeasurementGate):  # OpenQASM cannot invert a result.
                inverted = itertools.compress(op.qubits, op.gate.invert_mask)
                layers[0] += [f"{dialect.turn}(pi,0,pi) {names[qubit]};" for qubit in inverted]
                continue
            operands = ",".join(names[qubit] for qubit in op.qubits)
            for layer, step in zip(layers, _steps(op.gate, resolver, dialect.turn), strict=False):
                layer.append(f"{step} {operands};")
        for layer in filter(None, layers):
            yield from layer
            yield barrier
    for bit, qubit in enumerate(measured):
        yield dialect.measure.format(qubit=names[qubit], bit=bit)


def _steps(gate: cirq.Gate | None, resolver: cirq.ParamResolver, turn: str) -> list[str]:
    """Returns the gates, one or two in a row, that stand for a native gate."""
    if not isinstance(gate, cirq.PhasedXZGate):
        return ["cz" if gate == cirq.CZ else _DEFINED_GATES[gate][0]]
    exponents = gate.x_exponent, gate.z_exponent, gate.axis_phase_exponent
    x, z, axis = (float(resolver.value_of(exponent)) for exponent in exponents)
    before, after = 0.5 - axis, z + axis - 0.5
    if not cirq.is_parameterized(gate.x_exponent):
        return [turn + _angles(x, after, before)]
    # A machine drops a turn by 0, so the control would be shorter than the game. Two quarter turns
    # with a free Z rotation between them make any turn, and take equally long at every angle.
    return [turn + _angles(0.5, 0.0, before + 0.5), turn + _angles(0.5, after + 0.5, x + 1)]


def _angles(*half_turns: float) -> str:
    # OpenQASM 2 has no number such as 1e-17, so the angles are written without an exponent.
    angles = (f"{math.pi * each:.15f}".rstrip("0").rstrip(".") for each in half_turns)
    return f"({','.join(angles)})"
