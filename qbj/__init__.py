"""Quantum blackjack on Cirq.

The names in `__all__` are the public API; every module below this one is private. Each name is
imported when it is first used, so the exact game does not wait for Cirq.
"""

import importlib
from typing import TYPE_CHECKING, Any

from qbj.support.version import VERSION

if TYPE_CHECKING:
    from qbj.api.circuit import circuit as circuit
    from qbj.api.compare import Comparison as Comparison
    from qbj.api.compare import compare as compare
    from qbj.api.compile import compile as compile
    from qbj.api.sample import Sample as Sample
    from qbj.api.sample import sample as sample
    from qbj.api.sweep import Sweep as Sweep
    from qbj.api.sweep import sweep as sweep
    from qbj.api.table import Table as Table
    from qbj.api.table import table as table
    from qbj.circuits.encodings import Round as Round
    from qbj.circuits.rank_hit import RankHit as RankHit
    from qbj.circuits.readout import Outcome as Outcome
    from qbj.circuits.readout import Readout as Readout
    from qbj.circuits.serialization import json_resolver as json_resolver
    from qbj.devices.compiler import CompiledRound as CompiledRound
    from qbj.game.deals import Deal as Deal
    from qbj.game.rule_files import load_rules as load_rules
    from qbj.game.rules import Rules as Rules
    from qbj.strategy.symbolic import GAMMA as GAMMA
    from qbj.strategy.symbolic import THETA as THETA
    from qbj.strategy.symbolic import equation_13 as equation_13
    from qbj.support.errors import InputError as InputError
    from qbj.support.progress import show_progress as show_progress

__version__ = VERSION

_EXPORTS = {
    "api.circuit": ["circuit"],
    "api.compare": ["Comparison", "compare"],
    "api.compile": ["compile"],
    "api.sample": ["Sample", "sample"],
    "api.sweep": ["Sweep", "sweep"],
    "api.table": ["Table", "table"],
    "circuits.encodings": ["Round"],
    "circuits.rank_hit": ["RankHit"],
    "circuits.readout": ["Outcome", "Readout"],
    "circuits.serialization": ["json_resolver"],
    "devices.compiler": ["CompiledRound"],
    "game.deals": ["Deal"],
    "game.rule_files": ["load_rules"],
    "game.rules": ["Rules"],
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
