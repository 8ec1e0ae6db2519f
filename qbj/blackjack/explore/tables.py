"""All that the page knows of a game and its devices, from runs of the pipeline."""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np

from qbj.blackjack.comparison.game import load_blackjack
from qbj.blackjack.exact.best_play import classical_expectation
from qbj.blackjack.exact.cards import available, card_name
from qbj.blackjack.exact.endings import require_paper_round
from qbj.blackjack.exact.payoffs import DealPayoffs, payoffs
from qbj.blackjack.exact.rules import Rules, rules_name
from qbj.blackjack.explore.shots import MAX_STRINGS, described_endings, described_hand, widened
from qbj.blackjack.explore.surfaces import DEGREES, SAMPLES, fit
from qbj.pipeline.analysis import CaseFigures
from qbj.pipeline.pipeline import Pipeline, PlannedRun
from qbj.pipeline.setups import PLAIN
from qbj.readouts.tables import TableReadout
from qbj.support.errors import InputError
from qbj.support.progress import notice
from qbj.theory.moves import MOVE_SETS
from qbj.theory.su2 import TIE

MAX_PLAYED_DEALS = 40
"""Each deal has a circuit to compile and a table in the page. Four ranks make this many."""

MOVES = MOVE_SETS["pauli"]

# The ideal values must show which moves are tied, so they keep more places than `TIE` has.
_IDEAL_DECIMALS = 16
_DECIMALS = 7


def page_tables(rules: Rules, pipelines: Sequence[Pipeline]) -> dict[str, Any]:
    """Returns the document that the page reads. Its first machine is the ideal one."""
    unplayable = _why_unplayable(rules, pipelines)
    if unplayable:
        notice(f"The page will explore this game, but not deal it. {unplayable}")
    encoding = "strategy" if unplayable else "rank"
    ideal = _machine(rules, encoding, pipelines[0], is_ideal=True)
    devices = [_machine(rules, encoding, pipeline, is_ideal=False) for pipeline in pipelines]
    return {
        "game": rules_name(rules),
        "rules": rules.to_dict(),
        "shoe": [(card_name(card), count) for card, count in available(rules.shoe)],
        "encoding": encoding,
        "unplayable": unplayable,
        "classical": classical_expectation(rules),
        "degrees": DEGREES,
        "moves": MOVES,
        "tie": TIE,
        "deals": [_described_deal(rules, row) for row in payoffs(rules)],
        "machines": [ideal, *devices],
    }


def _why_unplayable(rules: Rules, pipelines: Sequence[Pipeline]) -> str | None:
    """Says why the devices cannot all deal the cards with the `rank` encoding, if so."""
    if (deals := len(payoffs(rules))) > MAX_PLAYED_DEALS:
        return (
            f"The game is too large to play in the page: it has {deals:,} deals, and the page "
            f"holds the circuits of at most {MAX_PLAYED_DEALS}."
        )
    try:
        require_paper_round(rules, "rank")
    except InputError:
        return "The page plays only the paper's round, with no peek and one choice: hit or stand."
    for pipeline in pipelines:
        try:
            programs = _planned(rules, "rank", "I", pipeline).programs
        except InputError:
            programs = []
        if not programs or not all(program.model.is_exact for program in programs):
            return (
                "The game is too large to play in the page: the circuits that draw its cards are "
                f"beyond the model of {pipeline.processor.name}."
            )
    return None


def _planned(rules: Rules, encoding: str, move: str, pipeline: Pipeline) -> PlannedRun:
    return pipeline.plan(load_blackjack(rules, encoding, move), SAMPLES)


def _described_deal(rules: Rules, row: DealPayoffs) -> dict[str, Any]:
    return {
        "player": described_hand(rules, row.deal.player),
        "dealer": described_hand(rules, (row.deal.up,)),
        "weight": float(row.played_weight),
        "settled": float(row.peeked_share),
        "declines": {name: float(value) for name, value in row.declines.items()},
    }


def _machine(rules: Rules, encoding: str, pipeline: Pipeline, is_ideal: bool) -> dict[str, Any]:
    """Plays each move at `SAMPLES` on a device, or on its circuits with no noise, and fits that."""
    runs = [_planned(rules, encoding, move, pipeline) for move in MOVES]
    rows, is_played = payoffs(rules), encoding == "rank"
    listing = {}
    for setup in runs[0].setups if is_played else ():
        readout = cast(TableReadout, setup.readout)
        listing[setup.identity["deal"]] = readout, readout if is_ideal else widened(readout)

    def detail(case: CaseFigures) -> dict[str, np.ndarray]:
        setup, term, shots = case.setup, case.term, case.measured
        kept = {"values": case.noisy.value, "bits": setup.readout._strategy_shares_(shots)}
        if is_ideal:
            kept = {"values": term.ideal, "bits": term.bit_chances}
        if is_played:
            shots = setup.programs[PLAIN].model.routed(term.parameters) if is_ideal else shots
            shares = listing[setup.identity["deal"]][1]._tally_(shots).shares
            kept["strings"] = np.pad(shares, [(0, 0), (0, MAX_STRINGS - shares.shape[1])])
        return kept

    played = [run.figures(SAMPLES, detail).cases for run in runs]
    # Each has the shape (moves, points, deals, …).
    figures = {name: np.array([each[name] for each in played]) for name in played[0]}
    bits = np.average(figures["bits"], axis=2, weights=[float(row.weight) for row in rows])
    return {
        "name": "ideal" if is_ideal else pipeline.processor.name,
        "noise": None if is_ideal else runs[0].summary["noise"],
        "values": fit(figures["values"], _IDEAL_DECIMALS if is_ideal else _DECIMALS),
        "bits": fit(bits, _DECIMALS),
        "rounds": [
            {
                "strategyBits": readout.strategy_bits,
                "strings": list(listed.legal),
                "endings": described_endings(rules, rows[number].deal, readout),
                "chances": fit(figures["strings"][:, :, number, : len(listed.legal)], _DECIMALS),
            }
            for number, (readout, listed) in enumerate(listing.values())
        ],
    }
