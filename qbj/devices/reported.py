"""From the figures that a vendor reports to a `Calibration` of the parts that can be trusted."""

import dataclasses
import itertools
import math
import statistics
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import cirq
import networkx as nx

from qbj.devices.calibrated_noise import CalibratedNoise
from qbj.devices.calibration import Calibration, GateFigures, GateSite, LeftOut, QubitFigures
from qbj.devices.native import TypicalTimes
from qbj.devices.topologies import MAX_QUBITS
from qbj.support.errors import InputError

CUT_OFF = "cut off from the largest connected part"

# The Tφ of a qubit whose T2 is all that its T1 allows. Unlike infinity, it can be written as JSON.
_NO_DEPHASING_NS = 1e30


class ReportedQubit(NamedTuple):
    """A qubit, with the Pauli error and the duration of a general one-qubit gate on it."""

    t1_ns: float | None = None
    t2_ns: float | None = None
    zero_error: float | None = None
    one_error: float | None = None
    pauli_error: float | None = None
    duration_ns: float | None = None
    readout_ns: float | None = None
    reset_ns: float | None = None
    is_off: bool = False


class ReportedGate(NamedTuple):
    """A two-qubit gate on one coupler. If a `native` gate stands for a CZ, its control is first."""

    qubits: tuple[cirq.Qid, ...]
    pauli_error: float | None = None
    duration_ns: float | None = None
    is_off: bool = False
    kind: type[cirq.Gate] = cirq.CZPowGate
    coherent_error: cirq.PhasedFSimGate | None = None
    native: str | None = None


_GATE_NEEDS = {"pauli_error": "gate error", "duration_ns": "gate duration"}
_QUBIT_NEEDS = {
    "t1_ns": "T1",
    "t2_ns": "T2",
    "zero_error": "readout error",
    "one_error": "readout error",
} | _GATE_NEEDS


def calibration_from(
    name: str,
    qubits: Mapping[cirq.Qid, ReportedQubit],
    ways: Sequence[ReportedGate],
    pulses: int,
    left_out: Iterable[LeftOut] = (),
) -> Calibration:
    """Keeps the largest connected set of parts that work, and have the figures that most have."""
    if len(qubits) > MAX_QUBITS:
        raise InputError(f"{name} has {len(qubits):,} qubits; at most {MAX_QUBITS:,} are accepted.")
    gates = _worst_of_each(name, ways)
    causes: dict[tuple[cirq.Qid, ...], str] = {
        (qubit,): "not listed" for gate in gates for qubit in gate.qubits if qubit not in qubits
    }
    faults = _faults(list(qubits.values()), _QUBIT_NEEDS)
    causes |= {(qubit,): fault for qubit, fault in zip(qubits, faults, strict=True) if fault}
    working = []
    for gate, fault in zip(gates, _faults(gates, _GATE_NEEDS), strict=True):
        if fault:
            causes[gate.qubits] = fault
        elif not any((qubit,) in causes for qubit in gate.qubits):
            working.append(gate)
    if not working:
        found = "; ".join(sorted(set(causes.values()))) or "none is listed"
        raise InputError(f"The device {name!r} has no usable coupler: {found}.")
    chip = max(nx.connected_components(nx.Graph(gate.qubits for gate in working)), key=len)
    kept = [gate for gate in working if gate.qubits[0] in chip]
    causes = (
        {(qubit,): CUT_OFF for qubit in qubits}
        | {gate.qubits: "one of its qubits is left out" for gate in gates}
        | causes
    )
    used = {*zip(chip), *(gate.qubits for gate in kept)}
    unused = [LeftOut(*each) for each in causes.items() if each[0] not in used]
    figures = _assembled({qubit: qubits[qubit] for qubit in sorted(chip)}, kept)
    natives = {w.qubits: w.native for w in ways if w.native and tuple(sorted(w.qubits)) in used}
    return dataclasses.replace(
        figures, pulses=pulses, natives=natives, name=name, left_out=_once(unused, left_out)
    )


def _once(*parts: Iterable[LeftOut]) -> tuple[LeftOut, ...]:
    """Lists each part with the last cause given for it, the qubits before the couplers."""
    causes = {tuple(sorted(qubits)): cause for qubits, cause in itertools.chain(*parts)}
    return tuple(LeftOut(at, causes[at]) for at in sorted(causes, key=lambda at: (len(at), at)))


def _worst_of_each(name: str, gates: Iterable[ReportedGate]) -> list[ReportedGate]:
    """Merges a coupler's two directions. A transpiler may use either, so the worse one counts."""

    def site(gate: ReportedGate) -> tuple[list[cirq.Qid], str]:
        return sorted(gate.qubits), gate.kind.__name__

    def most(values: Iterable[float | None]) -> float | None:
        return max((value for value in values if value is not None), default=None)

    merged = []
    for (pair, _), group in itertools.groupby(sorted(gates, key=site), key=site):
        if len(pair) != 2 or pair[0] == pair[1]:
            raise InputError(f"{name} has a coupler on {pair}. It needs two different qubits.")
        ways = list(group)
        _, errors, lengths, are_off, *_ = zip(*ways, strict=True)
        merged.append(
            ReportedGate(tuple(pair), most(errors), most(lengths), any(are_off), *ways[0][4:])
        )
    return merged


def _faults(
    parts: Sequence[ReportedQubit] | Sequence[ReportedGate], needs: Mapping[str, str]
) -> list[str | None]:
    """Says why each part cannot be used. A figure that few parts have says nothing against one."""
    usual = {
        field: words
        for field, words in needs.items()
        if 2 * sum(getattr(part, field) is not None for part in parts) >= len(parts)
    }

    def fault(part: ReportedQubit | ReportedGate) -> str | None:
        width = 1 if isinstance(part, ReportedQubit) else 2
        if part.is_off:
            return "switched off"
        if (part.pauli_error or 0) >= 1 - 4.0**-width:
            return "dead: its gate is no better than chance"
        if isinstance(part, ReportedQubit) and (part.zero_error or 0) + (part.one_error or 0) >= 1:
            return "dead: its readout is no better than chance"
        lacking = dict.fromkeys(words for f, words in usual.items() if getattr(part, f) is None)
        return f"no {', no '.join(lacking)}" if lacking else None

    return [fault(part) for part in parts]


def _assembled(
    qubits: Mapping[cirq.Qid, ReportedQubit], couplers: Sequence[ReportedGate]
) -> Calibration:
    gates: dict[GateSite, GateFigures] = {}
    durations: dict[GateSite, float | None] = {}
    for qubit, each in qubits.items():
        gates[GateSite(cirq.PhasedXZGate, (qubit,))] = GateFigures(each.pauli_error)
        durations[GateSite(cirq.PhasedXZGate, (qubit,))] = each.duration_ns
        durations[GateSite(cirq.MeasurementGate, (qubit,))] = each.readout_ns
        durations[GateSite(cirq.ResetChannel, (qubit,))] = each.reset_ns
    for gate in couplers:
        for pair in itertools.permutations(gate.qubits):
            gates[GateSite(gate.kind, pair)] = GateFigures(gate.pauli_error, gate.coherent_error)
            durations[GateSite(gate.kind, pair)] = gate.duration_ns
    known = {site: nanos for site, nanos in durations.items() if nanos is not None}
    return Calibration(
        qubits={
            qubit: QubitFigures(each.t1_ns, _tphi(each), each.zero_error, each.one_error)
            for qubit, each in qubits.items()
        },
        gates=gates,
        durations_ns=known,
        noise_from=CalibratedNoise,
        typical_times=_typical_times(known),
    )


def _tphi(qubit: ReportedQubit) -> float | None:
    """1/T2 = 1/(2·T1) + 1/Tφ. The two are measured at different times, so T2 may seem too long."""
    if qubit.t2_ns is None:
        return None
    rate = 1 / qubit.t2_ns - 0.5 / (qubit.t1_ns or math.inf)
    return 1 / max(rate, 1 / _NO_DEPHASING_NS)


def _typical_times(durations: Mapping[GateSite, float]) -> TypicalTimes:
    def median(kind: type[cirq.Gate], default: float) -> float:
        lengths = [nanos for site, nanos in durations.items() if site.kind is kind and nanos]
        return round(statistics.median(lengths or [default]), 3)

    usual = TypicalTimes()
    native = {gate: median(type(gate), nanos) for gate, nanos in usual.native_ns.items()}
    two_qubit = usual.two_qubit_ns if native == usual.native_ns else native[cirq.CZ]
    return TypicalTimes(median(cirq.PhasedXZGate, usual.one_qubit_ns), two_qubit, native)
