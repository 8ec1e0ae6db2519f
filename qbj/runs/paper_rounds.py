"""Plays rounds of the `paper` encoding on the sparse simulator."""

from collections import Counter
from collections.abc import Mapping

import cirq
import numpy as np

from qbj.blackjack.deals import Deal
from qbj.blackjack.payoffs import STRATEGY_BITS
from qbj.blackjack.rules import Rules
from qbj.encodings.base import Round
from qbj.encodings.paper import PaperReadout, paper_circuit
from qbj.encodings.readout import Outcome
from qbj.gates.ewl import DEALER, PLAYER
from qbj.simulators.sparse.simulator import SparseSimulator
from qbj.support.errors import InputError
from qbj.support.progress import progress_bar

MAX_PAPER_ROUNDS = 10**8

# A run keeps every measurement of every round, so long runs are made in parts.
_ROUNDS_AT_ONCE = 50_000


def check_rounds(rounds: int) -> None:
    if rounds > MAX_PAPER_ROUNDS:
        raise InputError(
            f"These shots make {rounds:,} rounds in all. The paper encoding simulates each one, "
            f"and plays at most {MAX_PAPER_ROUNDS:,}. Lower --shots, or use another encoding."
        )


def play_rounds(
    round_: Round, angles: Mapping[str, float], rounds: int, simulator: SparseSimulator
) -> Counter[Outcome]:
    """Runs a round's circuit, and counts how it ends."""
    check_rounds(rounds)
    outcomes: Counter[Outcome] = Counter()
    with progress_bar("Playing", rounds) as advance:
        for start in range(0, rounds, _ROUNDS_AT_ONCE):
            size = min(_ROUNDS_AT_ONCE, rounds - start)
            result = simulator.run(round_.circuit, dict(angles), size)
            for outcome, count in round_.readout.outcomes(result).items():
                assert outcome is not None, "Without noise, every shot is legal."
                outcomes[outcome] += count
            advance(size)
    return outcomes


def payoff_sums(
    rules: Rules,
    deal: Deal,
    bit_counts: np.ndarray,
    simulator: SparseSimulator,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """Plays a deal's rounds for many points, once their strategy bits are known.

    After J† the bits are only controls, so they may as well be measured there. The rounds of all
    points with the same bits are then one run, and each round goes to one point.

    Args:
        rules: The rules.
        deal: The deal.
        bit_counts: How many rounds have each pair of bits, shape (points, 4).
        simulator: Runs the rounds.
        rng: Shares them among the points.

    Returns:
        The sum of the payoffs at each point, and the sum of their squares.
    """
    sums = np.zeros((2, len(bit_counts)))
    for bits, counts in zip(STRATEGY_BITS, bit_counts.T, strict=True):
        if not counts.any():
            continue
        head = cirq.Circuit(
            cirq.X(qubit) for qubit, bit in zip((PLAYER, DEALER), bits, strict=True) if bit == "1"
        )
        round_ = Round(paper_circuit(rules, deal, head), PaperReadout(rules, deal))
        outcomes = play_rounds(round_, {}, int(counts.sum()), simulator)
        payoffs, which = np.unique([outcome.payoff for outcome in outcomes], return_inverse=True)
        pool = np.bincount(which, list(outcomes.values())).astype(np.int64)
        for point in np.flatnonzero(counts):
            share = rng.multivariate_hypergeometric(pool, counts[point])
            pool -= share
            sums[:, point] += share @ payoffs, share @ payoffs**2
    return sums[0], sums[1]
