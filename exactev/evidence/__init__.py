"""Likelihoods, and the weights, possibilities and sets that follow from their suprema."""

from exactev.evidence.hypothesis import Hypothesis
from exactev.evidence.information import Matrix
from exactev.evidence.likelihood import Likelihood
from exactev.evidence.likelihood_set import LikelihoodSet, SetPiece
from exactev.evidence.local_maximum import LocalMaximum
from exactev.evidence.supremum import Supremum
from exactev.evidence.value import Value
from exactev.evidence.weight import Grade, Weight

__all__ = [
    "Grade",
    "Hypothesis",
    "Likelihood",
    "LikelihoodSet",
    "LocalMaximum",
    "Matrix",
    "SetPiece",
    "Supremum",
    "Value",
    "Weight",
]
