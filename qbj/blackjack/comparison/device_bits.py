"""The strategy bits that a device reads, for games whose cards are dealt classically."""

import dataclasses
from collections.abc import Iterator, Sequence
from typing import Any

import cirq
import numpy as np

from qbj.blackjack.comparison.game import dealer_parameters
from qbj.blackjack.encodings.rank.compiler import compile_opening
from qbj.blackjack.gates.dealer_move import with_dealer_move
from qbj.blackjack.gates.ewl import round_parameters
from qbj.devices.processors import Processor
from qbj.pipeline.analysis import CaseFigures
from qbj.pipeline.game import Playable, Term
from qbj.pipeline.options import RunOptions
from qbj.pipeline.wiring import open_pipeline
from qbj.readouts.scoring import ScoringReadout
from qbj.readouts.tables import TableReadout
from qbj.support.points import Points

_BITS = TableReadout.from_payoffs(dict.fromkeys(("00", "01", "10", "11"), 0))


@dataclasses.dataclass(frozen=True)
class _Opening(Playable):
    """J, the moves and J† as one case, whose points are the values of its circuit's symbols."""

    kind = "opening"
    is_scored = False

    dealer_moves: bool

    def compile(self, processor: Processor) -> list[tuple[cirq.Circuit, ScoringReadout]]:
        circuit = compile_opening(processor)
        return [(with_dealer_move(circuit) if self.dealer_moves else circuit, _BITS)]

    def terms(self, points: Points) -> Iterator[Term]:
        none = np.zeros(len(points))
        yield Term(points.columns, none + 1, none, none, np.zeros((len(points), 4)))

    def identities(self, readouts: Sequence[ScoringReadout]) -> list[dict[str, Any]]:
        return [{}]

    def summary(self, two_qubit_gates: Sequence[int]) -> dict[str, Any]:
        return {}


class DeviceBits:
    """The opening on a processor's model. A single round cannot be mitigated."""

    def __init__(self, options: RunOptions, dealer_moves: bool = False) -> None:
        with open_pipeline(options) as pipeline:  # A model in this process holds nothing open.
            self._run = pipeline.plan(_Opening(dealer_moves), Points.of({}))
        self.device, self.noise = self._run.summary["device"], self._run.summary["noise"]

    def chances(
        self, gamma: float, theta: float, moves: np.ndarray, dealer: np.ndarray | None = None
    ) -> np.ndarray:
        """Returns the chances of the bits 00, 01, 10 and 11 after each of some moves."""
        parameters = round_parameters(np.full(len(moves), gamma), np.full(len(moves), theta), moves)
        if dealer is not None:
            parameters |= dealer_parameters(np.broadcast_to(dealer, moves.shape))
        return self._run.figures(Points.of(parameters), _shares).cases["shares"][:, 0]


def _shares(case: CaseFigures) -> dict[str, np.ndarray]:
    return {"shares": _BITS._tally_(case.measured).shares}
