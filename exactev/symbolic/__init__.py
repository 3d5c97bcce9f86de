"""Answers in symbols: closed forms in constants that are data, not parameters."""

from exactev.symbolic.answers import SymbolicSupremum, SymbolicValue, SymbolicWeight
from exactev.symbolic.claims import Claim
from exactev.symbolic.likelihood import SymbolicLikelihood

__all__ = ["Claim", "SymbolicLikelihood", "SymbolicSupremum", "SymbolicValue", "SymbolicWeight"]
