"""Builds a round's Hits on a device graph, one card qubit after another, by beam search."""

import dataclasses
import functools
import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from qbj.blackjack.encodings.rank.chain_search import extensions
from qbj.blackjack.encodings.rank.codes import DrawTable
from qbj.blackjack.encodings.rank.design import Design
from qbj.blackjack.encodings.rank.hardware import Hardware
from qbj.blackjack.encodings.rank.refitting import Refitter, native_gates
from qbj.blackjack.exact.endings import Ending
from qbj.blackjack.gates.opening import OPENING_CZS
from qbj.support.errors import InputError


class _Effort(NamedTuple):
    """The widths of the two beams: designs for each card qubit, and chains of each cost."""

    designs: int
    chains: int


# A quick search tries every place for the player's draw, and a thorough one the best place.
_QUICK = _Effort(designs=20, chains=300)
_THOROUGH = _Effort(designs=120, chains=2000)
_LEAST = _Effort(designs=2, chains=24)
# A design that is this much dearer than the best so far is given up.
_MARGIN = 6.0
# A chain search costs about the cube of the number of endings, so larger deals get less.
_FULL_EFFORT_ENDINGS = 70
# Above this many endings the chains are too long to fit to bare Sycamore gates.
_MOST_FITTED_ENDINGS = 60
# Fitting is slow, so a beam of fitted designs is narrower.
_MOST_FITTED_DESIGNS = 70
# A search that finds no chain is repeated with a beam this many times wider.
_WIDENINGS = (1, 4, 16, 64)


class Synthesis:
    """The search for one deal's designs."""

    def __init__(self, endings: Sequence[Ending], hardware: Hardware) -> None:
        self._hardware = hardware
        self._fits_sycamore = hardware.uses_sycamore and len(endings) <= _MOST_FITTED_ENDINGS
        self._prices = hardware.prices(self._fits_sycamore)
        self._share = min(1.0, (_FULL_EFFORT_ENDINGS / len(endings)) ** 2)
        self._tables = [t for t in _tables(endings) if 2 + len(t.qubits) <= len(hardware.graph)]
        self._goals = functools.cache(DrawTable.goals)
        self.refitter = Refitter(hardware)

    def designs(self) -> list[Design]:
        """Returns finished designs, cheapest first.

        Raises:
            InputError: If the search finds none.
        """
        for widening in _WIDENINGS:
            quick = {table: self._search(table, _QUICK, widening, np.inf) for table in self._tables}
            if designs := [design for found in quick.values() for design in found]:
                break
        else:
            raise InputError(
                "The compiler found no way to route this round on the device's graph. "
                "Use a better connected device, a smaller deck, or --encoding strategy."
            )
        prices = {table: min(map(self._total, found)) for table, found in quick.items() if found}
        best = min(prices, key=prices.__getitem__)
        designs += self._search(best, _THOROUGH, widening, prices[best] + _MARGIN)
        return sorted(designs, key=self._total)

    def _search(
        self, table: DrawTable, effort: _Effort, widening: int, limit: float
    ) -> list[Design]:
        keep = max(_LEAST.designs, int(effort.designs * self._share))
        if self._fits_sycamore:
            keep = min(keep, _MOST_FITTED_DESIGNS)
        width = max(_LEAST.chains, int(effort.chains * self._share)) * widening
        coupler = self._hardware.roomiest_coupler
        # Chains that need no strategy bit can run while J, the move and J† do.
        opening = OPENING_CZS * self._hardware.cz_gates + 1
        layout = dict(zip(coupler, (0b01, 0b10), strict=True))
        layers = dict.fromkeys(coupler, (opening, opening))
        beam = [Design(0.0, coupler, layout, table.strategy, layers)]
        for qubit in range(len(table.qubits)):
            options = [(design, self._goals(table, qubit, design.patterns)) for design in beam]
            found = extensions(options, self._hardware.graph, self._prices, width, limit)
            beam = list(itertools.islice(found, keep))
            if self._fits_sycamore:
                beam = sorted(map(self._with_sycamore, beam), key=self._total)
            if not beam:
                break
        return beam

    def _with_sycamore(self, design: Design) -> Design:
        """Fits the last chain to bare Sycamore gates, and charges for those that it must add."""
        *earlier, chain = design.chains
        fitted = self.refitter.with_sycamore(chain)
        hoped = sum(self._prices.steps[step.kind] for step in chain.steps)
        added = native_gates(fitted, self._hardware) - hoped
        price = design.price + added * (1 + self._prices.layer)
        return dataclasses.replace(design, price=price, chains=(*earlier, fitted))

    def _total(self, design: Design) -> float:
        return round(design.price + self._prices.layer * design.depth, 6)


def qubits_needed(endings: Sequence[Ending]) -> int:
    return 2 + min(len(table.qubits) for table in _tables(endings))


def _tables(endings: Sequence[Ending]) -> list[DrawTable]:
    return [DrawTable(endings, place) for place in range(len(endings[0].draws))[::-1]]
