"""How large the report's page is, and how long a browser takes to open and to filter it."""

import importlib.util
import shutil
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from experiments.benchmarks.timing import once

# Milliseconds from a change of view to the next frame but one, by which it has been painted.
_TIME_TO_PAINT = """async changed => {
  const start = performance.now();
  go(changed);
  await new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)));
  return performance.now() - start;
}"""
_VIEWS = ({"stars": "4-5"}, {"stars": "", "search": "the"}, {"search": ""})


def lines(report: Path, rounds: int) -> Iterator[str]:
    yield f"  the page: {report.stat().st_size / 1e6:.1f} MB"
    if not (shutil.which("chromium") and importlib.util.find_spec("playwright")):
        yield "  Chromium or Playwright is not installed, so the page is not timed"
        return
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))

        def visit() -> list[float]:
            with browser.new_page() as page:
                opening = once(lambda: page.goto(report.resolve().as_uri())).wall
                return [opening, *(page.evaluate(_TIME_TO_PAINT, x) for x in _VIEWS)]

        opening, *filters = map(median, zip(*(visit() for _ in range(rounds)), strict=True))
    yield f"  it opens in {opening:.2f} s, and its slowest filter takes {max(filters):.0f} ms"
