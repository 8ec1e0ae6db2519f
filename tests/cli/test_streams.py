"""The program's output, wherever it is sent."""

import io
import os
import sys

import pytest

from qbj.cli.main import main
from tests.processes import run_python


def printed(monkeypatch, encoding, *arguments):
    stream = io.TextIOWrapper(io.BytesIO(), encoding)
    monkeypatch.setattr(sys, "stdout", stream)
    with pytest.raises(SystemExit):
        main(arguments)
    return stream.buffer.getvalue().decode(encoding)


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_a_narrow_encoding_keeps_wires_and_angles(monkeypatch, encoding):
    wide, narrow = (printed(monkeypatch, e, "circuit", "--deal=2,3v3") for e in ("utf-8", encoding))
    assert "?" not in narrow
    assert narrow.index("---") == wide.index("───")
    assert list(map(len, narrow.splitlines())) == list(map(len, wide.splitlines()))
    assert "gamma = pi/2, theta = pi/2" in printed(monkeypatch, encoding, "table")


@pytest.mark.slow
@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_full_disk_ends_with_one_message():
    with open("/dev/full", "w") as full:
        done = run_python("-m", "qbj", "table", stdout=full, check=False)
    assert done.returncode == 2
    assert done.stderr == "Error: Cannot write the output: no space left on device.\n"


def test_a_name_that_is_too_long(cli, tmp_path):
    long = tmp_path / ("x" * 300)
    for arguments in (["table", "--csv", long], ["table", "--csv", long / "a"], ["report", long]):
        assert str(long) in cli.error(*arguments)
