"""However counts are written, they read the same; where they cannot, the message says why."""

import json
from collections import Counter

import cirq
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from qbj import InputError
from qbj.bundles.count_files import found_in, found_in_file
from qbj.bundles.counts import read_rows, summed

WIDTHS = {"task-a": 4, "task-b": 2}
COUNTS = {"task-a": {"0011": 1200, "1000": 7}, "task-b": {"01": 5}}
ROWS = "task-a,0011,1200\ntask-a,1000,7\ntask-b,01,5\n"


def read_counts(*arguments):
    return summed(read_rows(*arguments))


@pytest.fixture
def read(tmp_path):
    def read(text, order="cirq", name="counts.txt", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return read_counts(found_in_file(str(tmp_path / name)).rows, WIDTHS, order)

    return read


@pytest.mark.parametrize(
    ("order", "text"),
    [
        ("cirq", json.dumps(COUNTS)),
        ("qiskit", '{"circuits/task-a.qasm": {"1100": 1200, "0001": 7}, "task-b": {"10": 5}}'),
        ("qiskit", '{"C:\\\\TASK-A.QASM": {"11 00": 1200, "00 01": 7}, "task-b": {"1 0": 5}}'),
        ("qiskit", '{"task-a": {"0xC": 1200, "0x1": 7}, "task-b": {"counts": {"0x2": 5.0}}}'),
        ("qiskit", '{"task-a": {"12": 1200, "1": 7}, "task-b": {"2": 5, "0": 0}}'),
        ("cirq", '{"task-a": {"3": 1200, "8": 7}, "task-b": {"1": 5}}'),
        ("cirq", "{'task-a': Counter({3: 1200, 8: 7}), 'task-b': {(0, 1): 5}}"),
        ("cirq", '{"task-a": {"0011": 1200}, "task-b": ["01"], "task-a": {"1000": 7},\n'
                 ' "task-b": {"0b1": 4}, "task-b": null}'),
        ("cirq", "// From the lab\n" + json.dumps(COUNTS, indent=1)),
        ("cirq", ROWS),
        ("cirq", "| file | bits | count |\n|---|---|--:|\n|task-a|0011|1 200|\n|task-a|1000|7|\n"
                 "|task-b|01|5|"),
        ("cirq", "file,bits,count\n" + ROWS.replace("1200", '"1,200"') + "Total,,1212\n"),
        ("cirq", "Run of 3 May\n\nFile Name;Bit string;Counts;\n;;\n" + ROWS.replace(",", ";")),
        ("cirq", ROWS.replace(",", "\t").replace("\n", "\r\n")),
        ("cirq", "# from the lab\n" + ROWS.replace(",", "   ")),
        ("cirq", "file,bits,count\ntask-a,11,1200\ntask-a,1000,7\ntask-b,1,5\n"),  # A spreadsheet.
        ("cirq", ",count,circuit,outcome\n0,1200,task-a,'0011\n1,7,task-a,|1000>\n"
                 "file,bits,count\ntask-b,01,2\ntask-b,01,3\n"),
    ],
)  # fmt: skip
def test_every_form_reads_the_same(read, order, text):
    assert read(text, order) == COUNTS
    assert read(text, order, encoding="utf-16") == COUNTS


@pytest.mark.parametrize("text", ['{"01": 5}', "bits,count\n01,5", "01 5"])
def test_a_file_may_be_named_after_its_one_circuit(read, text):
    assert read(text, name="task-b.qasm.counts") == {"task-b": {"01": 5}}


def test_results_and_histograms_of_cirq():
    result = cirq.ResultDict(measurements={"round": np.array([[0, 1]] * 5)})
    for shots in (result, result.histogram(key="round"), result.measurements["round"]):
        counts = {"task-a": Counter({np.int64(3): np.int64(1200), 8: 7}), "task-b": shots}
        assert read_counts(found_in(counts, "").rows, WIDTHS, "cirq") == COUNTS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"task-c": {"01": 5}}', "no circuit 'task-c'.*another bundle"),
        ('{"task-b": {"011": 5}}', "no outcome of the 2 bits.*another bundle"),
        ('{"task-a": {"011": 5}}', "no outcome of the 4 bits"),
        ('{"task-b": {"0x4": 5}}', "no outcome of the 2 bits"),
        ('{"task-b": {"10 10": 5}}', "measure_all"),
        ('{"task-a": {"11": 5, "1": 2}}', "11 may be an integer, or 4 bits"),
        ('{"task-a": {"0011": 5, "12": 2}}', "'12' is not a bit string"),
        ('{"task-b": {"01": 0.25}}', "a probability"),
        ('{"task-b": {"01": -1}}', "whole number"),
        ('{"task-b": {"01": true}}', "whole number"),
        ('{"task-b": 5}', "5 in place of counts"),
        ('{"task-b": {"01": 5', "not whole JSON"),
        ("task-b,01,1.200", "Line 1.*write 1200"),
        ("task-b,01,5\ntask-b,11,1,200", "Line 2.*more cells"),
        ("task-b,01,5\n,11,2", "Line 2.*empty cell"),
        ("task-b,01,n/a\ntask-b,11,2", "Line 1"),
        ("task-a,1.01E+03,5", "spreadsheet"),
        ("Dear all", "no table of counts"),
    ],
)
def test_what_cannot_be_read_is_named(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@given(st.data(), st.integers(1, 80), st.sampled_from(["cirq", "qiskit"]))
def test_bits_hex_and_integers_agree_at_any_width(data, width, order):
    strings = st.text("01", min_size=width, max_size=width)
    counts = data.draw(st.dictionaries(strings, st.integers(1, 999), min_size=1, max_size=5))
    for write in (str, lambda bits: int(bits, 2), lambda bits: hex(int(bits, 2))):
        step = 1 if order == "cirq" else -1
        written = {"wide": {write(bits[::step]): count for bits, count in counts.items()}}
        assert read_counts(found_in(written, "").rows, {"wide": width}, order) == {"wide": counts}
