"""A nonlocal game at every place on a chip."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import cast

import cirq
import numpy as np

from qbj.circuits.bits import as_strings
from qbj.circuits.measurements import Measurements
from qbj.compilers.regions import regions_like
from qbj.games.nonlocal_games.bell_test import scores
from qbj.games.nonlocal_games.matches import NonlocalPlay
from qbj.games.nonlocal_games.result import NonlocalPlace, place_of
from qbj.pipeline.model import ignores_angles
from qbj.pipeline.pipeline import Pipeline, PlannedRun
from qbj.pipeline.store import MemoryStore
from qbj.simulators.distributions import Histogram, every_string
from qbj.simulators.responses import noisy_response
from qbj.support.points import Points
from qbj.support.progress import track


def other_regions(run: PlannedRun) -> list[frozenset[cirq.Qid]]:
    """Lists the other sets of qubits on which a run's circuits fit."""
    circuits = [program.model.circuit for program in run.programs]
    played = set(Measurements.of(circuits[0]).qubits)
    return [each for each in regions_like(circuits, run.pipeline.processor.graph) if each != played]


def play_regions(run: PlannedRun, regions: Sequence[frozenset[cirq.Qid]]) -> list[NonlocalPlace]:
    pipeline, game = run.pipeline, cast(NonlocalPlay, run.game)
    tracked = track(regions, "Playing at each place")
    is_plain = pipeline.transformer is None and isinstance(pipeline.store, MemoryStore)
    is_exact = not (run.has_shots or run.summary["sampled"]) and all(
        p.is_exact for p in run.programs
    )
    if is_plain and is_exact and ignores_angles(pipeline.processor.noise):
        found = _survey(pipeline, game, tracked)
        return [NonlocalPlace(tuple(map(str, qubits)), won, 0.0, None) for qubits, won in found]
    places = []
    for region in tracked:
        there = pipeline.plan(game.within(region), run.asked)
        places.append(place_of(there, there.figures(there.asked, scores)))
    return places


def _survey(
    pipeline: Pipeline, game: NonlocalPlay, regions: Iterable[frozenset[cirq.Qid]]
) -> Iterator[tuple[tuple[cirq.Qid, ...], float]]:
    """Yields the measured qubits in each region, and the `noisy` that a run would give there.

    A run spends most of its time on each case's errors and distances. This has the same compiler
    and simulator, and scores all the cases of a circuit as one product.
    """
    processor = pipeline.processor
    compiled, terms = game.compile(processor), list(game.terms(Points.of({})))
    users = defaultdict(list)
    for case, (circuit, _) in enumerate(compiled):
        users[id(circuit)].append(case)
    strings = as_strings(every_string(len(Measurements.of(compiled[0][0]).qubits)))
    sweeps = []
    for cases in users.values():
        names = terms[cases[0]].parameters
        parameters = {n: np.concatenate([terms[c].parameters[n] for c in cases]) for n in names}
        payoffs = [[compiled[c][1].expectation({bits: 1}) for bits in strings] for c in cases]
        sweeps.append((cases[0], parameters, np.array([terms[c].weight for c in cases]) * payoffs))

    for region in regions:
        compiled, value = game.within(region).compile(processor), 0.0
        noise = processor.noise_on(region)
        for case, parameters, paid in sweeps:
            response = noisy_response(compiled[case][0], noise, ignores_angles=True)
            distribution = response.distribution(parameters)
            assert isinstance(distribution, Histogram)
            value += float((distribution.shares * paid).sum())
        yield Measurements.of(compiled[0][0]).qubits, value
