"""Times `qbj compare --out` as a user runs it: on two workers, and with ten times the tasks.

.venv/bin/python scripts/benchmark_records.py

It takes a few minutes.
"""

import subprocess
import tempfile

from processes import run_python


def collect(*flags: str) -> tuple[float, float]:
    """Returns the seconds and the peak megabytes of a run into an empty folder."""
    with tempfile.TemporaryDirectory() as folder:
        command = ["-m", "qbj", "compare", "--out", folder, "--seed=1", *flags]
        usage = run_python(*command, stderr=subprocess.DEVNULL)
    return usage.wall_seconds, usage.peak_megabytes


def workers(name: str, *flags: str) -> None:
    collect(*flags, "--gamma=0", "--theta=0")  # Fills the cache of compiled circuits.
    one, two = (collect(*flags, f"--workers={count}")[0] for count in (1, 2))
    print(f"{name}: {one:.1f} s on one worker, {two:.1f} s on two: {one / two:.2f}×")


def scaling() -> None:
    (few, small), (many, large) = (
        collect("--shots=1000", "--gamma=0:pi/2:33", f"--theta=0:pi/2:{rows}") for rows in (6, 60)
    )
    print(
        f"{16 * 33 * 60:,} tasks beside {16 * 33 * 6:,}: {many / few:.1f}× the time "
        f"({many:.1f} s), {large / small:.2f}× the memory ({large:.0f} MB)"
    )


if __name__ == "__main__":
    workers("The main job, circuits of up to 9 qubits")
    workers("Six decks, circuits of up to 12 qubits", "--set=decks=6", "--set=hit_soft=true")
    scaling()
