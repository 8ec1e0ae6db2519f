"""What Bob can expect, and the strategies that reach it."""

import dataclasses
from collections.abc import Mapping, Sequence

import cirq
import numpy as np

from qbj.blackjack.exact.cards import hand_name, parse_card
from qbj.blackjack.exact.rules import Hand, Rules
from qbj.blackjack.questions.coop.bell import bell_circuit, direction
from qbj.blackjack.questions.coop.one_bit import PairStrategy, best_split
from qbj.pipeline.totals import Prediction
from qbj.reports.results import Tabular
from qbj.support.documents import OMITTED, OPTIONAL
from qbj.support.errors import InputError, shown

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


@dataclasses.dataclass(frozen=True, kw_only=True)
class Coop(Tabular):
    """Bob's best expectation under each kind of help from Alice.

    Attributes:
        classical: With one bit from her.
        hyperbit: With one bit and entanglement.
        unlimited: If he knows her card.
        advantage: `hyperbit` − `classical`.
        bound: The dual bound, which no hyperbit strategy can pass.
        dimensions: Those of the optimal vectors; 1 is a classical strategy.
        circuit: The value that the Cirq circuit reaches. It is `hyperbit` up to three dimensions.
        device: The device, if one was asked for.
        seed: As in `Comparison`.
        versions: As in `Comparison`.
        noisy: The circuit's value under its noise.
        stderr: Its standard error: 0 if it is exact, and None if the shots are too few to tell.
        noisy_stderr: Equals `stderr`, since nothing is mitigated.
        survives: Whether `noisy` is above `classical`; from shots, at 99% confidence.
        predicted: As in a point of `compare`.
        pull: The same.
        cards: The strategies, for each distinct card of the shoe.
    """

    rules: Rules
    up: int
    dealer: int
    shoe: Hand
    classical: float
    hyperbit: float
    unlimited: float
    advantage: float
    bound: float
    dimensions: int
    circuit: float
    device: str | None = None
    noise: str | None = None
    sampler: str | None = None
    shots: int | None = None
    seed: int | None = None
    versions: Mapping[str, str | None] | None = dataclasses.field(default=None, hash=False)
    noisy: float | None = None
    stderr: float | None = None
    noisy_stderr: float | None = None
    survives: bool | None = None
    predicted: Prediction | None = None
    pull: float | None = dataclasses.field(default=None, metadata=OPTIONAL)
    cards: tuple[CoopCard, ...]
    computed: int = dataclasses.field(default=0, metadata=OMITTED)

    _table = "cards"

    def bell_circuit(self, alice: str | int, bob: str | int) -> cirq.Circuit:
        """Returns the circuit for the cards that Alice and Bob draw; her bit is measured first.

        If Bob ignores the bit on his card, his angle is 0.
        """
        hers, his = self._card(alice), self._card(bob)
        bobs = his.beta or 0.0, his.beta_azimuth or 0.0
        return bell_circuit((hers.alpha, hers.alpha_azimuth), bobs)

    def _card(self, card: str | int) -> CoopCard:
        rows = {row.card: row for row in self.cards}
        if parse_card(card) not in rows:
            raise InputError(f"The shoe has no {shown(card)}. Accepted: {hand_name(rows)}.")
        return rows[parse_card(card)]
