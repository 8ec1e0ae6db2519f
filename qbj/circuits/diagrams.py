"""Circuit diagrams, with the qubits in the order of the final measurement."""

import logging

import cirq
from cirq.contrib.svg.svg import tdd_to_svg


def to_text(circuit: cirq.Circuit) -> str:
    return circuit.to_text_diagram(qubit_order=_order(circuit))


def to_svg(circuit: cirq.Circuit) -> str:
    # Cirq measures its labels in Arial, and Matplotlib warns for each one where that is missing.
    logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)
    return tdd_to_svg(circuit.to_text_diagram_drawer(transpose=False, qubit_order=_order(circuit)))


def _order(circuit: cirq.Circuit) -> cirq.QubitOrder:
    measured = [qubit for op in circuit[-1] for qubit in op.qubits]
    return cirq.QubitOrder.explicit(measured, fallback=cirq.QubitOrder.DEFAULT)
