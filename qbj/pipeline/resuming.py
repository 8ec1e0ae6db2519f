"""Lets a run go on with the circuits in its folder, whatever the compiler would write today.

Circuits differ from release to release, and even from computer to computer. A task's id depends on
its circuit, so compiling anew would have every shot paid for again.
"""

import dataclasses
import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path, PureWindowsPath
from typing import TYPE_CHECKING, Any

import cirq
import numpy as np

from qbj.compilers.transforming import transformer_name
from qbj.devices.processors import Processor
from qbj.mitigation.extrapolation import Folding
from qbj.pipeline.game import Playable, Term
from qbj.pipeline.model import DeviceModel
from qbj.pipeline.recording import couplers_id, design_id, variant_names
from qbj.pipeline.setups import PLAIN, Setup, Variants, assemble, model_of, models_of
from qbj.pipeline.stored_models import LostFileError, circuit_text, parsed_circuit
from qbj.records.folder import Folder
from qbj.records.lines import Record
from qbj.support.errors import InputError
from qbj.support.hashing import content_id
from qbj.support.points import Points
from qbj.support.progress import notice_once

if TYPE_CHECKING:
    from qbj.pipeline.pipeline import Pipeline

# The fields of a run's record that do not say which game was played.
_NOT_THE_GAME = {
    *("format_version", "kind", "id", "setups", "game_kind", "about", "design", "compiled"),
    "couplers",
    *("device", "noise", "sampler", "transformer", "extrapolated", "variants"),
    *("readout_calibration", "two_qubit_gates", "max_two_qubit_gates"),
}
_POINTS_TO_CHECK = 8
_TOLERANCE = 1e-4


@dataclasses.dataclass(frozen=True, eq=False)
class Archive:
    """The runs whose circuits a folder holds.

    Attributes:
        runs: Their records, the latest first.
        setups: The records of their setups, by id.
        first_tasks: Gives each case's task at a run's first point, as far as its fields are known.
    """

    path: Path
    runs: Sequence[Record]
    setups: Mapping[str, Record]
    first_tasks: Callable[[str], Sequence[Record | None]]

    @classmethod
    def of(cls, folder: Folder) -> "Archive":
        latest_first = sorted(folder.runs, key=folder.last_files.__getitem__, reverse=True)
        runs = [folder.runs[name] for name in latest_first]

        def first_tasks(run: str) -> list[Record | None]:
            point: Record = next(folder.read([*folder.points[run].values()][:1]), {"deals": []})
            tasks = (case["tasks"][0] for case in point["deals"])
            places = (folder.batches(task, False) or folder.batches(task, True) for task in tasks)
            return [next(folder.read(own[:1]), None) for own in places]

        return cls(folder.path, runs, folder.setups, first_tasks)

    def as_named(self, processor: Processor) -> Processor:
        """Gives a file of edges the path that it had when the folder's runs were made on it."""
        names = {
            run["device"]
            for run in self.runs
            if PureWindowsPath(run["device"]).name == PureWindowsPath(processor.name).name
            if run["device"] == processor.name or run.get("couplers") == couplers_id(processor)
        }
        is_known = not names or processor.name in names
        return processor if is_known else dataclasses.replace(processor, name=min(names))

    def setups_for(
        self, pipeline: "Pipeline", game: Playable, points: Points, variants: Variants
    ) -> Sequence[Setup]:
        """Returns a game's setups with the folder's circuits if it has any, and else compiles.

        Raises:
            InputError: If the folder has this run without its circuits, and today's are others.
        """
        lost = []
        for run, terms in self._runs_of(pipeline, game, points):
            try:
                setups = self._rebuilt(run, pipeline, game, variants)
            except LostFileError as error:
                lost.append((run, error))
                continue
            if game.has_compiled_values:
                setups = _with_values(setups, self.first_tasks(run["id"]), points)
            if _are_of(run, setups) and (not game.own_circuits or _play(setups, terms)):
                if game.own_circuits and "design" not in run:
                    notice_once(
                        f"Going on with the circuits that an earlier release left in {self.path}. "
                        "If you have changed the game's own since, give --recompile."
                    )
                return setups
        setups = pipeline.store.recognised(pipeline.compile(game, variants))
        for run, cause in [] if any(_are_of(run, setups) for run, _ in lost) else lost:
            if run["noise"].split(", latency ")[0] == pipeline.processor.noise_name:
                raise InputError(
                    f"{self.path} holds this run with other circuits than today's, and {cause}. "
                    "Give --recompile to start a new run beside it."
                )
        return setups

    def as_stored(self, summary: Record, setups: Sequence[Setup]) -> Record:
        """Gives a summary's numbers the last digits that they have in the same run's record."""
        for run in self.runs:
            if not _differences(run, summary) and _are_of(run, setups):
                return {n: run[n] if isinstance(v, float) else v for n, v in summary.items()}
        return summary

    def _runs_of(
        self, pipeline: "Pipeline", game: Playable, points: Points
    ) -> Iterator[tuple[Record, list[Term]]]:
        """Yields the runs of this game in this place, with the game's terms at a few points."""
        transformer = pipeline.transformer and transformer_name(pipeline.transformer)
        place = game.kind, pipeline.processor.name, pipeline.runner.name, transformer
        runs = [
            run
            for run in self.runs
            if (run["game_kind"], run["device"], run["sampler"], run.get("transformer")) == place
            if all(name in self.setups for names in run["setups"] for name in names)
        ]
        if not runs:
            return
        rows = np.unique(np.linspace(0, len(points) - 1, _POINTS_TO_CHECK).astype(int))
        terms = list(game.terms(points[rows]))
        summary, design = game.summary([0] * len(terms)), design_id(game)
        # Runs that differ only in their moves share tasks, such as the control's.
        runs.sort(key=lambda run: bool(_differences(run, summary)))
        for run in runs:
            is_same = _differences(run, summary) <= set(game.move_fields)
            if is_same and len(run["setups"]) == len(terms) and run.get("design", design) == design:
                yield run, terms

    def _rebuilt(
        self, run: Record, pipeline: "Pipeline", game: Playable, variants: Variants
    ) -> Sequence[Setup]:
        """Returns the setups that a run's circuits give now, or none if the device refuses them."""
        processor, transformer = pipeline.processor, pipeline.transformer
        records = [[self.setups[name] for name in names] for names in run["setups"]]
        # A transformer's name says nothing of its settings, so it is applied again.
        if transformer is not None and "compiled" not in run:
            raise LostFileError("an earlier release did not keep them as they were compiled")
        compiled = run.get("compiled") or [own[0]["circuit"] for own in records]
        stored = functools.cache(lambda name: self._model(name, processor))
        models: dict[str, dict[str, DeviceModel]] = {}
        for name, own in zip(compiled, records, strict=True):
            if name in models:
                continue
            if (source := stored(name)) is None:
                return []
            folded = {
                variant: stored(setup["circuit"])
                for variant, setup in zip(variant_names(run), own[1:], strict=True)
                if isinstance(variants.get(variant), Folding)
            }
            models[name] = models_of(source, processor, transformer, variants, folded)
        readouts = game.recorded_readouts([own[0] for own in records])
        cases = [(stored(name), models[name]) for name in compiled]
        setups = assemble(game, processor, pipeline.runner.name, cases, readouts)
        return pipeline.store.recognised(setups)

    def _model(self, name: str, processor: Processor) -> Any:
        """Returns a stored circuit's model, or None if the processor cannot run that circuit."""
        text = circuit_text(self.path, name)
        circuit = parsed_circuit(text)
        try:
            processor.validate(circuit)
        except ValueError:
            return None
        model = model_of(circuit, processor)
        if model.circuit_id != name:  # Cirq or SymPy now writes the same circuit in another way.
            model = DeviceModel(circuit, processor)
            model.circuit_json = text
        return model


def _differences(run: Record, summary: Mapping[str, Any]) -> set[str]:
    """Names the fields in which two games differ by more than rounding."""

    def agree(stored: Any, own: Any) -> bool:
        are_numbers = isinstance(stored, float) and isinstance(own, float)
        return abs(stored - own) < 1e-9 if are_numbers else content_id(stored) == content_id(own)

    names = (run.keys() | summary.keys()) - _NOT_THE_GAME
    return {name for name in names if not agree(run.get(name), summary.get(name))}


def _with_values(
    setups: Sequence[Setup], tasks: Sequence[Record | None], points: Points
) -> list[Setup]:
    """Gives each case the values with which it ran, but for those that the points set."""
    values: list[Record] = [task["params"] if task else {} for task in tasks] or [{}] * len(setups)
    return [
        dataclasses.replace(setup, values={n: own[n] for n in own if n not in points.columns})
        for setup, own in zip(setups, values, strict=False)
    ]


def _are_of(run: Record, setups: Sequence[Setup]) -> bool:
    """Whether some setups have a run's cases, circuits and noise."""
    return [setup.id(PLAIN) for setup in setups] == [names[0] for names in run["setups"]]


def _play(setups: Sequence[Setup], terms: Sequence[Term]) -> bool:
    """Whether circuits give, without noise, what the game's own do."""
    for setup, term in zip(setups, map(Setup.with_values, setups, terms), strict=True):
        model = setup.programs[PLAIN].model
        if not cirq.parameter_names(model.circuit) <= term.parameters.keys():
            return False
        shares = setup.readout._tally_(model.routed(term.parameters)).shares
        if not np.allclose(shares, term.ideal_shares(setup.readout), atol=_TOLERANCE):
            return False
    return True
