"""A comparison's figures as people read them, in a terminal or on a page."""

from collections.abc import Sequence

from qbj.blackjack.comparison.gains import FALSE_CLAIM_CHANCE
from qbj.blackjack.comparison.rows import ComparePoint
from qbj.blackjack.exact.deals import Deal
from qbj.reports.text import TextTable, cells, point_table, with_error
from qbj.support.points import describe_point

_COLUMNS = (
    *("ideal", "routed", "noisy", "dead_chip", "mitigated", "stderr", "gain", "gain_stderr"),
    *("tvd", "tvd_floor", "discarded", "deal_error", "deal_error_floor", "on_chip"),
    *("witness", "witness_stderr"),
)
_ERRORS = ("stderr", "gain_stderr", "tvd_floor", "deal_error_floor")
_WITNESS_BOUND = 0.5


def points_table(points: Sequence[ComparePoint]) -> TextTable:
    usual: dict[str, float | None] = {"on_chip": 1, "witness": None, **dict.fromkeys(_ERRORS, 0)}
    usual["witness_stderr"] = None if points[0].witness is None else 0
    return point_table(points, _COLUMNS, usual)


def deal_table(point: ComparePoint) -> TextTable:
    names = ["weight", "ideal", "noisy", "mitigated", "stderr", "tvd", "discarded"]
    return [["deal", "move", *names]] + [
        [str(Deal(row.player, row.up)), row.move, *cells(row, names)] for row in point.deals or ()
    ]


def budget_table(point: ComparePoint) -> TextTable:
    names = ["noisy", "mitigated", "tvd"]
    whole = [f"{point.noisy - point.ideal:+.4f}", f"{point.mitigated - point.ideal:+.4f}"]
    return [
        ["source", *names],
        *([entry.source, *cells(entry, names)] for entry in point.budget or ()),
        # From shots, the whole is too uncertain to stand beside exact parts.
        *([["all together", *whole, f"{point.tvd:.4f}"]] if point.stderr == 0 else []),
    ]


def verdict(
    points: Sequence[ComparePoint], best: ComparePoint | None, run_out: float | None
) -> list[str]:
    """Says what the run shows, and claims no more than its errors support."""
    point = best or points[-1]
    if point.control is None:
        return ["These records hold no classical control. Run the command again to add one."]
    lines = [
        "Control, the best classical play (γ = 0) under the same noise: "
        + with_error(point.control, point.control_stderr)
    ]
    if best is not None:
        lines.append(
            f"Largest gain over it: {with_error(best.gain, best.gain_stderr)} at "
            f"{describe_point(best.params)}; shots a deal that show it at five standard errors: "
            f"{best.shots_for_5_sigma:,}"
        )
    elif any(each.gain_stderr is None for each in points):
        lines.append("The shots are too few to tell whether any point gains over it.")
    elif any(each.gain_stderr for each in points):
        lines.append(
            "No point gains over it by more than the errors allow, at "
            f"{1 - FALSE_CLAIM_CHANCE:.0%} confidence for the best of these points."
        )
    else:
        lines.append("No point gains over it.")
    if run_out is not None:
        lines.append(f"Chance that a round runs out of card registers: {run_out:.1e}")
    if point.witness is not None:
        top = max(points, key=lambda each: each.witness or 0.0)
        lines.append(
            f"Largest witness: {with_error(top.witness, top.witness_stderr, '.4f')} at "
            f"{describe_point(top.params)}; without entanglement it cannot pass {_WITNESS_BOUND}"
        )
    return lines
