import cirq
import numpy as np
import pytest

import qbj

GATE = qbj.RankHit({"10": [1, 0, 3], "11": [2, 2, 1]})


def test_it_draws_on_its_patterns_and_rests_on_others():
    unitary = cirq.unitary(GATE)
    assert unitary[8:12, 8] == pytest.approx(np.sqrt([0, 1 / 4, 0, 3 / 4]))
    assert unitary[12:, 12] == pytest.approx(np.sqrt([0, 2 / 5, 2 / 5, 1 / 5]))
    assert unitary[:8, :8] == pytest.approx(np.eye(8))


def test_protocols():
    cirq.testing.assert_implements_consistent_protocols(
        GATE, setup_code="import cirq, qbj", ignore_decompose_to_default_gateset=True
    )
    cirq.testing.assert_json_roundtrip_works(
        GATE, resolvers=[qbj.json_resolver, *cirq.DEFAULT_RESOLVERS]
    )


def test_diagram():
    circuit = cirq.Circuit(qbj.RankHit({"1": [1]}).on(*cirq.LineQubit.range(2)))
    cirq.testing.assert_has_diagram(circuit, "0: ───@─────\n      │\n1: ───Hit───")


@pytest.mark.parametrize(
    "shoes", [{}, {"2": [1]}, {"1": [0, 0]}, {"1": [1], "10": [1]}, {"1": [-1, 2]}]
)
def test_bad_shoes(shoes):
    with pytest.raises(qbj.InputError, match="shoes must"):
        qbj.RankHit(shoes)
