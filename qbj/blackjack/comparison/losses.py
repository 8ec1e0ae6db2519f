"""Where a device loses the player's edge: by source of error, and by deal."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from qbj.blackjack.comparison.rows import BudgetEntry, ComparePoint, DealFigures
from qbj.blackjack.exact.deals import Deal
from qbj.reports.grids import column
from qbj.support.points import describe_point

MAX_DEALS_DRAWN = 24

_BAR = 0.4


def draw_budget(axes: Axes, point: ComparePoint) -> None:
    entries = list(point.budget or ())
    if point.stderr == 0:  # From shots, the whole is too uncertain to stand beside exact parts.
        changes = point.noisy - point.ideal, point.mitigated - point.ideal
        entries.append(BudgetEntry("all together", *changes, point.tvd))
    names = [entry.source.replace("_", "-") for entry in entries]
    bars = {name: [getattr(entry, name) for entry in entries] for name in ("noisy", "mitigated")}
    errors = {"noisy": column(entries, "noisy_stderr"), "mitigated": column(entries, "stderr")}
    _draw_bars(axes, names, bars, errors)
    axes.set_xlabel("change in the expectation, with each error alone")
    axes.set_title(f"Error budget at {describe_point(point.params)}", parse_math=False)


def draw_deals(axes: Axes, point: ComparePoint) -> None:
    """Draws each deal's distance from its ideal value; of many deals, those that cost the most."""
    deals: Sequence[DealFigures] = point.deals or ()
    which = "Each deal"
    if len(deals) > MAX_DEALS_DRAWN:
        which = f"The {MAX_DEALS_DRAWN} of {len(deals)} deals that move the mean most"
        deals = sorted(deals, key=lambda deal: -deal.weight * abs(deal.noisy - deal.ideal))
        deals = deals[:MAX_DEALS_DRAWN]
    names = [f"{Deal(d.player, d.up)}: {'other' if ',' in d.move else d.move}" for d in deals]
    changes = {n: [getattr(deal, n) - deal.ideal for deal in deals] for n in ("noisy", "mitigated")}
    errors = {"noisy": column(deals, "noisy_stderr"), "mitigated": column(deals, "stderr")}
    _draw_bars(axes, names, changes, errors)
    axes.set_xlabel("change from the deal's ideal value")
    axes.set_title(f"{which}\nat {describe_point(point.params)}", parse_math=False)


def _draw_bars(
    axes: Axes,
    names: Sequence[str],
    changes: dict[str, list[float]],
    errors: dict[str, np.ndarray],
) -> None:
    places = np.arange(len(names))
    for side, (name, values) in zip((-1, 1), changes.items(), strict=True):
        bars = errors[name] if np.nansum(errors.get(name, 0)) else None
        label = name if bars is None else f"{name}, ± 1 standard error"
        axes.barh(places + side * _BAR / 2, values, _BAR, xerr=bars, label=label)
    axes.axvline(0, color="black", linewidth=0.8)
    axes.set_yticks(places, names)
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.xaxis.set_major_formatter(PercentFormatter(1.0))
    axes.legend()
