"""Compares the CPU time of `qbj table --rules blackjack` with that of release 0.2.0.

The two versions take turns, so that a busy machine slows both alike. Each has its kernels and its
bytecode compiled first.
"""

import contextlib
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from processes import run_python

RELEASE = "3018b4f"
RUNS = 7
ROOT = Path(__file__).resolve().parents[1]

# Another shoe loads the kernels; no two sets of rules share any work. The imports leave Python a
# full collection of garbage to do, which would otherwise fall on either version by chance.
IN_A_RUNNING_PROCESS = """
import gc, time, qbj
qbj.table(qbj.load_rules("blackjack").replace(decks=2))
gc.collect()
start = time.process_time()
qbj.table("blackjack")
print(time.process_time() - start)
"""


def running_process() -> float:
    return float(subprocess.check_output([sys.executable, "-c", IN_A_RUNNING_PROCESS]))


def whole_process(*flags: str) -> float:
    return run_python("-m", "qbj", "table", "--rules", "blackjack", *flags).cpu_seconds


def compare(name: str, seconds: Callable[[], float], release: Path) -> None:
    def timed_in(folder: Path) -> float:
        with contextlib.chdir(folder):  # Python looks here first.
            return seconds()

    _, *pairs = [(timed_in(release), timed_in(ROOT)) for _ in range(RUNS + 1)]
    then, now = map(statistics.median, zip(*pairs, strict=True))
    ratio = statistics.median(old / new for old, new in pairs)
    print(f"{name}: {now:.3f} s, {ratio:.2f}× faster than the release's {then:.3f} s")


def main() -> None:
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", RELEASE, "qbj"], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        compare("in a running process", running_process, Path(folder))
        compare("as a whole process", whole_process, Path(folder))
        compare("the same with --json", lambda: whole_process("--json"), Path(folder))


if __name__ == "__main__":
    main()
