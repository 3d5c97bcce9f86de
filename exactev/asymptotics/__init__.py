"""One-sided limits and proved tail signs of smooth formulas, from series with exact terms and bounded errors."""

from exactev.asymptotics.limits import limit
from exactev.asymptotics.signs import settled_sign

__all__ = ["limit", "settled_sign"]
