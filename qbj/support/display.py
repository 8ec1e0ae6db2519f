"""How a result shows itself: one short line in a terminal, and a table in a notebook."""

import textwrap
from collections.abc import Mapping, Sequence, Sized
from fractions import Fraction
from html import escape
from typing import Any

# A longer table shows its two ends.
MAX_SHOWN_ROWS = 40

_LONGEST_VALUE = 40
_LONGEST_SUMMARY = 280
_LISTED_ITEMS = 6


def short_repr(name: str, facts: Mapping[str, Any]) -> str:
    """Writes `<name: key=value, …>`, with each collection as its size and None left out."""
    parts = (f"{key}={_brief(value)}" for key, value in facts.items() if value is not None)
    return f"<{name}: {textwrap.shorten(', '.join(parts), _LONGEST_SUMMARY, placeholder=' …')}>"


def html_table(caption: str, rows: Sequence[Mapping[str, Any]]) -> str:
    """Writes rows under their keys. All text is escaped."""
    import pandas as pd

    if len(rows) > MAX_SHOWN_ROWS:
        caption += f"; the first and last of {len(rows):,} rows"
    cells = pd.DataFrame(list(rows), dtype=object).map(_cell)
    table = cells.to_html(index=False, max_rows=MAX_SHOWN_ROWS, border=0)
    # The classes keep Jupyter from typesetting what lies between two dollar signs.
    return f'<div class="tex2jax_ignore mathjax_ignore"><p>{escape(caption)}</p>{table}</div>'


def html_row(tag: str, cells: Sequence[str]) -> str:
    return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"


def _cell(value: Any) -> str:
    if isinstance(value, list | tuple):
        return " ".join(map(_cell, value))
    if isinstance(value, float):
        return f"{value:.6g}"
    return "" if value is None else str(value)


def _brief(value: Any) -> str:
    value = getattr(value, "_short_name_", value)
    if isinstance(value, Sized) and not isinstance(value, str):
        is_flat = isinstance(value, tuple) and all(isinstance(item, int | str) for item in value)
        if not is_flat or len(value) > _LISTED_ITEMS:
            return f"[{len(value):,} item{'s' * (len(value) != 1)}]"
    elif isinstance(value, Fraction) and len(str(value)) > _LONGEST_VALUE:
        value = float(value)
    text = _cell(value)
    return text if len(text) <= _LONGEST_VALUE else f"{text[: _LONGEST_VALUE - 1]}…"
