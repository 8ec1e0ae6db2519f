"""A kernel's cache follows every source that is compiled into it."""

import importlib
import subprocess
import sys

import numpy as np
import pytest

import qbj
from qbj.support import kernels, sources

SOURCES = {
    "__init__": "",
    "constants": "FACTOR = 2\n",
    "unrelated": "",
    "helpers": """
from qbj.support.kernels import inline_helper
from toy import constants

@inline_helper
def scaled(x):
    return constants.FACTOR * x + 0
""",
    "main": """
from qbj.support.kernels import kernel
from toy.helpers import scaled

@kernel(nogil=True)
def run(x):
    return scaled(x)
""",
}


def test_the_cache_is_used_until_a_helper_or_a_constant_in_another_file_changes(
    tmp_path, monkeypatch
):
    package = tmp_path / "toy"
    package.mkdir()
    for name, source in SOURCES.items():
        (package / f"{name}.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def run_afresh():
        """Returns the kernel's value as a new process finds it, and whether it was cached."""
        sources._module_digest.cache_clear()
        try:
            run = importlib.import_module("toy.main").run
            return run(10), bool(run.stats.cache_hits)
        finally:
            for name in [name for name in sys.modules if name.split(".")[0] == "toy"]:
                del sys.modules[name]

    assert run_afresh() == (20, False)
    (package / "unrelated.py").write_text("OTHER = 1\n")
    assert run_afresh() == (20, True)
    (package / "helpers.py").write_text(SOURCES["helpers"].replace("+ 0", "+ 1"))
    assert run_afresh() == (21, False)
    (package / "constants.py").write_text("FACTOR = 3\n")
    assert run_afresh() == (31, False)
    assert run_afresh() == (31, True)


def double(x):
    return 2 * x


@pytest.mark.parametrize(
    "step", ["_CacheLocator.ensure_cache_path", "IndexDataCacheFile.save"], ids=["folder", "file"]
)
def test_a_kernel_runs_where_its_cache_cannot_be_written(step, tmp_path, monkeypatch, caplog):
    def refuse(*arguments):
        raise PermissionError

    monkeypatch.setattr("numba.core.config.CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(f"numba.core.caching.{step}", refuse)
    kernels.notice_once.cache_clear()
    assert kernels.kernel(double)(21) == 42
    assert "NUMBA_CACHE_DIR" in caplog.text


def test_a_kernel_runs_uncached_if_numba_renames_its_private_fields(monkeypatch, caplog):
    monkeypatch.setattr("numba.core.caching.IndexDataCacheFile.__init__", lambda *_, **__: None)
    kernels.notice_once.cache_clear()
    compiled = kernels.kernel(double)
    assert (compiled(21), compiled.stats.cache_path) == (42, None)
    assert "cannot be kept with numba" in caplog.text


def test_a_kernel_may_not_return_arrays_in_a_tuple_since_ctrl_c_would_not_survive_it():
    def pair() -> tuple[float, np.ndarray]:
        return 0.0, np.zeros(1)

    with pytest.raises(TypeError, match="pair may not"):
        kernels.kernel(nogil=True)(pair)


@pytest.mark.slow
def test_a_new_process_loads_the_solver_without_the_compiler_and_gets_the_same_figure():
    expected = qbj.table("blackjack").expectation
    code = "import sys, qbj; print(qbj.table('blackjack').expectation, *sys.modules)"
    output = subprocess.check_output([sys.executable, "-c", code], text=True, timeout=120)
    figure, *modules = output.split()
    assert float(figure) == expected
    assert "numba" in modules
    assert "scipy.linalg" not in modules
