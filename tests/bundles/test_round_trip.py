"""Export, run on a simulated chip, import and report."""

import json
import shutil
from collections import Counter

import cirq
import numpy as np
import pytest
import sympy

import qbj
from qbj.bundles import exporting
from qbj.bundles.counts import BitCount
from qbj.bundles.repeats import jobs_in

SMALL = qbj.load_rules("snackjack", deck=(0, 3, 5))
QUICK = {"encoding": "strategy", "device": "line:2", "gamma": 1.0}
FLAGS = ("--set", "deck=0,3,5", "--encoding", "strategy", "--device", "line:2", "--gamma", "1")


def export(folder, shots=1000, **options):
    options = QUICK | {"format": "cirq"} | options
    return qbj.export_circuits(SMALL, out=folder, shots=shots, **options)


def chip(bundle, seed=0, misreads=(0, 0), fidelity=1.0, shots=None):
    """Counts from Cirq's own state vector. `misreads` is a pair of chances, or one a bit."""
    rng, counts = np.random.default_rng(seed), {}
    for each in bundle.circuits:
        result = cirq.Simulator(seed=int(rng.integers(2**31))).run(
            cirq.read_json(bundle.folder / each.file), repetitions=shots or each.shots
        )
        bits = result.measurements["round"].astype(int)
        if each.kind == "task":
            is_lost = rng.random((len(bits), 1)) >= fidelity
            bits = np.where(is_lost, rng.integers(2, size=bits.shape), bits)
        up, down = np.transpose(misreads)
        bits ^= rng.random(bits.shape) < np.where(bits, down, up)
        rows, numbers = np.unique(bits, axis=0, return_counts=True)
        strings = ("".join(map(str, row)) for row in rows)
        counts[each.file] = dict(zip(strings, numbers.tolist(), strict=True))
    return counts


def record(folder, counts, **options):
    return qbj.import_counts(folder, counts, **{"bit_order": "cirq"} | options)


def reversed_bits(counts):
    return {file: {bits[::-1]: n for bits, n in own.items()} for file, own in counts.items()}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.slow
def test_counts_are_corrected_with_the_measured_errors(tmp_path):
    bundle = export(tmp_path, 4000)
    record(tmp_path, chip(bundle, misreads=[(0.02, 0.25), (0.05, 0.15)]))
    (run,) = qbj.report(tmp_path).runs
    (point,) = run.points
    assert point.mitigated == pytest.approx(point.ideal, abs=3 * point.stderr)
    assert abs(point.noisy - point.ideal) > 6 * point.stderr
    assert run.sampler == "another machine"
    page = qbj.report(tmp_path).save(tmp_path / "page").read_text()
    assert "another machine" in page
    assert "simulation" not in page
    assert "model of" not in page


def test_imported_batches_have_the_fields_of_any_other(tmp_path):
    record(tmp_path / "a", chip(export(tmp_path / "a", 10)))
    qbj.compare(SMALL, shots=10, out=tmp_path / "b", **QUICK)

    def fields(folder):
        lines = (line for path in folder.glob("*.jsonl") for line in path.read_text().splitlines())
        return next(
            r for r in map(json.loads, lines) if r["kind"] == "batch" and "move" in r
        ).keys()

    assert fields(tmp_path / "a") - {"file"} == fields(tmp_path / "b") - {"run_seed"}


def test_the_commands(cli, tmp_path):
    folder, path = tmp_path / "run", tmp_path / "counts.csv"
    manifest = cli.json("export", "--out", folder, "--shots", 200, "--format", "QASM3", *FLAGS)
    assert manifest == json.loads((folder / "manifest.json").read_text())
    assert [each["kind"] for each in manifest["circuits"]] == ["task"] * 12 + ["readout"] * 2
    assert all(
        (folder / each["file"]).read_text()[:10] == "OPENQASM 3" for each in manifest["circuits"]
    )

    counts = reversed_bits(chip(export(tmp_path / "twin", 200)))
    rows = (f"{file},{bits},{n}\n" for file, own in counts.items() for bits, n in own.items())
    path.write_text("".join(rows))
    assert "--bit-order qiskit" in cli.error("import", folder, path, "--bit-order", "cirq")
    result = cli.json("import", folder, path, "--bit-order", "qiskit", "--name", "lab")
    assert (result["imported"], result["missing"], result["shots"]) == (14, 0, 2800)
    assert "Nothing is missing" in cli.text("export", "--out", folder, "--shots", 200, *FLAGS)
    assert "holds no export" in cli.error("import", tmp_path, path, "--bit-order", "cirq")


def test_counts_that_come_twice_count_once(tmp_path):
    folder = tmp_path / "run"
    counts = chip(export(folder))
    half = dict(list(counts.items())[:5])
    assert record(folder, [half, half]).imported == 5
    grown = record(folder, reversed_bits(counts), bit_order="qiskit")
    assert (grown.imported, grown.repeated) == (9, 5)
    before = contents(folder)
    assert record(folder, counts).imported == 0
    assert contents(folder) == before
    shutil.copytree(folder, tmp_path / "copy")
    assert qbj.load_records(tmp_path).shots.sum() == 14_000
    # One file that keeps growing: the top-up's counts are new, and the others are not.
    assert record(folder, counts | chip(export(folder, 1500), seed=1)).shots == 14 * 500


def test_counts_that_agree_by_chance_are_not_lost(tmp_path):
    # A perfect chip gives the controls and the calibration one outcome every time.
    bundle = export(tmp_path, gamma="0:1:4")
    again = chip(bundle, seed=1)
    assert record(tmp_path, [chip(bundle), again, again], name="lab").imported == 2 * len(
        bundle.circuits
    )
    certain = export(tmp_path, 3000, gamma=0)
    assert record(tmp_path, chip(certain, seed=2)).imported == len(certain.circuits)
    assert not export(tmp_path, 3000, gamma=0).circuits


def log(*jobs):
    rows = (
        f"{f},{bits},{n}\n" for job in jobs for f, own in job.items() for bits, n in own.items()
    )
    return "".join(rows)


@pytest.mark.parametrize("misreads", [(0, 0), (0.002, 0.01)])
@pytest.mark.parametrize("arrange", [list, sorted])
def test_a_log_that_grows_or_is_pasted_counts_each_shot_once(tmp_path, misreads, arrange):
    bundle, path = export(tmp_path, strategy="H"), tmp_path / "log.csv"
    first, second = (chip(bundle, seed, misreads) for seed in (1, 2))
    for jobs, shots in [([first, first], 1000), ([first, second], 1000), ([first, second] * 2, 0)]:
        path.write_text("".join(arrange(log(*jobs).splitlines(keepends=True))))
        assert record(tmp_path, path).shots == shots * len(bundle.circuits)
    path.write_text(log(second) + log(second).split("\n", 1)[0])
    assert record(tmp_path, path, name="pasted").shots == 1000 * len(bundle.circuits)


def test_a_job_that_was_pasted_after_another_keeps_its_rows():
    first, second = {"00": 50, "01": 40}, {"11": 2, "01": 45, "00": 43}
    rows = [BitCount("a", *row) for job in (first, second, second) for row in job.items()]
    found = [job["a"] for job in jobs_in(rows, lambda circuit: [])]
    assert found == [second, second, first]


def test_a_log_with_a_row_for_each_shot_may_grow(tmp_path):
    bundle, path, text = export(tmp_path, 50), tmp_path / "log.csv", ""
    for seed in (1, 2):
        rows = [row.rpartition(",") for row in log(chip(bundle, seed, (0.1, 0.1))).splitlines()]
        text += "".join(f"{start},1\n" * int(shots) for start, _, shots in rows)
        path.write_text(text)
        assert record(tmp_path, path).shots == 50 * len(bundle.circuits)


def test_running_totals_and_a_swapped_pair_are_refused(tmp_path):
    bundle = export(tmp_path, gamma="0:1:4")
    first, second = (chip(bundle, seed, (0.03, 0.05)) for seed in (1, 2))
    files = list(first)
    swapped = first | {files[-1]: first[files[-2]], files[-2]: first[files[-1]]}
    with pytest.raises(qbj.InputError, match="not swapped"):
        record(tmp_path, swapped)
    record(tmp_path, first, name="lab")
    totals = {file: Counter(first[file]) + Counter(second[file]) for file in files}
    with pytest.raises(qbj.InputError, match="running totals"):
        record(tmp_path, totals, name="lab")
    assert record(tmp_path, chip(bundle, 3, (0.03, 0.05), shots=2000), name="lab").imported == 26


def test_counts_that_no_export_asked_for_need_a_name(tmp_path):
    bundle = export(tmp_path)
    first, second, third = (chip(bundle, seed, fidelity=0.9) for seed in range(3))
    with pytest.raises(qbj.InputError, match="--name"):
        record(tmp_path, [first, second])
    record(tmp_path, first, name="A")
    top_up = export(tmp_path, 1500)
    with pytest.raises(qbj.InputError, match=r"No export asked A.*--name"):
        record(tmp_path, second)
    assert record(tmp_path, chip(top_up, seed=5)).name == "A"
    assert record(tmp_path, third, name="A").shots == 14_000


def test_a_raw_score_needs_no_readout_circuits(tmp_path, cli):
    place = {"shots": 100, "format": "cirq", "device": "line:2"}
    bundle = qbj.export_circuits(game="chsh", out=tmp_path / "chsh", **place)
    assert [each.kind for each in bundle.circuits] == ["task"] * 4
    assert record(bundle.folder, chip(bundle)).missing == 0
    assert qbj.report(bundle.folder).games[0].points[0].p_value < 1e-3

    bundle = export(tmp_path / "cards")
    record(bundle.folder, {f: own for f, own in chip(bundle).items() if "readout" not in f})
    assert "no report yet" in cli.error("report", bundle.folder)
    assert len(qbj.report(bundle.folder, correct_readout=False).runs) == 1


def test_a_second_export_asks_only_for_what_is_missing(tmp_path):
    first = export(tmp_path)
    absent, cut, *_ = (each.file for each in first.circuits)
    counts = chip(first) | {cut: chip(first, shots=300)[cut]}
    del counts[absent]
    result = record(tmp_path, counts, name="Lab")
    assert (result.missing, result.missing_files, result.short) == (1, (absent,), 1)
    assert not qbj.report(tmp_path).runs

    second = export(tmp_path)
    assert [each.shots for each in second.circuits] == [1000, 700]
    assert second.circuits[0].file == absent
    assert record(tmp_path, chip(second, seed=1)).missing == 0
    assert [(run.sampler, run.shots) for run in qbj.report(tmp_path).runs] == [("Lab", 1000)]
    # Its controls are there already, so this run is finished with no import at all.
    assert not export(tmp_path, gamma=0).circuits
    assert [point.gamma for point in qbj.report(tmp_path).runs[0].points] == [0, 1]


def test_an_earlier_export_can_still_be_answered(tmp_path):
    queued = export(tmp_path)
    export(tmp_path, strategy="H", gamma=0.5)
    record(tmp_path, chip(queued))
    assert [run.strategy for run in qbj.report(tmp_path).runs] == ["best"]


def test_two_machines_are_never_pooled(tmp_path):
    bundle = export(tmp_path)
    record(tmp_path, chip(bundle), name="good")
    poor = record(tmp_path, chip(bundle, fidelity=0.5, shots=400), name="poor")
    runs = {run.sampler: run for run in qbj.report(tmp_path).runs}
    assert (runs["good"].shots, runs["poor"].shots) == (1000, 400)
    assert runs["good"].points[0].tvd < 0.05 < runs["poor"].points[0].tvd
    with pytest.raises(qbj.InputError, match=r"'good' and 'poor'.*--name"):
        export(tmp_path)
    assert {each.shots for each in export(tmp_path, name="POOR ").circuits} == {600}
    poor.records.unlink()
    assert [run.sampler for run in qbj.report(tmp_path).runs] == ["good"]


@pytest.mark.slow
@pytest.mark.parametrize("encoding", ["strategy", "rank"])
def test_mistakes_are_refused_and_noise_is_not(tmp_path, encoding):
    bundle = export(tmp_path, 500, encoding=encoding, device="willow_pink", gamma="pi/2")
    counts = chip(bundle, misreads=(0.03, 0.08), fidelity=0.7)
    before = contents(tmp_path)
    with pytest.raises(qbj.InputError, match=r"bit order.*Try --bit-order qiskit"):
        record(tmp_path, reversed_bits(counts))
    # Each circuit gets its neighbour's counts: the same deal at the other point.
    files = list(counts)
    swapped = {file: counts[files[place ^ 1]] for place, file in enumerate(files)}
    with pytest.raises(qbj.InputError, match="wrong bundle"):
        record(tmp_path, swapped)
    assert contents(tmp_path) == before
    assert record(tmp_path, swapped, force=True).missing == 0

    noises = [
        {"fidelity": 0.0},
        {"fidelity": 0.15},
        {"misreads": (0.4, 0.4)},
        {"misreads": (0, 0.9)},
        {"fidelity": 0.5, "shots": 3},
    ]
    if encoding == "strategy":  # A stuck qubit, and random bits that lean the reversed way.
        noises += [
            {"misreads": [(0, 0), (0, 1)]},
            {"fidelity": 0, "misreads": [(0.4, 0), (0, 0.4)]},
        ]
    for number, noise in enumerate(noises):
        assert record(tmp_path, chip(bundle, **noise), name=f"chip {number}").missing == 0


def test_uneven_shots_make_one_run(tmp_path):
    bundle = export(tmp_path, gamma="0.5:1:2")
    parts = [chip(bundle, shots=shots) for shots in (700, 800, 900)]
    files = [each.file for each in bundle.circuits]
    part_by_gamma = {0.5: 0, 1.0: 1}
    chosen = [part_by_gamma.get(each.params.get("gamma"), 2) for each in bundle.circuits]
    result = record(tmp_path, {f: parts[part][f] for f, part in zip(files, chosen, strict=True)})
    assert (result.missing, result.short) == (0, len(files))
    assert [(run.shots, len(run.points)) for run in qbj.report(tmp_path).runs] == [(700, 2)]


def test_any_game_with_symbols_folding_and_an_inverted_bit(tmp_path):
    a, b = cirq.LineQubit.range(2)
    circuit = cirq.Circuit(
        cirq.ry(sympy.Symbol("t")).on(a), cirq.CNOT(a, b), cirq.measure(a, b, invert_mask=(True,))
    )
    game = qbj.Game("bet", [qbj.Case("only", 1, circuit, {"00": 0, "01": 3, "10": -1, "11": 0})])
    options = {"device": "line:3", "params": [{"t": 0.6}, {"t": 2.0}], "extrapolate": True}
    bundle = qbj.export_circuits(game=game, out=tmp_path, shots=2000, format="cirq", **options)
    assert [each.variant for each in bundle.circuits] == [None] * 2 + ["fold 3"] * 2 + [None] * 2
    record(tmp_path, chip(bundle, misreads=(0.05, 0.2)))
    (result,) = qbj.report(tmp_path).games
    for point, t in zip(result.points, (0.6, 2.0), strict=True):
        assert point.mitigated == pytest.approx(4 * np.sin(t / 2) ** 2 - 1, abs=3 * point.stderr)
    with pytest.raises(qbj.InputError, match="would ignore gamma"):
        qbj.export_circuits(game=game, out=tmp_path, shots=1, gamma=np.array([0, 1]), **options)


@pytest.mark.slow
def test_a_named_game(cli, tmp_path):
    bundle = qbj.export_circuits(
        game="chsh", out=tmp_path, shots=900, format="cirq", device="line:2"
    )
    record(tmp_path, chip(bundle))
    (point,) = qbj.report(tmp_path).games[0].points
    assert point.noisy == pytest.approx(np.cos(np.pi / 8) ** 2, abs=3 * point.stderr)
    command = "export", "--out", tmp_path, "--shots", 1000, "--device", "line:2", "--game"
    assert cli.json(*command, "chsh")["total_shots"] == 4 * 100
    assert "would ignore rules" in cli.error(*command, "chsh", "--rules", "blackjack")
    gammas = {
        each["params"].get("gamma")
        for each in cli.json(*command, "chicken", "--gamma", "1")["circuits"]
    }
    assert gammas == {1, None}


@pytest.mark.slow
def test_deals_that_share_a_shoe_share_their_files(tmp_path):
    bundle = export(tmp_path, encoding="shoe", device="willow_pink", gamma="pi/2")
    assert len(bundle.circuits) <= 2 * 4 + 2  # At most four moves at the point and its control.
    counts = chip(bundle, misreads=(0.01, 0.04))
    with pytest.raises(qbj.InputError, match="bit order"):
        record(tmp_path, reversed_bits(counts))
    record(tmp_path, counts)
    (point,) = qbj.report(tmp_path).runs[0].points
    assert point.mitigated == pytest.approx(point.ideal, abs=3 * point.stderr)


def test_bad_input(tmp_path, monkeypatch):
    (tmp_path / "manifest.json").write_text("{}")
    with pytest.raises(qbj.InputError, match="not written by qbj"):
        export(tmp_path)
    folder = tmp_path / "run"
    bundle = export(folder)
    for counts, options, message in [
        ({}, {}, "no shots"),
        (None, {}, "must be a path"),
        ({}, {"name": " "}, "name must be"),
        ({}, {"bit_order": "little"}, "Unknown bit order"),
        (chip(export(tmp_path / "other", gamma=0.5), shots=1), {}, "another bundle"),
    ]:
        with pytest.raises(qbj.InputError, match=message):
            record(folder, counts, **options)
    (folder / bundle.export).write_text((folder / bundle.export).read_text().replace("1000", "1"))
    with pytest.raises(qbj.InputError, match="damaged or edited"):
        record(folder, {})
    monkeypatch.setattr(exporting, "MAX_CIRCUITS", 13)
    with pytest.raises(qbj.InputError, match="over 13 circuits"):
        export(tmp_path / "large")
