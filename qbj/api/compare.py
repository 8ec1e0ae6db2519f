"""`qbj compare`: the game on a device, beside the ideal one."""

import contextlib
import math
import tempfile
from typing import Any

import cirq

from qbj.api.comparison import Comparison, from_summary
from qbj.api.moves import candidate_moves
from qbj.api.table import table
from qbj.blackjack.deals import Deal, deal_weights
from qbj.blackjack.rule_files import RulesLike, load_rules
from qbj.blackjack.rules import Rules
from qbj.compilers.rounds.compiler import CompiledRound, compile_deals
from qbj.devices import engine
from qbj.devices.processors import DeviceLike, Processor, load_processor
from qbj.encodings.base import check_encoding
from qbj.gates.ewl import move_gate, move_matrix
from qbj.runs.analysis import RecordedRun
from qbj.runs.collector import Collector
from qbj.runs.comparison import compare_in_memory
from qbj.runs.estimates import Mitigation
from qbj.runs.plan import Plan, build_setups
from qbj.runs.store import Store, point_key
from qbj.runs.workers import Workers, open_workers
from qbj.support.angles import AngleRange, Grid
from qbj.support.errors import InputError, shown
from qbj.support.files import FilePath, prepare_folder
from qbj.support.seeds import check_shots, resolve_seed
from qbj.theory.moves import MoveLike


def compare(
    rules: RulesLike = "snackjack",
    *,
    device: DeviceLike | None = None,
    gamma: AngleRange = "0:pi/2:9",
    theta: AngleRange = math.pi / 2,
    strategy: MoveLike = "best",
    encoding: str = "rank",
    shots: int | None = None,
    seed: int | None = None,
    noise: cirq.NoiseModel | None = None,
    depolarize: float | None = None,
    correct_readout: bool = True,
    discard_illegal: bool = True,
    extrapolate: bool = False,
    out: FilePath | None = None,
    workers: int = 1,
    scheduler: str | None = None,
    sampler: cirq.Sampler | None = None,
    sampler_name: str | None = None,
    project: str | None = None,
    processor: str | None = None,
) -> Comparison:
    """Plays every deal with its ideal best move, on a device and ideally.

    Args:
        rules: A preset's name, a TOML file or a `Rules`.
        device: `willow_pink` (the default), `weber`, `rainbow`, `line:N`, `grid:RxC`, a file of
            edges, or a Cirq device with `cirq.GridDeviceMetadata`.
        gamma: `"START:STOP:POINTS"`, one angle or a sequence of angles.
        theta: The same for θ.
        strategy: `best` or `su2` at each deal and point, or one move for all of them.
        encoding: `rank` or `strategy`.
        shots: Shots for each deal and point; None gives exact noisy probabilities.
        seed: Makes a run with shots repeat exactly.
        noise: A noise model in place of the device's own.
        depolarize: The error rate of each two-qubit gate, on a device with no noise of its own.
        correct_readout: Whether `mitigated` undoes each qubit's calibrated readout error.
        discard_illegal: Whether `mitigated` leaves out shots whose cards are impossible.
        extrapolate: Whether to run each circuit with its two-qubit gates tripled as well, and
            extrapolate `mitigated` to zero noise.
        out: A folder of records. Only what it lacks is computed, and all its shots are used.
        workers: The number of local processes.
        scheduler: The address of a Dask scheduler, such as `tcp://127.0.0.1:8786`.
        sampler: Runs the circuits in place of the noise model, which then serves only as the
            calibration. Needs `shots`.
        sampler_name: Tells samplers apart in the records; by default, the sampler's class.
        project: A Google Cloud project, to run on its Quantum Engine. Needs `shots`.
        processor: That engine's processor, whose own device and calibration are used.
    """
    rules, grid, seed = load_rules(rules), Grid.parse(gamma, theta), resolve_seed(seed)
    encoding, candidates = check_encoding(rules, encoding), candidate_moves(strategy)
    shots = None if shots is None else check_shots(shots)
    on_engine = project is not None or processor is not None
    if on_engine or sampler is not None:
        _check_sampling(sampler, shots, parallel=workers != 1 or scheduler is not None)
    if on_engine:
        if not (project and processor) or any(
            x is not None for x in (device, noise, depolarize, sampler)
        ):
            raise InputError(
                "The Quantum Engine needs both a project and a processor, and takes its device "
                "and noise from that processor: leave out device, noise, depolarize and sampler."
            )
        chip, sampler = engine.engine_processor(project, processor)
        name: str | None = sampler_name or f"the Quantum Engine of {project}"
    else:
        chip = load_processor("willow_pink" if device is None else device, noise, depolarize)
        name = None if sampler is None else sampler_name or type(sampler).__name__

    with contextlib.ExitStack() as stack:
        if out is None and sampler is not None:
            out = stack.enter_context(tempfile.TemporaryDirectory())
        pool = stack.enter_context(open_workers(workers, scheduler))
        store = None if out is None else Store(prepare_folder(out))
        deals = list(deal_weights(rules))
        rounds = dict(zip(deals, compile_deals(rules, deals, encoding, chip), strict=True))
        setups = build_setups(rules, rounds, chip, extrapolate, name)
        plan = Plan(rules, setups, candidates, grid, shots, seed)
        summary = _summary(rules, rounds, chip, encoding, strategy) | {
            "sampler": name,
            "extrapolated": bool(extrapolate),
        }
        mitigation = Mitigation(correct_readout, discard_illegal)
        if store is None:
            points = compare_in_memory(plan, mitigation, pool)
            computed = len(plan.every_setup) * len(plan.points[0])
            found = {"points": points, "shots": shots, "computed": computed}
        else:
            found = _through_records(plan, summary, store, sampler, mitigation, pool)
    drew = found["computed"] and not sampler and any(s.shots(shots) for s in plan.every_setup)
    return from_summary(summary, seed=seed if drew else None, **found)


def _check_sampling(sampler: object, shots: int | None, parallel: bool) -> None:
    if sampler is not None and not isinstance(sampler, cirq.Sampler):
        raise InputError(f"sampler must be a cirq.Sampler, not {shown(sampler)}.")
    if shots is None:
        raise InputError("A sampler or an engine gives no exact probabilities. Give --shots N.")
    if parallel:
        raise InputError(
            "A sampler or an engine runs from this process alone, since copies of a seeded sampler "
            "would repeat each other's shots. Leave out workers and scheduler."
        )


def _summary(
    rules: Rules,
    rounds: dict[Deal, CompiledRound],
    chip: Processor,
    encoding: str,
    strategy: MoveLike,
) -> dict[str, Any]:
    """Returns the fields of a `Comparison` that hold for all its points."""
    gates = {deal: compiled.two_qubit_gates for deal, compiled in rounds.items()}
    move = strategy.strip() if isinstance(strategy, str) else str(move_gate(move_matrix(strategy)))
    return {
        "rules": rules.to_dict(),
        "device": chip.name,
        "noise": chip.noise_name,
        "encoding": encoding,
        "strategy": move.upper() if len(move) == 1 else move.lower(),
        "two_qubit_gates": float(sum(w * gates[deal] for deal, w in deal_weights(rules).items())),
        "max_two_qubit_gates": max(gates.values()),
        "classical": table(rules, moves="classical").expectation,
    }


def _through_records(
    plan: Plan,
    summary: dict[str, Any],
    store: Store,
    sampler: cirq.Sampler | None,
    mitigation: Mitigation,
    workers: Workers,
) -> dict[str, Any]:
    collector = Collector(plan, summary, store, sampler)
    computed = collector.collect(workers)
    run = RecordedRun(store, collector.run_id, exact=plan.shots is None)
    wanted = set(map(point_key, *plan.grid.points()))
    shots = plan.shots and min(run.shots[key] or 0 for key in wanted)
    return {"points": run.points(wanted, mitigation), "shots": shots, "computed": computed}
