"""Exact real numbers: formulas without names. Arb encloses them, and algebra settles their ties."""

from exactev.constants.enclosure import enclose
from exactev.constants.order import compare, sign

__all__ = ["compare", "enclose", "sign"]
