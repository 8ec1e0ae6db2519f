"""Readouts turn measured bits into an outcome and its payoff."""

import abc
import dataclasses
from collections import Counter

from qbj.readouts.shots import ShotsLike, count_shots
from qbj.support.errors import InputError


@dataclasses.dataclass(frozen=True, order=True)
class Outcome:
    """How a round ended.

    Attributes:
        strategy_bits: The player's bit, then the dealer's, such as `"01"`.
        player: The player's cards, or None if the circuit draws none.
        dealer: The dealer's cards, or None if the circuit draws none.
        payoff: What the player wins on a bet of 1; with no cards, its exact mean.
    """

    strategy_bits: str
    player: tuple[int, ...] | None
    dealer: tuple[int, ...] | None
    payoff: float


def check_width(bits: str, width: int) -> None:
    if len(bits) != width:
        raise InputError(f"This readout takes {width} bits, not {len(bits)}.")


class Readout(abc.ABC):
    """Reads the final measurements of a round's circuit.

    A subclass defines `decode`. With an attribute `width`, the number of measured bits, it also
    reads shots that are given as integers.
    """

    @abc.abstractmethod
    def decode(self, bits: str) -> Outcome | None:
        """Returns the outcome of a bit string, or None if it is illegal.

        A string is legal if its cards can follow from its own two strategy bits.
        """

    def outcomes(self, result: ShotsLike) -> Counter[Outcome | None]:
        """Counts the outcomes of some shots.

        Args:
            result: A `cirq.Result`, counts by bit string or big-endian integer, an array of bits
                with a row for each shot, or the DataFrame of `sampler.sample` at one point.

        Returns:
            The count of each outcome, with None for illegal shots.

        Raises:
            InputError: If the shots are in no such form, or have another number of bits.
        """
        counts: Counter[Outcome | None] = Counter()
        for bits, count in count_shots(result, getattr(self, "width", None)).items():
            counts[self.decode(bits)] += count
        return counts

    def expectation(self, result: ShotsLike) -> float:
        """Averages the payoff of some shots.

        Args:
            result: The shots, in any form that `outcomes` takes.

        Returns:
            The mean payoff. An illegal shot is a void hand, worth 0.

        Raises:
            InputError: If there are no shots, or `outcomes` cannot read them.

        Example:
            >>> qbj.circuit("3,3 v 2", encoding="strategy").readout.expectation({"00": 5})
            0.6
        """
        counts = self.outcomes(result)
        if not counts:
            raise InputError("The result holds no shots. Run with repetitions of 1 or more.")
        return sum(outcome.payoff * n for outcome, n in counts.items() if outcome) / counts.total()
