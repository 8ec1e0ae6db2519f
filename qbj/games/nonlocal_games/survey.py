"""A game's exact noisy value at many places on a chip, with no other figure and no record."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import cirq
import numpy as np

from qbj.circuits.measurements import as_strings, measured_qubits
from qbj.games.nonlocal_games.matches import NonlocalPlay
from qbj.pipeline.model import ignores_angles
from qbj.pipeline.pipeline import Pipeline
from qbj.pipeline.store import MemoryStore
from qbj.simulators.distributions import Histogram, every_string
from qbj.simulators.responses import noisy_response
from qbj.support.points import Points


def can_survey(pipeline: Pipeline) -> bool:
    """Whether a run would only weigh exact probabilities, and keep nothing."""
    is_plain = pipeline.transformer is None and isinstance(pipeline.store, MemoryStore)
    return is_plain and pipeline.shots is None and ignores_angles(pipeline.processor.noise)


def survey(
    pipeline: Pipeline, game: NonlocalPlay, regions: Iterable[frozenset[cirq.Qid]]
) -> Iterator[tuple[tuple[cirq.Qid, ...], float]]:
    """Yields the measured qubits in each region, and the `noisy` that a run would give there.

    A run spends most of its time on each case's errors and distances. This has the same compiler
    and simulator, and scores all the cases of a circuit as one product.
    """
    processor = pipeline.processor
    rounds, terms = game.compile(processor), list(game.terms(Points.of({})))
    users = defaultdict(list)
    for case, compiled in enumerate(rounds):
        users[id(compiled.circuit)].append(case)
    strings = as_strings(every_string(len(measured_qubits(rounds[0].circuit))))
    sweeps = []
    for cases in users.values():
        names = terms[cases[0]].parameters
        parameters = {n: np.concatenate([terms[c].parameters[n] for c in cases]) for n in names}
        payoffs = [[rounds[c].readout.expectation({bits: 1}) for bits in strings] for c in cases]
        sweeps.append((cases[0], parameters, np.array([terms[c].weight for c in cases]) * payoffs))

    for region in regions:
        rounds, value = game.within(region).compile(processor), 0.0
        noise = processor.noise_on(region)
        for case, parameters, scores in sweeps:
            response = noisy_response(rounds[case].circuit, noise, ignores_angles=True)
            distribution = response.distribution(parameters)
            assert isinstance(distribution, Histogram)
            value += float((distribution.shares * scores).sum())
        yield measured_qubits(rounds[0].circuit), value
