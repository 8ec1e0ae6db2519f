import re
from pathlib import Path

import qbj

ROOT = Path(__file__).parent.parent


def test_every_public_name_loads():
    assert "compare" in qbj.__all__
    assert all(getattr(qbj, name) is not None for name in qbj.__all__)


def test_the_readmes_example_prints_what_it_says(capsys):
    code = re.search(r"```python\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.DOTALL)[1]
    exec(code, {})
    promised = re.findall(r"print\(.*# (.*)", code)
    assert capsys.readouterr().out.splitlines() == promised != []
