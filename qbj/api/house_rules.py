"""`qbj house-rules`: what a casino can do about a quantum player."""

import dataclasses
import functools
import math
from typing import Any

from qbj.api.dealer_moves import DealerMoves, read_dealer_moves
from qbj.api.equilibrium import Equilibrium, Mix, equilibrium
from qbj.api.results import Tabular
from qbj.api.table import table
from qbj.blackjack.payoffs import payoffs
from qbj.blackjack.rule_files import RulesLike, load_rules
from qbj.blackjack.rules import Rules
from qbj.support.angles import Angle, parse_angle
from qbj.support.documents import as_rows
from qbj.theory.break_even import largest_safe_gamma
from qbj.theory.equilibrium import DEALER_SEES
from qbj.theory.policy import move_set
from qbj.theory.su2 import TIE

_DEALER_SETS = ("I,Z", "I,X,Y,Z")


@dataclasses.dataclass(frozen=True)
class HouseRule:
    """One thing that the house could do, against the best player of I, X, Y and Z.

    Attributes:
        rule: `none`, `limit gamma` or `dealer moves`.
        value: The player's expectation under it.
        simulated: The same on Cirq's circuits, if asked for.
        house_wins: Whether that is negative. At the limit on γ, the game is only fair.
        dealer: The dealer's mix for each thing that she may see.
    """

    rule: str
    gamma: float
    dealer_moves: tuple[str, ...]
    dealer_sees: str
    value: float
    simulated: float | None
    house_wins: bool
    dealer: tuple[Mix, ...]


@dataclasses.dataclass(frozen=True)
class HouseRules(Tabular):
    """The house's options at one θ.

    Attributes:
        classical: The player's expectation in the classical game.
        max_gamma: The largest γ that the house can allow: past it, a player of I, X, Y and Z has
            the edge. It is π/2 if he never has, and None if he has even in the classical game.
        max_gamma_su2: The same for a player who may make any one-qubit move.
        options: No new rule, the limit on γ if there is one, and each kind of moving dealer.
    """

    rules: Rules
    gamma: float
    theta: float
    classical: float
    max_gamma: float | None
    max_gamma_su2: float | None
    options: tuple[HouseRule, ...]

    def _rows(self) -> list[dict[str, Any]]:
        return [
            row | {"dealer": "; ".join(f"{mix.cards}: {mix}" for mix in option.dealer)}
            for row, option in zip(as_rows(self.options), self.options, strict=True)
        ]


def house_rules(
    rules: RulesLike = "snackjack",
    *,
    gamma: Angle = math.pi / 2,
    theta: Angle = math.pi / 2,
    dealer_moves: DealerMoves | None = None,
    simulate: bool = False,
) -> HouseRules:
    """Finds the largest γ that the house can allow, and the dealer's mixes that restore its edge.

    Args:
        rules: A preset's name, a TOML file or a `Rules`.
        gamma: The entanglement at which the dealer fights back.
        theta: The game parameter.
        dealer_moves: Her moves, as `equilibrium` takes them. By default {I, Z} and {I, X, Y, Z}
            are both tried.
        simulate: Whether to value each option on Cirq's circuits as well.
    """
    rules, gamma, theta = (
        load_rules(rules),
        parse_angle(gamma, "gamma"),
        parse_angle(theta, "theta"),
    )
    sets = [*map(read_dealer_moves, _DEALER_SETS if dealer_moves is None else [dealer_moves])]
    limit, limit_su2 = (
        largest_safe_gamma(payoffs(rules), theta, move_set(name)) for name in ("pauli", "su2")
    )
    solve = functools.partial(equilibrium, rules, gamma=gamma, theta=theta, simulate=simulate)
    passive = functools.partial(solve, dealer_moves="I", dealer_sees="nothing")
    options = [_option("none", passive())]
    if limit is not None and limit < math.pi / 2:
        options.append(_option("limit gamma", passive(gamma=limit)))
    options += [
        _option("dealer moves", solve(dealer_moves=moves, dealer_sees=sees))
        for moves in sets
        for sees in DEALER_SEES
    ]
    classical = table(rules, moves="classical").expectation
    return HouseRules(rules, gamma, theta, classical, limit, limit_su2, tuple(options))


def _option(rule: str, game: Equilibrium) -> HouseRule:
    return HouseRule(
        rule=rule,
        gamma=game.gamma,
        dealer_moves=game.dealer_moves,
        dealer_sees=game.dealer_sees,
        value=game.value,
        simulated=game.simulated,
        house_wins=game.value < -TIE,
        dealer=game.dealer,
    )
