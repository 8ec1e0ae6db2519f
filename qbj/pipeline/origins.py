"""What a run's results were made with, so that they can be cited and repeated."""

from collections import defaultdict
from collections.abc import Iterable

from qbj.records.lines import Record


class Origins:
    """The seeds and the versions behind some batches."""

    def __init__(self) -> None:
        self._seeds: set[int | None] = set()
        self._versions: dict[str, set[str | None]] = defaultdict(set)

    def note(self, batches: Iterable[Record]) -> None:
        for batch in batches:
            if batch["shots"] is not None:
                self._seeds.add(batch.get("run_seed"))
            for name, version in batch["versions"].items():
                self._versions[name].add(version)

    @property
    def seed(self) -> int | None:
        """The seed that drew all their shots, if there is one."""
        return next(iter(self._seeds)) if len(self._seeds) == 1 else None

    @property
    def versions(self) -> dict[str, str | None]:
        """Each library's version, or several with commas between; None if it was not installed."""
        return {
            name: ", ".join(sorted(filter(None, versions))) or None
            for name, versions in self._versions.items()
        }
