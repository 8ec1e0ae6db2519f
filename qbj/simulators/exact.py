"""A Cirq sampler that draws from a noisy circuit's exact distribution."""

from collections.abc import Sequence

import cirq
import numpy as np

from qbj.circuits.dynamic import bare_operations, is_block, unrolled
from qbj.circuits.measurements import Measurements
from qbj.simulators import backend, noise_models
from qbj.simulators.density import MAX_TABLE_BITS, OutcomeMap, as_table, noisy_outcomes
from qbj.simulators.distributions import as_distribution, every_string
from qbj.simulators.dynamic.branches import exact_chances
from qbj.simulators.dynamic.mixed import MixedStates
from qbj.simulators.dynamic.steps import MAX_OWN_PASSES, DynamicNoise, endless_loop
from qbj.simulators.measurements import terminal_measurements
from qbj.simulators.random_state import Seed, random_state
from qbj.simulators.transfer import TransferMatrices
from qbj.support.errors import InputError, shown, whole_number
from qbj.support.seeds import MAX_SHOTS

# While a shot is drawn it holds a uniform number and an index, besides its bits.
_BYTES_PER_DRAW = 16
# The chance of a loop's not ending that is taken for none.
_UNENDED = 1e-9


class ExactNoiseSimulator(cirq.Sampler):
    """Computes the exact distribution of a noisy circuit's measurements, and samples it.

    The density matrix is evolved once, however many shots are asked for. A circuit may have
    several or repeated keys, unmeasured qubits, invert masks, confusion maps, channels and
    subcircuits. Symbols are resolved and subcircuits unrolled before the noise is added. A qubit
    is in the state only from its first gate to its last, so any circuit of 12 qubits fits, and a
    thin one of hundreds. Probabilities are good to about 10⁻⁶.

    A dynamic circuit, with gates after a measurement, resets, classical control or `repeat_until`,
    has a density matrix for each result so far. It may have n ≤ 10 qubits and measure 24 − 2n bits
    before its end. Of a key that a loop measures, only the last record is kept.

    Args:
        noise: A `cirq.NoiseModel`, a one-qubit channel for every qubit after every moment, or None.
        seed: An integer, or a NumPy `Generator`, `RandomState` or `SeedSequence`.

    Raises:
        InputError: If `noise` or `seed` is none of these.

    Example:
        >>> import cirq, qbj
        >>> a, b = cirq.LineQubit.range(2)
        >>> circuit = cirq.Circuit(cirq.X(a), cirq.measure(a, b, key="m"))
        >>> simulator = qbj.ExactNoiseSimulator(noise=cirq.bit_flip(0.1), seed=1)
        >>> simulator.probabilities(circuit).round(2).tolist()
        [0.09, 0.01, 0.81, 0.09]
        >>> simulator.run(circuit, repetitions=1000).measurements["m"].shape
        (1000, 2)
    """

    def __init__(self, noise: cirq.NOISE_MODEL_LIKE = None, seed: Seed = None) -> None:
        self._noise = noise_models.as_noise_model(noise)
        self._random_state = random_state(seed)

    @property
    def noise(self) -> cirq.NoiseModel:
        """The noise model."""
        return self._noise

    def probabilities(
        self, circuit: cirq.AbstractCircuit, param_resolver: cirq.ParamResolverOrSimilarType = None
    ) -> np.ndarray:
        """Returns the probability of each string of reported bits.

        Args:
            circuit: The circuit.
            param_resolver: Values for its symbols.

        Returns:
            An array of 2ⁿ for n measured bits, big-endian in the order measured: moment by moment,
            then as the operations and their qubits are listed.

        Raises:
            InputError: For a circuit with no measurement, a qudit, a symbol with no value, a
                qubit that the noise model does not know, a gate that a device's model gives no
                error, too many qubits alive at once, a loop that does not end, or more than 24
                measured bits.

        Example:
            >>> import cirq, qbj, sympy
            >>> q = cirq.LineQubit(0)
            >>> circuit = cirq.Circuit(cirq.X(q) ** sympy.Symbol("t"), cirq.measure(q))
            >>> simulator = qbj.ExactNoiseSimulator(cirq.amplitude_damp(0.2))
            >>> simulator.probabilities(circuit, {"t": 0.5}).round(2).tolist()
            [0.6, 0.4]
        """
        resolved = _resolved(circuit, param_resolver)
        width = sum(len(op.qubits) for op in _measurements(resolved))
        if width > MAX_TABLE_BITS:
            raise InputError(
                f"Too many bits to list every probability: {width} are measured, and the limit is "
                f"{MAX_TABLE_BITS}. Measure fewer, or take shots with run()."
            )
        if not _has_branches(resolved):
            return as_table(self._outcomes(resolved))
        bits, chances = self._branches(resolved)
        return np.bincount(bits @ (1 << np.arange(width)[::-1]), chances, 2**width)

    def run_sweep(
        self, program: cirq.AbstractCircuit, params: cirq.Sweepable, repetitions: int = 1
    ) -> list[cirq.Result]:
        """Samples a circuit at each point of a sweep. `run`, `sample` and `run_batch` call this.

        Args:
            program: The circuit.
            params: The points.
            repetitions: The number of shots at each point.

        Returns:
            One result for each point, with independent shots in the order drawn.

        Raises:
            InputError: As `probabilities` does, but for any number of bits; if one key measures
                different numbers of qubits; or if the shots do not fit in memory.

        Example:
            >>> import cirq, qbj, sympy
            >>> q = cirq.LineQubit(0)
            >>> circuit = cirq.Circuit(cirq.X(q) ** sympy.Symbol("t"), cirq.measure(q, key="m"))
            >>> results = qbj.ExactNoiseSimulator().run_sweep(circuit, cirq.Points("t", [0, 1]), 5)
            >>> [result.histogram(key="m") for result in results]
            [Counter({0: 5}), Counter({1: 5})]
        """
        shots = whole_number("repetitions", repetitions, 0, MAX_SHOTS)
        return [
            cirq.ResultDict(params=point, records=self._records(_resolved(program, point), shots))
            for point in cirq.to_resolvers(params)
        ]

    def _outcomes(self, circuit: cirq.Circuit) -> OutcomeMap:
        noise_models.check_calibrated(circuit.all_operations(), self._noise)
        return noisy_outcomes(circuit, self._noise)

    def _branches(self, circuit: cirq.Circuit) -> tuple[np.ndarray, np.ndarray]:
        """Returns the strings that a dynamic circuit can give, and their chances."""
        noise_models.check_calibrated(bare_operations(circuit), self._noise)
        qubits, measurements = tuple(sorted(circuit.all_qubits())), Measurements.every(circuit)
        start, steps = MixedStates.zero(qubits), DynamicNoise(self._noise, qubits).steps(circuit)
        bits, chances = exact_chances(steps, start, measurements, MAX_OWN_PASSES)
        if measurements.has_loop and chances @ bits[:, -1] > _UNENDED:
            raise endless_loop()
        return bits[:, : len(measurements.qubits)], as_distribution(chances)

    def _records(self, circuit: cirq.Circuit, shots: int) -> dict[str, np.ndarray]:
        measurements = _measurements(circuit)
        positions = _bit_positions(measurements)
        width = sum(len(op.qubits) for op in measurements)
        backend.require_bytes(
            shots * (_BYTES_PER_DRAW + 2 * width),
            f"Too many shots for memory: drawing {shots:,}",
            "Ask for fewer repetitions, or use probabilities().",
        )
        if _has_branches(circuit):
            strings, chances = self._branches(circuit)
            bits = strings[self._random_state.choice(len(strings), size=shots, p=chances)]
        else:
            bits = self._draw(self._outcomes(circuit), width, shots)
        return {key: bits.view(np.int8).take(at, axis=1) for key, at in positions.items()}

    def _draw(self, outcomes: OutcomeMap, width: int, shots: int) -> np.ndarray:
        if isinstance(outcomes, TransferMatrices):
            # Importing numba is slow, and only these shots need it.
            from qbj.simulators.transfer_shots import draw

            return draw(outcomes, np.ones(1), shots, self._random_state)
        drawn = self._random_state.choice(2**width, size=shots, p=as_table(outcomes))
        return every_string(width)[drawn]


def _resolved(
    circuit: cirq.AbstractCircuit, values: cirq.ParamResolverOrSimilarType
) -> cirq.Circuit:
    """Returns the circuit unrolled, with numbers for its symbols."""
    if not isinstance(circuit, cirq.AbstractCircuit):
        raise InputError(f"Expected a cirq.Circuit or cirq.FrozenCircuit, not {shown(circuit)}.")
    # Cirq skips an empty resolver, which would leave a constant such as sympy.pi / 2 symbolic.
    resolver = cirq.ParamResolver(values) or cirq.ParamResolver({"qbj: unused": 0})
    resolved = cirq.resolve_parameters(circuit, resolver)
    if names := sorted(cirq.parameter_names(resolved)):
        raise InputError(f"The circuit's symbols need values: {', '.join(names)}.")
    return unrolled(resolved)


def _has_branches(circuit: cirq.Circuit) -> bool:
    """Whether a circuit needs more than channels, such as resets, and terminal measurements."""
    measured: set[cirq.Qid] = set()
    for op in circuit.all_operations():
        if op.gate is None and (cirq.control_keys(op) or is_block(op)):
            return True
        if cirq.is_measurement(op):
            measured.update(op.qubits)
        elif not measured.isdisjoint(op.qubits):
            return True
    return False


def _measurements(circuit: cirq.Circuit) -> Sequence[cirq.Operation]:
    if _has_branches(circuit):
        return Measurements.every(circuit).operations
    return terminal_measurements(circuit)


def _bit_positions(measurements: Sequence[cirq.Operation]) -> dict[str, list[list[int]]]:
    """Returns, for each key, where the bits of each of its measurements lie in the whole string."""
    positions: dict[str, list[list[int]]] = {}
    start = 0
    for op in measurements:
        key, width = cirq.measurement_key_name(op), len(op.qubits)
        earlier = positions.setdefault(key, [])
        if earlier and len(earlier[0]) != width:
            raise InputError(
                f"The key {key!r} measures {len(earlier[0])} qubits and then {width}. "
                "Give the second measurement a key of its own."
            )
        earlier.append(list(range(start, start + width)))
        start += width
    return positions
