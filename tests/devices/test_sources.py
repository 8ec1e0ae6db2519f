import contextlib
import json

import cirq
import pytest
from cirq_google.engine import virtual_engine_factory
from hypothesis import given, settings
from hypothesis import strategies as st

import qbj
from qbj.devices.processors import load_processor
from qbj.devices.sources import read_named
from qbj.devices.stored import calibration_from_json, calibration_to_json
from qbj.reports.chip import chip_positions
from tests.devices.snapshots import snapshot

PAIR = {"rules": qbj.Rules(deck=(0, 3, 5)), "encoding": "strategy", "gamma": "pi/2"}
TABLE = """\
Qubit,T1 (us),T2 (us),Prob meas0 prep1 ,Prob meas1 prep0 ,Single-qubit gate length (ns),\
√x (sx) error ,CZ error ,Gate length (ns),Operational
0,100,80,0.03,0.01,30,0.001,0_1:0.004,0_1:70,Yes
1,50,170,0.02,0.02,30,0.002,1_0:0.004;1_2:0.008;1_3:1,1_0:70;1_2:90;1_3:70,Yes
2,90,60,0.05,0.04,30,0.001,2_1:0.008;2_4:0.002;2_5:0.002,2_1:90;2_4:70;2_5:70,Yes
3,90,60,0.05,0.04,30,0.001,3_1:1,3_1:70,Yes
4,90,60,0.05,0.04,30,0.001,4_2:0.002,4_2:70,No
5,,60,0.05,0.04,30,0.001,5_2:0.002,5_2:70,Yes
"""


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "chip.csv").write_text(text, encoding, errors="replace")
        return tmp_path / "chip.csv"

    return save


def test_a_table_gives_pauli_errors_in_qbjs_units(saved, cli):
    document = cli.json("device", saved(TABLE))
    first, second, _ = document["qubits"]
    assert first == {
        "qubit": 0,
        "t1_us": 100,
        "t2_us": 80,
        "zero_error": 0.01,
        "one_error": 0.03,
        "pauli_error": pytest.approx(2 * 1.5 * 0.001, rel=2e-3),
        "duration_ns": 60,
        "readout_ns": None,
        "reset_ns": None,
    }
    assert second["t2_us"] == 2 * second["t1_us"] == 100
    assert document["couplers"] == [
        {"qubits": [0, 1], "pauli_error": 0.005, "duration_ns": 70, "gate": "cz"},
        {"qubits": [1, 2], "pauli_error": 0.01, "duration_ns": 90, "gate": "cz"},
    ]
    causes = {tuple(part["qubits"]): part["cause"][:7] for part in document["left_out"]}
    assert causes == {(3,): "cut off", (4,): "switche", (5,): "no T1", (1, 3): "dead: i"} | {
        (2, other): "one of " for other in (4, 5)
    }
    assert "Left out, switched off: qubit 4" in cli.text("device", saved(TABLE))


def with_semicolons(text):
    rows = (line.split(",") for line in text.splitlines())
    return "\n".join(";".join(f'"{cell.replace(".", ",")}"' for cell in row) for row in rows)


@pytest.mark.parametrize(
    ("edit", "encoding"),
    [
        (lambda text: f"My chip\n\n{text.upper()}\n,,,\n", "utf-8-sig"),
        (lambda text: text.replace(",", "\t").replace("(us)", "[µs]"), "utf-16"),
        (lambda text: text.replace("(us)", "(µs)").replace("\n", "\r\n"), "cp1252"),
        (with_semicolons, "utf-8"),
        (lambda text: text.replace("(us)", "\uff08us\uff09"), "utf-8"),
        (lambda text: text.replace("1_0:", "0:").replace("1_2:", "2:"), "utf-8"),
        (lambda text: text.replace("0_1:70", "70"), "utf-8"),
        (
            lambda text: text.replace("1_0:0.004;1_2:0.008;1_3:1", '"cx1_2: 8e-3, cx1_3: 1"'),
            "utf-8",
        ),
    ],
)
def test_tables_as_people_save_them(saved, edit, encoding):
    assert qbj.load_calibration(saved(TABLE)) == qbj.load_calibration(saved(edit(TABLE), encoding))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (TABLE.replace("T1 (us)", "T1"), "'T1' .* needs a unit"),
        (TABLE.replace("CZ error", "Other"), "no column 'CZ error'"),
        (TABLE.replace("0.03", "3"), "Line 2 .*meas0.* not a chance"),
        (TABLE.replace("0_1:0.004", "0+1:0.004"), "Line 2 .* Write couplers"),
        (TABLE + TABLE.splitlines()[1], "Line 8 .* qubit 0 again"),
        (TABLE.replace("Yes", "No"), "no usable coupler: .*switched off"),
        ('{"qubits": [', "not valid JSON"),
        ('{"qubits": [[{"name": "T1"}]], "gates": []}', "T1 in the unknown unit"),
        ('{"qubits": [{}], "couplers": []}', "damaged: it lacks 'qubit'"),
        ('{"results": []}', "describes no device"),
    ],
)
def test_bad_files(saved, text, cause):
    with pytest.raises(qbj.InputError, match=cause):
        qbj.load_calibration(saved(text))


@settings(max_examples=60)
@given(st.integers(0, len(TABLE)), st.integers(0, 9), st.text('",;:_-0 19e.\n%{', max_size=3))
def test_no_table_ends_in_a_traceback(tmp_path_factory, start, length, put):
    path = tmp_path_factory.mktemp("table") / "chip.csv"
    path.write_text(TABLE[:start] + put + TABLE[start + length :], "utf-8")
    with contextlib.suppress(qbj.InputError):
        json.dumps(qbj.load_calibration(path).to_dict(), allow_nan=False)


def test_beside_decimal_commas_a_point_marks_thousands(saved):
    text = with_semicolons(TABLE).replace('"100"', '"1.100"')
    assert qbj.load_calibration(saved(text)).qubits[0].t1_us == 1100


def test_an_ecr_keeps_its_direction(saved):
    read = qbj.load_calibration(saved(TABLE.replace("CZ", "ECR").replace("1_2:0.008;", "")))
    assert [(row.gate, row.target) for row in read.couplers] == [("ecr", None), ("ecr", 1)]
    assert qbj.load_calibration(read.to_dict()) == read


def test_an_unknown_figure_places_circuits_and_predicts_nothing(saved, tmp_path):
    path = saved(TABLE.replace("Single-qubit gate length", "Other"))
    assert qbj.load_calibration(path).qubits[0].duration_ns is None
    with pytest.raises(qbj.InputError, match="gives no one-qubit gate durations"):
        qbj.compare(device=path, **PAIR)
    bundle = qbj.export_circuits(device=path, shots=1, out=tmp_path / "run", **PAIR)
    assert list(bundle.qubits) == [0, 1]


def test_a_calibration_that_is_given_is_trusted_for_a_sampler(saved):
    device = qbj.load_calibration(saved(TABLE))
    sampler = cirq.DensityMatrixSimulator(noise=device.noise_model(), seed=1)
    (exact,) = qbj.compare(device=device, strategy="X", **PAIR).points
    result = qbj.compare(device=device, strategy="X", sampler=sampler, shots=200, **PAIR)
    assert not result.measured_readout
    assert result.points[0].mitigated == pytest.approx(
        exact.mitigated, abs=3 * result.points[0].stderr
    )


def test_kingston_as_a_file_a_backend_and_a_target():
    from qiskit_ibm_runtime.fake_provider import FakeKingston

    backend, read = FakeKingston(), qbj.load_calibration(snapshot("kingston"))
    assert (read.name, read.unknown) == ("ibm_kingston", ())
    assert qbj.load_calibration(backend) == qbj.load_calibration(backend.properties()) == read
    dead = {frozenset(pair) for pair, gate in backend.target["cz"].items() if gate.error == 1}
    assert dead and dead.isdisjoint(frozenset(row.qubits) for row in read.couplers)
    target = qbj.load_calibration(backend.target)
    assert target.couplers == read.couplers
    first, even = read.qubits[0], target.qubits[0]
    assert (first.zero_error, first.one_error) == pytest.approx((0.0029, 0.0161), abs=1e-4)
    assert even.zero_error == even.one_error == pytest.approx(0.0095, abs=1e-4)
    assert (even.t1_us, even.duration_ns) == pytest.approx((first.t1_us, first.duration_ns))


@pytest.mark.parametrize("name", ["torino", "sherbrooke"])
def test_heavy_hex_is_drawn_in_rows(name):
    chip = read_named(snapshot(name, "conf"))
    spots = chip_positions(chip)
    assert {abs(complex(*spots[a]) - complex(*spots[b])) for a, b in chip.edges} == {1}


def test_the_plot_marks_what_is_left_out(saved):
    (axes, *bars) = qbj.load_calibration(saved(TABLE)).plot().axes
    couplers, qubits, unused, off = axes.collections
    assert list(couplers.get_array()) == [0.005, 0.01]
    assert list(qubits.get_array()) == pytest.approx([0.02, 0.02, 0.045])
    assert (len(unused.get_segments()), len(off.get_offsets()), len(bars)) == (3, 3, 2)


@pytest.mark.parametrize("device", ["willow_pink", "line:3", snapshot("manila")])
def test_what_is_printed_or_stored_is_read_back(device, saved):
    read = qbj.load_calibration(device)
    printed = saved(json.dumps(read.to_dict()))
    assert qbj.load_calibration(printed) == qbj.load_calibration(read) == read
    # For Google's chip this holds qbj's model against Google's.
    first, again = (qbj.compare(device=each, **PAIR).points[0] for each in (device, printed))
    assert (again.noisy, again.tvd) == pytest.approx((first.noisy, first.tvd), abs=1e-9)

    whole = load_processor(device).usable_calibration
    copy = calibration_from_json(calibration_to_json(whole))
    assert vars(copy).items() <= vars(whole).items()
    assert load_processor(copy).fingerprint == load_processor(device).fingerprint


def test_a_part_is_left_out_by_hand(saved):
    document = qbj.load_calibration(saved(TABLE)).to_dict()
    document["left_out"].append({"qubits": [2, 1]})
    assert [row.qubit for row in qbj.load_calibration(document).qubits] == [0, 1]


def test_googles_calibration_and_its_json(saved):
    metrics = virtual_engine_factory.load_median_device_calibration("rainbow")
    named = qbj.load_calibration("rainbow")
    for device in (metrics, saved(cirq.to_json(metrics))):
        read = qbj.load_calibration(device)
        assert [(r.qubit, r.t1_us, r.one_error) for r in read.qubits] == [
            (r.qubit, r.t1_us, r.one_error) for r in named.qubits
        ]
        assert (len(read.couplers), read.unknown) == (len(named.couplers), ())
