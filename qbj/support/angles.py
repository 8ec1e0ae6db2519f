"""Angles, ranges of angles and grids over (γ, θ). Text is parsed, never evaluated."""

import dataclasses
import math
import re
from collections.abc import Iterable
from fractions import Fraction
from typing import TypeAlias

import numpy as np

from qbj.support.errors import InputError, listed, shown, whole_number
from qbj.support.numerals import number_advice

Angle: TypeAlias = float | str
AngleRange: TypeAlias = Angle | Iterable[Angle]

MAX_GRID_POINTS = 1_000_000
# Far beyond a turn, single-precision simulators lose the digits that matter.
MAX_ANGLE = 100.0

_NUMBER = r"(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?"
_ANGLE = re.compile(
    rf"(?P<sign>[+-])?\s*(?P<factor>{_NUMBER})?\s*(?P<pi>(?(factor)\*?)\s*(?:pi|π))?"
    rf"\s*(?:/\s*(?P<divisor>{_NUMBER}))?\s*(?P<degrees>(?(pi)|(?:deg|°)?))"
)
_ACCEPTED = "Write an angle as 0.3, pi/2, π/4, 3pi/8, 3*pi/8 or 90deg."


def parse_angle(value: Angle, name: str = "angle") -> float:
    """Returns an angle in radians, from a number or from text such as `3pi/8`."""
    try:
        if isinstance(value, bool | np.bool_ | bytes):
            raise TypeError
        radians = _from_text(value) if isinstance(value, str) else float(value)
    except ZeroDivisionError:
        raise InputError(f"{name} {shown(value)} divides by zero. {_ACCEPTED}") from None
    except (TypeError, ValueError, OverflowError):
        raise InputError(
            f"{name} {shown(value)} is not an angle.{number_advice(value)} {_ACCEPTED}"
        ) from None
    if not abs(radians) <= MAX_ANGLE:
        raise InputError(
            f"{name} {shown(value)} is not a finite angle within ±{MAX_ANGLE:g} radians. "
            + _ACCEPTED
        )
    return radians + 0.0  # Adding zero turns −0.0 into 0.0.


def _from_text(text: str) -> float:
    match = _ANGLE.fullmatch(" ".join(text.lower().replace("−", "-").split()))
    if not match or not (match["factor"] or match["pi"]):
        raise ValueError(text)
    size = float(match["factor"] or 1) * (math.pi if match["pi"] else 1)
    size /= float(match["divisor"] or 1)
    size = math.radians(size) if match["degrees"] else size
    return -size if match["sign"] == "-" else size


def parse_range(value: AngleRange, name: str = "range") -> np.ndarray:
    """Returns the distinct angles of `START:STOP:POINTS`, one angle or a sequence, ascending."""
    if isinstance(value, str) and ":" in value:
        parts = value.split(":")
        if len(parts) != 3:
            raise InputError(
                f"{name} {shown(value)} is not a range. Write START:STOP:POINTS, such as 0:pi/2:9."
            )
        start, stop = (parse_angle(part, f"In {name} {shown(value)},") for part in parts[:2])
        count = whole_number(f"In {name} {shown(value)}, POINTS", parts[2], 1, MAX_GRID_POINTS)
        if count == 1 and start != stop:
            raise InputError(
                f"{name} {shown(value)} has one point but two ends. "
                "Give a single angle, or 2 points or more."
            )
        return np.unique(np.linspace(start, stop, count))
    if isinstance(value, np.ndarray):
        value = value.ravel().tolist()
    values = listed(name, value, "[0, 0.5, 1]", any_order=True)
    whole_number(f"The number of angles in {name}", len(values), 1, MAX_GRID_POINTS)
    return np.unique([parse_angle(angle, name) for angle in values])


@dataclasses.dataclass(frozen=True, eq=False)
class Grid:
    """Every pair of a γ and a θ, ordered by γ and then by θ."""

    gammas: np.ndarray
    thetas: np.ndarray

    @classmethod
    def parse(cls, gamma: AngleRange, theta: AngleRange) -> "Grid":
        grid = cls(parse_range(gamma, "gamma"), parse_range(theta, "theta"))
        if len(grid) > MAX_GRID_POINTS:
            raise InputError(
                f"The grid has {len(grid.gammas):,} × {len(grid.thetas):,} = {len(grid):,} "
                f"points; at most {MAX_GRID_POINTS:,} are accepted."
            )
        return grid

    def __len__(self) -> int:
        return len(self.gammas) * len(self.thetas)

    def points(self) -> tuple[np.ndarray, np.ndarray]:
        """Returns γ and θ at each point."""
        return np.repeat(self.gammas, len(self.thetas)), np.tile(self.thetas, len(self.gammas))


def chunks(points: int, size: int = 2048) -> list[slice]:
    """Cuts a grid's points into runs, so that memory does not grow with the grid."""
    return [slice(start, start + size) for start in range(0, points, size)]


def pi_fraction(radians: float) -> Fraction | None:
    """Returns `radians / π` if that is a simple fraction."""
    fraction = Fraction(radians / math.pi).limit_denominator(64)
    return fraction if abs(fraction * math.pi - radians) < 1e-14 else None


def format_angle(radians: float) -> str:
    """Writes an angle so that `parse_angle` reads it back, as a multiple of π where it is one."""
    fraction = pi_fraction(radians)
    if not fraction:
        return f"{radians:.6g}"
    factor = {1: "", -1: "-"}.get(fraction.numerator, str(fraction.numerator))
    return f"{factor}π" + (f"/{fraction.denominator}" if fraction.denominator > 1 else "")


def format_angles(gamma: float, theta: float) -> str:
    return f"γ = {format_angle(gamma)}, θ = {format_angle(theta)}"
