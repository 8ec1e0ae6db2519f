"""The two players who share one bit, as a game of the pipeline."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from qbj.blackjack.questions.coop.bell import bell_circuit, direction
from qbj.blackjack.questions.coop.one_bit import PairStrategy, best_split
from qbj.games.listed import Case, Game

_AGREEMENT = {"00": 1, "01": -1, "10": -1, "11": 1}
_ACTIONS = {1: "hit", -1: "stand", 0: "measure"}


@dataclasses.dataclass(frozen=True)
class CoopCard:
    """What Alice does if she draws this card, and what Bob does if he does.

    Attributes:
        gains: Its row of C, for each card of Bob's.
        classical_bit: The bit that Alice sends in the best classical strategy.
        classical_hits_on: The bits on which Bob then hits.
        alpha: In the hyperbit strategy, Alice applies Ry(−alpha), measures, and sends the result.
        alpha_azimuth: Before that she applies Rz(−alpha_azimuth); it is 0 in two dimensions.
        action: Bob's: `hit`, `stand`, or `measure` and hit if his result agrees with her bit.
        beta: To measure, he applies Ry(−beta). It is None if he ignores the bit.
        beta_azimuth: Before that he applies Rz(+beta_azimuth).
    """

    card: int
    gains: tuple[float, ...]
    classical_bit: int
    classical_hits_on: tuple[int, ...]
    alpha: float
    alpha_azimuth: float
    action: str
    beta: float | None
    beta_azimuth: float | None


def describe_cards(
    ranks: Sequence[int], gains: np.ndarray, strategy: PairStrategy
) -> tuple[CoopCard, ...]:
    _, listens, bits = (part[0] for part in best_split(gains[None]))
    rows = []
    for index, card in enumerate(ranks):
        fixed = strategy.fixed[index]
        senders = [(bits == bit) | ~listens[index] for bit in (0, 1)]
        hits_on = tuple(bit for bit in (0, 1) if gains[senders[bit], index].sum() > 0)
        classical = tuple(gains[index].tolist()), int(bits[index]), hits_on
        bobs = (None, None) if fixed else direction(strategy.y[index])
        rows.append(
            CoopCard(card, *classical, *direction(strategy.x[index]), _ACTIONS[fixed], *bobs)
        )
    return tuple(rows)


def coop_game(gains: np.ndarray, baseline: float, strategy: PairStrategy) -> Game:
    """Returns a game whose value is Bob's expectation, with a case for each pair of cards.

    Args:
        gains: What hitting adds to twice his expectation, for her card and his.
        baseline: His expectation if he tosses a coin.
        strategy: Their measurements, and the cards on which he ignores her bit.
    """
    pairs = list(np.ndindex(gains.shape))
    weight = 1 / len(pairs)
    cases = []
    for hers, his in pairs:
        fixed = strategy.fixed[his]
        # He hits, +1, if their bits agree, unless his card alone decides.
        hits = {bits: fixed or agrees for bits, agrees in _AGREEMENT.items()}
        payoffs = {bits: baseline + gains[hers, his] * hits[bits] / 2 / weight for bits in hits}
        bob = (0.0, 0.0) if fixed else direction(strategy.y[his])
        circuit = bell_circuit(direction(strategy.x[hers]), bob)
        cases.append(Case(f"{hers} {his}", weight, circuit, payoffs))
    return Game("coop", cases)
