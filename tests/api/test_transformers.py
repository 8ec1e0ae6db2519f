"""The user's own passes, mitigation and rounds."""

import dataclasses
import functools
import pickle

import cirq
import numpy as np
import pytest
from cirq.contrib.qasm_import import circuit_from_qasm
from cirq.transformers.gauge_compiling import CZGaugeTransformer

import qbj
from tests import reference
from tests.pipeline.helpers import QUICK, assert_same_points

WILLOW = {"encoding": "strategy", "gamma": 1.2}
ANGLES = {"gamma": 1.1, "theta": 0.7}


def twirl(circuit):
    return CZGaugeTransformer(circuit, prng=np.random.default_rng(1))


def before_measuring(gate):
    def transformer(circuit):
        qubits = circuit[-1].operations[0].qubits[: cirq.num_qubits(gate)]
        return circuit[:-1] + cirq.Moment(gate.on(*qubits)) + circuit[-1]

    return transformer


@pytest.mark.parametrize("transformer", [cirq.add_dynamical_decoupling, twirl])
@pytest.mark.parametrize("encoding", ["strategy", pytest.param("rank", marks=pytest.mark.slow)])
def test_cirqs_own_passes_are_scored_and_recorded(transformer, encoding, tmp_path):
    arguments = {"rules": qbj.Rules(deck=(0, 3, 5)), "encoding": encoding, "gamma": 1.2}
    result = qbj.compare(transformer=transformer, out=tmp_path, **arguments)
    (point,), (plain,) = result.points, qbj.compare(**arguments).points
    assert point.routed == pytest.approx(point.ideal, abs=1e-6)
    assert 1e-6 < abs(point.tvd - plain.tvd) < 0.1
    assert transformer.__name__ in result.title
    assert qbj.report(tmp_path).to_dict()["runs"] == [result.to_dict()]


def test_a_pass_that_changes_the_game_shows_in_routed():
    # Flipping the player's bit makes him hit where he would stand.
    arguments = QUICK | {"gamma": 0, "strategy": "I"}
    (point,) = qbj.compare(transformer=before_measuring(cirq.X), **arguments).points
    (hitting,) = qbj.compare(**arguments | {"strategy": "X"}).points
    assert point.routed == pytest.approx(hitting.ideal) != pytest.approx(point.ideal)


def test_a_pass_may_flip_bits_around_the_measurement():
    def flipped(circuit):
        qubits = circuit[-1].operations[0].qubits
        measurement = cirq.measure(*qubits, key="m", invert_mask=(True,) * len(qubits))
        return circuit[:-1] + cirq.Moment(cirq.X.on_each(qubits)) + cirq.Moment(measurement)

    (point,), (plain,) = (qbj.compare(transformer=t, **WILLOW).points for t in (flipped, None))
    assert point.noisy != pytest.approx(plain.noisy, abs=1e-4)
    assert point.mitigated == pytest.approx(plain.mitigated, abs=5e-4)


@pytest.mark.parametrize(
    ("transformer", "cause"),
    [
        (before_measuring(cirq.CZ), "not a calibrated operation"),
        (before_measuring(cirq.CNOT), "not a calibrated operation"),
        (cirq.drop_terminal_measurements, "no measurement"),
        (lambda circuit: None, "not a circuit"),
        ("twirl", "must be a Cirq transformer"),
    ],
)
def test_a_pass_that_leaves_uncalibrated_gates_is_refused(transformer, cause):
    for call in (qbj.compare, functools.partial(qbj.compile, "3,3 v 2")):
        with pytest.raises(qbj.InputError, match=cause):
            call(device="weber", encoding="strategy", transformer=transformer)


def test_mitigation_as_objects_is_the_same_as_the_flags(tmp_path):
    methods = [qbj.ReadoutCorrection(), qbj.Postselection(), qbj.Extrapolation()]
    flagged = qbj.compare(extrapolate=True, out=tmp_path, **WILLOW)
    assert_same_points(qbj.compare(mitigation=methods, **WILLOW).to_dict(), flagged.to_dict())
    (bare,) = qbj.report(tmp_path, mitigation=[]).runs
    assert bare.points[0].mitigated == pytest.approx(flagged.points[0].noisy)
    assert not bare.extrapolated
    with pytest.raises(qbj.InputError, match="fold 5"):
        qbj.report(tmp_path, mitigation=[qbj.Extrapolation((1, 5))])


def test_three_factors_give_the_parabola(tmp_path):
    methods = [qbj.Extrapolation((1, 3, 5))]
    (point,) = qbj.compare(gamma="pi/2", mitigation=methods, out=tmp_path, **QUICK).points
    kept = np.polyfit([1, 3, 5], (1 - 16 * 0.05 / 15) ** np.array([3, 9, 15]), 2)[-1]
    mixed = sum(row["cases"] * sum(row["payoffs"]) / 4 for row in reference.PAPER.values()) / 168
    assert point.mitigated == pytest.approx(kept * 43 / 420 + (1 - kept) * mixed)
    assert qbj.report(tmp_path).runs[0].points[0].mitigated == pytest.approx(point.mitigated)


def test_a_mitigation_may_weigh_shots():
    class TheDealerDraws(qbj.Mitigation):
        def adjust(self, estimator):
            return estimator.replace(weigh=lambda bits: bits[:, 1])

    arguments = {"encoding": "strategy", "device": "line:2", "gamma": 1, "strategy": "Z"}
    (point,) = qbj.compare(mitigation=[TheDealerDraws()], **arguments).points
    standing = sum(row.weight * row.stand for row in qbj.table().deals)
    assert point.mitigated == pytest.approx(standing)


@pytest.mark.parametrize(
    "arguments",
    [
        {"mitigation": [qbj.Postselection]},
        {"mitigation": "readout"},
        {"mitigation": [], "extrapolate": True},
        {"mitigation": [qbj.Extrapolation(), qbj.Extrapolation((1, 5))]},
    ],
)
def test_bad_mitigation(arguments):
    with pytest.raises(qbj.InputError, match=r"mitigation|once"):
        qbj.compare(**QUICK, **arguments)


@pytest.mark.parametrize("factors", [(1,), (1, 2), (3, 3), 3, (0, 1)])
def test_bad_factors(factors):
    with pytest.raises(qbj.InputError, match="factor"):
        qbj.Extrapolation(factors)


def test_compile_takes_a_round():
    arguments = {"strategy": "H", "rules": qbj.Rules(deck=(2, 2, 3))}
    compiled = qbj.compile(qbj.circuit("A,3 v A", **arguments), device="line:8")
    assert compiled == qbj.compile("A,3 v A", device="line:8", **arguments)
    copy = pickle.loads(pickle.dumps(qbj.circuit("A,3 v A", **arguments)))
    assert qbj.compile(copy, device="line:8") == compiled
    with pytest.raises(qbj.InputError, match="its own rules"):
        qbj.compile(qbj.circuit("A,3 v A"), strategy="X")


def test_a_round_with_another_readout_keeps_it():
    round_ = qbj.circuit("3,3 v 2", encoding="strategy")
    readout = qbj.TableReadout.from_payoffs({"00": 7, "01": 0, "10": 0, "11": 0})
    compiled = qbj.compile(dataclasses.replace(round_, readout=readout), device="line:2")
    assert compiled.readout.decode("00").payoff == 7


@pytest.mark.parametrize("ewl", [True, False])
def test_an_edited_round_is_compiled_as_it_stands(ewl):
    round_ = qbj.circuit("3,3 v 2", encoding="strategy", strategy="H", ewl=ewl)
    for _ in range(2):
        compiled = qbj.compile(round_, device="rainbow")
        ours, theirs = (
            qbj.ExactNoiseSimulator().probabilities(each.circuit, ANGLES)
            for each in (compiled, round_)
        )
        assert ours == pytest.approx(theirs, abs=1e-6)
        round_.circuit.insert(0, cirq.ry(1).on(cirq.NamedQubit("dealer")))


def test_compile_writes_qasm_and_svg(cli, tmp_path):
    files = "--qasm", tmp_path / "round.qasm", "--svg", tmp_path / "round.svg"
    cli.text("compile", "--deal=A,3 v A", "--device=line:6", "--gamma=1.1", "--theta=0.7", *files)
    compiled = qbj.compile("A,3 v A", device="line:6", **ANGLES)
    imported = circuit_from_qasm((tmp_path / "round.qasm").read_text())
    by_bit = sorted(
        filter(cirq.is_measurement, imported.all_operations()), key=cirq.measurement_key_name
    )
    imported = cirq.drop_terminal_measurements(imported) + cirq.Moment(
        cirq.measure(*(op.qubits[0] for op in by_bit))
    )
    simulator = qbj.ExactNoiseSimulator()
    assert simulator.probabilities(imported) == pytest.approx(
        simulator.probabilities(compiled.circuit, ANGLES), abs=1e-6
    )
    assert (tmp_path / "round.svg").read_text() == compiled.to_svg()
