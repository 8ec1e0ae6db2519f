"""qbj's gates in Cirq's JSON, and circuits without them."""

import cirq

from qbj.circuits.rank_hit import RankHit

_GATES: dict[str, type[cirq.Gate]] = {"qbj.RankHit": RankHit}


def json_resolver(cirq_type: str) -> type[cirq.Gate] | None:
    """Lets `cirq.read_json` rebuild qbj's gates.

    Pass `resolvers=[qbj.json_resolver, *cirq.DEFAULT_RESOLVERS]`.
    """
    return _GATES.get(cirq_type)


def with_stock_gates(circuit: cirq.Circuit) -> cirq.Circuit:
    """Decomposes qbj's gates just far enough that Cirq alone can read the circuit."""

    def expand(op: cirq.Operation, _: int) -> cirq.OP_TREE:
        return cirq.decompose_once(op) if isinstance(op.gate, tuple(_GATES.values())) else op

    return cirq.map_operations_and_unroll(circuit, expand).unfreeze(copy=False)
