"""Builds certificates. Nothing here is trusted: each is run through the checker before it is returned."""

from exactev.certificates.answers import Certificate, of_likelihood_set, of_local_maximum, of_supremum, of_weight

__all__ = ["Certificate", "of_likelihood_set", "of_local_maximum", "of_supremum", "of_weight"]
