"""A processor's noise, scaled or taken apart. Its circuits stay the same."""

import dataclasses
import functools
import math
from collections.abc import Mapping

import cirq

from qbj.devices.calibration import Calibration, GateFigures, GateSite, QubitFigures, fsim_angles
from qbj.devices.noise_models import GateDepolarizing
from qbj.devices.processors import Processor
from qbj.support.errors import InputError, real_number

SOURCES = ("decoherence", "readout", "two_qubit", "one_qubit", "coherent")

MAX_SCALE = 1_000

# Cirq's model needs a T1 for each qubit. This one is too long to show in double precision.
_FOREVER_NS = 1e30
# Where a qubit's two readout errors add up to 1 its reading is random, and cannot be corrected.
_MOST_MISREAD = 0.999


def with_scaled_noise(processor: Processor, factor: float | str) -> Processor:
    """Returns the processor with every error rate multiplied, up to where it is fully random."""
    scale = real_number("noise_scale", factor, 0, MAX_SCALE)
    _require_rates(processor, "scaled")
    return processor if scale == 1 else _scaled(processor, scale)


@functools.lru_cache(maxsize=4)
def with_each_source(processor: Processor) -> Mapping[str, Processor]:
    """Returns the processor with each source of error alone."""
    _require_rates(processor, "taken apart")
    noises: dict[str, cirq.NoiseModel] = dict.fromkeys(SOURCES, cirq.NO_NOISE)
    if calibration := processor.noise_calibration:
        noises = {name: alone.noise_model() for name, alone in _apart(calibration).items()}
    else:
        noises["two_qubit"] = processor.noise
    return {
        name: dataclasses.replace(
            processor, noise=noise, noise_label=f"{processor.noise_name}, {name} alone"
        )
        for name, noise in noises.items()
    }


def _require_rates(processor: Processor, what: str) -> None:
    if processor.noise is cirq.NO_NOISE:
        if processor.noise_label is None:  # Otherwise it has rates, which were scaled to 0.
            advice = "Leave out noise" if processor.calibration else "Give --depolarize P"
            raise InputError(f"This run has no noise to be {what}. {advice}.")
    elif not (processor.noise_calibration or type(processor.noise) is GateDepolarizing):
        raise InputError(
            f"The noise {processor.noise_name} cannot be {what}, since its rates are not known. "
            "That takes a calibration, or --depolarize."
        )


@functools.lru_cache(maxsize=16)
def _scaled(processor: Processor, scale: float) -> Processor:
    noise: cirq.NoiseModel
    if calibration := processor.noise_calibration:
        noise = _scaled_calibration(calibration, scale).noise_model() if scale else cirq.NO_NOISE
    else:
        assert isinstance(processor.noise, GateDepolarizing)
        noise = GateDepolarizing(min(scale * processor.noise.p, _fully_random(2)))
    label = f"{processor.noise_name} × {scale:.15g}"
    return dataclasses.replace(processor, noise=noise, noise_label=label)


def _scaled_calibration(calibration: Calibration, scale: float) -> Calibration:
    """A figure that is not known stays so."""

    def scaled_qubit(figures: QubitFigures) -> QubitFigures:
        t1, tphi, zero, one = figures
        misread = (zero or 0) + (one or 0)
        factor = min(scale, _MOST_MISREAD / misread) if misread else scale
        return QubitFigures(
            t1 and t1 / scale, tphi and tphi / scale, zero and zero * factor, one and one * factor
        )

    def scaled_gate(site: GateSite) -> GateFigures:
        pauli, drift = calibration.gates[site]
        if drift is not None:  # The infidelity of a small rotation goes as the square of its angle.
            drift = cirq.PhasedFSimGate(*(angle * math.sqrt(scale) for angle in fsim_angles(drift)))
        return GateFigures(pauli and min(scale * pauli, _fully_random(len(site.qubits))), drift)

    return dataclasses.replace(
        calibration,
        qubits={qubit: scaled_qubit(figures) for qubit, figures in calibration.qubits.items()},
        gates={site: scaled_gate(site) for site in calibration.gates},
    )


def _apart(calibration: Calibration) -> dict[str, Calibration]:
    """Returns a calibration for each source alone."""
    qubits, gates = calibration.qubits.items(), calibration.gates.items()
    lasting = {
        q: QubitFigures(each.t1_ns and _FOREVER_NS, each.tphi_ns and _FOREVER_NS)
        for q, each in qubits
    }
    alone = functools.partial(dataclasses.replace, calibration, qubits=lasting, gates={})

    def depolarizing(width: int) -> dict[GateSite, GateFigures]:
        sites = (site for site, _ in gates if len(site.qubits) == width)
        errors = {site: calibration.depolarizing_error(site) for site in sites}
        return {site: GateFigures(error) for site, error in errors.items() if error > 0}

    misreading = {
        qubit: lasting[qubit]._replace(zero_error=each.zero_error, one_error=each.one_error)
        for qubit, each in qubits
    }
    return {
        "decoherence": alone(
            qubits={q: QubitFigures(each.t1_ns, each.tphi_ns) for q, each in qubits}
        ),
        "readout": alone(qubits=misreading),
        "two_qubit": alone(gates=depolarizing(2)),
        "one_qubit": alone(gates=depolarizing(1)),
        "coherent": alone(gates={site: each._replace(pauli_error=None) for site, each in gates}),
    }


def _fully_random(qubits: int) -> float:
    return 1 - 4.0**-qubits
