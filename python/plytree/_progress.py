"""Shows a job's progress in one line, which terminals and notebooks both redraw in place."""

import sys
import time
from datetime import timedelta
from typing import Any

# A job that ends sooner shows nothing.
QUIET_SECONDS = 0.5
BAR_WIDTH = 16


def is_watched() -> bool:
    """Whether a person is likely to see standard error as it is written."""
    is_notebook = type(sys.stderr).__module__.startswith(("ipykernel", "marimo"))
    return is_notebook or (sys.stderr is not None and sys.stderr.isatty())


class ProgressLine:
    """Takes the reports of one job, or None from work that has no measure."""

    def __init__(self) -> None:
        self.began = time.monotonic()
        self.width = 0

    def __call__(self, progress: dict[str, Any] | None) -> None:
        seconds = time.monotonic() - self.began
        if seconds >= QUIET_SECONDS:
            doing = describe(progress) if progress else "working"
            self.write(f"[{timedelta(seconds=int(seconds))}] {doing}")

    def close(self) -> None:
        if self.width:
            self.write("")
            print(end="\r", file=sys.stderr, flush=True)

    def write(self, text: str) -> None:
        print("\r" + text.ljust(self.width), end="", file=sys.stderr, flush=True)
        self.width = len(text)


def describe(progress: dict[str, Any]) -> str:
    share = min(progress["done"] / max(progress["total"], 1), 1)
    bar = ("#" * round(share * BAR_WIDTH)).ljust(BAR_WIDTH, "-")
    text = f"level {progress['depth']} {progress['phase']:<6} {bar} {share:4.0%}"
    left = progress["seconds_left"]
    return text if left is None else f"{text}, {left:,.0f}s left"
