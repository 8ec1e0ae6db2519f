"""The quick way to add Google's noise, against Cirq's own."""

import cirq
import cirq_google
import numpy as np
import pytest
import sympy

from qbj.devices.processors import load_processor
from qbj.simulators import google_noise, noise_models
from qbj.simulators.channels import superoperator


@pytest.mark.parametrize("name", ["willow_pink", "rainbow"])
def test_the_operations_and_their_order_are_cirqs(name):
    processor = load_processor(name)
    a, b = min(processor.couplers)
    c, d = max(processor.couplers)
    turn = cirq.PhasedXZGate(x_exponent=sympy.Symbol("t"), z_exponent=0, axis_phase_exponent=0.2)
    circuit = cirq.Circuit.from_moments(
        [turn(a), cirq.Z(b), cirq.X(c)],
        [cirq.CZ(b, a), cirq_google.SYC(c, d)],
        [],
        [cirq.S(c)],
        [cirq.Z(c).with_tags(cirq_google.PhysicalZTag())],
        [cirq.wait(a, nanos=300)],
        [cirq.wait(a, nanos=40), cirq.reset(b)],
        [cirq.SQRT_ISWAP(a, b), turn(d)],
        [cirq.CZ(a, c), cirq.depolarize(0.1)(b)],
        [cirq.measure(d, key="early"), turn(a)],
        [cirq.measure(c, a, key="late", invert_mask=(True,)), turn(b)],
    )
    assert google_noise.is_supported(circuit, processor.noise)
    found = noise_models.with_noise(circuit, processor.noise)
    expected = circuit.with_noise(processor.noise_on([a, b, c, d])).all_operations()
    for ours, theirs in zip(found, expected, strict=True):
        assert ours.qubits == theirs.qubits
        if isinstance(theirs.gate, cirq.KrausChannel):
            np.testing.assert_array_equal(superoperator(ours), superoperator(theirs))
        else:
            assert ours.gate == theirs.gate
