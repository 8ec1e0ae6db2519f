"""A run's figures as people read them, in a terminal or on a page."""

from qbj.api.comparison import Comparison
from qbj.api.play import GameResult
from qbj.support.angles import format_angle

_SIGNED = ("ideal", "routed", "noisy", "mitigated", "gain")
_COLUMNS = (*_SIGNED[:4], "stderr", "tvd", "discarded", "deal_error", "gain")
_SYMBOLS = {"gamma": "γ", "theta": "θ"}


def text_rows(run: Comparison | GameResult) -> list[list[str]]:
    """Returns a header, then a row for each point."""
    symbols = list(run.points[0].params)
    names = [name for name in _COLUMNS if hasattr(run.points[0], name)]
    return [[*(_SYMBOLS.get(name, name) for name in symbols), *names]] + [
        [format_angle(point.params[name]) for name in symbols]
        + [format(getattr(point, name), "+.4f" if name in _SIGNED else ".4f") for name in names]
        for point in run.points
    ]
