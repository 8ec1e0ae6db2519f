"""`qbj house-rules`: what a casino can do about a quantum player."""

import dataclasses
import math
from typing import Any

from qbj.api.dealer_moves import DealerMoves, read_dealer_moves
from qbj.blackjack.exact.best_play import classical_expectation
from qbj.blackjack.exact.break_even import largest_safe_gamma
from qbj.blackjack.exact.payoffs import payoffs
from qbj.blackjack.exact.policy import move_set
from qbj.blackjack.exact.rule_files import RulesLike, load_rules
from qbj.blackjack.exact.rules import Rules
from qbj.blackjack.questions.house_rules import HouseRule, house_options
from qbj.reports.results import Tabular
from qbj.support.angles import Angle, parse_angle
from qbj.support.documents import as_rows
from qbj.support.errors import truth

_DEALER_SETS = ("I,Z", "I,X,Y,Z")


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

    Returns:
        The limits on γ, and the player's expectation under each option.

    Raises:
        InputError: If an argument cannot be read, or a dealer's move is not unitary.

    Example:
        >>> round(qbj.house_rules(dealer_moves="I,Z").max_gamma, 3)
        0.651
    """
    rules = load_rules(rules)
    gamma, theta = parse_angle(gamma, "gamma"), parse_angle(theta, "theta")
    simulate = truth("simulate", simulate)
    sets = [*map(read_dealer_moves, _DEALER_SETS if dealer_moves is None else [dealer_moves])]
    rows = payoffs(rules)
    limit, limit_su2 = (
        largest_safe_gamma(rows, theta, move_set(name)) for name in ("pauli", "su2")
    )
    options = house_options(rows, gamma, theta, limit, sets, simulate)
    return HouseRules(rules, gamma, theta, classical_expectation(rules), limit, limit_su2, options)
