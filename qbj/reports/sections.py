"""What a report shows of each run, whatever its game."""

import abc
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from qbj.reports.page import Section
from qbj.reports.results import Tabular
from qbj.reports.text import TextTable
from qbj.support.files import FilePath

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from qbj.pipeline.recorded import RecordedRun


class RunResult(Tabular, abc.ABC):
    """The result of one run, with a row for each point."""

    _last: ClassVar[tuple[str, ...]] = (
        "noisy_stderr",
        "entangler",
        "coin_cards",
        "predicted_",
        "pull",
    )

    device: str
    noise: str
    sampler: str | None
    mitigation: tuple[str, ...]
    two_qubit_gates: float
    max_two_qubit_gates: int
    shots: int | None
    points: tuple[Any, ...]

    @property
    @abc.abstractmethod
    def title(self) -> str:
        """Says what was played, and on what."""

    @abc.abstractmethod
    def plot(self, path: FilePath | None = None) -> "Figure":
        """Draws the figures."""

    @abc.abstractmethod
    def _played(self) -> dict[str, str]:
        """Names the game, as the first columns of a report's table."""

    @abc.abstractmethod
    def _point_table(self) -> TextTable:
        """Writes the points."""

    def _verdict(self) -> list[str]:
        """Says what the run shows."""
        return []

    def _further_tables(self, on_page: bool = False) -> dict[str, TextTable]:
        """Writes whatever else it holds, by caption. A page has room for more than a terminal."""
        return {}


def recorded_facts(run: "RecordedRun") -> dict[str, str]:
    """Says when, with what and on which qubits a run was made."""
    batches = run.provenance()
    dates = sorted(batch["date"][:16].replace("T", " ") for batch in batches)
    versions = {f"{name} {each}" for b in batches for name, each in b["versions"].items() if each}
    programs = {program for setup in run.setups for program in setup.programs.values()}
    names = {name.removeprefix("!") for program in programs for name in program.bit_names}
    ordered = sorted(names, key=lambda name: ([*map(int, re.findall(r"\d+", name))], name))
    zero, one = np.concatenate([program.readout_errors for program in programs]).T
    return {
        "Collected (UTC)": " to ".join(dict.fromkeys([dates[0], dates[-1]])),
        "Versions": ", ".join(sorted(versions)),
        "Qubits used": f"{len(names)}: {' '.join(ordered)}" if names else "see the circuit files",
        "The model's readout errors": f"0 read as 1: {zero.min():.2%} to {zero.max():.2%}; "
        f"1 read as 0: {one.min():.2%} to {one.max():.2%}",
    }


def section(result: RunResult, recorded: dict[str, str], plot: Path) -> Section:
    """Saves a run's plot, and returns its part of the page."""
    facts = {name.capitalize(): value for name, value in result._played().items()}
    if verdict := result._verdict():
        facts["Result"] = ". ".join(line.rstrip(".") for line in verdict)
    gates = f"mean {result.two_qubit_gates:.1f}, at most {result.max_two_qubit_gates}"
    facts |= {
        "Circuits run by": result.sampler or "a simulation of the noise model, not hardware",
        "Noise model": result.noise,
        "Mitigation": ", ".join(result.mitigation) or "none",
        "Two-qubit gates": gates,
    }
    result.plot(plot)
    tables = {"Points": result._point_table()} | result._further_tables(on_page=True)
    return Section(result.title.replace("\n", "; "), facts | recorded, plot.read_bytes(), tables)
