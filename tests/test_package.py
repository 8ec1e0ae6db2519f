import re
from pathlib import Path

import pytest

import qbj

ROOT = Path(__file__).parent.parent


def test_every_public_name_loads():
    assert "compare" in qbj.__all__
    assert all(getattr(qbj, name) is not None for name in qbj.__all__)


SAYS = re.compile(r"^print\(.*  # (.*)", re.M)
EXAMPLES = [
    pytest.param(code, id=f"{path.name}-{number}")
    for path in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")))
    for number, code in enumerate(re.findall(r"```python\n(.*?)```", path.read_text("utf-8"), re.S))
    # A whole program that follows each print with its output.
    if re.search(r"^import qbj$", code, re.M)
    and 0 < code.count("print(") == len(SAYS.findall(code))
]


@pytest.mark.parametrize("code", EXAMPLES)
def test_each_example_in_the_docs_prints_what_it_says(code, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(code, {"__name__": "example"})
    assert capsys.readouterr().out.splitlines() == SAYS.findall(code)
