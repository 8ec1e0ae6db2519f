"""What every plot shares: a figure that needs no window, angle axes, and saving."""

import io
from pathlib import Path

import numpy as np
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MultipleLocator

from qbj.support.angles import format_angle
from qbj.support.errors import InputError
from qbj.support.files import FilePath, prepare_outputs, write_file

FORMATS = ("png", "svg", "pdf", "jpg", "jpeg")


def new_figure(width: float = 7.0, height: float = 4.6) -> Figure:
    return Figure(figsize=(width, height), dpi=130, layout="constrained")


def plain(text: str) -> str:
    """Keeps Matplotlib from reading a user's text as mathematics."""
    return text.replace("$", r"\$")


def angle_ticks(axis: Axis, angles: np.ndarray) -> None:
    """Labels an axis in multiples of π, unless its range is too narrow for that."""
    span = float(np.ptp(angles))
    if span > np.pi / 8:
        axis.set_major_locator(MultipleLocator(np.pi * 2.0 ** np.floor(np.log2(span / np.pi / 3))))
    if span > np.pi / 8 or not span:
        axis.set_major_formatter(FuncFormatter(lambda value, _: format_angle(value)))
    if not span:
        axis.set_ticks(angles[:1])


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
    kind = Path(path).suffix.lower().lstrip(".")
    if kind not in FORMATS:
        endings = ", ".join(f".{name}" for name in FORMATS)
        raise InputError(f"The plot {str(path)!r} has no image ending. Accepted: {endings}.")
    return kind
