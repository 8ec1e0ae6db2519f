"""The result of an EWL game: its equilibria along γ, and what they pay on a device."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import cirq
import numpy as np

from qbj.games.ewl.circuit import ewl_circuit
from qbj.games.ewl.payoffs import NoisyPayoffs
from qbj.games.ewl.rules import EwlRules
from qbj.pipeline.totals import Prediction
from qbj.reports.results import Tabular
from qbj.reports.text import run_title
from qbj.support.documents import OMITTED, Row
from qbj.support.files import FilePath
from qbj.theory.nash import Equilibria

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from qbj.reports.figures import AxesLike


@dataclasses.dataclass(frozen=True)
class EwlEquilibrium:
    """A Nash equilibrium among the allowed moves.

    Attributes:
        mixes: For each player, the chance of each move that they use.
        payoffs: What each player gets.
        su2_gain: The most that one player could gain by leaving for any one-qubit move.
        noisy: On a device, what each player gets for the same mixes, with nothing corrected.
        stderr: The standard error of each: 0 if it is exact, and None if shots are too few.
        noisy_stderr: Equals `stderr`, since nothing is mitigated.
        predicted: As in a point of `compare`, for the players' mean.
    """

    mixes: tuple[Mapping[str, float], ...] = dataclasses.field(hash=False)
    payoffs: tuple[float, ...]
    su2_gain: float
    noisy: tuple[float, ...] | None
    stderr: tuple[float | None, ...] | None
    noisy_stderr: tuple[float | None, ...] | None = None
    predicted: Prediction | None = None


@dataclasses.dataclass(frozen=True)
class EwlPoint:
    """The game at one γ.

    Attributes:
        table: The classical game that it equals. `table[p][i][j]` is what player p gets if the
            first player makes move i and the second move j; more players add indices.
        equilibria: The extreme equilibria of two players, or the pure ones of more.
        shots: The fewest shots of any choice of moves that they use, or None without shots.
    """

    gamma: float
    table: list[Any] = dataclasses.field(hash=False, repr=False)
    equilibria: tuple[EwlEquilibrium, ...]
    shots: int | None = None


@dataclasses.dataclass(frozen=True, kw_only=True)
class EwlResult(Tabular):
    """An EWL game along γ. Its table has a row for each equilibrium.

    Attributes:
        moves: The names of the moves, in the order of each point's `table`.
        thresholds: The γ, within the range, at which the equilibria change the moves they use.
        device: The device, if one was asked for.
        shots: The fewest shots of any choice of moves, or None for exact probabilities.
        seed: As in `Comparison`.
        versions: As in `Comparison`.
    """

    game: str
    players: int
    moves: tuple[str, ...]
    thresholds: tuple[float, ...]
    device: str | None = None
    noise: str | None = None
    sampler: str | None = None
    shots: int | None = None
    seed: int | None = None
    versions: Mapping[str, str | None] | None = dataclasses.field(default=None, hash=False)
    points: tuple[EwlPoint, ...]
    computed: int = dataclasses.field(default=0, metadata=OMITTED)
    _rules: EwlRules = dataclasses.field(metadata=OMITTED, compare=False)

    @property
    def title(self) -> str:
        """Says what was played, and on what."""
        game = f"{self.game} with the moves {', '.join(self.moves)}"
        return game if self.device is None else run_title(game, self.device, self.sampler)

    @property
    def circuit(self) -> cirq.Circuit:
        """The protocol, in `gamma` and the exponents `x_p`, `z_p`, `axis_p` of player p's move."""
        return ewl_circuit(self.players)

    def plot(self, path: FilePath | None = None, *, ax: "AxesLike" = None) -> "Figure":
        """Draws the first player's payoffs along γ, into `ax` and to `path` if given."""
        from qbj.games.ewl.plots import equilibria_figure
        from qbj.reports.figures import save_figure

        gammas = np.array([point.gamma for point in self.points])
        noisy = [
            (point.gamma, each.noisy[0], each.stderr[0] or 0.0)
            for point in self.points
            for each in point.equilibria
            if each.noisy and each.stderr
        ]
        figure = equilibria_figure(
            self._rules, self.moves, gammas, self.thresholds, noisy, self.title, ax
        )
        return save_figure(figure, path)

    def _rows(self) -> list[Row]:
        rows = []
        for point in self.points:
            for each in point.equilibria:
                row: Row = {"gamma": point.gamma, "su2_gain": each.su2_gain}
                mixes = list(map(mix_name, each.mixes))
                own = {
                    "mix": mixes,
                    "payoff": each.payoffs,
                    "noisy": each.noisy,
                    "stderr": each.stderr,
                }
                for name, values in own.items():
                    row |= {f"{name}_{player}": value for player, value in enumerate(values or ())}
                rows.append(row)
        return rows


def mix_name(mix: Mapping[str, float]) -> str:
    return " + ".join(
        name if chance == 1 else f"{chance:.4g} {name}" for name, chance in mix.items()
    )


def ewl_point(
    rules: EwlRules,
    move_names: Sequence[str],
    gamma: float,
    found: Equilibria,
    noisy: NoisyPayoffs | None,
) -> EwlPoint:
    # Rounding error is taken off, so that a payoff of 3 reads 3.
    digits = 12 - int(np.log10(abs(rules.payoffs).max() or 1))

    def tidy(values: np.ndarray) -> list[Any]:
        return (values.round(digits) + 0.0).tolist()

    table = rules.table(gamma)
    payoffs = tidy(found.mean(np.moveaxis(table, 0, -1)))
    gains = tidy(rules.su2_gains(gamma, found))
    equilibria = []
    for row, mixes in enumerate(found.mixes.round(12).tolist()):
        named = [{n: p for n, p in zip(move_names, mix, strict=True) if p} for mix in mixes]
        values = errors = predicted = None
        if noisy is not None:
            values = tuple(noisy.values[row].tolist())
            errors = tuple(None if np.isnan(e) else e for e in noisy.errors[row].tolist())
            predicted = noisy.predicted[row] if noisy.predicted else None
        on_device = values, errors, errors, predicted
        equilibria.append(EwlEquilibrium(tuple(named), tuple(payoffs[row]), gains[row], *on_device))
    return EwlPoint(float(gamma), tidy(table), tuple(equilibria), noisy and noisy.shots)
