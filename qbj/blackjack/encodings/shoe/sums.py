"""Exact sums over every bit string, from a circuit's transfer matrices.

Each owner's registers give a short vector for each hand that he or she can end with. The chance of
a pair of hands is a bilinear form in the two vectors, times the weight of their cards.
"""

import dataclasses
import functools
import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from qbj.blackjack.encodings.shoe import kernels
from qbj.blackjack.encodings.shoe.hands import (
    Hands,
    Registers,
    her_hands,
    his_hands,
    inverse_odds,
    next_chances,
    payoff_table,
    payoff_values,
    peek_weight,
    stopping_score,
)
from qbj.blackjack.encodings.shoe.reordering import in_order, simulated_order
from qbj.blackjack.encodings.shoe.wiring import Wiring
from qbj.blackjack.exact.cards import available, without
from qbj.blackjack.exact.deals import Deal
from qbj.blackjack.exact.rules import Hand, Rules
from qbj.simulators.transfer import AnyMatrices, factored

# Far below what any figure shows, and it keeps rounding error out of the bonds.
_TOLERANCE = 1e-9
# A chance this small is rounding error on hands that cannot come.
_ROUNDING = 1e-15
# The pairs of hands whose weights are held at once: 32 MB.
_PAIRS_AT_ONCE = 2**22
# Ten up cards for each of the eight or so distributions that one point may need, at 3 MB each.
_TABLES_KEPT = 80


@dataclasses.dataclass(frozen=True, eq=False)
class _Side:
    """One owner's registers, given that owner's bit, with the smallest bonds.

    The product of the registers' own matrices is Σₐ (f₁ f₂ …)[a, 0] · `basis[a]`.

    Attributes:
        factors: For each register, a matrix f for a skip and one for each card, padded with zeros.
        tails: The sums of the products from each register on.
        bonds: How many rows of each register's matrices are in use, and then 1.
    """

    basis: np.ndarray
    factors: np.ndarray
    tails: np.ndarray
    bonds: np.ndarray

    @classmethod
    def of(cls, registers: Sequence[np.ndarray]) -> "_Side":
        # The other owner's qubit passes through these matrices untouched, which this takes out.
        basis = np.eye(registers[-1].shape[2])[None]
        small = []
        for matrices in reversed(registers):
            products = matrices[:, None] @ basis
            coefficients, rows = factored(products.reshape(-1, products[0, 0].size), _TOLERANCE)
            small.append(coefficients.reshape(len(matrices), len(basis), -1).swapaxes(1, 2))
            basis = rows.reshape(-1, *products.shape[2:])
        bonds = np.array([*(each.shape[1] for each in reversed(small)), 1])
        bond = bonds.max()
        factors = np.zeros((len(small), len(small[0]), bond, bond))
        tails = np.zeros((len(small) + 1, bond))
        tails[-1, 0] = 1.0
        for place, each in zip(reversed(range(len(small))), small, strict=True):
            factors[place, :, : each.shape[1], : each.shape[2]] = each
            tails[place] = factors[place].sum(axis=0) @ tails[place + 1]
        return cls(basis, factors, tails, bonds)

    @property
    def total(self) -> np.ndarray:
        return np.tensordot(self.tails[0, : len(self.basis)], self.basis, 1)

    def ends(
        self, hands: Hands, starts: np.ndarray, weights: np.ndarray, takes: bool
    ) -> np.ndarray:
        """Returns the vector of each final hand from each start, shape (starts, hands, basis)."""
        children, draws = hands.graph.children, hands.draws & takes
        return kernels.walk(starts, children, draws, weights, self.factors, self.tails, self.bonds)


@dataclasses.dataclass(frozen=True, eq=False)
class Sides:
    """The legal strings of a distribution, as a linear map of its weights.

    Attributes:
        his: The player's registers, for each value of his bit.
        hers: The hole card and the dealer's registers, for each value of hers.
        illegal: What each weight adds to the chance of an illegal string.
        she_leads: Whether her matrices come before his in the product.
    """

    his: tuple[_Side, ...]
    hers: tuple[_Side, ...]
    illegal: np.ndarray
    she_leads: bool = False

    def core(self, his_bit: int, her_bit: int) -> np.ndarray:
        """Returns the bilinear form for each weight, shape (weights, his basis, her basis)."""
        pattern = "aij,bwi->wab" if self.she_leads else "awi,bij->wab"
        return np.einsum(pattern, self.his[his_bit].basis, self.hers[her_bit].basis)


@functools.lru_cache(maxsize=16)
def sides_of(matrices: AnyMatrices, wiring: Wiring, ranks: int) -> Sides:
    his_bit, her_bit, *fields = wiring.fields
    hole = wiring.registers.player
    groups = [list(field.bits) for field in fields]
    groups[0][:0] = his_bit.bits
    groups[hole + 1][:0] = her_bit.bits
    owners = [range(hole), range(hole, len(fields))]
    # Whoever was simulated first stays first, which keeps the bonds small.
    simulated = simulated_order(matrices)
    she_leads = simulated.index(her_bit.bits[0]) < simulated.index(his_bit.bits[0])
    wanted = [*owners[1], *owners[0]] if she_leads else [*owners[0], *owners[1]]
    grouped = in_order(matrices, groups, wanted)

    def register(place: int, bit: int) -> np.ndarray:
        """Adds up the codes of each value, and leaves out those that make a string illegal."""
        values, by_code = np.array(fields[place].values), grouped[place]
        if place in (0, hole + 1):
            by_code = np.split(by_code, 2)[bit] * (np.sign(values) == bit)[:, None, None]
        if place == hole:
            by_code = by_code * (values > 0)[:, None, None]
        return np.tensordot(np.arange(ranks + 1)[:, None] == np.maximum(values, 0), by_code, 1)

    his, hers = (
        tuple(_Side.of([register(place, bit) for place in places]) for bit in (0, 1))
        for places in owners
    )
    first, second = (hers, his) if she_leads else (his, hers)
    legal = (first[0].total + first[1].total) @ (second[0].total + second[1].total)
    return Sides(his, hers, (matrices.marginal([]) - legal)[:, 0], she_leads)


@functools.lru_cache(maxsize=16)
def ideal_sides(rules: Rules, registers: Registers) -> Sides:
    """A perfect chip, whose four weights are the chances of the strategy bits."""
    card = np.array([0, *rules.shoe])[:, None, None] / sum(rules.shoe)
    shown = np.eye(len(card))[0, :, None, None], card
    his, hers = [], []
    for bit, value in enumerate(shown):
        # His side takes his bit from the weights and passes hers on.
        first = value * np.eye(4)[:, 2 * bit :][:, :2]
        his.append(_Side.of([first, *[value * np.eye(2)] * (registers.player - 1)]))
        hers.append(_Side.of([card * np.eye(2)[:, [bit]], *[value] * registers.dealer]))
    return Sides(tuple(his), tuple(hers), np.zeros(4))


class DealSums(NamedTuple):
    """What each weight of a distribution adds to one deal's sums over weighted legal strings.

    Attributes:
        outcomes: The outcomes that can come, as `total_index` numbers them.
        shares: What it adds to each of those, shape (weights, outcomes).
        by_payoff: To each of `payoff_values`.
    """

    outcomes: np.ndarray
    shares: np.ndarray
    by_payoff: np.ndarray


def deal_sums(sides: Sides, rules: Rules, deal: Deal) -> DealSums:
    return _sums_by_hand(sides, rules, deal.up)[deal.player]


@functools.lru_cache(maxsize=_TABLES_KEPT)
def _sums_by_hand(sides: Sides, rules: Rules, up: int) -> dict[Hand, DealSums]:
    """Sums up all deals with one up card at once: they share their hands and their weights."""
    shoe, payoffs = without(rules.shoe, [up]), payoff_table(rules)
    pairs = itertools.combinations_with_replacement(dict(available(shoe)), 2)
    dealt = [hand for hand in pairs if min(without(shoe, hand)) >= 0]
    size = len(payoffs)
    table = np.zeros((len(dealt), len(sides.illegal), 4, size, size))
    for block in _blocks(sides, rules, up, dealt):
        her_scores, her_groups = _by_score(block.hers.scores[: len(block.her_ends)])
        against = np.stack([block.weights[own].T @ block.her_ends[own] for own in her_groups], 1)
        for score, own in zip(*_by_score(block.his.scores[block.rows]), strict=True):
            both = np.tensordot(block.his_ends[:, own], against[own], (1, 0))
            sums = np.tensordot(both, block.core, ((1, 3), (1, 2))).swapaxes(1, 2)
            table[:, :, block.bits, score][:, :, her_scores] += sums

    pays = np.tile(payoffs.ravel(), 4)[:, None] == payoff_values(rules)
    by_payoff = table.reshape(*table.shape[:2], -1) @ pays.astype(float)
    # As a total, a natural is the target.
    natural = rules.target + 2
    table[..., rules.target, :] += table[..., natural, :]
    table[..., rules.target] += table[..., natural]
    table = np.delete(np.delete(table, natural, -1), natural, -2)
    found: dict[Hand, DealSums] = {}
    for hand, by_total, own in zip(dealt, table, by_payoff, strict=True):
        shares, weight = by_total.reshape(len(own), -1), peek_weight(rules, Deal(hand, up))
        outcomes = np.flatnonzero(shares.any(axis=0))
        found[hand] = DealSums(outcomes, weight * shares[:, outcomes], weight * own)
    return found


def deal_rounds(
    sides: Sides,
    weights: np.ndarray,
    rules: Rules,
    deal: Deal,
    rounds: int,
    rng: np.random.Generator,
) -> Counter[tuple[int, Hand, Hand]]:
    """Counts the strategy bits and the hands of shots that are kept in proportion to their weight.

    Multinomial draws stand for the shots and their retries, so their number costs nothing.
    """

    def chances() -> Iterator[tuple[_Block, np.ndarray]]:
        for block in _blocks(sides, rules, deal.up, [deal.player]):
            pairs = block.her_ends @ (block.his_ends[0] @ np.tensordot(weights, block.core, 1)).T
            yield block, np.where(pairs > _ROUNDING, pairs * block.weights, 0.0)

    totals = np.array([table.sum() for _, table in chances()])
    counts = rng.multinomial(rounds, totals / totals.sum())
    found: Counter[tuple[int, Hand, Hand]] = Counter()
    for (block, table), count in zip(chances(), counts, strict=True):
        if count:
            hers, his = np.nonzero(table)
            drawn = rng.multinomial(count, table[hers, his] / table.sum())
            for pair in np.flatnonzero(drawn):
                hands = (
                    block.his.graph.hand(block.rows[his[pair]]),
                    block.hers.graph.hand(hers[pair]),
                )
                found[block.bits, *hands] += int(drawn[pair])
    return found


class _Block(NamedTuple):
    """Some of his final hands against all of hers, for one value of the strategy bits.

    Attributes:
        core: The bilinear form for each weight, shape (weights, his basis, her basis).
        rows: Which of his hands these are.
        his_ends: Their weighted vectors, shape (deals, rows, his basis).
        her_ends: Hers, shape (her hands, her basis).
        weights: The weight of her cards, shape (her hands, rows).
    """

    bits: int
    core: np.ndarray
    his: Hands
    hers: Hands
    rows: np.ndarray
    his_ends: np.ndarray
    her_ends: np.ndarray
    weights: np.ndarray


def _blocks(sides: Sides, rules: Rules, up: int, dealt: Sequence[Hand]) -> Iterator[_Block]:
    odds = inverse_odds(rules)
    for his_bit, her_bit in itertools.product((0, 1), repeat=2):
        his, his_side, her_side = (
            his_hands(rules, up, her_bit),
            sides.his[his_bit],
            sides.hers[her_bit],
        )
        left = np.array(without(rules.shoe, [up]), dtype=float) - his.graph.counts
        starts = np.array([his.graph.find(hand) for hand in dealt])
        his_ends = his_side.ends(his, starts, next_chances(left) * odds, takes=bool(his_bit))
        core = sides.core(his_bit, her_bit)
        obeyed = np.where(his.scores == stopping_score(rules), 0, her_bit)
        for bit in range(her_bit + 1):
            hers = her_hands(rules, up, bit)
            her_ends = _her_ends(her_side, rules, hers)
            graph, count = hers.graph, len(her_ends)
            steps = graph.parents[:count], graph.last_ranks, graph.counts - graph.counts[0]
            reached = np.flatnonzero(his_ends.any(axis=(0, 2)) & (obeyed == bit))
            at_once = max(_PAIRS_AT_ONCE // count, 1)
            for rows in (reached[at:][:at_once] for at in range(0, len(reached), at_once)):
                weights = kernels.her_weights(left[rows].T.copy(), odds, *steps)
                yield _Block(
                    2 * his_bit + her_bit,
                    core,
                    his,
                    hers,
                    rows,
                    his_ends[:, rows],
                    her_ends,
                    weights,
                )


def _her_ends(side: _Side, rules: Rules, hers: Hands) -> np.ndarray:
    """Returns the vector of each hand that her registers can hold, if it passes the peek."""
    ones = np.ones(hers.graph.children.shape)
    (ends,) = side.ends(hers, np.zeros(1, dtype=int), ones, takes=True)
    if rules.peek:
        ends[hers.scores == rules.target + 2] = 0.0
    return ends[hers.sizes <= len(side.factors) + 1]


def _by_score(scores: np.ndarray) -> tuple[np.ndarray, list[np.ndarray]]:
    distinct = np.unique(scores)
    return distinct, [np.flatnonzero(scores == score) for score in distinct]
