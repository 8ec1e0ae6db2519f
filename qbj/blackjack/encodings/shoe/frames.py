"""Picks, of the many exact forms of a register's draw, one that its qubits' errors harm least.

Pauli gates before and after a CZ can leave it the same gate, and they merge with the rotations
that are there anyway. But this *frame* sets the signs of the coupler's coherent errors, and the
pole that each qubit decays to. To first order the effects of all CZs add up, so frames can be
found in which they nearly cancel. The choice knows the odds, and no rules or payoffs.
"""

import itertools
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import cirq
import numpy as np

from qbj.blackjack.encodings.shoe.register import NO_CARD, Register
from qbj.devices.processors import Processor

Step: TypeAlias = tuple[int, np.ndarray | None]
"""A place on a line and its rotation, or the first place of a CZ and None."""

_PAULIS = _I, _X, _Y, _Z = [cirq.unitary(gate) for gate in (cirq.I, cirq.X, cirq.Y, cirq.Z)]
_CZ = cirq.unitary(cirq.CZ)
_LOWERING = np.array([[0, 1], [0, 0]])
_SWAP_ERROR = (np.kron(_X, _X) + np.kron(_Y, _Y)) / 2
_PHASE_ERROR = np.diag([0, 0, 0, 1])
_PAULI_ERRORS = np.array([np.kron(a, b) for a, b in itertools.product(_PAULIS, repeat=2)][1:])
# Whether each qubit is flipped, and whether the first gets a Z. One on the second would do alike.
_FRAMES = list(itertools.product((0, 1), repeat=3))
# An illegal shot can be discarded, so it counts for this much beside a shift of the odds.
_ILLEGAL_WEIGHT = 0.3
_BEAM = 2000


class _Moment(NamedTuple):
    """A moment of the draw: the state for each value of the control, and all gates after it."""

    states: np.ndarray
    rest: np.ndarray

    def after(self, operators: np.ndarray, place: int) -> np.ndarray:
        """Returns the final amplitudes if each two-qubit operator acts now."""
        pairs = self.states.reshape(len(self.states), 2**place, 4, -1)
        return (operators[:, None, None] @ pairs).reshape(-1, *self.states.shape) @ self.rest.T

    def turned(self, generator: np.ndarray, place: int) -> np.ndarray:
        """Returns what a small rotation adds to the chance of each code."""
        final, changed = self.after(np.array([np.eye(4), generator]), place)
        return 2 * (final.conj() * changed).imag

    def jumped(self, jumps: np.ndarray, place: int) -> np.ndarray:
        """Returns what some Lindblad operators add to the chance of each code."""
        drain = (jumps.conj().swapaxes(1, 2) @ jumps).sum(axis=0)
        amplitudes = self.after(np.array([np.eye(4), drain, *jumps]), place)
        return (abs(amplitudes[2:]) ** 2).sum(axis=0) - (amplitudes[0].conj() * amplitudes[1]).real


def draw_steps(register: Register, line: Sequence[cirq.Qid], processor: Processor) -> list[Step]:
    """Returns a draw on a line, which starts with the control if the register has one."""
    steps = list(register.steps())
    controlled = len(line) > register.width
    if controlled:
        steps = [(place + 1, matrix) for place, matrix in steps]
        undone = [(place, m if m is None else m.conj().T) for place, m in reversed(steps)]
        steps = [*undone, (0, None), *steps]
    couplers = [processor.coupler(*pair) for pair in itertools.pairwise(line)]
    if not (processor.calibration and couplers and all(c.gate == cirq.CZ for c in couplers)):
        return steps
    frames = iter(_best_frames(_effects(steps, register, line, processor)))
    framed: list[Step] = []
    for place, matrix in steps:
        if matrix is not None:
            framed.append((place, matrix))
            continue
        first, second, phase = frame = _FRAMES[next(frames)]
        # A flip passes the CZ as a Z on the other qubit.
        framed += enumerate(_paulis(first, second, phase ^ second, first), place)
        framed += [(place, None), *enumerate(_paulis(*frame), place)]
    # The control is only measured from here on, so its phase does not matter.
    return [(place, m) for place, m in framed if place or m is None or not controlled]


def _paulis(first: int, second: int, first_phase: int, second_phase: int = 0) -> list[np.ndarray]:
    pairs = (first, first_phase), (second, second_phase)
    return [(_X if flip else _I) @ (_Z if phase else _I) for flip, phase in pairs]


def _effects(
    steps: Sequence[Step], register: Register, line: Sequence[cirq.Qid], processor: Processor
) -> list[np.ndarray]:
    """For each CZ, a row for each frame: the illegal share, and then how the odds shift."""
    controlled = len(line) > register.width
    moments = _moments(steps, len(line), controlled)
    values = np.array(register.values)
    by_rank = values[:, None] == np.unique(values[values > NO_CARD])

    def ranks(chances: np.ndarray) -> np.ndarray:
        return chances[-1, -len(values) :] @ by_rank

    odds = ranks(abs(moments[-1].states) ** 2)

    def shift(changes: np.ndarray) -> np.ndarray:
        # Neighbouring ranks play much alike, so the running sum counts too.
        moved = ranks(changes) - odds * ranks(changes).sum()
        return np.concatenate([moved, moved.cumsum()])

    layer_ns = processor.times.one_qubit_ns + processor.times.two_qubit_ns
    last_layers: dict[int, int] = {}
    effects = []
    czs = [(index, place) for index, (place, matrix) in enumerate(steps) if matrix is None]
    for layer, (index, place) in enumerate(czs):
        errors = processor.coupler(*line[place : place + 2]).errors_of(cirq.CZ)
        assert errors is not None
        drift = errors.swap_angle * _SWAP_ERROR + errors.phase_angle * _PHASE_ERROR
        during, before = list(np.sqrt(errors.depolarizing / 15) * _PAULI_ERRORS), []
        for at in (place, place + 1):
            rates = processor.qubits[line[at]]
            for rate, jump in ((rates.decay_per_ns, _LOWERING), (rates.dephasing_per_ns / 2, _Z)):
                on_pair = np.kron(jump, _I) if at == place else np.kron(_I, jump)
                during.append(np.sqrt(rate * layer_ns) * on_pair)
                # A qubit that has waited since its last CZ has done so in this one's frame.
                before.append(np.sqrt(layer - last_layers.get(at, layer - 1) - 1) * during[-1])
            last_layers[at] = layer
        rows = []
        # The control may not be flipped, and its frames come last.
        for frame in _FRAMES[: 4 if controlled and not place else None]:
            pauli = np.kron(*_paulis(*frame))
            coherent = moments[index + 1].turned(pauli.T @ drift @ pauli, place)
            random = moments[index + 1].jumped(pauli.T @ np.array(during) @ pauli, place)
            random += moments[index].jumped(pauli.T @ np.array(before) @ pauli, place)
            illegal = -ranks(random).sum() - controlled * random[0, NO_CARD]
            # Coherent errors drift, so they may cancel only each other.
            rows.append([illegal, *shift(coherent), *shift(random)])
        effects.append(np.array(rows))
    return effects


def _moments(steps: Sequence[Step], width: int, controlled: bool) -> list[_Moment]:
    """Returns the moment before each step, and the one after the last."""
    so_far = [np.eye(2**width, dtype=complex)]
    for place, matrix in steps:
        gate = _CZ if matrix is None else matrix
        so_far.append((gate @ so_far[-1].reshape(2**place, len(gate), -1)).reshape(2**width, -1))
    starts = [0, 2 ** (width - 1)] if controlled else [0]
    return [_Moment(done[:, starts].T, so_far[-1] @ done.conj().T) for done in so_far]


def _best_frames(effects: Sequence[np.ndarray]) -> list[int]:
    """Picks a row of each CZ's effects, by beam search, so that their sum does least harm."""
    totals, choices = np.zeros((1, effects[0].shape[1])), np.zeros((1, 0), dtype=int)
    for rows in effects:
        totals = (totals[:, None] + rows).reshape(-1, rows.shape[1])
        harms = _ILLEGAL_WEIGHT * totals[:, 0] + np.linalg.norm(totals[:, 1:], axis=1)
        kept = np.argsort(harms.round(10), kind="stable")[:_BEAM]
        totals, choices = totals[kept], np.c_[choices[kept // len(rows)], kept % len(rows)]
    return choices[0].tolist()
