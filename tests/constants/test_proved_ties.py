"""Each way to prove a tie, with a near miss that it must not take for one."""

import random
from fractions import Fraction

import pytest
from flint import fmpq, fmpq_poly

from exactev import Likelihood, Value, models
from exactev.budget import answering
from exactev.constants.algebraic import real_roots
from exactev.constants.embeddings import relate_algebraics
from exactev.constants.identities import vanishes
from exactev.formula.algebra import add, divide, mul, power, subtract, total
from exactev.formula.graph import ONE, ZERO, column, name

TINY = Fraction(1, 10**100)


def two_groups(seed, count):
    draw = random.Random(seed)
    return [round(draw.gauss(draw.choice([-1.5, 1.5]), 1), 2) for _ in range(count)]


@pytest.mark.parametrize(("seed", "count", "sigma"), [(1, 30, 1), (2, 30, 1), (3, 12, 1), (3, 3, 1), (4, 20, None)])
def test_both_labellings_of_a_mixture_are_maximizers(seed, count, sigma):
    first, second = models.normal_mixture(two_groups(seed, count), sigma=sigma).supremum().maximizers
    assert first["w"] + second["w"] == 1 and first["mu1"] == second["mu2"] and first["mu2"] == second["mu1"]


def test_a_mixture_whose_weight_is_searched_by_its_logarithm():
    rows = "*".join(f"(w*exp(-({x}-a)^2/2)+(1-w)*exp(-({x}-b)^2/2))" for x in two_groups(5, 12))
    f = Likelihood(f"w*(1-w)*{rows}", {"w": "(0,1)", "a": "reals", "b": "reals"})
    assert len(f.supremum().maximizers) == 2 and f.weight("a < b") == 1


def test_a_slight_tilt_parts_the_labellings():
    f = models.normal_mixture(two_groups(3, 12), sigma=1) * Likelihood.from_log("w/10^100", {"w": "[0,1]"})
    (best,) = f.supremum().maximizers
    assert best["w"] > "1/2"


def test_sums_over_rows_are_compared_row_by_row():
    rows = 6000
    x, y, w = column(map(fmpq, range(1, rows + 1))), column(map(fmpq, range(2, rows + 2))), name("w")
    share, rest, other = (total(divide(top, add(w, x)), rows) for top in (w, x, y))
    with answering():
        assert vanishes(subtract(add(share, rest), total(ONE, rows)))
        assert not vanishes(subtract(add(share, other), total(ONE, rows)))
        assert not vanishes(subtract(mul(share, rest), total(divide(mul(w, x), mul(add(w, x), add(w, x))), rows)))


def test_symmetric_data_give_an_exact_centre():
    best = models.cauchy([-1, 0, 1]).supremum()
    assert [str(value.exact) for value in best.maximizers[0].values()] == ["0", "sqrt(3)/3"]
    assert best.maximizers[0]["loc"].decimal() == "0" and best.value.exact is not None
    (point,) = models.cauchy([5 + k * abs(k) for k in range(-15, 16)]).supremum().maximizers
    assert point["loc"].exact == 5 and point["scale"].exact is None


@pytest.mark.parametrize("copies", [1, 20])
def test_symmetric_logistic_data_have_intercept_zero(copies):
    doses = [side * (dose + 10 * copy) for copy in range(copies) for side in (-1, 1) for dose in (1, 2, 3, 4)]
    (point,) = models.logistic([0, 1, 0, 0, 1, 0, 1, 1] * copies, {"x": doses}).supremum().maximizers
    assert point["intercept"] == 0 and point["x"] > 0


def test_nearly_symmetric_data_do_not():
    (point,) = models.cauchy([-1, TINY, 1]).supremum().maximizers
    assert 0 < point["loc"] < 10 * TINY


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ("atan(tan(1))", "1"),
        ("atan(tan(5))", "5 - 2*pi"),
        ("asin(sin(2))", "pi - 2"),
        ("asin(sin(-7))", "2*pi - 7"),
        ("asin(cos(1))", "pi/2 - 1"),
        ("acos(cos(4))", "2*pi - 4"),
        ("acos(-cos(1))", "pi - 1"),
        ("acos(sin(3))", "3 - pi/2"),
        ("acosh(cosh(-3))", "3"),
        ("cos(atan(4/3))", "3/5"),
        ("sin(pi + atan(2))", "-2/sqrt(5)"),
        ("sin(-atan(2))", "-2/sqrt(5)"),
    ],
)
def test_functions_of_their_inverses(left, right):
    assert Value(left) == Value(right)
    assert Value(left) < Value(right) + TINY


def test_a_hypothesis_on_an_inverse_function():
    assert Likelihood("exp(-x^2)", {"x": "reals"}).supremum("atan(x) >= 1").maximizers[0]["x"] == Value("tan(1)")


def test_an_equation_from_which_the_variable_cancels():
    f = Likelihood("min(1,x+z)", {"x": "[1/4,3/4]", "z": "(0,oo)"})
    assert f.supremum("log(z+x) <= 1").value == 1


def test_what_cancels_beyond_any_precision_is_cancelled_exactly():
    tail = Value("1 - exp(10^7)/(1 + exp(10^7))")
    assert 0 < tail < Value("exp(-10^7)") * 2 and (-tail).decimal(8) == "-" + Value("exp(-10^7)").decimal(8)
    assert Value("log((1/2)^(10^12) + (2/3)^(10^12))") > Value("10^12*log(2/3)")
    assert Likelihood("1-exp(x)/(1+exp(x))", {"x": "[0,1e6]"}).supremum().value == Fraction(1, 2)


def test_maxima_that_are_each_the_same_rational():
    f = Likelihood.from_log("-(x^2+y-11)^2-(x+y^2-7)^2", {"x": "[-6,6]", "y": "[-6,6]"})
    assert len(f.supremum().maximizers) == 4 and f.supremum().value == 1


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ("log(1 + exp(1/2)) + sqrt(2)", "log(1 + exp(-1/2)) + 1/2 + sqrt(2)"),
        ("log(2*exp(pi) + 3*exp(1) + 1)", "pi + log(2 + 3*exp(1 - pi) + exp(-pi))"),
        ("9*log(2^(1/3) - 1) + 9*log(4^(1/3) + 2^(1/3) + 1) + 8*log(1 + sqrt(3)) + 8*log(sqrt(3) - 1)", "8*log(2)"),
    ],
)
def test_logarithms_of_sums(left, right):
    assert Value(left) == Value(right)
    assert Value(left) < Value(right) + TINY


@pytest.mark.parametrize("cube", range(3))
def test_an_algebraic_number_is_written_in_powers_of_another_and_its_conjugates_are_not(cube):
    cubic = fmpq_poly([1, -10, 0, 1])  # its three real roots lie in three fields
    with answering():
        guests, host = real_roots(cubic), real_roots(cubic(fmpq_poly([0, 0, 0, 1])))[cube]
        images = [relate_algebraics(subtract(guest, power(host, 3))) for guest in guests]
    assert [image == ZERO for image in images] == [place == cube for place in range(3)]
