"""`qbj export`: a game's circuits as files, for any machine."""

import dataclasses
import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import cirq

from qbj.bundles.bundle import MANIFEST
from qbj.bundles.exporting import (
    ExportedCircuit,
    Exporter,
    archive_of,
    check_manifest_is_ours,
    name_to_top_up,
)
from qbj.bundles.formats import SUFFIXES
from qbj.games.ewl import registry as ewl_games
from qbj.games.ewl.tables import LAYOUTS
from qbj.games.game_files import is_file, split_name
from qbj.games.listed import Game, ListedGame
from qbj.games.nonlocal_games import registry as nonlocal_games
from qbj.games.nonlocal_games.own import NonlocalGame
from qbj.mitigation.methods import read_mitigation
from qbj.pipeline.options import RunOptions, takes_options
from qbj.pipeline.pipeline import Pipeline, PlannedRun
from qbj.pipeline.points import circuit_points
from qbj.pipeline.wiring import open_pipeline
from qbj.records.folder import Folder
from qbj.reports.results import Tabular
from qbj.support.documents import OMITTED, OPTIONAL
from qbj.support.errors import InputError, choice, truth, unknown
from qbj.support.files import FilePath, prepare_folder, write_file
from qbj.support.seeds import check_shots
from qbj.theory.moves import MoveLike

if TYPE_CHECKING:
    from qbj.blackjack.comparison.points import Angles
    from qbj.blackjack.comparison.strategies import StrategyLike
    from qbj.blackjack.encodings.registry import EncodingLike
    from qbj.blackjack.exact.rule_files import RulesLike
    from qbj.blackjack.gates.entangler import EntanglerLike

Planner = Callable[[Pipeline], PlannedRun]

_BLACKJACK = (
    "rules",
    "gamma",
    "theta",
    "params",
    "strategy",
    "dealer_move",
    "witness",
    "encoding",
    "entangler",
)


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
        keeps_classical_game: For blackjack, whether I still stands and X still hits at every point.
    """

    _table = "circuits"

    folder: Path = dataclasses.field(metadata=OMITTED)
    format: str
    device: str
    name: str
    total_shots: int
    qubits: Mapping[int, str] = dataclasses.field(hash=False)
    export: str
    keeps_classical_game: bool | None = dataclasses.field(default=None, metadata=OPTIONAL)
    circuits: tuple[ExportedCircuit, ...]


@takes_options("device", "noise", "depolarize", "transformer", "mitigation", "seed", "recompile")
def export_circuits(
    rules: "RulesLike | None" = None,
    *,
    out: FilePath,
    shots: int,
    format: str = "qasm2",
    name: str | None = None,
    game: Game | NonlocalGame | FilePath | None = None,
    gamma: "Angles | None" = None,
    theta: "Angles | None" = None,
    params: cirq.Sweepable = None,
    strategy: "StrategyLike | None" = None,
    dealer_move: MoveLike | None = None,
    witness: bool | None = None,
    encoding: "EncodingLike | None" = None,
    entangler: "EntanglerLike | None" = None,
    moves: ewl_games.MovesLike | None = None,
    questions: int | None = None,
    extrapolate: bool = False,
    **options: Any,
) -> Bundle:
    """Writes each circuit that a run lacks as a file, with any that measure readout error.

    Run them anywhere, give the counts to `import_counts`, and read the results with `report`.
    An argument that is left out has the default of the function that plays the game. The further
    circuits of any `mitigation` are written too.

    Args:
        rules: Blackjack's rules, as in `compare`.
        out: The folder for the files and, later, for the records.
        shots: The shots wanted for each circuit, counting those already imported.
        format: `qasm2`, `qasm3` or `cirq`, which is Cirq's JSON.
        name: The machine whose counts are already there. Needed only if the folder has several.
        game: Another game: a `Game`, or whatever `nonlocal_game` or `ewl` takes, such as `chsh`.
        gamma: As in `compare`, or in `ewl`.
        theta: As in `compare`.
        params: Any `cirq.Sweepable` over the symbols of blackjack or of a `Game`.
        strategy: As in `compare`.
        dealer_move: The same.
        witness: The same.
        encoding: The same.
        entangler: The same.
        moves: As in `ewl`.
        questions: As in `nonlocal_game`.
        extrapolate: Whether to write each circuit with its two-qubit gates tripled as well.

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
    arguments = {
        "rules": rules,
        "gamma": gamma,
        "theta": theta,
        "params": params,
        "strategy": strategy,
        "dealer_move": dealer_move,
        "witness": witness or None,
        "encoding": encoding,
        "entangler": entangler,
        "moves": moves,
        "questions": questions,
    }
    given: dict[str, Any] = {key: value for key, value in arguments.items() if value is not None}
    if game is None:
        from qbj.api.compare import read_comparison  # No other game loads blackjack.

        _check_only(given, *_BLACKJACK)
        request = read_comparison(**given)
        plan: Planner = request.plan
        keeps = request.game.entangler.keeps_classical_game(request.asked.columns)
    else:
        plan, keeps = _planner(game, given, options.get("seed")), None
    methods = options.get("mitigation")
    options["mitigation"] = read_mitigation(methods, methods is not None, extrapolate=extrapolate)
    settings = RunOptions(**options, shots=check_shots(shots), measure_readout=True, dry_run=True)
    with open_pipeline(settings) as pipeline:
        folder = Folder(prepare_folder(out))
        check_manifest_is_ours(folder.path)
        machine = name_to_top_up(name, folder)
        is_new = truth("recompile", settings.recompile)
        on = pipeline if is_new else pipeline.resuming(archive_of(folder.path))
        exporter = Exporter(on, plan)
    circuits, export = exporter.write(folder, form, machine)
    bundle = Bundle(
        folder=folder.path,
        format=form,
        device=on.processor.name,
        name=machine,
        total_shots=sum(circuit.shots for circuit in circuits),
        qubits={number: str(qubit) for qubit, number in exporter.numbers.items()},
        export=export,
        keeps_classical_game=keeps,
        circuits=tuple(circuits),
    )
    write_file(folder.path / MANIFEST, json.dumps(bundle.to_dict(), indent=1) + "\n")
    return bundle


def _check_only(given: Mapping[str, Any], *accepted: str) -> None:
    if ignored := [name for name in given if name not in accepted]:
        raise InputError(f"This game would ignore {' and '.join(ignored)}. Leave that out.")


def _planner(game: Any, given: Mapping[str, Any], seed: int | None) -> Planner:
    """Returns what plans the run of `play`, `nonlocal_game` or `ewl`."""
    if isinstance(game, Game):
        _check_only(given, "params")
        listed = ListedGame(game)
        points = circuit_points(given.get("params"), listed.symbols)
        return lambda pipeline: pipeline.plan(listed, points)
    if not _is_ewl(game):
        _check_only(given, "questions")
        return nonlocal_games.read_match(game, given.get("questions"), seed).plan
    _check_only(given, "gamma", "moves")
    playable = ewl_games.read_ewl(game, given.get("moves"))
    solved = playable.solve(given.get("gamma"))
    return lambda pipeline: playable.plan(pipeline, solved)


def _is_ewl(game: Any) -> bool:
    """Tells an EWL game from a nonlocal one, by its name or by its file's keys."""
    if isinstance(game, NonlocalGame | Mapping):
        return isinstance(game, Mapping)
    for family in (ewl_games, nonlocal_games):
        if split_name(game)[0] in {split_name(name)[0] for name in family.NAMES}:
            return family is ewl_games
    if not is_file(game):
        names = (*nonlocal_games.NAMES, *ewl_games.NAMES)
        raise unknown("game", game, names, "or a JSON or TOML file")
    return any(key.strip().lower() in LAYOUTS for key in ewl_games.read_document(game))
