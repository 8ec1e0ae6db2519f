"""`qbj device`: what qbj understood of a machine."""

import dataclasses
from typing import TYPE_CHECKING

import cirq

from qbj.devices import calibration as internal
from qbj.devices.description import (
    CouplerRow,
    LeftOutRow,
    QubitRow,
    coupler_row,
    label,
    qubit_row,
)
from qbj.devices.processors import DeviceLike, load_processor
from qbj.reports.results import Tabular
from qbj.support.documents import OMITTED
from qbj.support.files import FilePath

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from qbj.reports.figures import AxesLike


@dataclasses.dataclass(frozen=True, kw_only=True)
class Calibration(Tabular):
    """A machine's usable qubits and couplers, with their errors. Any `device=` takes it.

    Attributes:
        unknown: The kinds of figure that it lacks. With any, it places circuits but predicts none.
        pulses: How many make a general one-qubit gate: one, or two quarter turns as on IBM's chips.
        qubits: Each has `qubit`, `t1_us`, `t2_us`, `zero_error` (0 read as 1) and `one_error`; the
            `pauli_error` and `duration_ns` of a general gate; `readout_ns` and `reset_ns`.
        couplers: Each has `qubits`, and the `pauli_error` and `duration_ns` of its best `gate`.
        left_out: Each qubit and coupler that is never used, as `qubits`, with the `cause`.
    """

    _table = "qubits"

    name: str
    unknown: tuple[str, ...]
    pulses: int
    qubits: tuple[QubitRow, ...]
    couplers: tuple[CouplerRow, ...]
    left_out: tuple[LeftOutRow, ...]
    _calibration_: internal.Calibration = dataclasses.field(metadata=OMITTED, compare=False)

    @property
    def title(self) -> str:
        """Its name and its size."""
        return f"{self.name}: {len(self.qubits):,} usable qubits, {len(self.couplers):,} couplers"

    def noise_model(self) -> cirq.NoiseModel:
        """Returns the model that qbj simulates the machine with, if no figure is unknown."""
        internal.require_known(self.name, self.unknown)
        return self._calibration_.noise_model()

    def plot(self, path: FilePath | None = None, *, ax: "AxesLike" = None) -> "Figure":
        """Draws the chip with its errors, and saves it if given a path."""
        from qbj.reports.chip import chip_figure
        from qbj.reports.figures import save_figure

        readout = {
            row.qubit: None
            if row.zero_error is None or row.one_error is None
            else (row.zero_error + row.one_error) / 2
            for row in self.qubits
        }
        couplers = {row.qubits: row.pauli_error for row in self.couplers}
        left_out = [row.qubits for row in self.left_out]
        return save_figure(chip_figure(readout, couplers, left_out, self.title, ax), path)


def load_calibration(device: DeviceLike) -> Calibration:
    """Reads a machine's calibration, and leaves out the parts that cannot be trusted.

    Args:
        device: Whatever `device=` takes: a name or a shape; a file of IBM's properties, table or
            configuration, of edges, of Cirq's JSON or of `Calibration.to_dict`; such a document
            itself; a `cirq_google.Calibration`; or Qiskit's `Backend`, `Target` or properties.

    Returns:
        What was understood. A figure that is not known is None.

    Raises:
        InputError: If the device is not understood, or has no usable coupler.

    Example:
        >>> willow = qbj.load_calibration("willow_pink")
        >>> len(willow.qubits), willow.couplers[0].gate, willow.couplers[0].duration_ns
        (105, 'cz', 42.0)
    """
    processor = load_processor(device)
    figures = processor.usable_calibration
    couplers = []
    for pair in sorted(tuple(sorted(edge)) for edge in processor.graph.edges):
        coupler = processor.coupler(*pair)
        gates = [coupler.gate, *(each.gate for each in coupler.calibrated)]
        couplers.append(coupler_row(figures, pair, list(dict.fromkeys(map(type, gates)))))
    return Calibration(
        name=processor.name,
        unknown=figures.unknown,
        pulses=figures.pulses,
        qubits=tuple(qubit_row(figures, qubit) for qubit in sorted(figures.qubits)),
        couplers=tuple(couplers),
        left_out=tuple(LeftOutRow(tuple(map(label, at)), cause) for at, cause in figures.left_out),
        _calibration_=figures,
    )
