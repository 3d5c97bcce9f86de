"""Check the laws of evidence on your own likelihood, and search for counterexamples to your own conjectures."""

from exactev.laws.conjecture import Counterexample, assume
from exactev.laws.identities import (
    check_coherence,
    check_corollary_1,
    check_laws,
    check_lemma_1,
    check_theorem_1,
    implies,
)
from exactev.laws.search import Search, find_counterexample, find_incoherence
from exactev.laws.verdicts import Check, Report, Verdict, check_at_most, check_equal, prove

__all__ = [
    "Check",
    "Counterexample",
    "Report",
    "Search",
    "Verdict",
    "assume",
    "check_at_most",
    "check_coherence",
    "check_corollary_1",
    "check_equal",
    "check_laws",
    "check_lemma_1",
    "check_theorem_1",
    "find_counterexample",
    "find_incoherence",
    "implies",
    "prove",
]
