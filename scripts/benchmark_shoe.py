"""Holds six-deck blackjack in the shoe encoding, on willow_pink, against its targets.

    .venv/bin/python scripts/benchmark_shoe.py [--skip-compiling]

Times are CPU time, beside snackjack's in the rank encoding.
"""

import argparse
import os
import tempfile
import time

import cirq
import numpy as np
import qsimcirq
from processes import run_python

import qbj
from qbj.devices.processors import load_processor

ANGLES = {"gamma": np.pi / 2, "theta": np.pi / 2}
SHOE = {"rules": "blackjack", "encoding": "shoe"}
WILLOW = load_processor("willow_pink")
DEALS = [qbj.Deal(row.player, row.up) for row in qbj.table().deals]


def verdict(text: str, is_met: bool) -> None:
    print(f"{text}: {'met' if is_met else 'MISSED'}", flush=True)


def accuracy() -> None:
    result = qbj.compare(**SHOE, **ANGLES)
    (point,) = result.points
    gap, gates = abs(point.routed - point.ideal), result.max_two_qubit_gates
    verdict(f"routed is {gap:.1e} from ideal (target 1e-04)", gap <= 1e-4)
    verdict(f"{gates} CZs (target 200)", gates <= 200)
    verdict(f"deal_error is {point.deal_error:.4f} (target 0.012)", point.deal_error <= 0.012)


def whole_command(*flags: str) -> tuple[float, float]:
    """Returns the seconds and the peak megabytes of `qbj compare`, the second time it runs."""
    for _ in range(2):
        usage = run_python("-m", "qbj", "compare", "--json", *flags)
    return usage.cpu_seconds, usage.peak_megabytes


def comparing() -> None:
    toy, _ = whole_command()
    seconds, megabytes = whole_command("--rules", "blackjack", "--encoding", "shoe")
    verdict(
        f"qbj compare takes {seconds:.1f} s, {seconds / toy:.1f}× snackjack's (target 5×), and "
        f"{megabytes:.0f} MB (target 2,000)",
        seconds <= 5 * toy and megabytes < 2_000,
    )


def compiling() -> None:
    with tempfile.TemporaryDirectory() as empty:
        os.environ["QBJ_CACHE_DIR"] = empty
        start = time.process_time()
        qbj.compile("T,6 v T", **SHOE)
        middle = time.process_time()
        for deal in DEALS:
            qbj.compile(deal)
        seconds, toy = middle - start, time.process_time() - middle
    verdict(
        f"Compiling takes {seconds:.1f} s, {seconds / toy:.2f}× snackjack's 16 deals (target 1×)",
        seconds <= toy,
    )


def shots_per_second(sampler: cirq.Sampler, compiled: qbj.CompiledRound, shots: int) -> float:
    """Everything from the compiled circuit to its shots counts, adding the noise too."""
    circuit = cirq.resolve_parameters(compiled.circuit, ANGLES)
    start = time.process_time()
    sampler.run(circuit, repetitions=shots)
    return shots / (time.process_time() - start)


def sampling() -> None:
    largest = max(map(qbj.compile, DEALS), key=lambda each: (each.qubits, each.two_qubit_gates))
    real = qbj.compile("T,6 v T", **SHOE)
    qsim = qsimcirq.QSimSimulator(noise=WILLOW.noise_on(largest.circuit.all_qubits()), seed=1)
    theirs = shots_per_second(qsim, largest, 3_000)
    ours = shots_per_second(qbj.ExactNoiseSimulator(WILLOW.noise, seed=1), real, 1_000_000)
    verdict(
        f"{ours:,.0f} noisy shots a second, {ours / theirs:.0f}× qsim's {theirs:,.0f} for "
        "snackjack's largest deal (target 200×)",
        ours >= 200 * theirs,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--skip-compiling", action="store_true")
    options = parser.parse_args()
    comparing()  # First: a child starts with its parent's peak memory.
    sampling()
    accuracy()
    if not options.skip_compiling:
        compiling()


if __name__ == "__main__":
    main()
