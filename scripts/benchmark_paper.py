"""The paper's circuit: rounds a second, the cost of a compiled Hit, and the three encodings.

Run `python scripts/benchmark_paper.py [speed] [hit] [encodings]`; by default, all three. Times are
CPU seconds of this process, so they stand for one core.
"""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from unittest import mock

import cirq
import numpy as np

import qbj

TARGET_ROUNDS_A_SECOND = 1_000
ANGLES = {"gamma": np.pi / 2, "theta": np.pi / 2}


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def deal_weights() -> dict[qbj.Deal, float]:
    return {qbj.Deal(row.player, row.up): float(row.weight) for row in qbj.table().deals}


def speed() -> None:
    def rate(deal: qbj.Deal | str, shots: int, rules: qbj.Rules | str = "snackjack") -> float:
        return shots / cpu_seconds(
            lambda: qbj.sample(
                deal, shots=shots, rules=rules, strategy="H", encoding="paper", seed=1
            )
        )

    def show(name: str, rounds: float) -> None:
        print(
            f"{name:<52}{rounds:>10,.0f} rounds/s {rounds / TARGET_ROUNDS_A_SECOND:>7.2f} × target"
        )

    rate("2,3 v A", 1)  # Pays for the imports.
    for shots in (1_000, 100_000):
        show(
            f"37 qubits, {shots:,} shots, slowest deal", min(rate(d, shots) for d in deal_weights())
        )
    circuit, simulator = (
        qbj.circuit("3,3 v 2", encoding="paper").circuit,
        qbj.SparseSimulator(seed=1),
    )
    singly = cpu_seconds(lambda: [simulator.simulate(circuit, ANGLES) for _ in range(30)])
    show("37 qubits, one round at a time with simulate", 30 / singly)
    cut = {
        "peek": False,
        "double": "none",
        "split_hands": 1,
        "surrender": False,
        "insurance": False,
    }
    rules = qbj.load_rules("blackjack", decks=1, max_hits=1, **cut)
    show("216 qubits, 10,000 shots, T,6 v 2", rate("T,6 v 2", 10_000, rules))


def hit() -> None:
    gate = qbj.Hit()
    parts = cirq.Circuit(cirq.decompose_once(gate.on(*cirq.LineQubit.range(gate.num_qubits()))))
    plain = cirq.optimize_for_target_gateset(parts, gateset=cirq.CZTargetGateset())
    default = sum(len(op.qubits) == 2 for op in plain.all_operations())
    print(f"Cirq's default decomposition: {default:,} CZs before routing")
    print("| Device | Qubits | Unrouted CZs | Two-qubit gates | Depth | Amplitudes | CPU s |")
    for device in ("willow_pink", "weber"):
        with (
            tempfile.TemporaryDirectory() as empty,
            mock.patch.dict(os.environ, QBJ_CACHE_DIR=empty),
        ):
            start = time.process_time()
            compiled = qbj.compile_hit(device=device)
            seconds = time.process_time() - start
        places = {name: qubits.before for name, qubits in compiled.registers.items()}
        start_state = cirq.Circuit(
            cirq.X.on_each(*places["deck"], *places["copy"]), cirq.H(*places["strategy"])
        )
        steps = qbj.SparseSimulator().simulate_moment_steps(start_state + compiled.circuit)
        most = max(len(step.amplitudes) for step in steps)
        print(
            f"| `{device}` | {compiled.qubits} | {compiled.two_qubit_gates_unrouted} | "
            f"{compiled.two_qubit_gates} | {compiled.depth} | {most:,} | {seconds:.1f} |"
        )
    print(f"Before routing, {default / compiled.two_qubit_gates_unrouted:.0f} × fewer than Cirq")


def encodings() -> None:
    weights = deal_weights()

    def mean_and_most(values: list[float]) -> str:
        return f"{np.dot(list(weights.values()), values):,.0f} ({max(values):,.0f})"

    print("| Encoding | Logical qubits | Device qubits | CZs | Depth |")
    for encoding in ("strategy", "rank", "paper"):
        logical = max(qbj.circuit(deal, encoding=encoding).qubits for deal in weights)
        rounds = [qbj.compile(deal, encoding=encoding) for deal in weights]
        gates = mean_and_most([round_.two_qubit_gates for round_ in rounds])
        depth = mean_and_most([round_.depth for round_ in rounds])
        print(f"| `{encoding}` | {logical} | {max(r.qubits for r in rounds)} | {gates} | {depth} |")
    one = qbj.compile_hit()
    sizes = one.gate.num_qubits(), one.qubits, one.two_qubit_gates, one.depth
    print("| `paper`, one Hit |", " | ".join(map(str, sizes)), "|")


if __name__ == "__main__":
    sections = {section.__name__: section for section in (speed, hit, encodings)}
    if unknown := set(sys.argv[1:]) - set(sections):
        sys.exit(f"Unknown section {unknown.pop()!r}. Accepted: {', '.join(sections)}.")
    for name in sys.argv[1:] or sections:
        sections[name]()
        print()
