"""`qbj.play`: a game of the user's own, on a device."""

from typing import Any

import cirq

from qbj.games.listed import Game, ListedGame
from qbj.games.result import GameResult
from qbj.pipeline.options import EVERY_OPTION, RunOptions, takes_options
from qbj.pipeline.points import circuit_points
from qbj.pipeline.wiring import run_on_device
from qbj.support.errors import InputError, shown


@takes_options(*EVERY_OPTION)
def play(game: Game, *, params: cirq.Sweepable = None, **options: Any) -> GameResult:
    """Compiles a game's circuits for a device, runs them, and weighs their payoffs.

    Nothing is mitigated unless `mitigation` lists some methods.

    Args:
        game: The game.
        params: Any `cirq.Sweepable` over the circuits' symbols.

    Returns:
        The ideal, noisy and mitigated values at each point.

    Raises:
        InputError: If an argument is not understood, or a circuit cannot be compiled.

    Example:
        >>> a, b = cirq.LineQubit.range(2)
        >>> bell = cirq.Circuit(cirq.H(a), cirq.CNOT(a, b), cirq.measure(a, b))
        >>> agree = qbj.Case("bell", 1, bell, {"00": 1, "01": 0, "10": 0, "11": 1})
        >>> result = qbj.play(qbj.Game("agree", [agree]), device="line:2", depolarize=0.15)
        >>> round(result.points[0].noisy, 3)
        0.92
    """
    if not isinstance(game, Game):
        raise InputError(f"game must be a qbj.Game, not {shown(game)}.")
    listed = ListedGame(game)
    asked = circuit_points(params, listed.symbols)
    return run_on_device(RunOptions(**options), lambda on: on.plan(listed, asked), listed.result)
