"""A line on a terminal that shows that slow work is going on."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import cycle
from typing import TextIO

_QUIET_SECONDS, _SECONDS_BETWEEN = 1.0, 0.2


@contextmanager
def showing_progress() -> Iterator[None]:
    """After a second, count the time on standard error if that is a terminal. The line is wiped at the end."""
    if sys.stderr is None or not sys.stderr.isatty():
        yield
        return
    finished = threading.Event()
    painter = threading.Thread(target=_paint, args=(sys.stderr, finished), daemon=True)
    painter.start()
    try:
        yield
    finally:
        finished.set()
        painter.join()


def _paint(terminal: TextIO, finished: threading.Event) -> None:
    started, line, spokes = time.monotonic(), "", cycle("|/-\\")
    with suppress(OSError):  # the answer does not need the terminal
        while not finished.wait(_SECONDS_BETWEEN if line else _QUIET_SECONDS):
            line = f"{next(spokes)} working, {time.monotonic() - started:.0f} s (Ctrl-C stops)"
            print(f"\r{line}", end="", file=terminal, flush=True)
        if line:
            print(f"\r{' ' * len(line)}\r", end="", file=terminal, flush=True)
