"""A run, as a game sees it when it makes its result."""

import abc
import contextlib
import dataclasses
from collections.abc import Generator, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from qbj.mitigation.base import Mitigation
from qbj.pipeline.analysis import Analysis
from qbj.pipeline.measured_readout import MeasuredReadout
from qbj.pipeline.recording import provenance
from qbj.pipeline.setups import Setup
from qbj.pipeline.sheets import Sheet
from qbj.pipeline.store import Store
from qbj.pipeline.totals import Detail, Figures, Prediction, weigh
from qbj.support.documents import as_json, from_columns
from qbj.support.points import Points

# One for the means, and one each for the errors of the raw and the mitigated figure.
_PASSES = 3


class Run(abc.ABC):
    """One game on one device with one set of options, whether it is under way or in records.

    Attributes:
        summary: JSON fields that hold for all points. With the setups, they identify the run.
        about: What else its game needs to know of it; empty in records of formats 1 and 2.
        points: The points at which it has results, or will; each once.
        asked: Those that are wanted for their own sake, in the order in which they are shown.
        has_shots: False if it is a run of exact probabilities.
        readout_run: The run that measures its readout errors, if they are measured.
        budget: The same circuits under each source of error alone, if that was asked for.
    """

    summary: Mapping[str, Any]
    about: Mapping[str, Any]
    setups: Sequence[Setup]
    points: Points
    asked: Points
    mitigation: Sequence[Mitigation]
    has_shots: bool
    store: Store
    readout_run: "Run | None"
    budget: "Mapping[str, Run]"

    def has(self, points: Points) -> np.ndarray:
        """Marks those of some points that are among the run's."""
        _, places = Points.joined([self.points, points]).distinct()
        return places[len(self.points) :] < len(self.points)

    def figures(self, points: Points, detail: Detail | None = None) -> Figures:
        """Returns the figures at some points, once the store holds their results."""
        readout = None
        if self.readout_run is not None:
            for sheet in self.readout_run.sheets(self.readout_run.points):
                readout = MeasuredReadout(sheet, self.readout_run.store)
        analysis = Analysis(self.store, self.mitigation, readout)
        distinct, places = points.distinct()
        with contextlib.closing(self.sheets(distinct, detail is not None)) as sheets:
            parts = [weigh(analysis.of(sheet), len(sheet.points), detail) for sheet in sheets]
        return Figures.joined(parts)[places]

    @property
    def prediction(self) -> "Run | None":
        """For a sampler's run, the same on the model of its calibration, if there is one."""
        return None

    def predicted(self, points: Points, figures: Figures) -> dict[str, Any]:
        """Returns the columns `predicted` and `pull` for the figures at some points."""
        if self.prediction is None:
            return {}
        model = self.prediction.figures(points)
        columns = {f.name: getattr(model, f.name) for f in dataclasses.fields(Prediction)}
        error = np.where(figures.noisy_stderr > 0, figures.noisy_stderr, np.nan)
        pull = (figures.noisy - model.noisy) / error
        return {"predicted": from_columns(Prediction, **columns), "pull": pull}

    def predicted_alone(self, figures: Figures) -> dict[str, Any]:
        """Returns `predicted` and `pull` as fields, for a game with one point."""
        columns = self.predicted(self.asked, figures)
        return columns and {
            "predicted": columns["predicted"][0],
            "pull": as_json(columns["pull"][0]),
        }

    def facts(self, result: type, shots: np.ndarray) -> dict[str, Any]:
        """Returns those fields of a result's dataclass that any run can fill in, after `figures`.

        Args:
            result: The dataclass.
            shots: The shots at each point that is shown.
        """
        facts = {
            "mitigation": tuple(method.name for method in self.mitigation),
            "measured_readout": self.readout_run is not None,
            "shots": int(shots.min()) if self.has_shots and len(shots) else None,
            "computed": self.effort["computed"],
            "seed": self.store.origins.seed if (seed := self.effort["seed"]) is None else seed,
            "versions": self.store.origins.versions or dict(provenance()["versions"]),
        }
        names = {field.name for field in dataclasses.fields(result)}
        return {n: value for n, value in {**self.summary, **facts}.items() if n in names}

    @property
    def effort(self) -> dict[str, Any]:
        """The tasks `computed` by this call, and the `seed` of the shots that it drew."""
        return {"computed": 0, "seed": None}

    def planned_sheets(self, points: Points) -> Iterator[Sheet]:
        """Yields sheets whose terms have their parameters, and runs nothing."""
        return self.sheets(points, with_parameters=True)

    def _scoring_work(self, sheet: Sheet) -> float:
        """Counts the shots that a sheet's cases share, once for each pass over them."""
        shared = [t for t in sheet.tasks.values() if t.program.is_shared and not t.is_exact]
        return _PASSES * sum(np.maximum(self.store.held(t), t.shots or 0).sum() for t in shared)

    @abc.abstractmethod
    def sheets(self, points: Points, with_parameters: bool = False) -> Generator[Sheet, None, None]:
        """Yields distinct points in order, a sheet at a time, with its results in the store.

        Args:
            points: The points.
            with_parameters: Whether the terms must have their parameters, which are slow to read.
        """
