"""The ideal expectation over a grid, from the logical circuits."""

from typing import cast

import numpy as np

from qbj.blackjack.payoffs import payoffs
from qbj.blackjack.rules import Rules
from qbj.encodings.base import Round, build_round, strategy_readout
from qbj.encodings.readout import TableReadout
from qbj.gates.ewl import round_parameters
from qbj.runs.paper_rounds import check_rounds, payoff_sums
from qbj.simulators import backend
from qbj.simulators.density import as_distribution
from qbj.simulators.responses import IdealResponse
from qbj.simulators.sparse.simulator import SparseSimulator
from qbj.support.angles import Grid, chunks
from qbj.support.errors import InputError
from qbj.support.progress import progress_bar, track
from qbj.support.seeds import generator
from qbj.theory.policy import Candidates, plays


def simulate_landscape(
    rules: Rules,
    grid: Grid,
    encoding: str,
    candidates: Candidates,
    shots: int | None,
    seed: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Returns the simulated expectation at each point, and its standard error."""
    rows = payoffs(rules)
    if encoding == "paper":
        if shots is None:
            raise InputError(
                "The paper encoding measures during play, so it has no final amplitudes to read. "
                "Give --shots, such as 1000, or use --encoding rank."
            )
        check_rounds(shots * len(rows) * len(grid))
    circuits, sparse = _responses(rules, encoding), SparseSimulator(seed=generator(seed, "cards"))
    gammas, thetas = grid.points()
    mean, variance = np.zeros((2, len(grid)))
    with progress_bar("Sweeping", len(rows) * len(grid)) as advance:
        for part in chunks(len(grid)):
            angles = gammas[part], thetas[part]
            deals = zip(plays(rows, *angles, candidates), circuits, strict=True)
            for play, (response, readout) in deals:
                shares = response.probabilities(round_parameters(*angles, play.moves))
                if shots is None:
                    value = shares @ readout.payoffs
                else:
                    rng = generator(seed, play.row.deal, part.start)
                    counts = rng.multinomial(shots, as_distribution(shares))
                    if encoding == "paper":
                        total, squares = payoff_sums(rules, play.row.deal, counts, sparse, rng)
                    else:
                        total, squares = counts @ readout.payoffs, counts @ readout.payoffs**2
                    value = total / shots
                    spread = np.maximum(squares / shots - value**2, 0.0)
                    variance[part] += play.round_weight**2 * spread / max(shots - 1, 1)
                mean[part] += play.settled_share + play.round_weight * value
                advance(len(value))
    return mean, np.sqrt(variance)


def _responses(rules: Rules, encoding: str) -> list[tuple[IdealResponse, TableReadout]]:
    """For `paper`, they cover the strategy qubits alone: the sparse simulator draws the cards."""
    deals = [row.deal for row in payoffs(rules)]
    if encoding != "rank":
        shared, _ = _response(build_round(rules, deals[0], None, "strategy"))
        return [(shared, strategy_readout(rules, deal)) for deal in deals]
    rounds = [build_round(rules, deal, None, encoding) for deal in deals]
    backend.require_memory(max(round_.qubits for round_ in rounds))
    return [_response(round_) for round_ in track(rounds, "Simulating the Hits")]


def _response(round_: Round) -> tuple[IdealResponse, TableReadout]:
    readout = cast(TableReadout, round_.readout)
    return IdealResponse(round_.circuit, readout.indices), readout
