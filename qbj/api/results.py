"""What every command's result can do."""

import abc
import dataclasses
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from qbj.blackjack.rules import PRESETS, Rules
from qbj.support.files import FilePath, write_csv

if TYPE_CHECKING:
    import pandas as pd


class Tabular(abc.ABC):
    """A result that is a table."""

    @abc.abstractmethod
    def _rows(self) -> list[dict[str, Any]]:
        """Returns the rows, as plain values under the same keys."""

    @abc.abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """Returns the document that the command prints with `--json`."""

    def to_dataframe(self) -> "pd.DataFrame":
        """Returns the table as a pandas DataFrame."""
        import pandas as pd

        return pd.DataFrame(self._rows())

    def to_csv(self, path: FilePath) -> None:
        """Saves the table as CSV, with the items of a list separated by spaces."""
        rows = self._rows()
        cells = (
            [" ".join(map(str, cell)) if isinstance(cell, list) else cell for cell in row.values()]
            for row in rows
        )
        write_csv(path, list(rows[0]) if rows else [], cells)


def as_rows(items: Sequence[Any]) -> list[dict[str, Any]]:
    """Turns flat dataclasses into rows, with tuples as lists."""
    names = [field.name for field in dataclasses.fields(items[0])]
    return [{name: _plain(getattr(item, name)) for name in names} for item in items]


def _plain(value: Any) -> Any:
    return list(value) if isinstance(value, tuple) else value


def rules_name(rules: Rules) -> str:
    """Names a rule set for a title."""
    return next((name for name, preset in PRESETS.items() if preset == rules), "custom rules")
