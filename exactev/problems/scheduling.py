"""Many calls on an executor, with their results in order and in bounded memory."""

import math
import os
import pickle
import time
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from typing import Any

from exactev.problems.workers import Crew, Lost, run_on_host

CHUNK_SECONDS = 0.2  # long beside an executor's cost for a task, and short beside a person's patience
MOST_IN_CHUNK = 64
MOST_WAITING_CHUNKS = 128  # finished ones, behind a slow one
SILENT_SECONDS = 10
_FOREIGN_JOBS = 16  # an executor does not say how many workers it has

_Run = Callable[[list[bytes], float], list[Any]]


def local_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_in_order(
    calls: Iterable[Callable[[], Any]], *, limit: float, executor: Executor | None = None, jobs: int | None = None
) -> Generator[Any, None, None]:
    """Each call's result, or a `Lost`. `limit` is the seconds that one call may take."""
    with closing(_Schedule(executor, jobs, limit)) as schedule:
        yield from schedule.results(map(_pickled, calls))


def _pickled(call: Callable[[], Any]) -> bytes:
    try:
        return pickle.dumps(call)
    except Exception as error:
        return pickle.dumps(_Unsent(Lost(f"it cannot be sent to a worker: {error}")))


@dataclass(frozen=True)
class _Unsent:
    lost: Lost

    def __call__(self) -> Lost:
        return self.lost


def _timed(run: _Run, calls: list[bytes], limit: float) -> tuple[list[Any], float]:
    started = time.perf_counter()
    return run(calls, limit), time.perf_counter() - started


class _Schedule:
    def __init__(self, executor: Executor | None, jobs: int | None, limit: float) -> None:
        self._limit, self._size = limit, 1
        self._given, self._jobs = executor, jobs or (local_cores() if executor is None else _FOREIGN_JOBS)
        self._chunks: deque[tuple[list[bytes], Future[Any]]] = deque()
        self._heard_at = time.monotonic()
        # Neither starts anything until it is used.
        self._crew, self._threads = Crew(), ThreadPoolExecutor(self._jobs if executor is None else local_cores())

    def results(self, calls: Iterator[bytes]) -> Iterator[Any]:
        while True:
            running = [future for _, future in self._chunks if not future.done()]
            has_room = len(running) < 2 * self._jobs and len(self._chunks) < 2 * self._jobs + MOST_WAITING_CHUNKS
            if self._chunks and self._chunks[0][1] not in running:
                yield from self._collect(*self._chunks.popleft())
            elif has_room and (chunk := list(islice(calls, self._size))):
                self._chunks.append((chunk, self._submit(chunk)))
            elif running:
                self._wait(running)
            else:
                return

    def _wait(self, running: list[Future[Any]]) -> None:
        """An executor may have no workers, or lose them all, and it does not say so."""
        if wait(running, 1, FIRST_COMPLETED).done:  # a task that its executor cancels wakes no one
            self._heard_at = time.monotonic()
        elif self._given is not None and time.monotonic() - self._heard_at > SILENT_SECONDS:
            message = f"the executor has answered nothing for {SILENT_SECONDS} s; it is busy, or has no workers"
            warnings.warn(message, RuntimeWarning, 2)
            self._heard_at = math.inf

    def _submit(self, chunk: list[bytes]) -> Future[Any]:
        if self._given is not None:
            try:
                return self._given.submit(_timed, run_on_host, chunk, self._limit)
            except Exception as error:
                self._go_on_locally(error)
        return self._threads.submit(_timed, self._crew.run, chunk, self._limit)

    def _collect(self, chunk: list[bytes], future: Future[Any]) -> list[Any]:
        try:
            results, seconds = future.result()
        except Exception:
            results, seconds = self._retry(chunk)
        self._size = max(1, min(2 * self._size, MOST_IN_CHUNK, int(CHUNK_SECONDS * len(chunk) / seconds)))
        return list(results)

    def _retry(self, chunk: list[bytes]) -> Any:
        """No call can make its task fail, so the fault is the executor's."""
        try:
            return self._submit(chunk).result()
        except Exception as error:
            if self._given is None:
                raise
            self._go_on_locally(error)
        return self._submit(chunk).result()

    def _go_on_locally(self, error: Exception) -> None:
        warnings.warn(f"the executor failed ({error!r}); the batch goes on in local processes", RuntimeWarning, 2)
        self._given = None

    def close(self) -> None:
        for _, future in self._chunks:
            future.cancel()
        self._crew.dismiss()
        self._threads.shutdown()
