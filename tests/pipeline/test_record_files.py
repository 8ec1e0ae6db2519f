import pytest

import qbj
from qbj.records.folder import Folder
from tests.pipeline.helpers import compare

SMALL = {"rules": qbj.Rules(deck=(0, 3, 5)), "gamma": 0, "shots": 20, "seed": 1}


@pytest.fixture
def recorded(tmp_path):
    compare(tmp_path / "first", **SMALL)
    (path,) = tmp_path.glob("first/*.jsonl")
    return path


def results(folder):
    index = Folder(folder)
    return list(index.read(index.every_batch()))


@pytest.mark.parametrize("end", ["\n", "\r", "\r\n", "\r\r\n"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_any_encoding_and_line_end_reads_the_same(recorded, caplog, end, mark):
    whole, text = results(recorded.parent), recorded.read_text()
    assert len(whole) == 6
    for encoding in ("utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"):
        recorded.write_bytes((mark + text.replace("\n", end)).encode(encoding))
        assert results(recorded.parent) == whole
    assert not caplog.text


def test_a_torn_file_in_utf_16_loses_its_last_line_alone(recorded, caplog):
    whole = results(recorded.parent)
    recorded.write_bytes(recorded.read_text().encode("utf-16")[:-41])
    assert results(recorded.parent) == whole[:-1]
    assert "torn last line" in caplog.text


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: bytes(len(data)), "only zero bytes"),
        (lambda data: data.replace(b"\n", b" "), "line 1: it is not JSON"),
        (lambda data: b"Access denied", "line 1: it is not JSON"),
    ],
)
def test_a_lost_file_is_not_called_a_torn_line(recorded, damage, cause):
    recorded.write_bytes(damage(recorded.read_bytes()))
    with pytest.raises(qbj.InputError, match=cause):
        Folder(recorded.parent)


@pytest.mark.parametrize(
    ("crash", "kept"),
    [(lambda data: data[:9], 0), (lambda data: data[:90], 0), (lambda data: data + bytes(99), 6)],
)
def test_what_a_crash_leaves_is_a_torn_line(recorded, caplog, crash, kept):
    recorded.write_bytes(crash(recorded.read_bytes()))
    assert len(results(recorded.parent)) == kept
    assert "torn last line" in caplog.text


def test_linked_folders_are_read_once_and_loops_end(tmp_path, recorded, caplog):
    compare(tmp_path / "unrelated", **SMALL | {"seed": 2})
    folder = tmp_path / "all"
    folder.mkdir()
    links = {"a": recorded.parent, "b": recorded.parent, "here": folder, "up": tmp_path}
    for name, target in links.items():
        (folder / name).symlink_to(target)
    (recorded.parent / "back").symlink_to(folder)
    again = compare(folder, **SMALL)
    assert (again.computed, again.shots, caplog.text) == (0, 20, "")

    (folder / "unplugged").symlink_to(tmp_path / "nowhere")
    (folder / "itself").symlink_to(folder / "itself")
    assert len(results(folder)) == 6
    assert caplog.text.count("a link that leads nowhere") == 2
