"""What is known of a machine's errors, whoever built it."""

import dataclasses
import functools
from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

import cirq
import numpy as np
from cirq.qis.noise_utils import decoherence_pauli_error
from cirq.transformers.heuristic_decompositions import gate_tabulation_math_utils

from qbj.devices.native import TypicalTimes
from qbj.support.errors import InputError


class QubitFigures(NamedTuple):
    """A qubit's T1 and Tφ, and its chances of reading 0 as 1 and 1 as 0."""

    t1_ns: float | None = None
    tphi_ns: float | None = None
    zero_error: float | None = None
    one_error: float | None = None


class GateSite(NamedTuple):
    """A kind of gate on some qubits, in order. Measurement and reset are kinds too."""

    kind: type[cirq.Gate]
    qubits: tuple[cirq.Qid, ...]


class GateFigures(NamedTuple):
    """A gate's whole Pauli error, which includes its qubits' decoherence and its coherent error."""

    pauli_error: float | None = None
    coherent_error: cirq.PhasedFSimGate | None = None

    @property
    def coherent_infidelity(self) -> float:
        if self.coherent_error is None:
            return 0.0
        # Cirq's own function, since the last bit shows in the ids of an error budget's tasks.
        drift = cirq.unitary(self.coherent_error)
        return float(1 - gate_tabulation_math_utils.unitary_entanglement_fidelity(drift, np.eye(4)))


class LeftOut(NamedTuple):
    """A qubit or a coupler that is never used."""

    qubits: tuple[cirq.Qid, ...]
    cause: str


READOUT_ERRORS = "readout errors"

# What circuits are placed by where a figure is unknown. No result is ever computed from these.
_TYPICAL_QUBIT = QubitFigures(1e5, 1e5, 0.005, 0.015)
_TYPICAL_PAULI_ERRORS = {1: 5e-4, 2: 5e-3}


@dataclasses.dataclass(frozen=True, eq=False)
class Calibration:
    """The figures of a machine's qubits and gates. One that is not known is None, or not listed.

    Attributes:
        durations_ns: How long gates take. A site with no qubits stands for all others of its kind.
        noise_from: Builds the noise model that follows from such figures.
        typical_times: The round durations that the compilers weigh decay by.
        pulses: How many make a general one-qubit gate: one, or two quarter turns.
        natives: `cx` or `ecr`, for each control and target between which a CZ is made of that.
        name: The machine's name, if its source gives one.
        left_out: The machine's other parts.
    """

    qubits: Mapping[cirq.Qid, QubitFigures]
    gates: Mapping[GateSite, GateFigures]
    durations_ns: Mapping[GateSite, float]
    noise_from: Callable[["Calibration"], cirq.NoiseModel]
    typical_times: TypicalTimes = dataclasses.field(default_factory=TypicalTimes)
    pulses: int = 1
    natives: Mapping[tuple[cirq.Qid, ...], str] = dataclasses.field(default_factory=dict)
    name: str = ""
    left_out: tuple[LeftOut, ...] = ()

    def noise_model(self) -> cirq.NoiseModel:
        return self.noise_from(self)

    def duration_ns(self, site: GateSite) -> float | None:
        return self.durations_ns.get(site, self.durations_ns.get(GateSite(site.kind, ())))

    def decoherence_errors(self, site: GateSite) -> list[float]:
        """Returns the Pauli error that each of a gate's qubits is known to get from its length."""
        duration = self.duration_ns(site) or 0.0
        return [
            decoherence_pauli_error(qubit.t1_ns or np.inf, qubit.tphi_ns or np.inf, duration)
            for qubit in map(self.qubits.__getitem__, site.qubits)
        ]

    def depolarizing_error(self, site: GateSite) -> float:
        """Returns what is left of a gate's error without its decoherence and its coherent error."""
        error = self.gates.get(site, GateFigures()).pauli_error
        if error is None or issubclass(site.kind, cirq.MeasurementGate):
            return 0.0
        for decoherence in self.decoherence_errors(site):
            error -= decoherence
        # A gate with no coherent error of its own has that of the nearest wider kind, such as fSim.
        kinds = (self.gates.get(GateSite(kind, site.qubits)) for kind in site.kind.__mro__)
        drifting = next((each for each in kinds if each and each.coherent_error), GateFigures())
        return error - drifting.coherent_infidelity

    @property
    def couplers(self) -> set[frozenset[cirq.Qid]]:
        return {frozenset(site.qubits) for site in self._pairs}

    @functools.cached_property
    def _pairs(self) -> list[GateSite]:
        """The usable two-qubit gates. One with only a coherent error is a gap among the others."""
        pairs = [(site, each) for site, each in self.gates.items() if len(site.qubits) == 2]
        return [s for s, each in pairs if each.pauli_error is not None or not each.coherent_error]

    @functools.cached_property
    def unknown(self) -> tuple[str, ...]:
        """The kinds of figure that it lacks, in words. With any, it predicts nothing."""
        qubits = self.qubits.values()
        pulses = [GateSite(cirq.PhasedXZGate, (qubit,)) for qubit in self.qubits]
        pairs = self._pairs
        figures = {
            "T1": [each.t1_ns for each in qubits],
            "T2": [each.tphi_ns for each in qubits],
            READOUT_ERRORS: [p for each in qubits for p in (each.zero_error, each.one_error)],
            "one-qubit gate errors": [self.gates.get(s, GateFigures()).pauli_error for s in pulses],
            "two-qubit gate errors": [self.gates[site].pauli_error for site in pairs],
            "one-qubit gate durations": [self.duration_ns(site) for site in pulses],
            "two-qubit gate durations": [self.duration_ns(site) for site in pairs],
        }
        return tuple(name for name, values in figures.items() if None in values)

    def with_typical_figures(self) -> "Calibration":
        """Fills the gaps, so that a compiler takes no unknown part for a perfect one."""

        def filled(figures: QubitFigures) -> QubitFigures:
            known = {name: each for name, each in figures._asdict().items() if each is not None}
            return _TYPICAL_QUBIT._replace(**known)

        gates = dict(self.gates)
        for site in (*(GateSite(cirq.PhasedXZGate, (q,)) for q in self.qubits), *self._pairs):
            if gates.get(site, GateFigures()).pauli_error is None:
                gates[site] = GateFigures(_TYPICAL_PAULI_ERRORS[len(site.qubits)])
        qubits = {qubit: filled(figures) for qubit, figures in self.qubits.items()}
        return dataclasses.replace(self, qubits=qubits, gates=gates)

    def restricted(self, qubits: Collection[cirq.Qid]) -> "Calibration":
        kept = set(qubits)
        return dataclasses.replace(
            self,
            qubits={qubit: each for qubit, each in self.qubits.items() if qubit in kept},
            gates={site: each for site, each in self.gates.items() if kept.issuperset(site.qubits)},
            natives={way: name for way, name in self.natives.items() if kept.issuperset(way)},
            durations_ns={
                s: ns for s, ns in self.durations_ns.items() if kept.issuperset(s.qubits)
            },
        )

    @functools.cached_property
    def entries(self) -> list[str]:
        """Every known figure as text, to twelve digits. Task ids are hashes of this very text."""
        rows: dict[str, tuple[float | None, ...]] = {}
        if self.durations_ns:  # Without any figures, these two say nothing of the noise.
            rows |= {"pulses": (self.pulses,)} if self.pulses > 1 else {}
            rows |= {f"{name} {way}": (1,) for way, name in self.natives.items()}
        for (kind, qubits), nanos in self.durations_ns.items():
            rows[f"gate_times_ns {kind.__name__} {qubits or ''}"] = (nanos,)
        for qubit, figures in self.qubits.items():
            rows[f"t1_ns {qubit} "] = (figures.t1_ns,)
            rows[f"tphi_ns {qubit} "] = (figures.tphi_ns,)
            rows[f"readout_errors {qubit} "] = figures.zero_error, figures.one_error
        for (kind, qubits), (pauli, drift) in self.gates.items():
            rows[f"gate_pauli_errors {kind.__name__} {qubits}"] = (pauli,)
            if drift is not None:
                rows[f"fsim_errors {kind.__name__} {qubits}"] = fsim_angles(drift)
        return sorted(
            " ".join([name, *("unknown" if each is None else f"{each:.12g}" for each in row)])
            for name, row in rows.items()
            if any(each is not None for each in row)
        )


def require_known(name: str, unknown: Collection[str]) -> None:
    """Refuses to simulate a machine whose calibration lacks some kinds of figure."""
    if unknown:
        raise InputError(
            f"The calibration of {name} gives no {', '.join(unknown)}, so qbj cannot predict it. "
            "It still serves for `qbj export` and for a sampler. To fill in the figures, edit what "
            "`qbj device --json` prints, and give that file as the device."
        )


def fsim_angles(gate: cirq.PhasedFSimGate) -> tuple[float, ...]:
    """Returns a gate's angles, in the order in which its class takes them."""
    return tuple(map(float, (gate.theta, gate.zeta, gate.chi, gate.gamma, gate.phi)))
