"""Describes what users can script against: names, signatures, flags, JSON fields and CSV columns.

`python -m tests.released.surface > tests/released/VERSION.json` pins a release: what its manual,
its API reference and `--help` show, and nothing that merely happens to be reachable.
"""

import contextlib
import dataclasses
import enum
import inspect
import io
import json
import re
import tempfile
from pathlib import Path

import typer.main

import qbj
from qbj.cli.main import build_app, main

_RECORDS_THAT_USERS_BUILD = {"BetSpread", "Deal", "Outcome", "Rules"}

_SMALL = "--set=deck=0,3,5"
_PAIR = "--device=line:2 --depolarize=0.05"

COMMANDS = [
    "table --rules=snackjack-ethier --csv=CSV",
    "circuit --deal=2,3v3",
    "sample --deal=2,3v3 --shots=50 --seed=1 --csv=CSV",
    f"sweep {_SMALL} --gamma=1 --theta=1 --shots=50 --seed=1 --csv=CSV",
    "compile --deal=A,3vA --device=line:6",
    "compile --hit --set=deck=0,2,2 --device=grid:5x5",
    f"compare {_PAIR} --encoding=strategy --gamma=1.5 --shots=500 --seed=1 --out=DIR --csv=CSV",
    "report DIR",
    "chart --csv=CSV",
    "removal --csv=CSV",
    "equilibrium --simulate --csv=CSV",
    "house-rules --dealer-moves=I,Z --csv=CSV",
    "decoherence --p=0.1 --simulate --csv=CSV",
    f"coop --up=9 --dealer=10 --shoe=A,A,8,10 {_PAIR} --csv=CSV",
    "casino --rules=snackjack --player=basic,spread=1-4 -h 50 --sessions=3 --seed=1 --csv=CSV",
    f"compare {_PAIR} --encoding=strategy --gamma=1.5 --budget --by-deal --witness --csv=CSV",
    f"compare {_PAIR} --encoding=strategy --shots=10 --dry-run",
    "export --device=line:2 --encoding=strategy --gamma=1 --shots=10 --out=DIR/bundle",
    f"nonlocal chsh {_PAIR} --map --csv=CSV",
    f"ewl chicken {_PAIR} --gamma=1 --csv=CSV",
    "count --rules=snackjack --set=decks=4 --rounds=100000 --seed=1 --csv=CSV",
]


def public_objects():
    """Maps each public name to its function, class or constant."""
    return {name: getattr(qbj, name) for name in qbj.__all__}


def row_types():
    """The types that results hold, by the way that a user reaches them."""
    pair = {"device": "line:2", "encoding": "strategy"}
    casino = qbj.play_casino("snackjack", players="basic", hands=20, seed=1)
    rows = {
        "table.deals": qbj.table().deals[0],
        "sweep.points": qbj.sweep(gamma=1, theta=1, encoding="strategy").points[0],
        "compare.points": qbj.compare(gamma=1, **pair).points[0],
        "compile.readout": qbj.compile("A,3 v A", **pair).readout,
        "circuit.readout": qbj.circuit("A,3 v A").readout,
        "chart.cells": qbj.chart().cells[0],
        "removal_effects.effects": qbj.removal_effects().effects[0],
        "equilibrium.points": qbj.equilibrium().points[0],
        "equilibrium.player": qbj.equilibrium().player[0],
        "house_rules.options": qbj.house_rules(dealer_moves="I,Z").options[0],
        "decoherence.points": qbj.decoherence(p=0.1).points[0],
        "coop.cards": qbj.coop(9, 10, "A,A,8,10").cards[0],
        "play_casino.players": casino.players[0],
        "play_casino.players.by_true_count": casino.players[0].by_true_count[0],
    }
    return {way: type(row) for way, row in rows.items()}


def describe(objects):
    """Maps each object, and each member of a class, to its parameters or to None."""
    found = {}
    for name, value in objects.items():
        found[name] = _parameters(value)
        found |= {f"{name}.{key}": _parameters(member) for key, member in _members(value).items()}
    return found


def describe_documented(objects, manual):
    """`describe`, less what neither the manual's code nor the object's own reference shows."""
    found = {}
    for name, value in objects.items():
        reference = inspect.getdoc(value) or ""
        text = f"{manual} {reference}"
        # Users read a result, but do not build one, so the order of its fields is no promise.
        is_built = name in _RECORDS_THAT_USERS_BUILD or "Args:" in reference or f"{name}(" in manual
        is_called = is_built or not inspect.isclass(value)
        found[name] = _documented(_parameters(value), text) if is_called else None
        for key, member in _members(value).items():
            own = inspect.getdoc(member) if _has_entry(member) else None
            if own or _mentions(text, key):
                found[f"{name}.{key}"] = _documented(_parameters(member), f"{text} {own}")
    return found


def manual_code(root):
    """Returns the code of the README, the docs' pages and the tutorial, inline or in blocks."""
    pages = [root / "README.md", *root.glob("docs/**/*.md")]
    text = "\n".join(page.read_text(encoding="utf-8") for page in pages)
    code = re.findall(r"```.*?```|`[^`]+`", text, re.DOTALL)
    for notebook in root.glob("docs/**/*.ipynb"):
        cells = json.loads(notebook.read_text(encoding="utf-8"))["cells"]
        code += ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    return "\n".join(code)


def describe_flags():
    """Maps the flags that each command's help lists to their defaults."""
    return {
        f"{name} {flag if flag.startswith('-') else 'ARGUMENT'}": repr(parameter.default)
        for name, command in typer.main.get_command(build_app()).commands.items()
        for parameter in command.params
        if not parameter.hidden
        for flag in (*parameter.opts, *parameter.secondary_opts)
    }


def describe_output(commands):
    """Runs each command, and lists its JSON fields with their types, and its CSV columns."""
    found = {}
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder, "table.csv")
        for command in commands:
            words = [w.replace("CSV", str(table)).replace("DIR", folder) for w in command.split()]
            with contextlib.redirect_stdout(io.StringIO()) as out, contextlib.suppress(SystemExit):
                main([*words, "--json"])
            columns = table.read_text().splitlines()[0].split(",") if "CSV" in command else []
            fields = sorted(set(_fields(json.loads(out.getvalue()), "")))
            found[command] = {"fields": fields, "columns": columns}
    return found


def _members(kind):
    """A class's public members, without those that it has from Cirq or Python."""
    if not inspect.isclass(kind):
        return {}
    names = set(dir(kind))
    if dataclasses.is_dataclass(kind):
        names |= {field.name for field in dataclasses.fields(kind)}
    foreign = [base for base in kind.__mro__[1:] if not base.__module__.startswith("qbj")]
    return {
        name: getattr(kind, name, None)
        for name in sorted(names)
        if not name.startswith("_") and not any(hasattr(base, name) for base in foreign)
    }


def _has_entry(member):
    """Whether the API reference lists a member by its own docstring."""
    return inspect.isroutine(member) or isinstance(member, property)


def _mentions(text, name):
    return re.search(rf"\b{name}\b", text) is not None


def _documented(parameters, text):
    """Drops the optional parameters that `text` never names, unless a later one needs the place."""
    if parameters is None:
        return None
    kept = []
    for name, kind, default in reversed(parameters):
        holds_a_place = kind.startswith("POSITIONAL") and kept and kept[0][1] == kind
        if default is None or holds_a_place or _mentions(text, name):
            kept.insert(0, [name, kind, default])
    return kept


def _parameters(value):
    is_class = inspect.isclass(value) and not issubclass(value, Exception | enum.Enum)
    if not (is_class or inspect.isfunction(value) or inspect.ismethod(value)):
        return None
    return [
        [each.name, each.kind.name, None if each.default is each.empty else repr(each.default)]
        for each in inspect.signature(value).parameters.values()
    ]


def _fields(value, path):
    if isinstance(value, dict) and "cirq_type" not in value:
        for key, item in value.items():
            yield from _fields(item, f"{path}.{'*' if set(key) <= set('01') else key}")
    elif isinstance(value, list):
        for item in value:
            yield from _fields(item, f"{path}[]")
    else:
        yield f"{path}: {'number' if type(value) in (int, float) else type(value).__name__}"


if __name__ == "__main__":
    manual = manual_code(Path(__file__).parents[2])
    surface = {
        "python": describe_documented(public_objects(), manual),
        "rows": describe_documented(row_types(), manual),
        "flags": describe_flags(),
        "output": describe_output(COMMANDS),
    }
    parts = (
        f'"{part}": {{\n'
        + ",\n".join(f" {json.dumps(key)}: {json.dumps(value)}" for key, value in entries.items())
        + "\n}"
        for part, entries in surface.items()
    )
    print("{" + ",\n".join(parts) + "}")
