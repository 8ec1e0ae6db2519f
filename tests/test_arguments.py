"""Every argument of every public function, and every flag, given a value of the wrong kind."""

import inspect
import typing

import cirq
import pytest
import typer.main

import qbj
from qbj.cli.main import build_app
from qbj.cli.parsing import Command

SMALL = qbj.Rules(deck=(0, 3, 5))
PAIR = {"device": "line:2", "encoding": "strategy"}
RUN = {"rules": SMALL, "gamma": 1, **PAIR}
CASINO = {"rules": "snackjack", "players": "basic", "hands": 5, "seed": 1}
QUBIT = cirq.LineQubit(0)
TOSS = cirq.Circuit(cirq.H(QUBIT), cirq.measure(QUBIT))
COIN = qbj.Game("coin", [qbj.Case("toss", 1, TOSS, {"0": 0, "1": 1})])
COUNTS = {}

# A quick call of each. The fixture `folder` supplies `records`, `bundle` and COUNTS.
CALLS = {
    "Deal": {"player": (2, 3), "up": 1},
    "ExactNoiseSimulator": {},
    "Extrapolation": {},
    "Draw": {"odds": {"a": 1, "b": 1}},
    "Hit": {},
    "IndexPlay": {"action": "stand", "hand": 5, "up": 2, "index": 0},
    "Player": {},
    "RankHit": {"shoes": {"1": (1, 1, 2)}},
    "Rules": {},
    "SparseSimulator": {},
    "chart": {},
    "circuit": {"deal": "2,3 v 3", "encoding": "strategy"},
    "compare": RUN,
    "compile": {"deal": "2,3 v 3", **PAIR},
    "compile_hit": {"device": "grid:5x5", "rules": qbj.Rules(deck=(0, 2, 2))},
    "coop": {"up": 9, "dealer": 10, "shoe": "A,A,8,10"},
    "count": {"rules": qbj.Rules(decks=2), "tags": "1,0,-1"},
    "decoherence": {"p": 0.1},
    "equilibrium": {},
    "ewl": {"game": "prisoners-dilemma", "gamma": 1, "device": "line:2"},
    "explore": {"rules": qbj.Rules(deck=(0, 0, 8)), "device": "line:4"},
    "export_circuits": {"rules": SMALL, "out": "new", "shots": 10, "gamma": 1, **PAIR},
    "house_rules": {"dealer_moves": "I,Z"},
    "import_counts": {"folder": "bundle", "counts": COUNTS, "bit_order": "cirq"},
    "load_calibration": {"device": "line:2"},
    "load_records": {"folder": "records"},
    "nonlocal_game": {"game": "chsh"},
    "play": {"game": COIN},
    "play_casino": CASINO,
    "removal_effects": {},
    "report": {"folder": "records"},
    "sample": {"deal": "2,3 v 3", "shots": 10, "encoding": "strategy", "seed": 1},
    "search_coop": {"cards": 3, "rules": "snackjack"},
    "sweep": {"rules": SMALL, "gamma": 1, "theta": 1, "encoding": "strategy"},
    "table": {},
}

# Cirq's transformers and resolver behave as Cirq's own do; the others are tested with their parts.
UNCALLED = {"fold_gates", "schedule_late", "json_resolver"}
UNCALLED |= {"angle_ticks", "equation_13", "load_rules", "show_progress"}

# Arguments that would reach outside the process, and names, for which any value has a spelling.
UNTRIED = {"scheduler", "project", "processor", "snapshot", "config", "name", "sampler_name"}

WRONG = {"mapping": {1: 2, 2: 2, 3: 4}, "set": {1, 2, 3}, "true": True, "object": object()}
WRONG |= {"none": None, "text": "nonsense"}

GRIDS = ("compare", "equilibrium", "ewl", "export_circuits", "sweep")

# Where such a value has a plain meaning: an argument's name, or a call's and its argument's.
MEANINGFUL = {
    "mapping": {"deck", "odds", "shoe", "spread", "tags"},
    "set": {f"{call}.{angle}" for angle in ("gamma", "theta") for call in GRIDS},
    "true": {"Player.verbose", "Player.insurance", "export_circuits.witness"},
    "none": {
        "early_surrender",
        "max_hits",
        "double",
        "draw_to_split",
        "index_plays",
        "tags",
        "mitigation",
    },
    "text": {"out"},
}


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    path = tmp_path_factory.mktemp("arguments")
    qbj.compare(**RUN, out=path / "records")
    bundle = qbj.export_circuits(**CALLS["export_circuits"] | {"out": path / "bundle"})
    COUNTS.update({each.file: {"00": 10} for each in bundle.circuits})
    return path


@pytest.fixture
def folder(prepared, monkeypatch):
    monkeypatch.chdir(prepared)


def call(name, **changes):
    result = getattr(qbj, name)(**CALLS[name] | changes)
    if name == "IndexPlay":
        result = qbj.Player(index_plays=[result])
    if isinstance(result, qbj.Player):
        qbj.play_casino(**CASINO | {"players": [result]})
    return result


def is_refused(name, argument, value):
    try:
        call(name, **{argument: value})
    except qbj.InputError:
        return True
    return False


def test_every_public_function_is_tried():
    functions = {name for name in qbj.__all__ if inspect.isfunction(getattr(qbj, name))}
    assert functions <= CALLS.keys() | UNCALLED


@pytest.mark.slow
@pytest.mark.parametrize("name", CALLS)
def test_a_value_of_the_wrong_kind_is_an_input_error(name, folder):
    call(name)
    taken = [
        f"{argument}={kind}"
        for argument, parameter in inspect.signature(getattr(qbj, name)).parameters.items()
        for kind, value in WRONG.items()
        if argument not in UNTRIED
        and not {argument, f"{name}.{argument}"} & MEANINGFUL.get(kind, set())
        and value is not parameter.default
        and not (value is True and parameter.default is False)
        and not is_refused(name, argument, value)
    ]
    assert taken == []


def test_false_as_text_is_false():
    assert call("Hit", optional="false") == call("Hit", optional=False) != call("Hit")
    assert call("decoherence", simulate="false").points[0].adapted_simulated is None
    assert call("house_rules", simulate="no").options[0].simulated is None
    assert call("circuit", ewl="false").circuit == call("circuit", ewl=False).circuit


@pytest.mark.parametrize("path", [None, True, 2.5, {"a": 1}])
def test_a_result_is_saved_only_to_a_path(path):
    chart = qbj.chart()
    for save in (chart.to_csv, chart.plot)[: 1 if path is None else 2]:
        with pytest.raises(qbj.InputError, match="must be a path"):
            save(path)


COMMANDS = typer.main.get_command(build_app()).commands


@pytest.mark.parametrize("name", COMMANDS)
def test_every_flag_reads_numbers_and_switches_alike(name):
    command = COMMANDS[name]
    assert isinstance(command, Command)
    parameters = inspect.signature(inspect.unwrap(command.callback)).parameters
    hints = {name: typing.get_args(each.annotation)[0] for name, each in parameters.items()}
    for flag in command.params:
        kinds = set(typing.get_args(hints[flag.name])) or {hints[flag.name]}
        for kind, text, value in [
            (int, "1e3", 1000),
            (int, "1,000", 1000),
            (float, "75%", 0.75),
            (bool, "False", False),
            (bool, "true", True),
        ]:
            if kind in kinds:
                words = [f"{flag.opts[0]}={text}"]
                context = command.make_context(name, words, resilient_parsing=True)
                assert context.params[flag.name] == value, words
