"""The paper's whole round in a processor's native gates, with its retries and the dealer's rule.

One routed Hit serves every draw, and leaves the cards where it found them. The player's hand and
strategy qubit are measured once he has drawn, since nothing acts on them again, and the dealer then
takes over those qubits. The control register is measured anyway, so `Clear` is a controlled X.
"""

import dataclasses
import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

import cirq
import networkx as nx
import sympy

from qbj.blackjack.encodings.paper.circuit import PaperReadout, dealt_places, paper_cards
from qbj.blackjack.encodings.paper.compiler import ReturningHit, compile_returning_hit, too_small
from qbj.blackjack.encodings.round import CompiledRound
from qbj.blackjack.exact.cards import dealer_draws
from qbj.blackjack.exact.deals import Deal
from qbj.blackjack.exact.rules import Hand, Rules
from qbj.blackjack.gates.opening import opening_moments
from qbj.blackjack.gates.paper_hit import Hit
from qbj.circuits.dynamic import CLASSICAL
from qbj.circuits.measurements import Measurements, placed
from qbj.compilers.scheduling import late_moments
from qbj.compilers.writer import NativeWriter
from qbj.devices.processors import Processor
from qbj.readouts.tables import TableReadout
from qbj.support.errors import InputError

MAX_DEVICE_CARDS = 12
"""Every way that a round can go is listed, for its conditions and its ideal value."""

_X = cirq.PhasedXZGate(x_exponent=1, z_exponent=0, axis_phase_exponent=0)


def _with_a_spare_qubit(hit: Hit, processor: Processor) -> ReturningHit:
    """Routes the Hit so that it leaves some qubit alone. On a narrow chip it roams over all."""
    chip = processor.graph
    if (needed := hit.num_qubits() + hit.ancillas + 1) > len(chip):
        raise too_small(hit, processor, needed, "a round")
    if len((routed := compile_returning_hit(hit, processor)).qubits) < len(chip):
        return routed
    spare = max(set(chip).difference(nx.articulation_points(chip)))
    couplers = {pair: each for pair, each in processor.couplers.items() if spare not in pair}
    return compile_returning_hit(hit, dataclasses.replace(processor, couplers=couplers))


class NativeRounds:
    """Writes the round of any deal under some rules, all on the same qubits."""

    def __init__(self, rules: Rules, processor: Processor) -> None:
        self._rules, self._processor, self._cards = rules, processor, paper_cards(rules)
        if len(self._cards) > MAX_DEVICE_CARDS:
            raise InputError(
                f"A whole round of the paper encoding is compiled for at most {MAX_DEVICE_CARDS} "
                f"cards, and this shoe holds {len(self._cards)}. Use --encoding rank or shoe."
            )
        self._hit = Hit(len(self._cards))
        self._routed = routed = _with_a_spare_qubit(self._hit, processor)
        self._homes = self._hit.split(routed.homes)
        (self._strategy,) = self._homes["strategy"]
        # Her strategy qubit waits on the nearest qubit that the Hit leaves alone.
        paths = nx.single_source_shortest_path(processor.graph, self._strategy)
        outside = [path for end, path in paths.items() if end not in routed.qubits]
        self._path = min(outside, key=lambda path: (len(path), self._decay(path[-1]), path))
        self._opening = opening_moments(self._strategy, self._path[1], processor)
        self._opening += self._moved(itertools.pairwise(self._path[1:]), onto_zeros=True)

    def of(self, deal: Deal) -> CompiledRound:
        rules, homes, strategy = self._rules, self._homes, self._strategy
        first, second, up = dealt = dealt_places(rules, deal)
        left = [card for card in range(len(self._cards)) if card not in dealt]
        hand, held = (
            homes["hand"],
            [homes[name][card] for name in ("deck", "copy") for card in left],
        )
        hands = self._unfinished_hands(deal.up, left)
        keys = ["hit", "hole", *(f"draw{number}" for number in range(1, len(hands) + 1))]
        wanted = [None, None, *(self._holds_any(each, keys[1:], left) for each in hands)]
        draws = [self._draw(keys, turn, left, wanted[turn]) for turn in range(len(keys))]
        moments = [
            *self._opening,
            _X.on_each(hand[first], hand[second], *held),
            *draws[0],
            self._reading("player", 0),
            cirq.reset_each(strategy, *hand),
            _X.on(hand[up]),
            *draws[1],
            *self._fetched(),
            *itertools.chain(*draws[2:]),
            self._reading("dealer", 1),
        ]
        circuit = cirq.Circuit.from_moments(*moments)
        self._processor.validate(circuit)
        readout = self._readout(deal, dealt, left)._fitted_(Measurements.of(circuit))
        return CompiledRound(circuit, readout, self._processor.name)

    def _draw(
        self, keys: Sequence[str], turn: int, left: Sequence[int], wanted: sympy.Basic | None
    ) -> list[cirq.OP_TREE]:
        """Returns the moments of a draw's loop and, unless it is the last, of the copy's update."""
        routed, values = self._routed, self._hit.control_values
        value, earlier = sympy.Symbol(keys[turn]), map(sympy.Symbol, keys[:turn])
        gone = set(range(2**self._hit.control_size)) - {values[card] for card in left}
        ends = sympy.And(*(sympy.Ne(value, other) for other in (*sorted(gone), *earlier)))
        hit: cirq.Operation = cirq.CircuitOperation(routed.sure if turn == 1 else routed.optional)
        if wanted is not None:
            hit, ends = hit.with_classical_controls(wanted), ends | ~wanted
        # An error may leave an ancilla at 1, which would spoil every later Hit.
        attempt = cirq.FrozenCircuit.from_moments(
            hit, cirq.measure(*routed.control, key=keys[turn]), cirq.reset_each(*routed.scratch)
        )
        loop = cirq.CircuitOperation(attempt, repeat_until=cirq.SympyCondition(ends))
        # Once she stands no Hit follows, so it does not matter what a skipped draw clears.
        clear = [
            _X.on(self._homes["copy"][card]).with_classical_controls(sympy.Eq(value, values[card]))
            for card in range(len(values))
        ]
        return [loop.with_tags(CLASSICAL), *[clear] * (turn < len(keys) - 1)]

    def _reading(self, name: str, place: int) -> list[cirq.Operation]:
        """Measures a strategy bit and a hand, for their places in `PaperReadout`'s string."""
        return [
            placed(cirq.measure(self._strategy, key=f"{name}_strategy"), place),
            placed(cirq.measure(*self._homes["hand"], key=f"{name}_hand"), place + 2),
        ]

    def _fetched(self) -> list[cirq.Moment]:
        """Brings her strategy qubit to the Hit's, and puts back any card that was in its way."""
        there = list(itertools.pairwise(self._path[::-1]))
        if set(self._path[1:-1]) <= set(self._routed.scratch):
            return self._moved(there, onto_zeros=True)
        return self._moved(there + there[-2::-1], onto_zeros=False)

    def _moved(
        self, pairs: Iterable[tuple[cirq.Qid, cirq.Qid]], onto_zeros: bool
    ) -> list[cirq.Moment]:
        writer = NativeWriter(self._processor)
        for a, b in pairs:
            if not onto_zeros:  # A swap comes with a CZ, which does nothing beside |0⟩.
                writer.cz(a, b)
            writer.cz(a, b, swap=True)
        return late_moments(writer.finish())

    def _decay(self, qubit: cirq.Qid) -> float:
        return round(self._processor.qubits[qubit].decay_per_ns, 12)

    def _unfinished_hands(self, up: int, left: Sequence[int]) -> list[list[Hand]]:
        """For each of her draws after the hole card, the cards after which she takes it."""
        counts = Counter(self._cards[card] for card in left)
        by_draw: list[list[Hand]] = [[()]]
        while by_draw[-1]:
            longer = (
                (*hand, c) for hand in by_draw[-1] for c in counts if hand.count(c) < counts[c]
            )
            by_draw.append([hand for hand in longer if dealer_draws(self._rules, (up, *hand))])
        return by_draw[1:-1]

    def _holds_any(
        self, hands: Sequence[Hand], keys: Sequence[str], left: Sequence[int]
    ) -> sympy.Basic:
        def is_card(key: str, card: int) -> sympy.Basic:
            values = (self._hit.control_values[each] for each in left if self._cards[each] == card)
            return sympy.Or(*(sympy.Eq(sympy.Symbol(key), value) for value in values))

        return sympy.Or(*(sympy.And(*map(is_card, keys, hand)) for hand in hands))

    def _readout(self, deal: Deal, dealt: Sequence[int], left: Sequence[int]) -> TableReadout:
        """Lists each string's chance, given its strategy bits, by dealing the cards every way."""
        chances: dict[str, float] = defaultdict(float)
        for hits, draws, card in itertools.product((0, 1), (0, 1), left):
            his = self._bits([*dealt[:2], *[card] * hits])
            for hers, chance in self._her_hands([dealt[2]], set(left) - {card}, draws):
                chances[f"{hits}{draws}{his}{self._bits(hers)}"] += chance / len(left)
        decode = PaperReadout(self._rules, deal).decode
        legal = {bits: end for bits in sorted(chances) if (end := decode(bits))}
        return TableReadout((0, 1), legal, {bits: round(chances[bits], 14) for bits in legal})

    def _her_hands(
        self, hand: list[int], left: set[int], draws: int
    ) -> Iterator[tuple[list[int], float]]:
        values = tuple(self._cards[card] for card in hand)
        if len(hand) > 1 and not (draws and dealer_draws(self._rules, values)):
            yield hand, 1.0
            return
        for card in sorted(left):
            for final, chance in self._her_hands([*hand, card], left - {card}, draws):
                yield final, chance / len(left)

    def _bits(self, hand: Sequence[int]) -> str:
        return "".join("01"[card in hand] for card in range(len(self._cards)))
