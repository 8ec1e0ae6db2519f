"""A run's figures, from its records alone."""

from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np

from qbj.encodings.readout import TableReadout
from qbj.runs.estimates import Estimate, Mitigation, Observed, combined, estimate
from qbj.runs.lines import Record
from qbj.runs.store import PointKey, Store
from qbj.runs.totals import ComparePoint, Totals
from qbj.support.angles import chunks
from qbj.support.progress import track


class RecordedRun:
    """One run in a store, read either as exact probabilities or as shots.

    Attributes:
        shots: For each finished point, the fewest shots that any deal has there; None if `exact`.
    """

    def __init__(self, store: Store, run_id: str, exact: bool) -> None:
        self._store, self._places, self._exact = store, store.points[run_id], exact
        self.shots: dict[PointKey, int | None] = {}
        ids = store.runs[run_id]["setups"]
        if not all(name in store.setups for names in ids for name in names):
            return
        self._setups = [[store.setups[name] for name in names] for names in ids]
        records = store.read(list(self._places.values()))
        for key, record in zip(self._places, records, strict=True):
            found = [
                store.batches(task, self._is_exact(setup))
                for setups, deal in zip(self._setups, record["deals"], strict=True)
                for setup, task in zip(setups, deal["tasks"], strict=True)
            ]
            if all(found):
                fewest = min(sum(batch.shots or 0 for batch in batches) for batches in found)
                self.shots[key] = None if exact else fewest
        # A point is finished only along with its classical control.
        self.shots = {key: n for key, n in self.shots.items() if (0.0, key[1]) in self.shots}

    def points(
        self, wanted: Collection[PointKey], mitigation: Mitigation
    ) -> tuple[ComparePoint, ...]:
        """Returns the figures at some finished points, ordered by γ and then θ."""
        keys = sorted({*wanted, *((0.0, theta) for _, theta in wanted)})
        places = [self._places[key] for key in keys]
        angles = np.array([(point["gamma"], point["theta"]) for point in self._store.read(places)])
        totals = Totals(angles[:, 0], angles[:, 1])
        for part in track(chunks(len(keys), 128), "Reading the records"):
            points = list(self._store.read(places[part]))
            for index, setups in enumerate(self._setups):
                deals = [point["deals"][index] for point in points]
                found = [
                    self._estimate(setup, n, deals, mitigation) for n, setup in enumerate(setups)
                ]
                weight, settled, ideal = np.array(
                    [(deal["weight"], deal["settled"], deal["ideal"]) for deal in deals]
                ).T
                estimates = combined([figures for _, figures in found])
                totals.add(part, weight, settled, ideal, found[0][0], estimates)
        return totals.points(np.array([key in wanted for key in keys]))

    def _is_exact(self, setup: Record) -> bool:
        # Even an exact run samples its largest circuits by trajectories. A sampler has only shots.
        return self._exact and (setup["exact"] or setup["sampler"] is not None)

    def _estimate(
        self, setup: Record, fold: int, deals: Sequence[Record], mitigation: Mitigation
    ) -> tuple[np.ndarray, Estimate]:
        """Returns one setup's routed values and its figures under noise, at some points."""
        exact, weights, routed = self._is_exact(setup), [], []
        for deal in deals:
            batches = list(self._store.read(self._store.batches(deal["tasks"][fold], exact)))
            counts: Counter[str] = Counter()
            for batch in batches:
                counts.update(batch["probabilities" if exact else "counts"])
            weights.append(counts)
            routed.append(batches[0]["routed"])
        return np.array(routed), estimate(
            TableReadout.from_dict(setup),
            np.array(setup["misreads"]),
            Observed.from_weights(weights, exact),
            np.array([deal["bit_chances"] for deal in deals]),
            mitigation,
        )
