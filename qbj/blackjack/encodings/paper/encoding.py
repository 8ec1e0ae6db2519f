"""The `paper` encoding. Its rounds measure during play, so they run on the sparse simulator."""

import functools
from collections import Counter
from collections.abc import Mapping, Sequence

import cirq
import numpy as np

from qbj.blackjack.encodings.base import Encoding
from qbj.blackjack.encodings.paper.circuit import PaperReadout, paper_cards, paper_circuit
from qbj.blackjack.encodings.paper.native_round import NativeRounds
from qbj.blackjack.encodings.payoffs import IdealRun, Payoffs
from qbj.blackjack.encodings.round import CompiledRound, Round
from qbj.blackjack.encodings.strategy import StrategyEncoding
from qbj.blackjack.exact.deals import Deal
from qbj.blackjack.exact.endings import require_paper_round
from qbj.blackjack.exact.payoffs import STRATEGY_BITS
from qbj.blackjack.exact.rules import Rules
from qbj.blackjack.gates.ewl import DEALER, PLAYER
from qbj.devices.processors import Processor
from qbj.readouts.base import Outcome
from qbj.simulators.responses import Response, ideal_response
from qbj.simulators.sparse.simulator import SparseSimulator
from qbj.support.errors import InputError
from qbj.support.points import Parameters, resolvers
from qbj.support.progress import progress_bar, track

MAX_PAPER_ROUNDS = 10**8

# A run keeps every measurement of every round, so long runs are made in parts.
_ROUNDS_AT_ONCE = 50_000


class PaperEncoding(Encoding):
    """The paper's own circuit: a qubit for each card, and draws that are measured and retried."""

    name = "paper"

    def check(self, rules: Rules) -> None:
        require_paper_round(rules, self.name)
        paper_cards(rules)

    def build(
        self, rules: Rules, deal: Deal, opening: cirq.Circuit, player: cirq.Qid, dealer: cirq.Qid
    ) -> Round:
        return Round(paper_circuit(rules, deal, opening), PaperReadout(rules, deal))

    def _round_(self, rules: Rules, deal: Deal, opening: cirq.Circuit | None = None) -> Round:
        opening = self._opening_.unfreeze() if opening is None else opening
        return self.build(rules, deal, opening, PLAYER, DEALER)

    def _compile_(
        self, rules: Rules, deals: Sequence[Deal], processor: Processor
    ) -> list[CompiledRound]:
        return list(map(NativeRounds(rules, processor).of, track(deals, "Compiling")))

    def _ideal_runs_(
        self, rules: Rules, deals: Sequence[Deal], shots: int | None
    ) -> list[IdealRun]:
        if shots is None:
            raise InputError(
                "The paper encoding measures during play, so it has no final amplitudes to read. "
                "Give --shots, such as 1000, or use --encoding rank."
            )
        _check_rounds(shots)
        bits = StrategyEncoding()._round_(rules, deals[0], self._opening_.unfreeze())
        opening = ideal_response(bits.circuit)
        return [functools.partial(self._run, rules, deal, opening) for deal in deals]

    def _sample_(
        self, rules: Rules, deal: Deal, parameters: Parameters, shots: int, rng: np.random.Generator
    ) -> Counter[Outcome]:
        return _play_rounds(self._round_(rules, deal), resolvers(parameters)[0], shots, rng)

    def _run(
        self,
        rules: Rules,
        deal: Deal,
        opening: Response,
        parameters: Parameters,
        shots: int | None,
        rng: np.random.Generator,
    ) -> Payoffs:
        """Plays a deal's rounds for many points.

        After J† the strategy bits are only controls, so they may as well be measured there. The
        rounds of all points with the same bits are then one run, and each goes to one point.
        """
        assert shots is not None
        exact = opening.distribution(parameters)
        measured = list(exact.sampled(shots, [rng] * len(exact.shots)).weights())
        values, paid = [], []
        for bits in STRATEGY_BITS:
            counts = np.array([point.get(bits, 0) for point in measured], dtype=int)
            if not counts.any():
                continue
            ones = [qubit for qubit, bit in zip((PLAYER, DEALER), bits, strict=True) if bit == "1"]
            round_ = self._round_(rules, deal, cirq.Circuit(cirq.X.on_each(ones)))
            outcomes = _play_rounds(round_, {}, int(counts.sum()), rng)
            payoffs, which = np.unique([end.payoff for end in outcomes], return_inverse=True)
            pool = np.bincount(which, list(outcomes.values())).astype(np.int64)
            rounds = np.zeros((len(measured), len(payoffs)), dtype=np.int64)
            for point in np.flatnonzero(counts):
                rounds[point] = rng.multivariate_hypergeometric(pool, counts[point])
                pool -= rounds[point]
            values.append(payoffs)
            paid.append(rounds)
        return Payoffs(np.hstack(values), np.hstack(paid) / shots)


def _check_rounds(rounds: int) -> None:
    if rounds > MAX_PAPER_ROUNDS:
        raise InputError(
            f"These shots make {rounds:,} rounds in all. The paper encoding simulates each one, "
            f"and plays at most {MAX_PAPER_ROUNDS:,}. Lower --shots, or use another encoding."
        )


def _play_rounds(
    round_: Round, point: Mapping[str, float], rounds: int, rng: np.random.Generator
) -> Counter[Outcome]:
    """Runs a round's circuit, and counts how it ends."""
    _check_rounds(rounds)
    simulator = SparseSimulator(seed=rng)
    outcomes: Counter[Outcome] = Counter()
    with progress_bar("Playing", rounds) as advance:
        for start in range(0, rounds, _ROUNDS_AT_ONCE):
            size = min(_ROUNDS_AT_ONCE, rounds - start)
            result = simulator.run(round_.circuit, dict(point), size)
            for outcome, count in round_.readout.outcomes(result).items():
                assert outcome is not None, "Without noise, every shot is legal."
                outcomes[outcome] += count
            advance(size)
    return outcomes
