"""Finds what is finished in a folder of records."""

import dataclasses
from collections import defaultdict
from collections.abc import Iterator, Sequence

from qbj.blackjack.comparison.by_deal import deal_detail
from qbj.blackjack.comparison.gains import compare_points
from qbj.blackjack.comparison.rows import ComparePoint
from qbj.blackjack.comparison.schedule import Schedule, control_label, controls_of, witnesses_of
from qbj.blackjack.exact.rules import Rules
from qbj.devices.noise_sources import SOURCES
from qbj.games.nonlocal_games.bell_test import is_nonlocal
from qbj.mitigation.base import Mitigation
from qbj.mitigation.extrapolation import Extrapolation
from qbj.mitigation.methods import variants_of
from qbj.mitigation.readout_correction import ReadoutCorrection
from qbj.pipeline.readout_calibration import READOUT_CALIBRATION
from qbj.pipeline.recorded import RecordedRun, variant_names
from qbj.pipeline.totals import Figures
from qbj.records.folder import Folder
from qbj.records.lines import Record
from qbj.support.points import PointKey, Points, Rows
from qbj.support.progress import notice

_SETUP_COLUMNS = ("rules", "deal", "device", "sampler", "circuit", "noise", "readout")
_BATCH_COLUMNS = (
    "gamma",
    "theta",
    "move",
    "shots",
    "counts",
    "probabilities",
    "seed",
    "date",
    "versions",
    "params",
)


@dataclasses.dataclass(frozen=True, eq=False)
class Finished:
    """The points of a run that are finished and have one number of shots.

    Attributes:
        points: Those that were asked for, in ascending order.
        shots: The fewest shots of any task at each, or None for exact probabilities.
    """

    run: RecordedRun
    points: Points
    shots: int | None
    mitigation: Sequence[Mitigation]

    def compare_points(self, by_deal: bool, rows: Rows = slice(None)) -> tuple[ComparePoint, ...]:
        """Returns some of blackjack's rows, with a witness and a budget if all of them have one."""
        asked, summary = self.points[rows], self.run.summary
        label = _control_label(summary)
        has_control = self._are_finished(controls_of(asked, label))
        has_witness = all(map(self._are_finished, witnesses_of(asked)))
        schedule = Schedule.of(asked, label if has_control else "", has_witness)
        detail = deal_detail if by_deal or has_witness else None
        return compare_points(
            Rules(**summary["rules"]),
            schedule,
            self.run.figures(schedule.points.keys(), self.mitigation, detail),
            by_deal=by_deal,
            budget=self._budget(asked.keys()),
            has_control=has_control,
        )

    def _are_finished(self, points: Points) -> bool:
        return all(key in self.run.shots for key in points.keys())  # noqa: SIM118

    def _budget(self, keys: list[PointKey]) -> dict[str, Figures]:
        folder = self.run.folder
        parts = {
            run["source"]: RecordedRun(folder, run["id"], exact=True)
            for run in folder.runs.values()
            if run.get("budget_of") == self.run.summary["id"]
        }
        if not all(name in parts and parts[name].shots.keys() >= set(keys) for name in SOURCES):
            return {}
        return {name: parts[name].figures(keys, self.mitigation) for name in SOURCES}


def is_blackjack(run: Record) -> bool:
    return "game" not in run


def finished_runs(
    folder: Folder, mitigation: Sequence[Mitigation], as_recorded: bool
) -> Iterator[Finished]:
    """Yields every finished part of every run.

    Args:
        folder: The records.
        mitigation: The methods to apply. A run that lacks their circuits is left out.
        as_recorded: Whether blackjack is also extrapolated through whatever folded circuits it
            has, and other games are not mitigated, as `compare` and `play` do by default. Imported
            counts are still corrected with the readout errors measured beside them, unless the
            game is nonlocal: a corrected chance of winning would prove nothing.
    """
    for run_id, summary in sorted(folder.runs.items()):
        if summary.get("game") == READOUT_CALIBRATION or "budget_of" in summary:
            continue  # It is a part of another run.
        methods, recorded = list(mitigation), variant_names(summary)
        if as_recorded:
            extrapolation = Extrapolation.of_variants(recorded)
            if not is_blackjack(summary):
                corrections = [each for each in methods if isinstance(each, ReadoutCorrection)]
                is_corrected = summary.get("imported") and not is_nonlocal(summary)
                methods = [*corrections] if is_corrected else []
            methods += [extrapolation] if extrapolation else []
        if lacking := [name for name in variants_of(methods) if name not in recorded]:
            notice(f"Left out a run on {summary['device']} with no circuits for {lacking[0]!r}.")
        else:
            yield from _finished(folder, run_id, methods)


def batch_rows(folder: Folder) -> list[Record]:
    """Returns each batch with what its setup and its run say of it."""
    encodings = {
        setup: run.get("encoding")
        for run in folder.runs.values()
        for setups in run["setups"]
        for setup in setups
    }
    of_program = {setup["program"]: setup for setup in folder.setups.values()}
    rows = []
    for batch in folder.read(folder.every_batch()):
        setup = of_program.get(batch["setup"], {})
        encoding = encodings.get(setup.get("id"))
        if setup.get("id") != batch["setup"]:  # Many deals share these shots.
            setup = setup | {"deal": None, "case": None, "readout": None}
        rows.append(
            {"task": batch["task"], "batch": batch["id"], "encoding": encoding}
            | {name: setup.get(name) for name in _SETUP_COLUMNS}
            | {name: batch.get(name) for name in _BATCH_COLUMNS}
            | {name: setup.get(name) for name in ("game", "case")}
            | {name: batch.get(name) for name in ("job_id", "program_id", "snapshot", "config")}
        )
    return rows


def _finished(folder: Folder, run_id: str, mitigation: Sequence[Mitigation]) -> Iterator[Finished]:
    asked = folder.asked[run_id]
    unfinished = set(asked)
    is_imported = folder.runs[run_id].get("imported", False)
    for exact in (True, False):
        run = RecordedRun(folder, run_id, exact)
        by_shots: dict[int | None, list[PointKey]] = defaultdict(list)
        for key in _with_controls(run, sorted(asked & run.shots.keys(), key=_by_angles)):
            by_shots[run.shots[key]].append(key)
            unfinished.discard(key)
        if is_imported and len(by_shots) > 1:  # Their shots may differ at every point.
            together = sorted((key for keys in by_shots.values() for key in keys), key=_by_angles)
            by_shots = {min(shots or 0 for shots in by_shots): together}
        for shots, keys in by_shots.items():
            yield Finished(run, run.points(keys), shots, mitigation)
    if unfinished and is_imported:
        notice(
            f"Left out {len(unfinished):,} unfinished points from {run.summary['sampler']}. Each "
            "needs the counts of all its circuits, its control's and the readout circuits'. "
            "The same `qbj export` writes those that are missing."
        )
    elif unfinished:
        notice(
            f"Left out {len(unfinished):,} unfinished points of a run on "
            f"{folder.runs[run_id]['device']}. Run its command again to finish them."
        )


def _with_controls(run: RecordedRun, keys: list[PointKey]) -> list[PointKey]:
    """A point of blackjack is finished only along with its classical control."""
    if not (keys and is_blackjack(run.summary)):
        return keys
    points = run.points(keys)
    controls = controls_of(points, _control_label(run.summary)).keys()
    # Format 1 has a fixed move at γ = 0 in place of the best classical play. It opens with none.
    is_old = run.summary.get("format_version") == 1
    stand_ins = controls_of(points, "").keys() if is_old else controls
    return [
        key
        for key, control, stand_in in zip(keys, controls, stand_ins, strict=True)
        if control in run.shots or stand_in in run.shots
    ]


def _control_label(summary: Record) -> str:
    return control_label(summary["strategy"], "dealer_move" in summary)


def _by_angles(key: PointKey) -> list[float]:
    values = dict(key[1])
    return [values.get("gamma", 0.0), values.get("theta", 0.0), *values.values()]
