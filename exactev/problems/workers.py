"""Calls in processes of their own, so that one that hangs or dies costs nothing else.

An executor's task only supervises such a process. So no executor, of threads, processes or machines, is ever broken by
a call.
"""

import atexit
import faulthandler
import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

ATTEMPTS = 2  # a worker may be killed from outside, through no fault of the call it is on
_LONGEST_LIMIT = 1e6  # seconds; the watchdog's clock overflows on an infinite one
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


@dataclass(frozen=True)
class Lost:
    """Stands for the result of a call that gave none."""

    reason: str
    hung: bool = False


def serve() -> None:
    """A worker's life: read lists of pickled calls, and write each result as it comes, until the pipe closes."""
    results = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a call prints must not mix with the results
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError), results, open(os.devnull, "w") as nowhere:
        while True:
            calls, limit = pickle.load(sys.stdin.buffer)
            for call in calls:
                # This watchdog is a thread of C that needs no GIL, so it also ends a call that is stuck inside FLINT.
                faulthandler.dump_traceback_later(min(limit, _LONGEST_LIMIT), exit=True, file=nowhere)
                result = _outcome(call)
                faulthandler.cancel_dump_traceback_later()
                results.write(result)
                results.flush()


def _outcome(call: bytes) -> bytes:
    try:
        return pickle.dumps(pickle.loads(call)())
    except Exception as error:
        return pickle.dumps(Lost(f"internal error, {type(error).__name__}: {error}"))


class _Worker:
    def __init__(self) -> None:
        self.process: Any = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**_ONE_THREAD, **os.environ, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            start_new_session=True,  # Ctrl-C is for the supervisor, who then ends the workers
        )

    def run(self, calls: Sequence[bytes], limit: float) -> tuple[list[Any], Lost | None]:
        """The results that came, and the reason if they stopped."""
        results: list[Any] = []
        started = time.monotonic()
        try:
            pickle.dump((calls, limit), self.process.stdin)
            self.process.stdin.flush()
            for _ in calls:
                results.append(pickle.load(self.process.stdout))
                started = time.monotonic()
        except (EOFError, OSError, pickle.UnpicklingError):
            code = self.end()
            # The watchdog exits with 1. Its clock started a little before this one.
            if code == 1 and time.monotonic() - started >= limit / 2:
                return results, Lost(f"stopped at the limit of {limit:g} s", hung=True)
            return results, Lost(f"its worker died {ATTEMPTS} times, with exit code {code}")
        return results, None

    def end(self) -> int:
        with suppress(subprocess.TimeoutExpired):
            self.process.stdout.close()
            with suppress(OSError):
                self.process.stdin.close()
            self.process.wait(1)
        self.process.kill()
        return int(self.process.wait())


class Crew:
    """Workers, started as they are needed and kept for the next calls. Each serves one thread at a time."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._idle: list[_Worker] = []
        self._busy: set[_Worker] = set()
        self._is_dismissed = False

    def run(self, calls: Sequence[bytes], limit: float) -> list[Any]:
        """A result or a `Lost` for each pickled call. `limit` is the seconds that each may take."""
        results: list[Any] = []
        deaths = 0
        while len(results) < len(calls):
            worker = self._take()
            came, lost = worker.run(calls[len(results) :], limit)
            self._release(worker, is_alive=lost is None)
            results += came
            deaths = 1 if came else deaths + 1
            if lost is not None and (lost.hung or deaths >= ATTEMPTS):
                results.append(lost)
                deaths = 0
        return results

    def _take(self) -> _Worker:
        with self._lock:
            if self._is_dismissed:
                raise RuntimeError("the batch was stopped")
            while self._idle and self._idle[-1].process.poll() is not None:
                self._idle.pop().end()
            worker = self._idle.pop() if self._idle else _Worker()
            self._busy.add(worker)
        return worker

    def _release(self, worker: _Worker, is_alive: bool) -> None:
        with self._lock:
            self._busy.remove(worker)
            if is_alive and not self._is_dismissed:
                self._idle.append(worker)
            else:
                worker.end()

    def dismiss(self) -> None:
        with self._lock:
            self._is_dismissed = True
            for worker in (*self._idle, *self._busy):
                worker.process.kill()
            while self._idle:
                self._idle.pop().end()


def run_on_host(calls: Sequence[bytes], limit: float) -> list[Any]:
    """`Crew.run` for an executor that is not ours. The crew lasts as long as the process that it serves."""
    return _crew_of(os.getpid()).run(calls, limit)


@cache
def _crew_of(process: int) -> Crew:
    """A forked process must not share its parent's pipes, so each has its own crew."""
    crew = Crew()
    atexit.register(crew.dismiss)
    return crew
