"""A symbolic circuit's exact distribution at any points, from as few simulations as will do.

After a circuit's head, the rest is one fixed linear map of the head's state. Simulating it on a
basis gives it at every point.
"""

import abc
import functools
import hashlib
import itertools

import cirq
import numpy as np

from qbj.simulators import backend
from qbj.simulators.channels import Channel, fuse, noisy_operations, other_qubits
from qbj.simulators.density import as_distribution, diagonal, noisy_distribution
from qbj.simulators.distributions import Distribution, Histogram, every_string, index_bits
from qbj.simulators.head import (
    MAX_HEAD_QUBITS,
    Head,
    Split,
    split_at_contact,
    split_head,
    symbolic_qubits,
)
from qbj.support.points import Parameters, resolvers

# |0⟩, |1⟩, |+⟩ and |+i⟩ as density matrices: real sums of them make every one-qubit state.
_ONE_QUBIT_BASIS = np.array([[2, 0, 0, 0], [0, 0, 0, 2], [1, 1, 1, 1], [1, -1j, 1j, 1]]) / 2
# Single precision leaves amplitudes of about a tenth of this on strings that cannot occur.
_STRAY_AMPLITUDE = 1e-6
# A smaller state is no slower in NumPy, which has double precision.
_MIN_QSIM_QUBITS = 5
# A model whose noise follows the angles can make a new map at every point.
_MAPS_KEPT = 8


class Response(abc.ABC):
    """Gives one circuit's exact distribution. It can be pickled, with all it has simulated."""

    @abc.abstractmethod
    def distribution(self, parameters: Parameters) -> Distribution:
        """Returns a row for each point."""


def ideal_response(circuit: cirq.AbstractCircuit) -> Response:
    """Returns a circuit's response without noise."""
    operations, measured = noisy_operations(circuit.unfreeze(), cirq.NO_NOISE)
    is_symbolic = cirq.is_parameterized(circuit)
    split = split_head(operations) if is_symbolic else Split((), [], operations)
    fixed = (op for op in operations if not cirq.is_parameterized(op))
    if split and not other_qubits(operations, measured) and all(map(cirq.has_unitary, fixed)):
        return _PureResponse(split, measured)
    return noisy_response(circuit, cirq.NO_NOISE, ignores_angles=True)


def noisy_response(
    circuit: cirq.AbstractCircuit, noise: cirq.NoiseModel, ignores_angles: bool
) -> Response:
    """Returns a circuit's response under noise.

    Args:
        circuit: The circuit.
        noise: The noise model.
        ignores_angles: Whether the model is known to treat a gate alike whatever its angle. Only
            then may noise be added to the symbolic circuit, once for all points.
    """
    if ignores_angles:
        operations, measured = noisy_operations(circuit.unfreeze(), noise)
        if split := split_head(operations):
            return _MixedResponse(split, measured)
    return _PointByPointResponse(circuit.unfreeze(), noise)


class _PureResponse(Response):
    """From one state vector for each basis state of the head."""

    def __init__(self, split: Split, measured: tuple[cirq.Qid, ...]) -> None:
        self._head = Head(split, mixed=False)
        found = []
        for bits in itertools.product((0, 1), repeat=len(split.qubits)):
            flips = cirq.X.on_each(itertools.compress(split.qubits, bits))
            state = _final_state(cirq.Circuit(flips, split.rest), measured)
            present = np.flatnonzero(abs(state) > _STRAY_AMPLITUDE)
            found.append((present, state[present]))
        strings = np.unique(np.concatenate([present for present, _ in found]))
        self._bits = index_bits(strings, len(measured))
        self._amplitudes = np.zeros((len(found), len(strings)), dtype=complex)
        for row, (present, amplitudes) in zip(self._amplitudes, found, strict=True):
            row[strings.searchsorted(present)] = amplitudes

    def distribution(self, parameters: Parameters) -> Histogram:
        chances = abs(self._head.states(parameters) @ self._amplitudes) ** 2
        return Histogram.exact(self._bits, as_distribution(chances))


class _MixedResponse(Response):
    """From eight density matrices, for a head of two qubits."""

    def __init__(self, split: Split, measured: tuple[cirq.Qid, ...]) -> None:
        self._head = Head(split, mixed=True)
        self._map = _NoisyMap(split.qubits, fuse(split.rest), measured)
        self._width = len(measured)

    def distribution(self, parameters: Parameters) -> Histogram:
        chances = self._map.apply(self._head.states(parameters))
        return Histogram.exact(every_string(self._width), chances)


class _PointByPointResponse(Response):
    """Adds the noise at each point. Points share a map only if their channels turn out equal."""

    def __init__(self, circuit: cirq.Circuit, noise: cirq.NoiseModel) -> None:
        self._circuit, self._noise = circuit, noise
        operations = list(circuit.all_operations())
        self._qubits = symbolic_qubits(operations)
        self._has_head = split_head(operations) is not None
        self._last_symbolic = [op for op in operations if cirq.is_parameterized(op)][-1:]
        self._maps: dict[bytes, _NoisyMap] = {}

    def distribution(self, parameters: Parameters) -> Histogram:
        chances = np.array([self._at(point) for point in resolvers(parameters)])
        return Histogram.exact(every_string(chances.shape[1].bit_length() - 1), chances)

    def _at(self, point: dict[str, float]) -> np.ndarray:
        circuit = cirq.resolve_parameters(self._circuit, point)
        if not self._has_head:
            return noisy_distribution(circuit, self._noise)
        operations, measured = noisy_operations(circuit, self._noise)
        split = split_at_contact(operations, self._qubits)
        last = cirq.resolve_parameters(self._last_symbolic[0], point).untagged
        if all(op.untagged != last for op in split.head):
            # Crosstalk has left angles in the rest, so its map would serve this point alone.
            return as_distribution(diagonal(fuse(operations), measured).real)
        rest = fuse(split.rest)
        key = digest(rest)
        if key not in self._maps:
            if len(self._maps) == _MAPS_KEPT:
                del self._maps[next(iter(self._maps))]
            self._maps[key] = _NoisyMap(self._qubits, rest, measured)
        return self._maps[key].apply(Head(split, mixed=True).states({}))[0]


class _NoisyMap:
    """What some channels make of every state of a head's qubits."""

    def __init__(
        self, qubits: tuple[cirq.Qid, ...], rest: list[Channel], measured: tuple[cirq.Qid, ...]
    ) -> None:
        basis, self._to_basis = head_basis(len(qubits))
        rows = []
        for first, second in zip(basis[::2], basis[1::2], strict=True):
            # Probabilities are real, so one complex run carries two states.
            prepare = Channel(qubits, np.outer(first + 1j * second, np.eye(len(basis))[0]))
            both = diagonal([prepare, *rest], measured) * (1 + 1j)
            rows += [both.real, both.imag]
        self._rows = np.array(rows)

    def apply(self, states: np.ndarray) -> np.ndarray:
        return as_distribution((states @ self._to_basis).real @ self._rows)


def _final_state(circuit: cirq.Circuit, qubits: tuple[cirq.Qid, ...]) -> np.ndarray:
    if len(qubits) < _MIN_QSIM_QUBITS:
        return circuit.final_state_vector(qubit_order=qubits, dtype=np.complex128)
    return backend.final_state(circuit, qubits)


@functools.lru_cache(maxsize=MAX_HEAD_QUBITS)
def head_basis(qubits: int) -> tuple[np.ndarray, np.ndarray]:
    """Returns density matrices that span all others, and the matrix that finds their weights."""
    basis = functools.reduce(np.kron, [_ONE_QUBIT_BASIS] * qubits)
    return basis, np.linalg.inv(basis)


def digest(channels: list[Channel]) -> bytes:
    """Returns a hash that is equal only for the same channels on the same qubits."""
    parts = (repr(channel.qubits).encode() + channel.matrix.tobytes() for channel in channels)
    return hashlib.sha256(b"".join(parts)).digest()
