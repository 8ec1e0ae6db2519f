"""Progress bars and notices, both on stderr. Bars are off unless a command turns them on."""

import contextlib
import contextvars
import functools
import logging
import time
from collections.abc import Callable, Collection, Iterator
from typing import TypeVar

from qbj.support.errors import truth

T = TypeVar("T")

# Below this, a notice would be over before it is read.
LONG_SECONDS = 20

_bars_allowed = contextvars.ContextVar("bars_allowed", default=False)
_announced_until = contextvars.ContextVar("announced_until", default=0.0)


@contextlib.contextmanager
def show_progress(enabled: bool = True) -> Iterator[None]:
    """Shows progress bars on stderr for the long work inside a `with` block.

    Args:
        enabled: False hides the bars that an outer block would show.

    Returns:
        A context manager. Bars are drawn only if stderr is a terminal.

    Raises:
        InputError: If `enabled` is neither true nor false.

    Example:
        >>> import qbj
        >>> with qbj.show_progress():
        ...     table = qbj.table()
    """
    token = _bars_allowed.set(truth("enabled", enabled))
    try:
        yield
    finally:
        _bars_allowed.reset(token)


@contextlib.contextmanager
def progress_bar(description: str, total: float) -> Iterator[Callable[[float], None]]:
    """Yields a function that advances a bar. Bars opened inside this one stay hidden."""
    if not _bars_allowed.get():
        yield lambda amount: None
        return
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    if not console.is_terminal:
        with show_progress(False):
            yield _Forecast(description, total).advance
        return
    bar = Progress(console=console, transient=True, redirect_stdout=False)
    with bar, show_progress(False):
        task = bar.add_task(description, total=total)
        yield lambda amount: bar.advance(task, amount)


class _Forecast:
    """Stands in for a bar where none can be drawn. It speaks if work is longer than was said."""

    def __init__(self, description: str, total: float) -> None:
        self._description = description
        self._total = total
        self._done = 0.0
        # The pace is taken from the end of the first step, which may have had kernels to compile.
        self._first_step: tuple[float, float] | None = None

    def advance(self, amount: float) -> None:
        self._done += amount
        now = time.monotonic()
        start, done_then = self._first_step = self._first_step or (now, self._done)
        if now - start < LONG_SECONDS or self._done == done_then or _announced_until.get() > now:
            return
        left = (now - start) * (self._total - self._done) / (self._done - done_then)
        if left >= 2 * LONG_SECONDS:
            share = self._done / self._total
            notice(f"{self._description}: {share:.0%} done, with {_rough_time(left)} to go.")
            _announced_until.set(now + left)


def track(items: Collection[T], description: str) -> Iterator[T]:
    """Iterates over `items` behind a progress bar."""
    with progress_bar(description, len(items)) as advance:
        for item in items:
            yield item
            advance(1)


def notice(message: str) -> None:
    """Tells the user something through the `qbj` logger, which prints to stderr by default."""
    logging.getLogger("qbj").warning(message)


@functools.cache
def notice_once(message: str) -> None:
    notice(message)


def announce_long_work(work: str, seconds: float, cheaper: str) -> None:
    """Says beforehand that some work will be long. Unlike a bar, this also reaches a log file.

    Args:
        work: What is about to be done, with its size: "Playing 1,000,000,000 rounds".
        seconds: A rough estimate of its time. Below `LONG_SECONDS`, nothing is said.
        cheaper: A sentence on how to get an answer sooner.
    """
    if seconds >= LONG_SECONDS:
        notice(f"{work} may take {_rough_time(seconds)}. {cheaper}")
        _announced_until.set(time.monotonic() + seconds)


def _rough_time(seconds: float) -> str:
    for unit, length in (("days", 86_400), ("hours", 3_600), ("minutes", 60)):
        if seconds >= 1.5 * length:
            return f"about {float(f'{seconds / length:.2g}'):,.0f} {unit}"
    return "about a minute" if seconds >= 45 else "about half a minute"
