"""The nonlocal and EWL games by name, for a caller that plans a run without running it."""

from collections.abc import Callable
from typing import TypeAlias

from qbj.api.ewl import DEFAULT_GAMMAS, solved
from qbj.games.ewl import registry as ewl_games
from qbj.games.game_files import is_file, read_keys, split_name
from qbj.games.nonlocal_games import registry as nonlocal_games
from qbj.games.nonlocal_games.own import NonlocalGame
from qbj.pipeline.pipeline import Pipeline
from qbj.pipeline.plan import Plan
from qbj.support.angles import AngleRange
from qbj.support.errors import InputError, unknown
from qbj.support.files import FilePath
from qbj.support.points import Points

NamedGame: TypeAlias = NonlocalGame | FilePath

NAMES = (*nonlocal_games.NAMES, *ewl_games.NAMES)


def is_named_game(game: object) -> bool:
    """Whether this is such a game. A file does not count, since it may hold blackjack's rules."""
    return isinstance(game, NonlocalGame) or _is_among(game, NAMES)


def named_planner(
    game: NamedGame,
    gamma: AngleRange | None = None,
    moves: ewl_games.MovesLike | None = None,
    questions: int | None = None,
) -> Callable[[Pipeline], Plan]:
    """Returns what plans the run that `nonlocal_game` or `ewl` would make."""
    if not (is_named_game(game) or is_file(game)):
        raise unknown("game", game, NAMES, "or a JSON or TOML file")
    if isinstance(game, NonlocalGame) or not _is_ewl(game):
        if gamma is not None or moves is not None:
            raise InputError("A nonlocal game has no gamma and no moves. Leave them out.")
        match = nonlocal_games.read_match(game, questions)
        return lambda pipeline: pipeline.plan(match.playable(pipeline.processor), Points.of({}))
    if questions is not None:
        raise InputError("An EWL game has no questions. Leave them out.")
    playable = ewl_games.read_ewl(game, moves)
    points = playable.points(*solved(playable.rules, DEFAULT_GAMMAS if gamma is None else gamma))
    if not len(points):
        raise InputError("There is nothing to play: the game has no pure equilibrium at any gamma.")
    return lambda pipeline: pipeline.plan(playable, points)


def _is_among(game: object, names: tuple[str, ...]) -> bool:
    return split_name(game)[0] in {split_name(name)[0] for name in names}


def _is_ewl(game: FilePath) -> bool:
    return _is_among(game, ewl_games.NAMES) if is_named_game(game) else "payoffs" in read_keys(game)
