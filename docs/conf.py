"""Sphinx's settings for the manual. Building it needs no network."""

import re

import typer.main
from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective
from typer.testing import CliRunner

import qbj
from qbj.cli.main import build_app

project = "qbj"
author = "The qbj developers"
release = qbj.__version__

extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
default_role = "code"
highlight_language = "none"
exclude_patterns = ["**/.ipynb_checkpoints"]

html_theme = "furo"
html_title = f"qbj {release}"
html_show_copyright = False
html_static_path = ["_static"]
html_css_files = ["manual.css"]

# Headings get GitHub's anchors, so that one link serves both, and a broken one is a warning.
myst_heading_anchors = 3
# The tutorial holds its outputs, and the tests run it.
nb_execution_mode = "off"

autodoc_member_order = "bysource"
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


class _CommandHelp(SphinxDirective):
    """A section for each command, holding what its `--help` prints."""

    def run(self) -> list[nodes.Node]:
        sections: list[nodes.Node] = []
        program = build_app()
        for name in typer.main.get_command(program).commands:
            text = CliRunner().invoke(program, [name, "--help"], prog_name="qbj").stdout
            title, block = nodes.title(text=f"qbj {name}"), nodes.literal_block(text, text)
            sections.append(nodes.section("", title, block, ids=[f"qbj-{name}"]))
        return sections


def setup(app: Sphinx) -> None:
    app.add_directive("command-help", _CommandHelp)
    app.connect("autodoc-process-docstring", _as_rst)
    app.connect("autodoc-skip-member", _is_foreign)
