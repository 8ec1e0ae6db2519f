"""A compiled circuit on a simulated device."""

import functools
from collections.abc import Sequence

import cirq
import numpy as np

from qbj.circuits.dynamic import keys_read
from qbj.circuits.measurements import KEY, NO_QUBIT, Measurements
from qbj.devices.native import count_two_qubit_gates
from qbj.devices.noise_models import GateDepolarizing, calibration_of, follows_calibration
from qbj.devices.processors import Processor
from qbj.pipeline.noise_effects import added_id, plain_point, rounded, what_is_spared
from qbj.simulators.channels import fuse, noisy_operations
from qbj.simulators.distributions import Distribution, Histogram
from qbj.simulators.dynamic.runs import DynamicRun
from qbj.simulators.reach import is_within_reach
from qbj.simulators.responses import Response, ideal_response, noisy_response
from qbj.simulators.trajectories import trajectory_counts
from qbj.support.hashing import content_id
from qbj.support.points import Parameters, resolvers

DEFAULT_TRAJECTORIES = 1_000

# As with a calibration's, their noise depends on a gate's type and place alone, never on its angle.
_IGNORE_ANGLES = (GateDepolarizing, cirq.ConstantQubitNoiseModel, cirq.devices.ThermalNoiseModel)


class DeviceModel:
    """Runs one compiled circuit, with and without a processor's noise, at any points.

    It can be pickled, along with whatever it has simulated so far.

    Attributes:
        circuit: The circuit, with its symbols open.
        qubits: Its number of qubits.
        readout_errors: For each measured bit, the chances of reading 0 as 1 and 1 as 0.
        latency_ns: The wait before each decision, or None if the circuit makes none.
    """

    def __init__(self, circuit: cirq.Circuit, processor: Processor) -> None:
        self.circuit = circuit
        self.qubits = len(circuit.all_qubits())
        self._noiseless = processor.noise is cirq.NO_NOISE
        self._noise = processor.noise_on(circuit.all_qubits())
        self.measurements = Measurements.of(circuit)
        self.readout_errors = readout_errors(self.measurements, self._noise)
        self._noisy: Response | None = None
        self._dynamic: DynamicRun | None = None
        self.latency_ns: float | None = None
        if self.measurements.is_dynamic:
            self.latency_ns = processor.latency_ns if keys_read(circuit.all_operations()) else None
            self._dynamic = DynamicRun(
                circuit, self._noise, self.latency_ns or 0.0, self.measurements
            )

    @functools.cached_property
    def is_exact(self) -> bool:
        """Whether exact probabilities are within reach."""
        if self._dynamic is not None:
            return self._dynamic.is_exact
        # The models that ignore angles also tie together no qubits but a gate's own.
        coupling = cirq.NO_NOISE if ignores_angles(self._noise) else self._noise
        return self._noiseless or is_within_reach(self.circuit, coupling)

    @property
    def is_twirled(self) -> bool:
        """Whether its trajectories approximate, as `DynamicNoise` says."""
        return self._dynamic is not None and not self.is_exact

    @property
    def pools_shots(self) -> bool:
        """Whether the points that are observed together share their trajectories."""
        return self._dynamic is not None and not self.is_exact and self._dynamic.shares_shots

    @property
    def is_prepared(self) -> bool:
        """Whether the simulations that all points share have been done."""
        return self._noisy is not None or not self.is_exact

    @functools.cached_property
    def bit_names(self) -> list[str]:
        return self.measurements.bit_names

    @functools.cached_property
    def two_qubit_gates(self) -> int:
        return count_two_qubit_gates(self.circuit)

    @functools.cached_property
    def circuit_json(self) -> str:
        return cirq.to_json(self.circuit, indent=None)

    @functools.cached_property
    def circuit_id(self) -> str:
        return content_id(self.circuit_json)

    @functools.cached_property
    def noise_id(self) -> str:
        """A hash of the calibration or, for any other model, of what it does to this circuit."""
        calibration = calibration_of(self._noise)
        own = content_id(calibration.entries) if calibration else self.effect_id
        return own if self.latency_ns is None else content_id([own, self.latency_ns])

    @functools.cached_property
    def effect_id(self) -> str:
        """A hash of what the noise does to this circuit at one point."""
        if self._dynamic is not None:
            return self._usual_added_id
        resolved = cirq.resolve_parameters(self.circuit, plain_point(self.circuit))
        return content_id(
            [rounded(c.matrix) for c in fuse(noisy_operations(resolved, self._noise)[0])]
        )

    def noise_ids_at(self, parameters: Parameters) -> list[list[str]]:
        """Returns what tells the noise at each point apart, where `noise_id` is not known to."""
        if ignores_angles(self._noise):
            return [[] for _ in resolvers(parameters)]
        ids = [added_id(self.circuit, self._noise, point) for point in resolvers(parameters)]
        return [[] if each == self._usual_added_id else [each] for each in ids]

    @functools.cached_property
    def spared(self) -> str | None:
        """What a notice should say of a model that adds suspiciously little, or None."""
        return None if self._dynamic else what_is_spared(self.circuit, self._noise)

    @functools.cached_property
    def _usual_added_id(self) -> str:
        return added_id(self.circuit, self._noise, plain_point(self.circuit))

    def prepare(self) -> Response:
        """Does the simulations that all points share. A worker returns them for `adopt`."""
        if self._noisy is None and self._noiseless:
            self._noisy = self._ideal
        if self._noisy is None:
            self._noisy = self._dynamic or noisy_response(
                self.circuit, self._noise, ignores_angles(self._noise)
            )
        return self._noisy

    def adopt(self, response: Response) -> None:
        self._noisy = response

    def routed(self, parameters: Parameters) -> Distribution:
        """Returns the distribution without noise."""
        return self._ideal.distribution(parameters)

    def observe(
        self, parameters: Parameters, shots: int | None, seeds: Sequence[int]
    ) -> Distribution:
        """Returns exact probabilities, or `shots` shots from each point's seed."""
        if not self.is_exact:
            assert shots is not None
            return self._trajectories(parameters, shots, seeds)
        exact = self.prepare().distribution(parameters)
        if shots is None:
            return exact
        return exact.sampled(shots, [np.random.default_rng(seed) for seed in seeds])

    @functools.cached_property
    def _ideal(self) -> Response:
        if self._dynamic is not None:
            return _ideal_run(self.circuit.freeze())
        return ideal_response(self.circuit)

    def _trajectories(self, parameters: Parameters, shots: int, seeds: Sequence[int]) -> Histogram:
        if self._dynamic is not None:
            return self._dynamic.trajectories(parameters, shots, seeds)
        circuits = (cirq.resolve_parameters(self.circuit, point) for point in resolvers(parameters))
        runs = zip(circuits, seeds, strict=True)
        return Histogram.from_weights(
            [trajectory_counts(circuit, self._noise, shots, seed) for circuit, seed in runs]
        )


@functools.lru_cache(maxsize=32)
def _ideal_run(circuit: cirq.FrozenCircuit) -> Response:
    """A dynamic circuit's ideal results are slow to find, and serve it under any noise."""
    return ideal_response(circuit)


def ignores_angles(noise: cirq.NoiseModel) -> bool:
    """Whether a model is known to treat a gate alike at every angle, and never to change."""
    return follows_calibration(noise) or noise is cirq.NO_NOISE or type(noise) in _IGNORE_ANGLES


def readout_errors(measurements: Measurements, noise: cirq.NoiseModel) -> np.ndarray:
    """Returns each measured bit's chances of reading 0 as 1 and 1 as 0, shape (bits, 2).

    This is calibration data: what the model does to a bare measurement. A bit that may not be
    corrected is given none.
    """
    qubits = list(dict.fromkeys(measurements.qubits))
    operations, measured = noisy_operations(cirq.Circuit(cirq.measure(*qubits, key=KEY)), noise)
    errors = np.zeros((len(measured), 2))
    for channel in fuse(op for op in operations if len(op.qubits) == 1):
        if channel.qubits[0] in measured:
            place = measured.index(channel.qubits[0])
            errors[place] = channel.matrix[3, 0].real, channel.matrix[0, 3].real
    errors = errors[list(map(qubits.index, measurements.qubits))]
    # An inverted bit reports 0 where the qubit read 1, so its two errors change places.
    inverted = np.array(measurements.inverted)
    errors = np.where(inverted[:, None], errors[:, ::-1], errors)
    errors = np.pad(errors, [(0, int(measurements.has_loop)), (0, 0)])
    return np.where(np.array(measurements.bit_names)[:, None] == NO_QUBIT, 0.0, errors)
