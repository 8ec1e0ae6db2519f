"""A comparison's figures as people read them, in a terminal or on a page."""

import math
from collections.abc import Sequence

from qbj.blackjack.comparison.gains import FALSE_CLAIM_CHANCE
from qbj.blackjack.comparison.rows import ComparePoint
from qbj.blackjack.exact.deals import Deal
from qbj.reports.text import TextTable, cells, point_table, with_error
from qbj.support.points import describe_point

_COLUMNS = (
    *("shots", "ideal", "routed", "noisy", "noisy_stderr", "tvd", "tvd_floor", "discarded"),
    *("dead_chip", "on_chip", "mitigated", "stderr", "coin_cards", "gain", "gain_stderr"),
    *("deal_error", "deal_error_floor", "witness", "witness_stderr"),
)
_ERRORS = ("noisy_stderr", "stderr", "gain_stderr", "tvd_floor", "deal_error_floor")
_WITNESS_BOUND = 0.5
# Coins that come within this share of the ideal value pass for cards.
_AS_GOOD = 0.02


def points_table(points: Sequence[ComparePoint]) -> TextTable:
    usual: dict[str, float | None] = {"on_chip": 1, "shots": points[0].shots}
    usual |= {"witness": None, "coin_cards": None} | dict.fromkeys(_ERRORS, 0)
    usual["witness_stderr"] = None if points[0].witness is None else 0
    return point_table(points, _COLUMNS, usual)


def deal_table(point: ComparePoint) -> TextTable:
    names = ["weight", "ideal", "noisy", "noisy_stderr", "mitigated", "stderr", "tvd", "discarded"]
    if point.stderr == 0:
        names = [name for name in names if name not in _ERRORS]
    return [["deal", "move", *names]] + [
        [str(Deal(row.player, row.up)), row.move, *cells(row, names)] for row in point.deals or ()
    ]


def budget_table(point: ComparePoint) -> TextTable:
    names = ["noisy", "mitigated", "tvd"]
    if any(entry.noisy_stderr for entry in point.budget or ()):
        names += ["noisy_stderr", "stderr"]
    whole = [f"{point.noisy - point.ideal:+.4f}", f"{point.mitigated - point.ideal:+.4f}"]
    return [
        ["source", *names],
        *([entry.source, *cells(entry, names)] for entry in point.budget or ()),
        # From shots, the whole is too uncertain to stand beside exact parts.
        *([["all together", *whole, f"{point.tvd:.4f}"]] if point.stderr == 0 else []),
    ]


def headline(point: ComparePoint) -> list[str]:
    """Gives the raw figures first, since mitigation can make noise look like the game."""
    lines = [
        f"At {describe_point(point.params)}: raw {with_error(point.noisy, point.noisy_stderr)} "
        f"of the ideal {point.ideal:+.4f}, with tvd {point.tvd:.4f}"
    ]
    if point.coin_cards is not None:
        lines.append(
            f"Mitigated: {with_error(point.mitigated, point.stderr)}; perfect strategy bits with "
            f"coins for cards would give {point.coin_cards:+.4f}"
        )
        if math.isclose(point.coin_cards, point.ideal, rel_tol=_AS_GOOD, abs_tol=_AS_GOOD**2):
            lines.append("So the mitigated figure tests the two strategy qubits, not the cards.")
    return lines


def verdict(
    points: Sequence[ComparePoint],
    best: ComparePoint | None,
    run_out: float | None,
    unit: str,
    is_papers: bool,
) -> list[str]:
    """Says what the run shows, and claims no more than its errors support."""
    point = best or points[-1]
    if point.control is None:
        return ["These records hold no classical control. Run the command again to add one."]
    lines = [
        f"Control, the best classical play{' (γ = 0)' * is_papers} under the same noise: "
        + with_error(point.control, point.control_stderr)
    ]
    if best is not None:
        lines.append(
            f"Largest gain over it: {with_error(best.gain, best.gain_stderr)} at "
            f"{describe_point(best.params)}"
        )
        lines.append(
            f"Shots that show it at five standard errors: {best.shots_for_5_sigma:,} {unit}"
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
