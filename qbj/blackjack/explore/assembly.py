"""Puts the page's files and its tables into one HTML document."""

import json
import re
from collections.abc import Mapping
from importlib import resources
from typing import Any

import numpy as np

_IMPORT = re.compile(r'^import \{[^}]*\} from "\./(\w+\.js)";\n', re.MULTILINE)


def assemble(tables: Mapping[str, Any]) -> str:
    """Returns a page that needs no other file."""
    data = json.dumps(tables, default=np.ndarray.tolist, separators=(",", ":"), allow_nan=False)
    # With no "<" in it, no name of a user's can end the element that holds the tables.
    data = data.replace("<", r"\u003c")
    return (
        _read("index.html")
        .replace('<link rel="stylesheet" href="page.css">', f"<style>\n{_read('page.css')}</style>")
        .replace('<script type="module" src="main.js">', f'<script type="module">\n{_script()}')
        .replace('type="application/json">{}', f'type="application/json">{data}')
    )


def _script() -> str:
    """Joins the modules, each after those that it imports. They then share one scope."""
    modules: dict[str, str] = {}

    def add(name: str) -> None:
        text = _read(name)
        for imported in _IMPORT.findall(text):
            add(imported)
        modules[name] = _IMPORT.sub("", text)

    add("main.js")
    return "\n".join(modules.values())


def _read(name: str) -> str:
    return (resources.files("qbj.blackjack.explore") / "page" / name).read_text("utf-8")
