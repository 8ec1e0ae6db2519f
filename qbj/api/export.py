"""`qbj export`: a game's circuits as files, for any machine."""

import dataclasses
import inspect
import json
import math
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, cast

import cirq

from qbj.api.compare import read_comparison
from qbj.api.named_games import NamedGame, is_named_game, named_planner
from qbj.blackjack.comparison.strategies import StrategyLike
from qbj.blackjack.encodings.registry import EncodingLike
from qbj.blackjack.exact.rule_files import RulesLike
from qbj.bundles.bundle import MANIFEST
from qbj.bundles.exporting import ExportedCircuit, Exporter, check_manifest_is_ours, name_to_top_up
from qbj.bundles.formats import SUFFIXES
from qbj.compilers.transforming import Transformer
from qbj.devices.processors import DeviceLike
from qbj.games.ewl.registry import MovesLike
from qbj.games.listed import Game, ListedGame
from qbj.mitigation.methods import MitigationLike, read_mitigation
from qbj.pipeline.options import RunOptions, open_pipeline
from qbj.pipeline.pipeline import Pipeline
from qbj.pipeline.plan import Plan
from qbj.pipeline.points import Angles, DefaultAngle, DefaultRange, circuit_points
from qbj.records.folder import Folder
from qbj.reports.results import Tabular
from qbj.support.documents import OMITTED
from qbj.support.errors import InputError, choice
from qbj.support.files import FilePath, prepare_folder, write_file
from qbj.support.seeds import check_shots
from qbj.theory.moves import MoveLike

_GAMMAS, _THETA = DefaultRange("0:pi/2:9"), DefaultAngle(math.pi / 2)


@dataclasses.dataclass(frozen=True, kw_only=True)
class Bundle(Tabular):
    """The circuits that a machine has yet to run. Its document is the folder's `manifest.json`.

    Attributes:
        folder: The folder that holds them.
        format: `qasm2`, `qasm3` or `cirq`.
        name: The machine whose missing shots they are, and the default for the next import.
        total_shots: The sum of the circuits' shots.
        qubits: The device's qubit for each number in use.
        export: The file in the folder from which an import learns what the circuits are.
    """

    _table = "circuits"

    folder: Path = dataclasses.field(metadata=OMITTED)
    format: str
    device: str
    name: str
    total_shots: int
    qubits: Mapping[int, str] = dataclasses.field(hash=False)
    export: str
    circuits: tuple[ExportedCircuit, ...]


def export_circuits(
    rules: RulesLike | Game = "snackjack",
    *,
    out: FilePath,
    shots: int,
    format: str = "qasm2",
    name: str | None = None,
    game: Game | NamedGame | None = None,
    device: DeviceLike | None = None,
    gamma: Angles = _GAMMAS,
    theta: Angles = _THETA,
    params: cirq.Sweepable = None,
    strategy: StrategyLike = "best",
    dealer_move: MoveLike | None = None,
    witness: bool = False,
    encoding: EncodingLike = "rank",
    moves: MovesLike | None = None,
    questions: int | None = None,
    transformer: Transformer | None = None,
    noise: cirq.NoiseModel | None = None,
    depolarize: float | None = None,
    extrapolate: bool = False,
    mitigation: MitigationLike | None = None,
) -> Bundle:
    """Writes each circuit that a run lacks as a file, with circuits that measure readout error.

    Run them anywhere, give the counts to `import_counts`, and read the results with `report`.

    Args:
        rules: Blackjack's rules, as in `compare`. Another game may stand in their place.
        out: The folder for the files and, later, for the records.
        shots: The shots wanted for each circuit, counting those already imported.
        format: `qasm2`, `qasm3` or `cirq`, which is Cirq's JSON.
        name: The machine whose counts are already there. Needed only if the folder has several.
        game: Another game: a `Game`, or whatever `nonlocal_game` or `ewl` takes, such as `chsh`.
        device: As in `compare`. A file of edges keeps its qubit numbers.
        gamma: As in `compare`, or in `ewl`.
        theta: As in `compare`.
        params: Any `cirq.Sweepable` over the symbols of blackjack or of a `Game`.
        strategy: As in `compare`.
        dealer_move: The same.
        witness: The same.
        encoding: The same.
        moves: As in `ewl`.
        questions: As in `nonlocal_game`.
        transformer: A Cirq transformer, applied to each compiled circuit.
        noise: A noise model in place of the device's own. A calibration guides the placement.
        depolarize: As in `compare`. It is recorded, and changes no circuit.
        extrapolate: Whether to write each circuit with its two-qubit gates tripled as well.
        mitigation: A list of `Mitigation` methods, whose further circuits are written too.

    Returns:
        The circuits to run, each with its file and its shots.

    Raises:
        InputError: If an argument is not understood, the game does not fit the device, or it takes
            over 20,000 circuits.

    Example:
        >>> bundle = qbj.export_circuits(
        ...     out="bundle", shots=500, gamma="pi/2", encoding="strategy", device="line:2"
        ... )
        >>> len(bundle.circuits), bundle.circuits[0].case, bundle.circuits[-1].kind
        (34, 'A,A v 2', 'readout')
    """
    form = choice("format", format, SUFFIXES)
    if game is None and (isinstance(rules, Game) or is_named_game(rules)):
        game, rules = cast("Game | NamedGame", rules), "snackjack"
    arguments = {
        "rules": rules,
        "gamma": gamma,
        "theta": theta,
        "params": params,
        "strategy": strategy,
        "dealer_move": dealer_move,
        "witness": witness,
        "encoding": encoding,
        "moves": moves,
        "questions": questions,
    }
    planner = _planner(game, arguments)
    options = RunOptions(
        device=device,
        noise=noise,
        depolarize=depolarize,
        shots=check_shots(shots),
        mitigation=read_mitigation(mitigation, extrapolate=extrapolate),
        transformer=transformer,
        measure_readout=True,
        dry_run=True,
    )
    with open_pipeline(options) as pipeline:
        folder = Folder(prepare_folder(out))
        check_manifest_is_ours(folder.path)
        machine = name_to_top_up(name, folder)
        exporter = Exporter(pipeline, planner)
    circuits, export = exporter.write(folder, form, machine)
    bundle = Bundle(
        folder=folder.path,
        format=form,
        device=pipeline.processor.name,
        name=machine,
        total_shots=sum(circuit.shots for circuit in circuits),
        qubits={number: str(qubit) for qubit, number in exporter.numbers.items()},
        export=export,
        circuits=tuple(circuits),
    )
    write_file(folder.path / MANIFEST, json.dumps(bundle.to_dict(), indent=1) + "\n")
    return bundle


def _planner(
    game: Game | NamedGame | None, arguments: Mapping[str, Any]
) -> Callable[[Pipeline], Plan]:
    """Returns what plans the run of `compare`, `play`, `nonlocal_game` or `ewl`."""
    defaults = inspect.signature(export_circuits).parameters
    given = {
        name: value
        for name, value in arguments.items()
        if type(value) is not type(defaults[name].default) or value != defaults[name].default
    }

    def check_only(*accepted: str) -> None:
        if ignored := [name for name in given if name not in accepted]:
            raise InputError(f"This game would ignore {' and '.join(ignored)}. Leave that out.")

    if game is None:
        own = {n: value for n, value in arguments.items() if n not in ("moves", "questions")}
        check_only(*own)
        return read_comparison(**own).plan
    if not isinstance(game, Game):
        check_only("gamma", "moves", "questions")
        return named_planner(game, **given)
    check_only("params")
    listed = ListedGame(game)
    points, _ = circuit_points(arguments["params"], listed.symbols).distinct()
    return lambda pipeline: pipeline.plan(listed, points)
