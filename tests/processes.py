"""Child processes and waits that cannot outlast their test."""

import contextlib
import os
import signal
import subprocess
import sys
import time

DEADLINE = 240
"""Seconds for any one wait. It is there to end a hang, so it allows for a very busy machine."""


def run_python(*arguments, **options):
    """Runs Python to its end, which by default must be a success, and keeps what it prints."""
    defaults = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "check": True}
    return subprocess.run([sys.executable, *arguments], timeout=DEADLINE, **defaults | options)


@contextlib.contextmanager
def running_python(*arguments, **options):
    """Starts Python in a process group of its own, and kills all that is left of it at the end."""
    defaults = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    command = [sys.executable, *arguments]
    with subprocess.Popen(command, start_new_session=True, **defaults | options) as process:
        try:
            yield process
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def wait_until(condition, process):
    """Waits for something that a process is to bring about, and fails if it ends or never does."""
    deadline = time.monotonic() + DEADLINE
    while not condition():
        assert process.poll() is None, process.communicate(timeout=DEADLINE)
        assert time.monotonic() < deadline, f"Waited {DEADLINE} s for {process.args}."
        time.sleep(0.01)
