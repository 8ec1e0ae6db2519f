"""Sphinx's settings for the API reference. Building it needs no network."""

import re

from sphinx.application import Sphinx

import qbj

project = "qbj"
author = "The qbj developers"
release = qbj.__version__

extensions = ["sphinx.ext.autodoc", "sphinx.ext.napoleon"]
default_role = "code"
html_show_copyright = False
html_theme_options = {"page_width": "1150px", "sidebar_width": "260px", "fixed_sidebar": False}
html_sidebars = {"**": ["searchfield.html", "localtoc.html"]}

autodoc_member_order = "bysource"
autodoc_preserve_defaults = True
autodoc_typehints = "description"
autodoc_typehints_description_target = "documented"
napoleon_use_ivar = True
toc_object_entries_show_parents = "hide"

_CODE_OR_BAR = re.compile(r"(`[^`]*`)(\w?)|\|")


def _escape(match: re.Match) -> str:
    code, letter = match.groups()
    if code is None:
        return r"\|"
    return rf"{code}\ {letter}" if letter else code


def _as_rst(app: Sphinx, what: str, name: str, obj: object, _: object, lines: list) -> None:
    """Escapes what reStructuredText would misread: the bar of |01⟩, and a plural after code."""
    in_example = False
    for index, line in enumerate(lines):
        in_example = line.lstrip().startswith(">>>") or (in_example and bool(line.strip()))
        if not in_example:
            lines[index] = _CODE_OR_BAR.sub(_escape, line)


def _is_foreign(app: Sphinx, what: str, name: str, obj: object, *_: object) -> bool | None:
    """Leaves out what a class inherits from Cirq or Python, which have references of their own."""
    module = getattr(getattr(obj, "fget", obj), "__module__", None) or ""
    return None if what == "module" or module.startswith("qbj") else True


def setup(app: Sphinx) -> None:
    app.connect("autodoc-process-docstring", _as_rst)
    app.connect("autodoc-skip-member", _is_foreign)
