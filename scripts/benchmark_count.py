"""Times `qbj.count` against one exact solve, and holds its SCORE against long casino runs.

Times are CPU times, each in a new process that has already loaded the kernels.
"""

import argparse
import os
import statistics
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import qbj

RULES = qbj.load_rules("blackjack")
PENETRATION = 0.75

# A table, and the fixed system that the derived one is set beside.
FIXED = "spread=1-8,index_plays=all"
TABLES: dict[str, tuple[dict[str, Any], str, str]] = {
    "blackjack": ({}, "0", FIXED),
    "peek=false": ({"peek": False}, "0", FIXED),
    "hit_soft=true": ({"hit_soft": True}, "0", FIXED),
    "γ = π/2": ({}, "pi/2", f"quantum,{FIXED}"),
}


def seconds(work: Callable[..., object], *arguments: Any, **options: Any) -> float:
    start = time.process_time()
    work(*arguments, **options)
    return time.process_time() - start


def timings(gamma: str) -> tuple[float, float, float]:
    """Returns the times of one exact solve, of a derivation, and of the same from the cache."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ["QBJ_CACHE_DIR"] = folder
        qbj.count(qbj.load_rules("snackjack", decks=20), rounds=100_000)
        solve = statistics.median(seconds(qbj.table, RULES.replace(decks=n)) for n in (5, 7, 8))
        return solve, seconds(qbj.count, gamma=gamma), seconds(qbj.count, gamma=gamma)


def confirm(name: str, rounds: int) -> None:
    changes, gamma, fixed = TABLES[name]
    rounds //= 1 if gamma == "0" else 10  # So large an edge is measured sooner.
    rules = RULES.updated(changes)
    table: dict[str, Any] = {"gamma": gamma, "penetration": PENETRATION}
    system = qbj.count(rules, spread="1-8", **table)
    print(f"{name}: SCORE predicted {system.score:,.1f} ± {system.score_stderr:,.1f}")
    for label, spec in (("derived", system.player), ("fixed", fixed)):
        run = qbj.play_casino(rules, players=spec, hands=rounds, bankroll=10**12, seed=1, **table)
        (player,) = run.players
        print(
            f"  {label}: SCORE {player.score_dealt:,.1f} ± {player.score_dealt_stderr:,.1f}, "
            f"edge {player.edge:+.3%}",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=200_000_000, help="in each run; 0 skips them")
    rounds = parser.parse_args().rounds
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for gamma in ("0", "pi/2"):
            solve, derived, cached = pool.submit(timings, gamma).result()
            print(
                f"γ = {gamma}: one solve {solve:.2f} s; count {derived:.1f} s, "
                f"{derived / solve:.0f} solves (target 200); cached {cached:.2f} s",
                flush=True,
            )
    for name in TABLES if rounds else ():
        confirm(name, rounds)


if __name__ == "__main__":
    main()
