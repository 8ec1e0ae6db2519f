"""Zero-noise extrapolation."""

import dataclasses
import functools
import re
from collections.abc import Callable, Iterable, Mapping, Sequence

import cirq
import numpy as np

from qbj.circuits.dynamic import throughout
from qbj.compilers.folding import fold_gates
from qbj.mitigation.base import Mitigation
from qbj.mitigation.estimate import Estimate, linearized
from qbj.support.errors import InputError, shown, whole_number

MAX_FACTOR = 99


@dataclasses.dataclass(frozen=True)
class Extrapolation(Mitigation):
    """Runs each circuit with its two-qubit gates repeated, and extrapolates to no noise.

    The polynomial goes through every value: two factors give a straight line, three a parabola.

    Attributes:
        factors: How often each two-qubit gate is applied: two or more different odd numbers.
    """

    factors: Sequence[int] = (1, 3)

    def __post_init__(self) -> None:
        is_list = isinstance(self.factors, Iterable) and not isinstance(self.factors, str | Mapping)
        given = list(self.factors) if is_list else []
        factors = sorted({whole_number("Each factor", each, 1, MAX_FACTOR) for each in given})
        if not 2 <= len(factors) == len(given) or not all(factor % 2 for factor in factors):
            raise InputError(
                "factors must be two or more different odd numbers, such as (1, 3); "
                f"not {shown(self.factors)}."
            )
        object.__setattr__(self, "factors", tuple(factors))

    @classmethod
    def of_variants(cls, names: Iterable[str]) -> "Extrapolation | None":
        """Returns the extrapolation through all the folded circuits that a run has recorded."""
        factors = [int(match[1]) for name in names if (match := re.fullmatch(r"fold (\d+)", name))]
        return cls((1, *factors)) if factors else None

    @property
    def name(self) -> str:
        return f"extrapolation from {', '.join(map(str, self.factors))}"

    def variants(self) -> Mapping[str, Callable[[cirq.Circuit], cirq.AbstractCircuit]]:
        return {f"fold {factor}": Folding(factor) for factor in self.factors if factor > 1}

    def combine(self, estimate: Estimate, variants: Mapping[str, Estimate]) -> Estimate:
        values = [variants[f"fold {factor}"] if factor > 1 else estimate for factor in self.factors]
        # Lagrange's weights for the polynomial's value at 0.
        weights = [
            float(np.prod([other / (other - factor) for other in self.factors if other != factor]))
            for factor in self.factors
        ]
        value = np.dot(weights, [each.value for each in values])
        return linearized(value, list(zip(values, weights, strict=True)))


@dataclasses.dataclass(frozen=True)
class Folding:
    """`fold_gates` with one factor. It has no state, so what it made of a circuit can be kept."""

    factor: int

    def __call__(self, circuit: cirq.Circuit) -> cirq.AbstractCircuit:
        return throughout(circuit, functools.partial(fold_gates, factor=self.factor))
