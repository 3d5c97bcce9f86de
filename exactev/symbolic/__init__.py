"""Answers in symbols: closed forms in constants that are data, not parameters."""

from exactev.symbolic.answers import SymbolicMatrix, SymbolicValue
from exactev.symbolic.claims import Claim
from exactev.symbolic.likelihood import SymbolicLikelihood
from exactev.symbolic.likelihood_set import SymbolicLikelihoodSet
from exactev.symbolic.suprema import SymbolicSupremum, SymbolicWeight

iid = SymbolicLikelihood.iid

__all__ = [
    "Claim",
    "SymbolicLikelihood",
    "SymbolicLikelihoodSet",
    "SymbolicMatrix",
    "SymbolicSupremum",
    "SymbolicValue",
    "SymbolicWeight",
    "iid",
]
