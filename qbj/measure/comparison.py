"""Plays every deal on a simulated device, over a grid."""

from collections.abc import Sequence

from qbj.circuits.ewl import round_parameters
from qbj.devices.compiler import CompiledRound
from qbj.devices.processors import Processor
from qbj.game.payoffs import DealPayoffs
from qbj.measure.device_model import DeviceModel
from qbj.measure.estimates import Mitigation, estimate
from qbj.measure.totals import ComparePoint, Totals, with_control
from qbj.strategy.policy import Candidates, plays
from qbj.support.angles import Grid, chunks
from qbj.support.progress import progress_bar
from qbj.support.seeds import derive_seed


def compare_on_model(
    rows: Sequence[DealPayoffs],
    rounds: Sequence[CompiledRound],
    processor: Processor,
    grid: Grid,
    candidates: Candidates,
    mitigation: Mitigation,
    shots: int | None,
    seed: int,
) -> tuple[ComparePoint, ...]:
    """Returns the figures at each point, each deal playing the best of `candidates`."""
    gammas, thetas = with_control(grid).points()
    totals = Totals(gammas, thetas)
    models: dict[int, DeviceModel] = {}
    with progress_bar(f"Simulating {processor.name}", len(rows) * len(gammas)) as advance:
        for part in chunks(len(gammas)):
            angles = gammas[part], thetas[part]
            for play, compiled in zip(plays(rows, *angles, candidates), rounds, strict=True):
                if id(compiled.circuit) not in models:
                    models[id(compiled.circuit)] = DeviceModel(compiled, processor)
                model, readout = models[id(compiled.circuit)], compiled.readout
                parameters = round_parameters(*angles, play.moves)
                sampled = zip(*angles, strict=True) if shots or not model.is_exact else ()
                seeds = [derive_seed(seed, play.row.deal, *point) for point in sampled]
                observed = model.observe(parameters, shots, seeds)
                totals.add(
                    part,
                    play.round_weight,
                    play.settled_share,
                    play.round_value,
                    model.routed(parameters) @ readout.payoffs,
                    estimate(readout, model.misreads, observed, play.bits, mitigation),
                )
                advance(len(angles[0]))
    return totals.points(control_too=0 in grid.gammas)
