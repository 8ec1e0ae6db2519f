"""A program that follows a release's docs keeps working. Each `VERSION.json` describes one."""

import dataclasses
import json
from pathlib import Path

import pytest

from tests.released import surface

PINNED = [json.loads(path.read_text()) for path in sorted(Path(__file__).parent.glob("*.json"))]


@pytest.fixture(params=PINNED)
def released(request):
    return request.param


def keeps_default(old, new):
    """Compares two defaults' reprs. One may become `None`, which leaves it to the function."""
    return old is None or new in (old, "None")


def broken_calls(old, new):
    """Lists the ways in which a call that fits the parameters `old` may not fit `new`."""
    if old is None:
        return []
    if new is None:
        return ["it can no longer be called"]
    names = [name for name, _, _ in new]
    positional = [name for name, kind, _ in old if kind.startswith("POSITIONAL")]
    problems = [] if names[: len(positional)] == positional else ["a positional parameter moved"]
    now = {name: (kind, default) for name, kind, default in new}
    for name, kind, default in old:
        if name not in now:
            problems.append(f"{name} is gone")
        elif now[name][0] != kind or not keeps_default(default, now[name][1]):
            problems.append(f"{name} changed")
    known = {name for name, _, _ in old}
    required = [name for name, kind, default in new if default is None and "VAR" not in kind]
    return problems + [f"{name} is new and required" for name in required if name not in known]


def assert_still_fits(pinned, present):
    assert pinned.keys() - present.keys() == set()
    problems = {name: broken_calls(pinned[name], present[name]) for name in pinned}
    assert {name: found for name, found in problems.items() if found} == {}


def test_public_names_and_signatures(released):
    assert_still_fits(released["python"], surface.describe(surface.public_objects()))


def test_the_rows_that_results_hold(released):
    assert_still_fits(released["rows"], surface.describe(surface.row_types()))


def test_flags_and_their_defaults(released):
    present = surface.describe_flags()
    # A flag may go from a number to text that reads as that number.
    changed = {
        flag: present.get(flag)
        for flag, default in released["flags"].items()
        if not keeps_default(default, present.get(flag)) and present.get(flag) != repr(default)
    }
    assert changed == {}


def test_json_fields_and_csv_columns(released):
    present = surface.describe_output(released["output"])
    for command, pinned in released["output"].items():
        assert set(pinned["fields"]) <= set(present[command]["fields"]), command
        # New columns go last, since people read CSV files by position too.
        assert present[command]["columns"][: len(pinned["columns"])] == pinned["columns"], command


@pytest.mark.parametrize(
    "new",
    [
        None,
        [],
        [["a", "POSITIONAL_OR_KEYWORD", None]],
        [["a", "POSITIONAL_OR_KEYWORD", None], ["b", "KEYWORD_ONLY", None]],
        [["a", "POSITIONAL_OR_KEYWORD", None], ["b", "KEYWORD_ONLY", "2"]],
        [["c", "POSITIONAL_OR_KEYWORD", "0"], ["a", "POSITIONAL_OR_KEYWORD", None]],
        [["a", "KEYWORD_ONLY", None], ["b", "KEYWORD_ONLY", "1"]],
        [
            ["a", "POSITIONAL_OR_KEYWORD", None],
            ["b", "KEYWORD_ONLY", "1"],
            ["c", "KEYWORD_ONLY", None],
        ],
    ],
)
def test_the_check_sees_a_break(new):
    old = [["a", "POSITIONAL_OR_KEYWORD", None], ["b", "KEYWORD_ONLY", "1"]]
    assert broken_calls(old, new) != broken_calls(old, old) == []


def test_keywords_may_change_places_and_a_default_may_become_none():
    old = [["a", "KEYWORD_ONLY", "1"], ["b", "KEYWORD_ONLY", "2"]]
    assert broken_calls(old, [["b", "KEYWORD_ONLY", "2"], ["a", "KEYWORD_ONLY", "None"]]) == []


def test_only_what_the_docs_show_is_pinned():
    @dataclasses.dataclass
    class Result:
        """A result, with its `mean`."""

        mean: float
        stderr: float
        scratch: int

        def plot(self, path=None, *, debug=False):
            """Draws it to `path`."""

    pinned = surface.describe_documented({"Result": Result}, manual="result.stderr")
    assert list(pinned) == ["Result", "Result.mean", "Result.plot", "Result.stderr"]
    assert pinned["Result"] is None
    assert [name for name, _, _ in pinned["Result.plot"]] == ["self", "path"]
