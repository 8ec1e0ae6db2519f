"""The strategy chart as an image."""

import functools
from collections.abc import Mapping, Sequence

from matplotlib.axes import Axes
from matplotlib.collections import PatchCollection
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle

from qbj.charts.layout import TABLES, Block, ChartCell, blocks, column_names, legend
from qbj.plots.chart_colors import code_color
from qbj.plots.figures import new_figure, plain

_ROW_INCHES = 0.22


def chart_figure(cells: Sequence[ChartCell], title: str) -> Figure:
    """Draws each of the chart's tables, side by side."""
    tables, columns = blocks(cells), column_names(cells)
    lines = max(sum(len(block) + 1.5 for block in table.values()) for table in tables.values())
    figure = new_figure(max(4.2 * len(tables), 5.6), 1.8 + _ROW_INCHES * lines)
    panels = figure.subplots(1, len(tables), squeeze=False)[0]
    for axes, (name, table) in zip(panels, tables.items(), strict=True):
        _draw_table(axes, table, columns)
        axes.set_ylim(lines, 0)
        axes.set_title(TABLES[name] if len(tables) > 1 else "Dealer's up card", fontsize=10)
    keys = [
        Patch(color=code_color(code), label=f"{code}  {meaning}")
        for code, meaning in legend(cells).items()
    ]
    across = 3 if len(tables) == 1 else 5
    figure.legend(handles=keys, loc="outside lower center", ncols=across, fontsize=8, frameon=False)
    figure.suptitle(plain(title), fontsize=11)
    return figure


def _draw_table(axes: Axes, table: Mapping[str, Block], columns: Sequence[str]) -> None:
    def write(line: float, texts: Sequence[str], weight: str) -> None:
        label = functools.partial(axes.text, va="center", size=8, weight=weight, in_layout=False)
        label(-0.15, line + 0.5, texts[0], ha="right")
        for column, text in enumerate(texts[1:]):
            label(column + 0.5, line + 0.5, text, ha="center")

    line, squares = 0.0, []
    for kind, block in table.items():
        write(line, [kind, *columns], "bold")
        for hand, codes in block.items():
            line += 1
            write(line, [hand, *codes], "normal")
            squares += [
                Rectangle((column, line), 1, 1, facecolor=code_color(code), edgecolor="white")
                for column, code in enumerate(codes)
                if code
            ]
        line += 1.5
    axes.add_collection(PatchCollection(squares, match_original=True))
    axes.set_xlim(-1.4, len(columns))
    axes.set_axis_off()
