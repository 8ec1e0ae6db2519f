"""Snackjack and six-deck blackjack on the calibrations of four of IBM's chips.

The snapshots come with qiskit-ibm-runtime, which this study needs. Nothing runs on hardware.
"""

import importlib.util
import json
from pathlib import Path

import pandas as pd

import qbj
from experiments._study import Findings, run

CHIPS = ("torino", "fez", "kingston", "sherbrooke")
FIGURES = ("ideal", "noisy", "mitigated", "tvd", "discarded", "deal_error")


def snapshot(chip: str) -> Path:
    spec = importlib.util.find_spec("qiskit_ibm_runtime")
    if spec is None or spec.origin is None:
        raise SystemExit("This study reads IBM's snapshots: pip install qiskit-ibm-runtime")
    return Path(spec.origin).with_name("fake_provider") / "backends" / chip / f"props_{chip}.json"


def dead_couplers(chip: str) -> set[frozenset[int]]:
    """Reads them from IBM's file itself, so that the count does not rest on qbj's reader."""
    gates = json.loads(snapshot(chip).read_text(encoding="utf-8"))["gates"]
    return {
        frozenset(gate["qubits"])
        for gate in gates
        for figure in gate["parameters"]
        if gate["gate"] in ("cz", "ecr") and (figure["name"], figure["value"]) == ("gate_error", 1)
    }


def played(chip: str, rules: str, encoding: str, budget: bool = False) -> dict[str, object]:
    result = qbj.compare(
        rules, encoding=encoding, device=snapshot(chip), gamma="pi/2", budget=budget
    )
    (point,) = result.points
    row = {"chip": chip, "two_qubit_gates": result.two_qubit_gates}
    row |= {name: getattr(point, name) for name in FIGURES}
    return row | {f"tvd_{entry.source}": entry.tvd for entry in point.budget or ()}


def placed(chip: str, rules: str) -> dict[str, object]:
    compiled = qbj.compile("2,3 v 3", rules=rules, encoding="shoe", device=snapshot(chip))
    pairs = [op.qubits for op in compiled.circuit.all_operations() if len(op.qubits) == 2]
    dead = dead_couplers(chip)
    on_dead = sum(frozenset(qubit.x for qubit in pair) in dead for pair in pairs)  # type: ignore[attr-defined]
    return {"qubits": compiled.qubits, "dead_couplers": len(dead), "gates_on_them": on_dead}


def study(quick: bool) -> Findings:
    small, large = ("strategy", "snackjack") if quick else ("rank", "blackjack")
    snackjack = [played(chip, "snackjack", small, budget=True) for chip in ("torino", "kingston")]
    shoe = [
        played(chip, large, "shoe") | placed(chip, large) for chip in CHIPS[: 1 if quick else 4]
    ]
    tables = {"snackjack": pd.DataFrame(snackjack).round(4), "shoe": pd.DataFrame(shoe).round(4)}
    return Findings({"torino": qbj.load_calibration(snapshot("torino")).plot()}, tables)


if __name__ == "__main__":
    run(study)
