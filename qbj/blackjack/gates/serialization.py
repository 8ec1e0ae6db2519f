"""qbj's gates and conditions in Cirq's JSON, and circuits without them."""

import functools

import cirq

from qbj.blackjack.gates.draw import Draw
from qbj.blackjack.gates.paper_conditions import DealerDraws, DrawCondition, NewCard
from qbj.blackjack.gates.paper_hit import ClearCopy, Hit
from qbj.blackjack.gates.rank_hit import RankHit

_GATES = (RankHit, Hit, ClearCopy, Draw)
_TYPES: dict[str, type] = {f"qbj.{kind.__name__}": kind for kind in (*_GATES, DealerDraws, NewCard)}


def json_resolver(cirq_type: str) -> type | None:
    """Lets `cirq.read_json` rebuild qbj's gates and conditions.

    Args:
        cirq_type: The name that an object has in Cirq's JSON.

    Returns:
        Its class, or None if it is not one of qbj's.

    Raises:
        Nothing: an unknown name is left to the next resolver.

    Example:
        >>> import cirq, qbj
        >>> resolvers = [qbj.json_resolver, *cirq.DEFAULT_RESOLVERS]
        >>> cirq.read_json(json_text=cirq.to_json(qbj.Hit(5)), resolvers=resolvers)
        qbj.Hit(5)
    """
    return _TYPES.get(cirq_type)


def with_stock_gates(circuit: cirq.AbstractCircuit) -> cirq.Circuit:
    """Rewrites qbj's gates and conditions just far enough that Cirq alone can read the circuit."""
    moments: list[cirq.Moment] = []
    for moment in circuit:
        moments += cirq.Circuit(map(_stock_operations, moment)) or [moment]
    return cirq.Circuit.from_moments(*moments)


def _stock_operations(op: cirq.Operation) -> cirq.OP_TREE:
    if isinstance(op, cirq.CircuitOperation):
        until = op.repeat_until and _stock_condition(op.repeat_until)
        return op.replace(circuit=with_stock_gates(op.circuit).freeze(), repeat_until=until)
    if op.classical_controls:
        # As a subcircuit, the parts share one copy of the condition.
        parts = cirq.FrozenCircuit(_stock_operations(op.without_classical_controls()))
        conditions = map(_stock_condition, op.classical_controls)
        return cirq.CircuitOperation(parts).with_classical_controls(*conditions)
    return cirq.decompose_once(op) if isinstance(op.gate, _GATES) else op


@functools.lru_cache(maxsize=4)
def _stock_condition(condition: cirq.Condition) -> cirq.Condition:
    if isinstance(condition, DrawCondition):
        return cirq.SympyCondition(condition.to_sympy())
    return condition
