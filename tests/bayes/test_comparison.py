from fractions import Fraction

import pytest

from exactev import Likelihood, Undefined
from exactev.bayes import Posterior, Prior, compare_measures, two_point_prior

COIN = Likelihood("p^9*(1-p)^8", {"p": "[0, 1]"})
TABLE = Likelihood.from_table({"a": 1, "b": "1/2", "c": "1/4"})


@pytest.mark.parametrize(
    ("f", "hypothesis", "given"),
    [
        (COIN, "p > 0.2", None),
        (COIN, "p >= 0.9", "p <= 0.3 or p >= 0.9"),
        (COIN, "p > 0", None),
        (TABLE, {"a", "b"}, {"b", "c"}),
        (Likelihood("exp(-x^2) * (2 + sin(x))", {"x": "[-2, 2]"}), "x <= 0", None),
        (Likelihood("n*exp(-n/3)", {"n": "1..oo"}), "n > 5", None),
        (Likelihood("exp(-x^2 - (y-1)^2)", {"x": "reals", "y": "reals"}), "y > x", None),
    ],
)
def test_the_two_point_prior_makes_the_bayes_factor_the_weight(f, hypothesis, given):
    posterior = Posterior(f, two_point_prior(f, hypothesis, given=given))
    assert posterior.bayes_factor(hypothesis, given=given) == f.weight(hypothesis, given=given)


@pytest.mark.parametrize(
    ("f", "hypothesis", "cause"),
    [
        (COIN, "p >= 0.2", "complement is only approached"),
        (COIN, "p > 2", "hypothesis is over an empty set"),
        (Likelihood("1/p", {"p": "(0, 1]"}), "p < 1/2", "hypothesis is only approached"),
    ],
)
def test_no_two_point_prior(f, hypothesis, cause):
    with pytest.raises(Undefined, match=cause):
        two_point_prior(f, hypothesis)


def test_incoherence_on_three_points():
    hypotheses = [{"a"}, {"a", "c"}, {"a", "b"}, {"a", "b", "c"}]
    table = compare_measures(TABLE, dict.fromkeys("abc", "1/3"), hypotheses)
    assert [row.bayes_factor for row in table.rows] == [Fraction(8, 3), Fraction(5, 4), 3, None]
    assert [row.weight for row in table.rows[:3]] == [2, 2, 4]
    assert [row.posterior_odds for row in table.rows[:3]] == [Fraction(4, 3), Fraction(5, 2), 6]
    assert (table.incoherent, table.undecided) == (((0, 1),), ())
    assert "* {'a'} implies {'a', 'c'}, yet has the larger Bayes factor" in str(table)


def test_inclusion_is_judged_within_the_condition():
    hypotheses = ["0.4 < p < 0.7 or p < 0.01", "p > 0.4"]
    assert compare_measures(COIN, Prior(density=1), hypotheses).incoherent == ()
    assert compare_measures(COIN, Prior(density=1), hypotheses, given="p > 0.3").incoherent == ((0, 1),)
