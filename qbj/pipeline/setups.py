"""From a game to its programs: compiling, the user's transformer, and mitigation's variants."""

import dataclasses
import functools
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, TypeAlias, TypeVar

import cachetools
import cirq
import numpy as np

from qbj.compilers.transforming import Transformer, transformed
from qbj.devices.processors import Processor
from qbj.mitigation.extrapolation import Folding
from qbj.pipeline.game import Playable, Term
from qbj.pipeline.model import DeviceModel, ignores_angles
from qbj.pipeline.tasks import Program
from qbj.readouts.scoring import ScoringReadout
from qbj.support.hashing import content_id

Variants: TypeAlias = Mapping[str, Callable[[cirq.Circuit], cirq.AbstractCircuit]]
Value = TypeVar("Value")

PLAIN = ""
"""The name of the variant that is a case's own circuit."""

# An optimiser asks for the same game again and again. These keep what does not depend on the move.
_compiled: cachetools.LRUCache = cachetools.LRUCache(8)
_models: cachetools.LRUCache = cachetools.LRUCache(256)
_setups: cachetools.LRUCache = cachetools.LRUCache(16)


@dataclasses.dataclass(frozen=True, eq=False)
class Setup:
    """One case on one device.

    Attributes:
        identity: What the game says of the case.
        programs: The program of its own circuit, under `PLAIN`, and of each variant.
        compiled: Its circuit as the compiler wrote it, before any transformer.
        values: What an earlier compiler gave the symbols that it added, in place of today's.
    """

    identity: Mapping[str, Any]
    readout: ScoringReadout
    programs: Mapping[str, Program]
    compiled: DeviceModel | None = None
    values: Mapping[str, float] = dataclasses.field(default_factory=dict)

    def with_values(self, term: Term) -> Term:
        if not self.values:
            return term
        own = {name: np.full(len(term.weight), value) for name, value in self.values.items()}
        return dataclasses.replace(term, parameters={**term.parameters, **own})

    def content(self, variant: str) -> dict[str, Any]:
        """Returns what `id` is a hash of. Unless the program is shared, that is the program's."""
        return {**self.identity, **self.programs[variant].content}

    def id(self, variant: str) -> str:
        return content_id(self.content(variant))


def build_setups(
    game: Playable,
    processor: Processor,
    sampler: str | None,
    transformer: Transformer | None,
    variants: Variants,
) -> list[Setup]:
    """Returns each case's setup. Whatever is known to come out the same again is remembered."""
    build = functools.partial(_build, game, processor, sampler, transformer, variants)
    repeats = transformer is None and all(isinstance(each, Folding) for each in variants.values())
    if game.key is None or not (repeats and ignores_angles(processor.noise)):
        return build()
    return _kept(_setups, (game.key, processor, sampler, *variants.items()), build)


def with_programs(setups: Sequence[Setup], change: Callable[[Program], Program]) -> list[Setup]:
    """Returns the setups with each program changed. Cases that shared one go on sharing it."""
    changed = functools.cache(change)
    return [
        dataclasses.replace(setup, programs={n: changed(p) for n, p in setup.programs.items()})
        for setup in setups
    ]


def under_other_noise(setups: Sequence[Setup], processor: Processor) -> list[Setup]:
    """Returns the same circuits on a processor that differs in its noise alone."""
    other = functools.cache(lambda model: model_of(model.circuit, processor))
    return with_programs(
        setups, lambda each: dataclasses.replace(each, source=other(each.model), noise_id=None)
    )


def forget() -> None:
    """Drops everything that this process remembers of compiled and simulated circuits."""
    for cache in (_compiled, _models, _setups):
        cache.clear()


def _build(
    game: Playable,
    processor: Processor,
    sampler: str | None,
    transformer: Transformer | None,
    variants: Variants,
) -> list[Setup]:
    compile_game = functools.partial(game.compile, processor)
    key = game.key, processor.name, processor.fingerprint
    cases = compile_game() if game.key is None else _kept(_compiled, key, compile_game)
    # Many cases may have one circuit, which is then transformed and simulated once.
    sources = {id(circuit): circuit for circuit, _ in cases}
    models = {}
    for number, circuit in sources.items():
        source = model_of(circuit, processor)
        models[number] = source, models_of(source, processor, transformer, variants, {})
    readouts = [readout for _, readout in cases]
    return assemble(game, processor, sampler, [models[id(each)] for each, _ in cases], readouts)


def models_of(
    compiled: DeviceModel,
    processor: Processor,
    transformer: Transformer | None,
    variants: Variants,
    stored: Mapping[str, DeviceModel],
) -> dict[str, DeviceModel]:
    """Returns what is run for a compiled circuit, by variant. Some variants may be `stored`."""

    def changed(model: DeviceModel, change: Transformer) -> DeviceModel:
        return model_of(transformed(model.circuit, change, processor), processor)

    plain = compiled if transformer is None else changed(compiled, transformer)
    return {PLAIN: plain} | {n: stored.get(n) or changed(plain, variants[n]) for n in variants}


def assemble(
    game: Playable,
    processor: Processor,
    sampler: str | None,
    cases: Sequence[tuple[DeviceModel, Mapping[str, DeviceModel]]],
    readouts: Sequence[ScoringReadout],
) -> list[Setup]:
    """Returns each case's setup, from its compiled circuit, its `models_of` and its readout."""
    identities = game.identities(readouts)
    shared: dict[DeviceModel, Program] = {}
    setups = []
    for (compiled, models), readout, identity in zip(cases, readouts, identities, strict=True):
        programs = {}
        for name, model in models.items():
            program = Program(
                identity={} if game.shares_shots else identity,
                device=processor.name,
                sampler=sampler,
                source=model,
                is_shared=game.shares_shots,
                task_fields=game.task_fields,
            )
            programs[name] = shared.setdefault(model, program) if game.shares_shots else program
        setups.append(Setup(identity, readout, programs, compiled))
    return setups


def model_of(circuit: cirq.Circuit, processor: Processor) -> DeviceModel:
    if not ignores_angles(processor.noise):  # A user's model may have changed since the last call.
        return DeviceModel(circuit, processor)
    return _kept(_models, (circuit.freeze(), processor), lambda: DeviceModel(circuit, processor))


def _kept(cache: cachetools.LRUCache, key: Hashable, build: Callable[[], Value]) -> Value:
    if (value := cache.get(key)) is None:
        cache[key] = value = build()
    return value
