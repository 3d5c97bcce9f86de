"""Posterior probabilities, odds and Bayes factors, exact or certified, and how they stand to the weight of evidence."""

from exactev.bayes.comparison import EvidenceRow, EvidenceTable, compare_measures, two_point_prior
from exactev.bayes.posterior import Posterior
from exactev.bayes.prior import Prior

__all__ = ["EvidenceRow", "EvidenceTable", "Posterior", "Prior", "compare_measures", "two_point_prior"]
