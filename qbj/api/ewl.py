"""`qbj ewl`: the equilibria of a game of two choices, played with entanglement."""

import dataclasses
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import cirq
import numpy as np

from qbj.api.play import run_title
from qbj.compilers.transforming import Transformer
from qbj.devices.processors import DeviceLike
from qbj.games.ewl.payoffs import NoisyPayoffs, noisy_payoffs
from qbj.games.ewl.play import EwlPlay, ewl_circuit
from qbj.games.ewl.registry import EwlLike, MovesLike, read_ewl
from qbj.games.ewl.rules import EwlRules
from qbj.pipeline.options import RunOptions, open_pipeline
from qbj.reports.results import Tabular
from qbj.support.angles import AngleRange, parse_range
from qbj.support.documents import OMITTED, Row
from qbj.support.errors import InputError
from qbj.support.files import FilePath
from qbj.theory.nash import Equilibria, find_equilibria

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from qbj.reports.figures import AxesLike

DEFAULT_GAMMAS = "0:pi/2:9"
MAX_ENTRIES = 1_000_000
"""The most payoffs in the tables of one result."""

MAX_GAMMAS = 2_000


@dataclasses.dataclass(frozen=True)
class EwlEquilibrium:
    """A Nash equilibrium among the allowed moves.

    Attributes:
        mixes: For each player, the chance of each move that they use.
        payoffs: What each player gets.
        su2_gain: The most that one player could gain by leaving for any one-qubit move.
        noisy: On a device, what each player gets for the same mixes, with nothing corrected.
        stderr: The standard error of each: 0 if it is exact, and None if shots are too few.
    """

    mixes: tuple[Mapping[str, float], ...] = dataclasses.field(hash=False)
    payoffs: tuple[float, ...]
    su2_gain: float
    noisy: tuple[float, ...] | None
    stderr: tuple[float | None, ...] | None


@dataclasses.dataclass(frozen=True)
class EwlPoint:
    """The game at one γ.

    Attributes:
        table: The classical game that it equals. `table[p][i][j]` is what player p gets if the
            first player makes move i and the second move j; more players add indices.
        equilibria: The extreme equilibria of two players, or the pure ones of more.
    """

    gamma: float
    table: list[Any] = dataclasses.field(hash=False, repr=False)
    equilibria: tuple[EwlEquilibrium, ...]


@dataclasses.dataclass(frozen=True, kw_only=True)
class EwlResult(Tabular):
    """An EWL game along γ. Its table has a row for each equilibrium.

    Attributes:
        moves: The names of the moves, in the order of each point's `table`.
        thresholds: The γ, within the range, at which the equilibria change the moves they use.
        device: The device, if one was asked for.
        shots: The shots asked for each choice of moves, or None for exact probabilities.
    """

    game: str
    players: int
    moves: tuple[str, ...]
    thresholds: tuple[float, ...]
    device: str | None = None
    noise: str | None = None
    sampler: str | None = None
    shots: int | None = None
    points: tuple[EwlPoint, ...]
    seed: int | None = dataclasses.field(default=None, metadata=OMITTED)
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
            (p.gamma, each.noisy[0]) for p in self.points for each in p.equilibria if each.noisy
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


def ewl(
    game: EwlLike,
    *,
    gamma: AngleRange = DEFAULT_GAMMAS,
    moves: MovesLike | None = None,
    device: DeviceLike | None = None,
    shots: int | None = None,
    seed: int | None = None,
    noise: cirq.NoiseModel | None = None,
    depolarize: float | None = None,
    transformer: Transformer | None = None,
    out: FilePath | None = None,
    workers: int = 1,
    scheduler: str | None = None,
    sampler: cirq.Sampler | None = None,
    sampler_name: str | None = None,
    project: str | None = None,
    processor: str | None = None,
    snapshot: str | None = None,
    config: str | None = None,
    recalibrated: str | None = None,
) -> EwlResult:
    """Finds the Nash equilibria of a game under the protocol of Eisert, Wilkens and Lewenstein.

    Args:
        game: `prisoners-dilemma`, `chicken`, `battle-of-the-sexes`, `minority:N`, a JSON or TOML
            file, or a table with a row for each player and a payoff for each string of bits.
        gamma: An angle, some angles, or `START:STOP:POINTS`.
        moves: Up to six: names such as `"I,Y,Z"` or `"C,D,Q"`, one-qubit gates or unitaries, or a
            mapping from names of your own to those. By default, I, X, Y and Z.
        device: Also play each equilibrium on this device, as in `compare`. If it is left out and
            a later argument is given, it is the model of `willow_pink`.
        shots: Shots for each choice of moves and γ; None gives exact noisy probabilities.
        seed: Makes a run with shots repeat exactly.
        noise: A noise model in place of the device's own.
        depolarize: The error rate of each two-qubit gate, on a device with no noise of its own.
        transformer: A Cirq transformer, applied to the compiled circuit.
        out: A folder of records. Only what it lacks is computed, and all its shots are used.
        workers: The number of local processes.
        scheduler: The address of a Dask scheduler.
        sampler: Runs the circuit in place of the noise model. Needs `shots`.
        sampler_name: Tells samplers apart in the records; by default, the sampler's class.
        project: A Google Cloud project, to run on its Quantum Engine. Needs `shots`.
        processor: That engine's processor.
        snapshot: As in `compare`.
        config: As in `compare`.
        recalibrated: As in `compare`.

    Returns:
        At each γ, the payoff table and its equilibria.

    Raises:
        InputError: If the game or a move is not understood, or the game is too large.

    Example:
        >>> (point,) = qbj.ewl("prisoners-dilemma", gamma="pi/2", moves="C,D,Q").points
        >>> point.equilibria[0].mixes, point.equilibria[0].payoffs, point.equilibria[0].su2_gain
        (({'Q': 1.0}, {'Q': 1.0}), (3.0, 3.0), 2.0)
    """
    playable = read_ewl(game, moves)
    rules = playable.rules
    gammas, equilibria = solved(rules, gamma)
    options = RunOptions(
        device=device,
        noise=noise,
        depolarize=depolarize,
        shots=shots,
        seed=seed,
        transformer=transformer,
        out=out,
        workers=workers,
        scheduler=scheduler,
        sampler=sampler,
        sampler_name=sampler_name,
        project=project,
        processor=processor,
        snapshot=snapshot,
        config=config,
        recalibrated=recalibrated,
    )
    noisy: list[NoisyPayoffs | None] = [None] * len(gammas)
    run: dict[str, Any] = {}
    if options != RunOptions(seed=seed, workers=workers):
        with open_pipeline(options) as pipeline:
            noisy = [*noisy_payoffs(pipeline, playable, gammas, equilibria)]
        run = {
            "device": pipeline.processor.name,
            "noise": pipeline.processor.noise_name,
            "sampler": pipeline.runner.name,
            "shots": pipeline.shots,
            "seed": pipeline.runner.used_seed,
            "computed": pipeline.computed,
        }
    return EwlResult(
        game=playable.name,
        players=rules.players,
        moves=playable.move_names,
        thresholds=tuple(rules.thresholds(gammas[0], gammas[-1]) if len(gammas) > 1 else ()),
        points=tuple(
            _point(playable, *each) for each in zip(gammas, equilibria, noisy, strict=True)
        ),
        _rules=rules,
        **run,
    )


def solved(rules: EwlRules, gamma: AngleRange) -> tuple[np.ndarray, list[Equilibria]]:
    """Reads the values of γ, and finds the equilibria at each."""
    gammas = parse_range(gamma, "gamma")
    most = min(MAX_GAMMAS, MAX_ENTRIES // (rules.players * len(rules.moves) ** rules.players))
    if len(gammas) > most:
        raise InputError(f"gamma has {len(gammas):,} points; this game takes at most {most:,}.")
    return gammas, [find_equilibria(rules.table(each)) for each in gammas]


def _point(game: EwlPlay, gamma: float, found: Equilibria, noisy: NoisyPayoffs | None) -> EwlPoint:
    # Rounding error is taken off, so that a payoff of 3 reads 3.
    digits = 12 - int(np.log10(abs(game.rules.payoffs).max() or 1))

    def tidy(values: np.ndarray) -> list[Any]:
        return (values.round(digits) + 0.0).tolist()

    table = game.rules.table(gamma)
    payoffs = tidy(found.mean(np.moveaxis(table, 0, -1)))
    gains = tidy(game.rules.su2_gains(gamma, found))
    equilibria = []
    for row, mixes in enumerate(found.mixes.round(12).tolist()):
        named = [{n: p for n, p in zip(game.move_names, mix, strict=True) if p} for mix in mixes]
        values = errors = None
        if noisy is not None:
            values = tuple(noisy.values[row].tolist())
            errors = tuple(None if np.isnan(e) else e for e in noisy.errors[row].tolist())
        equilibria.append(
            EwlEquilibrium(tuple(named), tuple(payoffs[row]), gains[row], values, errors)
        )
    return EwlPoint(float(gamma), tidy(table), tuple(equilibria))
