"""Times six-deck shots at one point and its control, in imports of Cirq, cirq-google and qsimcirq.

    .venv/bin/python scripts/benchmark_scoring.py [--long]

The point and its control are four tasks, each with the shots named. What the shots cost is the CPU
time beyond that of the same call with 100 shots.
"""

import argparse
import tempfile
import time
from collections.abc import Callable

from processes import run_python

import qbj

POINT = {"rules": "blackjack", "encoding": "shoe", "gamma": "pi/2", "theta": "pi/2", "seed": 1}


def seconds(work: Callable[..., object], *arguments: object, **options: object) -> float:
    start = time.process_time()
    work(*arguments, **options)
    return time.process_time() - start


def reporting(shots: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        qbj.compare(**POINT, shots=shots, out=folder)
        return seconds(qbj.report, folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--long", action="store_true", help="also run ten million shots")
    is_long = parser.parse_args().long
    unit = run_python("-c", "import cirq, cirq_google, qsimcirq").cpu_seconds
    print(f"One import: {unit:.1f} s")
    if is_long:  # First: a child starts with its parent's peak memory.
        flags = [f"--{name}={value}" for name, value in POINT.items()]
        usage = run_python("-m", "qbj", "compare", *flags, "--shots=1e7")
        print(
            f"10,000,000 shots, as a whole command: {usage.cpu_seconds / unit:.0f} imports, and "
            f"{usage.peak_megabytes:.0f} MB (target 1,000)"
        )
    qbj.compare(**POINT, shots=10_000)  # Compiles the circuit and loads the kernels.
    for name, timed in {
        "compare, drawing them too": lambda shots: seconds(qbj.compare, **POINT, shots=shots),
        "report, reading them too": reporting,
    }.items():
        fixed = timed(100)
        print(f"{name}: {fixed / unit:.2f} imports with 100 shots")
        for shots in (100_000, 300_000):
            cost = (timed(shots) - fixed) / unit * 100_000 / shots
            print(f"  {shots:,} shots: {cost:.2f} more for each 100,000 (target 1)", flush=True)


if __name__ == "__main__":
    main()
