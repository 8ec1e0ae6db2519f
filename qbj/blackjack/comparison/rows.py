"""The rows of a comparison, as users receive them."""

import dataclasses
from collections.abc import Mapping

from qbj.blackjack.exact.rules import Hand
from qbj.pipeline.totals import Prediction
from qbj.support.documents import OPTIONAL, SPREAD


@dataclasses.dataclass(frozen=True)
class DealFigures:
    """One deal at one point. Each figure, times `weight`, is the deal's part in the point's own.

    A round that a peek ends, or that the player declines, counts with its exact value and no error.

    Attributes:
        weight: The chance of the deal.
        move: `I`, `X`, `Y`, `Z` or `H`; another move's numbers `a,b,c,d`; or `double`, `split` or
            `surrender` if he declines the quantum round.
        stderr: The standard error of `mitigated`, or None if the shots are too few to tell.
        noisy_stderr: The same for `noisy`.
    """

    player: Hand
    up: int
    weight: float
    move: str
    ideal: float
    noisy: float
    mitigated: float
    stderr: float | None
    tvd: float
    discarded: float
    noisy_stderr: float | None = None


@dataclasses.dataclass(frozen=True)
class BudgetEntry:
    """What one source of error does alone, on the same circuits.

    Attributes:
        source: `decoherence`, `readout`, `two_qubit`, `one_qubit` or `coherent`.
        noisy: The change from `ideal` in the raw expectation.
        mitigated: The change from `ideal` in the mitigated one.
        tvd: The total variation distance that it causes.
        noisy_stderr: The standard error of `noisy`, if it is not from exact probabilities.
        stderr: The same for `mitigated`.
    """

    source: str
    noisy: float
    mitigated: float
    tvd: float
    noisy_stderr: float | None = dataclasses.field(default=None, metadata=OPTIONAL)
    stderr: float | None = dataclasses.field(default=None, metadata=OPTIONAL)


@dataclasses.dataclass(frozen=True)
class ComparePoint:
    """The device beside the ideal game at one point. Figures are weighted means over the deals.

    A standard error is 0 for exact probabilities, and None if the shots are too few to tell.

    Attributes:
        ideal: The exact expectation.
        routed: The compiled circuits without noise; it equals `ideal`.
        noisy: Under the device's noise, with an illegal shot as a void hand.
        mitigated: After mitigation; by default, correcting readout and discarding illegal shots.
        stderr: The standard error of `mitigated`.
        tvd: The total variation distance between the noisy and the ideal bit strings.
        discarded: The share of illegal shots.
        deal_error: The mean of abs(mitigated − ideal), taken deal by deal.
        control: `mitigated` for the best classical play, on the same circuits and under the same
            noise. It is None only for old records that do not hold that play.
        gain: `mitigated` less `control`.
        shots_for_5_sigma: The shots for each circuit, here and at the control, that show the gain
            at five standard errors; None unless the errors show that there is a gain.
        gain_stderr: The standard error of `gain`.
        control_stderr: The standard error of `control`.
        dead_chip: What `noisy` would be if every bit were a fair coin.
        tvd_floor: The `tvd` to expect of a perfect chip with as many shots.
        deal_error_floor: The `deal_error` to expect of that chip.
        on_chip: The share of rounds that are played on the chip.
        noisy_stderr: The standard error of `noisy`.
        coin_cards: What `mitigated` would be with perfect strategy bits and a fair coin for every
            card bit; None if there are no card bits. Where it is near `ideal`, `mitigated` and
            `deal_error` test the strategy qubits alone.
        shots: The fewest shots that any deal has here, or None for exact probabilities.
        witness: The mean chance that I, X, Y and Z give the bits 01, 11, 00 and 10, with nothing
            corrected. Without entanglement it cannot pass 1/2.
        witness_stderr: Its standard error.
        deals: Each deal's figures.
        budget: What each source of error costs.
        predicted: On a sampler or from imported counts, what the machine's calibration predicts;
            None with no calibration.
        pull: `noisy` less its predicted value, in units of `noisy_stderr`.
        params: The value of `gamma`, of `theta` and of every other symbol.
    """

    gamma: float
    theta: float
    ideal: float
    routed: float
    noisy: float
    mitigated: float
    stderr: float | None
    tvd: float
    discarded: float
    deal_error: float
    control: float | None
    gain: float | None
    shots_for_5_sigma: int | None
    gain_stderr: float | None = None
    control_stderr: float | None = None
    dead_chip: float = 0.0
    tvd_floor: float = 0.0
    deal_error_floor: float | None = 0.0
    on_chip: float = 1.0
    noisy_stderr: float | None = None
    coin_cards: float | None = None
    shots: int | None = None
    witness: float | None = dataclasses.field(default=None, metadata=OPTIONAL)
    witness_stderr: float | None = dataclasses.field(default=None, metadata=OPTIONAL)
    deals: tuple[DealFigures, ...] | None = dataclasses.field(default=None, metadata=OPTIONAL)
    budget: tuple[BudgetEntry, ...] | None = dataclasses.field(default=None, metadata=OPTIONAL)
    params: Mapping[str, float] = dataclasses.field(default_factory=dict, hash=False)
    predicted: Prediction | None = dataclasses.field(default=None, metadata=SPREAD)
    pull: float | None = dataclasses.field(default=None, metadata=OPTIONAL)
