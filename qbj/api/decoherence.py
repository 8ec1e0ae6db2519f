"""`qbj decoherence`: the game with a noisy channel on both strategy qubits."""

import dataclasses
import math
from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

import cirq
import numpy as np
from matplotlib.figure import Figure

from qbj.blackjack.exact.best_play import classical_expectation
from qbj.blackjack.exact.policy import move_set
from qbj.blackjack.exact.rule_files import RulesLike, load_rules
from qbj.blackjack.exact.rules import Rules, rules_name
from qbj.blackjack.questions.decoherence import Channels, DecoherencePoint, decohered_points
from qbj.blackjack.questions.decoherence_plot import decoherence_figure
from qbj.games.channels import CHANNELS, ChannelLike, channel_gate, channel_name
from qbj.reports.figures import AxesLike, save_figure
from qbj.reports.results import Tabular
from qbj.support.angles import Angle, format_angles, parse_angle
from qbj.support.errors import InputError, listed, probability, shown, truth, whole_number
from qbj.support.files import FilePath
from qbj.theory.moves import check_move_set

Strengths: TypeAlias = float | str | Iterable[float]

MAX_POINTS = 10_001


@dataclasses.dataclass(frozen=True)
class Decoherence(Tabular):
    """The game under one kind of channel.

    Attributes:
        channel: The channel's name, or `custom`.
        classical: The expectation of the classical game, without noise.
    """

    rules: Rules
    gamma: float
    theta: float
    moves: str
    channel: str
    classical: float
    points: tuple[DecoherencePoint, ...]

    def plot(self, path: FilePath | None = None, *, ax: AxesLike = None) -> Figure:
        """Draws both players' expectations against p, and saves them if given a path."""
        angles = format_angles(self.gamma, self.theta)
        title = f"Quantum {rules_name(self.rules)} under {self.channel} noise, {angles}"
        return save_figure(decoherence_figure(self.points, self.classical, title, ax), path)


def decoherence(
    rules: RulesLike = "snackjack",
    *,
    channel: str | Callable[[float], ChannelLike] | ChannelLike = "dephasing",
    p: Strengths | None = None,
    p2: float | str | None = None,
    gamma: Angle = math.pi / 2,
    theta: Angle = math.pi / 2,
    moves: str = "pauli",
    simulate: bool = False,
) -> Decoherence:
    """Applies a channel to both strategy qubits, after J and again after the moves.

    Args:
        rules: A preset's name, a TOML file or a `Rules`.
        channel: `dephasing` is `cirq.phase_flip(p / 2)`, `depolarizing` is `cirq.depolarize(p)`,
            and `amplitude-damping` is `cirq.amplitude_damp(p)`. Your own is a one-qubit Cirq
            channel, a list of Kraus operators, or a function from p to either.
        p: One probability, a sequence, or `"START:STOP:POINTS"`; by default `"0:1:11"`.
        p2: The probability after the moves, if it is not to be p.
        gamma: The entangling intensity.
        theta: The game parameter.
        moves: The player's moves: `classical`, `pauli` or `su2`.
        simulate: Whether to run each move's circuit on Cirq's simulator as well.

    Returns:
        The expectation at each strength, of a player who adapts and of one who does not.

    Raises:
        InputError: If an argument cannot be read, or the channel is not a one-qubit channel.

    Example:
        >>> [round(point.adapted, 3) for point in qbj.decoherence(p=[0, 0.16]).points]
        [0.102, 0.0]
    """
    rules, moves = load_rules(rules), check_move_set(moves)
    gamma, theta = parse_angle(gamma, "gamma"), parse_angle(theta, "theta")
    simulate = truth("simulate", simulate)
    name, settings = _read_noise(channel, p, p2)
    points = decohered_points(rules, gamma, theta, move_set(moves), settings, simulate)
    return Decoherence(rules, gamma, theta, moves, name, classical_expectation(rules), points)


def _read_noise(
    channel: Any, p: Strengths | None, p2: float | str | None
) -> tuple[str, list[Channels]]:
    """Returns the channel's name, and each point's two strengths and two channels."""
    name = channel_name(channel) if isinstance(channel, str) else "custom"
    family = CHANNELS.get(name, channel)
    # Gates are callable too: calling one puts it on qubits.
    if callable(family) and not isinstance(family, cirq.Gate):
        late = None if p2 is None else probability("p2", p2)
        pairs = [(early, early if late is None else late) for early in _read_strengths(p)]
        return name, [
            Channels(*pair, [channel_gate(family(each)) for each in pair]) for pair in pairs
        ]
    gate = channel_gate(channel)
    if p is not None or p2 is not None:
        raise InputError(
            f"The channel {shown(channel)} has a fixed strength, so p and p2 do not apply. "
            "Leave them out, or pass a function of p such as cirq.bit_flip."
        )
    return name, [Channels(None, None, [gate, gate])]


def _read_strengths(p: Strengths | None) -> list[float]:
    p = "0:1:11" if p is None else np.ravel(p).tolist() if isinstance(p, np.ndarray) else p
    if isinstance(p, str) and ":" in p:
        parts = p.split(":")
        if len(parts) != 3:
            raise InputError(f"p {shown(p)} is not a range. Write START:STOP:POINTS, as in 0:1:11.")
        start, stop = (probability(f"In p {shown(p)}, each end", end) for end in parts[:2])
        count = whole_number(f"In p {shown(p)}, POINTS", parts[2], 1 + (start != stop), MAX_POINTS)
        # Rounding turns 0.30000000000000004 into the 0.3 that was meant.
        p = [float(f"{value:.15g}") for value in np.linspace(start, stop, count)]
    values = listed("p", p, "[0, 0.1, 0.2]", any_order=True)
    whole_number("The number of values of p", len(values), 1, MAX_POINTS)
    return sorted({probability("p", value) for value in values})
