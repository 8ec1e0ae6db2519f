"""`qbj sample`: rounds played on a deal's circuit."""

import dataclasses
import math
from typing import Any

import cirq
import numpy as np

from qbj.blackjack.comparison.single_deal import read_deal
from qbj.blackjack.comparison.strategies import StrategyLike
from qbj.blackjack.encodings.payoffs import Payoffs
from qbj.blackjack.encodings.registry import EncodingLike
from qbj.blackjack.exact.deals import Deal, DealLike, payoff_range
from qbj.blackjack.exact.rule_files import RulesLike
from qbj.blackjack.gates.entangler import EntanglerLike
from qbj.readouts.base import Outcome
from qbj.reports.results import Tabular
from qbj.support.angles import Angle
from qbj.support.documents import OMITTED, as_rows
from qbj.support.seeds import check_shots, resolve_seed


@dataclasses.dataclass(frozen=True)
class Sample(Tabular):
    """Rounds of one deal.

    Attributes:
        qubits: The size of the circuit.
        mean: The mean payoff.
        stderr: Its standard error, or None with too few rounds to tell.
        outcomes: How often each outcome came up.
        seed: The seed that repeats this sample.
        keeps_classical_game: Whether I still stands and X still hits under this J.
    """

    deal: Deal = dataclasses.field(metadata=OMITTED)
    qubits: int
    mean: float
    stderr: float | None
    outcomes: dict[Outcome, int]
    seed: int
    keeps_classical_game: bool = True

    def _document(self) -> dict[str, Any]:
        return super()._document() | {"outcomes": self._rows()}

    def _rows(self) -> list[dict[str, Any]]:
        rows = zip(as_rows(list(self.outcomes)), self.outcomes.values(), strict=True)
        return [row | {"count": count} for row, count in rows]


def sample(
    deal: DealLike,
    *,
    shots: int,
    rules: RulesLike = "snackjack",
    strategy: StrategyLike = "best",
    encoding: EncodingLike = "rank",
    gamma: Angle = math.pi / 2,
    theta: Angle = math.pi / 2,
    entangler: EntanglerLike = "paper",
    params: cirq.Sweepable = None,
    ewl: bool = True,
    seed: int | None = None,
) -> Sample:
    """Plays the quantum round of one deal on its ideal circuit, after any peek.

    Args:
        deal: The three cards that the player sees, such as `"2,3 v A"`.
        shots: The number of rounds.
        rules: A preset's name, a TOML file or a `Rules`.
        strategy: The move, as in `circuit`.
        encoding: With `strategy`, the cards are dealt classically once the bits are measured.
            `shoe` tries a shot again if it uses a card that is gone. `paper` runs on the sparse
            simulator, and takes at most 10⁸ shots.
        gamma: The entangling intensity.
        theta: The game parameter.
        entangler: J: `paper`, `iswap`, a two-qubit gate, or a circuit on two qubits with the
            player's first. It may hold any symbols.
        params: The value of every other symbol, such as `{"t": 0.5}`.
        ewl: False leaves out J and J†, as in the paper's Figure 2; `best` is then judged at γ = 0.
        seed: Makes the run repeat exactly.

    Returns:
        The count of each outcome, and the mean payoff with its standard error.

    Raises:
        InputError: If an argument is not understood, or the encoding cannot play the rules.

    Example:
        >>> rounds = qbj.sample("3,3 v 2", strategy="Y", shots=10_000, seed=1)
        >>> abs(rounds.mean - 3 / 5) < 3 * rounds.stderr
        True
    """
    shots, seed = check_shots(shots), resolve_seed(seed)
    single = read_deal(
        deal, rules, strategy, encoding, entangler, gamma, theta, params, ewl, is_played=True
    )
    counts = single.sample(shots, seed)
    values, shares = [outcome.payoff for outcome in counts], [n / shots for n in counts.values()]
    payoffs = Payoffs(np.array(values), np.array([shares]))
    mean = payoffs.mean(shots, payoff_range(single.rules, single.deal))
    stderr = None if math.isnan(error := mean.stderr.item()) else error
    qubits, keeps = single.round().qubits, single.keeps_classical_game
    return Sample(single.deal, qubits, mean.value.item(), stderr, counts, seed, keeps)
