"""What `report.html` says of each run."""

import dataclasses
import json
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from qbj.api.play import GameResult
from qbj.blackjack.comparison.result import Comparison, focus_of
from qbj.blackjack.comparison.rows import ComparePoint
from qbj.blackjack.comparison.text import budget_table, deal_table, text_rows, verdict
from qbj.blackjack.exact.rules import Rules
from qbj.pipeline.finished import Finished
from qbj.records.lines import Record
from qbj.reports.page import Section, render_page
from qbj.reports.results import rules_name
from qbj.support.points import describe_point

_LEAD = "Figures come from the records alone. A ? is an error that too few shots leave unknown."
_GLOSSARY = {
    "ideal": "The exact expectation, in units of the initial bet.",
    "routed": "The compiled circuits without noise.",
    "noisy": "Under noise, with an illegal shot as a void hand.",
    "dead_chip": "What noisy would be if every bit were a fair coin.",
    "mitigated": "After the mitigation named for the run.",
    "stderr": "The standard error of the mitigated value; 0 for exact probabilities.",
    "tvd": "The total variation distance between the noisy and the ideal bit strings.",
    "discarded": "The share of shots whose cards cannot follow from their strategy bits.",
    "deal_error": "The mean of |mitigated − ideal|, taken deal by deal.",
    "tvd_floor, deal_error_floor": "What a perfect chip would show with as many shots.",
    "gain": "The mitigated value less that of the best classical play under the same noise.",
    "on_chip": "The share of rounds that are played on the chip.",
    "witness": "The mean chance that I, X, Y, Z give the bits 01, 11, 00, 10; at most 1/2 without "
    "entanglement.",
}


@dataclasses.dataclass(frozen=True)
class Background:
    """What a run's records hold beyond its figures.

    Attributes:
        facts: When, with what and on which qubits it was run.
        focus: One point of a comparison, with its deals.
    """

    facts: dict[str, str]
    focus: ComparePoint | None


def background_of(run: Comparison | GameResult, finished: Finished) -> Background:
    focus, row = None, len(run.points) - 1
    if isinstance(run, Comparison):
        row = run.points.index(focus_of(run))
        (focus,) = finished.compare_points(by_deal=True, rows=slice(row, row + 1))
    batches = finished.run.provenance(finished.points.keys())
    dates = sorted(batch["date"] for batch in batches)
    versions = {f"{name} {each}" for b in batches for name, each in b["versions"].items() if each}
    facts = {
        "Collected (UTC)": " to ".join(dict.fromkeys([dates[0][:16], dates[-1][:16]])).replace(
            "T", " "
        ),
        "Versions": ", ".join(sorted(versions)),
    }
    return Background(facts | _qubit_facts(setups[0] for setups in finished.run.setups), focus)


def section(run: Comparison | GameResult, background: Background | None, plot: Path) -> Section:
    """Saves a run's plot, and returns its part of the page."""
    facts, tables = {}, {"Points": text_rows(run)}
    if isinstance(run, Comparison):
        facts = {
            "Rules": describe_rules(run.rules),
            "Result": ". ".join(line.rstrip(".") for line in verdict(run)),
        }
        focus = focus_of(run)
        if focus.budget:
            tables[f"Each error alone, at {describe_point(focus.params)}"] = budget_table(focus)
        if background and background.focus:
            tables[f"The deals at {describe_point(focus.params)}"] = deal_table(background.focus)
    facts |= {
        "Circuits run by": run.sampler or "a simulation of the noise model, not hardware",
        "Noise model": run.noise,
        "Mitigation": ", ".join(run.mitigation) or "none",
        "Two-qubit gates": f"mean {run.two_qubit_gates:.1f}, at most {run.max_two_qubit_gates}",
    }
    run.plot(plot)
    return Section(
        run.title.replace("\n", "; "),
        facts | (background.facts if background else {}),
        plot.read_bytes(),
        tables,
    )


def page(sections: Sequence[Section]) -> str:
    return render_page("qbj report", _LEAD, sections, _GLOSSARY)


def describe_rules(rules: Rules) -> str:
    name = rules_name(rules)
    return json.dumps(rules.to_dict()) if name == "custom rules" else name


def _qubit_facts(setups: Iterable[Record]) -> dict[str, str]:
    names: set[str] = set()
    errors: set[tuple[float, ...]] = set()
    for setup in setups:
        names.update(name.removeprefix("!") for name in setup["qubits"] or ())
        errors.update(map(tuple, setup["misreads"]))
    zero, one = np.array(sorted(errors)).T
    ordered = sorted(names, key=lambda name: ([*map(int, re.findall(r"\d+", name))], name))
    return {
        "Qubits used": f"{len(names)}: {' '.join(ordered)}" if names else "see the circuit files",
        "The model's readout errors": f"0 read as 1: {zero.min():.2%} to {zero.max():.2%}; "
        f"1 read as 0: {one.min():.2%} to {one.max():.2%}",
    }
