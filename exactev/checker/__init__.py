"""Verifies certificates. It needs only the standard library and python-flint, and it searches for nothing.

Read it in this order: terms, intervals, functions, region and identities (the arithmetic); syntax and conventions (what
a problem means); goals, reductions, curvature, bounds and witnesses (the inferences); document, claims, words.
"""

import json
import signal
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from functools import partial
from multiprocessing import RawArray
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
    if hasattr(signal, "SIGPROF"):  # its default action ends the process; Windows has no such timer
        signal.setitimer(signal.ITIMER_PROF, min(cpu_seconds, 1e8))


def _timed(text: str, timeout: float) -> None:
    _end_after(timeout / 15)
    parts = read(json.loads(text))
    _end_after(timeout * min(1, 1 / 30 + len(text) / 10_000))
    WATCHERS[-1]("proof")
    prove(*parts)


def verify_within(certificate: Any, timeout: float = 30) -> str:
    """The same in limited time. That takes a process of its own, as a call into FLINT cannot be interrupted."""
    place = RawArray("u", "reading the certificate".ljust(200, "\0"))
    try:
        with ProcessPoolExecutor(1, initializer=WATCHERS.append, initargs=(partial(setattr, place, "value"),)) as pool:
            pool.submit(_timed, json.dumps(certificate), timeout).result()
    except (BrokenProcessPool, MemoryError, RecursionError):
        raise Malformed(f"{place.value}: too costly for a timeout of {timeout:g} s; a longer one may help") from None
    return in_words(certificate)
