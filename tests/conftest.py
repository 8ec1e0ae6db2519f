import contextlib
import fnmatch
import json
import os

import pytest
from hypothesis import settings

from qbj.cli.main import main
from qbj.pipeline import setups
from tests.processes import running_python

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

# Slow tests by name. They compile every deal, start processes, or play very many rounds.
SLOW = [
    "test_interruptions.py::*",
    "test_*.py::*_no_cirq",
    "test_*.py::*_not_import_cirq",
    "test_*.py::*_needs_no_numba",
    "test_released.py::test_json_fields_*",
    "test_compare.py::test_routed_*",
    "test_compare.py::*_on_willow",
    "test_compare.py::test_a_bare_topology_*",
    "test_compare.py::test_the_plot_*",
    "test_compare.py::test_figures_match_*",
    "test_compare.py::*_standard_errors_*",
    "test_compare.py::test_large_circuits_*",
    "test_compare.py::test_extrapolating_*",
    "test_compare.py::test_with_no_mitigation_*",
    "test_compare.py::test_a_seed_repeats_*",
    "test_compiler.py::test_every_deal_*",
    "test_compiler.py::*_on_willow",
    "test_compiler.py::test_bare_topologies_*",
    "test_compiler.py::test_compiling_is_deterministic",
    "test_hit_compiler.py::test_one_hit_*",
    "test_hit_compiler.py::test_crowded_devices",
    "test_samplers.py::test_the_engine_path_*",
    "test_store.py::test_records_give_*",
    "test_store.py::test_trajectories_*",
    "test_noise.py::test_exact_noise_*",
    "test_noise.py::test_trajectories_*",
    "test_noise.py::test_the_grid_shortcut_*",
    "test_paper.py::test_every_deal_*",
    "test_paper.py::test_fifty_two_*",
    "test_paper_commands.py::test_sweep_*",
    "test_paper_commands.py::test_compile_hit",
    "test_coop.py::test_the_search",
    "test_coop.py::test_the_authors_list",
    "test_solver.py::*_brute_force",
    "test_solver.py::*_on_larger_games",
    "test_solver.py::*_farmers",
    "test_solver.py::test_exactly_the_shoes_*",
    "test_basic_strategy.py::*_brute_force_*",
    "test_sessions.py::*",
    "test_kernel.py::test_random_rules",
]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        name = f"{item.path.name}::{getattr(item, 'originalname', item.name)}"
        if any(fnmatch.fnmatchcase(name, pattern) for pattern in SLOW):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session", autouse=True)
def compile_cache(tmp_path_factory):
    """One fresh cache for the run, shared by pytest's workers, unless the caller chose one."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    os.environ.setdefault("QBJ_CACHE_DIR", str(shared / "cache"))


@pytest.fixture(scope="session", autouse=True)
def data_folder(tmp_path_factory):
    """Shots that are given no folder must not go to the real home."""
    os.environ["QBJ_DATA_DIR"] = str(tmp_path_factory.mktemp("data"))


@pytest.fixture
def forgetful():
    """Starts and ends a test with no compiled or simulated circuit kept in this process."""
    setups.forget()
    yield
    setups.forget()


@pytest.fixture(autouse=True)
def no_real_engine(monkeypatch):
    """No test may build the real Quantum Engine, which would look for credentials."""
    monkeypatch.setattr(
        "qbj.devices.engine.build_engine", lambda project: pytest.fail("built the real engine")
    )


@pytest.fixture
def start_python():
    """Starts Python with some arguments. It and its children are killed when the test ends."""
    with contextlib.ExitStack() as started:
        yield lambda *arguments, **options: started.enter_context(
            running_python(*arguments, **options)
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
