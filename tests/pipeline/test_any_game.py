"""The pipeline knows no game: measurements, options and results work alike for all of them."""

import ast
import collections
import inspect
import subprocess
import sys
from pathlib import Path

import cirq
import numpy as np
import pytest

import qbj
from qbj.pipeline.options import RAW_OPTIONS

A, B, C = cirq.LineQubit.range(3)
LINE = {"device": "line:3"}
# Every string pays its own number, so any change of order shows.
BY_NUMBER = {f"{n:03b}": n for n in range(8)}

OWN_GAME = """
import sys, cirq, qbj
a = cirq.LineQubit(0)
game = qbj.Game("coin", [qbj.Case("toss", 1, cirq.Circuit(cirq.H(a), cirq.M(a)), {"0": 0, "1": 1})])
qbj.play(game, shots=10, out=sys.argv[1])
qbj.report(sys.argv[1]).save(sys.argv[1])
qbj.export_circuits(game=game, shots=10, out=sys.argv[1])
print([name for name in sys.modules if "blackjack" in name])
"""


@pytest.mark.slow
def test_a_users_game_loads_nothing_of_blackjack(tmp_path):
    command = [sys.executable, "-c", OWN_GAME, tmp_path]
    assert subprocess.check_output(command, text=True, timeout=120) == "[]\n"


def game_of(circuit, payoffs=BY_NUMBER, keys=None):
    return qbj.Game("bits", [qbj.Case("only", 1, circuit, payoffs, keys)])


def scattered():
    """Gives the bits of B, C and A in that order: 1, 1 and 0."""
    return cirq.Circuit(
        cirq.Moment(cirq.X(B)),
        cirq.Moment(cirq.measure(B, key="z")),
        cirq.Moment(cirq.measure(C, key="y", invert_mask=(True,)), cirq.measure(A, key="x")),
    )


def test_bits_come_in_the_order_measured_or_of_the_keys():
    (point,) = qbj.play(game_of(scattered()), **LINE).points
    assert (point.ideal, point.routed, point.noisy) == pytest.approx((0b110,) * 3)
    chosen = game_of(scattered(), {"00": 0, "01": 1, "10": 2, "11": 3}, keys=["x", "z"])
    assert qbj.play(chosen, **LINE).points[0].noisy == pytest.approx(0b01)
    with pytest.raises(qbj.InputError, match="keys must list"):
        qbj.play(game_of(scattered(), keys=["w"]), **LINE)


def test_several_measurements_survive_an_export(tmp_path):
    bundle = qbj.export_circuits(game=game_of(scattered()), out=tmp_path, shots=20, format="cirq")
    counts = {
        each.file: cirq.Simulator(seed=1).run(cirq.read_json(tmp_path / each.file), repetitions=20)
        for each in bundle.circuits
    }
    qbj.import_counts(tmp_path, counts, bit_order="cirq", name="perfect")
    assert qbj.report(tmp_path).games[0].points[0].noisy == 0b110


def test_an_encoding_may_measure_its_qubits_apart():
    class Apart(qbj.Encoding):
        def build(self, rules, deal, opening, player, dealer):
            (row,) = qbj.table(rules, deal=deal).deals
            payoffs = {"00": row.e00, "10": row.stand, "01": row.e10, "11": row.hit}
            ends = cirq.Moment(cirq.measure(dealer, key="d")), cirq.Moment(cirq.measure(player))
            return qbj.Round(opening + cirq.Circuit(ends), qbj.TableReadout.from_payoffs(payoffs))

    (point,) = qbj.compare(encoding=Apart(), gamma="pi/3", **LINE).points
    assert point.routed == pytest.approx(point.ideal)


GAMES = {
    "nonlocal_game": {"game": "chsh"},
    "ewl": {"game": "prisoners-dilemma", "gamma": "0:pi/2:3"},
    "coop": {"up": 9, "dealer": 10, "shoe": "A,A,8,10"},
}


@pytest.mark.parametrize("shots", [None, 50])
@pytest.mark.parametrize("name", GAMES)
def test_a_report_gives_what_the_live_call_gave(name, shots, tmp_path):
    options = {"depolarize": 0.02, "shots": shots, "seed": 1, "out": tmp_path}
    live = getattr(qbj, name)(**GAMES[name], **LINE, **options)
    (recorded,) = qbj.report(tmp_path).games
    assert recorded.result.to_dict() == live.to_dict()
    assert qbj.report(tmp_path).save(tmp_path).exists()


@pytest.mark.parametrize("name", [*GAMES, "compare", "play"])
def test_every_run_takes_every_option(name):
    assert inspect.signature(getattr(qbj, name)).parameters.keys() >= set(RAW_OPTIONS)


@pytest.mark.parametrize("name", GAMES)
def test_an_option_that_needs_a_device_picks_the_default_one(name):
    call = getattr(qbj, name)
    assert call(**GAMES[name], noise=cirq.NO_NOISE).device == "willow_pink"
    with pytest.raises(TypeError, match="devise"):
        call(**GAMES[name], devise="weber")


def test_ewl_takes_an_ewl_game_where_it_can():
    yy = np.kron(*[cirq.unitary(cirq.Y)] * 2)
    entangler = np.cos(0.35) * np.eye(4) - 1j * np.sin(0.35) * yy
    (point,) = qbj.ewl(qbj.EwlGame(entangler, "00", [3, 0, 5, 1])).points
    (named,) = qbj.ewl("prisoners-dilemma", gamma=0.7).points
    assert point.gamma == pytest.approx(0.7)
    assert np.allclose(point.table, named.table)
    with pytest.raises(qbj.InputError, match="does not start in 00"):
        qbj.ewl(qbj.EwlGame(entangler, "01", [3, 0, 5, 1]))


def test_no_two_classes_share_a_name():
    names = collections.Counter(
        node.name
        for path in Path(qbj.__file__).parent.rglob("*.py")
        for node in ast.parse(path.read_text("utf-8")).body
        if isinstance(node, ast.ClassDef) and not node.name.startswith("_")
    )
    names["Calibration"] -= 1  # The public one is a view of the other.
    assert [name for name, count in names.items() if count > 1] == []


def test_two_strategies_under_one_name_do_not_share_a_folder(tmp_path):
    def chsh(turn):
        state = cirq.Circuit(cirq.H(A), cirq.CNOT(A, B))
        angles = {A: (0.1, 1.6), B: (turn, -turn)}
        measurements = [[cirq.Circuit(cirq.ry(x)(q)) for x in own] for q, own in angles.items()]
        tables = [[0.25] * 2] * 2, lambda x, y, a, b: a ^ b == x & y
        return qbj.NonlocalGame("mine", *tables, state=state, measurements=measurements)

    first = qbj.nonlocal_game(chsh(0.8), **LINE, out=tmp_path)
    with pytest.raises(qbj.InputError, match="another name"):
        qbj.nonlocal_game(chsh(0.3), **LINE, out=tmp_path)
    assert qbj.nonlocal_game(chsh(0.8), **LINE, out=tmp_path).computed == 0
    assert [run.result.noisy for run in qbj.report(tmp_path).games] == [first.noisy]
