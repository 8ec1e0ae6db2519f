"""`qbj ewl`: the equilibria of a game of two choices, played with entanglement."""

from typing import Any

from qbj.games.ewl.game import EwlGame
from qbj.games.ewl.payoffs import by_player
from qbj.games.ewl.registry import EwlLike, MovesLike, read_ewl
from qbj.games.ewl.result import EwlResult
from qbj.pipeline.options import RAW_OPTIONS, RunOptions, takes_options
from qbj.pipeline.wiring import run_on_device
from qbj.support.angles import AngleRange
from qbj.support.errors import InputError


@takes_options(*RAW_OPTIONS)
def ewl(
    game: EwlLike | EwlGame,
    *,
    gamma: AngleRange | None = None,
    moves: MovesLike | None = None,
    **options: Any,
) -> EwlResult:
    """Finds the Nash equilibria of a game under the protocol of Eisert, Wilkens and Lewenstein.

    With a `device`, or any other option that needs one, each equilibrium is also played on it.

    Args:
        game: `prisoners-dilemma`, `chicken`, `battle-of-the-sexes`, `minority:N`,
            `simplified-poker`, `nash-shapley-poker`, or a JSON or TOML file. Or a table with a row
            for each player and a payoff for each string of bits, or a mapping with a file's keys,
            such as `{"pairs": table}` or `{"matrices": table}`.
            An `EwlGame` is taken as that of two players who are alike, if it has no channels,
            starts in 00, and has J = exp(−iγ/2 · Y ⊗ Y) for some γ.
        gamma: An angle, some angles, or `START:STOP:POINTS`; by default, `0:pi/2:9`.
        moves: Up to six: names such as `"I,Y,Z"` or `"C,D,Q"`, one-qubit gates or unitaries, or a
            mapping from names of your own to those. By default, I, X, Y and Z.

    Returns:
        At each γ, the payoff table and its equilibria.

    Raises:
        InputError: If the game or a move is not understood, or the game is too large.

    Example:
        >>> (point,) = qbj.ewl("prisoners-dilemma", gamma="pi/2", moves="C,D,Q").points
        >>> point.equilibria[0].mixes, point.equilibria[0].payoffs, point.equilibria[0].su2_gain
        (({'Q': 1.0}, {'Q': 1.0}), (3.0, 3.0), 2.0)
    """
    if isinstance(game, EwlGame):
        if gamma is not None:
            raise InputError("An EwlGame's entangler says what gamma is. Leave out gamma.")
        game, gamma = game._as_table()
    playable, given = read_ewl(game, moves), RunOptions(**options)
    solved = playable.solve(gamma)
    if not given.wants_device:
        return playable.ideal_result(solved)
    return run_on_device(
        given,
        lambda pipeline: playable.plan(pipeline, solved),
        lambda run: playable.noisy_result(solved, run, run.figures(run.asked, by_player)),
    )
