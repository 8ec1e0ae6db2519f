"""`qbj coop`: two players who share one bit."""

import dataclasses
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import cirq
import numpy as np

from qbj.api.results import Tabular, as_rows
from qbj.blackjack.cards import card_name, hand_name, parse_card
from qbj.blackjack.rule_files import RulesLike, load_rules
from qbj.blackjack.rules import Hand, Rules
from qbj.devices.processors import DeviceLike, load_processor
from qbj.games.coop import DevicePair, ideal_correlation
from qbj.gates.bell import Direction, bell_circuit, direction
from qbj.support.errors import InputError, shown
from qbj.support.progress import notice
from qbj.theory.coop_game import COOP_RULES, MIN_SHOE, coop_games
from qbj.theory.one_bit import (
    ADVANTAGE,
    PAIR_DIMENSIONS,
    PairStrategy,
    best_scores,
    best_split,
    pair_strategy,
)

MAX_SHOE = 10_000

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


@dataclasses.dataclass(frozen=True)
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
        device: The simulated device, if one was asked for.
        noisy: The circuit's value under its noise.
        survives: Whether `noisy` is above `classical`.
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
    device: str | None
    noisy: float | None
    survives: bool | None
    cards: tuple[CoopCard, ...]

    def _rows(self) -> list[dict[str, Any]]:
        return as_rows(self.cards)

    def to_dict(self) -> dict[str, Any]:
        return as_rows([self])[0] | {"rules": self.rules.to_dict(), "cards": self._rows()}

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


def coop(
    up: str | int,
    dealer: str | int,
    shoe: str | Iterable[str | int],
    *,
    rules: RulesLike | None = None,
    device: DeviceLike | None = None,
    noise: cirq.NoiseModel | None = None,
    depolarize: float | None = None,
) -> Coop:
    """Solves the game of Lin, Formaggio, Harrow and Natarajan, and runs its circuit.

    Alice and then Bob draw from a small public shoe. She sends him one bit; he hits or stands.

    Args:
        up: Bob's up card.
        dealer: The dealer's up card.
        shoe: Three cards or more, such as `"A,A,8,10"`.
        rules: By default `blackjack` with `hit_soft=true`. The game has no naturals, doubling,
            splitting, surrender or peek, whatever the rules say.
        device: Also run the circuit under this device's noise; the same values as in `compare`.
        noise: A noise model in place of the device's own.
        depolarize: The error rate of each two-qubit gate, on a device with no noise of its own.
    """
    rules = load_rules(COOP_RULES if rules is None else rules)
    up, dealer, cards = _read_card(rules, up), _read_card(rules, dealer), _read_shoe(rules, shoe)
    if device is None and (noise is not None or depolarize is not None):
        raise InputError("noise and depolarize need a device. Give one, such as line:2.")
    processor = None if device is None else load_processor(device, noise, depolarize)

    games = coop_games(rules, cards)
    gains, baseline = games.gains[up - 1, dealer - 1], games.baseline[up - 1, dealer - 1]
    scores = best_scores(gains[None])
    classical, hyperbit, bound, unlimited = (
        float(baseline + score[0] / 2)
        for score in (scores.classical, scores.hyperbit, scores.bound, scores.unlimited)
    )
    strategy = pair_strategy(gains, scores.listens[0], scores.x[0])
    if strategy.dimensions > PAIR_DIMENSIONS:
        notice(
            f"The optimum needs {strategy.dimensions} dimensions, and one Bell pair has "
            f"{PAIR_DIMENSIONS}. The circuit plays the best one-pair strategy found."
        )

    def played(correlation: Callable[[Direction, Direction], float]) -> float:
        return float(baseline + strategy.score(gains, _correlations(strategy, correlation)) / 2)

    noisy = None if processor is None else played(DevicePair(processor).correlation)
    return Coop(
        rules=rules,
        up=up,
        dealer=dealer,
        shoe=cards,
        classical=classical,
        hyperbit=hyperbit,
        unlimited=unlimited,
        advantage=hyperbit - classical,
        bound=bound,
        dimensions=strategy.dimensions,
        circuit=played(ideal_correlation),
        device=None if processor is None else processor.name,
        noisy=noisy,
        survives=None if noisy is None else noisy > classical + ADVANTAGE / 2,
        cards=_describe(games.ranks, gains, strategy),
    )


def _correlations(
    strategy: PairStrategy, correlation: Callable[[Direction, Direction], float]
) -> np.ndarray:
    """Runs a circuit for each pair of cards on which Bob uses the bit."""
    results = np.zeros((len(strategy.x), len(strategy.y)))
    for t in np.flatnonzero(strategy.fixed == 0):
        results[:, t] = [correlation(direction(x), direction(strategy.y[t])) for x in strategy.x]
    return results


def _describe(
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


def _read_card(rules: Rules, card: str | int) -> int:
    value = parse_card(card)
    if value > len(rules.deck):
        raise InputError(
            f"These rules have no card {shown(card)}. Accepted: A to {card_name(len(rules.deck))}."
        )
    return value


def _read_shoe(rules: Rules, shoe: str | Iterable[str | int]) -> Hand:
    if isinstance(shoe, str):
        names: list[Any] = re.findall(r"[^\s,;\[\]]+", shoe)
    else:
        names = list(shoe) if isinstance(shoe, Iterable) else [shoe]
    cards = tuple(sorted(_read_card(rules, name) for name in names))
    if not MIN_SHOE <= len(cards) <= MAX_SHOE:
        raise InputError(
            f"The shoe {shown(shoe)} has too {'few' if len(cards) < MIN_SHOE else 'many'} cards: "
            f"{len(cards):,}. It needs at least {MIN_SHOE}, for Alice, Bob and his hit, and "
            f"takes at most {MAX_SHOE:,}. Write it as A,A,8,10."
        )
    return cards
