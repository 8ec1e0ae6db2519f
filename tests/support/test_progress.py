import contextlib
import io
import threading

import pytest

from qbj.support import progress


@pytest.mark.parametrize("shown", [None, True, False])
@pytest.mark.parametrize("step_seconds", [0.1, 60])
def test_without_a_terminal_long_work_gives_its_measured_time_left(
    shown, step_seconds, monkeypatch, caplog
):
    clock = [0.0]
    monkeypatch.setattr(progress.time, "monotonic", lambda: clock[0])
    with contextlib.nullcontext() if shown is None else progress.show_progress(shown):
        for _ in progress.track(range(10), "Adding"):
            for _ in progress.track(range(4), "Hidden"):
                clock[0] += step_seconds / 4
    said = [
        "Adding: 20% done, with about 0:08:00 to go.",
        "Adding: 50% done, with about 0:05:00 to go.",
    ]
    assert caplog.messages == (said if step_seconds == 60 and shown is not False else [])


class Terminal(io.StringIO):
    def __init__(self):
        super().__init__()
        self.has_bar = threading.Event()

    def isatty(self):
        return True

    def write(self, text):
        if "Adding" in text:
            self.has_bar.set()
        return super().write(text)


def test_a_terminal_gets_a_bar_only_after_the_delay(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr("sys.stderr", terminal := Terminal())
    monkeypatch.setattr(progress, "_SECONDS_BEFORE_BAR", 600)
    with progress.show_progress():
        assert list(progress.track(range(3), "Adding")) == [0, 1, 2]
        assert terminal.getvalue() == ""
        monkeypatch.setattr(progress, "_SECONDS_BEFORE_BAR", 0)
        with progress.progress_bar("Adding", 3):
            assert terminal.has_bar.wait(60)
