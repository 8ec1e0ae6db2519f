"""Plays rounds of one deal on its logical circuit."""

from collections import Counter
from typing import cast

import cirq
import numpy as np

from qbj.blackjack.cards import settle
from qbj.blackjack.dealing import deal_out
from qbj.blackjack.deals import Deal
from qbj.blackjack.rules import Rules
from qbj.encodings.base import Round
from qbj.encodings.paper import PaperReadout
from qbj.encodings.readout import Outcome, TableReadout
from qbj.runs.paper_rounds import play_rounds
from qbj.simulators import backend
from qbj.simulators.channels import noisy_operations
from qbj.simulators.density import as_distribution
from qbj.simulators.sparse.simulator import SparseSimulator
from qbj.support.seeds import generator


def sample_outcomes(
    rules: Rules, deal: Deal, round_: Round, angles: dict[str, float], shots: int, seed: int
) -> Counter[Outcome]:
    """Counts how `shots` rounds end. Cards that the circuit does not draw are dealt classically."""
    rng = generator(seed, deal)
    if isinstance(round_.readout, PaperReadout):
        return play_rounds(round_, angles, shots, SparseSimulator(seed=rng))
    readout = cast(TableReadout, round_.readout)
    resolved = cirq.resolve_parameters(round_.circuit, angles)
    operations, qubits = noisy_operations(resolved, cirq.NO_NOISE)
    amplitudes = backend.final_state(cirq.Circuit(operations), qubits)[readout.indices]
    # One multinomial draw stands for all the shots, so their number costs no memory.
    counts = rng.multinomial(shots, as_distribution(np.abs(amplitudes.astype(complex)) ** 2))

    outcomes: Counter[Outcome] = Counter()
    for outcome, count in zip(readout.legal.values(), counts.tolist(), strict=True):
        bits = outcome.strategy_bits
        if outcome.player is not None:
            outcomes[outcome] += count
        elif count:
            for hands, rounds in deal_out(rules, deal, bits, count, rng).items():
                outcomes[Outcome(bits, *hands, float(settle(rules, *hands)))] += rounds
    return +outcomes
