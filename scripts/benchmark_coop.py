"""Times the search of all 71,500 four-card games, against its target and a plain solver."""

import itertools
import resource
import time

import numpy as np

import qbj
from qbj.blackjack.questions.coop.game import COOP_RULES, coop_games
from qbj.theory.unit_vectors import maximize

TARGET_SECONDS = 120
SAMPLE = 100


def plain_hyperbit(up: int, dealer: int, shoe: tuple[int, ...]) -> float:
    """Solves every choice of columns in full, one programme at a time."""
    games = coop_games(COOP_RULES, shoe)
    gains, scores = games.gains[up - 1, dealer - 1], []
    for listens in map(np.array, itertools.product([False, True], repeat=len(gains))):
        solved = maximize((gains * listens)[None], np.zeros(1))
        scores.append(solved.value[0] + abs(gains.sum(axis=0))[~listens].sum())
    return games.baseline[up - 1, dealer - 1] + max(scores) / 2


def main() -> None:
    start = time.perf_counter()
    games = qbj.search_coop(4).games
    seconds = time.perf_counter() - start
    gap = max(game.bound - game.hyperbit for game in games)
    print(
        f"{len(games):,} games in {seconds:.2f} s: {TARGET_SECONDS / seconds:.0f}× the target speed"
    )
    print(
        f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB on Linux"
    )
    print(f"Largest gap to the dual bound: {gap:.1e}")

    sample = [games[i] for i in np.random.default_rng(0).choice(len(games), SAMPLE, replace=False)]
    start = time.perf_counter()
    error = max(abs(plain_hyperbit(g.up, g.dealer, g.shoe) - g.hyperbit) for g in sample)
    ratio = (time.perf_counter() - start) / SAMPLE / (seconds / len(games))
    print(
        f"{ratio:.0f}× as fast as the plain solver on {SAMPLE} games, agreeing within {error:.1e}"
    )


if __name__ == "__main__":
    main()
