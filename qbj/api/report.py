"""`qbj report`: tables, plots and a page from recorded results, computing no circuit."""

import dataclasses
import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from qbj.api.comparison import Comparison, from_summary, text_rows
from qbj.api.results import Tabular, rules_name
from qbj.blackjack.rules import Rules
from qbj.plots.page import Section, render_page
from qbj.runs.analysis import RecordedRun
from qbj.runs.estimates import Mitigation
from qbj.runs.store import Store
from qbj.support.errors import InputError
from qbj.support.files import FilePath, prepare_folder, write_file
from qbj.support.progress import notice

_GLOSSARY = {
    "ideal": "The exact expectation, in units of the initial bet.",
    "routed": "The compiled circuits without noise.",
    "noisy": "Under noise, with an illegal shot as a void hand.",
    "mitigated": "After the mitigation named at the top of this page.",
    "stderr": "The standard error of the mitigated value.",
    "tvd": "The total variation distance between the noisy and the ideal bit strings.",
    "discarded": "The share of shots whose cards cannot follow from their strategy bits.",
    "deal_error": "The mean of |mitigated − ideal|, taken deal by deal.",
    "gain": "The mitigated value less that of the classical game (γ = 0) under the same noise.",
}
_RUN_COLUMNS = ("device", "noise", "sampler", "encoding", "strategy", "extrapolated", "shots")


@dataclasses.dataclass(frozen=True)
class Report(Tabular):
    """Everything finished in a folder of records.

    Attributes:
        runs: One comparison for each rule set, device, noise, encoding, strategy and shot count.
    """

    runs: tuple[Comparison, ...]
    correct_readout: bool
    discard_illegal: bool

    def _rows(self) -> list[dict[str, Any]]:
        return [
            {"run": number, "rules": _describe(run.rules)}
            | {name: getattr(run, name) for name in _RUN_COLUMNS}
            | row
            for number, run in enumerate(self.runs, 1)
            for row in run.to_dict()["points"]
        ]

    def to_dict(self) -> dict[str, Any]:
        return {"runs": [run.to_dict() for run in self.runs]}

    def save(self, folder: FilePath) -> Path:
        """Writes `report.csv`, a plot for each run and `report.html`; returns the page's path."""
        folder = prepare_folder(folder)
        self.to_csv(folder / "report.csv")
        sections = []
        for number, run in enumerate(self.runs, 1):
            plot = folder / f"report-{number}.png"
            run.plot(plot)
            title = f"{run.title}, {run.shots:,} shots" if run.shots else f"{run.title}, exact"
            sections.append(Section(title, _facts(run), plot.read_bytes(), text_rows(run)))
        lead = (
            f"Readout error is {'' if self.correct_readout else 'not '}corrected, and illegal "
            f"shots are {'discarded' if self.discard_illegal else 'void hands'}."
        )
        write_file(folder / "report.html", render_page("qbj report", lead, sections, _GLOSSARY))
        return folder / "report.html"


def report(
    folder: FilePath, *, correct_readout: bool = True, discard_illegal: bool = True
) -> Report:
    """Evaluates the records that `compare(out=folder)` wrote. `.save(folder)` writes the files.

    Args:
        folder: The folder of records.
        correct_readout: Whether `mitigated` undoes each qubit's recorded readout error.
        discard_illegal: Whether `mitigated` leaves out shots whose cards are impossible.
    """
    store, mitigation = _open(folder), Mitigation(correct_readout, discard_illegal)
    runs = [run for run_id in sorted(store.runs) for run in _comparisons(store, run_id, mitigation)]
    runs.sort(key=lambda run: (_describe(run.rules), run.device, run.encoding, run.shots or 0))
    return Report(tuple(runs), correct_readout, discard_illegal)


def load_records(folder: FilePath) -> pd.DataFrame:
    """Returns a folder's raw results, one row for each batch of shots or exact distribution.

    The columns `counts` and `probabilities` hold dictionaries keyed by bit string, and `readout`
    the meaning of each legal string.
    """
    store, rows = _open(folder), []
    encodings = {s: r["encoding"] for r in store.runs.values() for ids in r["setups"] for s in ids}
    for batch in store.read(store.every_batch()):
        setup = store.setups.get(batch["setup"], {})
        names = "rules", "deal", "device", "sampler", "circuit", "noise", "readout"
        own = (
            "gamma",
            "theta",
            "move",
            "shots",
            "counts",
            "probabilities",
            "seed",
            "date",
            "versions",
        )
        rows.append(
            {"task": batch["task"], "batch": batch["id"], "encoding": encodings.get(batch["setup"])}
            | {name: setup.get(name) for name in names}
            | {name: batch.get(name) for name in own}
        )
    frame = pd.DataFrame(rows)
    return frame.astype({"shots": "Int64", "seed": "Int64"}) if rows else frame


def _open(folder: FilePath) -> Store:
    store = Store(folder)
    if not store.runs and not store.every_batch():
        raise InputError(
            f"{str(folder)!r} holds no records (*.jsonl). Write some with `qbj compare --out`."
        )
    return store


def _comparisons(store: Store, run_id: str, mitigation: Mitigation) -> Iterator[Comparison]:
    summary, asked = store.runs[run_id], store.asked[run_id]
    unfinished = set(asked)
    for exact in (True, False):
        run, by_shots = RecordedRun(store, run_id, exact), defaultdict(set)
        for key in asked & run.shots.keys():
            by_shots[run.shots[key]].add(key)
            unfinished.discard(key)
        for shots, keys in by_shots.items():
            yield from_summary(summary, shots=shots, points=run.points(keys, mitigation))
    if unfinished:
        notice(
            f"Left out {len(unfinished):,} unfinished points of a run on {summary['device']}. "
            "Run its `qbj compare` again to finish them."
        )


def _describe(rules: Rules) -> str:
    name = rules_name(rules)
    return json.dumps(rules.to_dict()) if name == "custom rules" else name


def _facts(run: Comparison) -> dict[str, str]:
    return {
        "Rules": _describe(run.rules),
        "Circuits run by": run.sampler or "a simulation of the noise model, not hardware",
        "Noise model": run.noise,
        "Move": run.strategy,
        "Extrapolated to zero noise": "yes" if run.extrapolated else "no",
        "Two-qubit gates": f"mean {run.two_qubit_gates:.1f}, at most {run.max_two_qubit_gates}",
    }
