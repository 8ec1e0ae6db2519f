"""Quantum blackjack on Cirq.

The names in `__all__` are the public API; every module below this one is private. Each name is
imported when it is first used, so the exact game does not wait for Cirq.
"""

import importlib
from typing import TYPE_CHECKING, Any

from qbj.support.version import VERSION

if TYPE_CHECKING:
    from qbj.api.casino import Action as Action
    from qbj.api.casino import BetSpread as BetSpread
    from qbj.api.casino import CasinoResult as CasinoResult
    from qbj.api.casino import IndexPlay as IndexPlay
    from qbj.api.casino import Player as Player
    from qbj.api.casino import PlayingStrategy as PlayingStrategy
    from qbj.api.casino import play_casino as play_casino
    from qbj.api.chart import Chart as Chart
    from qbj.api.chart import chart as chart
    from qbj.api.circuit import circuit as circuit
    from qbj.api.compare import compare as compare
    from qbj.api.comparison import Comparison as Comparison
    from qbj.api.compile import compile as compile
    from qbj.api.compile_hit import CompiledHit as CompiledHit
    from qbj.api.compile_hit import compile_hit as compile_hit
    from qbj.api.coop import Coop as Coop
    from qbj.api.coop import coop as coop
    from qbj.api.coop_search import CoopSearch as CoopSearch
    from qbj.api.coop_search import search_coop as search_coop
    from qbj.api.decoherence import Decoherence as Decoherence
    from qbj.api.decoherence import decoherence as decoherence
    from qbj.api.equilibrium import Equilibrium as Equilibrium
    from qbj.api.equilibrium import equilibrium as equilibrium
    from qbj.api.ewl_game import EwlGame as EwlGame
    from qbj.api.house_rules import HouseRules as HouseRules
    from qbj.api.house_rules import house_rules as house_rules
    from qbj.api.removal import RemovalEffects as RemovalEffects
    from qbj.api.removal import removal_effects as removal_effects
    from qbj.api.report import Report as Report
    from qbj.api.report import load_records as load_records
    from qbj.api.report import report as report
    from qbj.api.sample import Sample as Sample
    from qbj.api.sample import sample as sample
    from qbj.api.sweep import Sweep as Sweep
    from qbj.api.sweep import sweep as sweep
    from qbj.api.table import Table as Table
    from qbj.api.table import table as table
    from qbj.circuits.encodings import Round as Round
    from qbj.circuits.paper_hit import Hit as Hit
    from qbj.circuits.rank_hit import RankHit as RankHit
    from qbj.circuits.readout import Outcome as Outcome
    from qbj.circuits.readout import Readout as Readout
    from qbj.circuits.serialization import json_resolver as json_resolver
    from qbj.devices.compiler import CompiledRound as CompiledRound
    from qbj.game.deals import Deal as Deal
    from qbj.game.rule_files import load_rules as load_rules
    from qbj.game.rules import Rules as Rules
    from qbj.simulate.sparse import SparseSimulator as SparseSimulator
    from qbj.strategy.symbolic import GAMMA as GAMMA
    from qbj.strategy.symbolic import THETA as THETA
    from qbj.strategy.symbolic import equation_13 as equation_13
    from qbj.support.errors import InputError as InputError
    from qbj.support.progress import show_progress as show_progress

__version__ = VERSION

_EXPORTS = {
    "api.casino": [
        "Action",
        "BetSpread",
        "CasinoResult",
        "IndexPlay",
        "Player",
        "PlayingStrategy",
        "play_casino",
    ],
    "api.chart": ["Chart", "chart"],
    "api.circuit": ["circuit"],
    "api.compare": ["compare"],
    "api.comparison": ["Comparison"],
    "api.compile": ["compile"],
    "api.compile_hit": ["CompiledHit", "compile_hit"],
    "api.coop": ["Coop", "coop"],
    "api.coop_search": ["CoopSearch", "search_coop"],
    "api.decoherence": ["Decoherence", "decoherence"],
    "api.equilibrium": ["Equilibrium", "equilibrium"],
    "api.ewl_game": ["EwlGame"],
    "api.house_rules": ["HouseRules", "house_rules"],
    "api.removal": ["RemovalEffects", "removal_effects"],
    "api.report": ["Report", "load_records", "report"],
    "api.sample": ["Sample", "sample"],
    "api.sweep": ["Sweep", "sweep"],
    "api.table": ["Table", "table"],
    "circuits.encodings": ["Round"],
    "circuits.paper_hit": ["Hit"],
    "circuits.rank_hit": ["RankHit"],
    "circuits.readout": ["Outcome", "Readout"],
    "circuits.serialization": ["json_resolver"],
    "devices.compiler": ["CompiledRound"],
    "game.deals": ["Deal"],
    "game.rule_files": ["load_rules"],
    "game.rules": ["Rules"],
    "simulate.sparse": ["SparseSimulator"],
    "strategy.symbolic": ["GAMMA", "THETA", "equation_13"],
    "support.errors": ["InputError"],
    "support.progress": ["show_progress"],
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names}

__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'qbj' has no attribute {name!r}")
    return getattr(importlib.import_module(f"qbj.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
