"""`qbj compile --hit`: one Hit of the paper, ready for a device."""

import dataclasses
import json
from collections.abc import Mapping
from typing import Any, NamedTuple

import cirq

from qbj.blackjack.encodings.paper.circuit import paper_cards
from qbj.blackjack.encodings.paper.compiler import compile_hit_on
from qbj.blackjack.exact.rule_files import RulesLike, load_rules
from qbj.blackjack.gates.paper_hit import Hit
from qbj.blackjack.gates.qasm import to_qasm
from qbj.devices.native import count_two_qubit_gates
from qbj.devices.processors import DeviceLike, load_processor
from qbj.reports.results import Tabular


class RegisterQubits(NamedTuple):
    """The device qubits that hold a register, before the circuit and after it."""

    before: tuple[cirq.Qid, ...]
    after: tuple[cirq.Qid, ...]


@dataclasses.dataclass(frozen=True)
class CompiledHit(Tabular):
    """One Hit in a device's native gates, on its qubits.

    The circuit equals `gate` on every input, up to one global phase, if the ancillas start in |0⟩.
    They end in |0⟩. It includes the Hadamards on the control register, and measures nothing.

    Attributes:
        gate: The Hit.
        circuit: The routed circuit.
        device: The device's name.
        registers: Where `deck`, `copy`, `hand`, `control`, `strategy` and `ancilla` are.
        two_qubit_gates_unrouted: The CZs of the decomposition, before routing.
    """

    gate: Hit
    circuit: cirq.Circuit
    device: str
    registers: Mapping[str, RegisterQubits]
    two_qubit_gates_unrouted: int

    @property
    def qubits(self) -> int:
        """The number of qubits, ancillas included."""
        return len(self.circuit.all_qubits())

    @property
    def two_qubit_gates(self) -> int:
        """The number of native two-qubit gates."""
        return count_two_qubit_gates(self.circuit)

    @property
    def depth(self) -> int:
        """The number of moments."""
        return len(self.circuit)

    def to_qasm(self) -> str:
        """Returns the circuit as OpenQASM 2, with its qubits in Cirq's sorted order."""
        return to_qasm(self.circuit, {})

    def to_svg(self) -> str:
        """Returns the circuit's diagram as an SVG document."""
        from qbj.blackjack.encodings import diagrams  # Cirq's SVG module loads Matplotlib.

        return diagrams.to_svg(self.circuit)

    def _rows(self) -> list[dict[str, Any]]:
        return [
            {"register": name, "position": position, "before": str(before), "after": str(after)}
            for name, qubits in self.registers.items()
            for position, (before, after) in enumerate(zip(*qubits, strict=True))
        ]

    def to_dict(self) -> dict[str, Any]:
        registers = {name: qubits._asdict() for name, qubits in self.registers.items()}
        return json.loads(cirq.to_json({"circuit": self.circuit, "registers": registers})) | {
            "device": self.device,
            "qubits": self.qubits,
            "two_qubit_gates": self.two_qubit_gates,
            "two_qubit_gates_unrouted": self.two_qubit_gates_unrouted,
            "depth": self.depth,
            "control_values": list(self.gate.control_values),
        }


def compile_hit(
    *, device: DeviceLike = "willow_pink", rules: RulesLike = "snackjack"
) -> CompiledHit:
    """Decomposes the paper's Hit into a device's native gates, and routes it.

    Args:
        device: `willow_pink`, `weber`, `rainbow`, `line:N`, `grid:RxC`, a file of edges, or a
            Cirq device with `cirq.GridDeviceMetadata`. The Hit of snackjack needs 32 qubits.
        rules: A preset's name, a TOML file or a `Rules`. Only the size of the shoe matters.

    Returns:
        The circuit, and where each register is before and after it.

    Raises:
        InputError: If the device or the rules are unknown, or the device is too small.

    Example:
        >>> import qbj
        >>> compiled = qbj.compile_hit(device="grid:3x5", rules=qbj.Rules(deck="2,1"))
        >>> compiled.gate, len(compiled.registers["deck"].before)
        (qbj.Hit(3), 3)
    """
    hit = Hit(len(paper_cards(load_rules(rules))))
    processor = load_processor(device)
    circuit, *ends = compile_hit_on(hit, processor)
    before, after = (
        hit.split(qubits) | {"ancilla": tuple(sorted(circuit.all_qubits() - set(qubits)))}
        for qubits in ends
    )
    registers = {name: RegisterQubits(before[name], after[name]) for name in before}
    return CompiledHit(hit, circuit, processor.name, registers, hit.cz_count)
