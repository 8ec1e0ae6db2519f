"""A Cirq simulator that stores only the non-zero amplitudes of a state."""

import dataclasses
import functools
import numbers
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Self

import cirq
import numpy as np

from qbj.circuits.dynamic import bare_operations
from qbj.circuits.subcircuits import check_unrolled_size
from qbj.simulators.backend import require_memory
from qbj.simulators.dynamic.steps import MAX_OWN_PASSES, DynamicNoise, endless_loop
from qbj.simulators.noise_models import as_noise_model, check_calibrated
from qbj.simulators.random_state import Seed, random_state
from qbj.simulators.sparse.noise import PlacedChannel, Stage, stages
from qbj.simulators.sparse.program import Assembler
from qbj.simulators.sparse.shots import run_shots
from qbj.simulators.sparse.states import MAX_AMPLITUDES, SparseStates, Unitary
from qbj.support.errors import InputError, shown, truth, whole_number


@dataclasses.dataclass
class _Representation(cirq.QuantumStateRepresentation):
    states: SparseStates

    def copy(self, deep_copy_buffers: bool = True) -> Self:
        return type(self)(SparseStates.joined([self.states]))

    def measure(self, axes: Sequence[int], seed: Any = None) -> list[int]:
        self.states, _, digits = self._measured(axes, 1, seed)
        return digits[0].tolist()

    def sample(self, axes: Sequence[int], repetitions: int = 1, seed: Any = None) -> np.ndarray:
        return self._measured(axes, repetitions, seed)[2]

    def _measured(
        self, axes: Sequence[int], shots: int, seed: Any
    ) -> tuple[SparseStates, np.ndarray, np.ndarray]:
        uniforms = cirq.value.parse_random_state(seed).random_sample(shots)
        return self.states.measured(axes, np.zeros(shots, dtype=np.intp), uniforms)


class _SimulationState(cirq.SimulationState[_Representation]):
    """One shot. Cirq itself steps it through loops, conditions, measurements and resets."""

    def __init__(self, states: SparseStates, limit: int, **kwargs: Any) -> None:
        super().__init__(state=_Representation(states), **kwargs)
        self._limit = limit
        self._assembler = Assembler(self.qubits)

    def _act_on_fallback_(
        self, action: Any, qubits: Sequence[cirq.Qid], allow_decompose: bool = True
    ) -> bool:
        op = action.on(*qubits) if isinstance(action, cirq.Gate) else action
        instructions = self._assembler.instructions(op)
        gates = [each for each in instructions if isinstance(each, Unitary | PlacedChannel)]
        if len(gates) < len(instructions):
            for part in cirq.decompose_once(op):
                cirq.act_on(part, self)
            return True
        has_channel = any(isinstance(gate, PlacedChannel) for gate in gates)
        for gate in stages(gates, len(self.qubits)) if has_channel else gates:
            if isinstance(gate, Unitary):
                self._state.states.apply(gate, self._limit)
            elif isinstance(gate, Stage):
                runs = gate.run(self._state.states, np.zeros(1, np.intp), self._limit, self.prng)
                _, self._state.states, _ = next(runs)
        return True

    def amplitudes(self) -> dict[int, complex]:
        return self._state.states.to_dict(len(self.qubits))

    def state_vector(self) -> np.ndarray:
        require_memory(len(self.qubits))
        amplitudes = self.amplitudes()
        vector = np.zeros(2 ** len(self.qubits), dtype=complex)
        vector[list(amplitudes)] = list(amplitudes.values())
        return vector


class SparseStep(cirq.StepResultBase[_SimulationState]):
    """The state after a moment. As with Cirq's simulators, read it before the next step."""

    @property
    def amplitudes(self) -> dict[int, complex]:
        """The non-zero amplitudes, by basis state as a big-endian integer."""
        return self._merged_sim_state.amplitudes()

    def state_vector(self) -> np.ndarray:
        """Returns the whole vector, if it fits in memory."""
        return self._merged_sim_state.state_vector()


class SparseResult(cirq.SimulationTrialResultBase[_SimulationState]):
    """The state at the end of a circuit, with its `measurements` and `qubit_map`."""

    @functools.cached_property
    def amplitudes(self) -> dict[int, complex]:
        """The non-zero amplitudes, by basis state as a big-endian integer."""
        return self._get_merged_sim_state().amplitudes()

    @property
    def final_state_vector(self) -> np.ndarray:
        """The whole vector, if it fits in memory."""
        return self._get_merged_sim_state().state_vector()

    def __str__(self) -> str:
        width = len(self.qubit_map)
        amplitudes = self.amplitudes.items()
        terms = [f"|{index:0{width}b}⟩ {amplitude:.6g}" for index, amplitude in amplitudes]
        read = [f"{key}={''.join(map(str, bits))}" for key, bits in self.measurements.items()]
        return "\n".join([f"measurements: {' '.join(read) or '(none)'}", *terms])


class SparseSimulator(
    cirq.SimulatorBase[SparseStep, SparseResult, _SimulationState], cirq.SimulatesAmplitudes
):
    """Simulates any number of qubits, as long as few amplitudes are not zero.

    It takes unitary gates with any controls, measurements anywhere, resets, classical control,
    subcircuits, `repeat_until` loops and channels, but no qudits. `run`, `run_sweep`,
    `sample`, `simulate`, `simulate_sweep`, `simulate_moment_steps` and `compute_amplitudes` work
    as in `cirq.Simulator`. Results and steps have `amplitudes`, a dictionary from big-endian basis
    states to amplitudes, and `initial_state` may be such a dictionary, an integer or a vector.

    Gates are applied in the circuit's order, in double precision. Amplitudes below 10⁻¹⁰ are
    dropped, or below 10⁻⁸ in a run with noise. With noise each shot is one trajectory. `run` raises
    `InputError` if a loop has not ended after 10,000 passes.

    Args:
        noise: A `cirq.NoiseModel`, a one-qubit channel for every qubit after every moment, or None.
            In `run` it acts inside subcircuits and loops too, and on classically controlled gates.
        approximate: Whether `run` twirls the model's coherent errors into Pauli errors, which keep
            a state sparse, and drops the phases between the paper's compiled Hits.
        seed: An integer, or a NumPy `Generator`, `RandomState` or `SeedSequence`.
        max_amplitudes: A state that grows past this many amplitudes raises `InputError`.

    Raises:
        InputError: If `noise` or `seed` is none of these, or `max_amplitudes` is not a positive
            integer.

    Example:
        >>> import cirq, qbj
        >>> first, *rest = cirq.LineQubit.range(100)
        >>> ghz = cirq.Circuit(cirq.H(first), [cirq.CNOT(first, qubit) for qubit in rest])
        >>> sorted(qbj.SparseSimulator().simulate(ghz).amplitudes) == [0, 2**100 - 1]
        True
    """

    def __init__(
        self,
        *,
        noise: cirq.NOISE_MODEL_LIKE = None,
        approximate: bool = False,
        seed: Seed = None,
        max_amplitudes: int = MAX_AMPLITUDES,
    ) -> None:
        super().__init__(dtype=np.complex128, noise=as_noise_model(noise), seed=random_state(seed))
        self._approximate = truth("approximate", approximate)
        self._limit = whole_number("max_amplitudes", max_amplitudes, 1, 2**40)
        self._assembler = Assembler(())

    def compute_amplitudes_sweep_iter(
        self,
        program: cirq.AbstractCircuit,
        bitstrings: Sequence[int],
        params: cirq.Sweepable,
        qubit_order: cirq.QubitOrderOrList = cirq.QubitOrder.DEFAULT,
    ) -> Iterator[Sequence[complex]]:
        for result in self.simulate_sweep_iter(program, params, qubit_order):
            yield [result.amplitudes.get(int(index), 0j) for index in bitstrings]

    def _run(
        self, circuit: cirq.AbstractCircuit, param_resolver: cirq.ParamResolver, repetitions: int
    ) -> dict[str, np.ndarray]:
        shots = whole_number("repetitions", repetitions, 1, 2**40)
        resolved = cirq.resolve_parameters(circuit, param_resolver)
        if names := sorted(cirq.parameter_names(resolved)):
            raise InputError(f"The circuit's symbols need values: {', '.join(names)}.")
        qubits = sorted(resolved.all_qubits())
        if qubits != list(self._assembler.positions):
            self._assembler = Assembler(qubits)
        check_unrolled_size(resolved)
        program = self._assembler.program(resolved.all_operations())
        if self.noise is not cirq.NO_NOISE or any(
            isinstance(each, PlacedChannel) for each in program
        ):
            check_calibrated(bare_operations(resolved), self.noise)
            noise = DynamicNoise(self.noise, tuple(qubits), approximate=self._approximate)
            program = self._assembler.program(noise.steps(resolved))
        start = SparseStates.single({0: 1}, len(qubits)), np.zeros(shots, dtype=np.intp)
        records, cut_short = run_shots(program, *start, self._limit, MAX_OWN_PASSES, self._prng)
        if cut_short.any():
            raise endless_loop()
        return records.to_dict()

    def _core_iterator(
        self, circuit: cirq.AbstractCircuit, *args: Any, **kwargs: Any
    ) -> Iterator[SparseStep]:
        if self.noise is not cirq.NO_NOISE:
            if any(op.gate is None for op in circuit.all_operations()):
                raise InputError(
                    "With a noise model, simulate takes no subcircuit and no classical control, "
                    "since Cirq would step through them without noise. Use run."
                )
            check_calibrated(circuit.all_operations(), self.noise)
        return super()._core_iterator(circuit, *args, **kwargs)

    def _create_partial_simulation_state(
        self,
        initial_state: Any,
        qubits: Sequence[cirq.Qid],
        classical_data: cirq.ClassicalDataStore,
    ) -> _SimulationState:
        states = SparseStates.single(_amplitudes(initial_state, len(qubits)), len(qubits))
        return _SimulationState(
            states, self._limit, qubits=qubits, prng=self._prng, classical_data=classical_data
        )

    def _create_step_result(self, sim_state: Any) -> SparseStep:
        return SparseStep(sim_state)

    def _create_simulator_trial_result(
        self,
        params: cirq.ParamResolver,
        measurements: dict[str, np.ndarray],
        final_simulator_state: Any,
    ) -> SparseResult:
        return SparseResult(params, measurements, final_simulator_state)


def _amplitudes(state: Any, qubits: int) -> dict[int, complex]:
    if isinstance(state, numbers.Integral):
        state = {state: 1}
    elif not isinstance(state, Mapping):
        vector = cirq.to_valid_state_vector(state, qubits, dtype=np.complex128, atol=1e-6)
        state = dict(enumerate(vector))
    in_range = all(isinstance(i, numbers.Integral) and 0 <= int(i) < 2**qubits for i in state)
    if not (in_range and abs(sum(abs(value) ** 2 for value in state.values()) - 1) < 1e-6):
        raise InputError(
            f"initial_state must have norm 1 and basis states from 0 to 2**{qubits} − 1, "
            f"not {shown(state)}."
        )
    return {int(index): complex(value) for index, value in state.items() if value}
