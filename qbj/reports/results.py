"""What every command's result can do."""

from fractions import Fraction
from typing import TYPE_CHECKING, Any, ClassVar

from qbj.support.display import html_table, short_repr
from qbj.support.documents import Row, as_json, as_rows, field_values
from qbj.support.files import FilePath, write_csv

if TYPE_CHECKING:
    import pandas as pd

# Fields that would make every result's repr a long line.
_FINE_PRINT = ("versions", "entangler", "keeps_classical_game")


class Tabular:
    """A result that is a table. Each subclass is a dataclass, whose fields are its document."""

    # The field that holds the table's rows.
    _table: ClassVar[str] = "points"
    # How the columns start that go last, because people also read CSV files by position.
    _last: ClassVar[tuple[str, ...]] = ()

    def __init_subclass__(cls) -> None:
        # A dataclass writes its own repr, with every row in it, unless the class itself has one.
        if "__repr__" not in vars(cls):
            cls.__repr__ = Tabular.__repr__  # type: ignore[method-assign]

    def to_dict(self) -> dict[str, Any]:
        """Returns the document that the command prints with `--json`."""
        return as_json(self._document(), self._write_fraction)

    def to_dataframe(self) -> "pd.DataFrame":
        """Returns the table as a pandas DataFrame."""
        import pandas as pd

        return pd.DataFrame(self._ordered_rows())

    def to_csv(self, path: FilePath) -> None:
        """Saves the table as CSV, with the items of a list separated by spaces."""
        rows = self._ordered_rows()
        cells = (
            [" ".join(map(str, cell)) if isinstance(cell, list) else cell for cell in row.values()]
            for row in rows
        )
        write_csv(path, list(rows[0]) if rows else [], cells)

    def __repr__(self) -> str:
        fields = field_values(self).items()
        return short_repr(type(self).__name__, {n: v for n, v in fields if n not in _FINE_PRINT})

    def _repr_html_(self) -> str:
        return html_table(repr(self)[1:-1], self._rows())

    def _ordered_rows(self) -> list[Row]:
        rows = self._rows()
        names = sorted(rows[0] if rows else (), key=lambda name: name.startswith(self._last))
        return [{name: row[name] for name in names} for row in rows] if self._last else rows

    def _document(self) -> dict[str, Any]:
        """Returns what `to_dict` writes. Override it to add, rename or replace a field."""
        return field_values(self)

    def _rows(self) -> list[Row]:
        """Returns the rows, as plain values under the same keys."""
        return as_rows(getattr(self, self._table), fraction=self._write_fraction)

    @staticmethod
    def _write_fraction(value: Fraction) -> float:
        return float(value)
