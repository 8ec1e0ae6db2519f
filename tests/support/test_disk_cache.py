import contextlib
import functools
import importlib
import pickle
import sqlite3
import sys
import zlib

import diskcache
import pytest

from qbj.support import sources
from qbj.support.disk_cache import kept

GOOD = zlib.compress(b"[0.5]", 0)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("QBJ_CACHE_DIR", str(tmp_path))
    return tmp_path / "results"


@pytest.mark.parametrize(
    ("mode", "damaged"),
    [
        (diskcache.core.MODE_RAW, GOOD[:-3]),
        (diskcache.core.MODE_RAW, GOOD.replace(b"0.5", b"0.4")),
        (diskcache.core.MODE_RAW, b""),
        (diskcache.core.MODE_PICKLE, pickle.dumps(GOOD)),
    ],
)
def test_a_damaged_or_pickled_entry_is_rebuilt(folder, mode, damaged):
    assert kept("key", lambda: [0.5]) == kept("key", lambda: "unused") == [0.5]
    with contextlib.closing(sqlite3.connect(folder / "cache.db")) as database, database:
        database.execute("UPDATE Cache SET mode = ?, value = ?", (mode, damaged))
    assert kept("key", lambda: "rebuilt") == kept("key", lambda: "unused") == "rebuilt"


def test_work_goes_on_with_a_damaged_database(folder, caplog):
    folder.mkdir()
    (folder / "cache.db").write_text("no database" * 100)
    assert kept("key", lambda: 1) == 1
    assert "not being kept" in caplog.text


def test_an_entry_goes_stale_with_a_module_that_is_imported_late(tmp_path, monkeypatch):
    package = tmp_path / "late"
    package.mkdir()
    (package / "main.py").write_text(
        "def build(value):\n    return value\n"
        "def later():\n    from late import (\n        first,\n        second,\n    )\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    build = importlib.import_module("late.main").build
    del sys.modules["late"], sys.modules["late.main"]

    def after_editing(name, value):
        (package / f"{name}.py").write_text(f"VALUE = {value}\n")
        sources._module_digest.cache_clear()
        return kept("key", functools.partial(build, value))

    edits = [("second", 1), ("unrelated", 2), ("second", 3)]
    assert [after_editing(*edit) for edit in edits] == [1, 1, 3]
