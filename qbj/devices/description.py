"""A device as rows that people read and edit: what `qbj device` prints, and reads back."""

import dataclasses
import math
import re
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import cirq
import cirq_google

from qbj.devices.calibration import Calibration, GateFigures, GateSite, LeftOut, fsim_angles
from qbj.devices.reported import ReportedGate, ReportedQubit, calibration_from
from qbj.support.documents import OPTIONAL
from qbj.support.errors import InputError, choice, probability, real_number, shown, whole_number

Label: TypeAlias = int | str
"""A numbered qubit's number, or any other's name, such as `q(3, 4)`."""

_GATES: dict[str, type[cirq.Gate]] = {
    "cz": cirq.CZPowGate,
    "sycamore": cirq_google.SycamoreGate,
    "sqrt_iswap": cirq.ISwapPowGate,
    "cx": cirq.CZPowGate,
    "ecr": cirq.CZPowGate,
}
_SHORTEST, _LONGEST = 1e-9, 1e30


@dataclasses.dataclass(frozen=True)
class QubitRow:
    """A qubit that is used. A figure that is not known is None.

    Attributes:
        zero_error: The chance that a 0 is read as 1.
        one_error: The chance that a 1 is read as 0.
        pauli_error: The Pauli error of a general one-qubit gate.
        duration_ns: How long that gate takes.
    """

    qubit: Label
    t1_us: float | None
    t2_us: float | None
    zero_error: float | None
    one_error: float | None
    pauli_error: float | None
    duration_ns: float | None
    readout_ns: float | None
    reset_ns: float | None


@dataclasses.dataclass(frozen=True)
class CouplerRow:
    """A coupler that is used, with its best gate. A figure that is not known is None.

    Attributes:
        gate: `cz`, `cx`, `ecr`, `sycamore` or `sqrt_iswap`.
        target: The target of a `cx` or an `ecr` that goes one way only.
        coherent_error: The angles θ, ζ, χ, γ and φ of a `cirq.PhasedFSimGate` that follows it.
        other_gates: The same for any further gates of the coupler.
    """

    qubits: tuple[Label, ...]
    pauli_error: float | None
    duration_ns: float | None
    gate: str
    target: Label | None = dataclasses.field(metadata=OPTIONAL)
    coherent_error: tuple[float, ...] | None = dataclasses.field(metadata=OPTIONAL)
    other_gates: "tuple[CouplerRow, ...] | None" = dataclasses.field(
        default=None, metadata=OPTIONAL
    )


@dataclasses.dataclass(frozen=True)
class LeftOutRow:
    """A qubit or a coupler that is never used, and why."""

    qubits: tuple[Label, ...]
    cause: str


def label(qubit: cirq.Qid) -> Label:
    return qubit.x if isinstance(qubit, cirq.LineQubit) else str(qubit)


def qubit_row(calibration: Calibration, qubit: cirq.Qid) -> QubitRow:
    t1, tphi, zero, one = calibration.qubits[qubit]
    t2 = tphi and 1 / (0.5 / (t1 or math.inf) + 1 / tphi)
    kinds = cirq.PhasedXZGate, cirq.MeasurementGate, cirq.ResetChannel
    sites = [GateSite(kind, (qubit,)) for kind in kinds]
    error = calibration.gates.get(sites[0], GateFigures()).pauli_error
    t1_us, t2_us = _tidy(t1 and t1 / 1e3), _tidy(t2 and t2 / 1e3)
    others = map(_tidy, (zero, one, error, *map(calibration.duration_ns, sites)))
    return QubitRow(label(qubit), t1_us, t2_us and min(t2_us, 2 * (t1_us or math.inf)), *others)


def coupler_row(
    calibration: Calibration, pair: tuple[cirq.Qid, ...], kinds: list[type[cirq.Gate]]
) -> CouplerRow:
    """Describes the gates of some kinds on a coupler, of which the first is the best."""
    site = GateSite(kinds[0], pair)
    error, drift = calibration.gates[site]
    ways = [way for way in (pair, pair[::-1]) if way in calibration.natives]
    own = next(name for name, kind in _GATES.items() if kind is site.kind)
    return CouplerRow(
        qubits=tuple(map(label, pair)),
        pauli_error=_tidy(error),
        duration_ns=_tidy(calibration.duration_ns(site)),
        gate=calibration.natives[ways[0]] if ways else own,
        target=label(ways[0][1]) if len(ways) == 1 else None,
        coherent_error=None if drift is None else fsim_angles(drift),
        other_gates=tuple(coupler_row(calibration, pair, [kind]) for kind in kinds[1:]) or None,
    )


def read_description(document: Mapping[str, Any], name: str) -> Calibration:
    """Reads such rows from JSON. `name` serves if the document has none."""
    name = str(document.get("name") or name)
    qubits = {}
    for row in document["qubits"]:
        qubit, figure = _qubit(row["qubit"]), _reader(row, f"{name}, qubit {row['qubit']}")
        if qubit in qubits:
            raise InputError(f"{name} lists the qubit {shown(row['qubit'])} twice.")
        fields = (field.name for field in dataclasses.fields(QubitRow)[1:])
        qubits[qubit] = ReportedQubit(*map(figure, fields))
    gates = [
        gate
        for coupler in document["couplers"]
        for row in (coupler, *(coupler.get("other_gates") or ()))
        for gate in _gates(row, coupler["qubits"], f"{name}, coupler {shown(coupler['qubits'])}")
    ]
    left_out = [
        LeftOut(tuple(map(_qubit, row["qubits"])), str(row.get("cause") or "left out by hand"))
        for row in document.get("left_out") or ()
    ]
    # A part that is listed both ways is left out, which is how to drop one by hand.
    dropped = {frozenset(part.qubits) for part in left_out}
    qubits = {q: each._replace(is_off=frozenset([q]) in dropped) for q, each in qubits.items()}
    gates = [gate._replace(is_off=frozenset(gate.qubits) in dropped) for gate in gates]
    pulses = whole_number(f"{name}: pulses", document.get("pulses", 1), 1, 2)
    return calibration_from(name, qubits, gates, pulses, left_out)


def _gates(row: Mapping[str, Any], labels: Sequence[Label], where: str) -> list[ReportedGate]:
    """Returns a row's gate, once for each way that it goes."""
    figure, pair = _reader(row, where), tuple(map(_qubit, labels))
    name = choice("gate", row.get("gate", "cz"), _GATES)
    angles = [
        real_number("coherent_error", each, -7, 7) for each in row.get("coherent_error") or ()
    ]
    targets = pair if row.get("target") is None else [_qubit(row["target"])]
    if len(pair) != 2 or targets[0] not in pair:
        raise InputError(f"{where} needs two qubits, and any target must be one of them.")
    return [
        ReportedGate(
            pair if target == pair[1] else pair[::-1],
            figure("pauli_error"),
            figure("duration_ns"),
            kind=_GATES[name],
            coherent_error=cirq.PhasedFSimGate(*angles) if angles else None,
            native=name if name in ("cx", "ecr") else None,
        )
        for target in targets
    ]


def _reader(row: Mapping[str, Any], where: str) -> Any:
    """Returns a function that checks one of a row's figures, and gives any time in nanoseconds."""

    def figure(key: str) -> float | None:
        if row.get(key) is None:
            return None
        if key.endswith("_error"):
            return probability(f"{where}: {key}", row[key])
        if key.endswith("_us"):
            return 1e3 * real_number(f"{where}: {key}", row[key], _SHORTEST, _LONGEST)
        return real_number(f"{where}: {key}", row[key], 0, _LONGEST)

    return figure


def _qubit(given: object) -> cirq.Qid:
    numbers = re.fullmatch(r"(?:q?[(\[]?)(-?\d{1,9})(?:, ?(-?\d{1,9}))?[)\]]?", str(given))
    if numbers is None and isinstance(given, str):
        return cirq.NamedQubit(given)
    if numbers is None:
        raise InputError(f'{shown(given)} is not a qubit. Write one as 3 or as "q(3, 4)".')
    first = int(numbers[1])
    return cirq.LineQubit(first) if numbers[2] is None else cirq.GridQubit(first, int(numbers[2]))


def _tidy(figure: float | None) -> float | None:
    """Drops the digits that a change of units leaves behind."""
    return None if figure is None else float(f"{figure:.12g}")
