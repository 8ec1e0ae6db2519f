"""The manual's examples run, and print what the manual shows.

A page's `python` and `console` blocks run in order, in one empty folder and one namespace. Where a
`print` is followed by a comment, that comment is its output.

`python -m tests.test_docs [FILE ...]` rewrites the output in the `console` blocks and the tutorial.
"""

import contextlib
import io
import os
import re
import shlex
import sys
import tempfile
from pathlib import Path
from unittest import mock

import nbclient
import nbformat
import pytest

from qbj.cli.main import main

ROOT = Path(__file__).parent.parent
TUTORIAL = ROOT / "docs" / "tutorial.ipynb"
BLOCK = re.compile(r"^```(python|console)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
SAYS = re.compile(r"^print\(.*?(?:  # (.*))?$", re.MULTILINE)
NUMBER = re.compile(r"([-+]?\d+(?:,\d{3})*(?:\.\d+)?)")
PAGES = [
    path
    for path in (ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md")))
    if BLOCK.search(path.read_text("utf-8"))
]
REFRESH = "if the new output is right, run `python -m tests.test_docs`"


def run_python(code, names):
    with contextlib.redirect_stdout(io.StringIO()) as out:
        exec(code, names)
    said = SAYS.findall(code)
    if any(said):
        assert out.getvalue().splitlines() == said, code


def run_commands(block):
    """Returns a `console` block with the present standard output under each command."""
    lines = []
    for command in re.findall(r"^\$ qbj (.*)", block, re.MULTILINE):
        with contextlib.redirect_stdout(io.StringIO()) as out, pytest.raises(SystemExit) as stop:
            main(shlex.split(command))
        assert stop.value.code == 0, command
        lines += [f"$ qbj {command}", *out.getvalue().splitlines()]
    return "".join(f"{line.rstrip()}\n" for line in lines)


def run_page(page):
    """Runs a page's examples, and returns its text with their present output."""
    names = {"__name__": "example"}

    def run(block):
        language, code = block.groups()
        if language == "console":
            return f"```console\n{run_commands(code)}```"
        run_python(code, names)
        return block[0]

    text = page.read_text("utf-8")
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.chdir(folder),
        mock.patch.dict(os.environ, QBJ_DATA_DIR=folder),
    ):
        return BLOCK.sub(run, text)


def run_tutorial():
    """Returns the tutorial with its present output, less notices and the times of the run."""
    notebook = nbformat.read(TUTORIAL, as_version=4)
    with tempfile.TemporaryDirectory() as folder:
        nbclient.execute(
            notebook, cwd=folder, timeout=900, record_timing=False, coalesce_streams=True
        )
    notebook.metadata.language_info = {"name": "python"}
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = [each for each in cell.outputs if each.get("name") != "stderr"]
    return notebook


def shown_in(notebook):
    """A notebook's output as text, with a word for each picture."""
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    return "\n".join(
        "picture" if "image/png" in data else data.get("text/plain", output.get("text", ""))
        for output in outputs
        for data in [output.get("data", {})]
    )


def read(text):
    """Splits text into words and numbers, whatever its tables' widths and its records' names."""
    text = re.sub(r"results-\w+-\w+", "results", text)
    pieces = NUMBER.split(re.sub("─+", "─", text))
    words = [" ".join(piece.split()) for piece in pieces[::2]]
    return words, [float(piece.replace(",", "")) for piece in pieces[1::2]]


def assert_shows(shown, present):
    """Numbers may differ a little, since another computer's rounding can change seeded shots."""
    (shown_words, shown_numbers), (words, numbers) = read(shown), read(present)
    assert shown_words == words, REFRESH
    assert shown_numbers == pytest.approx(numbers, rel=0.02, abs=0.002), REFRESH


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_page_shows_what_its_examples_print(page):
    assert_shows(page.read_text("utf-8"), run_page(page))


@pytest.mark.slow
def test_the_tutorial_shows_what_it_prints():
    shown = shown_in(nbformat.read(TUTORIAL, as_version=4))
    assert shown.count("picture") == 2
    assert_shows(shown, shown_in(run_tutorial()))


@pytest.mark.parametrize("stale", ["gain +0.1073", "loss +0.1173", "gain -0.1173", "gain"])
def test_the_check_sees_stale_output(stale):
    assert_shows("gain   +0.1172", "gain +0.1173")
    with pytest.raises(AssertionError):
        assert_shows(stale, "gain +0.1173")


def test_the_readmes_links_lead_to_files():
    """Sphinx checks the links of all other pages."""
    links = re.findall(r"\]\((?!https:)([^)#]+)", (ROOT / "README.md").read_text("utf-8"))
    assert links
    assert [link for link in links if not (ROOT / link).exists()] == []


if __name__ == "__main__":
    for path in [Path(name).resolve() for name in sys.argv[1:]] or [*PAGES, TUTORIAL]:
        if path.suffix == ".ipynb":
            nbformat.write(run_tutorial(), path)
        else:
            path.write_text(run_page(path), "utf-8")
