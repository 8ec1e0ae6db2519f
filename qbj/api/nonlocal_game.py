"""`qbj nonlocal`: a game that no classical players can win as often, as a benchmark of a chip."""

import dataclasses
from typing import Any

from qbj.games.nonlocal_games.bell_test import scores
from qbj.games.nonlocal_games.registry import NonlocalLike, read_match
from qbj.games.nonlocal_games.result import NonlocalResult, nonlocal_result, place_of
from qbj.games.nonlocal_games.survey import other_regions, play_regions
from qbj.pipeline.options import RAW_OPTIONS, RunOptions, takes_options
from qbj.pipeline.pipeline import PlannedRun
from qbj.pipeline.wiring import run_on_device
from qbj.support.errors import InputError, truth


@takes_options(*RAW_OPTIONS)
def nonlocal_game(
    game: NonlocalLike, *, map: bool = False, questions: int | None = None, **options: Any
) -> NonlocalResult:
    """Plays a nonlocal game on the qubits with the best calibration, against its classical bound.

    A `transformer` is trusted to keep the players apart.

    Args:
        game: `chsh`, `odd-cycle:N`, `ghz:N`, `magic-square`, `g14`, a JSON or TOML file, or a
            `NonlocalGame`.
        map: Whether to play at every other place on the chip too.
        questions: For `ghz:N`, the most sets of questions to play. If it has more, so many are
            drawn by `seed`. By default all are played up to 10 players, and 32 beyond.

    Returns:
        The classical, quantum and noisy chances of winning.

    Raises:
        InputError: If the game is not understood or too large, or does not fit the device.

    Example:
        >>> result = qbj.nonlocal_game("chsh", device="line:2", depolarize=0.03)
        >>> result.classical, round(result.quantum, 4), round(result.noisy, 4)
        (0.75, 0.8536, 0.8422)
    """
    given = RunOptions(**options)
    match, is_mapped = read_match(game, questions, given.seed), truth("map", map)
    if is_mapped and given.dry_run:
        raise InputError("A dry run counts one place on the chip. Leave out map.")

    wants_run = is_mapped or given.out or given.dry_run or given.sampler or given.is_on_engine
    if not (match.has_strategy or wants_run):
        return NonlocalResult(
            game=match.name,
            classical=match.classical.value,
            questions=len(match.questions),
            classical_strategy=match.classical.answers,
        )

    def result(run: PlannedRun) -> NonlocalResult:
        regions = other_regions(run) if is_mapped else []  # A refusal comes before any shot.
        figures = run.figures(run.asked, scores)
        if not is_mapped:
            return nonlocal_result(run, figures)
        places = place_of(run, figures), *play_regions(run, regions)
        chip = run.pipeline.processor.graph
        return dataclasses.replace(nonlocal_result(run, figures), places=places, _chip=chip)

    return run_on_device(given, match.plan, result)
