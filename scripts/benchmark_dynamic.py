"""The paper's whole round on the model of Willow: its gates, and noisy rounds a second.

Run `python scripts/benchmark_dynamic.py [speed] [workers]`; by default, both. `speed` is in CPU
seconds of this process, and `workers` in seconds by the clock.
"""

import functools
import resource
import sys
import time
from collections.abc import Callable, Sequence

import cirq
import numpy as np

import qbj
from qbj.blackjack.encodings.paper.compiler import compile_returning_hit
from qbj.devices.native import count_two_qubit_gates
from qbj.devices.processors import load_processor
from qbj.simulators.channels import Channel, superoperator
from qbj.simulators.dynamic.steps import Conditional, DynamicNoise, Loop, Step, Stretch, leaves

DEAL, ANGLES = "A,2 v 3", {"gamma": np.pi / 2, "theta": np.pi / 2}


@functools.cache
def kraus_steps(stretch: Stretch) -> list[tuple[Sequence[cirq.Qid], Sequence[np.ndarray]]]:
    """Lists each gate and channel, with a qubit's channels between two gates made into one."""
    steps, waiting = [], {}
    matrix_of = {id(op): op for op in stretch.operations}
    matrix_of = {name: superoperator(op) for name, op in matrix_of.items()}

    def flush(qubits: Sequence[cirq.Qid]) -> None:
        steps.extend(((q,), Channel((q,), waiting.pop(q)).kraus()) for q in qubits if q in waiting)

    for op in stretch.operations:
        if len(op.qubits) == 1 and not isinstance(op.gate, cirq.PhasedXZGate):
            waiting[op.qubits[0]] = matrix_of[id(op)] @ waiting.get(op.qubits[0], np.eye(4))
        else:
            flush(op.qubits)
            steps.append((op.qubits, cirq.kraus(op)))
    flush(list(waiting))
    return steps


class PlainShot:
    """One trajectory in plain NumPy, gate by gate, with the same approximations."""

    def __init__(self, qubits: Sequence[cirq.Qid], rng: np.random.Generator) -> None:
        self.bit = {qubit: bit for bit, qubit in enumerate(qubits)}
        self.keys, self.values = np.zeros(1, dtype=np.int64), np.ones(1, dtype=complex)
        self.data, self.rng = cirq.ClassicalDataDictionaryStore(), rng

    def follow(self, steps: Sequence[Step]) -> None:
        for step in steps:
            if isinstance(step, Stretch):
                for qubits, kraus in kraus_steps(step):
                    self.apply(qubits, kraus)
            elif isinstance(step, Conditional):
                holds = all(condition.resolve(self.data) for condition in step.conditions)
                self.follow(step.then if holds else step.otherwise)
            elif isinstance(step, Loop):
                self.follow_pass(step)
                while not step.until.resolve(self.data):
                    self.follow_pass(step)
            elif cirq.is_measurement(step):
                key = cirq.measurement_key_obj(step)
                self.data.record_measurement(key, self.measure(step.qubits), step.qubits)
            else:
                self.apply(step.qubits, cirq.kraus(step))

    def follow_pass(self, loop: Loop) -> None:
        self.measure(list(self.bit))
        self.follow(loop.body)

    def measure(self, qubits: Sequence[cirq.Qid]) -> list[int]:
        drawn = self.rng.choice(self.keys, p=abs(self.values) ** 2)
        kept = (self.keys ^ drawn) & sum(1 << self.bit[qubit] for qubit in qubits) == 0
        self.keys, self.values = self.keys[kept], self.values[kept]
        self.values /= np.linalg.norm(self.values)
        return [int(drawn >> self.bit[qubit] & 1) for qubit in qubits]

    def apply(self, qubits: Sequence[cirq.Qid], kraus: Sequence[np.ndarray]) -> None:
        patterns, columns = np.zeros(1, dtype=np.int64), np.zeros_like(self.keys)
        for bit in map(self.bit.__getitem__, qubits):
            patterns = (patterns[:, None] | np.array([0, 1 << bit])).ravel()
            columns = columns << 1 | self.keys >> bit & 1
        bases, rows = np.unique(self.keys & ~patterns[-1], return_inverse=True)
        table = np.zeros((len(bases), len(patterns)), dtype=complex)
        table[rows, columns] = self.values
        left = self.rng.random()
        for matrix in kraus:
            values = (table @ matrix.T).ravel()
            chance = np.vdot(values, values).real
            if (left := left - chance) < 0:
                kept = abs(values) > 1e-8 * chance**0.5
                self.keys = (bases[:, None] | patterns).ravel()[kept]
                self.values = values[kept] / chance**0.5
                return


def seconds(work: Callable[[], object], clock: Callable[[], float] = time.process_time) -> float:
    start = clock()
    work()
    return clock() - start


def speed() -> None:
    willow = load_processor("willow_pink")
    gates = count_two_qubit_gates(compile_returning_hit(qbj.Hit(), willow).optional)
    print(f"A Hit inside the round: {gates} CZs; the target is 260 or fewer")

    circuit = cirq.resolve_parameters(qbj.compile(DEAL, encoding="paper").circuit, ANGLES)
    qubits = tuple(sorted(circuit.all_qubits()))
    noise = willow.noise_on(qubits)
    steps = DynamicNoise(noise, qubits, approximate=True).steps(circuit)
    rng = np.random.default_rng(1)
    for stretch in (leaf for leaf in leaves(steps) if isinstance(leaf, Stretch)):
        kraus_steps(stretch)
    plain = 4 / seconds(lambda: [PlainShot(qubits, rng).follow(steps) for _ in range(4)])
    simulator = qbj.SparseSimulator(noise=noise, approximate=True, seed=1)
    simulator.run(circuit)
    ours = 1_000 / seconds(lambda: simulator.run(circuit, repetitions=1_000))
    print(f"Noisy rounds of {DEAL} a second: {ours:,.0f}, and {plain:.2f} in plain NumPy")
    print(f"That is {ours / plain:,.0f} × as many; the target is 30 ×")

    def sweep(points: int) -> float:
        gammas = np.linspace(1, np.pi / 2, points)
        return seconds(lambda: qbj.compare(encoding="paper", gamma=gammas, shots=100, seed=1))

    qbj.compare(encoding="paper", gamma=1, shots=1)
    one, nine = sweep(1), sweep(9)
    print(f"All deals at 100 shots: {one:.1f} s for one point, and {nine:.1f} s for nine")
    print(f"Each further point costs {(nine - one) / 8 / one:.1%} of the first")
    print(f"Most memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.2f} GiB")


def workers() -> None:
    def run(count: int) -> float:
        settings = {"encoding": "paper", "gamma": "pi/2", "shots": 1_000, "workers": count}
        return seconds(lambda: qbj.compare(**settings), time.perf_counter)

    qbj.compare(encoding="paper", gamma="pi/2", shots=1)
    print(f"Two workers are {run(1) / run(2):.2f} × as quick as one")


if __name__ == "__main__":
    sections = {section.__name__: section for section in (speed, workers)}
    if unknown := set(sys.argv[1:]) - set(sections):
        sys.exit(f"Unknown section {unknown.pop()!r}. Accepted: {', '.join(sections)}.")
    for name in sys.argv[1:] or sections:
        sections[name]()
