"""Threads that take turns at Python, and run side by side only in long kernels.

NumPy lets go of the interpreter for each small product. Left alone, two threads would hand it over
thousands of times a second, which costs about as much as the second core gains.
"""

import contextlib
import threading
from collections.abc import Iterator

_thread = threading.local()


@contextlib.contextmanager
def in_turn(turn: threading.Lock) -> Iterator[None]:
    """Holds a lock that the threads share, but for any blocks `out_of_turn`."""
    _thread.turn = turn
    with turn:
        yield


@contextlib.contextmanager
def out_of_turn() -> Iterator[None]:
    """Lets another thread go on during a kernel. It must be used inside `in_turn`."""
    _thread.turn.release()
    try:
        yield
    finally:
        _thread.turn.acquire()
