"""Times the casino against NumPy's shuffle, and measures a long run's memory.

The yardstick is the rate at which `numpy.random.Generator.permuted` merely shuffles six-deck
shoes, at 43 rounds a shoe. NumPy has a faster path for 8-byte items, so both widths are timed.
"""

import argparse
import functools
import json
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np

import qbj

ROUNDS_PER_SHOE = 43
SHOES = 20_000
RULES = qbj.load_rules("blackjack", rsa=False)


def play(rounds: int, **options: Any) -> qbj.CasinoResult:
    settings: dict[str, Any] = {
        "players": "basic",
        "penetration": 0.75,
        "bankroll": 10**12,
        "seed": 1,
    } | options
    return qbj.play_casino(RULES, hands=rounds, **settings)


def shuffler(dtype: type) -> Callable[[], object]:
    shoes: np.ndarray = np.tile(np.repeat(np.arange(1, 11), RULES.shoe).astype(dtype), (SHOES, 1))
    return functools.partial(np.random.default_rng(1).permuted, shoes, axis=1, out=shoes)


def best_rates(jobs: dict[str, tuple[int, Callable[[], object]]], turns: int) -> dict[str, float]:
    """Returns each job's best rounds a second. They take turns, so that all meet the same load."""
    rates = dict.fromkeys(jobs, 0.0)
    for _ in range(turns):
        for name, (rounds, job) in jobs.items():
            start = time.perf_counter()
            job()
            rates[name] = max(rates[name], rounds / (time.perf_counter() - start))
    return rates


def long_run(rounds: int) -> None:
    command = [sys.executable, "-m", "qbj", "casino", "--player", "basic", "--set", "rsa=false"]
    command += ["-p", "0.75", "-b", "1e12", "-h", str(rounds), "--workers", "2", "--seed", "1"]
    start = time.perf_counter()
    output = subprocess.run([*command, "--json"], check=True, stdout=subprocess.PIPE).stdout
    seconds, player = time.perf_counter() - start, json.loads(output)["players"][0]
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    megabytes = peak / (2**20 if sys.platform == "darwin" else 2**10)
    print(
        f"{player['rounds']:,} rounds as a command: {seconds:.1f} s, {megabytes:.0f} MB at most "
        f"(target 500); edge {player['edge']:+.4%} ± {player['stderr']:.4%}, sd {player['sd']:.4f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=50_000_000, help="in each timed run")
    parser.add_argument("--turns", type=int, default=3, help="timed runs of each kind")
    parser.add_argument("--long", type=int, default=10**9, help="in the long run; 0 skips it")
    options = parser.parse_args()
    rounds, fewer = options.rounds, options.rounds // 20

    same = play(fewer) == play(fewer, workers=2)  # This also loads the kernels.
    jobs = {
        "permuted, int8": (SHOES * ROUNDS_PER_SHOE, shuffler(np.int8)),
        "permuted, int64": (SHOES * ROUNDS_PER_SHOE, shuffler(np.int64)),
        "basic": (rounds, lambda: play(rounds)),
        "basic, two workers": (rounds, lambda: play(rounds, workers=2)),
        "basic, fresh shoe": (fewer, lambda: play(fewer, fresh_shoe=True)),
        "counter with index plays": (fewer, lambda: play(fewer, players="spread=1-6,index=all")),
        "quantum": (fewer, lambda: play(fewer, players="quantum", gamma="pi/2")),
        "the nine default players": (fewer, lambda: play(fewer, players=None)),
    }
    rates = best_rates(jobs, options.turns)
    for name, rate in rates.items():
        print(f"{name:26}{rate / 1e6:6.1f} million rounds a second")
    for yardstick in ("permuted, int8", "permuted, int64"):
        print(f"basic ÷ {yardstick}: {rates['basic'] / rates[yardstick]:.2f} (target 2.5)")
    print(
        f"two workers ÷ one: {rates['basic, two workers'] / rates['basic']:.2f} (target 1.7), "
        f"with {'the same' if same else 'DIFFERENT'} results"
    )
    if options.long:
        long_run(options.long)


if __name__ == "__main__":
    main()
