"""The deadline of a question, and the global settings that are held while it is answered."""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from flint import ctx

from exactev.errors import OutOfTime, Unable

DEFAULT_TIMEOUT = 30.0
WORKING_BITS = 128
_GRACE_SECONDS = 0.5  # once a shared timeout is used up, so that what has been proved can still be written out
_LEAST_PREPARING_SECONDS = 1.0  # a tiny timeout is for the questions, and must not stop a small model from existing
MORE_TIME = "; a longer timeout may help"


class _Clock(threading.local):
    deadline = math.inf
    timeout = math.inf
    allowance = math.inf  # the seconds that are left of a shared timeout


_clock = _Clock()
_flint_lock = threading.RLock()  # FLINT's precision is shared by all threads


@contextmanager
def answering(timeout: float = DEFAULT_TIMEOUT, *, spent: float = 0.0) -> Iterator[None]:
    """Run engine code under a deadline, and leave the caller's FLINT and numpy settings as they were.

    A nested use can shorten the deadline, never extend it. `spent` seconds of the timeout are used elsewhere.
    """
    with _flint_lock, np.errstate(all="ignore"):
        saved = _clock.deadline, _clock.timeout, ctx.prec, ctx.cap
        start, is_outermost = time.monotonic(), timeout < _clock.deadline == math.inf
        deadline = start + min(timeout - spent, max(_clock.allowance, _GRACE_SECONDS) if is_outermost else math.inf)
        try:
            if deadline < _clock.deadline:
                _clock.deadline, _clock.timeout = deadline, timeout
            ctx.prec = WORKING_BITS
            yield
        except RecursionError:
            raise Unable("the working is nested too deeply for Python's stack; a flatter formula may help") from None
        finally:
            _clock.deadline, _clock.timeout, ctx.prec, ctx.cap = saved
            if is_outermost:
                _clock.allowance -= time.monotonic() - start


@contextmanager
def sharing(timeout: float) -> Iterator[None]:
    """Let all the work under deadlines draw on one timeout. Waiting between them, as for input, does not count."""
    saved, _clock.allowance = _clock.allowance, timeout
    try:
        yield
    finally:
        _clock.allowance = saved


@contextmanager
def precision(bits: int) -> Iterator[None]:
    """Set Arb's working precision."""
    with _flint_lock:
        saved = ctx.prec
        try:
            ctx.prec = bits
            yield
        finally:
            ctx.prec = saved


def seconds_left() -> float:
    return _clock.deadline - time.monotonic()


def check_time() -> None:
    """Raise `OutOfTime` once the deadline has passed. Every loop of unknown length calls this."""
    if time.monotonic() > _clock.deadline:
        raise OutOfTime(f"no proof within the timeout of {_clock.timeout:g} s{MORE_TIME}")


@contextmanager
def preparing(failure: str, timeout: float) -> Iterator[None]:
    """Read data or build a model under a deadline."""
    try:
        with answering(max(timeout, _LEAST_PREPARING_SECONDS)):
            yield
    except OutOfTime:
        raise OutOfTime(f"{failure} within the timeout of {timeout:g} s{MORE_TIME}") from None
