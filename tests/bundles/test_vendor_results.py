"""Results go in as Qiskit, IBM's downloads and Braket give them."""

import base64
import io
import json
import zlib

import numpy as np
import pytest

import qbj
from qbj.bundles import vendor_results
from tests.bundles.test_round_trip import chip, export

primitives = pytest.importorskip("qiskit.primitives")


def samples(counts):
    """Each shot as Qiskit's integer, whose lowest bit was measured first."""
    return [int(bits[::-1], 2) for bits, shots in counts.items() for _ in range(shots)]


def job_of(counts, width=2):
    arrays = (primitives.BitArray.from_samples(samples(own), width) for own in counts.values())
    data = (primitives.DataBin(c=array) for array in arrays)
    return primitives.PrimitiveResult(list(map(primitives.SamplerPubResult, data)))


def downloaded(job):
    return json.dumps(job, cls=pytest.importorskip("qiskit_ibm_runtime").RuntimeEncoder)


def recorded(folder):
    lines = (line for path in folder.glob("*.jsonl") for line in path.read_text().splitlines())
    return {r["file"]: r["counts"] for r in map(json.loads, lines) if r["kind"] == "batch"}


def test_every_form_gives_the_same_records(tmp_path):
    counts = chip(export(tmp_path, 60), misreads=(0.02, 0.05))
    job, hexes = job_of(counts), [list(map(hex, samples(own))) for own in counts.values()]
    rest = [{"data": {"c": {"samples": own, "num_bits": 2}}, "metadata": {}} for own in hexes]
    braket = [
        {"measurements": [list(map(int, bits)) for bits in own for _ in range(own[bits])]}
        | {"measuredQubits": [0, 1]}
        for own in counts.values()
    ]

    def file(text, name="job.json"):
        (tmp_path / name).write_text(text if isinstance(text, str) else json.dumps(text))
        return tmp_path / name

    forms = [
        lambda: (job, None),
        lambda: (list(job), "qiskit"),
        lambda: ([each.data.c for each in job], None),
        lambda: ({name: each.data.c for name, each in zip(counts, job, strict=True)}, None),
        lambda: ([each.data.c.get_counts() for each in job], "qiskit"),
        lambda: (file(downloaded(job)), None),
        lambda: (file({"results": rest}), None),
        lambda: ([file({"results": rest[:5]}, "a.json"), file({"results": rest[5:]})], None),
        lambda: (file(hexes), "qiskit"),
        lambda: (dict(zip(counts, hexes, strict=True)), "qiskit"),
        lambda: (file(braket), None),
        lambda: ([file(r, n[9:]) for n, r in zip(counts, braket, strict=True)][::-1], "cirq"),
    ]
    for number, form in enumerate(forms):
        given, order = form()
        result = qbj.import_counts(tmp_path, given, bit_order=order)
        assert recorded(tmp_path) == counts, number
        result.records.unlink()


def test_a_job_that_does_not_fit_is_refused(tmp_path, cli):
    counts = chip(export(tmp_path, 20))
    for job, options, message in [
        (list(job_of(counts))[1:], {}, "13 results.* 14 circuits"),
        (job_of(counts, width=3), {}, "3 bits.* measures 2"),
        (job_of(counts, width=1 + 8), {}, "9 bits"),
        (job_of(counts), {"bit_order": "cirq"}, "always in the bit order qiskit"),
        (counts, {}, "--bit-order"),
    ]:
        with pytest.raises(qbj.InputError, match=message):
            qbj.import_counts(tmp_path, job, **options)
    (tmp_path / "job.json").write_text(downloaded(job_of(counts)))
    assert cli.json("import", tmp_path, tmp_path / "job.json")["missing"] == 0


def test_a_job_is_not_taken_for_a_later_export_of_its_length(tmp_path):
    job = job_of(chip(export(tmp_path, 200), misreads=(0.02, 0.05)))
    qbj.import_counts(tmp_path, job)
    assert len(export(tmp_path, 400, gamma=1.1).circuits) == len(job)
    assert qbj.import_counts(tmp_path, job).imported == 0


def test_a_download_is_only_data_of_a_limited_size(tmp_path, monkeypatch):
    def packed(array):
        np.save(buffer := io.BytesIO(), array)
        text = base64.b64encode(zlib.compress(buffer.getvalue())).decode()
        return {"array": {"__type__": "ndarray", "__value__": text}, "num_bits": 2}

    export(tmp_path, 20)
    monkeypatch.setattr(vendor_results, "MAX_UNPACKED_BYTES", 10_000)
    for bits, message in [
        (packed(np.array([[{}]], dtype=object)), "holds object in place of bits"),
        (packed(np.zeros((1_000, 1), np.uint8)), "unpacks to over 0.01 MB"),
        (packed(np.zeros((2, 5, 1), np.uint8)), "several sets of parameters"),
        ({"array": {"__value__": "not Base64"}, "num_bits": 2}, "cannot be read"),
        ({"samples": ["0x4"], "num_bits": 2}, "no outcome of 2 bits"),
    ]:
        (tmp_path / "job.json").write_text(json.dumps({"results": [{"data": {"c": bits}}] * 14}))
        with pytest.raises(qbj.InputError, match=message):
            qbj.import_counts(tmp_path, tmp_path / "job.json")


@pytest.mark.slow
def test_brakets_local_simulator_runs_openqasm_3(tmp_path):
    simulator = pytest.importorskip("braket.default_simulator").StateVectorSimulator()
    program = pytest.importorskip("braket.ir.openqasm").Program
    bundle = export(tmp_path, 20, format="qasm3", device="weber", gamma="pi/2")
    texts = [(tmp_path / each.file).read_text() for each in bundle.circuits]
    results = [simulator.run_openqasm(program(source=text), shots=20) for text in texts]
    qbj.import_counts(tmp_path, results, name="Braket")
    (point,) = qbj.report(tmp_path).runs[0].points
    assert (point.noisy, point.tvd) == pytest.approx((point.ideal, 0))
