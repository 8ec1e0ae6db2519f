"""Measures G14 against its targets, in CPU time: its classical value, its score and its map."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np

import qbj
from qbj.games.listed import Case, Game, ListedGame
from qbj.games.nonlocal_games import referees
from qbj.games.nonlocal_games.classical_value import best_classical
from qbj.games.nonlocal_games.registry import read_match
from qbj.pipeline import setups
from qbj.pipeline.options import RunOptions
from qbj.pipeline.wiring import open_pipeline
from qbj.support.points import Points

SAMPLE = 2


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    """Returns the result, and the least time of three runs that remember no simulation."""
    seconds = []
    for _ in range(3):
        setups.forget()
        start = time.process_time()
        result = work()
        seconds.append(time.process_time() - start)
    return result, min(seconds)


def plain(names: tuple[str, ...]) -> float:
    """Compiles and simulates each of the 88 circuits by itself, on the named qubits."""
    match = read_match("g14")
    cases = [
        Case(str(row), 1 / 88, match.strategy.circuit(questions), match.payoffs(row))
        for row, questions in enumerate(match.questions)
    ]
    with open_pipeline(RunOptions()) as pipeline:
        chip = {str(qubit): qubit for qubit in pipeline.processor.graph}
        seats = [qubit for own in match.strategy.qubits for qubit in own]
        places = {seat: chip[name] for seat, name in zip(seats, names, strict=True)}
        game = ListedGame(Game("g14", cases), places)
        run = pipeline.plan(game, Points.of({}))
        return float(run.figures(run.asked).noisy[0])


def main() -> None:
    found, seconds = timed(lambda: best_classical(referees.g14()))
    print(f"Classical value: {88 * found.value:g}/88 in {seconds:.3f} s; the target is 10 s")

    qbj.compare()  # Loads the device, and fills the cache of compiled circuits.
    _, compare = timed(qbj.compare)
    result, seconds = timed(lambda: qbj.nonlocal_game("g14", map=True))
    print(f"On willow_pink: {result.noisy:.5f}; the target is 0.984")
    worst, median, best = np.quantile([place.noisy for place in result.places], [0, 0.5, 1])
    print(f"{len(result.places)} squares: best {best:.4f}, median {median:.4f}, worst {worst:.4f}")
    print(f"The map takes {seconds:.2f} s, {seconds / compare:.1f}× compare; the target is 5×")

    sample = result.places[:: len(result.places) // SAMPLE][:SAMPLE]
    values, slow = timed(lambda: [plain(place.qubits) for place in sample])
    gap = max(abs(value - place.noisy) for value, place in zip(values, sample, strict=True))
    ratio = (slow / SAMPLE) / (seconds / len(result.places))
    print(f"{ratio:.0f}× as fast as circuit by circuit on {SAMPLE} squares, within {gap:.0e} of it")


if __name__ == "__main__":
    main()
