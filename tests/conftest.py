import json
import os

import pytest
from hypothesis import settings

from qbj.cli.main import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def compile_cache(tmp_path_factory):
    """One fresh cache for the run, shared by pytest's workers, unless the caller chose one."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    os.environ.setdefault("QBJ_CACHE_DIR", str(shared / "cache"))


@pytest.fixture(autouse=True)
def no_real_engine(monkeypatch):
    """No test may build the real Quantum Engine, which would look for credentials."""
    monkeypatch.setattr(
        "qbj.devices.engine.build_engine", lambda project: pytest.fail("built the real engine")
    )


class Command:
    """Runs `qbj` in this process."""

    def __init__(self, capsys):
        self._capsys = capsys

    def _run(self, arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return stop.value.code, *self._capsys.readouterr()

    def text(self, *arguments):
        code, out, err = self._run(arguments)
        assert code == 0, err
        return out

    def json(self, *arguments):
        return json.loads(self.text(*arguments, "--json"))

    def error(self, *arguments):
        code, out, err = self._run(arguments)
        assert (code, out) == (2, "")
        return err


@pytest.fixture
def cli(capsys):
    return Command(capsys)
