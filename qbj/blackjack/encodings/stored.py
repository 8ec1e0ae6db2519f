"""Rebuilds a readout from its record."""

from collections.abc import Mapping
from typing import Any

from qbj.blackjack.encodings.shoe.readout import ShoeReadout
from qbj.games.nonlocal_games.parity import ParityReadout
from qbj.readouts.scoring import ScoringReadout
from qbj.readouts.tables import TableReadout


def read_readout(fields: Mapping[str, Any]) -> ScoringReadout:
    """Reads what a readout's `to_dict` returned, among the other fields of a setup's record."""
    if "draws" in fields:
        return ShoeReadout.from_dict(fields)
    if "parity" in fields:
        return ParityReadout.from_dict(fields)
    return TableReadout.from_dict(fields)
