"""From a game to its programs: compiling, the user's transformer, and mitigation's variants."""

import dataclasses
import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

import cirq

from qbj.blackjack.encodings.round import CompiledRound
from qbj.compilers.transforming import Transformer, transformed
from qbj.devices.processors import Processor
from qbj.mitigation.extrapolation import Folding
from qbj.pipeline.game import Playable
from qbj.pipeline.model import DeviceModel, ignores_angles
from qbj.pipeline.sheets import PLAIN
from qbj.pipeline.tasks import Program
from qbj.readouts.scoring import ScoringReadout
from qbj.support.hashing import content_id
from qbj.support.memo import Memo

Variants: TypeAlias = Mapping[str, Callable[[cirq.Circuit], cirq.AbstractCircuit]]

# An optimiser asks for the same game again and again. These keep what does not depend on the move.
_compiled: Memo[Sequence[CompiledRound]] = Memo(8)
_models: Memo[DeviceModel] = Memo(256)
_setups: Memo[list["Setup"]] = Memo(16)


@dataclasses.dataclass(frozen=True, eq=False)
class Setup:
    """One case, ready to run.

    Attributes:
        identity: What the game says of the case.
        compiled: Its round, after the user's transformer.
        programs: The program of that circuit, under `PLAIN`, and of each variant.
    """

    identity: Mapping[str, Any]
    compiled: CompiledRound
    programs: Mapping[str, Program]

    @property
    def readout(self) -> ScoringReadout:
        return self.compiled.readout

    @property
    def two_qubit_gates(self) -> int:
        return self.programs[PLAIN].model.two_qubit_gates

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

    def build() -> list[Setup]:
        return _build(game, processor, sampler, transformer, variants)

    repeats = transformer is None and all(isinstance(each, Folding) for each in variants.values())
    if game.key is None or not (repeats and ignores_angles(processor.noise)):
        return build()
    return _setups.get((game.key, processor, sampler, *variants.items()), build)


def under_other_noise(setups: Sequence[Setup], processor: Processor) -> list[Setup]:
    """Returns the same circuits on a processor that differs in its noise alone."""
    model_of = functools.cache(lambda model: _model(model.circuit, processor))

    @functools.cache
    def moved(program: Program) -> Program:
        return dataclasses.replace(program, model=model_of(program.model), noise_id=None)

    return [
        dataclasses.replace(setup, programs={n: moved(p) for n, p in setup.programs.items()})
        for setup in setups
    ]


def forget() -> None:
    """Drops everything that this process remembers of compiled and simulated circuits."""
    for memo in (_compiled, _models, _setups):
        memo.clear()


def _build(
    game: Playable,
    processor: Processor,
    sampler: str | None,
    transformer: Transformer | None,
    variants: Variants,
) -> list[Setup]:
    compile_game = functools.partial(game.compile, processor)
    key = game.key, processor.name, processor.fingerprint
    rounds = compile_game() if game.key is None else _compiled.get(key, compile_game)

    # Many cases may have one circuit, which is then transformed and simulated once.
    models: dict[int, dict[str, DeviceModel]] = {}
    shared: dict[DeviceModel, Program] = {}
    setups = []
    for compiled, identity in zip(rounds, game.identities(rounds), strict=True):
        if id(compiled.circuit) not in models:
            plain = compiled.circuit
            if transformer is not None:
                plain = transformed(plain, transformer, processor)
            circuits = {PLAIN: plain}
            circuits |= {name: transformed(plain, variants[name], processor) for name in variants}
            models[id(compiled.circuit)] = {n: _model(c, processor) for n, c in circuits.items()}
        programs = {}
        for name, model in models[id(compiled.circuit)].items():
            if game.shares_shots:
                program = Program({}, processor.name, sampler, model, is_shared=True)
                programs[name] = shared.setdefault(model, program)
            else:
                programs[name] = Program(identity, processor.name, sampler, model)
        ready = dataclasses.replace(compiled, circuit=programs[PLAIN].model.circuit)
        setups.append(Setup(identity, ready, programs))
    return setups


def _model(circuit: cirq.Circuit, processor: Processor) -> DeviceModel:
    if not ignores_angles(processor.noise):  # A user's model may have changed since the last call.
        return DeviceModel(circuit, processor)
    return _models.get((circuit.freeze(), processor), lambda: DeviceModel(circuit, processor))
