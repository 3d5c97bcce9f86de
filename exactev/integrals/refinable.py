"""The base of a certified constant whose enclosures are costly."""

from abc import ABC, abstractmethod
from functools import lru_cache

from flint import arb


class Refinable(ABC):
    """A subclass is a frozen dataclass, so that equal constants share their enclosures."""

    @abstractmethod
    def compute(self, bits: int) -> arb:
        """A ball that holds the constant, with about this many correct bits."""

    def enclose(self, bits: int) -> arb:
        known = _enclosures(self)
        if not known or max(known) < bits:
            known[bits] = self.compute(bits)
        return known[max(known)]


@lru_cache(maxsize=1024)
def _enclosures(constant: Refinable) -> dict[int, arb]:
    return {}
