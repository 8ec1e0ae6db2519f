"""Refuses rules under which a round could need more cards than the shoe holds."""

import functools

from qbj.game.cards import available, dealer_draws, is_bust, may_hit, with_card, without
from qbj.game.deals import deal_cases, unseen
from qbj.game.rules import Hand, Rules, Shoe
from qbj.support.errors import InputError


def dealer_plays_on(rules: Rules, player: Hand) -> bool:
    """Whether the dealer obeys her bit. In the paper's one-hit round she does after a bust too."""
    return rules.max_hits == 1 or not is_bust(rules, player)


@functools.lru_cache(maxsize=64)
def require_enough_cards(rules: Rules) -> None:
    """Raises `InputError` if some legal way to play a round empties the shoe too soon."""
    shoe = rules.shoe
    points = sum(card * count for card, count in available(shoe))
    # No hand ends above this, so a shoe with more points than two of them cannot run out.
    if points > 2 * max(rules.target + len(shoe), 3 * len(shoe)):
        return

    @functools.cache
    def dealer_runs_out(hand: Hand, left: Shoe, draws: bool) -> bool:
        if len(hand) > 1 and not (draws and dealer_draws(rules, hand)):
            return False
        return not any(left) or any(
            dealer_runs_out(with_card(hand, card), without(left, [card]), draws)
            for card, _ in available(left)
        )

    @functools.cache
    def runs_out(hand: Hand, up: int, left: Shoe) -> bool:
        if dealer_runs_out((up,), left, dealer_plays_on(rules, hand)):
            return True
        return (len(hand) == 2 or may_hit(rules, hand)) and any(
            runs_out(with_card(hand, card), up, without(left, [card]))
            for card, _ in available(left)
        )

    deals = deal_cases(rules)
    short = [deal for deal in deals if runs_out(deal.player, deal.up, unseen(rules, deal))]
    if short or not deals:
        when = f'after the deal "{short[0]}"' if short else "in the deal"
        raise InputError(
            f"The shoe can run out {when}: deck={','.join(map(str, rules.deck))} with "
            f"decks={rules.decks} holds only {sum(shoe)} cards. Add cards or decks, "
            "or lower target or dealer_stands."
        )
