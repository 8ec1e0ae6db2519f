import cirq
import pytest

import qbj
from qbj.devices.sources import read_named


def edges_of(tmp_path, text):
    (tmp_path / "edges").write_bytes(text.encode())
    return {frozenset(edge) for edge in read_named(str(tmp_path / "edges")).edges}


@pytest.mark.parametrize(
    "text",
    [
        "0 1\n1 2\n",
        "\ufeffMy chip, 3 qubits\r\nSource;Target\r\n0;1;\r\n;;\r\n1;2;\r\n",
        'q1,q2\n"0","1"\n1.0,2.0',
        "# a line\nq0-q1  # first\nQ1 -- Q2\nq2 q1",
        "0 1 {}\n1 2 {}",
        "a,b,note\n0,1,checked\n1,2,",
        "[[0, 1],\n [1, 2]]",
        "[[0, 1], [1, 2]]",
        "[(0, 1), (1, 0), (1, 2)]",
        '{"n_qubits": 3, "simulator": false, "coupling_map": [[0, 1], [1, 2]]}',
        "0-1, 1-2",
        "3 2\n0 1\n1 2",
        "3,2\n0,1\n1,0\n1,2\n2,1",
        "3\n0 1\n1 2",
        "1 2\n0 1\n1 0",
    ],
)
def test_edge_files_as_people_save_them(tmp_path, text):
    a, b, c = cirq.LineQubit.range(3)
    assert edges_of(tmp_path, text) == {frozenset((a, b)), frozenset((b, c))}


@pytest.mark.parametrize(
    "text", ["(3,4) (3,5)", "3_4-3_5", "q(3, 4), q(3, 5)", "[[[3, 4], [3, 5]]]"]
)
def test_grid_qubits(tmp_path, text):
    assert edges_of(tmp_path, text) == {frozenset((cirq.GridQubit(3, 4), cirq.GridQubit(3, 5)))}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0 1\n1 2 3", "Line 2 .* not an edge"),
        ("0 1\nend", "Line 2 .* not an edge"),
        ("-1 2\n0 1", "Line 1 .* not an edge"),
        ("a,b\nNaN,1\n1,2", "Line 2 .* not an edge"),
        ("0,1\n#N/A,1\n1,2", "Line 2 .* not an edge"),
        ("1 1", "to itself"),
        ("0 1\n0 1 0 2", "one style"),
        ("0 1 1 2", "may be two edges"),
        ("[[0, 1], [0, 2]", "list .* is damaged"),
        ("title", "0 qubits"),
        ("", "0 qubits"),
    ],
)
def test_bad_edge_files(tmp_path, text, cause):
    with pytest.raises(qbj.InputError, match=cause):
        edges_of(tmp_path, text)
