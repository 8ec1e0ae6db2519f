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
    """

    qubits: Mapping[cirq.Qid, QubitFigures]
    gates: Mapping[GateSite, GateFigures]
    durations_ns: Mapping[GateSite, float]
    noise_from: Callable[["Calibration"], cirq.NoiseModel]
    typical_times: TypicalTimes = dataclasses.field(default_factory=TypicalTimes)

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

    @functools.cached_property
    def unknown(self) -> tuple[str, ...]:
        """The kinds of figure that it lacks, in words. With any, it predicts nothing."""
        qubits = self.qubits.values()
        pulses = [GateSite(cirq.PhasedXZGate, (qubit,)) for qubit in self.qubits]
        pairs = [site for site in self.gates if len(site.qubits) == 2]
        figures = {
            "T1": [each.t1_ns for each in qubits],
            "T2": [each.tphi_ns for each in qubits],
            READOUT_ERRORS: [p for each in qubits for p in (each.zero_error, each.one_error)],
            "one-qubit gate errors": [self.gates.get(s, GateFigures()).pauli_error for s in pulses],
            "two-qubit gate errors": [self.gates[site].pauli_error for site in pairs],
            "gate durations": [self.duration_ns(site) for site in pulses + pairs],
        }
        return tuple(name for name, values in figures.items() if None in values)

    def with_typical_figures(self) -> "Calibration":
        """Fills the gaps, so that a compiler takes no unknown part for a perfect one."""

        def filled(figures: QubitFigures) -> QubitFigures:
            known = {name: each for name, each in figures._asdict().items() if each is not None}
            return _TYPICAL_QUBIT._replace(**known)

        gates = {GateSite(cirq.PhasedXZGate, (qubit,)): GateFigures() for qubit in self.qubits}
        for site, figures in (gates | dict(self.gates)).items():
            typical = figures._replace(pauli_error=_TYPICAL_PAULI_ERRORS[len(site.qubits)])
            gates[site] = typical if figures.pauli_error is None else figures
        qubits = {qubit: filled(figures) for qubit, figures in self.qubits.items()}
        return dataclasses.replace(self, qubits=qubits, gates=gates)

    def restricted(self, qubits: Collection[cirq.Qid]) -> "Calibration":
        kept = set(qubits)
        return dataclasses.replace(
            self,
            qubits={qubit: each for qubit, each in self.qubits.items() if qubit in kept},
            gates={site: each for site, each in self.gates.items() if kept.issuperset(site.qubits)},
            durations_ns={
                s: ns for s, ns in self.durations_ns.items() if kept.issuperset(s.qubits)
            },
        )

    @functools.cached_property
    def entries(self) -> list[str]:
        """Every known figure as text, to twelve digits. Task ids are hashes of this very text."""
        rows: dict[str, tuple[float | None, ...]] = {}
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


def fsim_angles(gate: cirq.PhasedFSimGate) -> tuple[float, ...]:
    """Returns a gate's angles, in the order in which its class takes them."""
    return tuple(map(float, (gate.theta, gate.zeta, gate.chi, gate.gamma, gate.phi)))
