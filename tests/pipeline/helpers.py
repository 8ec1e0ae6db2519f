import pytest

import qbj

QUICK = {"device": "line:2", "encoding": "strategy", "depolarize": 0.05}
FLAGS = ["--device=line:2", "--encoding=strategy", "--depolarize=0.05"]


def compare(folder, gamma="0:1:2", **arguments):
    return qbj.compare(out=folder, gamma=gamma, **QUICK | arguments)


def batch_lines(folder):
    """The whole lines that hold results."""
    text = "".join(path.read_text().rpartition("\n")[0] + "\n" for path in folder.glob("*.jsonl"))
    return [line for line in text.splitlines() if '"kind":"batch"' in line]


def assert_same_points(found, expected):
    found, expected = found["points"], expected["points"]
    assert len(found) == len(expected)
    for ours, theirs in zip(found, expected, strict=True):
        for key, value in theirs.items():
            close = None if value is None else pytest.approx(value, rel=1e-9, abs=1e-9)
            assert ours[key] == close, key
