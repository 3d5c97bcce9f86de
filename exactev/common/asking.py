"""One question about a quantity that is built from several of the engine's answers."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

from exactev.budget import answering
from exactev.errors import Undecided
from exactev.evidence.value import float_pair

PROBABILITY, RATIO = (0.0, 1.0), (0.0, math.inf)


@contextmanager
def asking(timeout: float, within: tuple[float, float] | None = None) -> Iterator[None]:
    """Run under one deadline. The bounds of an undecided part are not the quantity's, so its range replaces them.

    A quantity that is no number has no range.
    """
    try:
        with answering(timeout):
            yield
    except Undecided as undecided:
        raise Undecided(str(undecided), within and float_pair(*within)) from None
