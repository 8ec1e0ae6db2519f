"""The readout that lists its legal bit strings."""

import dataclasses
import functools
import math
import numbers
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import cachetools
import cirq
import numpy as np

from qbj.circuits.bits import as_bits, as_strings, bit_counts
from qbj.circuits.measurements import Measurements
from qbj.readouts.base import Outcome, Readout, check_width
from qbj.readouts.scoring import Scores, ScoringReadout, Tally
from qbj.readouts.shots import ShotsLike
from qbj.simulators.distributions import Distribution, Histogram, TransferDistribution, every_string
from qbj.support.errors import InputError, shown

MAX_LISTED_BITS = 16
"""The most bits for which every string is gone through."""

# A repeated run asks for the same few sets of strings: ideal, noisy, and noisy with corrections.
_RESULTS_KEPT = 4


@dataclasses.dataclass(frozen=True)
class TableReadout(ScoringReadout):
    """A readout that lists its legal bit strings.

    Attributes:
        strategy_bits: The positions of the player's and the dealer's bit in the measurement.
        legal: The outcome of each legal bit string.
        chances: Each legal string's ideal probability, given its strategy bits.
        loop_bit: Whether the last bit is not measured, but is 1 if a loop reached its bound.
    """

    _kind_ = "table"

    strategy_bits: tuple[int, ...]
    legal: Mapping[str, Outcome]
    chances: Mapping[str, float]
    loop_bit: bool = False
    _measurements: Measurements | None = dataclasses.field(default=None, compare=False)

    @classmethod
    def from_payoffs(cls, payoffs: Mapping[str, float]) -> "TableReadout":
        """Builds the readout of a game with no cards, in which every bit is a player's answer.

        Args:
            payoffs: What each bit string pays. A string that is left out is illegal.

        Returns:
            The readout.

        Raises:
            InputError: Unless the keys are strings of 1 to 16 bits, all as long, and the payoffs
                are finite numbers.

        Example:
            >>> qbj.TableReadout.from_payoffs({"0": 1, "1": -1}).expectation({"0": 3, "1": 1})
            0.5
        """
        entries = list(payoffs.items()) if isinstance(payoffs, Mapping) else []
        is_valid = all(
            isinstance(bits, str)
            and set(bits) <= {"0", "1"}
            and 0 < len(bits) == len(entries[0][0]) <= MAX_LISTED_BITS
            and isinstance(payoff, numbers.Real)
            and math.isfinite(payoff)
            for bits, payoff in entries
        )
        if not (entries and is_valid):
            raise InputError(
                f"payoffs must map bit strings of one length, at most {MAX_LISTED_BITS}, to finite "
                f"numbers, such as {{'0': 1, '1': -1}}; not {shown(payoffs)}."
            )
        legal = {bits: Outcome(bits, None, None, float(payoff)) for bits, payoff in entries}
        return cls(tuple(range(len(entries[0][0]))), legal, dict.fromkeys(legal, 1.0))

    def _fitted_(self, measurements: Measurements) -> "TableReadout":
        """Returns this readout of a circuit's measured bits, for that circuit's results."""
        if not measurements.is_dynamic:
            return self
        end = "0" * (measurements.has_loop and not self.loop_bit)
        legal = {bits + end: outcome for bits, outcome in self.legal.items()}
        chances = {bits + end: chance for bits, chance in self.chances.items()}
        return TableReadout(self.strategy_bits, legal, chances, measurements.has_loop, measurements)

    def outcomes(self, result: ShotsLike) -> Counter[Outcome | None]:
        if isinstance(result, cirq.Result):
            result = bit_counts(result, self._measurements)
        return super().outcomes(result)

    def decode(self, bits: str) -> Outcome | None:
        check_width(bits, self.width)
        return self.legal.get(bits)

    @property
    def width(self) -> int:
        """The number of measured bits."""
        return len(next(iter(self.legal)))

    @functools.cached_property
    def indices(self) -> np.ndarray:
        """The legal strings as big-endian integers, in the order of `legal`."""
        return np.array([int(bits, 2) for bits in self.legal])

    @functools.cached_property
    def payoffs(self) -> np.ndarray:
        """The payoff of each legal string, in the order of `legal`."""
        return np.array([outcome.payoff for outcome in self.legal.values()])

    def ideal(self, bit_chances: np.ndarray) -> np.ndarray:
        """Returns each legal string's probability, from those of the strategy bits."""
        strategy, chances = self._by_strategy_bits
        return bit_chances[..., strategy] * chances

    def observable(self, qubits: Sequence[cirq.Qid]) -> cirq.PauliSum:
        """Writes the payoff as a sum of products of Z, with an illegal string worth 0.

        Args:
            qubits: The measured qubits, in the order of the measurement.

        Returns:
            The observable, for `simulate_expectation_values` and its like.

        Raises:
            InputError: Unless there is one qubit for each bit, and at most 16.

        Example:
            >>> readout = qbj.TableReadout.from_payoffs({"0": 1, "1": -1})
            >>> print(readout.observable(cirq.LineQubit.range(1)))
            1.000*Z(q(0))
        """
        qubits = list(qubits) if isinstance(qubits, Sequence) else []
        are_qubits = all(isinstance(qubit, cirq.Qid) for qubit in qubits)
        if not (are_qubits and len(set(qubits)) == len(qubits) == self.width <= MAX_LISTED_BITS):
            raise InputError(
                f"An observable needs the readout's {self.width} measured qubits as a list, in "
                f"order, and takes at most {MAX_LISTED_BITS}; not {shown(qubits)}."
            )
        weights = np.zeros(2**self.width)
        weights[self.indices] = self.payoffs
        for _ in qubits:  # The Walsh–Hadamard transform, one bit after another.
            zero, one = weights.reshape(2, -1)
            weights = np.stack([zero + one, zero - one], axis=1).ravel() / 2
        terms: list[cirq.PauliString] = [
            cirq.PauliString(
                {qubit: cirq.Z for qubit, bit in zip(qubits, bits, strict=True) if bit},
                coefficient=weight,
            )
            for bits, weight in zip(every_string(self.width), weights.tolist(), strict=True)
            if abs(weight) > 1e-15
        ]
        return cirq.PauliSum.from_pauli_strings(terms)

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> "TableReadout":
        """Reads what `to_dict` returns."""
        places, table = tuple(fields["strategy_bits"]), fields["readout"]
        legal = {
            bits: Outcome(
                "".join(bits[place] for place in places),
                row["player"] and tuple(row["player"]),
                row["dealer"] and tuple(row["dealer"]),
                row["payoff"],
            )
            for bits, row in table.items()
        }
        chances = {bits: row["chance"] for bits, row in table.items()}
        return cls(places, legal, chances, fields.get("loop_bit", False))

    def to_dict(self) -> dict[str, Any]:
        """Returns the `strategy_bits` and `readout` fields of `qbj compile --json`."""
        return {
            "strategy_bits": list(self.strategy_bits),
            **({"loop_bit": True} if self.loop_bit else {}),
            "readout": {
                bits: {
                    "player": outcome.player and list(outcome.player),
                    "dealer": outcome.dealer and list(outcome.dealer),
                    "payoff": outcome.payoff,
                    "chance": self.chances[bits],
                }
                for bits, outcome in self.legal.items()
            },
        }

    def __repr__(self) -> str:
        return f"<qbj.TableReadout: {len(self.legal):,} legal strings of {self.width} bits>"

    def _tally_(self, distribution: Distribution) -> Tally:
        distribution = self._listed(distribution)
        columns = self._remembered(self._columns, distribution.bits)
        shares = np.where(columns >= 0, distribution.shares[:, columns], 0.0)
        return Tally(shares, np.maximum(1 - shares.sum(axis=1), 0.0), shares @ self.payoffs)

    def _scores_(self, distribution: Distribution, corrections: np.ndarray | None) -> Scores:
        if isinstance(distribution, TransferDistribution):
            corrected = distribution if corrections is None else distribution.corrected(corrections)
            shares = corrected.chances(as_bits(list(self.legal)))
            scores = self._scores_(self._listed(distribution), corrections)
            means = shares @ self.payoffs, shares.sum(axis=1)
            return dataclasses.replace(scores, exact_means=means)
        assert isinstance(distribution, Histogram)
        if corrections is None:
            columns = self._remembered(self._columns, distribution.bits)
            payoffs, legal = np.zeros((2, len(distribution.bits)))
            payoffs[columns[columns >= 0]] = self.payoffs[columns >= 0]
            legal[columns[columns >= 0]] = 1.0
        else:
            payoffs, legal = self._remembered(self._corrected, distribution.bits, corrections)
        return Scores(distribution, payoffs, legal)

    def _random_payoff_(self) -> float:
        return float(self.payoffs.sum()) / 2 ** (self.width - self.loop_bit)

    def _coin_sums_(self) -> np.ndarray | None:
        patterns = 2 ** len(self.strategy_bits)
        coins = self.width - self.loop_bit - len(self.strategy_bits)
        if not coins:
            return None
        sums = [np.bincount(self._by_strategy_bits[0], w, patterns) for w in (self.payoffs, None)]
        return np.array([*sums, np.full(patterns, 2.0**coins)]) / 2.0**coins

    def _payoff_range_(self) -> tuple[float, float]:
        return float(self.payoffs.min()), float(self.payoffs.max())

    def _strategy_shares_(self, distribution: Distribution) -> np.ndarray:
        if isinstance(distribution, TransferDistribution):
            return distribution.marginal(self.strategy_bits)
        assert isinstance(distribution, Histogram)
        patterns = distribution.bits[:, self.strategy_bits] @ [2, 1]
        return distribution.shares @ np.eye(4)[patterns]

    def _ideal_variance_(self, bit_chances: np.ndarray) -> np.ndarray:
        chances = self.ideal(bit_chances)
        return np.maximum(chances @ self.payoffs**2 - (chances @ self.payoffs) ** 2, 0.0)

    def _bit_chances_(self, tally: Tally) -> np.ndarray:
        chances = np.zeros((2 ** len(self.strategy_bits), len(tally.shares)))
        np.add.at(chances, self._by_strategy_bits[0], tally.shares.T)
        return chances.T

    def _listed(self, distribution: Distribution) -> Histogram:
        """Lists a wide distribution's legal strings, and one that stands for all the others."""
        if isinstance(distribution, Histogram):
            return distribution
        assert isinstance(distribution, TransferDistribution)
        strings = (f"{number:0{self.width}b}" for number in range(2**self.width))
        bits = as_bits([*self.legal, next(each for each in strings if each not in self.legal)])
        shares = distribution.chances(bits[:-1]).clip(0)
        return Histogram.exact(bits, np.column_stack([shares, (1 - shares.sum(axis=1)).clip(0)]))

    def _columns(self, read: np.ndarray) -> np.ndarray:
        """Returns where each legal string is among those that were read, or −1."""
        places = {string: place for place, string in enumerate(as_strings(read))}
        return np.array([places.get(string, -1) for string in self.legal])

    def _corrected(self, read: np.ndarray, corrections: np.ndarray) -> np.ndarray:
        """Returns what each string that was read adds to the payoffs and to the legal shots."""
        wanted = as_bits(list(self.legal))
        counts_as = np.ones((len(wanted), len(read)))
        for place, matrix in enumerate(corrections):
            counts_as *= matrix[wanted[:, place]][:, read[:, place]]
        return np.array([self.payoffs @ counts_as, counts_as.sum(axis=0)])

    def _remembered(self, compute: Callable[..., np.ndarray], *arrays: np.ndarray) -> np.ndarray:
        key = tuple(array.tobytes() for array in arrays)
        if key not in self._memory:
            self._memory[key] = compute(*arrays)
        return self._memory[key]

    @functools.cached_property
    def _memory(self) -> cachetools.FIFOCache[tuple[bytes, ...], np.ndarray]:
        return cachetools.FIFOCache(_RESULTS_KEPT)

    @functools.cached_property
    def _by_strategy_bits(self) -> tuple[np.ndarray, np.ndarray]:
        strategy = [int(outcome.strategy_bits, 2) for outcome in self.legal.values()]
        return np.array(strategy), np.array([self.chances[bits] for bits in self.legal])


def tabulate(readout: Readout, width: int) -> dict[str, Outcome]:
    """Lists the legal strings of any readout, by decoding every string."""
    if width > MAX_LISTED_BITS:
        raise InputError(
            f"A {type(readout).__name__} is tried on every bit string, so it may read at most "
            f"{MAX_LISTED_BITS} bits, not {width}. Use a qbj.TableReadout."
        )
    decoded = {bits: readout.decode(bits) for bits in as_strings(every_string(width))}
    legal = {bits: outcome for bits, outcome in decoded.items() if outcome is not None}
    if not legal or not all(isinstance(outcome, Outcome) for outcome in legal.values()):
        raise InputError(
            f"{type(readout).__name__}.decode must return a qbj.Outcome for some string of "
            f"{width} bits, and None for the illegal ones."
        )
    return legal
