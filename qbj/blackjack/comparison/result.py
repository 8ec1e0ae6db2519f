"""The result of `compare`, and of each run in a `report`."""

import dataclasses
import json
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from qbj.blackjack.comparison import text
from qbj.blackjack.comparison.by_deal import deal_detail
from qbj.blackjack.comparison.controls import ComparedPoints, Controls
from qbj.blackjack.comparison.gains import compare_points
from qbj.blackjack.comparison.rows import ComparePoint
from qbj.blackjack.exact.protocol import ANOTHER_GAME
from qbj.blackjack.exact.rules import Rules, rules_name
from qbj.blackjack.gates.entangler import PAPER, Entangler
from qbj.mitigation.extrapolation import Extrapolation
from qbj.pipeline.run import Run
from qbj.pipeline.setups import PLAIN
from qbj.reports.predictions import prediction_tables
from qbj.reports.sections import RunResult
from qbj.reports.text import TextTable, run_title, shots_text
from qbj.support.documents import OMITTED, OPTIONAL, Row
from qbj.support.files import FilePath
from qbj.support.points import Points, describe_point

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from qbj.reports.figures import AxesLike

_RUN_COLUMNS = (
    "device",
    "noise",
    "sampler",
    "encoding",
    "strategy",
    "dealer_move",
    "entangler",
    "shots",
)


@dataclasses.dataclass(frozen=True, kw_only=True)
class Comparison(RunResult):
    """A device beside the ideal game. Points are ordered by γ and then θ, or as in `params`.

    Attributes:
        noise: Where the noise model came from, in a few words.
        sampler: The sampler that ran the circuits, or None if the noise model did.
        strategy: The name of the player's move, or of the way it is chosen.
        dealer_move: The name of the dealer's move, if she has one.
        entangler: The name of J.
        keeps_classical_game: Whether I still stands and X still hits, at every point.
        extrapolated: Whether `mitigated` is extrapolated to zero noise.
        mitigation: The names of the methods behind `mitigated`.
        measured_readout: Whether readout errors were measured, and not taken from the model.
        transformer: The name of the transformer that the circuits went through, if any.
        two_qubit_gates: The mean over the deals, weighted by how often each is dealt.
        max_two_qubit_gates: The count for the worst deal.
        classical: The exact expectation of the classical game.
        run_out: The chance that a round runs out of card registers, if the encoding can.
        shots: The fewest shots that any deal and point has, or None for exact probabilities.
        seed: The seed of the shots that this call drew from the noise model or, if it drew none,
            of all that the records hold. It is None if there is no one such seed.
        versions: Those of qbj, Python and the libraries that made the results.
        computed: How many tasks this call ran; a task is one circuit at one point.
    """

    rules: Rules
    device: str
    noise: str
    sampler: str | None
    encoding: str
    strategy: str
    dealer_move: str | None = None
    entangler: str = "paper"
    keeps_classical_game: bool = True
    extrapolated: bool
    mitigation: tuple[str, ...] = ()
    measured_readout: bool = False
    transformer: str | None = None
    two_qubit_gates: float
    max_two_qubit_gates: int
    classical: float
    run_out: float | None = dataclasses.field(default=None, metadata=OPTIONAL)
    shots: int | None
    seed: int | None = None
    versions: Mapping[str, str | None] | None = dataclasses.field(default=None, hash=False)
    # What a call happened to compute is no part of its document, which must repeat exactly.
    computed: int = dataclasses.field(default=0, metadata=OMITTED)
    points: tuple[ComparePoint, ...]
    # A report's page lists the deals of one point, whether or not all points have theirs.
    _focus: ComparePoint | None = dataclasses.field(default=None, compare=False, metadata=OMITTED)
    _shares_shots: bool = dataclasses.field(default=False, metadata=OMITTED)

    @property
    def title(self) -> str:
        """Says what was played, on what, under which noise and with how many shots."""
        details = [
            f"{'corrected for' if self.sampler else 'noise'}: {self.noise}",
            *([f"J: {self.entangler}"] if self.entangler != PAPER.name else []),
            f"move: {self.strategy}",
            *([f"dealer's move: {self.dealer_move}"] if self.dealer_move else []),
            *([f"after {self.transformer}"] if self.transformer else []),
            shots_text(self.points, self._shots_unit) if self.shots else "exact",
        ]
        if self.measured_readout and self.sampler:
            details[0] = "readout errors measured"
        game = run_title(f"Quantum {rules_name(self.rules)}", self.device, self.sampler)
        return f"{game}, {self.encoding} encoding\n{'; '.join(details)}"

    @property
    def best_point(self) -> ComparePoint | None:
        """The point with the largest gain among those whose errors show one, if there is any."""
        shown = [point for point in self.points if point.shots_for_5_sigma is not None]
        return max(shown, key=lambda point: point.gain or 0.0, default=None)

    def plot(self, path: FilePath | None = None, *, ax: "AxesLike" = None) -> "Figure":
        """Draws the ideal, noisy and mitigated values, into `ax` and to `path` if given.

        Without `ax`, any budget and deals get panels of their own, at the point whose ideal
        expectation is highest.
        """
        from qbj.blackjack.comparison.plots import comparison_figure
        from qbj.reports.figures import save_figure

        figure = comparison_figure(
            self.points, _focus_of(self.points), self.classical, self.title, ax
        )
        return save_figure(figure, path)

    @property
    def _shots_unit(self) -> str:
        return "a circuit, shared by the deals" if self._shares_shots else "a deal"

    def _rows(self) -> list[Row]:
        """Each row also names the run, so that a CSV file can be told from another."""
        run = {name: getattr(self, name) for name in _RUN_COLUMNS}
        return [
            {n: v for n, v in row.items() if n not in run} | {n: row.get(n, run[n]) for n in run}
            for row in super()._rows()
        ]

    def _played(self) -> dict[str, str]:
        return {"rules": describe_rules(self.rules)}

    def _point_table(self) -> TextTable:
        return text.points_table(self.points)

    def _verdict(self) -> list[str]:
        return [
            *([] if self.keeps_classical_game else [ANOTHER_GAME]),
            *text.headline(_focus_of(self.points)),
            *text.verdict(
                self.points,
                self.best_point,
                self.run_out,
                self._shots_unit,
                self.entangler == PAPER.name,
            ),
        ]

    def _further_tables(self, on_page: bool = False) -> dict[str, TextTable]:
        point = (on_page and self._focus) or _focus_of(self.points)
        tables = prediction_tables(self.points)
        where = describe_point(point.params)
        if point.budget:
            tables[f"The change from ideal with each error alone, at {where}"] = text.budget_table(
                point
            )
        if point.deals:
            tables[f"The deals at {where}"] = text.deal_table(point)
        return tables


def comparison(run: Run, by_deal: bool, with_focus: bool = False) -> Comparison:
    """Builds a run's result, with a witness and a budget if it has them at every point."""
    # A lone point is the focus, and need not be scored again for its deals.
    is_focus = with_focus and len(run.asked) == 1
    points, shots = _points(run, run.asked, by_deal or is_focus)
    fields: dict[str, Any] = run.facts(Comparison, shots) | {
        "rules": Rules(**run.summary["rules"]),
        "extrapolated": any(isinstance(method, Extrapolation) for method in run.mitigation),
        "_shares_shots": run.setups[0].programs[PLAIN].is_shared,
    }
    if json_text := run.about.get("entangler"):
        entangler = Entangler.from_json(fields["entangler"], json_text)
        fields["keeps_classical_game"] = entangler.keeps_classical_game(run.asked.columns)
    if is_focus:
        fields["_focus"] = points[0]
        points = points if by_deal else (dataclasses.replace(points[0], deals=None),)
    elif with_focus:
        row = points.index(_focus_of(points))
        (fields["_focus"],), _ = _points(run, run.asked[row : row + 1], by_deal=True)
    return Comparison(**fields, points=points)


def _points(run: Run, asked: Points, by_deal: bool) -> tuple[tuple[ComparePoint, ...], np.ndarray]:
    """Returns some points' rows, and the fewest shots that any deal has at each."""
    controls = Controls.recorded(run)
    has_control = bool(run.has(controls.of(asked)).all())
    has_witness = all(run.has(points).all() for points in controls.witnesses_of(asked))
    compared = ComparedPoints.of(asked, controls if has_control else Controls(""), has_witness)
    figures = run.figures(compared.points, deal_detail if by_deal or has_witness else None)
    rows = compare_points(
        Rules(**run.summary["rules"]),
        compared,
        figures,
        by_deal=by_deal,
        budget={source: alone.figures(asked) for source, alone in run.budget.items()},
        has_control=has_control,
        predicted=run.predicted(asked, figures[compared.own]),
        has_cards=any(len(setup.programs[PLAIN].readout_errors) > 2 for setup in run.setups),
    )
    return rows, figures.shots[compared.own]


def _focus_of(points: Sequence[ComparePoint]) -> ComparePoint:
    """Returns the point to show in detail. It goes by the ideal value, so no luck picks it."""
    return max(reversed(points), key=lambda point: round(point.ideal, 9))


def describe_rules(rules: Rules) -> str:
    name = rules_name(rules)
    return json.dumps(rules.to_dict()) if name == "custom rules" else name
