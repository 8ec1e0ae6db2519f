"""Finds the class behind each kind of game and of readout that records name.

A class is imported only once it is needed, so one game's records load no other game.
"""

import pkgutil

from qbj.pipeline.game import Playable
from qbj.readouts.scoring import ScoringReadout
from qbj.records.lines import Record

_GAMES = {
    "blackjack": "qbj.blackjack.comparison.game:Blackjack",
    "coop": "qbj.blackjack.questions.coop.play:CoopPlay",
    "ewl": "qbj.games.ewl.play:EwlPlay",
    "listed": "qbj.games.listed:ListedGame",
    "nonlocal": "qbj.games.nonlocal_games.matches:NonlocalPlay",
}
_READOUTS = {
    "parity": "qbj.games.nonlocal_games.parity:ParityReadout",
    "shoe": "qbj.blackjack.encodings.shoe.readout:ShoeReadout",
    "table": "qbj.readouts.tables:TableReadout",
}


def game_of(run: Record) -> type[Playable]:
    return pkgutil.resolve_name(_GAMES[run["game_kind"]])


def read_readout(setup: Record) -> ScoringReadout:
    return pkgutil.resolve_name(_READOUTS[setup["readout_kind"]]).from_dict(setup)
