"""A compiled circuit on a simulated device."""

import functools
from collections.abc import Sequence

import cirq
import cirq_google
import numpy as np

from qbj.devices.compiler import CompiledRound
from qbj.devices.processors import GateDepolarizing, Processor
from qbj.measure.estimates import Observed, readout_errors
from qbj.simulate import density
from qbj.simulate.head import Parameters
from qbj.simulate.responses import IdealResponse, NoisyResponse, resolvers
from qbj.simulate.trajectories import trajectory_counts
from qbj.support.progress import notice_once

DEFAULT_TRAJECTORIES = 1_000

# Models whose noise depends on a gate's type and place alone, never on its angle.
_ANGLE_BLIND = (cirq_google.NoiseModelFromGoogleNoiseProperties, GateDepolarizing)


class DeviceModel:
    """Runs one compiled circuit, with and without a processor's noise, at any points.

    Attributes:
        circuit: The circuit, with the move symbolic.
        misreads: Each measured qubit's readout errors.
    """

    def __init__(self, compiled: CompiledRound, processor: Processor) -> None:
        self.circuit = compiled.circuit
        self._legal, self._qubits = compiled.readout.indices, compiled.qubits
        self._noise = processor.noise_on(self.circuit.all_qubits())
        self.misreads = readout_errors(self.circuit, self._noise)

    @property
    def is_exact(self) -> bool:
        """Whether exact probabilities are within reach."""
        return self._noise is cirq.NO_NOISE or self._qubits <= density.MAX_DENSITY_QUBITS

    def routed(self, parameters: Parameters) -> np.ndarray:
        """Returns the noiseless probability of each legal string at each point."""
        return self._ideal.probabilities(parameters)

    def observe(self, parameters: Parameters, shots: int | None, seeds: Sequence[int]) -> Observed:
        """Returns exact probabilities, or the shares of `shots` shots from each point's seed."""
        if not self.is_exact:
            return self._trajectories(parameters, shots or DEFAULT_TRAJECTORIES, seeds)
        if self._noise is cirq.NO_NOISE:
            strings, chances = self._legal, density.as_distribution(self.routed(parameters))
        else:
            strings, chances = np.arange(2**self._qubits), self._noisy.probabilities(parameters)
        if shots is not None:
            rows = zip(map(np.random.default_rng, seeds), chances, strict=True)
            chances = np.array([rng.multinomial(shots, row) for rng, row in rows]) / shots
        return Observed(strings, chances, np.full(len(chances), shots or np.inf))

    @functools.cached_property
    def _ideal(self) -> IdealResponse:
        return IdealResponse(self.circuit, self._legal)

    @functools.cached_property
    def _noisy(self) -> NoisyResponse:
        response = NoisyResponse(self.circuit, self._noise)
        if type(self._noise) not in _ANGLE_BLIND:
            names = sorted(cirq.parameter_names(self.circuit))
            response.confirm({name: np.array([0.0, 0.7 + i / 9]) for i, name in enumerate(names)})
        return response

    def _trajectories(self, parameters: Parameters, shots: int, seeds: Sequence[int]) -> Observed:
        notice_once(
            f"Circuits over {density.MAX_DENSITY_QUBITS} qubits are too large for exact noise, so "
            f"they are sampled with {shots:,} trajectories for each point; --shots sets the number."
        )
        circuits = (cirq.resolve_parameters(self.circuit, point) for point in resolvers(parameters))
        return Observed.from_counts(
            [
                trajectory_counts(circuit, self._noise, shots, seed)
                for circuit, seed in zip(circuits, seeds, strict=True)
            ]
        )
