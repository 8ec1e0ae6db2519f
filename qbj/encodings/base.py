"""The encodings: from rules, a deal and a move to a circuit and its readout."""

import dataclasses
import json
from collections.abc import Sequence
from typing import Any

import cirq
import numpy as np

from qbj.blackjack.cards import settle, without
from qbj.blackjack.deals import Deal, unseen
from qbj.blackjack.endings import Ending, endings, require_paper_round
from qbj.blackjack.payoffs import STRATEGY_BITS, deal_payoffs
from qbj.blackjack.rules import Rules
from qbj.encodings.paper import PaperReadout, paper_cards, paper_circuit
from qbj.encodings.readout import Outcome, Readout, TableReadout
from qbj.gates.ewl import DEALER, PLAYER, SYMBOLIC_MOVE, ewl_circuit, move_gate
from qbj.gates.measurement import KEY
from qbj.gates.rank_hit import RankHit
from qbj.gates.serialization import with_stock_gates
from qbj.support.errors import choice

ENCODINGS = ("strategy", "rank", "paper")


@dataclasses.dataclass(frozen=True)
class Round:
    """One deal as a circuit in the symbols `gamma` and `theta`.

    Attributes:
        circuit: An ordinary Cirq circuit whose last operation measures the key `round`.
        readout: Turns that measurement into hands and payoffs.
    """

    circuit: cirq.Circuit
    readout: Readout

    @property
    def qubits(self) -> int:
        """The number of qubits."""
        return len(self.circuit.all_qubits())

    def to_dict(self) -> dict[str, Any]:
        """Returns the document that `qbj circuit --json` prints, which Cirq alone can read."""
        portable = json.loads(cirq.to_json(with_stock_gates(self.circuit)))
        return {"circuit": portable, "qubits": self.qubits}


def check_encoding(rules: Rules, encoding: str) -> str:
    """Returns the encoding's name, or refuses it for these rules before any long work."""
    encoding = choice("encoding", encoding, ENCODINGS)
    if encoding != "strategy":
        require_paper_round(rules, encoding)
    if encoding == "paper":
        paper_cards(rules)
    return encoding


def build_round(
    rules: Rules, deal: Deal, move: np.ndarray | None, encoding: str, *, ewl: bool = True
) -> Round:
    """Builds a deal's logical circuit. With `move=None`, the move stays symbolic too."""
    encoding = check_encoding(rules, encoding)
    if ewl:
        circuit = ewl_circuit(move, PLAYER, DEALER)
    else:
        gate = SYMBOLIC_MOVE if move is None else move_gate(move)
        circuit = cirq.Circuit.from_moments(cirq.X(DEALER), gate.on(PLAYER))
    if encoding == "paper":
        return Round(paper_circuit(rules, deal, circuit), PaperReadout(rules, deal))
    if encoding == "strategy":
        circuit.append(cirq.Moment(cirq.measure(PLAYER, DEALER, key=KEY)))
        return Round(circuit, strategy_readout(rules, deal))

    courses = endings(rules, deal)
    width = len(rules.deck).bit_length()
    names = ["hit", "hole", *(f"draw{n}" for n in range(1, len(courses[0].draws) - 1))]
    registers = [cirq.NamedQubit.range(width, prefix=f"{name}_") for name in names]
    cards = [qubit for register in registers for qubit in register]
    for draw in range(len(registers)):
        strategy = {0: [PLAYER], 1: []}.get(draw, [DEALER])
        hit = _rank_hit(rules, deal, courses, draw, width)
        circuit.append(cirq.Moment(hit.on(*strategy, *cards[: width * (draw + 1)])))
    circuit.append(cirq.Moment(cirq.measure(PLAYER, DEALER, *cards, key=KEY)))
    strings = [course.bits + _binary(course.draws, width) for course in courses]
    return Round(circuit, rank_readout(rules, deal, courses, strings))


def strategy_readout(rules: Rules, deal: Deal) -> TableReadout:
    values = zip(STRATEGY_BITS, deal_payoffs(rules, deal).by_bits, strict=True)
    legal = {bits: Outcome(bits, None, None, float(value)) for bits, value in values}
    return TableReadout((0, 1), legal, dict.fromkeys(legal, 1.0))


def rank_readout(
    rules: Rules, deal: Deal, courses: Sequence[Ending], strings: Sequence[str]
) -> TableReadout:
    """Returns the readout of a circuit that shows each ending as the given bit string."""
    legal, chances = {}, {}
    for bits, course in zip(strings, courses, strict=True):
        player, dealer = course.hands(deal)
        legal[bits] = Outcome(course.bits, player, dealer, float(settle(rules, player, dealer)))
        chances[bits] = float(course.chance)
    return TableReadout((0, 1), legal, chances)


def _rank_hit(rules: Rules, deal: Deal, courses: list[Ending], draw: int, width: int) -> RankHit:
    """Builds one draw's gate from the control patterns after which that card is drawn."""
    # The hole card is drawn whatever the bits; the other draws obey their owner's.
    strategy = "" if draw == 1 else "1"
    earlier = {course.draws[:draw] for course in courses if course.draws[draw]}
    shoe = unseen(rules, deal)
    return RankHit(
        {strategy + _binary(cards, width): without(shoe, filter(None, cards)) for cards in earlier}
    )


def _binary(cards: Sequence[int], width: int) -> str:
    return "".join(f"{card:0{width}b}" for card in cards)
