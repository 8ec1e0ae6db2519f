"""A symbolic circuit's exact distribution at any points, from as few simulations as will do.

After a circuit's head, the rest is one fixed linear map of the head's state. Simulating it on a
basis gives it at every point.
"""

import hashlib
from typing import Any, Protocol

import cachetools
import cirq
import numpy as np

from qbj.circuits.measurements import is_dynamic
from qbj.circuits.symbolic import exponents_of
from qbj.simulators.batched import BatchedCircuit, can_batch
from qbj.simulators.channels import Channel, fuse, noisy_operations, other_qubits
from qbj.simulators.density import OutcomeMap, fits, noisy_outcomes, outcome_map
from qbj.simulators.distributions import (
    Distribution,
    Histogram,
    TransferDistribution,
    as_distribution,
)
from qbj.simulators.dynamic.runs import DynamicRun
from qbj.simulators.head import Head, Split, split_at_contact, split_head, symbolic_qubits
from qbj.simulators.measurements import Confusion
from qbj.simulators.pure import Amplitudes, dense_amplitudes, sparse_amplitudes
from qbj.simulators.schedules import MAX_LISTED_BITS
from qbj.simulators.sparse.states import MAX_AMPLITUDES
from qbj.simulators.transfer import TransferMatrices
from qbj.support.points import Parameters, resolvers

# A gate costs the sparse simulator about as much for one amplitude as it costs qsim for this many.
_SPARSE_COST = 128
# With this few amplitudes it is done before qsim has read the circuit.
_FEW_AMPLITUDES = 2**10
# With more than this, transfer matrices are quicker, and far smaller in a record.
_MANY_AMPLITUDES = 2**14
# A model whose noise follows the angles can make a new map at every point.
_MAPS_KEPT = 8


class Response(Protocol):
    """Gives one circuit's exact distribution. It can be pickled, with all it has simulated."""

    def distribution(self, parameters: Parameters) -> Distribution:
        """Returns a row for each point."""


def ideal_response(circuit: cirq.AbstractCircuit) -> Response:
    """Returns a circuit's response without noise, from the quickest simulator that can take it."""
    if is_dynamic(circuit):
        return DynamicRun(circuit, cirq.NO_NOISE)
    operations, measured = noisy_operations(circuit.unfreeze(), cirq.NO_NOISE)
    split = split_head(operations)
    if split is None or not all(map(_is_unitary, operations)):
        return noisy_response(circuit, cirq.NO_NOISE, ignores_angles=True)
    qubits = (*measured, *other_qubits(operations, measured))
    limit = min(max(2 ** len(qubits) // _SPARSE_COST, _FEW_AMPLITUDES), MAX_AMPLITUDES)
    amplitudes = sparse_amplitudes(split, qubits, min(limit, _MANY_AMPLITUDES))
    if amplitudes is None and len(qubits) > MAX_LISTED_BITS:
        if fits(fuse(split.rest), split.qubits, measured):
            return _MixedResponse(split, measured)
        if limit > _MANY_AMPLITUDES:
            amplitudes = sparse_amplitudes(split, qubits, limit)
    amplitudes = amplitudes or dense_amplitudes(split, qubits)
    return _PureResponse(Head(split, mixed=False), amplitudes, len(measured))


def _is_unitary(op: cirq.Operation) -> bool:
    """Whether an operation is unitary, once any symbols of a head have values."""
    return exponents_of(op.gate) is not None or cirq.has_unitary(op)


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
        # A confusion matrix on many bits is far too large as a channel.
        is_confused = any(isinstance(op.gate, Confusion) and op.qubits[2:] for op in operations)
        if not is_confused and (split := split_head(operations)):
            return _MixedResponse(split, measured)
        if can_batch(operations):
            return BatchedCircuit(operations, measured)
    return _PointByPointResponse(circuit.unfreeze(), noise)


class _PureResponse(Response):
    """From one state for each basis state of the head. The measured qubits come first in those."""

    def __init__(self, head: Head, amplitudes: Amplitudes, width: int) -> None:
        self._head = head
        self._values = amplitudes.values
        # Strings that differ only in unmeasured qubits are neighbours.
        read = amplitudes.bits[:, :width]
        self._starts = np.flatnonzero(np.append(True, (read[1:] != read[:-1]).any(axis=1)))
        self._bits = read[self._starts]

    def distribution(self, parameters: Parameters) -> Histogram:
        chances = abs(self._head.states(parameters) @ self._values) ** 2
        if len(self._starts) < chances.shape[1]:
            chances = np.add.reduceat(chances, self._starts, axis=1)
        return Histogram.exact(self._bits, as_distribution(chances))


class _MixedResponse(Response):
    """From one map of the head's density matrix."""

    def __init__(self, split: Split, measured: tuple[cirq.Qid, ...]) -> None:
        self._head = Head(split, mixed=True)
        self._map = outcome_map(fuse(split.rest), split.qubits, measured)

    def distribution(self, parameters: Parameters) -> Distribution:
        weights = self._head.pauli_means(parameters)
        if isinstance(self._map, TransferMatrices):
            return TransferDistribution(weights, self._map)
        return Histogram.of_every_string(weights @ self._map)


class _PointByPointResponse(Response):
    """Adds the noise at each point. Points share a map only if their channels turn out equal."""

    def __init__(self, circuit: cirq.Circuit, noise: cirq.NoiseModel) -> None:
        self._circuit, self._noise = circuit, noise
        operations = list(circuit.all_operations())
        self._qubits = symbolic_qubits(operations)
        self._has_head = bool(self._qubits) and split_head(operations) is not None
        self._last_symbolic = [op for op in operations if cirq.is_parameterized(op)][-1:]
        self._maps = cachetools.FIFOCache[bytes, OutcomeMap](_MAPS_KEPT)

    def distribution(self, parameters: Parameters) -> Distribution:
        rows: list[tuple[np.ndarray, Any]] = [self._at(point) for point in resolvers(parameters)]
        if isinstance(rows[0][1], TransferMatrices):
            return TransferDistribution.joined(rows)
        return Histogram.of_every_string(np.array([weights @ table for weights, table in rows]))

    def _at(self, point: dict[str, float]) -> tuple[np.ndarray, OutcomeMap]:
        circuit = cirq.resolve_parameters(self._circuit, point)
        if not self._has_head:
            return np.ones(1), noisy_outcomes(circuit, self._noise)
        operations, measured = noisy_operations(circuit, self._noise)
        split = split_at_contact(operations, self._qubits)
        last = cirq.resolve_parameters(self._last_symbolic[0], point).untagged
        if all(op.untagged != last for op in split.head):
            # Crosstalk has left angles in the rest, so its map would serve this point alone.
            return np.ones(1), outcome_map(fuse(operations), (), measured)
        rest = fuse(split.rest)
        key = _digest(rest)
        if key not in self._maps:
            self._maps[key] = outcome_map(rest, self._qubits, measured)
        return Head(split, mixed=True).pauli_means({})[0], self._maps[key]


def _digest(channels: list[Channel]) -> bytes:
    """Returns a hash that is equal only for the same channels on the same qubits."""
    parts = (repr(channel.qubits).encode() + channel.matrix.tobytes() for channel in channels)
    return hashlib.sha256(b"".join(parts)).digest()
