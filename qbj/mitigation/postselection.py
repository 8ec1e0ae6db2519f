"""Leaves out shots that cannot be right."""

import dataclasses

from qbj.mitigation.base import Estimator, Mitigation


@dataclasses.dataclass(frozen=True)
class Postselection(Mitigation):
    """Discards illegal shots: those whose cards cannot follow from their own strategy bits."""

    name = "postselection"

    def adjust(self, estimator: Estimator) -> Estimator:
        return estimator.replace(discard_illegal=True)
