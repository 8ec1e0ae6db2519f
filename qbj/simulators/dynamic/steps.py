"""A dynamic circuit with its noise, as steps that every simulator of such circuits follows.

A noise model knows moments of gates, and Google's gives a classically controlled gate no noise and
no time. So the model is shown each moment with its controls taken off:

- A controlled gate has a place in its moment, and all qubits wait for it whether or not it acts.
  It has its own error only if it does.
- A controlled block or a loop is a real branch. It takes time, for all qubits, only when it runs.
- Before a decision that reads a new measurement, all qubits wait out the latency.
"""

import dataclasses
import functools
import itertools
import threading
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeAlias

import cachetools
import cirq
import numpy as np

from qbj.circuits.dynamic import CLASSICAL, body_of, conditions_of, is_block, unrolled, until_of
from qbj.devices.calibration import GateSite
from qbj.devices.noise_models import carried_calibration, follows_calibration
from qbj.simulators.measurements import plain_operations
from qbj.simulators.noise_models import with_noise
from qbj.support.errors import InputError

MAX_OWN_PASSES = 10_000
"""Used by itself, a simulator has no illegal shots, and refuses a loop that goes on longer."""

# A unitary that a noise model adds is an error if this much of it is the identity. Otherwise it is
# part of a gate that the model has taken apart.
_NEARLY_IDENTITY = 0.9


@dataclasses.dataclass(frozen=True, eq=False)
class Stretch:
    """Gates and channels, with no measurement or reset among them."""

    operations: tuple[cirq.Operation, ...]


@dataclasses.dataclass(frozen=True)
class Conditional:
    conditions: tuple[cirq.Condition, ...]
    then: tuple["Step", ...]
    otherwise: tuple["Step", ...] = ()


@dataclasses.dataclass(frozen=True)
class Loop:
    """If it `is_classical`, the whole state may be measured before each pass."""

    body: tuple["Step", ...]
    until: cirq.Condition
    is_classical: bool


Step: TypeAlias = Stretch | Conditional | Loop | cirq.Operation
"""An operation is a measurement or a reset."""


def endless_loop() -> InputError:
    return InputError(
        f"A repeat_until loop has not ended after {MAX_OWN_PASSES:,} passes. Check that its "
        "condition can come true."
    )


def leaves(steps: Iterable[Step]) -> Iterator[Stretch | cirq.Operation]:
    """Yields every stretch, measurement and reset, in order."""
    for step in steps:
        match step:
            case Conditional():
                yield from leaves(step.then + step.otherwise)
            case Loop():
                yield from leaves(step.body)
            case _:
                yield step


@dataclasses.dataclass(frozen=True, eq=False)
class DynamicNoise:
    """How a noise model acts on dynamic circuits.

    Attributes:
        qubits: All the qubits, since those that wait have noise too.
        latency_ns: The wait between a measurement and a decision that reads it.
        approximate: Whether coherent errors are twirled, and the tag `CLASSICAL` is believed.
    """

    model: cirq.NoiseModel
    qubits: tuple[cirq.Qid, ...]
    latency_ns: float = 0.0
    approximate: bool = False

    def steps(self, circuit: cirq.AbstractCircuit) -> tuple[Step, ...]:
        """Returns a resolved circuit's steps."""
        return tuple(self._steps(circuit, set()))

    def _steps(
        self, circuit: cirq.AbstractCircuit, fresh: set[cirq.MeasurementKey]
    ) -> Iterator[Step]:
        """`fresh` holds the keys that have been measured since the last wait."""
        for are_gates, moments in itertools.groupby(unrolled(circuit), _holds_only_gates):
            if are_gates:
                yield from self._kept(tuple(moments))
                continue
            for moment in moments:
                yield from self._wait(cirq.control_keys(moment), fresh)
                if others := [op for op in moment if not is_block(op)]:
                    yield from self._kept((cirq.Moment(others),))
                    fresh.update(*map(cirq.measurement_key_objs, others))
                yield from (self._block(op, fresh) for op in moment if is_block(op))

    def _block(self, op: cirq.Operation, fresh: set[cirq.MeasurementKey]) -> Step:
        until = until_of(op)
        # A wait inside a branch may be skipped, so it does not count for what follows.
        body = list(self._steps(body_of(op), set(fresh) if until is None else fresh))
        if until is None:
            return Conditional(conditions_of(op), tuple(body))
        body += self._wait(until.keys, fresh)
        return Loop(tuple(body), until, self.approximate and CLASSICAL in op.tags)

    def _wait(
        self, read: Iterable[cirq.MeasurementKey], fresh: set[cirq.MeasurementKey]
    ) -> Sequence[Step]:
        if fresh.isdisjoint(read) or not self.latency_ns:
            return []
        fresh.clear()
        return self._kept((cirq.Moment(_waiting(self.qubits, self.latency_ns)),))

    def _kept(self, moments: tuple[cirq.Moment, ...]) -> tuple[Step, ...]:
        """The cases of a game have most of their moments in common, and adding noise is slow."""
        try:
            hash(moments)
        except TypeError:  # Some gates have no hash.
            return self._without_blocks(moments)
        is_fixed = self.model is cirq.NO_NOISE or follows_calibration(self.model)
        return _kept(self, moments)[0] if is_fixed else self._without_blocks(moments)

    def _without_blocks(self, moments: tuple[cirq.Moment, ...]) -> tuple[Step, ...]:
        """Takes moments of gates, or any one moment. A controlled gate's qubits go either way."""
        operations = moments[0].operations
        if not (controlled := [op for op in operations if op.classical_controls]):
            return _as_steps(self._noisy(moments))
        acting = cirq.Moment(op.without_classical_controls() for op in operations)
        waits = [_waiting(op.qubits, self._duration_ns(op)) for op in controlled]
        resting = cirq.Moment(waits, (op for op in operations if not op.classical_controls))
        owners = {qubit: number for number, op in enumerate(controlled) for qubit in op.qubits}

        def by_owner(moment: cirq.Moment) -> list[tuple[Step, ...]]:
            """Returns each controlled gate's share of a noisy moment, and then the rest."""
            shares: list[list[cirq.Operation]] = [[] for _ in range(len(controlled) + 1)]
            for op in self._noisy((moment,)):
                shares[next((owners[q] for q in op.qubits if q in owners), -1)].append(op)
            return list(map(_as_steps, shares))

        (*thens, rest), otherwises = by_owner(acting), by_owner(resting)
        branches = list(map(Conditional, map(conditions_of, controlled), thens, otherwises))
        # As in Cirq, a gate sees a measurement of its own moment only if that is listed first.
        before = itertools.takewhile(lambda op: not cirq.is_measurement(op), operations)
        early = sum(bool(op.classical_controls) for op in before)
        return (*branches[:early], *rest, *branches[early:])

    def _duration_ns(self, op: cirq.Operation) -> float:
        gate = op.without_classical_controls().gate
        if calibration := carried_calibration(self.model):
            sites = (GateSite(kind, op.qubits) for kind in type(gate).__mro__)
            known = (calibration.duration_ns(site) for site in sites)
            return next((nanos for nanos in known if nanos is not None), 0.0)
        durations = getattr(self.model, "gate_durations_ns", {})
        return next((nanos for kind, nanos in durations.items() if isinstance(gate, kind)), 0.0)

    def _noisy(self, moments: Sequence[cirq.Moment]) -> list[cirq.Operation]:
        circuit = cirq.Circuit.from_moments(*moments)
        noisy = list(plain_operations(with_noise(circuit, self.model, self.qubits)))
        if not self.approximate:
            return noisy
        own = {id(op.gate) for op in circuit.all_operations()}
        twirled = {id(op): op for op in noisy if id(op.gate) not in own}
        twirled = {name: _twirled(op) for name, op in twirled.items()}
        return [twirled.get(id(op), op) for op in noisy]


@cachetools.cached(
    cachetools.LRUCache(256),
    key=lambda noise, moments: (id(noise.model), noise.qubits, noise.approximate, moments),
    lock=threading.Lock(),
)
def _kept(
    noise: DynamicNoise, moments: tuple[cirq.Moment, ...]
) -> tuple[tuple[Step, ...], DynamicNoise]:
    # The entry holds on to the model, so no other object can come to have its id.
    return noise._without_blocks(moments), noise


def _as_steps(operations: Iterable[cirq.Operation]) -> tuple[Step, ...]:
    steps: list[Step] = []
    acting = (op for op in operations if not isinstance(op.gate, cirq.WaitGate))
    for are_gates, group in itertools.groupby(acting, _is_gate):
        run = tuple(group)
        steps += [Stretch(run)] if are_gates else run
    return tuple(steps)


def _is_gate(op: cirq.Operation) -> bool:
    return not isinstance(op.gate, cirq.MeasurementGate | cirq.ResetChannel)


def _holds_only_gates(moment: cirq.Moment) -> bool:
    return not (cirq.measurement_key_objs(moment) or any(op.gate is None for op in moment))


def _waiting(qubits: Iterable[cirq.Qid], nanos: float) -> list[cirq.Operation]:
    return cirq.WaitGate(cirq.Duration(nanos=nanos)).on_each(qubits)


def _twirled(op: cirq.Operation) -> cirq.Operation:
    """Returns the Pauli channel that has a coherent error's chances, or else `op` itself."""
    is_unitary = hasattr(op.gate, "_unitary_") and len(op.qubits) <= 2 and cirq.has_unitary(op)
    if not is_unitary:
        return op
    amplitudes = np.einsum("pab,ba->p", pauli_matrices(len(op.qubits)), cirq.unitary(op))
    chances = abs(amplitudes) ** 2 / 4 ** len(op.qubits)
    if chances[0] < _NEARLY_IDENTITY:
        return op
    names = map("".join, itertools.product("IXYZ", repeat=len(op.qubits)))
    table = {name: chance for name, chance in zip(names, chances.tolist(), strict=True) if chance}
    return cirq.asymmetric_depolarize(error_probabilities=table).on(*op.qubits)


@functools.cache
def pauli_matrices(qubits: int) -> np.ndarray:
    """Returns the Pauli strings of some qubits, big-endian in I, X, Y and Z."""
    strings = itertools.product(map(cirq.unitary, (cirq.I, cirq.X, cirq.Y, cirq.Z)), repeat=qubits)
    return np.array([cirq.kron(*string) for string in strings])
