"""The strategy chart as an image."""

import functools
from collections.abc import Mapping, Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.collections import PatchCollection
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle

from qbj.blackjack.charts.codes import COLORS
from qbj.blackjack.charts.layout import TABLES, ChartCell, Section, column_names, legend, sections
from qbj.reports.figures import AxesLike, panels

_ROW_INCHES = 0.22
# The room for a row's name, in columns.
_LABEL_COLUMNS = 1.4


def chart_figure(cells: Sequence[ChartCell], title: str, ax: AxesLike = None) -> Figure:
    """Draws the chart's tables side by side, in one Axes or in one for each."""
    tables, columns = sections(cells), column_names(cells)
    lines = max(sum(len(section) + 1.5 for section in table.values()) for table in tables.values())
    size = max(4.2 * len(tables), 5.6), 1.8 + _ROW_INCHES * lines
    figure, given = panels(ax, title, len(tables), size)
    for index, (name, table) in enumerate(tables.items()):
        axes = given[index % len(given)]
        left = index // len(given) * (len(columns) + 2 * _LABEL_COLUMNS)
        heading = TABLES[name] if len(tables) > 1 else "Dealer's up card"
        axes.text(left + len(columns) / 2, -0.5, heading, ha="center", size=10, in_layout=False)
        _draw_table(axes, table, columns, left)
        axes.set(xlim=(-_LABEL_COLUMNS, left + len(columns)), ylim=(lines, -1.5))
    keys = [
        Patch(color=COLORS[code[0]], label=f"{code}  {meaning}")
        for code, meaning in legend(cells).items()
    ]
    across = 3 if len(tables) == 1 else 5
    style: dict[str, Any] = {"handles": keys, "ncols": across, "fontsize": 8, "frameon": False}
    if ax is None:
        figure.legend(loc="outside lower center", **style)
    else:
        given[len(given) // 2].legend(loc="upper center", bbox_to_anchor=(0.5, 0), **style)
    return figure


def _draw_table(
    axes: Axes, table: Mapping[str, Section], columns: Sequence[str], left: float
) -> None:
    def write(line: float, texts: Sequence[str], weight: str) -> None:
        label = functools.partial(axes.text, va="center", size=8, weight=weight, in_layout=False)
        label(left - 0.15, line + 0.5, texts[0], ha="right")
        for column, text in enumerate(texts[1:]):
            label(left + column + 0.5, line + 0.5, text, ha="center")

    line, squares = 0.0, []
    for kind, section in table.items():
        write(line, [kind, *columns], "bold")
        for hand, codes in section.items():
            line += 1
            write(line, [hand, *codes], "normal")
            squares += [
                Rectangle((left + column, line), 1, 1, facecolor=COLORS[code[0]], edgecolor="white")
                for column, code in enumerate(codes)
                if code
            ]
        line += 1.5
    axes.add_collection(PatchCollection(squares, match_original=True))
    axes.set_axis_off()
