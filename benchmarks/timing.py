"""One rule of timing for every contestant: the least CPU time of a few runs, in a process of its own."""

import gc
import multiprocessing
import resource
import signal
import subprocess
import sys
import tracemalloc
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum
from multiprocessing.connection import Connection
from typing import Any

from sympy.core.cache import clear_cache

from exactev import Undecided

MOST_RUNS = 25
ENOUGH_SECONDS = 1.0  # no new run starts after this much
PEER_CUTOFF, OWN_CUTOFF = 20.0, 15.0
TRACING_SLOWDOWN = 10

Answer = Sequence[tuple[Any, Any]]  # a lower and an upper bound for each number asked for
Work = Callable[[], Answer]


class Status(Enum):
    ANSWERED = "answered"
    CUT_OFF = "cut off"
    GAVE_UP = "no answer"
    MISSING = "missing"
    UNSUITED = "n/a"
    FAILED = "FAILED"


@dataclass(frozen=True)
class Measurement:
    status: Status
    seconds: float = 0.0  # the cut-off, if it was reached
    answer: Answer = ()
    peak_bytes: int = 0
    reason: str = ""

    @property
    def answered(self) -> bool:
        return self.status is Status.ANSWERED


class GaveUp(Exception):
    """A contestant says that it has no answer."""


def measure(work: Work, cutoff: float = OWN_CUTOFF, *, memory: bool = False, most_runs: int = 0) -> Measurement:
    """Time the work in a fork, so that a hang or an abort costs one cell of a table."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=_report, args=(sender, work, cutoff, memory, most_runs))
    child.start()
    sender.close()
    try:
        measurement: Measurement = receiver.recv()
        return measurement
    except EOFError:
        child.join()
        if child.exitcode == -signal.SIGPROF:
            return Measurement(Status.CUT_OFF, cutoff)
        return Measurement(Status.FAILED, reason=f"the process died with code {child.exitcode}")
    finally:
        child.kill()
        child.join()
        receiver.close()


def run_program(command: Sequence[str], text: str = "") -> str:
    """The output of a program, which inherits what is left of the cut-off. For use inside `measure`."""
    left, _ = signal.getitimer(signal.ITIMER_PROF)
    done = subprocess.run(command, input=text, capture_output=True, text=True, preexec_fn=lambda: _stop_after(left))
    if done.returncode == -signal.SIGPROF:
        signal.raise_signal(signal.SIGPROF)
    if done.returncode:
        raise subprocess.CalledProcessError(done.returncode, command[0], done.stdout, done.stderr)
    return done.stdout


def _report(sender: Connection, work: Work, cutoff: float, memory: bool, most_runs: int) -> None:
    gc.freeze()  # collections then pass over the harness's own objects
    try:
        seconds, answer = _best_run(work, cutoff, most_runs)
        sender.send(Measurement(Status.ANSWERED, seconds, answer, _peak_bytes(work, cutoff) if memory else 0))
    except (GaveUp, Undecided) as error:
        sender.send(Measurement(Status.GAVE_UP, reason=str(error)))
    except Exception as error:
        sender.send(Measurement(Status.FAILED, reason=f"{error!r} {getattr(error, 'stderr', '')}".strip()))


def _best_run(work: Work, cutoff: float, most_runs: int) -> tuple[float, Answer]:
    times: list[float] = []
    while len(times) < (most_runs or MOST_RUNS) and sum(times) < ENOUGH_SECONDS:
        _forget()
        _stop_after(cutoff)
        start = _cpu_seconds()
        answer = work()
        times.append(_cpu_seconds() - start)
        _stop_after(0)
    return min(times), answer


def _peak_bytes(work: Work, cutoff: float) -> int:
    _forget()
    _stop_after(cutoff * TRACING_SLOWDOWN)
    tracemalloc.start()
    work()
    return tracemalloc.get_traced_memory()[1]


def _stop_after(seconds: float) -> None:
    # SIGPROF counts CPU time, and its default action ends the process even inside compiled code.
    signal.setitimer(signal.ITIMER_PROF, seconds)


def _cpu_seconds() -> float:
    # While a CPU timer is armed, Linux moves time.process_time only at each tick, every few milliseconds.
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def _forget() -> None:
    """Empty every cache that depends on the problem. exactev's unbounded caches hold only names and fixed tables."""
    clear_cache()
    modules = [module for name, module in sys.modules.items() if name.startswith("exactev.")]
    for module in modules:
        for member in vars(module).values():
            if hasattr(type(member), "cache_info") and member.cache_info().maxsize is not None:
                member.cache_clear()
    gc.collect()
