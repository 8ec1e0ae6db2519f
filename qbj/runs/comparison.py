"""Runs a plan on the device's noise model, keeping nothing but the totals."""

import functools
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from qbj.encodings.readout import TableReadout
from qbj.runs.device_model import DeviceModel
from qbj.runs.estimates import Estimate, Mitigation, combined, estimate
from qbj.runs.plan import Plan, prepare_models
from qbj.runs.totals import ComparePoint, Totals
from qbj.runs.workers import Workers
from qbj.simulators.head import Parameters
from qbj.support.progress import progress_bar
from qbj.theory.policy import Play

_Found = tuple[np.ndarray, Estimate]


def compare_in_memory(
    plan: Plan, mitigation: Mitigation, workers: Workers
) -> tuple[ComparePoint, ...]:
    ready = prepare_models(plan.every_setup, workers)
    # Trajectories are slow enough to be worth a job for each point.
    size = 2048 if all(model.is_exact for model in ready) else 1

    def jobs() -> Iterator[tuple[tuple[slice, Play], Callable[[], _Found]]]:
        for part, played in plan.parts(size):
            for (play, parameters), setups in zip(played, plan.setups, strict=True):
                shots = setups[0].shots(plan.shots)
                runs = [
                    (
                        ready[s.model],
                        [t.stream(plan.seed, shots) for t in s.tasks(parameters)] if shots else [],
                    )
                    for s in setups
                ]
                job = functools.partial(
                    _evaluate, runs, setups[0].readout, parameters, shots, play.bits, mitigation
                )
                yield (part, play), job

    totals = Totals(*plan.points)
    with progress_bar("Playing the deals", len(plan.setups) * len(plan.points[0])) as advance:
        for (part, play), found in workers.run(jobs()):
            totals.add(part, play.round_weight, play.settled_share, play.round_value, *found)
            advance(len(play.bits))
    return totals.points(plan.asked)


def _evaluate(
    runs: Sequence[tuple[DeviceModel, Sequence[int]]],
    readout: TableReadout,
    parameters: Parameters,
    shots: int | None,
    bit_chances: np.ndarray,
    mitigation: Mitigation,
) -> _Found:
    """Returns one deal's routed value and its figures under noise, from its models and seeds."""
    estimates = [
        estimate(
            readout,
            model.misreads,
            model.observe(parameters, shots, seeds),
            bit_chances,
            mitigation,
        )
        for model, seeds in runs
    ]
    return runs[0][0].routed(parameters) @ readout.payoffs, combined(estimates)
