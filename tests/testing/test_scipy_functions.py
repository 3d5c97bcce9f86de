import math

import pytest

from exactev import InvalidInput
from exactev.testing import ClaimFailed, Diagnosis, assert_scipy_function, check_scipy_function

stats = pytest.importorskip("scipy.stats")
pytestmark = pytest.mark.filterwarnings("ignore")  # scipy's own


def altered(frozen, function, claim):
    setattr(frozen, function, claim)
    return frozen


def test_right_values_pass_even_beyond_the_doubles():
    assert_scipy_function(stats.norm(1, scale=2), "sf", [-3, 1, 70, 1e3, math.inf], rtol=1e-11)
    assert_scipy_function(stats.binom(20, 0.3), "ppf", [0, 0.01, 0.9, 1], rtol=0)
    assert_scipy_function(stats.gamma(0.5), "logpdf", [-1, 0, 2])
    assert check_scipy_function(stats.pareto(0.01), "isf", 1e-10)
    assert check_scipy_function(stats.expon(), "sf", 1000).digits > 15


def test_the_verdict_is_that_of_the_worst_point():
    naive = altered(stats.norm(), "sf", lambda x: 1 - stats.norm.cdf(x))
    verdict = check_scipy_function(naive, "sf", [1, 8, 10])
    assert verdict.kind is Diagnosis.WRONG and verdict.message.startswith(
        "2 of 3 points fail; at the worst, norm.sf(10"
    )
    assert [part.kind for part in verdict.parts.values()] == ["correct", "imprecise", "wrong"]
    for claim in (math.nan, math.inf):
        with pytest.raises(ClaimFailed):
            assert_scipy_function(altered(stats.norm(), "sf", lambda _, claim=claim: claim), "sf", 1)


def test_a_float_is_the_double_that_scipy_was_given():
    """As decimals, the point and loc are 2e-16 apart, and as doubles 2.22e-16."""
    assert_scipy_function(stats.uniform(1.0), "cdf", 1.0000000000000002, rtol=1e-15)


@pytest.mark.parametrize(
    ("frozen", "function", "points", "message"),
    [
        (stats.levy_stable(1.5, 0), "sf", 1, "no family 'levy_stable'"),
        (stats.norm, "sf", 1, "frozen distribution"),
        (stats.norm([0, 1]), "sf", 1, "loc is an array"),
        (stats.gamma(-1), "sf", 1, "a = -1 is out of range"),
        (stats.norm(), "mean", 1, "no function 'mean'"),
        (stats.norm(), "sf", [], "no points"),
        (stats.norm(), "sf", [1, math.nan], "missing"),
    ],
)
def test_bad_input_is_named(frozen, function, points, message):
    with pytest.raises(InvalidInput, match=message):
        check_scipy_function(frozen, function, points)
