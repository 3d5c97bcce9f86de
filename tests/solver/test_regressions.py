"""Regressions typed out in their usual spellings: proved global without a search, or proved to have no maximum."""

import pytest

from exactev import Likelihood, Undecided
from exactev.budget import answering
from exactev.formula import algebra
from exactev.formula.graph import name, number
from exactev.formula.rational import factor
from exactev.formula.rewrite import substitute
from tests.truth import assert_certified, assert_exact, assert_supremum, mp, stationary_point

OVERLAPPING = [(1, 0), (2, 1), (3, 0), (4, 1), (5, 1)]
COMPLETE = [(1, 0), (2, 0), (3, 1), (4, 1)]
QUASI_COMPLETE = [(1, 0), (2, 0), (3, 0), (3, 1), (4, 1)]
LOGIT, PROBIT, CLOGLOG = "1/(1+exp(-U))", "(1+erf(U/sqrt(2)))/2", "1-exp(-exp(U))"
COEFFICIENTS = {"a": "reals", "b": "reals"}


def binary(chance, data, predictor="a+b*X", space=COEFFICIENTS):
    success = chance.replace("U", f"({predictor})")
    rows = [(f"({success})" if y else f"(1-({success}))").replace("X", f"({x})") for x, y in data]
    return Likelihood("*".join(rows), space)


def poisson(data):
    return Likelihood.from_log("+".join(f"{y}*(a+b*{x})-exp(a+b*{x})" for x, y in data), COEFFICIENTS)


def fit(chance, start):
    def at(a, b):
        return mp.fprod(chance(a + b * x) if y else 1 - chance(a + b * x) for x, y in OVERLAPPING)

    point = stationary_point(lambda a, b: mp.log(at(a, b)), start)
    return at(*point), [point]


@pytest.mark.parametrize(
    ("spellings", "chance", "start"),
    [
        ([LOGIT, "exp(U)/(1+exp(U))", "(1+tanh(U/2))/2"], mp.sigmoid, (-2.6, 1.1)),
        ([PROBIT, "erfc(-U/sqrt(2))/2", "1-erfc(U/sqrt(2))/2"], mp.ncdf, (-1.7, 0.7)),
        ([CLOGLOG], lambda u: -mp.expm1(-mp.exp(u)), (-2.3, 0.75)),
    ],
)
def test_a_binary_regression_needs_no_search(spellings, chance, start):
    truth = fit(chance, start)
    for spelling in spellings:
        found = binary(spelling, OVERLAPPING).supremum()
        assert_supremum(found, *truth, assert_certified)
        assert "branch and bound" not in found.method


def test_a_poisson_regression_is_its_saturated_fit_when_that_is_log_linear():
    found = poisson([(0, 2), (1, 4), (2, 8)]).supremum()
    assert_supremum(found, "2**2*4**4*8**8*exp(-14)", [("log(2)", "log(2)")], assert_certified)


@pytest.mark.parametrize("chance", [LOGIT, PROBIT])
@pytest.mark.parametrize(("data", "value"), [(COMPLETE, 1), (QUASI_COMPLETE, "1/4"), ([(1, 1), (2, 1), (3, 1)], 1)])
def test_separated_data_have_no_maximum(chance, data, value):
    found = binary(chance, data).supremum()
    assert_supremum(found, value, [])
    assert "oo" in found.approach and "'" not in found.approach


def test_a_weight_exists_where_the_maximum_does_not():
    f = binary(LOGIT, QUASI_COMPLETE)
    assert_exact(f.weight("b > 0"), "(1/4) / ((2/5)**2 * (3/5)**3)")
    (slopes,) = f.likelihood_set(8, of="b").pieces
    assert slopes.upper == float("inf") and slopes.upper_open and not slopes.lower_open


def test_zero_counts_separate_a_poisson_regression():
    assert_supremum(poisson([(0, 0), (1, 0), (2, 3)]).supremum(), "27*exp(-3)", [])


def test_collinear_columns_make_a_ridge_of_the_same_height():
    found = binary(LOGIT, OVERLAPPING, "a+b*X+2*c*X", dict.fromkeys("abc", "reals")).supremum()
    value, [(_, slope)] = fit(mp.sigmoid, (-2.6, 1.1))
    assert_certified(found.value, value)
    assert found.attained and not found.isolated
    assert_certified(found.maximizers[0]["b"] + 2 * found.maximizers[0]["c"], slope)


def test_two_groups_are_solved_exactly():
    found = binary(LOGIT, [(0, 1), (0, 0), (0, 0), (1, 1), (1, 1), (1, 0)]).supremum()
    assert_supremum(found, "16/729", [("-log(2)", "log(4)")])


def test_symmetric_data_have_an_intercept_of_exactly_zero():
    found = binary(LOGIT, [(-3, 0), (-2, 0), (-1, 1), (1, 0), (2, 1), (3, 1)]).supremum()
    assert found.maximizers[0]["a"] == 0


def test_a_value_beyond_all_digits_is_given_up_before_one_call_outlasts_the_timeout():
    value = Likelihood.from_log("exp(factorial(9x^2 + 8/3)) + cosh(x^2)", {"x": "{997}"}, timeout=10).supremum().value
    with pytest.raises(Undecided, match="exp cannot be evaluated at so extreme"):
        value.bounds(30)


def test_a_path_on_a_lattice_names_its_parameter_once():
    assert Likelihood("n/(1 + n)", {"n": "0..oo"}).supremum("n/2 in integers").approach == "n -> oo"


def test_the_set_of_a_product_that_is_constant_on_one_side_of_a_kink():
    distances = "abs(x - 11/3) + 2*abs(x) + abs(x - 11/5) + abs(x + 8/5)"
    f = Likelihood(f"exp(-({distances})) * y^5 * (1 - y)^12", {"x": "[0, oo)", "y": "[0, 1]"})
    (piece,) = f.likelihood_set(32, of="x*y").pieces
    # log f falls by x up to the kink at 11/5 and three times as fast beyond it, so the product is greatest there.
    kink = mp.mpf(11) / 5
    y = mp.findroot(lambda y: 5 * mp.log(17 * y / 5) + 12 * mp.log(17 * (1 - y) / 12) - kink + mp.log(32), 0.48)
    assert piece.lower == 0
    assert_certified(piece.upper, kink * y)


def test_a_polynomial_of_high_degree_in_two_names_is_only_freed_of_squares():
    # FLINT takes seconds to factor this sum's numerator, and twice as long with each further pole.
    x, y = name("x"), name("y")
    lines = [algebra.add(y, algebra.negate(x), number(k)) for k in range(1, 17)]
    lines += [algebra.subtract(x, number(k)) for k in (0, 1, 5)]
    formula = algebra.add(*[algebra.power(line, -1) for line in lines])
    with answering():
        content, factors = factor(formula)
        point = {"x": number(1000), "y": number(7)}
        product = algebra.mul(number(content), *[algebra.power(*pair) for pair in factors])
        assert substitute(product, point) == substitute(formula, point)
    assert len(factors) < len(lines)
