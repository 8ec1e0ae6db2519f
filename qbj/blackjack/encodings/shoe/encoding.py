"""The `shoe` encoding: one circuit for all deals, with a Hit for each card of a round."""

import functools
from collections import Counter
from collections.abc import Sequence

import cirq
import numpy as np

from qbj.blackjack.encodings.base import Encoding
from qbj.blackjack.encodings.payoffs import IdealRun, Payoffs
from qbj.blackjack.encodings.round import CompiledRound, Round
from qbj.blackjack.encodings.shoe.compiler import ShoeCircuit, compile_shoe
from qbj.blackjack.encodings.shoe.hands import (
    Registers,
    payoff_values,
    registers_needed,
    run_out_chance,
)
from qbj.blackjack.encodings.shoe.layout import fewest_qubits
from qbj.blackjack.encodings.shoe.readout import ShoeReadout
from qbj.blackjack.encodings.shoe.register import NO_CARD, SPARE, register_width
from qbj.blackjack.encodings.shoe.wiring import Wiring
from qbj.blackjack.exact.deals import Deal
from qbj.blackjack.exact.exhaustion import require_enough_cards
from qbj.blackjack.exact.rules import PRESETS, Rules
from qbj.blackjack.gates.rank_hit import RankHit
from qbj.circuits.measurements import KEY
from qbj.devices.processors import Processor
from qbj.readouts.base import Outcome
from qbj.simulators.responses import Response, ideal_response
from qbj.support.errors import InputError
from qbj.support.points import Parameters


class ShoeEncoding(Encoding):
    """Plays any rules. The chip draws each card from the full shoe; `ShoeReadout` does the rest."""

    name = "shoe"
    _shares_shots_ = True

    def check(self, rules: Rules) -> None:
        require_enough_cards(rules)

    def registers(self, rules: Rules) -> Registers:
        """Returns how many cards each owner can draw."""
        return registers_needed(rules)

    def build(
        self, rules: Rules, deal: Deal, opening: cirq.Circuit, player: cirq.Qid, dealer: cirq.Qid
    ) -> Round:
        readout = self._readout_(rules, deal)
        registers, width = readout.wiring.registers, len(rules.deck).bit_length()
        owners = {f"hit{n + 1}": [player] for n in range(registers.player)}
        owners["hole"] = []
        owners |= {f"draw{n + 1}": [dealer] for n in range(registers.dealer)}
        moments, measured = list(opening), [player, dealer]
        for name, owner in owners.items():
            cards = cirq.NamedQubit.range(width, prefix=f"{name}_")
            moments.append(cirq.Moment(RankHit({"1" * len(owner): rules.shoe}).on(*owner, *cards)))
            measured += cards
        return Round(cirq.Circuit.from_moments(*moments, cirq.measure(measured, key=KEY)), readout)

    def _summary_(self, rules: Rules) -> dict[str, float]:
        return {"run_out": run_out_chance(rules, self.registers(rules))}

    def _readout_(self, rules: Rules, deal: Deal) -> ShoeReadout:
        return ShoeReadout(rules, deal, _logical_wiring(rules, self.registers(rules)))

    def _compile_(
        self, rules: Rules, deals: Sequence[Deal], processor: Processor
    ) -> list[CompiledRound]:
        registers = self.registers(rules)
        compiled = compile_shoe(rules.shoe, registers, processor)
        if compiled is None:
            raise _too_small(rules, registers, processor)
        wiring = Wiring(registers, compiled.values, compiled.hole_values)
        return [
            CompiledRound(compiled.circuit, ShoeReadout(rules, deal, wiring), processor.name)
            for deal in deals
        ]

    def _ideal_runs_(
        self, rules: Rules, deals: Sequence[Deal], shots: int | None
    ) -> list[IdealRun]:
        response = ideal_response(self._round_(rules, deals[0]).circuit)
        return [functools.partial(_run, response, self._readout_(rules, deal)) for deal in deals]

    def _sample_(
        self, rules: Rules, deal: Deal, parameters: Parameters, shots: int, rng: np.random.Generator
    ) -> Counter[Outcome]:
        exact = ideal_response(self._round_(rules, deal).circuit).distribution(parameters)
        return self._readout_(rules, deal)._rounds_(exact, shots, rng)


@functools.lru_cache(maxsize=16)
def _logical_wiring(rules: Rules, registers: Registers) -> Wiring:
    """`RankHit` writes a card's value in binary."""
    codes = range(1, 2 ** len(rules.deck).bit_length())
    cards = [card if any(rules.shoe[card - 1 : card]) else SPARE for card in codes]
    return Wiring(registers, (NO_CARD, *cards), (SPARE, *cards))


def _run(
    response: Response,
    readout: ShoeReadout,
    parameters: Parameters,
    shots: int | None,
    rng: np.random.Generator,
) -> Payoffs:
    """An `IdealRun` whose shots are rounds: those that use a card that is gone are tried again."""
    shares = readout._payoff_shares_(response.distribution(parameters))
    if shots is not None:
        shares = rng.multinomial(shots, shares) / shots
    return Payoffs(payoff_values(readout.rules), shares)


def _too_small(rules: Rules, registers: Registers, processor: Processor) -> InputError:
    """Says what the round needs, and tries smaller ones to say what would fit."""
    width, room = register_width(rules.shoe), len(processor.graph)
    needed = fewest_qubits(width, registers)
    problem = (
        f"The shoe encoding needs at least {needed} qubits for these rules, to draw the hole card, "
        f"{registers.player} for the player and {registers.dealer} for the dealer. "
        f"{processor.name} has {room} connected ones"
        + (", but no place was found on its couplers." if room >= needed else ".")
    )

    def with_hits(hits: int) -> ShoeCircuit | None:
        return compile_shoe(rules.shoe, registers._replace(player=hits), processor)

    options = []
    if registers.player > 1 and (smallest := with_hits(1)):
        most = next(hits for hits in reversed(range(1, registers.player)) if with_hits(hits))
        limit = f"; up to max_hits={most} does" if most > 1 else ""
        qubits = len(smallest.circuit.all_qubits())
        options.append(f"--set max_hits=1 fits, in {qubits} qubits{limit}.")
    else:
        if registers.player > 1:
            one_hit = fewest_qubits(width, registers._replace(player=1))
            options.append(f"Even max_hits=1, with at least {one_hit}, does not fit.")
        toy = PRESETS["snackjack"]
        if compile_shoe(toy.shoe, registers_needed(toy), processor):
            options.append("--rules snackjack fits.")
    return InputError(" ".join([problem, *options, "--encoding strategy needs only 2 qubits."]))
