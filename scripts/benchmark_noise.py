"""Times the exact noise simulator and the grid shortcuts against plain ways, in CPU time.

    .venv/bin/python scripts/benchmark_noise.py [--skip-gates] [--skip-speed]

It also prints gate counts beside Cirq's default pipeline, and Qiskit and pytket if installed.
"""

import argparse
import resource
import sys
import time
from collections.abc import Callable
from typing import TypeVar

import cirq
import numpy as np
from other_compilers import print_gate_counts

import qbj
from qbj.devices.processors import load_processor
from qbj.pipeline import setups
from qbj.simulators import backend
from qbj.simulators.channels import fuse, noisy_operations
from qbj.simulators.density import as_table, noisy_outcomes
from qbj.simulators.responses import noisy_response

T = TypeVar("T")

ANGLES = {"gamma": np.pi / 2, "theta": np.pi / 2}
GRID = {"gamma": "0:pi/2:33", "theta": "0:pi/2:33"}
WILLOW = load_processor("willow_pink")
DEALS = [qbj.Deal(row.player, row.up) for row in qbj.table().deals]


def timed(work: Callable[[], T]) -> tuple[float, T]:
    start = time.process_time()
    result = work()
    return time.process_time() - start, result


def exact(circuit: cirq.Circuit) -> np.ndarray:
    """The exact noisy distribution, building the noise model and adding the noise included."""
    return as_table(noisy_outcomes(circuit, WILLOW.noise_on(circuit.all_qubits())))


def noisy_grid() -> None:
    qbj.compare(gamma=0)  # Fills the cache of compiled circuits.
    circuits = [cirq.resolve_parameters(qbj.compile(deal).circuit, ANGLES) for deal in DEALS]
    direct, _ = timed(lambda: [exact(circuit) for circuit in circuits])
    setups.forget()  # The grid must pay for its own simulations.
    grid, _ = timed(lambda: qbj.compare(**GRID))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    peak *= 1 if sys.platform == "darwin" else 1024
    print(
        f"Noisy 33×33 grid: {grid:.2f} s, {grid / direct:.1f}× one direct simulation of every deal "
        f"({direct:.2f} s); peak memory {peak / 2**20:.0f} MB"
    )


def list_of_points() -> None:
    angles = np.random.default_rng(0).uniform(0, np.pi / 2, (33 * 33, 2))
    points = [{"gamma": gamma, "theta": theta} for gamma, theta in angles.tolist()]
    seconds = []
    for arguments in (GRID, {"params": points}):
        setups.forget()
        seconds.append(timed(lambda arguments=arguments: qbj.compare(**arguments))[0])
    print(
        f"A list of {len(points):,} random points: {seconds[1] / seconds[0]:.2f}× the grid's time"
    )


def another_move() -> None:
    def attempt(exponent: float) -> float:
        return timed(lambda: qbj.compare(gamma=np.pi / 2, strategy=cirq.Y**exponent))[0]

    setups.forget()
    first, *later = map(attempt, np.linspace(0.1, 0.9, 41).tolist())
    print(f"Another move: {np.median(later) / first:.2%} of the first ({first:.2f} s)")


def ideal_grid() -> None:
    ours, _ = timed(lambda: qbj.sweep(**GRID))
    circuits = [qbj.circuit(deal).circuit[:-1] for deal in DEALS]
    sweep = cirq.Linspace("gamma", 0, np.pi / 2, 33) * cirq.Points("theta", [1.0])
    row, _ = timed(lambda: [backend.simulator().simulate_sweep(c, sweep) for c in circuits])
    print(
        f"Ideal 33×33 grid: {ours:.2f} s, {33 * row / ours:.0f}× faster than simulate_sweep "
        f"({33 * row:.0f} s, extrapolated from one row)"
    )


def one_round() -> None:
    # Snackjack compiles to nine qubits at most, so the ten-qubit round is from a larger deck.
    compiled = qbj.compile("3,3 v 2", rules=qbj.Rules(deck=(3, 3, 4)))
    circuit = cirq.resolve_parameters(compiled.circuit, ANGLES)
    first, found = timed(lambda: exact(circuit))
    ours = np.median([timed(lambda: exact(circuit))[0] for _ in range(5)])
    print(
        f"One round, {compiled.qubits} qubits and {compiled.two_qubit_gates} CZs: {ours:.3f} s "
        f"(the median of five more runs after a first of {first:.3f} s)"
    )

    def by_cirq() -> np.ndarray:
        noisy, order = circuit.with_noise(WILLOW.noise), circuit[-1].operations[0].qubits
        result = cirq.DensityMatrixSimulator().simulate(noisy[:-1], qubit_order=order)
        return result.final_density_matrix.diagonal().real

    plain, expected = timed(by_cirq)
    print(
        f"  {plain / ours:.0f}× faster than cirq.DensityMatrixSimulator ({plain:.0f} s); "
        f"largest difference {abs(found - expected).max():.0e}"
    )
    sampled = 100_000 / trajectory_rate(circuit)
    print(
        f"  {sampled / ours:.0f}× faster than 100,000 trajectories ({sampled:.0f} s, extrapolated)"
    )


def trajectory_rate(circuit: cirq.Circuit) -> float:
    """Returns qsim's noisy shots a second. The difference of two runs leaves out its fixed cost."""
    noisy = circuit.with_noise(WILLOW.noise_on(circuit.all_qubits()))
    few, many = (
        timed(lambda shots=shots: backend.simulator(1).run(noisy, repetitions=shots))[0]
        for shots in (100, 2_100)
    )
    return 2_000 / (many - few)


def largest_map() -> None:
    compiled = qbj.compile("A,A v A", rules=qbj.Rules(decks=6, hit_soft=True))
    noise = WILLOW.noise_on(compiled.circuit.all_qubits())
    ours, _ = timed(lambda: noisy_response(compiled.circuit, noise, ignores_angles=True))

    # The whole density matrix on qsim. Eight complex runs would give the map's 16 real rows.
    operations, qubits = noisy_operations(cirq.resolve_parameters(compiled.circuit, ANGLES), noise)
    wires = cirq.LineQubit.range(2 * len(qubits))
    halves = {qubit: wires[2 * at : 2 * at + 2] for at, qubit in enumerate(qubits)}
    whole = cirq.Circuit(
        cirq.MatrixGate(channel.matrix, unitary_check=False).on(
            *(wire for qubit in channel.qubits for wire in halves[qubit])
        )
        for channel in fuse(operations)
    )
    plain = 8 * timed(lambda: backend.final_state(whole, wires))[0]
    print(
        f"The noisy map of {compiled.qubits} qubits and {compiled.two_qubit_gates} CZs: "
        f"{ours:.1f} s, {plain / ours:.1f}× faster than whole density matrices on qsim "
        f"({plain:.0f} s, extrapolated from one of eight)"
    )


def wide_shots(shots: int = 2_000_000) -> None:
    compiled = qbj.compile("T,6 v T", rules="blackjack", encoding="shoe")
    circuit = cirq.resolve_parameters(compiled.circuit, ANGLES)
    simulator = qbj.ExactNoiseSimulator(WILLOW.noise, seed=1)
    simulator.run(circuit)  # Loads the kernel.
    fixed, _ = timed(lambda: simulator.run(circuit))
    rate = shots / timed(lambda: simulator.run(circuit, repetitions=shots))[0]
    largest = max(map(qbj.compile, DEALS), key=lambda each: (each.qubits, each.two_qubit_gates))
    plain = trajectory_rate(cirq.resolve_parameters(largest.circuit, ANGLES))
    print(
        f"Six decks on {compiled.qubits} qubits: {fixed:.2f} s for the transfer matrices; with "
        f"that, {rate:,.0f} shots a second, {rate / plain:.0f}× as many as trajectories give for "
        f"snackjack's largest deal ({plain:,.0f} on {largest.qubits} qubits)"
    )


def ghz_line(shots: int = 100_000) -> None:
    line = cirq.LineQubit.range(100)
    circuit = cirq.Circuit(cirq.H(line[0]), map(cirq.CNOT, line, line[1:]), cirq.measure(*line))
    simulator = qbj.ExactNoiseSimulator(cirq.amplitude_damp(1e-4), seed=1)
    seconds, _ = timed(lambda: simulator.run(circuit, repetitions=shots))
    print(f"A noisy GHZ line of {len(line)} qubits, {shots:,} shots: {seconds:.1f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--skip-speed", action="store_true")
    parser.add_argument("--skip-gates", action="store_true")
    options = parser.parse_args()
    if not options.skip_speed:
        noisy_grid()
        list_of_points()
        another_move()
        ideal_grid()
        one_round()
        largest_map()
        wide_shots()
        ghz_line()
    if not options.skip_gates:
        print_gate_counts(WILLOW)
