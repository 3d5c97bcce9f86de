"""The special functions as users meet them. The references are mpmath's."""

import pytest
import sympy
from mpmath import mp, mpf

from exactev import InvalidInput, Likelihood, Value, budget
from exactev.asymptotics.limits import limit
from exactev.bayes import Posterior, Prior
from exactev.errors import Unable
from exactev.formula.algebra import mul
from exactev.formula.evaluate import ball
from exactev.formula.graph import HALF, MINUS_ONE, ZERO, Node, name
from exactev.reading import read_formula
from exactev.writing.latex import to_latex
from exactev.writing.text import to_text

POSITIVE = "(0, oo)"


@pytest.mark.parametrize(
    "text",
    [
        *["besseli(1/3, 3)", "besseli(-3, -2)", "besseli(-7/3, 2)", "besseli(0, 10^6)", "besselk(2, 10^4)"],
        *["lowergamma(5/2, 1/10^9)", "uppergamma(5/2, 900)", "uppergamma(-2, 3)", "uppergamma(5/2, 0)", "expint(3, 2)"],
        *["betainc(9/2, 1/2, 0, 8^(-1/5))", "betainc_regularized(1/3, 7/3, 1/5, 1)", "betainc(2, 3, 1/2, 1/5)"],
        *["zeta(3)", "zeta(-5/2, 3)", "digamma(-1/2)", "polygamma(3, -3/4)", "polygamma(12, 5/2)", "erfinv(999/1000)"],
        *["LambertW(5)", "LambertW(-1/9, -1)", "hyper((1/3,), (5/2,), -40)", "hyper((-1/3,), (-5/2,), 4)"],
        *["hyper((-3,), (5/2,), 4)", "hyper((1/2, 1/3), (5/2,), -4)", "hyper((1/2, 1/3), (5/2,), 1)"],
        *["lowergamma(1000/3, 333)", "betainc(1/3, 4096, 0, 1/3)", "besseli(4096, 4096)", "hyper((500,), (3/2,), 500)"],
        *["hyper((7/2, 3), (5/2,), -4)", "hyper((-1/2, 1/3), (5/2,), 9/10)"],
    ],
)
def test_values_and_exact_forms(text):
    expression = sympy.sympify(text)
    truth = sympy.re(expression.evalf(40))
    for value in (Value(text), Value(expression)):
        assert abs(sympy.Float(value.decimal(30), 40) / truth - 1) < 1e-28
    assert abs(value.exact.evalf(40) / truth - 1) < 1e-28


LIKELIHOODS = [
    ("Phi(4-x) - Phi(0.9-x)", "reals", lambda x: mp.ncdf(4 - x) - mp.ncdf(mpf("0.9") - x)),
    ("exp(7*x)/besseli(0,x)^10", "[0, oo)", lambda x: mp.exp(7 * x) / mp.besseli(0, x) ** 10),
    ("besseli(x,5)*2^x", POSITIVE, lambda x: mp.besseli(x, 5) * 2**x),
    ("x*besselk(1/3,x)", POSITIVE, lambda x: x * mp.besselk(mpf(1) / 3, x)),
    (
        "lowergamma(x,3)*uppergamma(x,2)/gamma(x)^2",
        POSITIVE,
        lambda x: mp.gammainc(x, 0, 3) * mp.gammainc(x, 2) / mp.gamma(x) ** 2,
    ),
    ("betainc(5/2,3/2,0,x)*(1-x)", "[0, 1]", lambda x: mp.betainc(2.5, 1.5, 0, x) * (1 - x)),
    ("exp(-20*x)/zeta(x)^30", "(1, oo)", lambda x: mp.exp(-20 * x) / mp.zeta(x) ** 30),
    ("exp(digamma(x)-x)", POSITIVE, lambda x: mp.exp(mp.digamma(x) - x)),
    ("exp(-(erfinv(x)-1/3)^2)", "(-1, 1)", lambda x: mp.exp(-((mp.erfinv(x) - mpf(1) / 3) ** 2))),
    ("LambertW(x)*exp(-x)", POSITIVE, lambda x: mp.lambertw(x).real * mp.exp(-x)),
    (
        "(1-x^2)^(9/2)*(1-0.6*x)^(-17/2)*hyper((1/2,1/2),(19/2,),(1+0.6*x)/2)",
        "(-1, 1)",
        lambda x: (1 - x * x) ** 4.5 * (1 - 3 * x / 5) ** -8.5 * mp.hyp2f1(0.5, 0.5, 9.5, (1 + 3 * x / 5) / 2),
    ),
]


@pytest.mark.parametrize(("text", "space", "truth"), LIKELIHOODS, ids=[text for text, *_ in LIKELIHOODS])
def test_suprema_and_sets(text, space, truth):
    f = Likelihood(text, {"x": space})
    top = mpf(float(f.supremum().maximizers[0]["x"]))
    assert float(f.supremum().value) == pytest.approx(float(truth(top)), rel=1e-12)
    assert abs(mp.diff(truth, top) / truth(top)) < 1e-11
    (piece,) = f.likelihood_set(2).pieces
    assert [float(truth(top) / truth(mpf(float(end)))) for end in (piece.lower, piece.upper)] == pytest.approx([2, 2])


@pytest.mark.parametrize("place", [1, 3, 4, 5, 6, 8, 9, 10])
def test_integrals(place):
    text, _, truth = LIKELIHOODS[place]
    lower, middle, upper = (1.5, 2, 3) if "zeta" in text else (0.25, 0.5, 0.75)
    found = Posterior(Likelihood(text, {"x": f"[{lower}, {upper}]"}), Prior(density="1")).probability(f"x < {middle}")
    sides = [lower, middle], [middle, upper]
    left, right = (mp.quad(lambda x: truth(x) / truth(mpf(middle)), ends, method="gauss-legendre") for ends in sides)
    assert float(found) == pytest.approx(float(left / (left + right)), rel=1e-11)


@pytest.mark.parametrize(
    "text",
    [
        *["besselk(0, x)", "besseli(1/2, x)", "erfinv(x)^2", "lowergamma(x, 1)", "uppergamma(2, x)", "zeta(2, x)"],
        *["betainc(2, 1/3, 0, x)", "LambertW(x)^2", "hyper((1/2, 1/3), (5/2,), x)"],
    ],
)
def test_a_point_outside_the_domain_is_named(text):
    with pytest.raises(InvalidInput, match=rf"at x = .*: {text.partition('(')[0]} outside its domain"):
        Likelihood(text, {"x": "[-2, 2]"}).supremum()


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("besseli(n, x)", r"I_{n}\left(x\right)"),
        ("uppergamma(n, x)", r"\Gamma\left(n, x\right)"),
        ("betainc(n, 2, 0, x)", r"B_{(0, x)}\left(n, 2\right)"),
        ("zeta(x)", r"\zeta\left(x\right)"),
        ("polygamma(n, x)", r"\psi^{(n)}\left(x\right)"),
        ("hyper((n,), (2,), x)", r"{}_{1}F_{1}\left(n; 2; x\right)"),
    ],
)
def test_printing(text, latex):
    node = read_formula(text, ["n", "x"]).node
    assert (to_text(node), to_latex(node)) == (text, latex)


@pytest.mark.parametrize(
    ("text", "truth"),
    [
        ("besselk(x, 2)", lambda x: mp.besselk(x, 2)),
        ("besseli(x, 2)", lambda x: mp.besseli(x, 2)),
        ("uppergamma(x, 2)", lambda x: mp.gammainc(x, 2)),
        ("zeta(x)", mp.zeta),
    ],
)
def test_a_derivative_in_an_order_is_written_as_one(text, truth):
    score = Likelihood(text, {"x": "[2, 3]"}).score({"x": "7/3"})["x"]
    assert float(score) == pytest.approx(float(mp.diff(lambda x: mp.log(truth(x)), mpf(7) / 3)))
    assert score.exact.has(sympy.Derivative)
    assert "Derivative" in to_text(score.node)
    assert r"\partial" in to_latex(score.node)


@pytest.mark.parametrize(
    "text",
    ["lowergamma(7/3, 2)", "betainc(1/3, 7/3, 0, 2/3)", "betainc_regularized(1/3, 7/3, 1/5, 1)", "digamma(-1/3)"],
)
def test_a_stated_function_has_the_value_of_its_definition(text):
    assert float(ball(read_formula(text, []).node, {})) == pytest.approx(float(Value(text)))


def test_an_even_function_has_both_its_maximizers():
    assert len(Likelihood("besseli(1,x)^2*exp(-x^2)", {"x": "reals"}).supremum().maximizers) == 2


def test_a_bessel_function_is_printed_as_it_was_written():
    assert str(Value("besseli(5/2, 3)")).startswith("besseli(5/2, 3) ")


def test_the_exponential_integral_has_its_value_at_zero():
    top = Likelihood("expint(3, x)", {"x": "[0, oo)"}).supremum()
    assert (top.value.exact, top.attained, top.maximizers[0]["x"]) == (sympy.Rational(1, 2), True, 0)


@pytest.mark.parametrize("upper", [(), (HALF,)])
def test_a_lower_parameter_that_tends_to_zero_is_a_pole(upper):
    """x 1F1(-1/2; x; 1/2) tends to -0.285, and Taylor's series about the pole would give 0."""
    args = (mul(MINUS_ONE, HALF), *upper, name("x"), HALF)
    with budget.answering(), pytest.raises(Unable, match="end of its domain"):
        limit(mul(name("x"), Node("general_hyper", args, (0,) * len(args))), "x", ZERO, 1)
