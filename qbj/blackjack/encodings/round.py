"""A circuit with its readout, before and after compiling."""

import dataclasses
import json
import math
from typing import Any

import cirq

from qbj.blackjack.gates.qasm import to_qasm
from qbj.blackjack.gates.serialization import with_stock_gates
from qbj.circuits.dynamic import count_moments
from qbj.devices.native import count_two_qubit_gates
from qbj.readouts.base import Readout
from qbj.readouts.scoring import ScoringReadout
from qbj.support.angles import Angle, parse_angle
from qbj.support.display import short_repr
from qbj.support.errors import InputError


@dataclasses.dataclass(frozen=True)
class Round:
    """One deal as a circuit in the symbols `gamma` and `theta`.

    Attributes:
        circuit: An ordinary Cirq circuit whose last operation measures the key `round`.
        readout: Turns that measurement into hands and payoffs.
        keeps_classical_game: Whether I stands and X hits under its J; None if that is not known.
    """

    circuit: cirq.Circuit
    readout: Readout
    keeps_classical_game: bool | None = dataclasses.field(default=None, kw_only=True)

    @property
    def qubits(self) -> int:
        """The number of qubits."""
        return len(self.circuit.all_qubits())

    def to_dict(self) -> dict[str, Any]:
        """Returns the document that `qbj circuit --json` prints, which Cirq alone can read."""
        portable = json.loads(cirq.to_json(with_stock_gates(self.circuit)))
        return {
            "circuit": portable,
            "qubits": self.qubits,
            "keeps_classical_game": self.keeps_classical_game,
        }

    def to_qasm(
        self, gamma: Angle = math.pi / 2, theta: Angle = math.pi / 2, **symbols: float
    ) -> str:
        """Writes the circuit as OpenQASM 2, which has no symbols.

        Args:
            gamma: The entangling intensity.
            theta: The game parameter.
            **symbols: The values of any other symbols.

        Returns:
            The program, with its qubits in Cirq's sorted order.

        Raises:
            InputError: If a symbol has no value, or the circuit measures during play.

        Example:
            >>> "OPENQASM 2.0;" in qbj.circuit("A,3 v A").to_qasm(gamma="pi/4")
            True
        """
        values = {"gamma": parse_angle(gamma, "gamma"), "theta": parse_angle(theta, "theta")}
        if missing := sorted(cirq.parameter_names(self.circuit) - {*values, *symbols}):
            raise InputError(f"OpenQASM has no symbols. Give a value for {', '.join(missing)}.")
        return to_qasm(self.circuit, values | symbols)

    def to_text(self, width: int | None = None) -> str:
        """Returns the diagram. Lines longer than `width` are continued below."""
        from qbj.blackjack.encodings import diagrams  # Cirq's SVG module loads Matplotlib.

        return diagrams.to_text(self.circuit, self.readout, width)

    def to_svg(self) -> str:
        """Returns the diagram as an SVG document."""
        from qbj.blackjack.encodings import diagrams

        return diagrams.to_svg(self.circuit, self.readout)

    def _repr_svg_(self) -> str:
        return self.to_svg()

    def __repr__(self) -> str:
        return short_repr("Round", {"qubits": self.qubits, "moments": len(self.circuit)})


@dataclasses.dataclass(frozen=True)
class CompiledRound(Round):
    """A round in a device's native gates, on its qubits.

    Attributes:
        circuit: The circuit, in the symbols `gamma` and `theta`, with one final measurement
            unless it is dynamic.
        readout: Its own readout; compiling recodes, moves and drops card qubits.
        device: The device's name.
        on_chip: For the `shoe` encoding, the share of the game's rounds that run this circuit.
    """

    readout: ScoringReadout
    device: str
    on_chip: float | None = None

    @property
    def two_qubit_gates(self) -> int:
        """The number of two-qubit gates."""
        return count_two_qubit_gates(self.circuit)

    @property
    def depth(self) -> int:
        """The number of moments, the measurement included, and those of a loop once."""
        return count_moments(self.circuit)

    def to_dict(self) -> dict[str, Any]:
        """Returns the document that `qbj compile --json` prints."""
        sizes = {"two_qubit_gates": self.two_qubit_gates, "depth": self.depth}
        share = {} if self.on_chip is None else {"on_chip": self.on_chip}
        return super().to_dict() | {"device": self.device} | sizes | self.readout.to_dict() | share

    def __repr__(self) -> str:
        names = "device", "qubits", "two_qubit_gates", "depth"
        return short_repr("CompiledRound", {name: getattr(self, name) for name in names})
