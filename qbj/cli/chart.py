"""`qbj chart`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from rich.console import Console
from rich.text import Text
from typer import Option

import qbj
from qbj.blackjack.charts.codes import COLORS
from qbj.blackjack.exact.cards import card_name
from qbj.cli import options, output

if TYPE_CHECKING:
    from qbj.blackjack.charts.costs import CellCost

_COSTS_SHOWN = 10


def run(
    gamma: options.Gamma = "pi/2",
    theta: options.Theta = "pi/2",
    moves: Annotated[str, Option(metavar="NAME", help="classical or pauli.")] = "pauli",
    file: Annotated[
        Path | None,
        Option("--file", metavar="FILE", help="Show and value your own chart: text or .xlsx."),
    ] = None,
    rules: options.RulesName = "snackjack",
    settings: options.Settings = None,
    plot: options.Plot = None,
    csv: options.Csv = None,
    seed: options.Seed = None,
    as_json: options.Json = False,
) -> None:
    """Basic strategy by totals; --gamma 0 gives the classical chart."""
    output.prepare_files(plot, csv)
    game = options.rules_from(rules, settings)
    result = qbj.chart(game, gamma=gamma, theta=theta, moves=moves, file=file)
    output.save_files(result, plot, csv)
    if as_json:
        output.print_json(result.to_dict())
    else:
        _print_chart(result)


def _print_chart(chart: "qbj.Chart") -> None:
    from qbj.blackjack.charts.layout import TABLES, column_names, legend, sections

    console = Console(soft_wrap=True, markup=False, emoji=False, highlight=False)
    tables = sections(chart.cells)
    columns = "".join(f" {up:<3}" for up in column_names(chart.cells))
    print(chart.title)
    for name, table in tables.items():
        if len(tables) > 1:
            print(f"\n{TABLES[name]}")
        for kind, section in table.items():
            console.print(f"\n{kind:>5} {columns}", style="bold")
            for hand, codes in section.items():
                console.print(Text.assemble(f"{hand:>5} ", *map(_square, codes)))
    print()
    for code, meaning in legend(chart.cells).items():
        console.print(Text.assemble(_square(code), f" {meaning}"))
    print(f"\nExpectation: {chart.expectation:+.9f} by this chart, {chart.optimal:+.9f} at best")
    if chart.costs is not None:
        _print_costs(chart, chart.costs)


def _print_costs(chart: "qbj.Chart", costs: Sequence["CellCost"]) -> None:
    print(f"The best chart: {chart.best_chart:+.9f}")
    if not costs:
        print("No cell of this chart loses against it.")
        return
    title = "What each cell that differs would cost that chart"
    if len(costs) > _COSTS_SHOWN:
        title += f": the dearest {_COSTS_SHOWN} of {len(costs)}; --json lists all"
    output.print_table(
        f"\n{title}",
        ["table", "hand", "up card", "here", "best", "cost"],
        (
            [c.table, f"{c.kind} {c.hand}", card_name(c.up), c.code, c.best, f"{c.cost:.9f}"]
            for c in costs[:_COSTS_SHOWN]
        ),
    )


def _square(code: str) -> Text:
    return Text(f" {code or '-':<3}", style=f"#000000 on {COLORS[code[0]]}" if code else "")
