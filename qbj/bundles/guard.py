"""Tells counts that were misread or mixed up from those of a chip that is merely noisy.

Illegal shots alone cannot: a dead chip gives little else, and some encodings have none. But noise
blurs a circuit's ideal outcomes, where a mistake leaves them sharp and moves them. So counts are
refused only for a pattern that is there and is the wrong one.
"""

import dataclasses
import functools
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from qbj.readouts.scoring import ScoringReadout, Tally
from qbj.simulators.distributions import Histogram
from qbj.support.errors import InputError

# One bit order must lead by this many standard errors,
_SIGMAS = 5
# and by this share of a perfect chip's fit, since uneven noise alone gives a small lead.
_MIN_LEAD = 0.05
# Counts are sharp if they keep this much of the ideal's excess over random bits,
_SHARP = 0.2
# and foreign if they then meet the ideal under this share as often as they meet each other.
# Under Pauli noise that share is at least 1.
_FOREIGN = 0.3
# The same test of the differences between points needs them to be this large, beside the ideal.
_MIN_CHANGE = 0.03
# Fewer shots can look sharp by chance.
_MIN_SHOTS = 16
# The share of foreign circuits at which the whole is refused.
_TOO_MANY = 0.2
# A smaller share of illegal shots would be printed as 0%.
_NOTABLE = 0.01

OVERRIDE = "Nothing was changed; --force records them as they are."


@dataclasses.dataclass(frozen=True, eq=False)
class Observed:
    """One circuit's counts, beside what it should give.

    Attributes:
        setup: The id of its circuit and readout, which its other points share.
        ideal: The ideal share of each of the readout's outcomes.
        qubits: The name of the qubit behind each bit.
    """

    file: str
    setup: str
    counts: Mapping[str, int]
    readout: ScoringReadout
    ideal: np.ndarray
    qubits: Sequence[str]
    is_calibration: bool

    @functools.cached_property
    def histogram(self) -> Histogram:
        return Histogram.from_weights([self.counts])

    @functools.cached_property
    def tally(self) -> Tally:
        return self.readout._tally_(self.histogram)

    @functools.cached_property
    def reversed(self) -> "Observed":
        return dataclasses.replace(self, counts={bits[::-1]: n for bits, n in self.counts.items()})

    @property
    def shots(self) -> float:
        return float(self.histogram.shots[0])

    @functools.cached_property
    def ones(self) -> dict[str, float]:
        """How often each qubit read 1."""
        shares = self.histogram.shares[0] @ self.histogram.bits
        return dict(zip(self.qubits, shares.tolist(), strict=True))

    @property
    def prepares_ones(self) -> bool:
        """Whether a calibration circuit should read all ones, and not all zeros."""
        return self.readout.decode("1" * len(self.qubits)) is not None

    def fit(self, power: int = 1) -> float:
        """The mean ideal chance of its shots, or of its square, with 1 for a perfect chip's."""
        scores = self.ideal / max(self.ideal @ self.ideal, np.finfo(float).tiny)
        return float(self.tally.shares[0] @ scores**power)

    @functools.cached_property
    def is_foreign(self) -> bool:
        """Whether the shots are sharp, on outcomes that are not the circuit's."""
        # Decay alone ends in all zeros. And a user's game may be meant to give illegal shots.
        commonest = max(self.counts, key=self.counts.__getitem__)
        if "1" not in commonest or not np.isclose(self.ideal.sum(), 1):
            return False
        squares = max((each**2).sum() for each in (self.histogram.shares, self.tally.shares))
        alike = (squares * self.shots - 1) / (self.shots - 1)  # The chance that two shots agree.
        random = 0.5 ** len(self.qubits)
        is_sharp = alike - random > _SHARP * (self.ideal @ self.ideal - random)
        return bool(is_sharp and self.tally.shares[0] @ self.ideal < _FOREIGN * alike)


def check_counts(observed: Sequence[Observed], source: str, bit_order: str) -> None:
    """Raises InputError if some counts are in the other bit order, or of other circuits."""
    illegal = _illegal_share(observed)
    other = "cirq" if bit_order == "qiskit" else "qiskit"
    other_way = [each.reversed for each in observed]
    if order_lead(observed) < 0 and not _mix_up(other_way):
        evidence = "they fit the ideal circuits clearly better the other way round"
        if illegal > (reversed_illegal := _illegal_share(other_way)) + _NOTABLE:
            evidence = (
                f"{illegal:.0%} of the shots are illegal, but only {reversed_illegal:.0%} with the "
                "bits reversed"
            )
        raise InputError(
            f"The bit order of {source} is probably wrong: {evidence}. Try --bit-order {other}. "
            + OVERRIDE
        )
    if evidence := _mix_up(observed):
        shots = f", and {illegal:.0%} of the shots are illegal" if illegal >= _NOTABLE else ""
        also = "" if _mix_up(other_way) else f"; --bit-order {other} would also explain it"
        raise InputError(
            f"Probably the wrong bundle, or mixed-up file names: in {source}, {evidence}{shots}. "
            f"Noise would not do that{also}. {OVERRIDE}"
        )


def order_lead(observed: Sequence[Observed]) -> int:
    """Returns 1 if the bits fit clearly better as they are, −1 if reversed, and else 0."""
    played = [each for each in observed if not each.is_calibration]
    lead = sum(each.fit() - each.reversed.fit() for each in played)
    # An upper bound, as a shot's two scores are never negative.
    variance = sum((each.fit(2) + each.reversed.fit(2)) / each.shots for each in played)
    # Even random bits favour one order, if some qubits read 1 more readily than others.
    leanings = _leanings(observed)
    rows = (np.array([leanings.get(qubit, 0.5) for qubit in each.qubits]) for each in played)
    by_readout = sum(abs(row - row[::-1]).mean() for row in rows)
    is_clear = abs(lead) > max(_SIGMAS * variance**0.5, _MIN_LEAD * len(played) + by_readout)
    return int(np.sign(lead)) if is_clear else 0


def foreign_files(observed: Sequence[Observed]) -> list[str]:
    """Lists the circuits that keep giving outcomes that are not theirs."""
    return [each.file for each in _judged(observed) if each.is_foreign]


def _mix_up(observed: Sequence[Observed]) -> str:
    """Returns the evidence that counts belong to other circuits, or nothing."""
    foreign = foreign_files(observed)
    if foreign and len(foreign) >= _TOO_MANY * len(observed):
        return (
            f"{len(foreign):,} of {len(observed):,} circuits, such as {foreign[0]}, keep giving "
            "outcomes that they should not"
        )
    if _varies_on_its_own(_judged(observed)):
        return "the counts change from point to point, but not as the circuits do"
    return ""


def _varies_on_its_own(observed: Sequence[Observed]) -> bool:
    """Compares one circuit's points with each other, since they all have the same noise."""
    groups: dict[str, list[Observed]] = defaultdict(list)
    for each in observed:
        groups[each.setup].append(each)
    change = followed = least = variance = 0.0
    for group in (group for group in groups.values() if len(group) > 1):
        histogram = Histogram.from_weights([each.counts for each in group])
        legal = np.array([each.tally.shares[0] for each in group])
        ideal = np.array([each.ideal for each in group])
        by_chance = (1 - (histogram.shares**2).sum(axis=1)) / (histogram.shots - 1)
        change += _covariation(histogram.shares, histogram.shares) - by_chance.sum()
        followed += _covariation(legal, ideal)
        least += _MIN_CHANGE * (ideal**2).sum()
        variance += (by_chance**2).sum()
    return change > least + _SIGMAS * variance**0.5 and followed < _FOREIGN * change


def _covariation(first: np.ndarray, second: np.ndarray) -> float:
    """The sum of the columns' covariances, times the number of rows."""
    return float(((first - first.mean(axis=0)) * second).sum()) * len(first) / (len(first) - 1)


def _judged(observed: Sequence[Observed]) -> list[Observed]:
    """Leaves out circuits with few shots, or with a qubit that reads one value whatever is done."""
    usual: dict[str, set[bool]] = defaultdict(set)
    prepared: dict[str, set[bool]] = defaultdict(set)
    for each in observed:
        for qubit, share in each.ones.items():
            usual[qubit].add(share > 0.5)
            if each.is_calibration:
                prepared[qubit].add(each.prepares_ones)
    stuck = {q for q, values in prepared.items() if len(usual[q]) == 1 and values - usual[q]}
    return [each for each in observed if each.shots >= _MIN_SHOTS and stuck.isdisjoint(each.qubits)]


def _leanings(observed: Sequence[Observed]) -> dict[str, float]:
    """Returns how often each calibrated qubit would read 1 if its state were a fair coin."""
    errors: dict[str, list[float]] = defaultdict(list)
    for each in filter(lambda each: each.is_calibration, observed):
        for qubit, share in each.ones.items():
            errors[qubit].append(share - each.prepares_ones)
    return {qubit: 0.5 + float(np.mean(own)) for qubit, own in errors.items()}


def _illegal_share(observed: Sequence[Observed]) -> float:
    played = [each for each in observed if not each.is_calibration]
    illegal = sum(max(each.tally.illegal[0], 0.0) * each.shots for each in played)
    return illegal / max(sum(each.shots for each in played), 1)
