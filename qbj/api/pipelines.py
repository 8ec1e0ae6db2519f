"""Builds the pipeline from the arguments that every game on a device takes."""

import contextlib
import dataclasses
import os
import tempfile
from collections.abc import Iterator, Sequence

import cirq

from qbj.compilers.transforming import Transformer, check_transformer
from qbj.devices import engine
from qbj.devices.noise_sources import with_scaled_noise
from qbj.devices.processors import DeviceLike, Processor, load_processor
from qbj.mitigation.base import Mitigation
from qbj.runs.disk_store import DiskStore
from qbj.runs.folder import Folder
from qbj.runs.pipeline import Pipeline
from qbj.runs.runners import ModelRunner, Runner, SamplerRunner
from qbj.runs.store import MemoryStore, Store
from qbj.runs.workers import Workers, open_workers
from qbj.support.errors import InputError, shown
from qbj.support.files import FilePath, prepare_folder
from qbj.support.seeds import check_shots, resolve_seed

DEFAULT_DEVICE = "willow_pink"


@dataclasses.dataclass(frozen=True, kw_only=True)
class RunOptions:
    """Where and how to run. `compare` describes each field."""

    device: DeviceLike | None = None
    noise: cirq.NoiseModel | None = None
    depolarize: float | None = None
    shots: int | None = None
    seed: int | None = None
    mitigation: Sequence[Mitigation] = ()
    transformer: Transformer | None = None
    out: FilePath | None = None
    workers: int = 1
    scheduler: str | None = None
    sampler: cirq.Sampler | None = None
    sampler_name: str | None = None
    project: str | None = None
    processor: str | None = None
    measure_readout: bool = False
    noise_scale: float | str | None = None
    dry_run: bool = False

    @property
    def is_on_engine(self) -> bool:
        return self.project is not None or self.processor is not None


@contextlib.contextmanager
def open_pipeline(options: RunOptions) -> Iterator[Pipeline]:
    """Checks the options, and starts the workers and the store that they ask for."""
    shots = None if options.shots is None else check_shots(options.shots)
    seed = resolve_seed(options.seed)
    check_transformer(options.transformer)
    if options.measure_readout and shots is None:
        raise InputError("Measuring readout errors takes shots. Give --shots N.")
    processor, sampler = _processor_and_sampler(options)
    if options.noise_scale is not None:
        processor = with_scaled_noise(processor, options.noise_scale)
    settings = shots, options.mitigation, options.transformer, options.measure_readout
    if options.dry_run:  # It starts no worker, and makes no folder.
        exists = options.out is not None and os.path.exists(options.out)
        held: Store = DiskStore(Folder(options.out)) if options.out and exists else MemoryStore()
        yield Pipeline(processor, sampler or ModelRunner(Workers(), seed), held, *settings)
        return
    with contextlib.ExitStack() as stack:
        out = options.out
        if out is None and sampler is not None:
            out = stack.enter_context(tempfile.TemporaryDirectory())
        workers = stack.enter_context(open_workers(options.workers, options.scheduler))
        store: Store = MemoryStore() if out is None else DiskStore(Folder(prepare_folder(out)))
        runner = sampler or ModelRunner(workers, seed)
        yield Pipeline(processor, runner, store, *settings)


def _processor_and_sampler(options: RunOptions) -> tuple[Processor, Runner | None]:
    if options.is_on_engine or options.sampler is not None:
        _check_sampling(options)
    if options.is_on_engine:
        own = options.device, options.noise, options.depolarize, options.sampler
        if not (options.project and options.processor) or any(each is not None for each in own):
            raise InputError(
                "The Quantum Engine needs both a project and a processor, and takes its device "
                "and noise from that processor: leave out device, noise, depolarize and sampler."
            )
        processor, sampler = engine.engine_processor(options.project, options.processor)
        name = options.sampler_name or f"the Quantum Engine of {options.project}"
        return processor, SamplerRunner(sampler, name)
    device = DEFAULT_DEVICE if options.device is None else options.device
    processor = load_processor(device, options.noise, options.depolarize)
    if options.sampler is None:
        return processor, None
    name = options.sampler_name or type(options.sampler).__name__
    return processor, SamplerRunner(options.sampler, name)


def _check_sampling(options: RunOptions) -> None:
    if options.sampler is not None and not isinstance(options.sampler, cirq.Sampler):
        raise InputError(f"sampler must be a cirq.Sampler, not {shown(options.sampler)}.")
    if options.noise_scale is not None:
        raise InputError(
            "A sampler's or an engine's noise cannot be scaled. Leave out noise_scale."
        )
    if options.shots is None:
        raise InputError("A sampler or an engine gives no exact probabilities. Give --shots N.")
    if options.workers != 1 or options.scheduler is not None:
        raise InputError(
            "A sampler or an engine runs from this process alone, since copies of a seeded sampler "
            "would repeat each other's shots. Leave out workers and scheduler."
        )
