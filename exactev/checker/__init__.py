"""Verifies certificates. It needs only the standard library and python-flint, and it searches for nothing.

Read it in this order: terms, intervals, functions, region and identities (the arithmetic); syntax and conventions (what
a problem means); goals, reductions, curvature, bounds and witnesses (the inferences); document, claims, words.
"""

import json
import signal
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from multiprocessing import RawArray, get_context
from typing import Any

from .claims import prove
from .document import read, read_file
from .errors import WATCHERS, Malformed, Unproved
from .words import in_words

__all__ = ["Malformed", "Unproved", "read_file", "verify", "verify_within"]


def verify(certificate: Any) -> str:
    """What the certificate proves, in words. Raises `Malformed` or `Unproved` otherwise."""
    prove(*read(certificate))
    return in_words(certificate)


def _end_after(cpu_seconds: float) -> None:
    signal.signal(signal.SIGPROF, signal.SIG_DFL)  # this ends the process, which an inherited handler might not
    signal.setitimer(signal.ITIMER_PROF, max(1e-6, min(cpu_seconds, 1e8)))  # 0 would turn the timer off


def _timed(text: str, timeout: float) -> None:
    _end_after(timeout / 15)
    parts = read(json.loads(text))
    _end_after(timeout * min(1, 1 / 30 + len(text) / 10_000))
    WATCHERS[-1]("proof")
    prove(*parts)


def verify_within(certificate: Any, timeout: float = 30) -> str:
    """The same in limited time. That takes a process of its own, as a call into FLINT cannot be interrupted."""
    if not hasattr(signal, "SIGPROF"):  # Windows has neither this timer nor fork
        return verify(certificate)
    place, fork = RawArray("u", "reading the certificate".ljust(200, "\0")), get_context("fork")
    try:
        with ProcessPoolExecutor(1, fork, WATCHERS.append, (lambda text: setattr(place, "value", text),)) as pool:
            pool.submit(_timed, json.dumps(certificate), timeout).result()
    except (BrokenProcessPool, MemoryError, RecursionError) as stop:
        cause = f"too costly for a timeout of {timeout:g} s; a longer one may help"
        raise Malformed(f"{place.value}: {'nested too deeply' if type(stop) is RecursionError else cause}") from None
    return in_words(certificate)
