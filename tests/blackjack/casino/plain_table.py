"""A slow, plain table to hold the kernel against. They share only `qbj.blackjack.exact.cards`."""

import math
from fractions import Fraction

from qbj.blackjack.charts.cells import cell_of
from qbj.blackjack.exact.cards import dealer_draws, is_bust, is_natural, may_double, may_hit, settle


class OutOfCards(Exception):
    pass


class PlainTable:
    """Deals `cards` to the seats of a `Game`, none of which makes mistakes.

    `bits` maps each move to the two strategy bits that it always gives.
    """

    def __init__(self, game, bits=None):
        self.game, self.rules = game, game.rules
        self.bits = bits or {"I": "01", "X": "11"}
        self.money = [seat.bankroll for seat in game.seats]
        self.discards = []
        self.seen = []

    def shuffle(self):
        self.discards, self.seen = [], []

    def play_round(self, shoe, reshuffled):
        """Plays from the cards left in `shoe`, then from the discards in the order `reshuffled`.

        Returns the cards dealt, or None if the round is void.
        """
        self.shoe, self.reshuffled, self.dealt = list(shoe), list(reshuffled), []
        self.hole = None
        try:
            wins = self._round()
        except OutOfCards:
            return None
        for number, won in wins.items():
            self.money[number] += won
        self.discards += self.dealt
        return self.dealt

    def _draw(self, face_up=True):
        if not self.shoe:
            if not self.discards:
                raise OutOfCards
            assert sorted(self.reshuffled) == sorted(self.discards)
            for card in self.discards:
                self.seen.remove(card)
            self.shoe, self.discards = self.reshuffled, []
        card = self.shoe.pop(0)
        self.dealt.append(card)
        if face_up:
            self.seen.append(card)
        return card

    def _true_count(self, seat):
        running = sum(seat.count.tags[card - 1] for card in self.seen)
        deck = 52 if len(self.rules.deck) == 10 else sum(self.rules.deck)
        decks = Fraction(len(self.shoe) + (self.hole is not None), deck)
        if parts := {"quarter": 4, "half": 2, "whole": 1}.get(seat.count.deck_estimate):
            decks = Fraction(max(math.floor(decks * parts + Fraction(1, 2)), 1), parts)
        count = running / decks
        if seat.count.rounding == "round":
            count += Fraction(1 if count > 0 else -1, 2)
        whole = math.floor(count) if seat.count.rounding == "floor" else math.trunc(count)
        return max(-30, min(30, whole))

    def _round(self):
        rules, seats, minimum = self.rules, self.game.seats, self.game.table_min
        bets = {}
        for number, seat in enumerate(seats):
            bet = seat.bets[self._true_count(seat)] * minimum
            if bet > self.money[number]:
                bet = self.money[number] // minimum * minimum
            if bet:
                bets[number] = bet
        firsts = {number: self._draw() for number in bets}
        up = self._draw()
        hands = {number: (firsts[number], self._draw()) for number in bets}
        self.hole = self._draw(face_up=False)
        two_cards = up, self.hole
        natural = is_natural(rules, two_cards)

        insured = dict.fromkeys(bets, 0)
        for number, bet in bets.items() if rules.insurance and up == 1 else ():
            wants = seats[number].insures[self._true_count(seats[number])]
            if wants and self.money[number] >= bet * 3 / 2:
                insured[number] = bet / 2

        gave_up = set()
        if rules.early_surrender == "all" or (rules.early_surrender == "ten" and up != 1):
            for number, bet in bets.items():
                seat, hand = seats[number], hands[number]
                affords = self.money[number] - insured[number] >= 2 * bet
                allowed = {"surrender", *self._allowed(hand, 1, affords), *"IXYZ"}
                strategy = seat.strategies[self._true_count(seat)]
                choices = strategy.opening(cell_of(rules, hand, up))
                if next(choice for choice in choices if choice in allowed) == "surrender":
                    gave_up.add(number)

        played = {}
        for number, bet in bets.items():
            if number in gave_up:
                played[number] = [(None, bet)], "1"
            elif rules.peek and natural:
                played[number] = [(hands[number], bet)], "1"
            else:
                spare = self.money[number] - bet - insured[number]
                played[number] = self._play_seat(seats[number], hands[number], up, bet, spare)

        self.seen.append(self.hole)
        dealer = two_cards
        if not bets or any(self._is_live(*outcome) for outcome in played.values()):
            while dealer_draws(rules, dealer):
                dealer += (self._draw(),)

        wins = {}
        for number, (finished, bit) in played.items():
            wins[number] = 0
            for hand, stake in finished:
                if hand is None:
                    wins[number] -= stake if natural and number not in gave_up else stake / 2
                else:
                    against = dealer if bit == "1" else two_cards
                    wins[number] += stake * settle(rules, hand, against, split=len(finished) > 1)
            if rules.original_bets_only and natural:
                wins[number] = max(wins[number], -bets[number])
            wins[number] += insured[number] * (2 if natural else -1)
        return wins

    def _is_live(self, finished, bit):
        return bit == "1" and any(
            hand
            and not is_bust(self.rules, hand)
            and len(hand) != self.rules.charlie
            and not (len(finished) == 1 and is_natural(self.rules, hand))
            for hand, _ in finished
        )

    def _play_seat(self, seat, dealt, up, bet, spare):
        """Returns each hand with its stake, None for a surrendered one, and the dealer's bit."""
        rules, waiting, finished, bit = self.rules, [dealt], [], "1"
        while waiting:
            hand, stake = waiting.pop(), bet
            while True:
                if len(hand) == 1:
                    hand += (self._draw(),)
                held = 1 + len(waiting) + len(finished)
                allowed = self._allowed(hand, held, spare >= bet)
                strategy = seat.strategies[self._true_count(seat)]
                cell = cell_of(rules, hand, up)
                if held == 1 and len(hand) == 2:
                    choices = strategy.opening(cell)
                elif bit == "0":
                    choices = ["hit"] if cell in strategy.hits_if_stopped else []
                else:
                    choices = strategy.actions.get(cell, [])
                action = next((c for c in choices if c in allowed or c in self.bits), "stand")
                if action in self.bits:
                    ours, bit = self.bits[action]
                    action = "hit" if ours == "1" else "stand"
                if action == "split":
                    spare, hand = spare - bet, hand[:1]
                    waiting.append(hand)
                    continue
                if action in ("hit", "double"):
                    hand += (self._draw(),)
                if action == "double":
                    spare, stake = spare - bet, 2 * bet
                if action != "hit":
                    finished.append((None if action == "surrender" else hand, stake))
                    break
        return finished, bit

    def _allowed(self, hand, held, affords):
        rules, aces = self.rules, hand[0] == 1
        draws = held == 1 or {"none": False, "non-aces": not aces, "all": True}[rules.draw_to_split]
        pair = len(hand) == 2 and hand[0] == hand[1]
        allowed = {
            "stand": True,
            "hit": draws and may_hit(rules, hand),
            "double": affords and draws and may_double(rules, hand) and (held == 1 or rules.das),
            "split": affords
            and pair
            and held < rules.split_hands
            and (held == 1 or not aces or rules.rsa),
            "surrender": rules.surrender and held == 1 and len(hand) == 2,
        }
        return {action for action, may in allowed.items() if may}
