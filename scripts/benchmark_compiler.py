"""The round compiler: its speed, the main job's, how soon Ctrl-C stops it, and CZ twirling."""

import argparse
import os
import signal
import statistics
import subprocess
import sys
import tempfile
import time

from processes import run_python

# A deal that takes far longer to compile than this script waits before it interrupts.
LARGE_DEAL = ["--set", "decks=2", "--device", "weber", "--gamma", "0"]
WAIT_SECONDS = 15
TWIRLS = 2
REPEATS = 5


def speed() -> None:
    start = time.process_time()
    import cirq  # noqa: F401
    import cirq_google  # noqa: F401
    import qsimcirq  # noqa: F401

    unit = time.process_time() - start
    import qbj
    from qbj.blackjack.exact.deals import deal_weights

    with tempfile.TemporaryDirectory() as folder:
        os.environ["QBJ_CACHE_DIR"] = folder
        # The first run after installing also compiles the kernels, which is timed apart.
        qbj.compile("A,A v 3", device="grid:3x3")
        print(f"Loading or compiling the kernels: {(time.process_time() - start) / unit - 1:.1f}")
        for label in ("Compiling the 16 deals", "Reading them back"):
            start = time.process_time()
            for deal in deal_weights(qbj.Rules()):
                qbj.compile(deal)
            print(f"{label}: {(time.process_time() - start) / unit:.1f} imports of {unit:.1f} s")


def command() -> None:
    compare, imports = ("-m", "qbj", "compare"), ("-c", "import cirq, cirq_google, qsimcirq")
    run_python(*compare)  # Fills the cache of compiled circuits.
    ratios = [
        run_python(*compare).cpu_seconds / run_python(*imports).cpu_seconds for _ in range(REPEATS)
    ]
    print(
        f"qbj compare, compiled already: {statistics.median(ratios):.2f} imports, "
        f"from {min(ratios):.2f} to {max(ratios):.2f} in {REPEATS} runs"
    )


def first() -> None:
    imports = "-c", "import cirq, cirq_google, qsimcirq"
    before = run_python(*imports)
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(QBJ_CACHE_DIR=folder, NUMBA_CACHE_DIR=folder)
        used = run_python("-m", "qbj", "compare")
    unit = (before.cpu_seconds + run_python(*imports).cpu_seconds) / 2
    print(
        f"qbj compare, with no kernel or circuit cached: {used.cpu_seconds / unit:.1f} imports of "
        f"{unit:.1f} s, on {used.cpu_seconds / used.wall_seconds:.1f} cores"
    )


def interruption() -> None:
    with tempfile.TemporaryDirectory() as folder:
        process = subprocess.Popen(
            [sys.executable, "-m", "qbj", "compare", *LARGE_DEAL],
            env=os.environ | {"QBJ_CACHE_DIR": folder},
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
        )
        time.sleep(WAIT_SECONDS)
        start = time.perf_counter()
        process.send_signal(signal.SIGINT)
        code = process.wait()
        kept = sum(len(files) for _, _, files in os.walk(folder))
        print(f"Ctrl-C: exit {code} after {time.perf_counter() - start:.1f} s, {kept} deals kept")


def twirling() -> None:
    import cirq
    import numpy as np

    import qbj

    def twirl(seed: int) -> cirq.TRANSFORMER:
        def twirled(
            circuit: cirq.AbstractCircuit, *, context: cirq.TransformerContext | None = None
        ) -> cirq.AbstractCircuit:
            return cirq.transformers.CZGaugeTransformer(circuit, prng=np.random.default_rng(seed))

        return twirled

    for extrapolate in (False, True):
        for transformer in (None, *map(twirl, range(TWIRLS))):
            (point,) = qbj.compare(
                gamma="pi/2", extrapolate=extrapolate, transformer=transformer
            ).points
            print(
                f"extrapolated {extrapolate!s:<6} twirled {transformer is not None!s:<6}"
                f"mitigated {point.mitigated:.4f}  tvd {point.tvd:.4f}  "
                f"deal_error {point.deal_error:.4f}",
                flush=True,
            )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (speed, command, first, interruption, twirling)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=list(parts))
    parts[parser.parse_args().part]()
