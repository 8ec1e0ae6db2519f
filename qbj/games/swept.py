"""A listed game whose cases go to the device as the points of a few sweeps."""

import dataclasses
import functools
from collections.abc import Iterator, Mapping

import cirq
import numpy as np

from qbj.compilers.general import compile_circuits
from qbj.compilers.templates import as_instances
from qbj.devices.processors import Processor
from qbj.games.listed import Game, ListedGame
from qbj.pipeline.game import Term
from qbj.readouts.scoring import ScoringReadout
from qbj.support.points import Points


class SweptGame(ListedGame):
    """Plays cases that differ only in one-qubit gates on one circuit, with symbols for those.

    That circuit is compiled once, gets its noise once, and is one job for a sampler. What all the
    cases begin with is done first, and alike. Cases share shots if they hold the same circuit
    object, and never otherwise: the parameter `setting` numbers those objects.
    """

    shares_shots = True
    has_compiled_values = True

    def __init__(self, game: Game, places: Mapping[cirq.Qid, cirq.Qid] | None = None) -> None:
        super().__init__(game, places)
        self._instances = as_instances(self._circuits)

    def compile(self, processor: Processor) -> list[tuple[cirq.Circuit, ScoringReadout]]:
        templates = {id(each.template): each.template for each in self._instances}
        circuits = compile_circuits(
            list(templates.values()), processor, places=self._places, shared_start=True
        )
        compiled = dict(zip(templates, circuits, strict=True))
        return [
            (compiled[id(self._instances[setting].template)], readout)
            for setting, readout in zip(self._circuit_of, self._readouts, strict=True)
        ]

    def terms(self, points: Points) -> Iterator[Term]:
        full = functools.partial(np.full, len(points), dtype=float)
        for setting, term in zip(self._circuit_of, super().terms(points), strict=True):
            values = {"setting": setting, **self._instances[setting].values}
            added = {name: full(value) for name, value in values.items()}
            yield dataclasses.replace(term, parameters={**term.parameters, **added})
