"""`qbj coop`: two players who share one bit."""

import dataclasses
import re
from collections.abc import Iterable, Mapping
from typing import Any

import cirq

from qbj.blackjack.exact.card_names import card_counts, card_name, hand_name, parse_card
from qbj.blackjack.exact.rule_files import RulesLike, load_rules
from qbj.blackjack.exact.rules import Hand, Rules
from qbj.blackjack.questions.coop.bell import bell_circuit
from qbj.blackjack.questions.coop.game import COOP_RULES, MIN_SHOE, coop_games
from qbj.blackjack.questions.coop.one_bit import (
    ADVANTAGE,
    PAIR_DIMENSIONS,
    best_scores,
    pair_strategy,
)
from qbj.blackjack.questions.coop.play import CoopCard, coop_game, describe_cards
from qbj.devices.processors import DeviceLike, load_processor
from qbj.games.listed import ListedGame
from qbj.pipeline.options import RunOptions, open_pipeline
from qbj.reports.results import Tabular
from qbj.support.errors import InputError, listed, shown
from qbj.support.points import Points
from qbj.support.progress import notice

MAX_SHOE = 10_000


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


def coop(
    up: str | int,
    dealer: str | int,
    shoe: str | Iterable[str | int] | Mapping[Any, int],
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
        shoe: Three cards or more, such as `"A,A,8,10"`, or how many there are of each, such as
            `{"A": 2, 8: 1, 10: 1}`.
        rules: By default `blackjack` with `hit_soft=true`. The game has no naturals, doubling,
            splitting, surrender or peek, whatever the rules say.
        device: Also run the circuit under this device's noise; the same values as in `compare`.
        noise: A noise model in place of the device's own.
        depolarize: The error rate of each two-qubit gate, on a device with no noise of its own.

    Returns:
        Bob's best expectation under each kind of help, and the strategies that reach it.

    Raises:
        InputError: If a card is not in the rules, or the shoe has too few or too many.

    Example:
        >>> game = qbj.coop(9, 10, "A,A,8,10")
        >>> game.classical < game.hyperbit < game.unlimited
        True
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

    game = ListedGame(coop_game(gains, baseline, strategy))
    noisy = None
    if device is not None:
        # A single round cannot be mitigated.
        with open_pipeline(
            RunOptions(device=device, noise=noise, depolarize=depolarize)
        ) as pipeline:
            noisy = float(pipeline.run(pipeline.plan(game, Points.of({}))).noisy[0])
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
        circuit=game.ideal_value(),
        device=None if processor is None else processor.name,
        noisy=noisy,
        survives=None if noisy is None else noisy > classical + ADVANTAGE / 2,
        cards=describe_cards(games.ranks, gains, strategy),
    )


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
    elif isinstance(shoe, Mapping):
        names = list(card_counts("shoe", shoe, MAX_SHOE).elements())
    else:
        names = listed("shoe", shoe, "A,A,8,10")
    cards = tuple(sorted(_read_card(rules, name) for name in names))
    if not MIN_SHOE <= len(cards) <= MAX_SHOE:
        raise InputError(
            f"The shoe {shown(shoe)} has too {'few' if len(cards) < MIN_SHOE else 'many'} cards: "
            f"{len(cards):,}. It needs at least {MIN_SHOE}, for Alice, Bob and his hit, and "
            f"takes at most {MAX_SHOE:,}. Write it as A,A,8,10."
        )
    return cards
