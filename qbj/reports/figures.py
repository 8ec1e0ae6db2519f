"""What every plot shares: a figure that needs no window, angle axes, and saving."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, MultipleLocator
from numpy.typing import ArrayLike

from qbj.support.angles import format_angle, pi_fraction
from qbj.support.errors import InputError, file_path, shown
from qbj.support.files import FilePath, prepare_outputs, write_file

FORMATS = ("png", "svg", "pdf", "jpg", "jpeg")

AxesLike: TypeAlias = Axes | Sequence[Axes] | np.ndarray | None

_FEWEST_STEPS = 3
# In multiples of π. Finer ticks read better as 0.32π than as 41π/128.
_FINEST_FRACTION = 1 / 64
_SAME_ANGLE = 1e-10


def panels(
    ax: AxesLike, title: str, count: int = 1, size: tuple[float, float] = (7.0, 4.6)
) -> tuple[Figure, list[Axes]]:
    """Returns a figure and the axes to draw in: the caller's, or `count` new ones side by side.

    The caller may give one Axes whatever `count` is. One Axes carries the title. Several share the
    figure's, unless they are the caller's: then so is the figure, and it is left alone.
    """
    if ax is None:
        figure = Figure(figsize=size, dpi=130, layout="constrained")
        given = list(figure.subplots(1, count, sharey=True, squeeze=False)[0])
    else:
        given = _read_axes(ax, count)
        # The first `figure` may be a subfigure, which cannot be saved.
        figure = given[0].figure.figure
    if len(given) == 1:
        given[0].set_title(plain(title), wrap=True)
    elif ax is None:
        figure.suptitle(plain(title), wrap=True)
    return figure, given


def _read_axes(ax: AxesLike, count: int) -> list[Axes]:
    given = list(np.ravel(np.array(ax, dtype=object)))
    if len(given) not in (1, count) or not all(isinstance(axes, Axes) for axes in given):
        several = f", or a sequence of {count}" if count > 1 else ""
        raise InputError(f"ax must be one Matplotlib Axes{several}; not {shown(ax)}.")
    return given


def plain(text: str) -> str:
    """Keeps Matplotlib from reading a user's text as mathematics."""
    return text.replace("$", r"\$")


def angle_ticks(axis: Axis, angles: ArrayLike) -> None:
    """Labels a Matplotlib axis in multiples of π.

    Args:
        axis: Such as `ax.xaxis`.
        angles: The angles drawn along it, in radians. Their range sets the ticks' spacing.

    Returns:
        None; the axis is changed in place.

    Raises:
        InputError: If there are no angles.

    Example:
        >>> from matplotlib.figure import Figure
        >>> ax = Figure().add_subplot(xlim=(0, 1.6))
        >>> qbj.angle_ticks(ax.xaxis, [0, 1.6])
        >>> [label.get_text() for label in ax.get_xticklabels()][1:-1]
        ['0', 'π/8', 'π/4', '3π/8', 'π/2']
    """
    multiples = np.ravel(angles) / np.pi
    if not multiples.size:
        raise InputError("An angle axis needs at least one angle.")
    low, high = multiples.min(), multiples.max()
    if high - low < _SAME_ANGLE:
        is_simple = pi_fraction(low * np.pi) is not None
        axis.set_ticks([low * np.pi], [format_angle(low * np.pi) if is_simple else f"{low:.4g}π"])
        return
    step = 2.0 ** np.floor(np.log2((high - low) / _FEWEST_STEPS))
    if step >= _FINEST_FRACTION:
        axis.set_major_formatter(FuncFormatter(lambda value, _: format_angle(value)))
    else:
        step = np.diff(MaxNLocator(5, steps=[1, 2, 5]).tick_values(low, high))[0]
        digits = int(np.ceil(-np.log10(step) - 1e-3))
        axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value / np.pi:z.{digits}f}π"))
    axis.set_major_locator(MultipleLocator(np.pi * step))


def check_plot_path(path: FilePath | None) -> None:
    """Refuses a plot that could not be saved, before any long work starts."""
    if path is not None:
        _format(path)
        prepare_outputs(path)


def save_figure(figure: Figure, path: FilePath | None) -> Figure:
    if path is not None:
        image = io.BytesIO()
        figure.savefig(image, format=_format(path))
        write_file(path, image.getvalue())
    return figure


def _format(path: FilePath) -> str:
    kind = Path(file_path("The plot", path)).suffix.lower().lstrip(".")
    if kind not in FORMATS:
        endings = ", ".join(f".{name}" for name in FORMATS)
        raise InputError(f"The plot {str(path)!r} has no image ending. Accepted: {endings}.")
    return kind
