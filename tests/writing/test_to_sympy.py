import pickle
import time

import mpmath
import pytest
import sympy
from flint import fmpq, fmpz
from hypothesis import given, settings
from sympy import Rational

from exactev.formula import algebra, stated
from exactev.formula.functions import apply, polygamma
from exactev.formula.graph import FALSE, HALF, INFINITY, ONE, PI, TRUE, TWO, ZERO, Node, column, number
from exactev.writing.to_sympy import to_sympy
from tests.writing.nodes import POINT, algebraic, evaluate, formulas, n, p, q, ratio

P, Q, N = sympy.symbols("p q n", real=True)
X = sympy.Symbol("x")


def binomial_peak(successes, trials):
    """The maximum of the binomial likelihood, with its constant, and the logarithm of that in mpmath."""
    counts = successes, trials - successes
    factorials = [algebra.negate(apply("loggamma", ratio(count + 1))) for count in counts]
    constant = algebra.exp(algebra.add(apply("loggamma", ratio(trials + 1)), *factorials))
    node = algebra.mul(constant, *[algebra.power(ratio(count, trials), count) for count in counts])
    with mpmath.workdps(120):
        terms = [count * mpmath.log(mpmath.mpf(count) / trials) - mpmath.loggamma(count + 1) for count in counts]
        return node, mpmath.loggamma(trials + 1) + sum(terms)


ORDINARY = [
    (ratio(-3, 7), Rational(-3, 7)),
    (INFINITY, sympy.oo),
    (algebra.exp(HALF), sympy.exp(Rational(1, 2))),
    (algebra.scale(3, algebra.exp(ONE)), 3 * sympy.E),
    (algebra.scale(fmpq(27, 2), algebra.exp(ratio(-2))), 27 * sympy.exp(-2) / 2),
    (algebra.sqrt(ratio(8, 3)), 2 * sympy.sqrt(6) / 3),
    (algebra.power(ratio(3, 4), fmpq(20, 17)), Rational(3, 4) ** Rational(20, 17)),
    (algebra.add(ratio(3, 2), algebra.mul(HALF, algebra.sqrt(ratio(5)))), (3 + sympy.sqrt(5)) / 2),
    (
        algebra.divide(algebra.exp(ratio(-1, 2)), algebra.sqrt(algebra.scale(2, PI))),
        sympy.exp(Rational(-1, 2)) / sympy.sqrt(2 * sympy.pi),
    ),
    (algebra.add(algebra.scale(3, algebra.log(ratio(3))), ratio(-2)), 3 * sympy.log(3) - 2),
    (algebra.divide(ratio(3), algebra.log(TWO)), 3 / sympy.log(2)),
    (algebra.real_power(TWO, PI), 2**sympy.pi),
    (algebra.exp(apply("loggamma", ratio(7, 2))), 15 * sympy.sqrt(sympy.pi) / 8),
    (binomial_peak(513, 1000)[0], sympy.binomial(1000, 513) * Rational(513, 1000) ** 513 * Rational(487, 1000) ** 487),
    (binomial_peak(2500, 5000)[0], sympy.binomial(5000, 2500) / 2**5000),
    (algebra.divide(algebra.power(ratio(6), 9000), algebra.power(ratio(3), 9000)), sympy.Integer(2) ** 9000),
    (
        Node("lambertw", (algebra.scale(fmpq(-1, 8), algebra.exp(ratio(-1))),), -1),
        sympy.LambertW(-sympy.exp(-1) / 8, -1),
    ),
    (Node("lambertw", (TWO,), 0), sympy.LambertW(2)),
    (algebraic([1, -3, 0, 1], 2), sympy.CRootOf(X**3 - 3 * X + 1, 2)),
    (algebraic([8, -12, 0, 1], 2), sympy.CRootOf(X**3 - 12 * X + 8, 2)),
    (stated.mul(stated.power(p, ratio(9)), stated.power(stated.subtract(ONE, p), ratio(8))), P**9 * (1 - P) ** 8),
    (stated.mul(TWO, stated.add(p, ONE), stated.exp(q)), sympy.Mul(2, P + 1, sympy.exp(Q))),
    (stated.negate(stated.add(stated.log(p), q)), -sympy.log(P) - Q),
    (algebra.real_power(p, algebra.subtract(q, ONE)), P ** (Q - 1)),
    (algebra.divide(q, algebra.scale(2, apply("sigmoid", p))), sympy.Mul(Rational(1, 2), Q, 1 + sympy.exp(-P))),
    (stated.divide(ONE, stated.mul(TWO, stated.exp(p))), sympy.exp(-P) / 2),
    (Node("abs", (stated.subtract(p, ONE),)), abs(P - 1)),
    (Node("min", (p, ONE)), sympy.Min(P, 1)),
    (stated.log(ZERO), -sympy.oo),
    (polygamma(2, p), sympy.polygamma(2, P)),
    (Node("total", (stated.log(stated.add(p, column([fmpq(1), fmpq(2)]))),)), sympy.log(P + 1) + sympy.log(P + 2)),
    (Node("product", (stated.mul(p, column(map(fmpq, [2, 3, 5]))),)), 30 * P**3),
    (Node("lookup", (n, TWO, p)), sympy.Piecewise((2, sympy.Eq(N, 0)), (P, sympy.Eq(N, 1)))),
    (stated.piecewise((stated.less(p, ONE), p), (TRUE, ZERO)), sympy.Piecewise((P, P < 1), (0, True))),
    (
        stated.all_of(stated.less(HALF, p), stated.unequal(q, ONE)),
        sympy.And(sympy.Gt(P, Rational(1, 2)), sympy.Ne(Q, 1)),
    ),
    (stated.opposite(stated.whole(n)), ~sympy.Contains(N, sympy.S.Integers)),
    (TRUE, sympy.true),
    (FALSE, sympy.false),
]


@pytest.mark.parametrize(("node", "expected"), ORDINARY, ids=[str(expected)[:40] for _, expected in ORDINARY])
def test_ordinary_forms_equal_sympys_own(node, expected):
    assert to_sympy(node) == expected


@settings(derandomize=True, max_examples=150, deadline=None)
@given(formulas())
def test_the_expression_has_the_value_of_the_formula(node):
    expression = to_sympy(node)
    assert not expression.has(sympy.Float)
    with mpmath.workdps(40):
        value = sympy.lambdify((P, Q), expression, "mpmath")(POINT["p"], POINT["q"])
        assert mpmath.almosteq(value, evaluate(node), 1e-25)


def huge_cases():
    yield from (binomial_peak(513 * 10**zeros, 1000 * 10**zeros) for zeros in (1, 3, 4, 9))
    with mpmath.workdps(120):
        third, root = mpmath.mpf(10**12) / 3, mpmath.sqrt(2)
        cases = [
            (algebra.power(ratio(513, 500), fmpq(10**12, 3)), third * mpmath.log(mpmath.mpf(513) / 500)),
            (algebra.power(ratio(513), fmpq(10**9 - 1, 10**9)), mpmath.log(513) * (10**9 - 1) / 10**9),
            (algebra.power(algebra.add(ONE, algebra.sqrt(TWO)), 10**12), 10**12 * mpmath.log(1 + root)),
            (stated.power(stated.sqrt(TWO), ratio(10**12)), 10**12 * mpmath.log(root)),
            (stated.exp(stated.mul(ratio(10**7), stated.log(ratio(3)))), 10**7 * mpmath.log(3)),
            (stated.gamma(ratio(10**12, 3)), mpmath.loggamma(third)),
            (apply("loggamma", ratio(10**6)), mpmath.log(mpmath.loggamma(10**6))),
            (polygamma(0, ratio(10**9)), mpmath.log(mpmath.digamma(10**9))),
            (number(fmpq(fmpz(3) ** 10_000, fmpz(7) ** 6000)), 10_000 * mpmath.log(3) - 6000 * mpmath.log(7)),
            (algebra.add(number(fmpz(3) ** 10_000), PI), 10_000 * mpmath.log(3)),
            (algebra.sqrt(number(fmpz(10) ** 3000 + 1)), 1500 * mpmath.log(10)),
        ]
    yield from cases


@pytest.mark.parametrize(("node", "logarithm"), list(huge_cases()))
def test_huge_numbers_stay_quick_and_right(node, logarithm):
    start = time.process_time()
    exact = to_sympy(node)
    assert exact != sympy.oo
    assert not exact.has(sympy.Float)
    assert not exact.free_symbols
    assert "Held" not in str(exact) + sympy.latex(exact)
    for survivor in (exact, pickle.loads(pickle.dumps(exact)), 2 * exact / 2):
        with mpmath.workdps(120):
            assert abs(mpmath.log(mpmath.mpf(sympy.N(survivor, 70))) - logarithm) < 1e-65
    assert time.process_time() - start < 2


def test_a_held_power_prints_with_its_brackets_and_is_released_by_doit():
    exact = to_sympy(algebra.power(ratio(2, 3), 10_000))
    assert (str(exact), sympy.latex(exact)) == ("(2/3)**10000", r"\left(\frac{2}{3}\right)^{10000}")
    assert exact.doit() == Rational(2, 3) ** 10_000


def test_a_huge_power_of_a_parameter():
    assert str(to_sympy(stated.power(stated.divide(p, TWO), ratio(10**9)))) == "(p/2)**1000000000"


def test_sympy_decides_no_sign_of_a_transcendental_number():
    tiny = stated.log(ratio(10**10 + 1, 10**10))  # sympy holds that this is not positive
    nearly_zero = Node("loggamma", (ratio(10**40 + 1, 10**40),))  # and that this is zero
    assert sympy.N(to_sympy(Node("abs", (tiny,)))) > 0
    assert sympy.N(to_sympy(Node("max", (tiny, ratio(1, 10**50))))) > 1e-11
    assert to_sympy(stated.less(ZERO, tiny)).is_Relational
    assert to_sympy(stated.piecewise((stated.less(ZERO, tiny), ONE), (TRUE, ZERO))).is_Piecewise
    for function in ("sin", "erf", "atan", "log"):
        assert to_sympy(stated.mul(TWO, Node(function, (nearly_zero,)))).has(sympy.loggamma)
    assert to_sympy(stated.mul(TWO, stated.exp(stated.power(nearly_zero, TWO)))).has(sympy.loggamma)


def test_a_root_of_a_large_polynomial_is_not_factored_again():
    semiprime = (2**127 - 1) * (2**107 - 1)
    start = time.process_time()
    root = to_sympy(algebraic([-semiprime, 0, 0, 1], 0))
    assert abs(sympy.N(root, 40) ** 3 / semiprime - 1) < 1e-35
    assert time.process_time() - start < 2
