"""A run's figures as people read them, in a terminal or on a page."""

from collections.abc import Sequence
from typing import Any

from qbj.api.play import GameResult
from qbj.blackjack.comparison.gains import FALSE_CLAIM_CHANCE
from qbj.blackjack.comparison.result import Comparison
from qbj.blackjack.comparison.rows import ComparePoint
from qbj.blackjack.exact.deals import Deal
from qbj.support.angles import format_angle
from qbj.support.points import describe_point

_SIGNED = ("ideal", "routed", "noisy", "dead_chip", "mitigated", "gain")
_COLUMNS = (
    *_SIGNED[:5],
    *("stderr", "tvd", "tvd_floor", "discarded", "deal_error", "deal_error_floor"),
    *("gain", "gain_stderr", "on_chip", "witness", "witness_stderr", "classical", "p_value"),
    "by_player",
)
# These are shown only where some point differs from the value given.
_UNLESS = {
    "tvd_floor": 0,
    "deal_error_floor": 0,
    "gain_stderr": 0,
    "on_chip": 1,
    "witness": None,
    "classical": None,
    "p_value": None,
    "by_player": None,
}
_SYMBOLS = {"gamma": "γ", "theta": "θ"}
_WITNESS_BOUND = 0.5


def text_rows(run: Comparison | GameResult) -> list[list[str]]:
    """Returns a header, then a row for each point."""
    symbols = list(run.points[0].params)
    names = [name for name in _COLUMNS if _is_shown(name, run.points)]
    return [[*(_SYMBOLS.get(name, name) for name in symbols), *names]] + [
        [format_angle(point.params[name]) for name in symbols] + _cells(point, names)
        for point in run.points
    ]


def deal_table(point: ComparePoint) -> list[list[str]]:
    names = ["weight", "ideal", "noisy", "mitigated", "stderr", "tvd", "discarded"]
    return [["deal", "move", *names]] + [
        [str(Deal(row.player, row.up)), row.move, *_cells(row, names)] for row in point.deals or ()
    ]


def budget_table(point: ComparePoint) -> list[list[str]]:
    names = ["noisy", "mitigated", "tvd"]
    whole = [f"{point.noisy - point.ideal:+.4f}", f"{point.mitigated - point.ideal:+.4f}"]
    return [
        ["source", *names],
        *([entry.source, *_cells(entry, names)] for entry in point.budget or ()),
        # From shots, the whole is too uncertain to stand beside exact parts.
        *([["all together", *whole, f"{point.tvd:.4f}"]] if point.stderr == 0 else []),
    ]


def verdict(run: Comparison) -> list[str]:
    """Says what the run shows, and claims no more than its errors support."""
    best = run.best_point
    point = best or run.points[-1]
    if point.control is None:
        return ["These records hold no classical control. Run the command again to add one."]
    lines = [
        "Control, the best classical play (γ = 0) under the same noise: "
        + _with_error(point.control, point.control_stderr)
    ]
    if best is not None:
        lines.append(
            f"Largest gain over it: {_with_error(best.gain, best.gain_stderr)} at "
            f"{describe_point(best.params)}; shots a deal that show it at five standard errors: "
            f"{best.shots_for_5_sigma:,}"
        )
    elif any(each.gain_stderr is None for each in run.points):
        lines.append("The shots are too few to tell whether any point gains over it.")
    elif any(each.gain_stderr for each in run.points):
        lines.append(
            "No point gains over it by more than the errors allow, at "
            f"{1 - FALSE_CLAIM_CHANCE:.0%} confidence for the best of these points."
        )
    else:
        lines.append("No point gains over it.")
    if run.run_out is not None:
        lines.append(f"Chance that a round runs out of card registers: {run.run_out:.1e}")
    if point.witness is not None:
        top = max(run.points, key=lambda each: each.witness or 0.0)
        lines.append(
            f"Largest witness: {_with_error(top.witness, top.witness_stderr, '.4f')} at "
            f"{describe_point(top.params)}; without entanglement it cannot pass {_WITNESS_BOUND}"
        )
    return lines


def _is_shown(name: str, points: Sequence[Any]) -> bool:
    if not hasattr(points[0], name):
        return False
    if name == "witness_stderr":
        return _is_shown("witness", points) and any(point.witness_stderr != 0 for point in points)
    return name not in _UNLESS or any(getattr(point, name) != _UNLESS[name] for point in points)


def _cells(row: object, names: Sequence[str]) -> list[str]:
    styles = dict.fromkeys(_SIGNED, "+z.4f") | {"p_value": ".3g"}
    return [_number(getattr(row, name), styles.get(name, ".4f")) for name in names]


def _number(value: float | tuple[float, ...] | None, style: str) -> str:
    if isinstance(value, tuple):
        return " ".join(format(each, style) for each in value)
    return "?" if value is None else format(value, style)


def _with_error(value: float | None, error: float | None, style: str = "+.4f") -> str:
    return _number(value, style) + ("" if error == 0 else f" ± {_number(error, '.4f')}")
