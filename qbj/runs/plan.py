"""What a comparison runs: each deal's circuits, at each point of a grid."""

import dataclasses
import functools
from collections.abc import Iterable, Iterator

import numpy as np

from qbj.blackjack.deals import Deal
from qbj.blackjack.payoffs import payoffs
from qbj.blackjack.rules import Rules
from qbj.compilers.folding import fold
from qbj.compilers.rounds.compiler import CompiledRound
from qbj.devices.processors import Processor
from qbj.encodings.readout import TableReadout
from qbj.gates.ewl import round_parameters
from qbj.runs.device_model import DEFAULT_TRAJECTORIES, DeviceModel
from qbj.runs.workers import Workers
from qbj.simulators import density
from qbj.simulators.head import Parameters
from qbj.support.angles import Grid, chunks
from qbj.support.hashing import content_id, steady
from qbj.support.progress import notice, progress_bar
from qbj.support.seeds import derive_seed
from qbj.theory.policy import Candidates, Play, plays


@dataclasses.dataclass(frozen=True, eq=False)
class Setup:
    """One deal's circuit under one noise: all that decides a result but the move and the angles.

    Attributes:
        sampler: The name of the sampler that runs the circuit, or None if `model` does.
    """

    rules: Rules
    deal: Deal
    device: str
    sampler: str | None
    readout: TableReadout
    model: DeviceModel

    @functools.cached_property
    def content(self) -> dict[str, object]:
        """What `id` is a hash of."""
        return {
            "rules": self.rules.to_dict(),
            "deal": str(self.deal),
            "device": self.device,
            "sampler": self.sampler,
            "circuit": self.model.circuit_id,
            "noise": self.model.noise_id,
        }

    @functools.cached_property
    def id(self) -> str:
        return content_id(self.content)

    @property
    def is_exact(self) -> bool:
        """Whether exact probabilities can be had."""
        return self.sampler is None and self.model.is_exact

    def shots(self, asked: int | None) -> int | None:
        """Returns the shots to take for each point, or None for exact probabilities."""
        return asked if self.is_exact else asked or DEFAULT_TRAJECTORIES

    def tasks(self, parameters: Parameters) -> list["Task"]:
        names = "gamma", "theta", "move_x", "move_z", "move_axis"
        points = zip(*(map(steady, parameters[name]) for name in names), strict=True)
        return [Task(self.id, gamma, theta, (x, z, axis)) for gamma, theta, x, z, axis in points]


@dataclasses.dataclass(frozen=True)
class Task:
    """A setup at one point with one move. It says nothing of shots, so results can be topped up.

    Attributes:
        move: The exponents x, z and axis of the move's `PhasedXZ` gate.
    """

    setup: str
    gamma: float
    theta: float
    move: tuple[float, float, float]

    @functools.cached_property
    def id(self) -> str:
        return content_id([self.setup, self.gamma, self.theta, self.move])

    def stream(self, seed: int, shots: int | None, batch: int = 0) -> int:
        """Returns the seed of one batch of shots. It fits a JSON number's 53 bits."""
        return derive_seed(seed, self.id, shots, batch) % 2**53


@dataclasses.dataclass(frozen=True, eq=False)
class Plan:
    """A comparison that is ready to run.

    Attributes:
        setups: For each deal, its setup; to extrapolate, also the same with its gates folded.
        grid: The points that were asked for.
    """

    rules: Rules
    setups: tuple[tuple[Setup, ...], ...]
    candidates: Candidates
    grid: Grid
    shots: int | None
    seed: int

    @functools.cached_property
    def points(self) -> tuple[np.ndarray, np.ndarray]:
        """γ and θ at each point to run: the grid, and γ = 0 as the classical control."""
        return Grid(np.union1d(self.grid.gammas, [0.0]), self.grid.thetas).points()

    @property
    def asked(self) -> np.ndarray:
        """Which of `points` are in the grid."""
        return np.isin(self.points[0], self.grid.gammas)

    @property
    def every_setup(self) -> list[Setup]:
        return [setup for setups in self.setups for setup in setups]

    def parts(self, size: int) -> Iterator[tuple[slice, Iterator[tuple[Play, Parameters]]]]:
        """Yields runs of points, and how each deal is played on them."""
        for part in chunks(len(self.points[0]), size):
            yield part, self._played(self.points[0][part], self.points[1][part])

    def _played(self, gammas: np.ndarray, thetas: np.ndarray) -> Iterator[tuple[Play, Parameters]]:
        for play in plays(payoffs(self.rules), gammas, thetas, self.candidates):
            yield play, round_parameters(gammas, thetas, play.moves)


def build_setups(
    rules: Rules,
    rounds: dict[Deal, CompiledRound],
    processor: Processor,
    extrapolate: bool,
    sampler: str | None,
) -> tuple[tuple[Setup, ...], ...]:
    models: dict[int, list[DeviceModel]] = {}  # Deals of `strategy` share one circuit.
    for compiled in rounds.values():
        if id(compiled.circuit) not in models:
            versions = [compiled]
            if extrapolate:
                versions.append(dataclasses.replace(compiled, circuit=fold(compiled.circuit)))
            models[id(compiled.circuit)] = [DeviceModel(each, processor) for each in versions]
    return tuple(
        tuple(
            Setup(rules, deal, processor.name, sampler, compiled.readout, model)
            for model in models[id(compiled.circuit)]
        )
        for deal, compiled in rounds.items()
    )


def prepare_models(setups: Iterable[Setup], workers: Workers) -> dict[DeviceModel, DeviceModel]:
    """Has the workers do each circuit's shared simulations. Maps each model to its ready copy."""
    models = list(dict.fromkeys(setup.model for setup in setups))
    if not all(model.is_exact for model in models):
        notice(
            f"Circuits over {density.MAX_DENSITY_QUBITS} qubits are too large for exact noise, so "
            f"they are sampled by trajectories: {DEFAULT_TRAJECTORIES:,} for each point, unless "
            "--shots gives a number."
        )
    largest_first = sorted(models, key=lambda model: (-model.qubits, -len(model.circuit)))
    ready = {}
    with progress_bar("Simulating the circuits", len(models)) as advance:
        for model, copy in workers.run(((m, m.prepared) for m in largest_first), ordered=False):
            ready[model] = copy
            advance(1)
    return ready
