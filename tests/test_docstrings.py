"""Every public name is documented, and its examples print what they say."""

import doctest
import inspect
import re

import cirq
import numpy as np
import pytest

import qbj

PUBLIC = {name: getattr(qbj, name) for name in qbj.__all__ if name not in ("GAMMA", "THETA")}
FUNCTIONS = [name for name, value in PUBLIC.items() if not inspect.isclass(value)]


def examples(name):
    names = {"qbj": qbj, "cirq": cirq, "np": np}
    found = doctest.DocTestFinder().find(PUBLIC[name], name, module=False, globs=names)
    return [test for test in found if test.examples]


@pytest.mark.parametrize("name", PUBLIC)
def test_each_name_has_a_docstring_of_its_own(name):
    # A dataclass with no docstring gets its signature as one.
    assert not (PUBLIC[name].__doc__ or f"{name}(").startswith(f"{name}(")


@pytest.mark.parametrize("name", FUNCTIONS)
def test_each_function_has_args_returns_raises_and_an_example(name):
    text = inspect.getdoc(PUBLIC[name])
    sections = dict(re.findall(r"^(\w+):\n((?:    .*\n|\n)+)", text + "\n", re.MULTILINE))
    assert {"Returns", "Raises", "Example"} - sections.keys() == set()
    assert examples(name)
    described = re.findall(r"^    \**(\w+):", sections.get("Args", ""), re.MULTILINE)
    assert set(described) == set(inspect.signature(PUBLIC[name]).parameters)


@pytest.mark.parametrize("name", [name for name in PUBLIC if examples(name)])
def test_the_examples_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runner = doctest.DocTestRunner(
        verbose=False, optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    )
    report = []
    for test in examples(name):
        runner.run(test, out=report.append)
    assert not runner.failures, "".join(report)
