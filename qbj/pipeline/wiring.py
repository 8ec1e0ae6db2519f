"""Builds the pipeline from the arguments that every game on a device takes."""

import contextlib
import dataclasses
import os
from collections.abc import Callable, Iterator
from typing import TypeVar, cast

import cirq

from qbj.compilers.transforming import check_transformer
from qbj.devices import engine
from qbj.devices.calibration import READOUT_ERRORS, require_known
from qbj.devices.noise_models import calibration_of, simplest_form
from qbj.devices.noise_sources import with_scaled_noise
from qbj.devices.processors import GOOGLE_PROCESSORS, Processor, load_processor, with_latency
from qbj.mitigation.methods import needs_readout_errors, read_mitigation
from qbj.pipeline.disk_store import DiskStore
from qbj.pipeline.options import RunOptions
from qbj.pipeline.pipeline import Pipeline, PlannedRun
from qbj.pipeline.resuming import Archive
from qbj.pipeline.runners.base import ModelRunner, Runner, SamplerRunner
from qbj.pipeline.runners.engine import EngineRunner, JobQueue, queue_of
from qbj.pipeline.runners.recalibration import CHOICES, configuration_to_use
from qbj.pipeline.runners.safekeeping import sampler_store
from qbj.pipeline.runners.sampler_names import remember, sampler_name
from qbj.pipeline.runners.workers import Workers, open_workers
from qbj.pipeline.store import MemoryStore, Store
from qbj.records.folder import Folder
from qbj.support.errors import InputError, choice, file_path, real_number, shown, truth
from qbj.support.files import FilePath, prepare_folder
from qbj.support.seeds import check_shots, resolve_seed

DEFAULT_DEVICE = "willow_pink"
MAX_LATENCY = 10**7

Result = TypeVar("Result")
_Parts = tuple[Processor, Runner, Store]


def run_on_device(
    options: RunOptions,
    plan: Callable[[Pipeline], PlannedRun],
    result: Callable[[PlannedRun], Result],
) -> Result:
    """Plans a run and returns its result or, for a dry run, its cost."""
    with open_pipeline(options) as pipeline:
        run = plan(pipeline)
        # Typed as a union, every caller would have to rule the dry run out.
        return cast(Result, run.cost()) if truth("dry_run", options.dry_run) else result(run)


@contextlib.contextmanager
def open_pipeline(options: RunOptions) -> Iterator[Pipeline]:
    """Checks the options, and starts the workers and the store that they ask for."""
    shots = None if options.shots is None else check_shots(options.shots)
    seed = resolve_seed(options.seed)
    check_transformer(options.transformer)
    mitigation = read_mitigation(() if options.mitigation is None else options.mitigation)
    measure_readout = truth("measure_readout", options.measure_readout)
    options = dataclasses.replace(options, dry_run=truth("dry_run", options.dry_run))
    if measure_readout and shots is None:
        raise InputError("Measuring readout errors takes shots. Give --shots N.")
    is_sampled = options.is_on_engine or options.sampler is not None
    if is_sampled:
        _check_sampling(options)
    _check_engine(options)
    with contextlib.ExitStack() as stack:
        if options.is_on_engine:
            processor, runner, store = _on_engine(options, stack)
        elif is_sampled:
            processor, runner, store = _on_sampler(options, stack)
        else:
            processor, runner, store = _on_model(options, stack, seed)
        knows_readout = not is_sampled or _knows_readout(options, processor)
        measure_readout |= not knows_readout and any(map(needs_readout_errors, mitigation))
        settings = shots, mitigation, options.transformer, measure_readout, knows_readout
        pipeline = Pipeline(processor, runner, store, *settings)
        if not truth("recompile", options.recompile) and isinstance(store, DiskStore):
            pipeline = pipeline.resuming(Archive.of(store.folder))
        yield pipeline


def _knows_readout(options: RunOptions, processor: Processor) -> bool:
    """Whether the processor's readout errors are the sampler's: its own, or given for it."""
    if READOUT_ERRORS in processor.unknown:
        return False
    is_given = processor.calibration is not None and processor.name not in GOOGLE_PROCESSORS
    if is_given or options.is_on_engine or options.noise is not None:
        return True
    simulated = getattr(options.sampler, "noise", None)
    if not isinstance(simulated, cirq.NoiseModel):
        return False
    ours, theirs = processor.noise_calibration, calibration_of(simplest_form(simulated))
    return ours.entries == theirs.entries if ours and theirs else simulated is processor.noise


def _on_model(options: RunOptions, stack: contextlib.ExitStack, seed: int) -> _Parts:
    processor = _given_processor(options)
    if options.latency is not None:
        processor = with_latency(processor, real_number("latency", options.latency, 0, MAX_LATENCY))
    if options.noise_scale is not None:
        processor = with_scaled_noise(processor, options.noise_scale)
    if options.dry_run:
        return processor, ModelRunner(Workers(), seed), _store_to_read(options.out)
    require_known(processor.name, processor.unknown)
    workers = stack.enter_context(open_workers(options.workers, options.scheduler))
    out = options.out
    store = MemoryStore() if out is None else DiskStore(Folder(prepare_folder(out)))
    return processor, ModelRunner(workers, seed), store


def _on_sampler(options: RunOptions, stack: contextlib.ExitStack) -> _Parts:
    assert options.sampler is not None
    processor, queue = _given_processor(options), queue_of(options.sampler)
    store = _sampler_store(options, stack, queue)
    folder = store.folder if isinstance(store, DiskStore) else None
    name = options.sampler_name or sampler_name(options.sampler, folder)
    if folder and not (options.sampler_name or options.dry_run):
        stack.callback(remember, options.sampler, folder.path)
    if queue is None:
        return processor, SamplerRunner(options.sampler, name), store
    return processor, EngineRunner(queue, name, processor), store


def _on_engine(options: RunOptions, stack: contextlib.ExitStack) -> _Parts:
    assert options.project and options.processor
    current, sampler = engine.connect(
        options.project, options.processor, options.snapshot, options.config
    )
    name = options.sampler_name or f"the Quantum Engine of {options.project}"
    queue = queue_of(sampler)
    store = _sampler_store(options, stack, queue)
    used = current
    # To pin a snapshot is to have chosen.
    if isinstance(store, DiskStore) and options.snapshot is None:
        way = options.recalibrated and choice("recalibrated", options.recalibrated, CHOICES)
        used = configuration_to_use(store.folder, current, name, options.config, way)
    # The name is part of a task, so two snapshots are kept apart even if their figures agree.
    name = ", ".join([name, *used.labels])
    if queue is None:
        return used.processor, SamplerRunner(sampler, name), store
    return used.processor, EngineRunner(queue, name, used.processor, used), store


def _given_processor(options: RunOptions) -> Processor:
    device = DEFAULT_DEVICE if options.device is None else options.device
    return load_processor(device, options.noise, options.depolarize)


def _sampler_store(
    options: RunOptions, stack: contextlib.ExitStack, queue: JobQueue | None
) -> Store:
    """Opens a sampler's folder, with whatever earlier runs left on the engine."""
    if options.dry_run:
        held = _store_to_read(options.out)
        if queue is not None and isinstance(held, DiskStore):
            queue.foresee(held)
        return held
    store = stack.enter_context(sampler_store(options.out))
    if queue is not None:
        queue.recover(store)
    return store


def _store_to_read(out: FilePath | None) -> Store:
    """Returns what a dry run goes by. It makes no folder."""
    if out is None or not os.path.exists(path := file_path("out", out)):
        return MemoryStore()
    return DiskStore(Folder(path))


def _check_engine(options: RunOptions) -> None:
    names = {n: getattr(options, n) for n in ("project", "processor", "snapshot", "config")}
    for name, value in names.items():
        if value is not None and not (isinstance(value, str) and value.strip()):
            raise InputError(f"{name} must be a name, as text, not {shown(value)}.")
    if options.recalibrated is not None:
        choice("recalibrated", options.recalibrated, CHOICES)
    if not options.is_on_engine:
        if options.snapshot or options.config or options.recalibrated:
            raise InputError(
                "snapshot, config and recalibrated are for the Quantum Engine. Give a project and "
                "a processor, or leave them out."
            )
        return
    own = options.device, options.noise, options.depolarize, options.sampler
    if not (options.project and options.processor) or any(each is not None for each in own):
        raise InputError(
            "The Quantum Engine needs both a project and a processor, and takes its device "
            "and noise from that processor: leave out device, noise, depolarize and sampler."
        )
    if options.snapshot and options.recalibrated:
        raise InputError(
            "A snapshot already says which calibration to use. Leave out recalibrated."
        )


def _check_sampling(options: RunOptions) -> None:
    if options.sampler is not None and not isinstance(options.sampler, cirq.Sampler):
        raise InputError(f"sampler must be a cirq.Sampler, not {shown(options.sampler)}.")
    if options.noise_scale is not None:
        raise InputError(
            "A sampler's or an engine's noise cannot be scaled. Leave out noise_scale."
        )
    if options.latency is not None:
        raise InputError("A sampler or an engine has a latency of its own. Leave out latency.")
    if options.shots is None:
        raise InputError("A sampler or an engine gives no exact probabilities. Give --shots N.")
    if options.workers != 1 or options.scheduler is not None:
        raise InputError(
            "A sampler or an engine runs from this process alone, since copies of a seeded sampler "
            "would repeat each other's shots. Leave out workers and scheduler."
        )
