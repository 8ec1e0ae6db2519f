"""From stored results to each case's figures."""

import dataclasses
import functools
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import TypeVar

import numpy as np

from qbj.mitigation.base import Estimator, Mitigation
from qbj.mitigation.estimate import Estimate, Spread
from qbj.mitigation.scoring import estimate
from qbj.pipeline.game import Term
from qbj.pipeline.measured_readout import MeasuredReadout
from qbj.pipeline.setups import PLAIN, Setup
from qbj.pipeline.sheets import Sheet
from qbj.pipeline.shot_floor import expected_error, expected_tvd
from qbj.pipeline.store import Store
from qbj.pipeline.tasks import Tasks
from qbj.readouts.scoring import ScoringReadout
from qbj.simulators.distributions import Distribution
from qbj.support.errors import InputError, shown

Result = TypeVar("Result")


@dataclasses.dataclass(frozen=True, eq=False)
class CaseFigures:
    """One case on the device, at each of a sheet's points.

    Attributes:
        routed: The value of its compiled circuit without noise.
        measured: The distribution of its own circuit.
        noisy: Its value as measured, with an illegal shot worth 0.
        mitigated: Its value after mitigation.
        coin_cards: What that would be with ideal strategy bits, and a fair coin for each other bit.
        tvd: The total variation distance from the ideal distribution.
        discarded: The share of illegal shots.
        shots: The fewest shots that its circuit or a variant has; infinite if all are exact.
        tvd_floor: The `tvd` to expect of a perfect chip with as many shots.
        error_floor: The distance of `mitigated` from the ideal value to expect of that chip.
    """

    setup: Setup
    term: Term
    routed: np.ndarray
    measured: Distribution
    noisy: Estimate
    mitigated: Estimate
    coin_cards: np.ndarray
    tvd: np.ndarray
    discarded: np.ndarray
    shots: np.ndarray
    tvd_floor: np.ndarray | float
    error_floor: np.ndarray | float


@dataclasses.dataclass(frozen=True, eq=False)
class Analysis:
    """How results become figures.

    Attributes:
        store: Holds the results of every task that is asked for.
        readout: Readout errors that were measured, in place of the calibration's.
    """

    store: Store
    mitigation: Sequence[Mitigation]
    readout: MeasuredReadout | None = None

    def of(self, sheet: Sheet) -> Iterator[CaseFigures]:
        needed = [PLAIN, *(name for method in self.mitigation for name in method.variants())]
        # Cases that share a program follow each other, so its results are read once.
        stored = functools.lru_cache(len(needed))(functools.partial(self._stored, sheet))
        for case, setup in enumerate(sheet.setups):
            measured, estimates = {}, {}
            for name in needed:
                program = setup.programs[name]
                tasks, rows = sheet.tasks[program], sheet.rows[case, program]
                measured[name] = stored(tasks).take(rows)
                estimates[name] = self._estimate(setup.readout, tasks, rows, measured[name])
            yield self._case(sheet, case, measured, estimates)

    def _stored(self, sheet: Sheet, tasks: Tasks) -> Distribution:
        """Returns some tasks' results. Shots that cases share may be scored for all at once."""
        distribution = self.store.distribution(tasks)
        if tasks.is_exact or not tasks.program.is_shared:
            return distribution
        readers: list[list[ScoringReadout]] = [[] for _ in distribution.shots]
        for case, setup in enumerate(sheet.setups):
            for row in sheet.rows.get((case, tasks.program), ()):
                readers[row].append(setup.readout)
        return readers[0][0]._pooled_(distribution, readers)

    def _case(
        self,
        sheet: Sheet,
        case: int,
        measured: Mapping[str, Distribution],
        estimates: Mapping[str, Estimate],
    ) -> CaseFigures:
        setup, term = sheet.setups[case], sheet.terms[case]
        tally = setup.readout._tally_(measured[PLAIN])
        ideal = term.ideal_shares(setup.readout)
        # Illegal shots count as one more outcome.
        ideally_illegal = np.maximum(1 - ideal.sum(axis=1), 0.0)
        distance = abs(tally.shares - ideal).sum(axis=1) + abs(tally.illegal - ideally_illegal)
        noisy, program = Estimate(tally.payoff), setup.programs[PLAIN]
        tvd_floor: np.ndarray | float = 0.0
        error_floor: np.ndarray | float = 0.0
        if not sheet.tasks[program].is_exact:
            noisy = estimates[PLAIN]
            if self.mitigation:
                sources = _sources(sheet.tasks[program], sheet.rows[case, program])
                noisy = estimate(
                    setup.readout, measured[PLAIN], Estimator(program.readout_errors), sources
                )
            noisy = dataclasses.replace(noisy, value=tally.payoff)
            tvd_floor = expected_tvd(ideal, measured[PLAIN].shots)
            error_floor = self._error_floor(setup.readout, term, measured, estimates[PLAIN])
        return CaseFigures(
            setup=setup,
            term=term,
            routed=sheet.routed[case],
            measured=measured[PLAIN],
            noisy=noisy,
            mitigated=self._combined(estimates),
            coin_cards=self._coin_cards(setup.readout, term, len(program.readout_errors)),
            tvd=distance / 2,
            discarded=tally.illegal,
            shots=functools.reduce(np.minimum, (each.shots for each in measured.values())),
            tvd_floor=tvd_floor,
            error_floor=error_floor,
        )

    def _estimate(
        self, readout: ScoringReadout, tasks: Tasks, rows: np.ndarray, distribution: Distribution
    ) -> Estimate:
        program, sources = tasks.program, _sources(tasks, rows)

        def score(readout_errors: np.ndarray) -> Estimate:
            return estimate(readout, distribution, self._estimator(readout_errors), sources)

        if self.readout is None:
            return score(program.readout_errors)
        return self.readout.estimate(program.bit_names, score)

    def _estimator(self, readout_errors: np.ndarray) -> Estimator:
        estimator = Estimator(readout_errors)
        for method in self.mitigation:
            estimator = _checked(method, "adjust", method.adjust(estimator), Estimator)
        return estimator

    def _coin_cards(self, readout: ScoringReadout, term: Term, width: int) -> np.ndarray:
        """Such bits have no errors to correct or to extrapolate, so only discarding acts."""
        if (sums := readout._coin_sums_()) is None:
            return term.ideal
        payoff, legal, every = sums @ term.bit_chances.T
        kept = legal if self._estimator(np.zeros((width, 2))).discard_illegal else every
        return np.divide(payoff, kept, out=np.zeros(len(kept)), where=kept > 0)

    def _combined(self, estimates: Mapping[str, Estimate]) -> Estimate:
        value = estimates[PLAIN]
        for method in self.mitigation:
            own = {name: estimates[name] for name in method.variants()}
            value = _checked(method, "combine", method.combine(value, own), Estimate)
        return value

    def _error_floor(
        self,
        readout: ScoringReadout,
        term: Term,
        measured: Mapping[str, Distribution],
        plain: Estimate,
    ) -> np.ndarray:
        variance = readout._ideal_variance_(term.bit_chances)
        deviation = np.sqrt(plain.shot_variance if variance is None else variance)
        perfect = {
            name: Estimate(term.ideal, {name: Spread((deviation / each.shots**0.5)[:, None])})
            for name, each in measured.items()
        }
        with np.errstate(all="ignore"):  # A user's method may divide by the noise, which is 0.
            return expected_error(self._combined(perfect).shot_variance)


def _sources(tasks: Tasks, rows: np.ndarray) -> list[Hashable] | None:
    """Names each row's shots, if other cases are scored on them too."""
    # A task that serves two points counts at each on its own.
    return (
        [(tasks, *pair) for pair in enumerate(rows.tolist())] if tasks.program.is_shared else None
    )


def _checked(method: Mitigation, step: str, result: object, kind: type[Result]) -> Result:
    if not isinstance(result, kind):
        raise InputError(
            f"{type(method).__name__}.{step} must return a qbj.{kind.__name__}, "
            f"not {shown(result)}."
        )
    return result
