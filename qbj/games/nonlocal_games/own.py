"""A nonlocal game of the user's own: checking its tables and its strategy."""

import dataclasses
import math
from collections.abc import Callable, Sequence
from typing import Any

import cirq
import numpy as np
from numpy.typing import ArrayLike

from qbj.compilers.decomposition import elementary_operations
from qbj.games.game_files import check_name, complex_table, real_table
from qbj.games.listed import MAX_CASES
from qbj.games.nonlocal_games.matches import Match, TabledMatch
from qbj.games.nonlocal_games.referees import Referee
from qbj.games.nonlocal_games.strategies import (
    Measurement,
    QuantumStrategy,
    prepare,
    projective,
    seats,
    xor_strategy,
)
from qbj.games.nonlocal_games.xor_games import best_vectors, xor_gains
from qbj.support.errors import InputError, listed, shown, whole_number

MAX_ANSWERS = 8
"""The most answers of one player, and the largest side of a projector."""

MAX_QUESTIONS = 1_000
MAX_PLAYERS = 8
MAX_QUBITS = 10
MAX_ENTRIES = 1_000_000
"""The most entries in `wins`."""

# Loose enough for numbers that were copied with six decimals.
_TOLERANCE = 1e-5


@dataclasses.dataclass(frozen=True, eq=False)
class NonlocalGame:
    """A game for `qbj.nonlocal_game`. Each player's questions and answers are numbered from 0.

    Attributes:
        name: What results and records call it.
        probabilities: The chance of each set of questions, with an axis for each player.
        wins: A table of 0 and 1 with those axes, and then one for each player's answer. Or a
            function that takes every question and then every answer.
        answers: With a function, each player's number of answers; by default, 2.
        state: What the players share: a circuit, or amplitudes with the first player's qubits
            first. Without this and `measurements`, a two-player XOR game gets its best strategy,
            and any other game only its classical value.
        measurements: For each player and question, a projector for each answer. Or, if `state` is
            a circuit, a circuit on the player's own qubits; their bits, in the qubits' sorted
            order, are then the answer in binary.

    Example:
        >>> chsh = qbj.NonlocalGame("mine", [[0.25] * 2] * 2, lambda x, y, a, b: a ^ b == x & y)
        >>> round(qbj.nonlocal_game(chsh, device="line:2").quantum, 6)
        0.853553
    """

    name: str
    probabilities: ArrayLike
    wins: ArrayLike | Callable[..., object]
    _: dataclasses.KW_ONLY
    answers: Sequence[int] | None = None
    state: cirq.AbstractCircuit | ArrayLike | None = None
    measurements: Sequence[Sequence[Any]] | None = None


def own_match(game: NonlocalGame) -> Match:
    chances = _read_chances(game.probabilities)
    wins = _read_wins(game, chances.shape)
    referee = Referee(np.argwhere(chances), chances[chances > 0], wins[chances > 0])
    strategy = None
    if game.state is not None or game.measurements is not None:
        strategy = _read_strategy(game, chances.shape, referee.wins.shape[1:])
    elif (gains := xor_gains(referee)) is not None:
        strategy = xor_strategy(*best_vectors(gains))
    match = TabledMatch(check_name(game.name), referee, strategy)
    # The referee knows no question past the last that is asked. Any answer to those will do.
    pairs = zip(match.classical.answers, chances.shape, strict=True)
    answers = tuple((*own, *[0] * (count - len(own))) for own, count in pairs)
    match.classical = dataclasses.replace(match.classical, answers=answers)
    return match


def _read_chances(probabilities: object) -> np.ndarray:
    chances = real_table("probabilities", probabilities)
    if not 2 <= chances.ndim <= MAX_PLAYERS:
        raise InputError(
            f"probabilities needs an axis for each of 2 to {MAX_PLAYERS} players, as in "
            f"[[0.25, 0.25], [0.25, 0.25]]; its shape is {chances.shape}."
        )
    if max(chances.shape) > MAX_QUESTIONS or np.count_nonzero(chances) > MAX_CASES:
        raise InputError(
            f"The game is too large: a player may have {MAX_QUESTIONS:,} questions, and "
            f"{MAX_CASES:,} sets of them may have a chance above 0."
        )
    if chances.min() < 0 or abs(chances.sum() - 1) > _TOLERANCE:
        raise InputError(
            f"probabilities must be at least 0 and sum to 1; the least is {chances.min():g}, and "
            f'they sum to {chances.sum():.9g}. A fraction may be written as "1/3".'
        )
    return chances / math.fsum(chances.ravel())


def _read_wins(game: NonlocalGame, questions: tuple[int, ...]) -> np.ndarray:
    players = len(questions)
    given = [2] * players if game.answers is None else listed("answers", game.answers, "[2, 2]")
    answers = tuple(whole_number("Each of answers", count, 1, MAX_ANSWERS) for count in given)
    if len(answers) != players:
        raise InputError(f"answers needs a number for each of {players} players: {shown(given)}.")
    if callable(game.wins):
        shape = questions + answers
        _check_entries(math.prod(shape))
        try:
            return np.reshape([bool(game.wins(*entry)) for entry in np.ndindex(shape)], shape)
        except TypeError as error:
            raise InputError(
                f"wins must take {len(shape)} numbers, each question and then each answer: {error}."
            ) from error
    wins = real_table("wins", game.wins)
    _check_entries(wins.size)
    answers = wins.shape[players:] if game.answers is None else answers
    if wins.shape != questions + answers or len(answers) != players:
        raise InputError(
            f"wins has the wrong shape, {wins.shape}. It needs the axes of probabilities, "
            f"{questions}, and then one for the answers of each of the {players} players."
        )
    if max(answers) > MAX_ANSWERS:
        raise InputError(f"A player may have at most {MAX_ANSWERS} answers, not {max(answers)}.")
    if not np.isin(wins, (0, 1)).all():
        raise InputError("wins must hold 1 where the players win, 0 where they lose, and no more.")
    return wins.astype(bool)


def _check_entries(count: int) -> None:
    if count > MAX_ENTRIES:
        raise InputError(
            f"The game is too large: wins has {count:,} entries, over {MAX_ENTRIES:,}."
        )


def _read_strategy(
    game: NonlocalGame, questions: Sequence[int], answers: Sequence[int]
) -> QuantumStrategy:
    if game.state is None or game.measurements is None:
        raise InputError("A strategy needs both state and measurements.")
    example = "one for each player, of one for each question"
    given = [
        listed("measurements", own, example)
        for own in listed("measurements", game.measurements, example)
    ]
    if (counts := [len(own) for own in given]) != list(questions):
        raise InputError(
            f"measurements has the wrong shape. It needs a list for each player, with one for "
            f"each of their {list(questions)} questions; the lists have {shown(counts)}."
        )
    if any(isinstance(each, cirq.AbstractCircuit) for own in given for each in own):
        return _from_circuits(game.state, given, answers)
    return _from_projectors(game.state, given, answers)


def _from_circuits(
    state: object, given: list[list[Any]], answers: Sequence[int]
) -> QuantumStrategy:
    prepared = _gates("state", state)
    local = [[_gates("A measurement", circuit) for circuit in own] for own in given]
    qubits = [sorted({qubit for each in own for qubit in each.all_qubits()}) for own in given]
    owned = [qubit for own in qubits for qubit in own]
    _check_qubits(len(owned))
    if len(set(owned)) < len(owned):
        shared = next(qubit for qubit in owned if owned.count(qubit) > 1)
        raise InputError(f"Two players both act on the qubit {shared}. Each needs their own.")
    if strays := {qubit for op in prepared for qubit in op.qubits}.difference(owned):
        raise InputError(
            f"The state's qubit {min(strays)} is no player's. Put cirq.I on it in one of its "
            "owner's circuits."
        )
    for player, (own, count) in enumerate(zip(qubits, answers, strict=True)):
        if not own or 2 ** len(own) != count:
            raise InputError(
                f"Player {player}'s circuits act on {len(own)} qubits, which give {2 ** len(own)} "
                f"answers, but the game has {count}. Give projectors if those must differ."
            )
    measurements = [
        [Measurement(gates, range(count)) for gates in own]
        for own, count in zip(local, answers, strict=True)
    ]
    return QuantumStrategy(prepared, qubits, measurements)


def _from_projectors(
    state: object, given: list[list[Any]], answers: Sequence[int]
) -> QuantumStrategy:
    projectors = [
        [
            _read_projectors(f"Player {player}'s measurement for question {question}", each, count)
            for question, each in enumerate(own)
        ]
        for player, (own, count) in enumerate(zip(given, answers, strict=True))
    ]
    if any(len({each.shape for each in own}) > 1 for own in projectors):
        raise InputError("All the projectors of one player must have the same size.")
    qubits = seats([own[0].shape[1].bit_length() - 1 for own in projectors])
    line = [qubit for own in qubits for qubit in own]
    _check_qubits(len(line))
    measurements = [
        [projective(each, seat) for each in own]
        for own, seat in zip(projectors, qubits, strict=True)
    ]
    return QuantumStrategy(_read_state(state, line, cut=len(qubits[0])), qubits, measurements)


def _read_projectors(name: str, value: object, answers: int) -> np.ndarray:
    matrices = complex_table(name, value)
    if matrices.shape not in [(answers, side, side) for side in (2, 4, MAX_ANSWERS)]:
        raise InputError(
            f"{name} has the wrong shape, {matrices.shape}. It needs a projector for each of "
            f"{answers} answers, of 2, 4 or {MAX_ANSWERS} rows and columns."
        )
    if abs(matrices.sum(axis=0) - np.eye(matrices.shape[1])).max() > _TOLERANCE:
        raise InputError(f"{name} is no measurement: its projectors must sum to the identity.")
    if abs(matrices.conj().mT @ matrices - matrices).max() > _TOLERANCE:
        raise InputError(f"{name} is no projective measurement: each P must equal P†P.")
    return matrices


def _read_state(state: object, line: list[cirq.Qid], cut: int) -> list[cirq.Operation]:
    if isinstance(state, cirq.AbstractCircuit):
        own = sorted(state.all_qubits())
        if len(own) != len(line):
            raise InputError(f"state has {len(own)} qubits, and the projectors need {len(line)}.")
        places = dict(zip(own, line, strict=True))
        return [op.transform_qubits(places) for op in _gates("state", state)]
    amplitudes = complex_table("state", state)
    if amplitudes.shape != (2 ** len(line),):
        raise InputError(
            f"state has the wrong shape, {amplitudes.shape}. The projectors act on {len(line)} "
            f"qubits, so it needs a list of {2 ** len(line)} amplitudes."
        )
    if abs((norm := np.linalg.norm(amplitudes)) - 1) > _TOLERANCE:
        raise InputError(f"state must have the norm 1, not {norm:.9g}.")
    return prepare(amplitudes, line, cut)


def _gates(name: str, circuit: object) -> list[cirq.Operation]:
    is_circuit = isinstance(circuit, cirq.AbstractCircuit)
    if not is_circuit or cirq.is_parameterized(circuit) or cirq.is_measurement(circuit):
        raise InputError(
            f"{name} must be a cirq.Circuit of unitary gates, with no symbols and no measure: "
            "the qubits are measured at the end. If one measurement is a circuit, the state and "
            "all the others must be."
        )
    return list(elementary_operations(circuit))  # type: ignore[arg-type]


def _check_qubits(count: int) -> None:
    if count > MAX_QUBITS:
        raise InputError(f"The strategy is too large: it has {count} qubits, over {MAX_QUBITS}.")
