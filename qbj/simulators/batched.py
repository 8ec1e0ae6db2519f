"""A noisy circuit with symbolic one-qubit gates anywhere, at many points."""

import functools
from collections.abc import Sequence

import cirq
import numpy as np

from qbj.circuits.symbolic import exponents_of, phased_xz_channels
from qbj.simulators.channels import Channel, apply, fuse, other_qubits
from qbj.simulators.density import outcome_map
from qbj.simulators.distributions import (
    Distribution,
    Histogram,
    TransferDistribution,
)
from qbj.simulators.head import between_symbols
from qbj.simulators.measurements import Confusion
from qbj.simulators.transfer import TransferMatrices
from qbj.support.angles import chunks
from qbj.support.points import Parameters, count_points, take

# Past this, whole density matrices cost more than dropping each qubit after its last gate.
_MAX_WHOLE_QUBITS = 6
# The entries of all the density matrices that are evolved together: 1 MB, which stays in cache.
_ENTRIES_AT_ONCE = 4**8


def can_batch(operations: Sequence[cirq.Operation]) -> bool:
    symbolic = list(filter(cirq.is_parameterized, operations))
    has_confusion = any(isinstance(op.gate, Confusion) for op in operations)
    return bool(symbolic) and all(exponents_of(op.gate) for op in symbolic) and not has_confusion


class BatchedCircuit:
    """Takes what `noisy_operations` returns, and fuses its fixed channels once for all points."""

    def __init__(self, operations: Sequence[cirq.Operation], measured: Sequence[cirq.Qid]) -> None:
        self._measured = measured
        self._qubits = [*measured, *other_qubits(operations, measured)]
        stretches, symbolic = between_symbols(operations)
        self._fixed = [fuse(stretch) for stretch in stretches]
        self._gates = tuple(filter(None, (exponents_of(op.gate) for op in symbolic)))
        self._targets = [op.qubits[0] for op in symbolic]

    def distribution(self, parameters: Parameters) -> Distribution:
        if len(self._qubits) <= _MAX_WHOLE_QUBITS:
            parts = chunks(count_points(parameters), _ENTRIES_AT_ONCE // 4 ** len(self._qubits))
            chances = np.concatenate([self._together(take(parameters, rows)) for rows in parts])
        else:
            points = phased_xz_channels(self._gates, parameters).swapaxes(0, 1)
            maps = [outcome_map(self._channels(gates), (), self._measured) for gates in points]
            wide = [(np.ones(1), each) for each in maps if isinstance(each, TransferMatrices)]
            if wide:
                return TransferDistribution.joined(wide)
            chances = np.concatenate([each for each in maps if isinstance(each, np.ndarray)])
        return Histogram.of_every_string(chances)

    def _channels(self, gates: np.ndarray) -> list[Channel]:
        """Returns one point's channels, with each one-qubit channel merged into the one before."""
        channels = list(self._fixed[0])
        last = {qubit: at for at, channel in enumerate(channels) for qubit in channel.qubits}
        for gate, target, fixed in zip(gates, self._targets, self._fixed[1:], strict=True):
            for channel in (Channel((target,), gate), *fixed):
                if len(channel.qubits) == 1 and channel.qubits[0] in last:
                    at = last[channel.qubits[0]]
                    matrix = channels[at].followed_by(channel.matrix, channel.qubits)
                    channels[at] = Channel(channels[at].qubits, matrix)
                else:
                    last.update(dict.fromkeys(channel.qubits, len(channels)))
                    channels.append(channel)
        return channels

    def _together(self, parameters: Parameters) -> np.ndarray:
        """Evolves a density matrix for each point, and returns the chances of the strings."""
        states = self._start
        gates = zip(self._targets, phased_xz_channels(self._gates, parameters), strict=True)
        for stretch, (target, matrices) in enumerate(gates, 1):
            axis = self._qubits.index(target) + 1
            moved = np.moveaxis(states, axis, -1)
            turned = (moved.reshape(len(moved), -1, 4) @ matrices.mT).reshape(-1, *moved.shape[1:])
            states = self._after(stretch, np.moveaxis(turned, -1, axis))
        diagonals = states[:, *(slice(0, 4, 3),) * len(self._qubits)].real
        return diagonals.reshape(len(states), 2 ** len(self._measured), -1).sum(axis=2)

    @functools.cached_property
    def _start(self) -> np.ndarray:
        """The state before the first symbolic gate, which is the same at every point."""
        state = np.zeros((1, *(4,) * len(self._qubits)), dtype=complex)
        state.flat[0] = 1
        return self._after(0, state)

    def _after(self, stretch: int, states: np.ndarray) -> np.ndarray:
        for channel in self._fixed[stretch]:
            axes = [self._qubits.index(qubit) + 1 for qubit in channel.qubits]
            states = apply(channel.matrix, states, axes)
        return states
