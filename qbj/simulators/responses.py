"""A round's distribution over a whole grid, from a fixed number of simulations.

J, the move and J† come before everything else on their two qubits. So the rest of a round is one
fixed linear map of those qubits' state, and simulating it on a basis gives it at every point.
"""

import itertools

import cirq
import numpy as np

from qbj.simulators import backend
from qbj.simulators.channels import Block, fuse, noisy_operations
from qbj.simulators.density import as_distribution, diagonal, noisy_distribution
from qbj.simulators.head import MixedHead, Parameters, pure_head, split_head

# |0⟩, |1⟩, |+⟩ and |+i⟩ as density matrices: real sums of them make every one-qubit state.
_ONE_QUBIT_BASIS = np.array([[2, 0, 0, 0], [0, 0, 0, 2], [1, 1, 1, 1], [1, -1j, 1j, 1]]) / 2
_BASIS = np.kron(_ONE_QUBIT_BASIS, _ONE_QUBIT_BASIS)


class IdealResponse:
    """The noiseless probabilities of some bit strings, from four simulations.

    Args:
        circuit: A round, logical or compiled.
        indices: The bit strings of interest, as big-endian integers.
    """

    def __init__(self, circuit: cirq.Circuit, indices: np.ndarray) -> None:
        operations, qubits = noisy_operations(circuit, cirq.NO_NOISE)
        parts = split_head(operations)
        if parts is None:
            raise ValueError("The symbols must come first, on two qubits.")
        self._pair, self._head, rest = parts
        rows = []
        for bits in itertools.product((0, 1), repeat=2):
            flips = [cirq.X(qubit) for qubit in itertools.compress(self._pair, bits)]
            rows.append(backend.final_state(cirq.Circuit(flips, rest), qubits)[indices])
        self._amplitudes = np.array(rows, dtype=complex)

    def probabilities(self, parameters: Parameters) -> np.ndarray:
        """Returns an array of shape (points, strings)."""
        return np.abs(pure_head(self._pair, self._head, parameters) @ self._amplitudes) ** 2


class NoisyResponse:
    """The exact noisy distribution of a round, from eight simulations.

    Where the noise does not allow that, every point is simulated directly.
    """

    def __init__(self, circuit: cirq.Circuit, noise: cirq.NoiseModel) -> None:
        self._circuit, self._noise = circuit, noise
        self._head: MixedHead | None = None
        try:
            operations, qubits = noisy_operations(circuit, noise)
        except (TypeError, ValueError):  # A user's model may need numbers in its gates.
            return
        parts = split_head(operations)
        if parts is None:
            return
        pair, head, rest = parts
        blocks, rows = fuse(rest), []
        for first, second in zip(_BASIS[::2], _BASIS[1::2], strict=True):
            # Probabilities are real, so one complex run carries two states.
            prepare = Block(pair, np.outer(first + 1j * second, np.eye(16)[0]))
            both = diagonal([prepare, *blocks], qubits) * (1 + 1j)
            rows += [both.real, both.imag]
        self._head, self._map = MixedHead(pair, head), np.array(rows)

    def probabilities(self, parameters: Parameters) -> np.ndarray:
        """Returns an array of shape (points, 2ⁿ)."""
        if self._head is None:
            return np.array([self._direct(resolver) for resolver in resolvers(parameters)])
        weights = (self._head.states(parameters) @ np.linalg.inv(_BASIS)).real
        return as_distribution(weights @ self._map)

    def confirm(self, parameters: Parameters) -> None:
        """Drops the shortcut unless it matches a direct run: noise may depend on a gate's angle."""
        direct = [self._direct(resolver) for resolver in resolvers(parameters)]
        if not np.allclose(self.probabilities(parameters), direct, rtol=0, atol=1e-5):
            self._head = None

    def _direct(self, resolver: dict[str, float]) -> np.ndarray:
        return noisy_distribution(cirq.resolve_parameters(self._circuit, resolver), self._noise)


def resolvers(parameters: Parameters) -> list[dict[str, float]]:
    """Returns one resolver for each point."""
    points = zip(*(values.tolist() for values in parameters.values()), strict=True)
    return [dict(zip(parameters, point, strict=True)) for point in points]
