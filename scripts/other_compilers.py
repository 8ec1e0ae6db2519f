"""Two-qubit gate counts of general compilers on the same circuits and coupling graph.

They must preserve each Hit's whole unitary. qbj matches it only on inputs that can occur, and may
recode the cards, so the counts show what that knowledge is worth.
"""

import importlib.util
import math
from collections.abc import Iterator

import cirq
import networkx as nx

import qbj
from qbj.blackjack.gates.serialization import with_stock_gates
from qbj.devices.native import count_two_qubit_gates
from qbj.devices.processors import Processor

# qbj's smallest circuit, a middling one and its largest.
DEALS = ("A,3 v A", "2,3 v 3", "3,3 v 2")
ANGLES = {"gamma": 1.1, "theta": 0.7}


def by_cirq(circuit: cirq.Circuit, graph: nx.Graph) -> int:
    gateset = cirq.CZTargetGateset()
    decomposed = cirq.optimize_for_target_gateset(circuit, gateset=gateset)
    routed = cirq.RouteCQC(graph)(decomposed)
    return count_two_qubit_gates(cirq.optimize_for_target_gateset(routed, gateset=gateset))


def plain_gates(circuit: cirq.Circuit) -> Iterator[tuple[str, float, list[int]]]:
    """Yields each gate as a name, an angle and wires; `ry` has its controls first, all on 1."""
    wires = {qubit: index for index, qubit in enumerate(sorted(circuit.all_qubits()))}
    for op in circuit.all_operations():
        on, gate, flips = [wires[qubit] for qubit in op.qubits], op.gate, []
        if isinstance(op, cirq.ControlledOperation):
            (values,), gate = op.control_values.expand(), op.sub_operation.gate
            flips = [("x", 0.0, [wire]) for wire, bit in zip(on, values, strict=False) if not bit]
        name = {cirq.Rx: "rx", cirq.Ry: "ry", cirq.IdentityGate: "id"}.get(
            type(gate), str(gate).lower()
        )
        yield from [*flips, (name, math.pi * getattr(gate, "exponent", 0.0), on), *flips]


def by_qiskit(circuit: cirq.Circuit, graph: nx.Graph) -> int:
    import qiskit

    theirs = qiskit.QuantumCircuit(len(circuit.all_qubits()))
    for name, angle, wires in plain_gates(circuit):
        if name == "ry" and len(wires) > 1:
            theirs.mcry(angle, wires[:-1], wires[-1])
        else:
            getattr(theirs, name)(*[angle] * name.startswith("r"), *wires)
    theirs.measure_all()
    edges = nx.convert_node_labels_to_integers(graph).to_directed().edges
    compiled = qiskit.transpile(
        theirs,
        coupling_map=[list(edge) for edge in edges],
        basis_gates=["cz", "u"],
        optimization_level=3,
        seed_transpiler=1,
    )
    return compiled.count_ops()["cz"]


def by_pytket(circuit: cirq.Circuit, graph: nx.Graph) -> int:
    from pytket import Circuit, OpType, passes
    from pytket.architecture import Architecture

    kinds = {"x": "X", "y": "Y", "z": "Z", "id": "noop", "cz": "CZ", "rx": "Rx", "ry": "CnRy"}
    theirs = Circuit(len(circuit.all_qubits()))
    for name, angle, wires in plain_gates(circuit):
        theirs.add_gate(
            getattr(OpType, kinds[name]), [angle / math.pi] * name.startswith("r"), wires
        )
    chip = Architecture(list(nx.convert_node_labels_to_integers(graph).edges))
    for step in (
        passes.FullPeepholeOptimise(),
        passes.DefaultMappingPass(chip),
        passes.FullPeepholeOptimise(allow_swaps=False),
        passes.AutoRebase({OpType.CZ, OpType.TK1}),
    ):
        step.apply(theirs)
    return theirs.n_2qb_gates()


def print_gate_counts(processor: Processor) -> None:
    print(f"{'CZs after routing':<20}" + "".join(f"{deal:>10}" for deal in DEALS))
    ours = [qbj.compile(deal, device=processor.name).two_qubit_gates for deal in DEALS]
    print(f"{'qbj':<20}" + "".join(f"{count:>10,}" for count in ours))
    logical = [qbj.circuit(deal).circuit[:-1] for deal in DEALS]
    circuits = [with_stock_gates(cirq.resolve_parameters(each, ANGLES)) for each in logical]
    for name, count in {"qiskit": by_qiskit, "pytket": by_pytket, "cirq": by_cirq}.items():
        if importlib.util.find_spec(name) is None:
            print(f"{name} is not installed")
            continue
        label = f"{name} {importlib.import_module(name).__version__}"
        counts = (count(circuit, processor.graph) for circuit in circuits)
        print(f"{label:<20}" + "".join(f"{count:>10,}" for count in counts), flush=True)
