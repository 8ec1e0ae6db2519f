"""A compiled circuit on a simulated device."""

import functools
from collections.abc import Sequence

import cirq
import cirq_google
import numpy as np

from qbj.compilers.rounds.compiler import CompiledRound
from qbj.devices import calibration
from qbj.devices.processors import GateDepolarizing, Processor
from qbj.runs.estimates import Observed, readout_errors
from qbj.simulators import density
from qbj.simulators.channels import fuse, noisy_operations
from qbj.simulators.head import Parameters
from qbj.simulators.responses import IdealResponse, NoisyResponse, resolvers
from qbj.simulators.trajectories import trajectory_counts
from qbj.support.hashing import content_id

DEFAULT_TRAJECTORIES = 1_000

# Models whose noise depends on a gate's type and place alone, never on its angle.
_ANGLE_BLIND = (cirq_google.NoiseModelFromGoogleNoiseProperties, GateDepolarizing)


class DeviceModel:
    """Runs one compiled circuit, with and without a processor's noise, at any points.

    It can be pickled, along with whatever it has simulated so far.

    Attributes:
        circuit: The circuit, with the move symbolic.
        qubits: Its number of qubits.
        misreads: Each measured qubit's readout errors.
        is_exact: Whether exact probabilities are within reach.
    """

    def __init__(self, compiled: CompiledRound, processor: Processor) -> None:
        self.circuit, self.qubits = compiled.circuit, compiled.qubits
        self._legal = compiled.readout.indices
        self._noiseless = processor.noise is cirq.NO_NOISE
        self._noise = processor.noise_on(self.circuit.all_qubits())
        self.misreads = readout_errors(self.circuit, self._noise)
        self.is_exact = self._noiseless or self.qubits <= density.MAX_DENSITY_QUBITS
        self._ideal: IdealResponse | None = None
        self._noisy: NoisyResponse | None = None

    @functools.cached_property
    def circuit_json(self) -> str:
        return cirq.to_json(self.circuit, indent=None)

    @functools.cached_property
    def circuit_id(self) -> str:
        return content_id(self.circuit_json)

    @functools.cached_property
    def noise_id(self) -> str:
        """A hash of the calibration or, for any other model, of what it does to this circuit."""
        if properties := calibration.properties_of(self._noise):
            return content_id(calibration.entries(properties))
        probe = cirq.resolve_parameters(self.circuit, resolvers(self._probes())[-1])
        blocks = fuse(noisy_operations(probe, self._noise)[0])
        entries = (np.rint(np.array([b.matrix.real, b.matrix.imag]) * 1e9) for b in blocks)
        return content_id([entry.astype(int).tolist() for entry in entries])

    def prepared(self) -> "DeviceModel":
        """Does the simulations that all points share, and returns this model."""
        if self.is_exact and not self._noiseless:
            self._noisy_response()
        self._ideal_response()
        return self

    def routed(self, parameters: Parameters) -> np.ndarray:
        """Returns the noiseless probability of each legal string at each point."""
        return self._ideal_response().probabilities(parameters)

    def observe(self, parameters: Parameters, shots: int | None, seeds: Sequence[int]) -> Observed:
        """Returns exact probabilities, or the shares of `shots` shots from each point's seed."""
        if not self.is_exact:
            return self._trajectories(parameters, shots or DEFAULT_TRAJECTORIES, seeds)
        if self._noiseless:
            strings, chances = self._legal, density.as_distribution(self.routed(parameters))
        else:
            strings = np.arange(2**self.qubits)
            chances = self._noisy_response().probabilities(parameters)
        if shots is not None:
            rows = zip(map(np.random.default_rng, seeds), chances, strict=True)
            chances = np.array([rng.multinomial(shots, row) for rng, row in rows]) / shots
        return Observed(strings, chances, np.full(len(chances), shots or np.inf))

    def _ideal_response(self) -> IdealResponse:
        self._ideal = self._ideal or IdealResponse(self.circuit, self._legal)
        return self._ideal

    def _noisy_response(self) -> NoisyResponse:
        if self._noisy is None:
            self._noisy = NoisyResponse(self.circuit, self._noise)
            if type(self._noise) not in _ANGLE_BLIND:
                self._noisy.confirm(self._probes())
        return self._noisy

    def _probes(self) -> Parameters:
        """The point where every symbol is 0, and one where none has a special value."""
        names = sorted(cirq.parameter_names(self.circuit))
        return {name: np.array([0.0, 0.7 + index / 9]) for index, name in enumerate(names)}

    def _trajectories(self, parameters: Parameters, shots: int, seeds: Sequence[int]) -> Observed:
        circuits = (cirq.resolve_parameters(self.circuit, point) for point in resolvers(parameters))
        runs = zip(circuits, seeds, strict=True)
        return Observed.from_weights(
            [trajectory_counts(circuit, self._noise, shots, seed) for circuit, seed in runs]
        )
