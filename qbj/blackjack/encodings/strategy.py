"""The `strategy` encoding: the two strategy qubits alone, each pair of bits worth its mean."""

import functools
from collections import Counter
from collections.abc import Sequence

import cirq
import numpy as np

from qbj.blackjack.encodings.base import Encoding, run_ideally
from qbj.blackjack.encodings.payoffs import IdealRun
from qbj.blackjack.encodings.rank.compiler import compile_opening
from qbj.blackjack.encodings.round import CompiledRound, Round
from qbj.blackjack.exact.cards import settle
from qbj.blackjack.exact.dealing import deal_out
from qbj.blackjack.exact.deals import Deal
from qbj.blackjack.exact.payoffs import STRATEGY_BITS, deal_payoffs
from qbj.blackjack.exact.rules import Rules
from qbj.circuits.measurements import KEY
from qbj.devices.processors import Processor
from qbj.readouts.base import Outcome
from qbj.readouts.tables import TableReadout
from qbj.simulators.responses import ideal_response
from qbj.support.points import Parameters


class StrategyEncoding(Encoding):
    """Plays any rules. Every deal has the same circuit, and a readout of its own."""

    name = "strategy"

    def build(
        self, rules: Rules, deal: Deal, opening: cirq.Circuit, player: cirq.Qid, dealer: cirq.Qid
    ) -> Round:
        circuit = opening + cirq.Moment(cirq.measure(player, dealer, key=KEY))
        return Round(circuit, self._readout_(rules, deal))

    def _readout_(self, rules: Rules, deal: Deal) -> TableReadout:
        values = map(float, deal_payoffs(rules, deal).by_bits)
        return TableReadout.from_payoffs(dict(zip(STRATEGY_BITS, values, strict=True)))

    def _compile_(
        self, rules: Rules, deals: Sequence[Deal], processor: Processor
    ) -> list[CompiledRound]:
        circuit = compile_opening(processor)
        return [CompiledRound(circuit, self._readout_(rules, d), processor.name) for d in deals]

    def _ideal_runs_(
        self, rules: Rules, deals: Sequence[Deal], shots: int | None
    ) -> list[IdealRun]:
        response = ideal_response(self._round_(rules, deals[0]).circuit)
        return [functools.partial(run_ideally, response, self._readout_(rules, d)) for d in deals]

    def _sample_(
        self, rules: Rules, deal: Deal, parameters: Parameters, shots: int, rng: np.random.Generator
    ) -> Counter[Outcome]:
        """Deals the cards classically, once the bits are measured."""
        outcomes: Counter[Outcome] = Counter()
        for measured, count in super()._sample_(rules, deal, parameters, shots, rng).items():
            bits = measured.strategy_bits
            for hands, rounds in deal_out(rules, deal, bits, count, rng).items():
                outcomes[Outcome(bits, *hands, float(settle(rules, *hands)))] += rounds
        return outcomes
