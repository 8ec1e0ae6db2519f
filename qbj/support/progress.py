"""Progress and notices, both on stderr. Work says how long it will take once it has proved long."""

import contextlib
import contextvars
import datetime
import functools
import logging
import sys
import threading
import time
from collections.abc import Callable, Collection, Iterator
from typing import TypeAlias, TypeVar

from qbj.support.errors import truth

T = TypeVar("T")
Advance: TypeAlias = Callable[[float], None]

_SECONDS_BEFORE_BAR = 1
_SECONDS_BEFORE_NOTICE = 10

# None outside `show_progress`, where long work gives notices and draws nothing.
_shown = contextvars.ContextVar[bool | None]("shown", default=None)
_counter = contextvars.ContextVar[Advance]("counter", default=lambda amount: None)


@contextlib.contextmanager
def show_progress(enabled: bool = True) -> Iterator[None]:
    """Shows progress bars on stderr for the long work inside a `with` block.

    Args:
        enabled: False hides all progress, even inside a block that shows it.

    Returns:
        A context manager. If stderr is no terminal, notices give the time left instead.

    Raises:
        InputError: If `enabled` is neither true nor false.

    Example:
        >>> import qbj
        >>> with qbj.show_progress():
        ...     table = qbj.table()
    """
    token = _shown.set(truth("enabled", enabled))
    try:
        yield
    finally:
        _shown.reset(token)


@contextlib.contextmanager
def progress_bar(description: str, total: float) -> Iterator[Advance]:
    """Yields a function that advances a bar. Bars opened inside this one stay hidden."""
    shown = _shown.get()
    with show_progress(False):
        if shown is False:
            yield lambda amount: None
        elif shown and sys.stderr is not None and sys.stderr.isatty():
            yield from _drawn_bar(description, total)
        else:
            yield _SpokenBar(description, total).advance


def _drawn_bar(description: str, total: float) -> Iterator[Advance]:
    from rich.console import Console
    from rich.progress import Progress

    bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
    delay = threading.Timer(_SECONDS_BEFORE_BAR, bar.start)
    try:
        delay.start()
        yield functools.partial(bar.advance, bar.add_task(description, total=total))
    finally:
        delay.cancel()
        delay.join()
        bar.live.stop()


class _SpokenBar:
    """Gives the time left in notices, which come ever more rarely so as not to fill a log."""

    def __init__(self, description: str, total: float) -> None:
        self._description = description
        self._total = total
        self._done = 0.0
        self._quiet_seconds: float = _SECONDS_BEFORE_NOTICE
        # The pace is taken from the end of the first step, which may have had kernels to compile.
        self._first_step: tuple[float, float] | None = None

    def advance(self, amount: float) -> None:
        self._done += amount
        now = time.monotonic()
        start, done_then = self._first_step = self._first_step or (now, self._done)
        if now - start < self._quiet_seconds or self._done == done_then:
            return
        left = (now - start) * (self._total - self._done) / (self._done - done_then)
        if left >= _SECONDS_BEFORE_NOTICE:
            share, rest = self._done / self._total, datetime.timedelta(seconds=round(left))
            notice(f"{self._description}: {share:.0%} done, with about {rest} to go.")
            self._quiet_seconds = 4 * (now - start)


@contextlib.contextmanager
def step_of(advance: Advance, amount: float, work: float) -> Iterator[None]:
    """Advances a bar by `amount` in all, in step with the `work` that `count_work` is told of."""
    left = amount

    def count(done: float) -> None:
        nonlocal left
        step = min(amount * done / max(work, 1), left)
        left -= step
        advance(step)

    token = _counter.set(count)
    try:
        yield
    finally:
        _counter.reset(token)
    advance(left)


def count_work(amount: float) -> None:
    """Tells the `step_of` that this runs in, if any, of some work that is done."""
    _counter.get()(amount)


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
