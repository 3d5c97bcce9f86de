"""The exception family."""

from typing import Any


class ExactevError(Exception):
    """Base of every error that exactev raises."""


class InvalidInput(ExactevError, ValueError):
    """The question is malformed. The message names the cause and the remedy."""


class Undefined(ExactevError):
    """The question is well formed, but mathematics gives it no answer, as with oo/oo."""


class Undecided(ExactevError):
    """No proof was found. `bounds` is a pair of mpf that holds the quantity asked for, or None if that is no number.

    After a search for a maximum, `best` is the best point found, as {name: Value}. If that point is proved to be a
    local maximum, `local` is the `LocalMaximum`. Otherwise they are None.
    """

    best: dict[str, Any] | None = None
    local: Any = None

    def __init__(self, reason: str, bounds: tuple[Any, Any] | None = None) -> None:
        super().__init__(reason)
        self.bounds = bounds


class OutOfTime(Undecided):
    """The deadline passed, so no other route is worth trying."""


class Unable(Undecided):
    """One method does not apply or did not settle the matter. Another may."""
