from pathlib import Path

import pytest

from qbj import InputError
from qbj.support.files import read_text, write_csv, write_file


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_reads_the_same_however_it_was_saved(tmp_path, encoding):
    (tmp_path / "f").write_bytes("é\r\nb\r".encode(encoding))
    assert read_text(tmp_path / "f", "file") == "é\nb\n"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ('name = "Дилемма заключённого"\n', "cp1251"),
        ('{"name": "Игра", "payoffs": [[3, 0], [5, 1]]}', "cp1251"),
        ("# Règles de la maison\n8–11,H,H\n", "cp1252"),
        ("0011,5\n" * 40_000 + "# Règles du café", "cp1252"),
        ('name = "Prisoner’s dilemma"', "cp1252"),
        ("≤8,H\n≥17,S\n", "utf-8"),
        ("≤8,H\n≥17,S\n", "utf-32"),
    ],
    ids=range(7),
)
def test_letters_survive_their_encoding(tmp_path, text, encoding):
    (tmp_path / "f").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "f", "file") == text


def test_an_image_is_not_text(tmp_path):
    (tmp_path / "f").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)))
    with pytest.raises(InputError, match="is not text"):
        read_text(tmp_path / "f", "file")


def test_a_file_over_a_megabyte_is_refused(tmp_path):
    (tmp_path / "f").write_text("#" * 1_000_001)
    with pytest.raises(InputError, match="over 1 MB"):
        read_text(tmp_path / "f", "file")


def test_a_failed_write_keeps_the_old_file(tmp_path, monkeypatch):
    def fail_halfway(self, data):
        self.write_text("half")
        raise OSError(28, "No space left on device")

    write_file(tmp_path / "f", "old")
    monkeypatch.setattr(Path, "write_bytes", fail_halfway)
    with pytest.raises(InputError, match="no space left"):
        write_file(tmp_path / "f", "new")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_csv_keeps_text_as_text_and_numbers_as_numbers(tmp_path):
    write_csv(tmp_path / "f.csv", ["name", "net"], [["=1+1", -0.5]])
    assert (tmp_path / "f.csv").read_text() == "name,net\n'=1+1,-0.5\n"
