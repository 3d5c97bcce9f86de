"""Asking for a maximum in the order that gives a verdict soonest, all within one timeout."""

import re
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress

from exactev.budget import answering
from exactev.errors import InvalidInput, Undecided
from exactev.evidence import Hypothesis, Likelihood, Supremum, Value
from exactev.evidence.local_maximum import LocalMaximum

Point = dict[str, Value]
_GLANCE_SECONDS = 1.0
_BRIEF_SHARE = 1 / 12


class Search:
    """Most suprema come at once. For the others a climb, which may refute the claim, goes before the long search."""

    def __init__(self, f: Likelihood, region: Hypothesis) -> None:
        self.f, self.region, self._deadline = f, region, time.monotonic() + f.timeout
        self.reason = ""  # why the last climb reached no proved maximum
        self._reached: list[Point] = []

    @contextmanager
    def _taking(self, share: float, most: float = float("inf")) -> Iterator[None]:
        """A share of the time that is left. A failure names the whole timeout, which is what the caller can change."""
        try:
            with answering(min(share * max(self._deadline - time.monotonic(), 0), most)):
                yield
        except Undecided as undecided:
            self._reached += [undecided.best] if undecided.best else []
            undecided.args = (re.sub(r"timeout of \S+ s", f"timeout of {self.f.timeout:g} s", str(undecided)),)
            raise

    def at_once(self, *, located: bool = True) -> Supremum | None:
        with suppress(Undecided), self._taking(1 / 4, _GLANCE_SECONDS):
            return self._supremum(located)
        return None

    def in_full(self, *, located: bool = True) -> Supremum:
        with self._taking(1):
            return self._supremum(located)

    def _supremum(self, located: bool) -> Supremum:
        """If `located`, where it is must be decided too."""
        best = self.f.supremum(self.region)
        if located:
            best.maximizers, best.approach  # noqa: B018
        return best

    def peak(self, near: Mapping[str, Value] | None = None, *, briefly: bool = False) -> LocalMaximum | None:
        """The local maximum that climbing from there reaches, or else the best found."""
        try:
            with self._taking(_BRIEF_SHARE if briefly else 1 / 2):
                found = self.f.local_maximum(near, self.region)
        except (Undecided, InvalidInput) as reason:  # a claim may be no start: outside the space, or where f is 0
            self.reason = str(reason)
            return None
        self._reached.append(found.point)
        return found

    def higher_than(self, log_height: Value) -> tuple[Point, Value] | None:
        """A point of the region that has been reached and is higher, with log f there."""
        for point in reversed(self._reached):
            with suppress(Undecided, InvalidInput):
                if (height := self.f.at(point).log()) > log_height:
                    return point, height
        return None
