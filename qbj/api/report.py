"""`qbj report`: tables, plots and a page from recorded results."""

import base64
import dataclasses
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qbj.api.kinds import game_of, read_readout
from qbj.api.records import open_folder
from qbj.mitigation.methods import MitigationLike, read_mitigation, variants_of
from qbj.pipeline.recorded import RecordedRun, finished_runs
from qbj.reports.page import render_page
from qbj.reports.results import Tabular
from qbj.reports.sections import RunResult, recorded_facts, section
from qbj.support.documents import OMITTED, Row
from qbj.support.errors import InputError, shown, truth
from qbj.support.files import FilePath, prepare_folder, write_own_files

if TYPE_CHECKING:
    from qbj.blackjack.comparison.result import Comparison
    from qbj.games.result import GameResult

_RUN_COLUMNS = ("device", "noise", "sampler", "encoding", "strategy", "extrapolated", "shots")
_LEAD = "Figures come from the records alone. A ? is an error that too few shots leave unknown."
_GLOSSARY = {
    "ideal": "The exact expectation, in units of the initial bet.",
    "routed": "The compiled circuits without noise.",
    "noisy": "Under noise, with an illegal shot as a void hand.",
    "noisy_stderr": "Its standard error.",
    "dead_chip": "What noisy would be if every bit were a fair coin.",
    "mitigated": "After the mitigation named for the run.",
    "stderr": "The standard error of the mitigated value; 0 for exact probabilities.",
    "coin_cards": "What mitigated would be with perfect strategy bits and coins for card bits.",
    "tvd": "The total variation distance between the noisy and the ideal bit strings.",
    "discarded": "The share of shots whose cards cannot follow from their strategy bits.",
    "deal_error": "The mean of |mitigated − ideal|, taken deal by deal.",
    "tvd_floor, deal_error_floor": "What a perfect chip would show with as many shots.",
    "gain": "The mitigated value less that of the best classical play under the same noise.",
    "pull": "How many standard errors noisy is above what the machine's calibration predicts.",
    "on_chip": "The share of rounds that are played on the chip.",
    "witness": "The mean chance that I, X, Y, Z give the bits 01, 11, 00, 10; at most 1/2 without "
    "entanglement.",
}


@dataclasses.dataclass(frozen=True)
class Report(Tabular):
    """Everything finished in a folder of records.

    Attributes:
        runs: One comparison for each rule set, device, noise, encoding and strategy, with exact
            results and shots apart.
        games: The same for every other game.
    """

    _last = RunResult._last

    runs: "tuple[Comparison, ...]"
    games: "tuple[GameResult, ...]"
    _facts: tuple[dict[str, str], ...] = dataclasses.field(compare=False, metadata=OMITTED)

    def _document(self) -> Row:
        return {name: runs for name, runs in super()._document().items() if runs or name == "runs"}

    @property
    def _every_run(self) -> list[RunResult]:
        return [*self.runs, *self.games]

    def _rows(self) -> list[Row]:
        rows = [
            {"run": number}
            | run._played()
            | {name: getattr(run, name) for name in _RUN_COLUMNS if hasattr(run, name)}
            | row
            for number, run in enumerate(self._every_run, 1)
            for row in run._rows()
        ]
        # Runs may differ in their symbols, and a game has no control.
        names = dict.fromkeys(name for row in rows for name in row)
        return [{name: row.get(name) for name in names} for row in rows]

    def save(self, folder: FilePath) -> Path:
        """Writes `report.csv`, a plot for each run and `report.html`; returns the page's path.

        Raises:
            InputError: If one of these files is there, and is not as qbj wrote it.
        """
        folder = prepare_folder(folder)
        with tempfile.TemporaryDirectory() as drafts:
            self.to_csv(Path(drafts, "report.csv"))
            runs = zip(self._every_run, self._facts, strict=False)
            sections = [
                section(run, facts, Path(drafts, f"report-{number}.png"))
                for number, (run, facts) in enumerate(runs, 1)
            ]
            files = {path.name: path.read_bytes() for path in sorted(Path(drafts).iterdir())}
        files["report.html"] = render_page("qbj report", _LEAD, sections, _GLOSSARY).encode()
        write_own_files(folder, files, _is_of_older_report)
        return folder / "report.html"


def report(
    folder: FilePath,
    *,
    correct_readout: bool = True,
    discard_illegal: bool = True,
    mitigation: MitigationLike | None = None,
    by_deal: bool = False,
) -> Report:
    """Evaluates the records of any runs or imports. `.save(folder)` writes the files.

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
    finished = list(
        finished_runs(open_folder(folder), methods, mitigation is None, game_of, read_readout)
    )
    if not finished and (needed := variants_of(methods)):
        raise InputError(
            f"No finished run in {str(folder)!r} has the circuits {shown(list(needed))}. "
            "Run `compare` into that folder with the same mitigation first."
        )
    pairs = sorted(((run.game.result(run, by_deal), run) for run in finished), key=_order)
    runs = [result for result, run in pairs if run.game.kind == "blackjack"]
    return Report(
        tuple(runs),
        games=tuple(result for result, _ in pairs[len(runs) :]),
        _facts=tuple(recorded_facts(run) for _, run in pairs),
    )


def _is_of_older_report(path: Path) -> bool:
    """Knows the files of a report that left no list of them by its page."""
    page = path.with_name("report.html")
    text = page.read_bytes() if page.is_file() else b""
    if b"<title>qbj report</title>" not in text:
        return False
    if path.suffix == ".png":
        return base64.b64encode(path.read_bytes()) in text
    return path == page or path.read_bytes().startswith((b"run,rules,", b"run,game,", b"\n"))


def _order(pair: tuple[RunResult, RecordedRun]) -> tuple[Any, ...]:
    result, run = pair
    name = *result._played().values(), result.device, run.summary.get("encoding")
    return run.game.kind != "blackjack", *map(str, name), result.shots or 0
