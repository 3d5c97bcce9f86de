"""The two ways in which a certificate fails, and a finding on the way."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

WATCHERS: list[Callable[[str], object]] = []  # they are told each place as it is reached


class Malformed(Exception):
    """The text is no certificate. The message gives the place and the cause."""


class Unproved(Exception):
    """The proof does not show the claim, which may or may not be true."""


class Empty(Exception):
    """The region has no point, or none at which the formula has a value."""


def need(condition: object, failure: str) -> None:
    if not condition:
        raise Unproved(failure)


@contextmanager
def at_place(place: str) -> Iterator[None]:
    """Names the part of the proof in which a failure arises."""
    for watcher in WATCHERS:
        watcher(place)
    try:
        yield
    except Unproved as failure:
        raise Unproved(f"{place}: {failure}") from None
