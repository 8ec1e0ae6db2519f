"""The readout of the `shoe` encoding: it stops each hand, and allows for cards that are gone."""

import dataclasses
import functools
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any, cast

import numpy as np

from qbj.blackjack.encodings.shoe.hands import (
    payoff_table,
    payoff_values,
    peek_weight,
    run_out_chance,
    total_index,
)
from qbj.blackjack.encodings.shoe.pool import ShoePool
from qbj.blackjack.encodings.shoe.register import NO_CARD, SPARE
from qbj.blackjack.encodings.shoe.stand_in import stand_in_for
from qbj.blackjack.encodings.shoe.strings import MAX_TABLE_BITS, Strings, strings_of
from qbj.blackjack.encodings.shoe.sums import (
    DealSums,
    deal_rounds,
    deal_sums,
    ideal_sides,
    sides_of,
)
from qbj.blackjack.encodings.shoe.wiring import Wiring
from qbj.blackjack.exact.cards import dealer_draws, is_natural, settle, with_card, without
from qbj.blackjack.exact.deals import Deal, parse_deal, payoff_range
from qbj.blackjack.exact.exhaustion import dealer_plays_on
from qbj.blackjack.exact.payoffs import hits_again
from qbj.blackjack.exact.rules import Hand, Rules
from qbj.readouts.base import Outcome, check_width
from qbj.readouts.pooled import PooledShots
from qbj.readouts.scoring import Scores, ScoringReadout, Tally
from qbj.readouts.shots import ShotsLike, count_shots
from qbj.simulators.distributions import Distribution, Histogram, TransferDistribution
from qbj.simulators.transfer import AnyMatrices, TransferMatrices
from qbj.support.errors import InputError

# Below this weight, rounding decides a ratio.
_NO_WEIGHT = 1e-9
# Fewer shots are scored a deal at a time in a second or so, and need not wait for another kernel.
_FEWEST_POOLED = 2_500


@dataclasses.dataclass(frozen=True, repr=False)
class ShoeReadout(ScoringReadout):
    """Reads one deal's round from registers that were each drawn from the full shoe.

    A string is legal if the hole register shows a card, and each owner's first register shows a
    card just if that owner's bit is 1. Each hand then takes its registers in order, skips any that
    shows no card, and stands if they run out.

    A legal string has a *weight*: the chance of the cards that it used, drawn without replacement
    and after the peek, over their chance in the registers. An illegal one has the weight 1. Every
    mean and share is taken with these weights.
    """

    _kind_ = "shoe"

    rules: Rules
    deal: Deal
    wiring: Wiring

    strategy_bits = (0, 1)

    @property
    def width(self) -> int:
        """The number of measured bits."""
        return self.wiring.width

    @property
    def run_out(self) -> float:
        """A bound on the share of all rounds in which a hand needs more registers."""
        return run_out_chance(self.rules, self.wiring.registers)

    def decode(self, bits: str) -> Outcome | None:
        """Returns a string's outcome; None if it is illegal, or if its weight is 0."""
        return self._play(bits)[0]

    def weight(self, bits: str) -> float:
        """Returns how much a shot counts: 0 if it uses a card that is gone, or fails the peek."""
        return self._play(bits)[1]

    def outcomes(self, result: ShotsLike) -> Counter[Outcome | None]:
        """Shares the shots out among the outcomes by weight, to the nearest whole shot.

        Args:
            result: The shots, in any form that `Readout.outcomes` takes.

        Returns:
            The count of each outcome, with None for illegal shots. It is empty if no shot has any
            weight.

        Raises:
            InputError: If the shots are in no such form, or have another number of bits.
        """
        counts = count_shots(result, self.width)
        weights = self._weigh(counts)
        # Rounding the running sum, with like payoffs together, keeps the total and the mean.
        order = sorted(weights, key=lambda end: (end.payoff, end) if end else (0.0,))
        running = np.cumsum([0.0, *(weights[end] for end in order)])
        whole = np.rint(_ratio(running, running[-1]) * sum(counts.values())).astype(int)
        return +Counter(dict(zip(order, np.diff(whole).tolist(), strict=True)))

    def expectation(self, result: ShotsLike) -> float:
        """Averages the payoff of some shots by weight.

        Args:
            result: The shots, in any form that `outcomes` takes.

        Returns:
            The mean payoff. An illegal shot is a void hand, worth 0.

        Raises:
            InputError: If no shot has any weight, or `outcomes` cannot read them.
        """
        counts = count_shots(result, self.width)
        for bits in counts:
            check_width(bits, self.width)
        if counts:
            strings = strings_of(Histogram.from_weights([counts]), self.wiring)
            payoff, _, weight = self._played_sums(strings)[:, 0]
            if weight:
                return float(payoff / weight)
        raise InputError(
            "The result holds no shot whose cards this deal can draw. Run with more repetitions."
        )

    def ideal(self, bit_chances: np.ndarray) -> np.ndarray:
        sides = ideal_sides(self.rules, self.wiring.registers)
        return self._shares(deal_sums(sides, self.rules, self.deal), bit_chances)

    def to_dict(self) -> dict[str, Any]:
        """Returns the fields of `qbj compile --json` that describe the measurement."""
        fields = {"strategy_bits": list(self.strategy_bits), "readout": None}
        return fields | {"draws": self.wiring.to_draws(), "run_out": self.run_out}

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> "ShoeReadout":
        """Reads what `to_dict` returns, with the fields `rules` and `deal`."""
        rules = Rules(**fields["rules"])
        return cls(rules, parse_deal(rules, fields["deal"]), Wiring.from_draws(fields["draws"]))

    def __repr__(self) -> str:
        registers = len(self.wiring.fields) - 2
        return f"<qbj.ShoeReadout: {self.deal}, {registers} registers, {self.width} bits>"

    def _pooled_(
        self, distribution: Distribution, readers: Sequence[Sequence[ScoringReadout]]
    ) -> Distribution:
        # Few bits make few strings, and their correction needs no draws.
        if self.width <= MAX_TABLE_BITS or distribution.shots.max() < _FEWEST_POOLED:
            return distribution
        assert isinstance(distribution, Histogram)
        pools = [
            ShoePool(self.rules, self.wiring, {r: r.deal for r in own}, distribution.batches(row))
            for row, own in enumerate(cast(Sequence[Sequence[ShoeReadout]], readers))
        ]
        return PooledShots(distribution, np.arange(len(pools)), pools)

    def _tally_(self, distribution: Distribution) -> Tally:
        if isinstance(distribution, TransferDistribution):
            weights = distribution.weights
            sums, illegal = self._exact_sums(distribution.matrices)
            shares = self._shares(sums, weights)
            payoff = weights @ sums.by_payoff @ payoff_values(self.rules)
            illegal = weights @ illegal
        elif isinstance(distribution, PooledShots):
            pools = cast(Sequence[ShoePool], distribution.pools)
            shares = np.array([pool.outcome_shares(self) for pool in pools])
            means = [pool.means(None, False).values[pool.places[self]] for pool in pools]
            payoff, weight = np.transpose(means)
            illegal = (
                np.rint((weight - shares.sum(axis=1)) * distribution.shots) / distribution.shots
            )
        else:
            strings = self._strings(distribution)
            scores = strings.played(self.rules, self.deal).scores
            outcomes = total_index(self.rules)[strings.strategy_bits, *scores]
            shares = strings.shares(self.rules, self.deal, outcomes, self._outcomes)
            payoff, legal, weight = self._played_sums(strings)
            illegal = weight - legal
        illegal = np.maximum(illegal, 0.0)
        scale = _ratio(1.0, shares.sum(axis=1) + illegal)
        return Tally(shares * scale[:, None], illegal * scale, payoff * scale)

    def _scores_(self, distribution: Distribution, corrections: np.ndarray | None) -> Scores:
        if not isinstance(distribution, TransferDistribution):
            strings = self._strings(distribution)
            sums = strings.corrected(self.rules, self.deal, corrections)
            return Scores(strings.columns(corrections), sums[0], sums[1], weights=sums[2])
        stand_in = stand_in_for(distribution.matrices, self.wiring, corrections)
        exact, illegal = self._exact_sums(stand_in.corrected)
        shares = distribution.weights @ exact.by_payoff
        shares = _ratio(shares.T, shares.sum(axis=1) + distribution.weights @ illegal).T
        means = shares @ payoff_values(self.rules), shares.sum(axis=1)
        sums = stand_in.sums(self.rules, self.deal)
        return Scores(stand_in.histogram(distribution.weights), sums[0], sums[1], means, sums[2])

    def _random_payoff_(self) -> float:
        payoff, _, weight = self._coin_sums_().mean(axis=1)
        return float(_ratio(payoff, weight))

    def _coin_sums_(self) -> np.ndarray:
        sums, illegal = self._exact_sums(_coin_cards(self.width))
        legal = sums.by_payoff.sum(axis=1)
        return np.array([sums.by_payoff @ payoff_values(self.rules), legal, legal + illegal])

    def _payoff_range_(self) -> tuple[float, float]:
        return payoff_range(self.rules, self.deal)

    def _strategy_shares_(self, distribution: Distribution) -> np.ndarray:
        if isinstance(distribution, TransferDistribution):
            return distribution.weights @ _strategy_marginal(distribution.matrices)
        if isinstance(distribution, PooledShots):
            return np.array([cast(ShoePool, pool).strategy_shares for pool in distribution.pools])
        strings = self._strings(distribution)
        return strings.histogram.shares @ np.eye(4)[strings.strategy_bits]

    def _bit_chances_(self, tally: Tally) -> np.ndarray:
        return tally.shares.reshape(len(tally.shares), 4, -1).sum(axis=2)

    def _payoff_shares_(self, distribution: Distribution) -> np.ndarray:
        """Returns the chance of each of `payoff_values` among the legal rounds of each row."""
        if isinstance(distribution, TransferDistribution):
            shares = distribution.weights @ self._exact_sums(distribution.matrices)[0].by_payoff
        else:
            strings, values = self._strings(distribution), payoff_values(self.rules)
            payoffs = payoff_table(self.rules)[*strings.played(self.rules, self.deal).scores]
            classes = values.searchsorted(payoffs)
            shares = strings.shares(self.rules, self.deal, classes, len(values))
        shares = np.maximum(shares, 0.0)
        return _ratio(shares, shares.sum(axis=1, keepdims=True))

    def _rounds_(
        self, exact: Distribution, rounds: int, rng: np.random.Generator
    ) -> Counter[Outcome]:
        """Takes shots from one row, and keeps each by its weight, until there are enough."""
        rules = self.rules
        if not peek_weight(rules, self.deal):
            raise InputError(f'After "{self.deal}" the peek always finds a natural: nobody moves.')
        if isinstance(exact, TransferDistribution):
            sides = sides_of(exact.matrices, self.wiring, len(rules.deck))
            counts = deal_rounds(sides, exact.weights[0], rules, self.deal, rounds, rng)
            return Counter(
                {
                    Outcome(f"{bits:02b}", his, hers, float(settle(rules, his, hers))): count
                    for (bits, his, hers), count in counts.items()
                }
            )
        assert isinstance(exact, Histogram)
        weights = {end: w for end, w in self._weigh(next(exact.weights())).items() if end}
        drawn = rng.multinomial(rounds, np.array(list(weights.values())) / sum(weights.values()))
        return +Counter(dict(zip(weights, drawn.tolist(), strict=True)))

    def _weigh(self, counts: Mapping[str, float]) -> dict[Outcome | None, float]:
        weights: dict[Outcome | None, float] = defaultdict(float)
        for bits, count in counts.items():
            outcome, weight = self._play(bits)
            weights[outcome] += count * weight
        return weights

    def _play(self, bits: str) -> tuple[Outcome | None, float]:
        """Returns a string's outcome and its weight, card by card."""
        check_width(bits, self.width)
        rules, up, hole_place = self.rules, self.deal.up, self.wiring.hole_place
        values = [field.read(bits) for field in self.wiring.fields]
        his, hole, hers = values[2:hole_place], values[hole_place], values[hole_place + 1 :]
        he_hits, she_draws = his[0] > NO_CARD, hers[0] > NO_CARD
        if SPARE in (his[0], hers[0]) or hole <= NO_CARD or [he_hits, she_draws] != values[:2]:
            return None, 1.0

        left = without(rules.shoe, (*self.deal.player, up))
        weight = (
            0.0 if rules.peek and is_natural(rules, (up, hole)) else peek_weight(rules, self.deal)
        )

        def draw(hand: Hand, cards: list[int], wants: Callable[[Hand], bool]) -> Hand:
            nonlocal left, weight
            for card in cards:
                if weight and card > NO_CARD and wants(hand):
                    chance = left[card - 1] / max(sum(left), 1)
                    weight *= chance and chance * sum(rules.shoe) / rules.shoe[card - 1]
                    left, hand = without(left, [card]), with_card(hand, card)
            return hand

        player = draw(
            self.deal.player,
            his if he_hits else [],
            lambda hand: len(hand) == 2 or hits_again(rules, hand, up, int(she_draws)),
        )
        cards = [hole, *hers] if she_draws and dealer_plays_on(rules, player) else [hole]
        dealer = draw((up,), cards, lambda hand: len(hand) == 1 or dealer_draws(rules, hand))
        if not weight:
            return None, 0.0
        return Outcome(bits[:2], player, dealer, float(settle(rules, player, dealer))), weight

    def _strings(self, distribution: Distribution) -> Strings:
        assert isinstance(distribution, Histogram)
        return strings_of(distribution, self.wiring)

    def _played_sums(self, strings: Strings) -> np.ndarray:
        return strings.played(self.rules, self.deal).sums @ strings.histogram.shares.T

    def _exact_sums(self, matrices: AnyMatrices) -> tuple[DealSums, np.ndarray]:
        sides = sides_of(matrices, self.wiring, len(self.rules.deck))
        return deal_sums(sides, self.rules, self.deal), sides.illegal

    def _shares(self, sums: DealSums, weights: np.ndarray) -> np.ndarray:
        shares = np.zeros((len(weights), self._outcomes))
        shares[:, sums.outcomes] = weights @ sums.shares
        return shares

    @functools.cached_property
    def _outcomes(self) -> int:
        return int(total_index(self.rules).max()) + 1


def _ratio(numerator: Any, denominator: np.ndarray) -> np.ndarray:
    """Divides by a weight, and gives 0 where there is none."""
    return numerator / np.where(denominator > _NO_WEIGHT, denominator, np.inf)


@functools.lru_cache(maxsize=8)
def _strategy_marginal(matrices: AnyMatrices) -> np.ndarray:
    return matrices.marginal(ShoeReadout.strategy_bits)


@functools.lru_cache(maxsize=8)
def _coin_cards(width: int) -> TransferMatrices:
    """The four weights are the chances of the strategy bits, and every other bit is a coin."""
    his, hers = np.eye(4).reshape(2, 2, 4).swapaxes(1, 2), np.eye(2)[:, :, None]
    coins = (np.full((2, 1, 1), 0.5),) * (width - 2)
    return TransferMatrices(tuple(range(width)), (his, hers, *coins))
