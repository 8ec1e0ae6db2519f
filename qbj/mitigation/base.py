"""The interface of a mitigation method."""

import dataclasses
from collections.abc import Callable, Mapping

import cirq
import numpy as np

from qbj.mitigation.estimate import Estimate


@dataclasses.dataclass(frozen=True, eq=False)
class Estimator:
    """How one circuit's shots become a value. Each mitigation returns a changed copy.

    Attributes:
        readout_errors: For each measured bit, the chances of reading 0 as 1 and 1 as 0.
        corrections: A 2×2 matrix for each bit, applied to its chances of 0 and 1, or None.
        discard_illegal: Whether illegal shots are left out, and not counted as void hands.
        weigh: Gives each shot a weight, such as 0 or 1, from an array with a row of bits for each.
    """

    readout_errors: np.ndarray
    corrections: np.ndarray | None = None
    discard_illegal: bool = False
    weigh: Callable[[np.ndarray], np.ndarray] | None = None

    def replace(self, **changes: object) -> "Estimator":
        """Returns this estimator with some fields changed."""
        return dataclasses.replace(self, **changes)  # type: ignore[arg-type]


class Mitigation:
    """A way to bring a noisy value closer to the ideal one, without knowing that.

    A subclass defines any of three methods, which are called in this order: `variants` says which
    further circuits to run, `adjust` how each circuit's shots are scored, and `combine` how their
    values make one.
    """

    @property
    def name(self) -> str:
        """What results call this method; by default, its class."""
        return type(self).__name__

    def variants(self) -> Mapping[str, Callable[[cirq.Circuit], cirq.AbstractCircuit]]:
        """Returns a transformer for each further circuit, under the name it is recorded with."""
        return {}

    def adjust(self, estimator: Estimator) -> Estimator:
        """Returns the estimator to use for a circuit, and for each of its variants."""
        return estimator

    def combine(self, estimate: Estimate, variants: Mapping[str, Estimate]) -> Estimate:
        """Returns the mitigated value, from the circuit's own and those of its variants."""
        return estimate
