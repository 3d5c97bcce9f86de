"""Inequalities that a course states as a supremum or as an empty set."""

from exactev import Likelihood


def test_pinskers_inequality():
    gap = "2*(p-q)^2 - p*log(p/q) - (1-p)*log((1-p)/(1-q))"
    assert Likelihood.from_log(gap, {"p": "(0, 1)", "q": "(0, 1)"}).supremum().value == 1


def test_a_constraint_out_of_reach_leaves_no_point():
    f = Likelihood("1", {"n": "1..oo", "k": "1..oo"}, where="k + 1 < n and 2*k > n")
    step = "(k+1)*log(k+1) + (n-k-1)*log(n-k-1) - k*log(k) - (n-k)*log(n-k)"
    assert f.is_empty(f"{step} <= 0")
    assert not f.is_empty(f"{step} <= 1/10")
