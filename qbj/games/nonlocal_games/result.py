"""The result of a nonlocal game."""

import dataclasses
from collections.abc import Mapping
from typing import TYPE_CHECKING

import networkx as nx
import numpy as np

from qbj.games.nonlocal_games.bell_test import judge
from qbj.pipeline.run import Run
from qbj.pipeline.setups import PLAIN
from qbj.pipeline.totals import Figures, Prediction
from qbj.reports.results import Tabular
from qbj.reports.text import run_title
from qbj.support.documents import OMITTED, OPTIONAL, Row, as_rows
from qbj.support.files import FilePath

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from qbj.reports.figures import AxesLike


@dataclasses.dataclass(frozen=True)
class NonlocalPlace:
    """A nonlocal game at one place on a chip.

    Attributes:
        qubits: The names of its qubits, the first player's first.
        noisy: The chance of winning there, with nothing corrected and no shot left out.
        stderr: Its standard error: 0 if it is exact, and None if the shots are too few to tell.
        p_value: With shots, a bound on the chance that classical players score as high.
    """

    qubits: tuple[str, ...]
    noisy: float
    stderr: float | None
    p_value: float | None


@dataclasses.dataclass(frozen=True, kw_only=True)
class NonlocalResult(Tabular):
    """A nonlocal game on a device. Fields that are not listed are as in `NonlocalPlace`.

    Attributes:
        classical: The highest chance of winning without entanglement.
        quantum: That of the quantum strategy's circuits, without noise. For a game with no
            strategy, this is None, as are the device and its figures.
        noisy_stderr: Equals `stderr`, since nothing is mitigated.
        qubits: The number of qubits.
        placement: Their names, the first player's first.
        two_qubit_gates: The mean number in a round.
        questions: The number of sets of questions that were played.
        sampled: Whether those are a random sample of the game's; `stderr` then allows for that.
        shots: The fewest shots of any set of questions, or None for exact probabilities.
        seed: As in `Comparison`.
        versions: As in `Comparison`.
        classical_strategy: Each player's answer to each question, which reaches `classical`.
        predicted: As in a point of `compare`.
        pull: The same.
        places: With `map`, the game at every place, starting with `placement`.
    """

    game: str
    device: str | None = None
    noise: str | None = None
    sampler: str | None = None
    classical: float
    quantum: float | None = None
    noisy: float | None = None
    stderr: float | None = None
    noisy_stderr: float | None = None
    p_value: float | None = None
    qubits: int = 0
    placement: tuple[str, ...] = ()
    two_qubit_gates: float = 0
    questions: int
    sampled: bool = False
    shots: int | None = None
    seed: int | None = None
    versions: Mapping[str, str | None] | None = dataclasses.field(default=None, hash=False)
    classical_strategy: tuple[tuple[int, ...], ...]
    predicted: Prediction | None = None
    pull: float | None = dataclasses.field(default=None, metadata=OPTIONAL)
    places: tuple[NonlocalPlace, ...] | None = dataclasses.field(default=None, metadata=OPTIONAL)
    computed: int = dataclasses.field(default=0, metadata=OMITTED)
    _chip: nx.Graph = dataclasses.field(default_factory=nx.Graph, metadata=OMITTED, compare=False)

    @property
    def title(self) -> str:
        """Says what was played, and on what."""
        return run_title(self.game, self.device, self.sampler) if self.device else self.game

    def plot(self, path: FilePath | None = None, *, ax: "AxesLike" = None) -> "Figure":
        """Draws the map or, with none, the three chances; into `ax` and to `path` if given."""
        from qbj.games.nonlocal_games.plots import map_figure, score_figure
        from qbj.reports.figures import save_figure

        if self.places is None:
            chances = self.classical, self.quantum, self.noisy
            predicted = None if self.predicted is None else self.predicted.noisy
            figure = score_figure(*chances, self.stderr or 0.0, self.title, ax, predicted)
            return save_figure(figure, path)
        named = {str(qubit): qubit for qubit in self._chip}
        places = [[named[name] for name in place.qubits] for place in self.places]
        noisy = np.array([place.noisy for place in self.places])
        figure = map_figure(self._chip, places, noisy, self.classical, self.title, ax)
        return save_figure(figure, path)

    def _rows(self) -> list[Row]:
        facts = {name: getattr(self, name) for name in ("game", "device", "classical", "quantum")}
        if self.noisy is None:
            return [facts]
        own = NonlocalPlace(self.placement, self.noisy, self.stderr, self.p_value)
        return [facts | row for row in as_rows(self.places or [own])]


def place_of(run: Run, figures: Figures) -> NonlocalPlace:
    """Takes a run's figures with the detail `bell_test.scores`."""
    qubits = (name.removeprefix("!") for name in run.setups[0].programs[PLAIN].bit_names)
    noisy = min(float(figures.noisy[0]), 1.0)  # The weights may sum to a hair over 1.
    return NonlocalPlace(tuple(qubits), noisy, *judge(run.summary, figures))


def nonlocal_result(run: Run, figures: Figures) -> NonlocalResult:
    """Takes the same figures as `place_of`."""
    own = place_of(run, figures)
    return NonlocalResult(
        **run.facts(NonlocalResult, figures.shots),
        **run.predicted_alone(figures),
        quantum=round(float(figures.ideal[0]), 12),
        noisy=own.noisy,
        stderr=own.stderr,
        noisy_stderr=own.stderr,
        p_value=own.p_value,
        qubits=len(own.qubits),
        placement=own.qubits,
        questions=len(run.setups),
        classical_strategy=tuple(map(tuple, run.about["classical_strategy"])),
    )
