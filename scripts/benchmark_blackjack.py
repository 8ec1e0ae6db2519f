"""Times the exact six-deck table, in new processes, with the kernels already compiled."""

import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor

import qbj
from qbj.blackjack.exact.deals import deal_cases
from qbj.blackjack.exact.payoffs import payoffs
from qbj.blackjack.exact.policy import expectation, move_set
from qbj.blackjack.exact.recursion import Recursion
from qbj.support.angles import Grid

RUNS = 5
FULL = qbj.load_rules("blackjack")
HIT_OR_STAND = FULL.replace(double="none", split_hands=1, surrender=False)

TABLES = "classical and quantum table, with resplits"
PAYOFFS = "payoffs alone, with resplits"
SIMPLE = "payoffs alone, hit and stand"
GRID = "17 × 17 grid on the table's payoffs"


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def one_process(_: int) -> tuple[dict[str, float], float]:
    """Returns each timing, and the peak memory in MB. No two rule sets share any work."""
    qbj.table(FULL.replace(decks=2))  # Loads the kernels.
    points = Grid.parse("0:pi/2:17", "0:pi/2:17").points()
    timings = {
        TABLES: seconds(lambda: [qbj.table(FULL, moves=m) for m in ("classical", "pauli")]),
        PAYOFFS: seconds(lambda: payoffs(FULL.replace(insurance=False))),
        SIMPLE: seconds(lambda: payoffs(HIT_OR_STAND)),
        GRID: seconds(lambda: expectation(payoffs(FULL), *points, move_set("pauli"))),
    }
    unit = 1 if sys.platform == "darwin" else 1024
    return timings, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def recursion_against_a_ten() -> None:
    """The yardstick: fractions in plain Python, for the one up card with the fewest draws."""
    recursion = Recursion(HIT_OR_STAND)
    for deal in deal_cases(HIT_OR_STAND):
        for bit in (0, 1) if deal.up == 10 else ():
            recursion.hit(deal.player, deal.up, bit)
            recursion.stand(deal.player, deal.up, bit)


def command(*arguments: str) -> float:
    line = [sys.executable, "-m", "qbj", *arguments, "--json"]
    return statistics.median(
        seconds(lambda: subprocess.run(line, check=True, capture_output=True)) for _ in range(RUNS)
    )


def main() -> None:
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        runs, memory = zip(*list(pool.map(one_process, range(RUNS + 1)))[1:], strict=True)
    medians = {name: statistics.median(run[name] for run in runs) for name in runs[0]}
    for name, median in medians.items():
        print(f"{name}: {median:.3f} s")
    print(f"peak memory: {max(memory):.0f} MB")
    print(f"grid / table: {medians[GRID] / medians[TABLES]:.2f}")
    plain = seconds(recursion_against_a_ten)
    ratio = plain / medians[SIMPLE]
    print(f"plain recursion, hit and stand, 1 up card: {plain:.1f} s, {ratio:.0f}× all 10 compiled")
    large, small = command("table", "--rules", "blackjack"), command("table")
    print(f"whole `qbj table` process: {large:.2f} s, {large / small:.1f}× that for snackjack")


if __name__ == "__main__":
    main()
