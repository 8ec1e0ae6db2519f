"""CZ counts of state-preparation tools on qbj's own distributions, routed on Willow's graph.

Each tool gets √p over the qubits of qbj's compiled circuit, at one γ, θ and move. It need keep no
symbol, no J and no draw apart, so its task is easier than qbj's. The tools pin versions that clash
with each other, so `write` needs only qbj, and `count` only Qiskit and whichever tools it finds:

    python scripts/state_preparation.py write states.json
    other/bin/python scripts/state_preparation.py count states.json [--tools qiskit merge]
"""

import argparse
import contextlib
import io
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

ANGLES = {"gamma": 1.1, "theta": 0.7}
MOVE = "H"
# A probability below this is rounding error.
NEGLIGIBLE = 1e-12


def write(path: Path) -> None:
    import cirq
    import networkx as nx

    import qbj
    from qbj.blackjack.exact.deals import deal_weights
    from qbj.devices.processors import load_processor

    deals = {}
    for deal, weight in deal_weights(qbj.Rules()).items():
        compiled = qbj.compile(deal, strategy=MOVE)
        (measurement,) = compiled.circuit[-1].operations
        result = cirq.Simulator(dtype=np.complex128).simulate(
            compiled.circuit[:-1], ANGLES, qubit_order=measurement.qubits
        )
        chances = abs(result.final_state_vector) ** 2
        amplitudes = np.sqrt(chances * (chances > NEGLIGIBLE)).tolist()
        deals[str(deal)] = {
            "weight": float(weight),
            "qbj": compiled.two_qubit_gates,
            "amplitudes": amplitudes,
        }
    graph = nx.convert_node_labels_to_integers(load_processor("willow_pink").graph)
    path.write_text(json.dumps({"edges": list(graph.to_directed().edges), "deals": deals}))


def by_qiskit(amplitudes: np.ndarray) -> Any:
    from qiskit.circuit.library import StatePreparation

    return StatePreparation(amplitudes).definition


def by_low_rank(amplitudes: np.ndarray) -> Any:
    from qclib.state_preparation import LowRankInitialize

    return LowRankInitialize(amplitudes).definition


def by_merge(amplitudes: np.ndarray) -> Any:
    from qclib.state_preparation import MergeInitialize

    width = len(amplitudes).bit_length() - 1
    # This loader reads a string's first character as qubit 0.
    sparse = {f"{i:0{width}b}"[::-1]: amplitudes[i] for i in np.flatnonzero(amplitudes)}
    return MergeInitialize(sparse).definition


def by_xyz(amplitudes: np.ndarray) -> Any:
    import xyz

    with contextlib.redirect_stdout(io.StringIO()):
        return xyz.prepare_state(xyz.quantize_state(amplitudes), map_gates=True).to_qiskit()


TOOLS: dict[str, Callable[[np.ndarray], Any]] = {
    "qiskit": by_qiskit,
    "low-rank": by_low_rank,
    "merge": by_merge,
    "xyz": by_xyz,
}


def routed_count(tool: str, amplitudes: np.ndarray, edges: list[list[int]]) -> str:
    """Returns the CZs after routing, or why there is no count."""
    import qiskit
    from qiskit.quantum_info import Statevector

    try:
        circuit = TOOLS[tool](amplitudes)
    except ImportError:
        return "absent"
    except Exception as error:  # Whatever a tool raises, the others still get their turn.
        return type(error).__name__
    if not np.allclose(Statevector(circuit).probabilities(), amplitudes**2, atol=1e-4):
        return "wrong"
    circuit.measure_all()
    routed = qiskit.transpile(
        circuit,
        coupling_map=edges,
        basis_gates=["cz", "u"],
        optimization_level=3,
        seed_transpiler=1,
    )
    return str(routed.count_ops().get("cz", 0))


def count(path: Path, tools: list[str]) -> None:
    stored = json.loads(path.read_text())
    print(f"{'deal':<10}{'weight':>8}" + "".join(f"{name:>16}" for name in ["qbj", *tools]))
    for name, deal in sorted(stored["deals"].items(), key=lambda item: item[1]["qbj"]):
        amplitudes = np.array(deal["amplitudes"])
        counts = [deal["qbj"], *(routed_count(tool, amplitudes, stored["edges"]) for tool in tools)]
        row = "".join(f"{each:>16}" for each in counts)
        print(f"{name:<10}{deal['weight']:>8.4f}{row}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["write", "count"])
    parser.add_argument("path", type=Path)
    parser.add_argument("--tools", nargs="+", choices=list(TOOLS), default=list(TOOLS))
    options = parser.parse_args()
    if options.action == "write":
        write(options.path)
    else:
        count(options.path, options.tools)
