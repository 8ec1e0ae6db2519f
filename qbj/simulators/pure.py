"""The amplitudes that unitary gates make from each basis state of a head's qubits."""

import dataclasses
import itertools
from collections.abc import Sequence

import cirq
import numpy as np

from qbj.simulators import backend
from qbj.simulators.distributions import index_bits
from qbj.simulators.head import Split
from qbj.simulators.sparse.program import Assembler
from qbj.simulators.sparse.states import SparseStates, Unitary, group_rows
from qbj.support.errors import InputError

# Single precision leaves amplitudes of about a tenth of this on strings that cannot occur.
_STRAY_AMPLITUDE = 1e-6


@dataclasses.dataclass(frozen=True, eq=False)
class Amplitudes:
    """Some states of the same qubits.

    Attributes:
        bits: The strings that any state has, in ascending order, shape (strings, qubits).
        values: Their amplitudes, shape (states, strings).
    """

    bits: np.ndarray
    values: np.ndarray


def sparse_amplitudes(split: Split, qubits: Sequence[cirq.Qid], limit: int) -> Amplitudes | None:
    """Follows the non-zero amplitudes alone. Gives up if a state has more than `limit`."""
    assembler = Assembler(qubits)
    values = [1 << len(qubits) - 1 - qubits.index(qubit) for qubit in split.qubits]
    starts = itertools.product(*((0, value) for value in values))
    states = SparseStates.joined([SparseStates.single({sum(s): 1}, len(qubits)) for s in starts])
    try:
        for op in split.rest:
            for instruction in assembler.instructions(op):
                if not isinstance(instruction, Unitary):
                    return None
                states.apply(instruction, limit)
    except InputError:
        return None
    rows = np.flatnonzero(abs(states.amplitudes) > _STRAY_AMPLITUDE)
    bits = states.digits(range(len(qubits)), rows)
    columns, firsts = group_rows(list(np.packbits(bits, axis=1).T))
    table = np.zeros((states.count, len(firsts)), dtype=complex)
    table[states.owners[rows], columns] = states.amplitudes[rows]
    return Amplitudes(bits[firsts], table)


def dense_amplitudes(split: Split, qubits: Sequence[cirq.Qid]) -> Amplitudes:
    """Evolves a whole state vector for each basis state."""
    found = []
    for bits in itertools.product((0, 1), repeat=len(split.qubits)):
        flips = cirq.X.on_each(itertools.compress(split.qubits, bits))
        state = backend.final_state(cirq.Circuit(flips, split.rest), qubits)
        present = np.flatnonzero(abs(state) > _STRAY_AMPLITUDE)
        found.append((present, state[present]))
    strings = np.unique(np.concatenate([present for present, _ in found]))
    table = np.zeros((len(found), len(strings)), dtype=complex)
    for row, (present, amplitudes) in zip(table, found, strict=True):
        row[strings.searchsorted(present)] = amplitudes
    return Amplitudes(index_bits(strings, len(qubits)), table)
