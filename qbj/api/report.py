"""`qbj report`: tables, plots and a page from recorded results, computing no circuit."""

import dataclasses
import itertools
from pathlib import Path

import pandas as pd

from qbj.api.play import GameResult, detail_for, game_result
from qbj.api.report_page import Background, background_of, describe_rules, page, section
from qbj.blackjack.comparison.result import Comparison, from_summary
from qbj.mitigation.methods import MitigationLike, read_mitigation, variants_of
from qbj.mitigation.postselection import Postselection
from qbj.mitigation.readout_correction import ReadoutCorrection
from qbj.pipeline.finished import Finished, batch_rows, finished_runs, is_blackjack
from qbj.records.folder import Folder
from qbj.reports.results import Tabular
from qbj.support.documents import OMITTED, Row
from qbj.support.errors import InputError, shown, truth
from qbj.support.files import FilePath, prepare_folder, write_file

_RUN_COLUMNS = ("device", "noise", "sampler", "encoding", "strategy", "extrapolated", "shots")


@dataclasses.dataclass(frozen=True)
class Report(Tabular):
    """Everything finished in a folder of records.

    Attributes:
        runs: One comparison for each rule set, device, noise, encoding, strategy and shot count.
        games: The same for the games that `play` has recorded.
    """

    runs: tuple[Comparison, ...]
    correct_readout: bool = dataclasses.field(metadata=OMITTED)
    discard_illegal: bool = dataclasses.field(metadata=OMITTED)
    games: tuple[GameResult, ...] = ()
    _backgrounds: tuple[Background, ...] = dataclasses.field(
        default=(), compare=False, metadata=OMITTED
    )

    def _document(self) -> Row:
        return {name: runs for name, runs in super()._document().items() if runs or name == "runs"}

    @property
    def _every_run(self) -> list[Comparison | GameResult]:
        return [*self.runs, *self.games]

    def _rows(self) -> list[Row]:
        rows = [
            {"run": number} | _run_columns(run) | row
            for number, run in enumerate(self._every_run, 1)
            for row in run._rows()
        ]
        # Runs may differ in their symbols, and a game has no control.
        names = dict.fromkeys(name for row in rows for name in row)
        return [{name: row.get(name) for name in names} for row in rows]

    def save(self, folder: FilePath) -> Path:
        """Writes `report.csv`, a plot for each run and `report.html`; returns the page's path."""
        folder = prepare_folder(folder)
        self.to_csv(folder / "report.csv")
        sections = [
            section(run, background, folder / f"report-{number}.png")
            for number, (run, background) in enumerate(
                zip(self._every_run, self._backgrounds or itertools.repeat(None), strict=False), 1
            )
        ]
        write_file(folder / "report.html", page(sections))
        return folder / "report.html"


def report(
    folder: FilePath,
    *,
    correct_readout: bool = True,
    discard_illegal: bool = True,
    mitigation: MitigationLike | None = None,
    by_deal: bool = False,
) -> Report:
    """Evaluates the records that `compare` or `play` wrote. `.save(folder)` writes the files.

    Args:
        folder: The folder of records.
        correct_readout: Whether blackjack's `mitigated` undoes each recorded readout error.
        discard_illegal: Whether it leaves out shots whose cards are impossible.
        mitigation: A list of `Mitigation` methods for every run, in place of those two flags and
            of the extrapolation that a run was recorded for.
        by_deal: Whether to list each point's `deals`.

    Returns:
        Every finished run.

    Raises:
        InputError: If the folder holds no records, or a damaged one, or if no run has the
            circuits that `mitigation` needs.

    Example:
        >>> _ = qbj.compare(encoding="strategy", device="line:2", gamma=1, out="records")
        >>> [run.device for run in qbj.report("records").runs]
        ['line:2']
    """
    by_deal = truth("by_deal", by_deal)
    methods = read_mitigation(mitigation, correct_readout, discard_illegal)
    finished = list(finished_runs(_open(folder), methods, as_recorded=mitigation is None))
    if not finished and (needed := variants_of(methods)):
        raise InputError(
            f"No finished run in {str(folder)!r} has the circuits {shown(list(needed))}. "
            "Run `compare` into that folder with the same mitigation first."
        )
    runs = [(_comparison(f, by_deal), f) for f in finished if is_blackjack(f.run.summary)]
    runs.sort(key=lambda pair: _order(pair[0]))
    games = [(_game(f), f) for f in finished if not is_blackjack(f.run.summary)]
    games.sort(key=lambda pair: (pair[0].game, pair[0].device, pair[0].shots or 0))
    return Report(
        tuple(run for run, _ in runs),
        correct_readout=any(isinstance(method, ReadoutCorrection) for method in methods),
        discard_illegal=any(isinstance(method, Postselection) for method in methods),
        games=tuple(game for game, _ in games),
        _backgrounds=(
            *itertools.starmap(background_of, runs),
            *itertools.starmap(background_of, games),
        ),
    )


def load_records(folder: FilePath) -> pd.DataFrame:
    """Reads a folder's raw results.

    Args:
        folder: The folder of records.

    Returns:
        One row for each batch of shots or exact distribution. The columns `counts` and
        `probabilities` hold dictionaries keyed by bit string, and `readout` the meaning of each
        legal string.

    Raises:
        InputError: If the folder holds no records, or a damaged one.

    Example:
        >>> _ = qbj.compare(encoding="strategy", device="line:2", gamma=0, shots=10, out="shots")
        >>> int(qbj.load_records("shots").shots.sum())
        160
    """
    rows = batch_rows(_open(folder))
    frame = pd.DataFrame(rows)
    return frame.astype({"shots": "Int64", "seed": "Int64"}) if rows else frame


def _open(path: FilePath) -> Folder:
    folder = Folder(path)
    if not folder.runs and not folder.every_batch():
        raise InputError(
            f"{str(path)!r} holds no records (*.jsonl). Write some with `qbj compare --out`, "
            "or with `qbj import` after an export."
        )
    return folder


def _comparison(finished: Finished, by_deal: bool) -> Comparison:
    points = finished.compare_points(by_deal)
    summary = finished.run.summary
    return from_summary(summary, finished.mitigation, shots=finished.shots, points=points)


def _game(finished: Finished) -> GameResult:
    summary = finished.run.summary
    detail = detail_for(summary)
    figures = finished.run.figures(finished.points.keys(), finished.mitigation, detail)
    return game_result(summary, finished.mitigation, finished.points, figures, shots=finished.shots)


def _order(run: Comparison) -> tuple[str, str, str, int]:
    return describe_rules(run.rules), run.device, run.encoding, run.shots or 0


def _run_columns(run: Comparison | GameResult) -> Row:
    game = (
        {"rules": describe_rules(run.rules)} if isinstance(run, Comparison) else {"game": run.game}
    )
    return game | {name: getattr(run, name) for name in _RUN_COLUMNS if hasattr(run, name)}
