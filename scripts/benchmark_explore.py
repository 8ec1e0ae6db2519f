"""What the page of `qbj explore` costs its browser, as shares of a frame at 60 Hz.

The times are the main thread's CPU time, for scripts, styles, layout and painting.
"""

import os
import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

import qbj

FRAME = 1 / 60
STEPS = 90
SLIDE = """async (steps) => {
  const slider = document.getElementById("gamma");
  for (let step = 0; step < steps; step++) {
    slider.value = step;
    slider.dispatchEvent(new Event("input"));
    await new Promise(requestAnimationFrame);
  }
}"""


def measure(browser: Browser, path: Path) -> str:
    page = browser.new_page(viewport={"width": 1366, "height": 1900})
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})

    def busy() -> float:
        metrics = session.send("Performance.getMetrics")["metrics"]
        return next(each["value"] for each in metrics if each["name"] == "TaskDuration")

    page.goto(path.as_uri())
    page.evaluate(SLIDE, 2)
    loaded = busy()
    page.evaluate(SLIDE, STEPS)
    step = (busy() - loaded) / STEPS
    return (
        f"{path.stat().st_size / 1e6:.2f} MB; opening takes {loaded / FRAME:.0f} frames, and a "
        f"slider's step {step / FRAME:.2f} of a frame"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        program = shutil.which(os.environ.get("QBJ_BROWSER", "chromium"))
        chromium = playwright.chromium.launch(executable_path=program)
        for rules in ("snackjack", "blackjack"):
            qbj.explore(rules, out=(out := Path(folder, f"{rules}.html")))
            print(f"{rules}: {measure(chromium, out)}")
