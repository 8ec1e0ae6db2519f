"""`qbj table`: exact payoffs and best moves. With the paper's J, it imports no Cirq."""

import dataclasses
import math
from collections.abc import Mapping
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from qbj.blackjack.exact.best_play import BestPlay, solve_deals, whole_round
from qbj.blackjack.exact.deals import Deal, DealLike, deal_cases, parse_deal
from qbj.blackjack.exact.payoffs import Value
from qbj.blackjack.exact.protocol import START
from qbj.blackjack.exact.rule_files import RulesLike, load_rules
from qbj.blackjack.exact.rules import Hand, Rules
from qbj.reports.results import Tabular
from qbj.support.angles import Angle, parse_angle
from qbj.theory.ewl import Protocol
from qbj.theory.moves import as_unitary, check_move_set

if TYPE_CHECKING:
    import cirq

    from qbj.blackjack.gates.entangler import EntanglerLike


@dataclasses.dataclass(frozen=True)
class TableRow:
    """One deal. Payoffs are fractions for small decks, and None for an action not allowed.

    With a peek, they are conditional on the dealer having no natural. An early surrender loses half
    before the peek, and is given as the payoff after it that is worth the same.

    Attributes:
        cases: The number of ways to deal it.
        weight: Its probability.
        stand: The payoff of the bits 01.
        hit: The payoff of the bits 11.
        e00: The payoff if the player stands and the dealer draws nothing.
        e10: The payoff if the player hits and the dealer draws nothing.
        best: Every tied best move, or the classical action that beats them all. `su2`
            stands for a move that beats I, X, Y and Z.
        value: The payoff of `best`.
        move: The quantum round's best move, as (a, b, c, d) in a·I + i(b·X + c·Y + d·Z). Every
            function with a `strategy` argument takes it.
    """

    player: Hand
    up: int
    cases: int
    weight: Fraction
    stand: Value
    hit: Value
    e00: Value
    e10: Value
    double: Value | None
    split: Value | None
    surrender: Value | None
    best: tuple[str, ...]
    value: Value
    move: tuple[float, ...]

    @property
    def gate(self) -> "cirq.Gate":
        """`move` as a Cirq gate, up to a phase."""
        from qbj.games.moves import move_gate

        return move_gate(as_unitary(self.move))


@dataclasses.dataclass(frozen=True)
class Table(Tabular):
    """The exact game at one (γ, θ).

    Attributes:
        expectation: The whole round's expectation, over all deals even if one was asked for.
        exact: The same as a fraction, where it is known to be one.
        entangler: The name of J.
        keeps_classical_game: Whether I still stands and X still hits under this J.
    """

    rules: Rules
    gamma: float
    theta: float
    moves: str
    expectation: float
    exact: Fraction | None
    deals: tuple[TableRow, ...]
    entangler: str = "paper"
    keeps_classical_game: bool = True

    _table = "deals"

    def _document(self) -> dict[str, Any]:
        return super()._document() | {"exact": None if self.exact is None else str(self.exact)}


def table(
    rules: RulesLike = "snackjack",
    *,
    gamma: Angle = math.pi / 2,
    theta: Angle = math.pi / 2,
    moves: str = "pauli",
    deal: DealLike | None = None,
    entangler: "EntanglerLike" = "paper",
    params: "cirq.Sweepable" = None,
) -> Table:
    """Computes every deal's exact payoffs and best moves: the paper's Tables 2 and 3.

    Args:
        rules: A preset's name, a TOML file or a `Rules`.
        gamma: The entangling intensity, in radians or as text such as `"pi/4"`.
        theta: The game parameter.
        moves: The player's moves: `classical` (I and X), `pauli` (I, X, Y and Z) or `su2` (every
            one-qubit move).
        deal: List only this deal, such as `"2,3 v A"`.
        entangler: J: `paper`, `iswap`, a two-qubit gate, or a circuit on two qubits with the
            player's first. It may hold any symbols.
        params: The values of its other symbols, such as `{"t": 0.5}`.

    Returns:
        A row for each deal, and the whole round's expectation.

    Raises:
        InputError: If an argument cannot be read, or the rules are too large to solve.

    Example:
        >>> print(qbj.table(gamma="pi/4").exact)
        1/56
        >>> qbj.table(deal="3,3 v 2").deals[0].best
        ('Y',)
    """
    rules, moves = load_rules(rules), check_move_set(moves)
    gamma, theta = parse_angle(gamma, "gamma"), parse_angle(theta, "theta")
    wanted = None if deal is None else parse_deal(rules, deal)
    name, keeps, protocol = "paper", True, None
    if params is not None or not (isinstance(entangler, str) and entangler == name):
        from qbj.blackjack.comparison.points import one_point
        from qbj.blackjack.gates.entangler import PAPER, read_entangler

        own = read_entangler(entangler)
        point = one_point(gamma, theta, params, own.symbols)
        gamma, theta = point["gamma"].item(), point["theta"].item()
        name, keeps = own.name, own.keeps_classical_game(point)
        protocol = None if own is PAPER else Protocol(own.unitaries(point)[0], START)
    solved, cases = solve_deals(rules, gamma, theta, moves, protocol), deal_cases(rules)
    total = whole_round(solved)
    exact = total if isinstance(total, Fraction) else None
    rows = (_row(play, cases) for play in solved if wanted in (None, play.row.deal))
    return Table(rules, gamma, theta, moves, float(total), exact, tuple(rows), name, keeps)


def _row(play: BestPlay, cases: Mapping[Deal, int]) -> TableRow:
    source = play.row
    return TableRow(
        player=source.deal.player,
        up=source.deal.up,
        cases=cases[source.deal],
        weight=source.weight,
        stand=source.stand,
        hit=source.hit,
        e00=source.e00,
        e10=source.e10,
        double=source.double,
        split=source.split,
        surrender=source.surrender,
        best=play.best,
        value=play.value,
        move=play.move,
    )
