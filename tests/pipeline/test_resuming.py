"""A run goes on with the circuits in its folder, whatever the compiler would write today."""

import functools
import shutil

import cirq
import pytest

import qbj
from qbj.blackjack.comparison.game import Blackjack
from qbj.compilers import templates
from qbj.games.ewl.play import EwlPlay
from qbj.games.listed import ListedGame
from qbj.games.swept import SweptGame
from qbj.pipeline import setups
from tests.pipeline.test_stored_formats import FORMAT_1, FORMAT_2

RULES = qbj.Rules(deck=(0, 3, 5))
PLACE = {"device": "line:2", "depolarize": 0.05}
QUICK = PLACE | {"encoding": "strategy", "gamma": 1}


@pytest.fixture
def upgrade(monkeypatch):
    """Calling this makes every compiler begin its circuits with one more moment."""

    def longer(compile_game):
        @functools.cache
        def changed(circuit):
            idle = cirq.PhasedXZGate(x_exponent=0, z_exponent=0, axis_phase_exponent=0)
            return cirq.Moment(idle.on(min(circuit.all_qubits()))) + circuit.unfreeze()

        return lambda *arguments: [(changed(c.freeze()), r) for c, r in compile_game(*arguments)]

    def upgrade():
        setups.forget()
        for game in (Blackjack, EwlPlay, ListedGame, SweptGame):
            monkeypatch.setattr(game, "compile", longer(game.compile))

    yield upgrade
    setups.forget()


def bell(*more):
    a, b = cirq.LineQubit.range(2)
    circuit = cirq.Circuit(cirq.H(a), cirq.CNOT(a, b), [g(a, b) for g in more], cirq.measure(a, b))
    return qbj.Game("agree", [qbj.Case("bell", 1, circuit, {"00": 1, "01": 0, "10": 0, "11": 1})])


def test_the_first_release_is_resumed_without_compiling(tmp_path, monkeypatch):
    shutil.copytree(FORMAT_1, tmp_path, dirs_exist_ok=True)
    monkeypatch.delattr(Blackjack, "compile")
    (run,) = (run for run in qbj.report(tmp_path).runs if run.encoding == "rank")
    asked = {"gamma": [point.gamma for point in run.points], "shots": run.shots, "out": tmp_path}
    again = qbj.compare(RULES, **asked)
    assert again.computed == 0
    assert again.points[0].noisy == pytest.approx(run.points[0].noisy)
    assert len(qbj.report(tmp_path).runs) == 2


def test_the_second_release_is_resumed(tmp_path, upgrade):
    shutil.copytree(FORMAT_2, tmp_path, dirs_exist_ok=True)
    upgrade()
    before = qbj.report(tmp_path)
    (folded,) = (run for run in before.runs if run.extrapolated)
    options = {"strategy": "Y", "extrapolate": True, "measure_readout": True, "shots": folded.shots}
    options |= {"gamma": [point.gamma for point in folded.points], "out": tmp_path}
    assert qbj.compare(RULES, **QUICK | options).computed == 0
    (chsh,) = (game for game in before.games if game.game == "chsh")
    assert qbj.nonlocal_game("chsh", shots=chsh.shots, out=tmp_path, **PLACE).computed == 0
    after = qbj.report(tmp_path)
    assert (after.runs, len(after.games)) == (before.runs, len(before.games))


def test_recompiling_starts_a_run_that_later_calls_go_on_with(tmp_path, upgrade):
    run = functools.partial(qbj.compare, RULES, out=tmp_path, **QUICK)
    run(shots=10)
    upgrade()
    assert run(shots=30, dry_run=True).total_shots == 12 * 20
    assert run(shots=10, strategy="H").computed == 6  # The control's shots are there.
    assert run(shots=5, recompile=True).computed == 12
    assert (run(shots=5).shots, len(qbj.report(tmp_path).runs)) == (5, 3)


def test_a_game_is_resumed_unless_its_own_circuit_has_changed(tmp_path, upgrade):
    play = functools.partial(qbj.play, out=tmp_path, **PLACE)
    first = play(bell())
    upgrade()
    assert play(bell()).computed == 0
    assert play(bell(cirq.ISWAP)).points[0].noisy < first.points[0].noisy


def test_a_transformer_is_applied_again_to_the_stored_circuits(tmp_path, upgrade):
    def repeat(circuit, times):
        pairs = (any(op.gate == cirq.CZ for op in moment) for moment in circuit)
        copies = [[m] * (times if is_pair else 1) for m, is_pair in zip(circuit, pairs)]  # noqa: B905
        return cirq.Circuit(copies)

    def play(times):
        transformer = functools.partial(repeat, times=times)
        return qbj.play(bell(), out=tmp_path, transformer=transformer, **PLACE)

    play(3)
    upgrade()
    assert (play(3).computed, play(5).max_two_qubit_gates) == (0, 5)


def test_lost_circuits_are_not_paid_for_again_unasked(tmp_path, upgrade):
    qbj.play(bell(), out=tmp_path, **PLACE)
    next(tmp_path.glob("circuit-*.json")).write_text("{}")
    assert qbj.play(bell(), out=tmp_path, **PLACE).computed == 0
    next(tmp_path.glob("circuit-*.json")).unlink()
    upgrade()
    with pytest.raises(qbj.InputError, match=r"missing or damaged.*--recompile"):
        qbj.play(bell(), out=tmp_path, **PLACE)


def test_a_file_of_edges_may_move(tmp_path):
    def computed(folder, edges):
        (path := tmp_path / folder / "edges.txt").parent.mkdir()
        path.write_text(edges)
        return qbj.play(bell(), device=path, out=tmp_path).computed

    assert [computed("a", "0 1"), computed("b", "0 1"), computed("c", "0 1\n1 2")] == [1, 0, 1]


def test_an_export_keeps_the_angles_that_its_compiler_chose(tmp_path, monkeypatch):
    def files():
        bundle = qbj.export_circuits(game="chsh", out=tmp_path, shots=5, device="line:2")
        return [each.file for each in bundle.circuits]

    before, exponents = files(), templates._exponents
    monkeypatch.setattr(templates, "_exponents", lambda matrix: [e + 2 for e in exponents(matrix)])
    assert files() == before


def test_an_export_goes_on_with_its_circuits(tmp_path, upgrade, cli):
    shutil.copytree(FORMAT_2 / "imported", tmp_path, dirs_exist_ok=True)
    upgrade()
    (run,) = qbj.report(tmp_path).runs
    flags = "--set=deck=0,3,5", "--encoding=strategy", "--device=line:2", f"--out={tmp_path}"
    command = "export", *flags, f"--gamma={run.points[0].gamma}", f"--shots={run.shots}"
    assert cli.json(*command)["circuits"] == []
    assert len(cli.json(*command, "--recompile")["circuits"]) == 12
