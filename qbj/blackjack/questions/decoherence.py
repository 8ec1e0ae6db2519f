"""The game with a noisy channel on both strategy qubits."""

import dataclasses
from collections.abc import Sequence
from typing import NamedTuple

import cirq
import numpy as np

from qbj.blackjack.exact.payoffs import payoffs
from qbj.blackjack.exact.policy import Candidates, Play, best_plays, replayed
from qbj.blackjack.exact.protocol import blackjack_protocol
from qbj.blackjack.exact.rules import Rules
from qbj.blackjack.questions.channel_check import simulated_expectation
from qbj.games.channels import kraus_operators
from qbj.support.progress import track


class Channels(NamedTuple):
    """The channels after J and after the moves, and their strengths if they have any."""

    p: float | None
    p2: float | None
    channels: Sequence[cirq.Gate]


@dataclasses.dataclass(frozen=True)
class DecoherencePoint:
    """The whole round's expectation at one strength of the noise.

    Attributes:
        p: The strength after J, or None for a channel that has no parameter.
        p2: The strength after the moves.
        adapted: The expectation of a player who knows the noise.
        unadapted: That of one who chooses as if there were none.
        adapted_simulated: `adapted` on Cirq's circuits, if asked for.
        unadapted_simulated: `unadapted` on Cirq's circuits, if asked for.
    """

    p: float | None
    p2: float | None
    adapted: float
    unadapted: float
    adapted_simulated: float | None = None
    unadapted_simulated: float | None = None


def decohered_points(
    rules: Rules,
    gamma: float,
    theta: float,
    candidates: Candidates,
    settings: Sequence[Channels],
    simulate: bool,
) -> tuple[DecoherencePoint, ...]:
    """Plays every deal under each noise, with the moves that suit it and with the ideal ones."""
    rows = payoffs(rules)
    ideal = list(best_plays(rows, blackjack_protocol([gamma], [theta]), candidates))
    ideal_moves = np.concatenate([play.moves for play in ideal])
    points = []
    for noise in track(settings, "Decohering"):
        early, late = map(kraus_operators, noise.channels)
        protocol = blackjack_protocol([gamma], [theta], (early, late))
        adapted = list(best_plays(rows, protocol, candidates))
        unadapted = list(map(replayed, ideal, protocol.probabilities(ideal_moves)[:, None]))
        values = [_expectation(adapted), _expectation(unadapted)]
        if simulate:
            values += [
                simulated_expectation(plays, gamma, theta, noise.channels)
                for plays in (adapted, unadapted)
            ]
        points.append(DecoherencePoint(noise.p, noise.p2, *values))
    return tuple(points)


def _expectation(plays: Sequence[Play]) -> float:
    return float(sum(play.share[0] for play in plays))
