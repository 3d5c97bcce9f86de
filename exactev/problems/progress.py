"""A line on standard error that says how far a batch has come."""

import sys
import time
from collections.abc import Sized

_SECONDS_ON_TERMINAL, _SECONDS_IN_LOG = 0.25, 5.0


class Progress:
    """`wanted` is None to show it only on a terminal. `done` counts the rows of earlier runs."""

    def __init__(self, problems: object, done: int, wanted: bool | None) -> None:
        self._total = len(problems) if isinstance(problems, Sized) else None
        self._earlier = self._done = done
        self._on_terminal = sys.stderr is not None and sys.stderr.isatty()
        self._wanted = self._on_terminal if wanted is None else wanted
        self._started = self._shown_at = time.perf_counter()

    def advance(self) -> None:
        self._done += 1
        if time.perf_counter() - self._shown_at > (_SECONDS_ON_TERMINAL if self._on_terminal else _SECONDS_IN_LOG):
            self._show("" if self._on_terminal else "\n")

    def close(self) -> None:
        self._show("\n")

    def _show(self, end: str) -> None:
        self._shown_at = time.perf_counter()
        if self._wanted:
            rate = (self._done - self._earlier) / max(self._shown_at - self._started, 1e-9)
            line = f"{self._done:,}{f' of {self._total:,}' if self._total else ''} problems done, {rate:.1f} a second"
            print(f"\r{line:<60}" if self._on_terminal else line, end=end, file=sys.stderr, flush=True)
