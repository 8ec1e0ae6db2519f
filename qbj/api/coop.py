"""`qbj coop`: two players who share one bit."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from qbj.blackjack.exact.card_names import card_counts, card_name, parse_card
from qbj.blackjack.exact.rule_files import RulesLike, load_rules
from qbj.blackjack.exact.rules import Hand, Rules
from qbj.blackjack.questions.coop.game import COOP_RULES, MIN_SHOE
from qbj.blackjack.questions.coop.play import CoopPlay
from qbj.blackjack.questions.coop.result import Coop
from qbj.pipeline.options import RAW_OPTIONS, RunOptions, takes_options
from qbj.pipeline.wiring import run_on_device
from qbj.support.errors import InputError, listed, shown
from qbj.support.points import Points

MAX_SHOE = 10_000


@takes_options(*RAW_OPTIONS)
def coop(
    up: str | int,
    dealer: str | int,
    shoe: str | Iterable[str | int] | Mapping[Any, int],
    *,
    rules: RulesLike | None = None,
    **options: Any,
) -> Coop:
    """Solves the game of Lin, Formaggio, Harrow and Natarajan, and runs its circuit.

    Alice and then Bob draw from a small public shoe. She sends him one bit; he hits or stands.
    With a `device`, or any other option that needs one, the circuit is also run on it.

    Args:
        up: Bob's up card.
        dealer: The dealer's up card.
        shoe: Three cards or more, such as `"A,A,8,10"`, or how many there are of each, such as
            `{"A": 2, 8: 1, 10: 1}`.
        rules: By default `blackjack` with `hit_soft=true`. The game has no naturals, doubling,
            splitting, surrender or peek, whatever the rules say. It refuses `charlie`,
            `early_surrender` and `original_bets_only`.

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
    game, given = CoopPlay(rules, up, dealer, cards), RunOptions(**options)
    if not given.wants_device:
        return game.solved
    return run_on_device(
        given,
        lambda pipeline: pipeline.plan(game, Points.of({})),
        lambda run: game.noisy_result(run, run.figures(run.asked)),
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
