"""The strategy bits that a device reads, for games whose cards are dealt classically."""

import numpy as np

from qbj.blackjack.comparison.game import dealer_parameters
from qbj.blackjack.encodings.rank.compiler import compile_opening
from qbj.blackjack.gates.dealer_move import with_dealer_move
from qbj.blackjack.gates.ewl import round_parameters
from qbj.devices.processors import Processor
from qbj.pipeline.model import DeviceModel
from qbj.readouts.tables import TableReadout

_BITS = TableReadout.from_payoffs(dict.fromkeys(("00", "01", "10", "11"), 0))


class DeviceBits:
    """J, the moves and J† on a processor's model. A single round cannot be mitigated."""

    def __init__(self, processor: Processor, dealer_moves: bool = False) -> None:
        circuit = compile_opening(processor)
        self._model = DeviceModel(with_dealer_move(circuit) if dealer_moves else circuit, processor)

    def chances(
        self, gamma: float, theta: float, moves: np.ndarray, dealer: np.ndarray | None = None
    ) -> np.ndarray:
        """Returns the chances of the bits 00, 01, 10 and 11 after each of some moves."""
        parameters = round_parameters(np.full(len(moves), gamma), np.full(len(moves), theta), moves)
        if dealer is not None:
            parameters |= dealer_parameters(np.broadcast_to(dealer, moves.shape))
        return _BITS._tally_(self._model.observe(parameters, None, [])).shares


def device_bits(processor: Processor, gamma: float, theta: float, moves: np.ndarray) -> np.ndarray:
    return DeviceBits(processor).chances(gamma, theta, moves)
