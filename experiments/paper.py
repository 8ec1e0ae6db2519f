"""Tables 2 and 3 and Figure 8 of Mura and Wada, and each of their claims checked."""

import numpy as np
import pandas as pd

import qbj
from experiments._study import Findings, run

# At γ = θ = π/2 each move gives one pair of bits, and so one of a deal's four payoffs.
MOVES = {"stand": "I", "hit": "X", "e00": "Y", "e10": "Z"}


def payoff_table(moves: str, columns: list[str]) -> pd.DataFrame:
    return pd.DataFrame(
        {"deal": str(qbj.Deal(row.player, row.up))}
        | {name: str(getattr(row, name)) for name in columns}
        | {"cases": row.cases, "best": ",".join(row.best)}
        for row in qbj.table(moves=moves).deals
    )


def expectation_claim(claim: str, published: str, gamma: str, theta: str) -> tuple[str, ...]:
    exact = qbj.table(gamma=gamma, theta=theta)
    (point,) = qbj.sweep(gamma=gamma, theta=theta).points
    return claim, published, f"{exact.exact} = {exact.expectation:+.4%}", f"{point.simulated:+.4%}"


def repeat_claim() -> tuple[str, ...]:
    """Runs the paper's own circuit on its worked example."""
    game = qbj.circuit("A,2 v 3", encoding="paper", strategy="H", ewl=False)
    result = qbj.SparseSimulator(seed=1).run(game.circuit, repetitions=100_000)
    dealt = [qbj.Hit().control_values[card] for card in (0, 2, 4)]  # The first A, 2 and 3.
    repeated = np.isin(result.records["hit"][:, 0] @ [4, 2, 1], dealt).mean()
    exact = f"{len(dealt)}/{qbj.Hit().cards}"
    return f"first draw repeated, on {game.qubits} qubits", "3/8", exact, f"{repeated:.3f}"


def study(quick: bool) -> Findings:
    points, shots = (9, 10**5) if quick else (33, 10**8)
    landscape = qbj.sweep(gamma=f"0:pi/2:{points}", theta=f"0:pi/2:{points}")
    level = landscape.to_dataframe().query("theta == 0")
    rows = qbj.table().deals
    gaps = [
        qbj.sample(qbj.Deal(row.player, row.up), strategy=move, shots=shots, seed=1).mean
        - getattr(row, name)
        for row in rows
        for name, move in MOVES.items()
    ]
    claims = [
        expectation_claim("classical expectation", "-1.7%", "0", "pi/2"),
        expectation_claim("γ = θ = π/2", "+10.2%", "pi/2", "pi/2"),
        expectation_claim("γ = π/4, θ = π/2", "+1.8%", "pi/4", "pi/2"),
        (
            "θ = 0: spread over γ",
            "none",
            f"{np.ptp(level.exact):.0e}",
            f"{np.ptp(level.simulated):.0e}",
        ),
        repeat_claim(),
        ("deals, cases", "16, 168", f"{len(rows)}, {sum(row.cases for row in rows)}", ""),
        (
            "I, X, Y, Z pay stand, hit, e00, e10",
            "Table 3",
            "see table_3",
            f"all {len(gaps)} within {max(map(abs, gaps)):.1e} in {shots:,} shots",
        ),
    ]
    return Findings(
        figures={"figure_8": landscape.plot()},
        tables={
            "table_2": payoff_table("classical", ["stand", "hit"]),
            "table_3": payoff_table("pauli", list(MOVES)),
            "claims": pd.DataFrame(claims, columns=["claim", "published", "exact", "simulated"]),
        },
    )


if __name__ == "__main__":
    run(study)
