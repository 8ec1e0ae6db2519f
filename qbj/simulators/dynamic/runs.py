"""A symbolic dynamic circuit at any points: exactly, or by trajectories.

If all its symbols come before a loop that is tagged `CLASSICAL`, that head only decides in which
basis state the rest begins. The rest is then simulated for all points together.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import cirq
import numpy as np

from qbj.circuits.bits import as_strings, count_rows
from qbj.circuits.dynamic import CLASSICAL, MAX_PASSES
from qbj.circuits.measurements import Measurements
from qbj.circuits.symbolic import exponents_of
from qbj.simulators.distributions import Histogram
from qbj.simulators.dynamic import mixed
from qbj.simulators.dynamic.branches import exact_chances
from qbj.simulators.dynamic.pure import PureStates
from qbj.simulators.dynamic.steps import DynamicNoise, Step, Stretch
from qbj.simulators.random_state import random_state
from qbj.simulators.sparse.program import assembler_for
from qbj.simulators.sparse.records import Records
from qbj.simulators.sparse.shots import run_shots
from qbj.simulators.sparse.states import MAX_AMPLITUDES, SparseStates, group_rows
from qbj.support.points import Parameters, resolvers

# Every measurement of a shot is kept until its end, so a long run is made in parts.
_SHOTS_AT_ONCE = 20_000


class DynamicRun:
    """One dynamic circuit under one noise model. It is a `Response` where it `is_exact`.

    Args:
        circuit: The circuit.
        noise: The noise model.
        latency_ns: The wait between a measurement and a decision that reads it.
        measurements: The circuit's, if they have been found already.
    """

    def __init__(
        self,
        circuit: cirq.AbstractCircuit,
        noise: cirq.NoiseModel,
        latency_ns: float = 0.0,
        measurements: Measurements | None = None,
    ) -> None:
        self._circuit, self._qubits = circuit, tuple(sorted(circuit.all_qubits()))
        self._measurements = measurements or Measurements.of(circuit)
        self._is_small = mixed.fits(len(self._qubits), self._measurements.early_bits)
        self.is_exact = self._is_small or noise is cirq.NO_NOISE
        self._noise = DynamicNoise(noise, self._qubits, latency_ns, not self._is_small)
        self._head, self._rest = (None, circuit) if self._is_small else _split(circuit)
        self._endings: dict[bytes, dict[str, float]] = {}

    @property
    def shares_shots(self) -> bool:
        """Whether `trajectories` draws the shots of all its points from one pool."""
        return self._head is not None

    def distribution(self, parameters: Parameters) -> Histogram:
        return Histogram.from_weights(list(map(self._chances, resolvers(parameters))), exact=True)

    def trajectories(self, parameters: Parameters, shots: int, seeds: Sequence[int]) -> Histogram:
        points, counts = resolvers(parameters), [Counter[str]() for _ in seeds]
        together = range(len(seeds))
        for group in [together] if self.shares_shots else [[row] for row in together]:
            rng = random_state(np.random.SeedSequence([seeds[row] for row in group]))
            for done in range(0, shots, _SHOTS_AT_ONCE):
                size = min(_SHOTS_AT_ONCE, shots - done)
                drawn = self._drawn([points[row] for row in group], size, rng)
                for row, bits in zip(group, drawn, strict=True):
                    counts[row].update(count_rows(bits))
        return Histogram.from_weights(counts)

    def _chances(self, point: dict[str, float]) -> dict[str, float]:
        if self._is_small:
            return self._exact(self._steps(self._rest, point), mixed.MixedStates.zero(self._qubits))
        start = self._pure(self._zero)
        if self._head is None:
            return self._exact(self._steps(self._rest, point), start)
        for step in self._steps(self._head, point):
            assert isinstance(step, Stretch)
            start = start.evolved(step)
        starts, _ = start.collapsed()
        chances: dict[str, float] = defaultdict(float)
        for state, chance in zip(starts.state_of, starts.chances, strict=True):
            basis, _ = starts.states.only(np.array([state]))
            if (name := basis.bits.tobytes()) not in self._endings:
                self._endings[name] = self._exact(self._steps(self._rest), self._pure(basis))
            for bits, share in self._endings[name].items():
                chances[bits] += chance * share
        return chances

    def _exact(
        self, steps: Sequence[Step], start: mixed.MixedStates | PureStates
    ) -> dict[str, float]:
        bits, chances = exact_chances(steps, start, self._measurements, MAX_PASSES)
        return dict(zip(as_strings(bits), chances.clip(0).tolist(), strict=True))

    def _drawn(
        self, points: Sequence[dict[str, float]], shots: int, rng: np.random.RandomState
    ) -> Sequence[np.ndarray]:
        """Returns each point's shots, as rows of bits."""
        zeros = np.zeros(shots, dtype=np.intp)
        if self._head is None:
            return [self._bits(self._steps(self._rest, points[0]), self._zero, zeros, rng)]
        everything = cirq.measure(*self._qubits, key="start")
        heads = ([*self._steps(self._head, point), everything] for point in points)
        runs = (self._run(head, self._zero, zeros, rng)[0] for head in heads)
        starts = np.concatenate([records.read("start", -1) for records in runs])
        kinds, examples = group_rows(list(np.packbits(starts, axis=1).T))
        # A point's nth shot from some basis state is the pool's nth from that state.
        kinds = np.sort(kinds.reshape(len(points), shots), axis=1)
        ranks = np.arange(shots) - np.array([np.searchsorted(own, own) for own in kinds])
        sizes = np.zeros(len(examples), dtype=np.intp)
        np.maximum.at(sizes, kinds, ranks + 1)
        pool = SparseStates.basis(starts[examples]), np.repeat(np.arange(len(sizes)), sizes)
        bits = self._bits(self._steps(self._rest), *pool, rng)
        return list(bits[(sizes.cumsum() - sizes)[kinds] + ranks])

    def _run(
        self,
        steps: Sequence[Step],
        states: SparseStates,
        state_of_shot: np.ndarray,
        rng: np.random.RandomState,
    ) -> tuple[Records, np.ndarray]:
        program = assembler_for(self._qubits).program(steps)
        return run_shots(program, states, state_of_shot, MAX_AMPLITUDES, MAX_PASSES, rng)

    def _bits(self, *arguments: Any) -> np.ndarray:
        """Returns the readout's bits for each shot of a `_run`."""
        records, cut_short = self._run(*arguments)
        parts = [records.read(key, index) for key, index in self._measurements.records]
        return np.hstack(parts + [cut_short[:, None]] * self._measurements.has_loop)

    def _steps(
        self, circuit: cirq.AbstractCircuit, point: dict[str, float] | None = None
    ) -> Sequence[Step]:
        is_open = point and cirq.is_parameterized(circuit)
        return self._noise.steps(cirq.resolve_parameters(circuit, point) if is_open else circuit)

    def _pure(self, state: SparseStates) -> PureStates:
        return PureStates(assembler_for(self._qubits), state, np.zeros(1, np.intp), np.ones(1))

    @property
    def _zero(self) -> SparseStates:
        return SparseStates.single({0: 1}, len(self._qubits))


def _split(
    circuit: cirq.AbstractCircuit,
) -> tuple[cirq.AbstractCircuit | None, cirq.AbstractCircuit]:
    """Returns a head of plain gates that has all the symbols, if there is one, and the rest."""
    for cut, moment in enumerate(circuit):
        if len(moment) == 1 and CLASSICAL in moment.operations[0].tags:
            rest = circuit[cut:]
            return (None, circuit) if cirq.is_parameterized(rest) else (circuit[:cut], rest)
        if not all(exponents_of(op.gate) or cirq.has_unitary(op) for op in moment):
            break
    return None, circuit
