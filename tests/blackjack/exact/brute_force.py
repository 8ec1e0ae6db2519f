"""Whole rounds played card by card, in the order of a real table, without the solver."""

import functools
from fractions import Fraction

from hypothesis import strategies as st

import qbj


class OutOfCards(Exception):
    pass


@st.composite
def small_rules(draw, most_copies=4):
    """Any combination of the rule keys, on a few ranks, of which some may be missing."""
    deck = draw(st.lists(st.integers(0, most_copies), min_size=2, max_size=4).filter(any))
    target = draw(st.integers(len(deck), 7))
    natural_ace = [max(target - len(deck), 1)]
    return qbj.Rules(
        deck=deck,
        target=target,
        soft_ace=draw(st.sampled_from(natural_ace) | st.integers(1, target)),
        dealer_stands=draw(st.integers(max(target - 3, 1), target)),
        natural_pays=draw(st.sampled_from(["3/2", "0", "1"])),
        max_hits=draw(st.sampled_from([None, 1, 2])),
        double=draw(st.sampled_from(["any", "hard", "none", "3", "4-5"])),
        early_surrender=draw(st.sampled_from(["none", "ten", "all"])),
        original_bets_only=draw(st.booleans()),
        charlie=draw(st.sampled_from([None, None, 3, 4])),
        split_hands=draw(st.integers(1, 4)),
        draw_to_split=draw(st.sampled_from(["all", "non-aces", "none"])),
        **{key: draw(st.booleans()) for key in ("hit_soft", "peek", "das", "rsa", "surrender")},
    )


class Table:
    """One up card. A hand is a sorted tuple, and `seen` is every card of the player's."""

    def __init__(self, rules, up):
        self.rules, self.up = rules, up
        for name in ("points", "_settle", "_play", "action_value"):
            setattr(self, name, functools.cache(getattr(self, name)))

    def points(self, hand):
        bonus = self.rules.soft_ace - 1
        totals = [sum(hand) + high * bonus for high in range(hand.count(1) + 1)]
        return max([total for total in totals if total <= self.rules.target], default=sum(hand))

    def natural(self, hand):
        return hand == (1, len(self.rules.deck)) and self.points(hand) == self.rules.target

    def dealer_draws(self, hand):
        points, stands = self.points(hand), self.rules.dealer_stands
        soft = points > sum(hand) and not self.natural(hand)
        return points < stands or (points == stands and soft and self.rules.hit_soft)

    def cards(self, gone):
        left = [n - gone.count(card) for card, n in enumerate(self.rules.shoe, 1)]
        if not sum(left):
            raise OutOfCards
        return [(card, Fraction(n, sum(left))) for card, n in enumerate(left, 1) if n]

    def allowed(self, hand, split_from=None, hands=1):
        """The actions besides surrender, in the order that breaks ties."""
        rules, fresh = self.rules, len(hand) == 2
        barred = {"all": (), "non-aces": (1,), "none": range(1, 11)}[rules.draw_to_split]
        draws = split_from not in barred
        within_limits = sum(hand) < rules.target and len(hand) - 2 < (rules.max_hits or 99)
        within_limits &= len(hand) != rules.charlie
        hard = self.points(hand) == sum(hand)
        totals = {"3": [3], "4-5": [4, 5]}.get(rules.double, [])
        named = {"any": True, "hard": hard, "none": False}
        doubles = named.get(rules.double, hard and sum(hand) in totals)
        doubles &= fresh and sum(hand) <= rules.target and (rules.das or not split_from)
        splits = fresh and hand[0] == hand[1] and hands < rules.split_hands
        allowed = {
            "stand": True,
            "hit": draws and (within_limits or (fresh and not split_from)),
            "double": draws and doubles,
            "split": splits and (split_from != 1 or rules.rsa),
        }
        return tuple(action for action, ok in allowed.items() if ok)

    def holes(self, hand):
        """The hole cards that pass the peek, with their chances."""
        holes = [(add((self.up,), card), p) for card, p in self.cards((*hand, self.up))]
        return [
            (dealer, p) for dealer, p in holes if not (self.rules.peek and self.natural(dealer))
        ]

    def action_value(self, hand, action, choose, bit=1, natural=True):
        """The value of an action after the peek. `choose(hand, allowed, bit)` makes the others."""
        holes = self.holes(hand)
        early = {"none": False, "ten": self.up != 1, "all": True}[self.rules.early_surrender]
        if action == "surrender" and early and holes:
            # What would have to be paid after the peek, for the whole deal to lose half a bet.
            passes = sum(chance for _, chance in holes)
            return (Fraction(-1, 2) + (1 - passes) * (not self.natural(hand))) / passes
        value = sum(
            chance * self._act(action, hand, (), (), dealer, choose, bit, None, natural)
            for dealer, chance in holes
        )
        return value / sum(chance for _, chance in holes) if holes else 0

    def best(self, hand, allowed, bit):
        """Plays a hand as the same cards would be played with nothing else on the table."""
        plain = [action for action in allowed if action != "split"]
        values = {
            a: self.action_value(hand, a, self.best, bit, False) for a in plain if len(allowed) > 1
        }
        if "split" in allowed:
            values["split"] = self.action_value(hand, "split", self._always_resplit)
        return max(values, key=values.get, default="stand")

    def _always_resplit(self, hand, allowed, bit):
        return "split" if "split" in allowed else self.best(hand, allowed, bit)

    def _act(self, action, hand, waiting, done, dealer, choose, bit, pair, natural=False):
        if action == "surrender":
            return -1 if self.natural(dealer) else Fraction(-1, 2)
        if action == "split":
            return self._play(hand[:1], (*waiting, hand[0]), done, dealer, choose, bit, hand[0])
        if action == "stand":
            finished = add(done, (hand, 1, natural and self.natural(hand)))
            return self._play((), waiting, finished, dealer, choose, bit, pair)
        value = 0
        for card, chance in self.cards((*hand, *waiting, *flat(done), *dealer)):
            longer, finished = add(hand, card), done
            if action == "double":
                longer, finished = (), add(done, (longer, 2, False))
            value += chance * self._play(longer, waiting, finished, dealer, choose, bit, pair)
        return value

    def _play(self, hand, waiting, done, dealer, choose, bit, pair):
        if not hand and not waiting:
            return self._settle(done, dealer, bit)
        if not hand:
            hand, waiting = waiting[:1], waiting[1:]
        hands = 1 + len(waiting) + len(done)
        action = "hit" if len(hand) == 1 else choose(hand, self.allowed(hand, pair, hands), bit)
        return self._act(action, hand, waiting, done, dealer, choose, bit, pair)

    def _settle(self, done, dealer, bit):
        live = any(sum(hand) <= self.rules.target for hand, _, _ in done)
        if bit and live and self.dealer_draws(dealer):
            cards = self.cards((*flat(done), *dealer))
            return sum(p * self._settle(done, add(dealer, card), bit) for card, p in cards)
        won = sum(stake * self._payoff(hand, natural, dealer) for hand, stake, natural in done)
        return max(won, -1) if self.rules.original_bets_only and self.natural(dealer) else won

    def _payoff(self, hand, natural, dealer):
        ours, theirs, target = self.points(hand), self.points(dealer), self.rules.target
        if natural:
            return 0 if self.natural(dealer) else self.rules.natural_pays
        if ours > target or self.natural(dealer):
            return -1
        if len(hand) == self.rules.charlie:
            return 1
        return 1 if theirs > target else (ours > theirs) - (ours < theirs)


def add(items, item):
    return tuple(sorted((*items, item)))


def flat(done):
    return [card for hand, _, _ in done for card in hand]


def can_run_out(rules):
    """Tries every card and every legal action, taking no notice of a peek."""
    table = Table(rules, None)

    @functools.cache
    def deal(hand, waiting, hands, pair, live, gone, dealer):
        def draw(then):
            for card, _ in table.cards(gone):
                then(card, add(gone, card))

        def finish(last, gone):
            alive = live or sum(last) <= rules.target or rules.max_hits == 1
            deal(
                (pair,) if waiting else None, max(waiting - 1, 0), hands, pair, alive, gone, dealer
            )

        if len(dealer) < 2 or (hand is None and live and table.dealer_draws(dealer)):
            draw(lambda card, gone: deal(hand, waiting, hands, pair, live, gone, add(dealer, card)))
        elif hand is not None:
            for action in ["hit"] if len(hand) < 2 else table.allowed(hand, pair, hands):
                if action == "stand":
                    finish(hand, gone)
                elif action == "split":
                    deal(hand[:1], waiting + 1, hands + 1, hand[0], live, gone, dealer)
                elif action == "double":
                    draw(lambda card, gone: finish(add(hand, card), gone))
                else:
                    draw(
                        lambda c, gone: deal(add(hand, c), waiting, hands, pair, live, gone, dealer)
                    )

    try:
        deal((), 0, 1, None, False, (), ())
    except OutOfCards:
        return True
    return False
