import re
import subprocess
import sys

import mpmath
import pytest
from flint import fmpq, fmpz
from hypothesis import given, settings

from exactev.constants.root import Root
from exactev.formula import algebra, stated
from exactev.formula.functions import FUNCTIONS, apply, polygamma
from exactev.formula.graph import FALSE, HALF, MINUS_INFINITY, ONE, PI, TRUE, TWO, ZERO, Node, column, name, number
from exactev.formula.stated import all_of, any_of, at_most, less
from exactev.reading import read_formula, read_hypothesis
from exactev.writing.latex import decimal_latex, escape_latex, to_latex
from exactev.writing.text import to_text
from tests.writing.nodes import POINT, algebraic, evaluate, formulas, n, p, q, ratio

FIFTH = ratio(1, 5)
DATA = column(map(fmpq, range(1, 9)))

WRITTEN = [
    (
        algebra.mul(algebra.power(algebra.subtract(ONE, p), 8), algebra.power(p, 9)),
        "p^9*(1 - p)^8",
        r"p^{9} \left(1 - p\right)^{8}",
    ),
    (
        algebra.scale(fmpq(1, 2), algebra.add(ratio(3), algebra.sqrt(ratio(5)))),
        "(3 + sqrt(5))/2",
        r"\frac{3 + \sqrt{5}}{2}",
    ),
    (algebra.subtract(algebra.sqrt(ratio(5)), ONE), "sqrt(5) - 1", r"\sqrt{5} - 1"),
    (algebra.add(ONE, algebra.power(p, 2), algebra.scale(-3, p)), "p^2 - 3*p + 1", "p^{2} - 3 p + 1"),
    (algebra.add(name("p10"), name("p2"), name("p1")), "p1 + p2 + p10", "p_{1} + p_{2} + p_{10}"),
    (algebra.mul(ratio(-2, 3), p, algebra.power(q, -2)), "-2*p/(3*q^2)", r"-\frac{2 p}{3 q^{2}}"),
    (algebra.real_power(p, algebra.subtract(q, ONE)), "p^(q - 1)", "p^{q - 1}"),
    (algebra.real_power(TWO, algebra.negate(q)), "1/2^q", r"\frac{1}{2^{q}}"),
    (algebra.exp(algebra.scale(3, apply("loggamma", p))), "gamma(p)^3", r"\Gamma\left(p\right)^{3}"),
    (algebra.scale(fmpq(27, 2), algebra.exp(ratio(-2))), "27*exp(-2)/2", r"\frac{27 e^{-2}}{2}"),
    (algebra.scale(3, algebra.power(TWO, 10**6)), "3*2^1000000", r"3 \cdot 2^{1000000}"),
    (stated.divide(p, p), "p/p", r"\frac{p}{p}"),
    (stated.power(ratio(-2), n), "(-2)^n", r"\left(-2\right)^{n}"),
    (stated.power(stated.power(p, TWO), q), "(p^2)^q", r"\left(p^{2}\right)^{q}"),
    (stated.subtract(ONE, stated.add(p, q)), "1 - (p + q)", r"1 - \left(p + q\right)"),
    (Node("abs", (stated.subtract(PI, p),)), "abs(pi - p)", r"\left|\pi - p\right|"),
    (polygamma(1, p), "polygamma(1, p)", r"\psi^{(1)}\left(p\right)"),
    (Node("lambertw", (ratio(-1, 8),), -1), "LambertW(-1/8, -1)", r"W_{-1}\left(-\frac{1}{8}\right)"),
    (
        algebraic([-3, -1, 0, 2], 0),
        "CRootOf(2*x^3 - x - 3, 0)",
        r"\operatorname{CRootOf}\left(2 x^{3} - x - 3, 0\right)",
    ),
    (
        algebra.scale(2, Root([algebra.subtract(p, apply("cos", p))], ["p"], ((fmpq(0), fmpq(1)),)).coordinates[0]),
        "2*0.7390851332...",
        r"2 \cdot 0.7390851332\ldots",
    ),
    (MINUS_INFINITY, "-oo", r"-\infty"),
    (Node("lookup", (n, ONE, p)), "[1, p][n]", r"{\left[1, p\right]_{n}}"),
    (
        stated.piecewise((less(p, ONE), p), (TRUE, ZERO)),
        "piecewise((p, p < 1), (0, true))",
        r"\begin{cases} p & \text{if } p < 1 \\ 0 & \text{otherwise} \end{cases}",
    ),
    (
        Node("total", (stated.power(DATA, name("x")),)),
        "sum(y[i]^x, i = 1..8) where y = (1, 2, 3, 4, 5, ..., 8)",
        r"\sum_{i=1}^{8} {y}_{i}^{x} \quad\text{where } y = \left(1, 2, 3, 4, 5, \ldots, 8\right)",
    ),
    (less(FIFTH, p), "p > 1/5", r"p > \frac{1}{5}"),
    (all_of(at_most(p, HALF), less(FIFTH, p)), "1/5 < p <= 1/2", r"\frac{1}{5} < p \le \frac{1}{2}"),
    (all_of(less(p, ONE), less(ONE, q)), "p < 1 and q > 1", r"p < 1 \text{ and } q > 1"),
    (all_of(less(ZERO, p), less(p, q), less(q, ONE)), "0 < p < q < 1", "0 < p < q < 1"),
    (
        all_of(any_of(stated.equal(ONE, p), stated.unequal(q, ONE)), stated.whole(n)),
        "(p = 1 or q != 1) and n is an integer",
        r"\left(p = 1 \text{ or } q \ne 1\right) \text{ and } n \in \mathbb{Z}",
    ),
    (stated.opposite(stated.whole(n)), "n is not an integer", r"n \notin \mathbb{Z}"),
    (FALSE, "false", r"\text{false}"),
]


@pytest.mark.parametrize(("node", "text", "latex"), WRITTEN, ids=[text for _, text, _ in WRITTEN])
def test_reads_like_a_textbook(node, text, latex):
    assert (to_text(node), to_latex(node)) == (text, latex)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(formulas())
def test_the_text_reads_back_with_the_same_value(node):
    again = read_formula(to_text(node), list(POINT)).node
    with mpmath.workdps(40):
        assert mpmath.almosteq(evaluate(again, moderate=False), evaluate(node), 1e-25)


def test_chains_lose_and_invent_no_relation():
    relations = [less(ZERO, p), less(p, ONE), less(HALF, p), less(p, q), at_most(q, p), less(p, TWO), less(q, TWO)]
    for shift in range(len(relations)):
        text = to_text(all_of(*relations[shift:], *relations[:shift]))
        assert set(read_hypothesis(text, ["p", "q"]).node.args) == set(relations)


@pytest.mark.parametrize("function", [op for op, f in FUNCTIONS.items() if f.slope or f.curvature or f.parity])
def test_every_function_has_a_common_name(function):
    written = to_text(Node(function, (p,))) + to_latex(Node(function, (p,)))
    assert not re.search("softplus|sigmoid|logerfc", written)
    assert written.count("(p)") or written.count("(-p)")


def test_columns_are_listed_whole_on_request():
    assert to_text(Node("product", (DATA,)), rows=None) == "product(x[i], i = 1..8) where x = (1, 2, 3, 4, 5, 6, 7, 8)"


@pytest.mark.parametrize(
    ("parameter", "latex"),
    [
        ("mu", r"\mu"),
        ("λ", r"\lambda"),
        ("Theta_12", r"\Theta_{12}"),
        ("beta_age", r"\beta_{\text{age}}"),
        ("rate", r"\text{rate}"),
        ("a_b_c", r"\text{a\_b\_c}"),
        ("input", r"\text{input}"),
        (r"\input{x}$%", r"\text{\textbackslash{}input\{x\}\$\%}"),
    ],
)
def test_names_in_latex(parameter, latex):
    assert to_latex(name(parameter)) == latex


def test_a_name_that_looks_like_a_formula_is_quoted():
    assert to_text(stated.mul(TWO, name("a-b"))) == "2*'a-b'"


def test_prose_and_decimals_in_latex():
    assert escape_latex("5% & a^b\n\n#1") == r"5\% \& a\textasciicircum{}b  \#1"
    assert [decimal_latex(text) for text in ("1.5e+20", "2e-9", "-inf")] == [
        r"1.5 \times 10^{20}",
        r"2 \times 10^{-9}",
        r"-\infty",
    ]


def test_integers_past_pythons_limit():
    node = number(fmpq(fmpz(10) ** 5000, 3))
    assert to_text(node) == "1" + "0" * 5000 + "/3"
    assert to_latex(node) == r"\frac{1" + "0" * 5000 + "}{3}"


def test_deep_nesting_needs_no_deep_recursion():
    node = p
    for _ in range(400):
        node = stated.log(stated.add(ONE, stated.mul(TWO, node)))
    assert to_text(node) == "log(2*" * 400 + "p" + " + 1)" * 400


def test_neither_writer_imports_sympy():
    program = "import sys, exactev.writing.text, exactev.writing.latex; sys.exit('sympy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


def test_a_binomial_coefficient_is_written_by_its_name():
    node = stated.binomial(stated.add(n, ONE), p)
    assert to_text(node) == "binomial(n + 1, p)"
    assert to_latex(node) == r"\binom{n + 1}{p}"
