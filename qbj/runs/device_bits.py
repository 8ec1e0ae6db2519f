"""The strategy bits that a device reads, for games whose cards are dealt classically."""

import numpy as np

from qbj.compilers.rounds.compiler import compile_opening
from qbj.devices.processors import Processor
from qbj.encodings.tables import TableReadout
from qbj.gates.ewl import round_parameters
from qbj.runs.model import DeviceModel

_BITS = TableReadout.from_payoffs(dict.fromkeys(("00", "01", "10", "11"), 0))


def device_bits(processor: Processor, gamma: float, theta: float, moves: np.ndarray) -> np.ndarray:
    """Returns the chances of the bits 00, 01, 10 and 11 after each of some moves."""
    angles = np.full(len(moves), gamma), np.full(len(moves), theta)
    model = DeviceModel(compile_opening(processor), processor)
    return _BITS._tally_(model.observe(round_parameters(*angles, moves), None, [])).shares
