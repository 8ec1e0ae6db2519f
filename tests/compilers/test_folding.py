import cirq
import cirq_google
import pytest
import sympy

import qbj
from qbj.compilers.folding import fold_gates
from qbj.devices.native import count_two_qubit_gates
from qbj.devices.processors import GOOGLE_PROCESSORS, load_processor


@pytest.mark.parametrize("device", GOOGLE_PROCESSORS)
def test_folding_triples_the_gates_and_changes_nothing_else(device):
    circuit = qbj.compile("2,2 v A", device=device).circuit
    folded = fold_gates(circuit)
    load_processor(device).validate(folded)
    assert count_two_qubit_gates(folded) == 3 * count_two_qubit_gates(circuit)
    angles = {"gamma": 0.4, "theta": 1.0}
    unitaries = [cirq.resolve_parameters(each, angles).unitary() for each in (folded, circuit)]
    cirq.testing.assert_allclose_up_to_global_phase(*unitaries, atol=1e-7)


@pytest.mark.parametrize("factor", [1, 3, 5])
def test_any_two_qubit_gate_is_folded(factor):
    a, b, c, d = cirq.LineQubit.range(4)
    t = sympy.Symbol("t")
    circuit = cirq.Circuit(
        cirq.Moment(cirq_google.SYC(a, b), cirq.XX(c, d) ** t),
        cirq.Moment(cirq.FSimGate(t, 0.2)(b, c), cirq.H(a)),
        cirq.Moment(cirq.CNOT(a, d), cirq.PhasedFSimGate(0.1, 0.2, 0.3)(b, c)),
    )
    folded = fold_gates(circuit, factor=factor)
    assert count_two_qubit_gates(folded) == 5 * factor
    unitaries = [cirq.resolve_parameters(each, {t: 0.3}).unitary() for each in (folded, circuit)]
    cirq.testing.assert_allclose_up_to_global_phase(*unitaries, atol=1e-7)


@pytest.mark.parametrize(("deep", "gates"), [(False, 2), (True, 6)])
def test_the_context_says_what_is_folded(deep, gates):
    cz = cirq.CZ(*cirq.LineQubit.range(2))
    circuit = cirq.Circuit(cz.with_tags("keep"), cirq.CircuitOperation(cirq.FrozenCircuit(cz)))
    context = cirq.TransformerContext(tags_to_ignore=("keep",), deep=deep)
    folded = fold_gates(circuit, context=context, factor=5)
    assert len(cirq.decompose(folded)) == gates


@pytest.mark.parametrize("factor", [0, 2, -1, 1.5, True])
def test_bad_factors_are_refused(factor):
    with pytest.raises(qbj.InputError, match="factor must be"):
        fold_gates(cirq.Circuit(), factor=factor)
