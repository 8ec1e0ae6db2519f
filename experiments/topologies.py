"""Two-qubit gates and depth of the whole round on a line, a grid and each processor."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import qbj
from experiments._study import PROCESSORS, Findings, run


def study(quick: bool) -> Findings:
    deals, rows = qbj.table().deals[2:4] if quick else qbj.table().deals, []
    weights = [float(row.weight) for row in deals]
    for device in ("line:16", "grid:7x7", *PROCESSORS):
        rounds = [qbj.compile(qbj.Deal(row.player, row.up), device=device) for row in deals]
        row: dict[str, object] = {"device": device, "deals": len(deals)}
        for size in ("two_qubit_gates", "depth", "qubits"):
            values = [getattr(compiled, size) for compiled in rounds]
            row |= {f"mean_{size}": np.average(values, weights=weights), f"max_{size}": max(values)}
        rows.append(row)
    table = pd.DataFrame(rows).round(1)

    figure = Figure(figsize=(10, 4), layout="constrained")
    labels = {"two_qubit_gates": "native two-qubit gates", "depth": "moments"}
    for axes, (size, label) in zip(figure.subplots(1, 2), labels.items(), strict=True):
        axes.bar(table.device, table[f"max_{size}"], color="0.85", label="worst deal")
        axes.bar_label(axes.bar(table.device, table[f"mean_{size}"], label="weighted mean"))
        axes.set_ylabel(label)
    axes.legend()
    figure.suptitle("The rank encoding; weber and rainbow need two native gates for each CZ")
    return Findings({"topologies": figure}, {"topologies": table})


if __name__ == "__main__":
    run(study)
