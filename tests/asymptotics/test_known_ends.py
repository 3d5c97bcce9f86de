"""Limits and signs that must be found. The expected values are model-derived, and the signs are held against mpmath."""

import mpmath
import pytest
from flint import fmpq

from exactev import budget, constants
from exactev.asymptotics import limit, settled_sign
from exactev.errors import OutOfTime, Unable
from exactev.formula import algebra
from exactev.formula.derivative import derivative
from exactev.formula.graph import INFINITY, ONE, ZERO, column, name, number
from tests.asymptotics.formulas import point, smooth, value

NEGATIVE_BINOMIAL = "log(x*(x+1)/2) + x*log(x/(x+2)) + 2*log(2/(x+2))"
GAMMA_PROFILE = "5*x*log(x/3) - 5*x - 5*loggamma(x) + (x-1)*log(120)"
WEIBULL = "3*log(x) - 3*log(2^x + 3^x + 7^x) + (x-1)*log(42)"
TIED_WEIBULL = "2*log(x) - 2*log(6^x + exp(x*(log(2)+log(3)))) + (x-1)*log(36)"
RECAPTURE = "loggamma(x-2000) + loggamma(x-3000) - loggamma(x) - loggamma(x-5000)"
STUDENT = "loggamma((x+1)/2) - loggamma(x/2) - log(x*pi)/2 - (x+1)/2*log(1+4/x)"
SPIKE = "log(exp(-x^2) + 2*exp(-10^12*(x-pi)^2))"

# formula, end, side, limit, sign of the derivative
CASES = [
    ("7*log(x) + 3*log(1-x)", "0", 1, "-oo", 1),
    ("7*log(x) + 3*log(1-x)", "1", -1, "-oo", -1),
    ("-12*log(x) - 1297/x", "0", 1, "-oo", 1),
    ("-12*log(x) - 1297/x", "oo", -1, "-oo", -1),
    (NEGATIVE_BINOMIAL, "oo", -1, "log(2) - 2", 1),
    (NEGATIVE_BINOMIAL, "0", 1, "-oo", 1),
    ("(x-1)*log(8) - 3*loggamma(x)", "0", 1, "-oo", 1),
    ("(x-1)*log(8) - 3*loggamma(x)", "oo", -1, "-oo", -1),
    (GAMMA_PROFILE, "0", 1, "-oo", 1),
    (GAMMA_PROFILE, "oo", -1, "-oo", -1),
    ("5*x*log(x/3) - 5*x - 5*loggamma(x) + (x-1)*log(243)", "oo", -1, "oo", 1),
    (WEIBULL, "0", 1, "-oo", 1),
    (WEIBULL, "oo", -1, "-oo", -1),
    (TIED_WEIBULL, "oo", -1, "oo", 1),
    ("log(x) - log(2^x + 3^x + 7^x) + (x-1)*log(7)", "oo", -1, "oo", 1),
    (RECAPTURE, "oo", -1, "0", 1),
    ("loggamma(x-1999) + loggamma(x-2999) - loggamma(x+1) - loggamma(x-4499)", "oo", -1, "-oo", -1),
    ("x*(x-1)*(x-2)/6*(3/x)^3*(1-3/x)^(x-3)", "oo", -1, "9/2*exp(-3)", -1),
    ("loggamma(x+1) - loggamma(x-2) + 3*log(3/x) + (x-3)*log(1-3/x)", "oo", -1, "3*log(3) - 3", -1),
    ("x*log(3) - loggamma(x+1)", "oo", -1, "-oo", -1),
    (SPIKE, "oo", -1, "-oo", -1),
    (SPIKE, "-oo", 1, "-oo", 1),
    ("3*x - 3*log(1+exp(x))", "oo", -1, "0", 1),
    ("3*x - 5*log(1+exp(x)) - log(1+exp(1-2*x))", "-oo", 1, "-oo", 1),
    ("log(erfc(-x/sqrt(2))/2)", "oo", -1, "0", 1),
    ("log(1+erf(x/sqrt(2))) + log(1-erf(2*x-1))", "-oo", 1, "-oo", 1),
    ("log(erfc(x)) + x^2 + log(x)", "oo", -1, "-log(pi)/2", 1),
    ("x*log(x)", "0", 1, "0", -1),
    ("x^x", "0", 1, "1", -1),
    ("sin(x)/x", "0", -1, "1", 1),
    ("(1-cos(x))/x^2", "0", 1, "1/2", -1),
    (STUDENT, "oo", -1, "-2 - log(2*pi)/2", -1),
    (STUDENT, "0", 1, "-oo", 1),
    ("(log(6)-log(2)-log(3))*x + 1", "oo", -1, "1", 0),
    ("10^12*log(x) + 3*10^12*log(1-x)", "0", 1, "-oo", 1),
    ("x^(10^12)*(1-x)^(10^12)", "1", -1, "0", -1),
    ("10^12*log(x) - x", "oo", -1, "-oo", -1),
    ("x^5*(13467/13760)^x", "oo", -1, "0", -1),
    ("log(2-x^2)", "sqrt(2)", -1, "-oo", -1),
    ("log(sin(x))", "pi", -1, "-oo", -1),
    ("tan(x)", "pi/2", 1, "-oo", 1),
    ("(exp(x)-3)/(x-log(3))", "log(3)", 1, "3", 1),
    ("x^pi/(1+x^3)", "oo", -1, "oo", 1),
    ("log(log(x)) - log(log(log(x)))", "oo", -1, "oo", 1),
    ("exp(sqrt(log(x)))/x", "oo", -1, "0", -1),
    ("x*(pi/2-atan(x))", "oo", -1, "1", 1),
    ("acos(x)/sqrt(1-x)", "1", -1, "sqrt(2)", -1),
    ("asin(x)", "-1", 1, "-pi/2", 1),
    ("acosh(x)/sqrt(x-1)", "1", 1, "sqrt(2)", -1),
    ("atanh(x) + log(1-x)/2", "1", -1, "log(2)/2", 1),
    ("asinh(x) + log(-x)", "-oo", 1, "-log(2)", -1),
    ("log(cosh(x)) - x*tanh(x)", "oo", -1, "-log(2)", -1),
    ("x*polygamma(0, x)", "0", 1, "-1", -1),
    ("log(2+sin(x)) - x^2", "oo", -1, "-oo", -1),
    ("(2+sin(x))*exp(-x^2)", "oo", -1, "0", -1),
    ("log(x/(x+1)) + log(1+1/x) + exp(-x)", "oo", -1, "0", -1),
    ("x*(exp(1/10^60) - 1 - 1/10^60) - log(x)", "oo", -1, "oo", 1),
    ("3*x + exp(sin(x))/2", "oo", -1, "oo", 1),
]


@pytest.mark.parametrize(("text", "end", "side", "expected", "slope"), CASES)
def test_limit_and_slope(text, end, side, expected, slope):
    formula, end, expected = smooth(text), smooth(end), smooth(expected)
    found = limit(formula, "x", end, side)
    assert found == expected or (
        "infinity" not in (found.op, expected.op) and abs(value(found) - value(expected)) < 1e-140
    )
    score = derivative(formula, "x")
    sign, edge = settled_sign(score, "x", end, side)
    assert sign == slope
    start = value(edge) * end.data if end.op == "infinity" else side / (value(edge) - value(end))
    assert start > 0
    for factor in (1, 1.01, 1.5, 3) if slope else ():
        assert mpmath.sign(value(score, point(end, side, start * factor))) == slope


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("sin(x)/x", "0"),
        ("exp(-x)*sin(x)^2", "0"),
        ("x*(2+sin(x))", "oo"),
        ("x*(1/10+cos(x)^2)", "oo"),
        ("x/(2+sin(x))", "oo"),
        ("x*exp(-x*(2+sin(x)))", "0"),
        ("sin(x*sin(x))/x", "0"),
        ("x*exp(-exp(x+1/x))", "0"),
        ("exp(exp(x+1/x))", "oo"),
        ("exp(x)*(exp(1/x-exp(-x)) - exp(1/x))*exp(-2*x)", "0"),
    ],
)
def test_limit_beside_an_oscillation_or_a_tower(text, expected):
    assert limit(smooth(text), "x", INFINITY, -1) == smooth(expected)


@pytest.mark.parametrize("text", ["sin(x)", "x*(1+sin(x))", "x*(1+2*sin(x))", "tan(x)", "x*sin(x)^2", "atan(x*sin(x))"])
def test_an_oscillation_has_no_limit_and_no_sign(text):
    for question in (limit, settled_sign):
        with pytest.raises(Unable):
            question(smooth(text), "x", INFINITY, -1)


@pytest.mark.parametrize("text", ["2+sin(x)", "1/(2+sin(x))", "1+sin(x)^2"])
def test_an_oscillation_can_have_a_sign_without_a_limit(text):
    assert settled_sign(smooth(text), "x", INFINITY, -1)[0] == 1
    with pytest.raises(Unable):
        limit(smooth(text), "x", INFINITY, -1)


def test_an_exponential_factor_needs_no_series():
    assert settled_sign(smooth("(3-x)*exp(exp(x+1/x))"), "x", INFINITY, -1) == (-1, 4)


def test_zero_to_every_order_is_not_called_zero():
    with pytest.raises(Unable):
        settled_sign(smooth("sin(x)^2 + cos(x)^2 - 1 + exp(-1/x)"), "x", ZERO, 1)
    assert settled_sign(smooth("(x+1)^2 - x^2 - 2*x - 1"), "x", INFINITY, -1)[0] == 0


@pytest.mark.parametrize(
    ("text", "end", "side", "within", "edge"),
    [
        ("1/x", "0", 1, fmpq(1, 1000), fmpq(1, 1000)),
        ("1/x", "0", -1, fmpq(-1, 1000), fmpq(-1, 1000)),
        ("x", "oo", -1, fmpq(1000), fmpq(1000)),
        ("x", "-oo", 1, fmpq(-1000), fmpq(-1000)),
        ("x-100", "oo", -1, fmpq(-5), fmpq(128)),
        ("x-128", "oo", -1, None, fmpq(256)),
        ("log(log(x))", "oo", -1, None, fmpq(4)),
        ("1 - exp(10^4 - exp(x+1/x))", "oo", -1, None, fmpq(16)),
    ],
)
def test_the_edge_passes_neither_within_nor_a_zero(text, end, side, within, edge):
    assert settled_sign(smooth(text), "x", smooth(end), side, within)[1] == edge


@pytest.mark.parametrize(("text", "most"), [(RECAPTURE, 2**16), (NEGATIVE_BINOMIAL, 64), (STUDENT, 64), (SPIKE, 64)])
def test_the_edge_is_near(text, most):
    assert settled_sign(derivative(smooth(text), "x"), "x", INFINITY, -1)[1] <= most


def test_rows_are_summed():
    x, data = name("x"), column(fmpq(row + 2, 7) for row in range(500))
    powers = algebra.total(algebra.exp(algebra.mul(x, algebra.log(data))), 500)
    formula = algebra.subtract(algebra.log(powers), algebra.mul(x, smooth("log(501/7)")))
    assert limit(formula, "x", INFINITY, -1) == ZERO
    assert limit(formula, "x", ZERO, 1) == algebra.log(number(500))
    assert settled_sign(derivative(formula, "x"), "x", INFINITY, -1)[0] == -1


@pytest.mark.parametrize(
    ("text", "end", "k", "expected", "questions"),
    [
        ("x^k", "0", 2, "0", 1),
        ("x^k", "0", 0, "1", 1),
        ("x^k/(1+x)", "oo", 1, "1", 1),
        ("x^k/(1+x)", "oo", 2, "oo", 1),
        ("x^k*exp(-x)", "oo", 3, "0", 0),
        ("exp(x) - x^k + k*x", "oo", 3, "oo", 0),
        ("k*log(x) - x", "oo", 3, "-oo", 0),
        ("k*log(x) - x", "0", 0, "0", 1),
        ("(1+k/x)^x", "oo", 3, "exp(k)", 0),
        ("x*log(1+k/x) + k/x", "oo", 3, "k", 0),
        ("log(x-k)", "k", 3, "-oo", 0),
        ("loggamma(x+k) - loggamma(x) - k*log(x)", "oo", 3, "0", 0),
        ("log(1+exp(k*x))", "oo", -1, "0", 1),
        ("log(1+exp(k*x))", "oo", 0, "log(2)", 1),
        ("log(1+exp(k*x)) - k*x", "oo", 1, "0", 1),
        ("x*((k+1)^2 - k^2 - 2*k - 1) + k", "oo", 1, "k", 0),
    ],
)
def test_other_names_are_held_fixed_and_few_signs_asked(text, end, k, expected, questions):
    asked = set()

    def sign(node):
        asked.add(algebra.primitive(node)[1])
        return int(mpmath.sign(value(node, mpmath.mpf(k))))

    assert limit(smooth(text), "x", smooth(end), -1 if end == "oo" else 1, sign) == smooth(expected)
    assert len(asked) == questions


def test_what_the_sign_raises_passes_through():
    def sign(node):
        raise KeyError(node)

    with pytest.raises(KeyError):
        limit(smooth("k*x"), "x", INFINITY, -1, sign)
    assert limit(smooth("k/x + 1"), "x", INFINITY, -1, constants.sign) == ONE


def test_the_deadline_is_kept():
    with pytest.raises(OutOfTime), budget.answering(-1):
        limit(smooth(STUDENT), "x", INFINITY, -1)


def test_deep_nesting_and_long_products():
    nested = smooth("log(1+" * 40 + "x" + ")" * 40)
    assert settled_sign(nested, "x", ZERO, 1)[0] == 1
    assert limit(algebra.divide(nested, name("x")), "x", ZERO, 1) == ONE
    product = algebra.mul(*[smooth(f"1+x/{k}") for k in range(1, 1200)])
    assert settled_sign(product, "x", smooth("-oo"), 1)[0] == -1


@pytest.mark.parametrize(("outer", "inner"), [(3, 40), (40, 3)])
def test_a_total_within_a_total_has_rows_of_its_own(outer, inner):
    """The inner total vanishes, which leaves the logarithm of a factorial."""
    rates, levels = ([fmpq(row) for row in range(count, 0, -1)] for count in (inner, outer))
    vanishing = algebra.total(algebra.exp(algebra.mul(number(-1), name("x"), column(rates))), inner)
    formula = algebra.total(algebra.log(algebra.add(column(levels), vanishing)), outer)
    with budget.answering():
        found = constants.enclose(limit(formula, "x", INFINITY, -1))
    assert float(found) == pytest.approx(float(mpmath.loggamma(outer + 1)))
