"""Plays a session in which a person decides.

The kernel cannot wait for him. It logs each question, and takes 0 for an answer that it lacks. So
a round is played on a copy of the table, told up to its first open question, and played again with
one more answer. The same cards and bits come each time, and the casino's own code settles them.
"""

import copy
import itertools
from collections.abc import Sequence

import numpy as np

from qbj.blackjack.casino import layout
from qbj.blackjack.casino.blocks import Block
from qbj.blackjack.casino.ledger import Ledger
from qbj.blackjack.casino.narration import Narrator
from qbj.blackjack.casino.person.dialogue import TIE, ask, say
from qbj.blackjack.casino.person.questions import Adviser, Question
from qbj.blackjack.casino.seating import Seating
from qbj.blackjack.casino.sessions import MAX_TRACE_STEPS
from qbj.blackjack.exact.cards import card_name, hand_name
from qbj.support.documents import Row

MAX_ROUNDS = 100_000
"""A person's session is one block, and no block is shorter than this."""

_QUESTIONS = {layout.ASKED_INSURANCE: " Insurance?", layout.ASKED_SURRENDER: " Surrender now?"}


def play_in_person(
    seating: Seating, seed: int, hands: int | None
) -> tuple[Ledger, tuple[Row, ...]]:
    """Returns the books and the mistakes, once every person is ruined or one leaves.

    Args:
        seating: The table.
        seed: The run's seed.
        hands: The most rounds to play, or None for as long as the cards to replay last.
    """
    adviser, seats = Adviser(seating.game), seating.game.seats
    block = Block(seating, (seed, 0, 0), seating.funds)
    nets: dict[int, np.ndarray] = {}
    mistakes: list[Row] = []
    if seating.game.bits is not None:
        say("The move I stands and X hits. Y and Z may also stop the dealer at her two cards.")
    try:
        while block.rounds != hands and _has_money(seating, block):
            block = _play_round(seating, adviser, block, mistakes)
            nets[block.rounds] = block.seats["net"]
            if hands is None and block.position + 2 * (len(seats) + 1) > len(seating.game.stacked):
                break
    except (EOFError, KeyboardInterrupt):
        say("You leave the table. The round in play does not count.")
    nets[block.rounds] = block.seats["net"]  # Ctrl-C may have come just before it was noted.
    steps = min(block.rounds, MAX_TRACE_STEPS)
    marks = np.arange(steps + 1) * block.rounds // max(steps, 1)
    ledger = Ledger(seating, 1, marks)
    block.close().trace = np.reshape([nets[mark] for mark in marks[1:]], (steps, len(seats)))
    ledger.book(0, 0, slice(1, len(marks)), block)
    return ledger, tuple(each for each in mistakes if each["round"] <= block.rounds)


def _has_money(seating: Seating, block: Block) -> bool:
    funds = block.seats["funds"] + block.seats["net"]
    return bool((funds[block.seats["asks"]] >= seating.least_ticks).any())


def _play_round(seating: Seating, adviser: Adviser, before: Block, mistakes: list[Row]) -> Block:
    """Returns the table after one more round, and adds that round's mistakes to the list."""
    narrator = Narrator(seating, 0, seating.funds)
    answers: list[int] = []
    told = 0
    while True:
        block = copy.deepcopy(before)
        block.arrays["tables"]["answers"][0] = np.pad(
            answers, (0, layout.MAX_ROUND_CARDS - len(answers))
        )
        block.play(before.rounds + 1)
        events = block.events
        place = _open_question(events, len(answers), seating.size)
        lines = narrator.tell(events if place is None else events[: place + 1]).splitlines()
        for line in lines[told:]:
            say(line)
        told = len(lines)
        if place is None:
            return block

        kind, seat, legal, number = events[place]
        hands, (up, _) = narrator.hands[seat], narrator.hands[layout.DEALER][0]
        cards, name = hands[number], seating.game.seats[seat].name
        bits = [each[3] for each in events[:place] if each[:2] == [layout.MEASURED, seat]]
        dealer_bit = bits[0] & 1 if bits else 1
        options = adviser.options(
            Question(kind, legal, tuple(sorted(cards)), up, len(hands) > 1, dealer_bit)
        )
        held = narrator.described(cards, len(hands) > 1)
        chosen = ask(f"{name}: {held} against {card_name(up)}.{_QUESTIONS.get(kind, '')}", options)
        answers.append(chosen.code)
        best = max(options, key=lambda option: option.value)
        if best.value > chosen.value + TIE:
            bet = int(block.seats["bet"][seat]) * seating.money.chip * seating.money.tick
            mistakes.append(
                {
                    "round": block.rounds,
                    "name": name,
                    "hand": f"{hand_name(cards)} v {card_name(up)}",
                    "choice": chosen.name,
                    "best": best.name,
                    "cost": float(bet) * (best.value - chosen.value),
                }
            )


def _open_question(events: Sequence[Sequence[int]], answered: int, cards: int) -> int | None:
    """Returns the place of the first unanswered question, unless the cards have run out by then."""
    dealt = itertools.accumulate(event[0] == layout.DEALT for event in events)
    places = [
        place
        for place, (event, count) in enumerate(zip(events, dealt, strict=True))
        if event[0] in layout.QUESTIONS and count <= cards
    ]
    return places[answered] if answered < len(places) else None
