"""How often Alice's and Bob's results agree, on the ideal circuit and on a simulated device."""

from collections.abc import Mapping

import cirq
import numpy as np

from qbj.compilers.placement import place
from qbj.compilers.scheduling import schedule_late
from qbj.devices.processors import Processor
from qbj.gates.bell import ALICE, BOB, Direction, bell_circuit, turns
from qbj.gates.measurement import KEY
from qbj.simulators.density import noisy_distribution

_AGREEMENT = np.array([1, -1, -1, 1])


def ideal_correlation(alice: Direction, bob: Direction) -> float:
    """Returns P(agree) − P(differ), from the amplitudes of Cirq's simulator."""
    state = cirq.final_state_vector(
        bell_circuit(alice, bob), ignore_terminal_measurements=True, dtype=np.complex128
    )
    return float(abs(state) ** 2 @ _AGREEMENT)


class DevicePair:
    """The Bell pair on a processor's best coupler, which is chosen before any card is seen.

    Attributes:
        qubits: The places of Alice's qubit and of Bob's.
    """

    def __init__(self, processor: Processor) -> None:
        self._processor = processor
        a, b = next(iter(processor.graph.edges))
        first: dict[cirq.Qid, cirq.Qid] = {ALICE: a, BOB: b}
        trial = self._native((1.0, 0.0), (1.0, 0.0), first)
        _, moved = place(trial, dict.fromkeys(first.values(), 0.5), processor)
        self.qubits = {name: moved[at] for name, at in first.items()}
        self._noise = processor.noise_on(self.qubits.values())

    def circuit(self, alice: Direction, bob: Direction) -> cirq.Circuit:
        """Returns `bell_circuit` in calibrated native gates."""
        circuit = self._native(alice, bob, self.qubits)
        circuit.append(cirq.Moment(cirq.measure(*self.qubits.values(), key=KEY)))
        self._processor.validate(circuit)
        return circuit

    def correlation(self, alice: Direction, bob: Direction) -> float:
        """Returns P(agree) − P(differ) under the noise. A single round cannot be mitigated."""
        return float(noisy_distribution(self.circuit(alice, bob), self._noise) @ _AGREEMENT)

    def _native(
        self, alice: Direction, bob: Direction, places: Mapping[cirq.Qid, cirq.Qid]
    ) -> cirq.Circuit:
        # The writer merges a rotation only with gates after the last two-qubit gate, so what
        # depends on a card stays local to the side that sees it.
        writer = self._processor.writer()
        writer.turn(places[ALICE], cirq.unitary(cirq.H))
        writer.cnot(places[ALICE], places[BOB])
        for op in turns(alice, bob):
            writer.turn(places[op.qubits[0]], cirq.unitary(op))
        return cirq.Circuit.from_moments(*schedule_late(writer.finish(measured=True)))
