"""Processors behind Google's Quantum Engine. Only the offline virtual engine has run this code."""

import contextlib
import dataclasses
import itertools
from collections.abc import Iterator, Sequence
from typing import cast

import cirq
import cirq_google
from cirq_google.engine import virtual_engine_factory
from cirq_google.engine.abstract_engine import AbstractEngine
from cirq_google.engine.calibration_to_noise_properties import DEFAULT_GATE_NS

from qbj.devices.processors import Processor, native_gates, processor_from_device
from qbj.support.errors import InputError

_FOREVER_NS = 1e10


def build_engine(project: str) -> AbstractEngine:
    """Connects to the real Quantum Engine with the user's Google Cloud credentials."""
    return cirq_google.Engine(project_id=project)


def engine_processor(project: str, name: str) -> tuple[Processor, cirq.Sampler]:
    """Returns a processor with its own device and current calibration, and its sampler."""
    with _refusals(f"Cannot reach the processor {name!r} of the project {project!r}"):
        remote = build_engine(project).get_processor(name)
        device, calibration = remote.get_device(), remote.get_current_calibration()
        sampler = remote.get_sampler()
    if calibration is None:
        raise InputError(f"The processor {name!r} has no calibration. Choose another processor.")
    durations = virtual_engine_factory.extract_gate_times_ns_from_device(device)  # type: ignore[arg-type]
    properties = cirq_google.noise_properties_from_calibration(
        calibration, gate_times_ns=DEFAULT_GATE_NS | durations
    )
    noise = cirq_google.NoiseModelFromGoogleNoiseProperties(_completed(properties, device))
    return processor_from_device(name, device, noise), _EngineSampler(sampler)


def _completed(
    properties: cirq_google.GoogleNoiseProperties, device: cirq.Device
) -> cirq_google.GoogleNoiseProperties:
    """Fills a calibration's gaps. Here it only guides placement and readout correction."""
    metadata = cast(cirq.GridDeviceMetadata, device.metadata)
    forever = dict.fromkeys(metadata.qubit_set, _FOREVER_NS)
    errors, gates = dict(properties.gate_pauli_errors), native_gates(metadata)
    if {type(gate) for gate in gates}.isdisjoint(key.gate_type for key in errors):
        pairs = (order for pair in metadata.qubit_pairs for order in itertools.permutations(pair))
        errors |= {cirq.OpIdentifier(type(gate), *pair): 0.0 for pair in pairs for gate in gates}
    return dataclasses.replace(
        properties,
        t1_ns=forever | properties.t1_ns,
        tphi_ns=forever | properties.tphi_ns,
        gate_pauli_errors=errors,
        # Cirq's noise model divides by a qubit's chance of reading 1 as 0.
        readout_errors={q: pair for q, pair in properties.readout_errors.items() if pair[1] > 0},
    )


class _EngineSampler(cirq.Sampler):
    """An engine's sampler whose failures are messages."""

    def __init__(self, sampler: cirq.Sampler) -> None:
        self._sampler = sampler

    def run_sweep(
        self, program: cirq.AbstractCircuit, params: cirq.Sweepable, repetitions: int = 1
    ) -> Sequence[cirq.Result]:
        with _refusals("The engine did not run a program"):
            return self._sampler.run_sweep(program, params, repetitions)


@contextlib.contextmanager
def _refusals(what: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # Google's client libraries share no base class of errors.
        raise InputError(
            f"{what}: {type(error).__name__}: {error}. "
            "Check the project, the processor and your access to them."
        ) from error
