"""The circuits that measure readout error, as a game that is run but not scored."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import cirq
import numpy as np

from qbj.circuits.measurements import Measurements
from qbj.devices.processors import Processor
from qbj.pipeline.game import Playable, Term
from qbj.readouts.base import Outcome
from qbj.readouts.scoring import ScoringReadout
from qbj.readouts.tables import TableReadout
from qbj.support.points import Points

_FLIP = cirq.PhasedXZGate(x_exponent=1, z_exponent=0, axis_phase_exponent=0)


class ReadoutCalibration(Playable):
    """Two cases for each set of qubits that some circuits measure: all bits 0, and all bits 1.

    The qubits are read together, as the game reads them.
    """

    kind = "readout calibration"
    is_scored = False

    def __init__(self, circuits: Iterable[cirq.Circuit]) -> None:
        groups = (group for circuit in circuits for group in Measurements.of(circuit).correctable())
        measurements = {frozenset(each.bit_names): each for each in groups}
        self._cases = [(each, bit) for each in measurements.values() for bit in (0, 1)]

    def compile(self, processor: Processor) -> list[tuple[cirq.Circuit, TableReadout]]:
        return [
            (_circuit(measurement, bit), _readout(measurement, bit))
            for measurement, bit in self._cases
        ]

    def terms(self, points: Points) -> Iterator[Term]:
        one = np.ones(len(points))
        for _, bit in self._cases:
            yield Term({}, one / len(self._cases), 0 * one, one, np.outer(one, np.eye(2)[bit]))

    def identities(self, readouts: Sequence[ScoringReadout]) -> list[dict[str, Any]]:
        return [{"game": self.kind, "case": f"all {bit}"} for _, bit in self._cases]

    def summary(self, two_qubit_gates: Sequence[int]) -> dict[str, Any]:
        return {"game": self.kind, "two_qubit_gates": 0, "max_two_qubit_gates": 0}


def _circuit(measurement: Measurements, bit: int) -> cirq.Circuit:
    masks = zip(measurement.qubits, measurement.inverted, strict=True)
    flips = cirq.Moment(_FLIP.on(qubit) for qubit, inverted in masks if bit != inverted)
    return cirq.Circuit.from_moments(*filter(None, [flips, cirq.Moment(measurement.joined())]))


def _readout(measurement: Measurements, bit: int) -> TableReadout:
    bits = str(bit) * len(measurement.qubits)
    return TableReadout((0,), {bits: Outcome(bits[0], None, None, 1.0)}, {bits: 1.0})
