"""Deals out rounds classically once the two strategy bits are known."""

from collections import Counter
from collections.abc import Callable

import numpy as np

from qbj.blackjack.exact.cards import available, dealer_draws, is_natural, with_card, without
from qbj.blackjack.exact.deals import Deal
from qbj.blackjack.exact.exhaustion import dealer_plays_on
from qbj.blackjack.exact.payoffs import hits_again
from qbj.blackjack.exact.rules import Hand, Rules
from qbj.support.errors import InputError

_Rounds = Counter[tuple[Hand, Hand]]


def deal_out(rules: Rules, deal: Deal, bits: str, rounds: int, rng: np.random.Generator) -> _Rounds:
    """Counts the (player, dealer) hands that `rounds` rounds end with, after any peek."""
    player_bit, dealer_bit = map(int, bits)

    def draw(player: Hand, dealer: Hand, count: int) -> list[tuple[int, int]]:
        """Shares `count` identical rounds among the cards that could come next."""
        cards = dict(available(without(rules.shoe, (*player, *dealer))))
        if rules.peek and len(dealer) == 1:
            cards = {c: n for c, n in cards.items() if not is_natural(rules, (deal.up, c))}
            if not cards:
                raise InputError(f'After "{deal}" the peek always finds a natural: nobody moves.')
        shares = rng.multinomial(count, np.array(list(cards.values())) / sum(cards.values()))
        return [(card, int(share)) for card, share in zip(cards, shares, strict=True) if share]

    def play(active: _Rounds, draws: Callable[[Hand, Hand], bool], to_player: bool) -> _Rounds:
        finished: _Rounds = Counter()
        while active:
            current, active = active, Counter()
            for (player, dealer), count in current.items():
                if not draws(player, dealer):
                    finished[player, dealer] += count
                    continue
                for card, share in draw(player, dealer, count):
                    if to_player:
                        active[with_card(player, card), dealer] += share
                    else:
                        active[player, with_card(dealer, card)] += share
        return finished

    def player_draws(player: Hand, _: Hand) -> bool:
        if len(player) == 2:
            return bool(player_bit)
        return hits_again(rules, player, deal.up, dealer_bit)

    def house_draws(player: Hand, dealer: Hand) -> bool:
        return bool(dealer_bit) and dealer_plays_on(rules, player) and dealer_draws(rules, dealer)

    dealt: _Rounds = Counter({(deal.player, (deal.up,)): rounds})
    with_hole = play(dealt, lambda _, dealer: len(dealer) == 1, to_player=False)
    return play(play(with_hole, player_draws, to_player=True), house_draws, to_player=False)
