import dataclasses
import math

import cirq
import cirq_google
import pytest
from cirq_google.engine import virtual_engine_factory
from cirq_google.engine.calibration_to_noise_properties import DEFAULT_GATE_NS
from hypothesis import given, settings
from hypothesis import strategies as st

import qbj
from qbj.blackjack.encodings.rank.compiler import compile_opening
from qbj.devices.engine import Configuration
from qbj.devices.google_properties import read_properties
from qbj.devices.processors import calibrated_processor, load_processor
from qbj.devices.timing import with_fixed_timing
from qbj.pipeline.model import DeviceModel
from qbj.support.progress import notice_once
from tests.pipeline.engine_service import PAIRS, QUBITS, small_device, small_metrics

# From docs/google/calibration.md in Cirq's repository, before and after the change of names.
RENAMED = {
    "single_qubit_p00_error": "zero_error",
    "single_qubit_p11_error": "one_error",
    "single_qubit_rb_pauli_error_per_gate": "sq_rb_pauli_error",
    "two_qubit_parallel_cz_gate_xeb_pauli_error_per_cycle": "cz_inferred_gate_error_pauli",
}


def small(metrics):
    return calibrated_processor("chip", small_device(), cirq_google.Calibration(metrics=metrics))


def virtual(name):
    device = virtual_engine_factory.create_device_from_processor_id(name)
    return device, virtual_engine_factory.load_median_device_calibration(name)


@pytest.mark.parametrize("name", ["willow_pink", "weber", "rainbow"])
def test_the_older_names_read_as_cirq_reads_them(name, caplog):
    device, calibration = virtual(name)
    times = DEFAULT_GATE_NS | virtual_engine_factory.extract_gate_times_ns_from_device(device)
    cirqs = cirq_google.noise_properties_from_calibration(calibration, gate_times_ns=times)
    configuration = Configuration(name, device, calibration)
    assert configuration.processor.calibration.entries == read_properties(cirqs).entries
    assert not caplog.text
    copy = Configuration.from_json(configuration.to_json())
    assert copy.id == configuration.id
    assert copy.processor.calibration.entries == read_properties(cirqs).entries


def test_willows_own_figures_under_todays_names():
    device, old = virtual("willow_pink")
    new = cirq_google.Calibration(metrics={RENAMED[name]: old[name] for name in RENAMED})
    ours, theirs = (calibrated_processor("w", device, each).calibration for each in (new, old))
    for qubit, figures in theirs.qubits.items():
        assert ours.qubits[qubit].zero_error == figures.zero_error
        assert ours.qubits[qubit].one_error == figures.one_error
    assert ours.gates.keys() == theirs.gates.keys()
    assert all(
        ours.gates[site].pauli_error == theirs.gates[site].pauli_error for site in ours.gates
    )
    assert ours.unknown == ("T1", "T2")


def test_a_calibration_with_no_gate_errors_is_refused():
    with pytest.raises(qbj.InputError, match=r"no gate errors.*new_one_error"):
        small({f"new_{name}": each for name, each in small_metrics().items()})


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("zero_error", "readout errors"),
        ("sq_rb_pauli_error", "one-qubit gate errors"),
        ("cz_inferred_gate_error_pauli", "two-qubit gate errors"),
    ],
)
def test_an_unknown_figure_is_not_zero(name, kind):
    processor = small({key: each for key, each in small_metrics().items() if key != name})
    assert processor.unknown == ("T1", "T2", kind)
    assert all(all(dataclasses.astuple(each)) for each in processor.qubits.values())
    assert [each.pauli > 0 for each in processor.couplers.values()] == [True] * len(PAIRS)


def test_a_device_with_no_durations_still_waits():
    spec = small_device().to_proto()
    for gate in spec.valid_gates:
        gate.gate_duration_picos = 0
    metrics = cirq_google.Calibration(metrics=small_metrics())
    processor = calibrated_processor("chip", cirq_google.GridDevice.from_proto(spec), metrics)
    assert "one-qubit gate durations" in processor.unknown
    gates = (
        op.gate for op in with_fixed_timing(compile_opening(processor), processor).all_operations()
    )
    assert {gate.duration.total_nanos() for gate in gates if isinstance(gate, cirq.WaitGate)} == {
        25
    }


@pytest.mark.parametrize(
    ("names", "value"),
    [
        (["zero_error", "one_error", "sq_rb_pauli_error"], None),
        (["one_error"], None),
        (["zero_error", "one_error"], [0.0]),
        (["sq_rb_pauli_error"], [0.0]),
        (["zero_error"], [math.nan]),
    ],
)
def test_a_qubit_with_a_gap_is_avoided(caplog, names, value):
    metrics, best = small_metrics(), QUBITS[0]
    assert best in compile_opening(small(metrics)).all_qubits()
    for name in names:
        metrics[name][best,] = value
        if value is None:
            del metrics[name][best,]
    assert best not in compile_opening(small(metrics)).all_qubits()
    assert "gaps for 1 of its qubits (q(0, 0))" in caplog.text


def test_a_qubit_that_never_reads_1_as_0_keeps_its_other_error():
    metrics = small_metrics()
    metrics["one_error"][QUBITS[0],] = [0.0]
    model = DeviceModel(cirq.Circuit(cirq.measure(QUBITS[0], key="round")), small(metrics))
    assert model.readout_errors[0] == pytest.approx([0.004, 0], abs=1e-9)


VALUES = [[], [0.0], [0], [1e-3], [0.6], [1.0], [70.0], [-1.0], [math.nan], [math.inf], ["n/a"]]
NAMES = [
    *RENAMED,
    *RENAMED.values(),
    "single_qubit_idle_t1_micros",
    "single_qubit_rb_incoherent_error_per_gate",
    "two_qubit_parallel_cz_gate_xeb_entangler_phi_error_per_cycle",
]
KEYS = [(), ("coupler",), (cirq.GridQubit(9, 9),), *zip(QUBITS[:3]), *PAIRS[:3], PAIRS[0][::-1]]


@settings(max_examples=40)
@given(
    st.dictionaries(
        st.sampled_from(NAMES), st.dictionaries(st.sampled_from(KEYS), st.sampled_from(VALUES))
    )
)
def test_no_calibration_ends_in_a_traceback(metrics):
    try:
        processor = small(metrics)
    except qbj.InputError:
        return
    errors = DeviceModel(compile_opening(processor), processor).readout_errors
    assert (errors >= 0).all()
    assert (errors.sum(axis=1) < 1).all()


def test_a_device_that_cannot_wait_is_said_to_differ_in_timing(caplog):
    notice_once.cache_clear()
    processor = load_processor("grid:2x2")
    circuit = compile_opening(processor)
    assert with_fixed_timing(circuit, processor) == circuit
    assert "25 ns shorter" in caplog.text
