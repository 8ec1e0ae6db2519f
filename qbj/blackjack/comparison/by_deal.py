"""A comparison's figures deal by deal, and the witness that is read from them."""

from collections.abc import Mapping

import numpy as np

from qbj.blackjack.comparison.rows import DealFigures
from qbj.blackjack.exact.payoffs import DealPayoffs, payoffs
from qbj.blackjack.exact.rules import Rules
from qbj.blackjack.gates.ewl import SYMBOLIC_MOVE
from qbj.circuits.symbolic import gate_unitaries
from qbj.mitigation.uncertainty import least_error, reach_of, standard_error
from qbj.pipeline.analysis import CaseFigures
from qbj.pipeline.setups import PLAIN
from qbj.pipeline.totals import Figures
from qbj.support.documents import from_columns
from qbj.theory.moves import SU2_BASIS, move_name

# Superdense coding: at γ = θ = π/2 the moves I, X, Y and Z give these strategy bits.
_WITNESS_BITS = (0b01, 0b11, 0b00, 0b10)


def deal_detail(case: CaseFigures) -> dict[str, np.ndarray]:
    """Keeps what `deal_rows` and `witness` need of a deal."""
    term = case.term
    is_shared = case.setup.programs[PLAIN].is_shared
    return {
        "weight": term.weight,
        "moves": gate_unitaries(SYMBOLIC_MOVE, term.parameters),
        "ideal": term.settled + term.weight * term.ideal,
        "noisy": term.settled + term.weight * case.noisy.value,
        "mitigated": term.settled + term.weight * case.mitigated.value,
        "stderr": (case.mitigated * term.weight).stderr,
        "noisy_stderr": (case.noisy * term.weight).stderr,
        "tvd": term.weight * case.tvd,
        "discarded": term.weight * case.discarded,
        "strategy_shares": case.setup.readout._strategy_shares_(case.measured),
        "shots": case.measured.shots,
        "is_shared": np.full(len(term.weight), is_shared),
    }


def deal_rows(rules: Rules, figures: Figures) -> list[tuple[DealFigures, ...]]:
    """Returns each point's deals."""
    rows, cases = payoffs(rules), figures.cases
    weights = np.array([float(row.weight) for row in rows])
    names = "ideal", "noisy", "noisy_stderr", "mitigated", "stderr", "tvd", "discarded"
    return [
        from_columns(
            DealFigures,
            player=[row.deal.player for row in rows],
            up=[row.deal.up for row in rows],
            weight=weights,
            move=list(map(_action, rows, cases["moves"][point], cases["weight"][point])),
            **{name: cases[name][point] / weights for name in names},
        )
        for point in range(len(figures.ideal))
    ]


def witness(rules: Rules, figures: Figures, places: np.ndarray) -> Mapping[str, np.ndarray]:
    """Returns the witness and its error, given where each point is played with each move."""
    weights = np.array([float(row.weight) for row in payoffs(rules)]) / len(_WITNESS_BITS)
    value, variance, least = np.zeros((3, places.shape[1]))
    for at, bits in zip(places, _WITNESS_BITS, strict=True):
        chances, shots = figures.cases["strategy_shares"][at, :, bits], figures.cases["shots"][at]
        chances = chances.clip(0.0, 1.0)
        errors = weights * np.sqrt(chances * (1 - chances) / np.maximum(shots - 1, 1))
        floors = weights * least_error(reach_of(chances, (0.0, 1.0)), shots)
        if figures.cases["is_shared"].any():  # All deals then read one and the same share.
            errors, floors = (each.sum(axis=1, keepdims=True) for each in (errors, floors))
        value += chances @ weights
        variance += (errors**2).sum(axis=1)
        least = np.maximum(least, floors.max(axis=1))
    return {"witness": value, "witness_stderr": standard_error(variance, least)}


def _action(row: DealPayoffs, move: np.ndarray, weight: float) -> str:
    if not weight and row.played_weight:
        return max(row.declines, key=lambda name: row.declines[name])
    if name := move_name(move):
        return name
    special = move / np.sqrt(np.linalg.det(move))
    numbers = np.einsum("kab,ab->k", SU2_BASIS.conj(), special).real / 2
    return ",".join(f"{number:.6g}" for number in numbers.round(9) + 0.0)
