import cirq
import pytest

import qbj
from qbj.compilers.folding import fold
from qbj.compilers.rounds.compiler import count_two_qubit_gates
from qbj.devices.processors import GOOGLE_PROCESSORS, load_processor


@pytest.mark.parametrize("device", GOOGLE_PROCESSORS)
def test_folding_triples_the_gates_and_changes_nothing_else(device):
    circuit = qbj.compile("2,2 v A", device=device).circuit
    folded = fold(circuit)
    load_processor(device).validate(folded)
    assert count_two_qubit_gates(folded) == 3 * count_two_qubit_gates(circuit)
    angles = {"gamma": 0.4, "theta": 1.0}
    unitaries = [cirq.resolve_parameters(each, angles).unitary() for each in (folded, circuit)]
    cirq.testing.assert_allclose_up_to_global_phase(*unitaries, atol=1e-7)
