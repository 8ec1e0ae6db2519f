from types import SimpleNamespace

import cirq
import pytest

from qbj.compilers.writer import NativeWriter
from qbj.devices.native import TWO_QUBIT_GATES, native_count


@pytest.mark.parametrize("gate", TWO_QUBIT_GATES, ids=str)
@pytest.mark.parametrize("swap", [False, True])
def test_the_devices_table_counts_the_gates_that_are_written(gate, swap):
    coupler = SimpleNamespace(gate=gate, swap_gate=gate)
    writer = NativeWriter(SimpleNamespace(coupler=lambda *_: coupler))
    writer.cz(*cirq.LineQubit.range(2), swap)
    assert sum(op.gate == gate for op in writer.finish()) == native_count(gate, swap)
