"""A program written against a release keeps working. Each `VERSION.json` describes one."""

import json
from pathlib import Path

import pytest

from tests.released import surface

PINNED = [json.loads(path.read_text()) for path in sorted(Path(__file__).parent.glob("*.json"))]


@pytest.fixture(params=PINNED)
def released(request):
    return request.param


def broken_calls(old, new):
    """Lists the ways in which a call that fits the parameters `old` may not fit `new`."""
    if old is None or new is None:
        return [] if old == new else ["it is no longer the same kind of thing"]
    positional = [each for each in old if each[1].startswith("POSITIONAL")]
    problems = [f"{each[0]} moved" for at, each in enumerate(positional) if new[at][0] != each[0]]
    now = {name: (kind, default) for name, kind, default in new}
    for name, kind, default in old:
        if name not in now:
            problems.append(f"{name} is gone")
        elif now[name][0] != kind or default not in (None, now[name][1]):
            problems.append(f"{name} changed")
    known = {name for name, _, _ in old}
    required = [name for name, kind, default in new if default is None and "VAR" not in kind]
    return problems + [f"{name} is new and required" for name in required if name not in known]


def assert_still_fits(pinned, present):
    assert pinned.keys() <= present.keys()
    problems = {name: broken_calls(pinned[name], present[name]) for name in pinned}
    assert {name: found for name, found in problems.items() if found} == {}


def test_public_names_and_signatures(released):
    names = [name for name in released["python"] if "." not in name]
    assert_still_fits(released["python"], surface.describe_python(names))


def test_the_rows_that_results_hold(released):
    assert_still_fits(released["rows"], surface.describe_rows())


def test_flags_and_their_defaults(released):
    present = surface.describe_flags()
    # A flag may go from a number to text that reads as that number.
    changed = {
        flag: present.get(flag)
        for flag, default in released["flags"].items()
        if present.get(flag) not in (default, repr(default))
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
        [["a", "POSITIONAL_OR_KEYWORD", None]],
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
