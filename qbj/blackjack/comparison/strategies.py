"""The player's strategy: for each deal, a move or a way to pick one."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

import cirq
import numpy as np

from qbj.blackjack.exact.deals import Deal, parse_deal
from qbj.blackjack.exact.policy import Candidates, move_set
from qbj.blackjack.exact.rules import Rules
from qbj.circuits.symbolic import gate_unitaries
from qbj.devices.names import ADDRESS, describe_gate
from qbj.games.moves import move_gate, move_matrix
from qbj.support.errors import InputError, choice, shown
from qbj.support.hashing import content_id
from qbj.support.points import Parameters
from qbj.theory.moves import ANY_MOVE, NAMED_MOVES, MoveLike, move_name

StrategyLike: TypeAlias = MoveLike | Mapping[Any, MoveLike] | Callable[[Deal], MoveLike]
"""`best`, `su2`, one move, or a mapping or a function from deal to any of these."""

BEST = "best"
ADAPTED = "adapted"


@dataclasses.dataclass(frozen=True, eq=False)
class Choice:
    """How one deal's move is chosen.

    Attributes:
        name: What titles call it.
        moves: The moves to take the best of, or one gate with symbols.
    """

    name: str
    moves: Candidates | cirq.Gate

    @property
    def symbols(self) -> frozenset[str]:
        is_gate = isinstance(self.moves, cirq.Gate)
        return frozenset(cirq.parameter_names(self.moves) if is_gate else ())

    @property
    def fingerprint(self) -> object:
        """JSON that differs for choices that differ; a name rounds a move's numbers."""
        if self.name in (BEST, ANY_MOVE, *NAMED_MOVES):
            return self.name
        if isinstance(self.moves, cirq.Gate) and ADDRESS not in repr(self.moves):
            return repr(self.moves)
        # Any other gate is known by its matrix, with each symbol at a value that its name picks.
        values = {name: np.array([int(content_id(name), 16) / 2**128]) for name in self.symbols}
        matrices = np.array(self.candidates(values), dtype=complex)
        return (matrices.view(float).round(12) + 0.0).tolist()

    def candidates(self, parameters: Parameters) -> Candidates:
        if isinstance(self.moves, cirq.Gate):
            return [gate_unitaries(self.moves, parameters)]
        return self.moves


@dataclasses.dataclass(frozen=True, eq=False)
class Strategy:
    """A choice for each deal. Deals that are played alike share one `Choice`."""

    name: str
    choices: Mapping[Deal, Choice]

    @property
    def symbols(self) -> frozenset[str]:
        return frozenset().union(*(each.symbols for each in set(self.choices.values())))

    @property
    def id(self) -> str | None:
        """A hash of the moves, where the name alone does not say what they are."""
        if self.name in (BEST, ADAPTED, ANY_MOVE, *NAMED_MOVES):
            return None
        prints = {each: each.fingerprint for each in set(self.choices.values())}
        return content_id([prints[each] for each in self.choices.values()])


def read_strategy(strategy: StrategyLike, rules: Rules, deals: Sequence[Deal]) -> Strategy:
    """Reads the `strategy` argument, for the deals that will be played."""
    if isinstance(strategy, Mapping):
        moves = _looked_up(strategy, rules, deals)
    elif callable(strategy) and not isinstance(strategy, cirq.Gate):
        moves = [strategy(deal) for deal in deals]
    else:
        only = read_choice(strategy)
        return Strategy(only.name, dict.fromkeys(deals, only))
    shared: dict[str, Choice] = {}
    choices = {}
    for deal, move in zip(deals, moves, strict=True):
        try:
            found = read_choice(move)
        except InputError as error:
            raise InputError(f'The strategy for "{deal}": {error}') from None
        choices[deal] = shared.setdefault(str(found.fingerprint), found)
    return Strategy("by deal", choices)


def read_choice(move: MoveLike) -> Choice:
    if isinstance(move, str) and move.strip().lower() == ADAPTED:
        raise InputError(
            "The strategy adapted picks each move by a device's noise, so only compare takes it, "
            "and for all deals at once. Use best."
        )
    if isinstance(move, str) and "," not in move:
        name = choice("move", move, [*NAMED_MOVES, BEST, ANY_MOVE])
        if name in NAMED_MOVES:
            return Choice(name, [NAMED_MOVES[name]])
        return Choice(name, move_set("pauli" if name == BEST else name))
    gate = move.gate if isinstance(move, cirq.Operation) else move
    if isinstance(gate, cirq.Gate) and cirq.is_parameterized(gate):
        move_matrix(cirq.resolve_parameters(gate, dict.fromkeys(cirq.parameter_names(gate), 0.5)))
        return Choice(describe_gate(gate), gate)
    matrix = move_matrix(move)
    text = move.strip() if isinstance(move, str) else str(move_gate(matrix))
    return Choice(text if text == move_name(matrix) else text.lower(), [matrix])


def read_dealer_move(move: MoveLike) -> Choice:
    """Reads one move; she has no `best`."""
    if isinstance(move, str) and "," not in move:
        move = choice("dealer's move", move, NAMED_MOVES)
    return read_choice(move)


def _looked_up(moves: Mapping[Any, MoveLike], rules: Rules, deals: Sequence[Deal]) -> list[Any]:
    by_deal: dict[Deal, MoveLike] = {}
    for key, move in moves.items():
        deal = parse_deal(rules, key)
        if deal in by_deal:
            raise InputError(f'The strategy names "{deal}" twice, the second time as {shown(key)}.')
        by_deal[deal] = move
    missing = [deal for deal in deals if deal not in by_deal]
    if missing and not hasattr(moves, "__missing__"):
        raise InputError(
            f'The strategy has no move for "{missing[0]}"; {len(missing):,} of {len(deals):,} '
            'deals lack one. For the best move there, pass defaultdict(lambda: "best", moves).'
        )
    return [by_deal[deal] if deal in by_deal else moves[deal] for deal in deals]
