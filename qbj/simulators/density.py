"""Exact noisy probabilities, by the quickest way that a circuit's shape allows."""

from collections.abc import Sequence
from typing import TypeAlias, cast

import cirq
import numpy as np

from qbj.simulators import backend, live
from qbj.simulators.channels import Channel, apply, fuse, noisy_operations
from qbj.simulators.distributions import as_distribution
from qbj.simulators.measurements import Confusion
from qbj.simulators.schedules import MAX_BOND, MAX_LISTED_BITS, MAX_LIVE_QUBITS, find_schedule
from qbj.simulators.transfer import TransferMatrices
from qbj.support.errors import InputError
from qbj.support.progress import notice_once

MAX_TABLE_BITS = 24
"""The most bits whose probabilities are returned as one array, of 128 MiB."""

# From this many updates of a state's entries, one simulation takes tens of seconds or more.
_LONG_WORK = 10**10

OutcomeMap: TypeAlias = np.ndarray | TransferMatrices
"""From the Pauli means of a head to chances: a column for each string, or transfer matrices."""


def as_table(outcomes: OutcomeMap) -> np.ndarray:
    """Lists the chance of every string, for a map with one row."""
    if isinstance(outcomes, TransferMatrices):
        outcomes = outcomes.marginal(range(outcomes.width))
    return as_distribution(outcomes[0])


def noisy_outcomes(circuit: cirq.AbstractCircuit, noise: cirq.NOISE_MODEL_LIKE) -> OutcomeMap:
    """Returns the outcome map of a resolved circuit, which has no head and so one row."""
    if len(circuit.all_qubits()) > MAX_LIVE_QUBITS and noise is not cirq.NO_NOISE:
        # Adding noise to a large circuit is slow, so first see whether it fits without.
        operations, measured = noisy_operations(circuit, cirq.NO_NOISE)
        if not fits(fuse(_without_confusions(operations, measured)), (), measured):
            raise _too_wide(measured)
    operations, measured = noisy_operations(circuit, noise)
    early = _without_confusions(operations, measured)
    outcomes = outcome_map(fuse(early), (), measured)
    if isinstance(outcomes, TransferMatrices):
        return outcomes
    values = outcomes.reshape((2,) * len(measured))
    for op in operations[len(early) :]:
        axes = [measured.index(qubit) for qubit in op.qubits]
        values = apply(cast(Confusion, op.gate).matrix.T, values, axes)
    return values.reshape(1, -1)


def _without_confusions(
    operations: list[cirq.Operation], measured: Sequence[cirq.Qid]
) -> list[cirq.Operation]:
    """Leaves off the confusion matrices, which come last, if they can act on a list of chances."""
    if len(measured) > MAX_LISTED_BITS:
        return operations
    return [op for op in operations if not isinstance(op.gate, Confusion)]


def fits(
    channels: Sequence[Channel], head: Sequence[cirq.Qid], measured: Sequence[cirq.Qid]
) -> bool:
    """Whether `outcome_map` can take these."""
    supports = [channel.qubits for channel in _covering(channels, head, measured)]
    return find_schedule(supports, head, measured) is not None


def outcome_map(
    channels: Sequence[Channel], head: Sequence[cirq.Qid], measured: Sequence[cirq.Qid]
) -> OutcomeMap:
    """Applies channels to every state of a head's qubits, with the other qubits in |0⟩.

    Raises:
        InputError: If too many qubits are alive at once.
    """
    channels = _covering(channels, head, measured)
    schedule = find_schedule([channel.qubits for channel in channels], head, measured)
    if schedule is None:
        raise _too_wide(measured)
    backend.require_state(max(schedule.sizes), "its exact noise")
    if sum(schedule.sizes) * 4 ** len(head) > _LONG_WORK:
        notice_once(
            f"Exact noise will take minutes: a circuit keeps about "
            f"{max(schedule.sizes).bit_length() // 2} qubits alive through {len(channels):,} "
            "steps. Each qubit fewer makes it four times as quick."
        )
    with backend.one_blas_thread():
        steps = live.passages([channels[index] for index in schedule.order], head, measured)
        if len(measured) > MAX_LISTED_BITS:
            return live.transfer_matrices(steps, head)
        return live.listed(steps, head, max(schedule.sizes))


def _covering(
    channels: Sequence[Channel], head: Sequence[cirq.Qid], measured: Sequence[cirq.Qid]
) -> list[Channel]:
    """Adds a channel that does nothing for each qubit that has none."""
    touched = {qubit for channel in channels for qubit in channel.qubits}
    idle = [qubit for qubit in dict.fromkeys([*head, *measured]) if qubit not in touched]
    return [*channels, *(Channel((qubit,), np.eye(4)) for qubit in idle)]


def _too_wide(measured: Sequence[cirq.Qid]) -> InputError:
    limit = f"{MAX_LIVE_QUBITS}, and two bits already measured count as one"
    if len(measured) > MAX_LISTED_BITS:
        limit = f"about {MAX_BOND.bit_length() // 2} when over {MAX_LISTED_BITS} bits are measured"
    return InputError(
        "The circuit is too wide for exact noise: every order of its gates that was tried keeps "
        f"too many qubits alive at once. The limit is {limit}. Use a shallower circuit or, up to "
        "about 30 qubits, sample trajectories with qsimcirq.QSimSimulator."
    )
