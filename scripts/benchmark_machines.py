"""Holds the model of a calibration against Qiskit Aer, and all-to-all chips against a grid.

.venv/bin/python -m scripts.benchmark_machines aer|dense
"""

import argparse
import itertools
import os
import subprocess
import tempfile
from pathlib import Path

from scripts.processes import run_python

SHOTS = 1_000_000
POINT = {"gamma": 1.1, "theta": 0.7}


def aer() -> None:
    """Compares the share of illegal shots, with the circuit as it is and as Qiskit shortens it."""
    import cirq
    import numpy as np
    from qiskit_ibm_runtime import fake_provider

    import qbj
    from tests.devices.aer import aer_chances, standard_errors

    deals = dict.fromkeys(["Torino", "Sherbrooke", "Brisbane"], "2,3 v 3") | {"ManilaV2": "A,3 v A"}
    for name, deal in deals.items():
        backend = getattr(fake_provider, f"Fake{name}")()
        calibration = qbj.load_calibration(backend)
        compiled = qbj.compile(deal, device=calibration)
        circuit = cirq.resolve_parameters(compiled.circuit, POINT)
        exact = qbj.ExactNoiseSimulator(calibration.noise_model()).probabilities(circuit)
        illegal = ~np.isin(np.arange(len(exact)), [int(bits, 2) for bits in compiled.readout.legal])
        for level, sent in ((0, circuit), (2, compiled.circuit)):
            aers = aer_chances(sent, backend, POINT, level)
            print(
                f"{name}, {compiled.two_qubit_gates} CZs, optimization_level={level}: qbj discards "
                f"{exact @ illegal:.4f} and Aer {aers @ illegal:.4f}, "
                f"{standard_errors(illegal, exact, aers, SHOTS):+.1f} standard errors of "
                f"{SHOTS:,} shots; tvd {abs(exact - aers).sum() / 2:.4f}",
                flush=True,
            )


def dense() -> None:
    """Runs `qbj compare` with nothing compiled, but for numba's kernels."""
    with tempfile.TemporaryDirectory() as folder:
        edges = Path(folder, "all.txt")
        edges.write_text("".join(f"{a} {b}\n" for a, b in itertools.combinations(range(56), 2)))
        for encoding, rules in (("shoe", "blackjack"), ("rank", "snackjack")):
            flags = "-m", "qbj", "compare", f"--encoding={encoding}", "--gamma=pi/2"
            usages = []
            for device in (edges, edges, "grid:7x8"):  # The first run may compile kernels.
                os.environ["QBJ_CACHE_DIR"] = tempfile.mkdtemp(dir=folder)
                own = f"--rules={rules}", f"--device={device}", "--depolarize=0.003"
                usages.append(run_python(*flags, *own, stderr=subprocess.DEVNULL))
            ours, grid = usages[-2:]
            print(
                f"{encoding} on 56 qubits, all coupled: {ours.cpu_seconds:.1f} s, "
                f"{ours.cpu_seconds / grid.cpu_seconds:.2f}× a grid's; "
                f"{ours.peak_megabytes:.0f} MB, and the grid {grid.peak_megabytes:.0f} MB",
                flush=True,
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["aer", "dense"])
    {"aer": aer, "dense": dense}[parser.parse_args().part]()
