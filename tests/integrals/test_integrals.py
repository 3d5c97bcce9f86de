import pickle
import time

import mpmath
import pytest
from flint import acb, arb

from exactev import budget, constants
from exactev.errors import OutOfTime, Unable
from exactev.formula.graph import INFINITY, walk
from exactev.formula.rewrite import rebuild
from exactev.integrals import integral
from exactev.integrals.holomorphic import holomorphic
from exactev.integrals.quadrature import certified_integral
from exactev.reading import read_formula, read_number


def smooth(node):
    return rebuild(node, [smooth(argument) for argument in node.args]) if node.args else node


def formula(text):
    return smooth(read_formula(text, ["x"]).node)


def integrate(text, lower, upper, route=integral):
    return route(formula(text), "x", *(smooth(read_number(end, infinite=True)) for end in (lower, upper)))


def sharp(node):
    found = constants.enclose(node, 200 if node.op != "certified" else 80)
    assert found.is_finite() and found.rel_accuracy_bits() > 70
    return found


@pytest.fixture(autouse=True)
def _answering():
    with budget.answering(), mpmath.workdps(40):
        yield


CLOSED = [
    ("x^9*(1-x)^8", "0", "1/5"),
    ("(x-1/2)^2*(3+x^3)", "0", "sqrt(2)"),
    ("x^(17/2)*(1-x)^(15/2)", "1/3", "1"),
    ("x^(1/3)*(1-x)^(-1/4)*(2+x)", "0", "1"),
    ("x^(1/3)*(1-x)^4", "1/7", "2/3"),
    ("(2*x+2)^(1/2)*(9-3*x)^(3/2)", "-1", "2"),
    ("(2*x+2)^(1/5)*(9-3*x)^(2/3)", "-1", "3"),
    ("x^513000*(1-x)^487000*(1+x)", "0", "1"),
    ("x^5*exp(-3*x)", "2", "oo"),
    ("x^2*exp(2*x+1)", "-oo", "1"),
    ("x^(5/2)*exp(-3*x)", "2", "7"),
    ("(1-2*x)^(7/3)*exp(3*x)", "-oo", "1/2"),
    ("(1-2*x)^(1/2)*exp(3*x)", "-4", "0"),
    ("x^100000*exp(-3*x)", "0", "oo"),
    ("x^2*exp(-(x-3)^2/5)", "-oo", "1"),
    ("exp(-x^2)", "40", "41"),
    ("x^(-6)*exp(-3/x^2)", "1", "oo"),
    ("x^(1/4)*exp(-2*x^3)", "0", "oo"),
    ("(1+x^2)/(3-x)^2", "0", "2"),
    ("x^3/(1+x)^7", "0", "oo"),
    ("3/(5+2*(x-1)^2)", "-oo", "4"),
    ("x*(exp(-x^2)+3*exp(-(x-2)^2))", "0", "oo"),
]


@pytest.mark.parametrize("case", CLOSED, ids=str)
def test_a_closed_form_is_found_and_lies_in_the_quadrature(case):
    closed = integrate(*case)
    assert not any(part.op == "certified" for part in walk(closed))
    assert sharp(closed).overlaps(sharp(integrate(*case, route=certified_integral)))


CERTIFIED = [
    ("x^(1/3)*(1-x)^(-99/100)", "1/3", "1", lambda m: m.betainc(m.mpf(1) / 100, m.mpf(4) / 3, 0, m.mpf(2) / 3)),
    ("x^(7/3)*exp(-3*x)", "2", "oo", lambda m: m.gammainc(m.mpf(10) / 3, 6) / 3 ** (m.mpf(10) / 3)),
    ("1/((1+x^2)*(1+(x-5)^2))", "-oo", "oo", lambda m: 2 * m.pi / 29),
    ("exp(-x^2)*(2+cos(x))", "0", "oo", lambda m: m.sqrt(m.pi) * (1 + m.exp(-0.25) / 2)),
    ("exp(-(x-1000000)^4)", "-oo", "oo", lambda m: m.gamma(0.25) / 2),
    ("-log(x)", "0", "1", lambda m: m.mpf(1)),
    ("sqrt(2-x^2)", "0", "sqrt(2)", lambda m: m.pi / 2),
    ("sin(x)/x", "0", "1", lambda m: m.si(1)),
    ("atan(x)", "0", "3", lambda m: 3 * m.atan(3) - m.log(10) / 2),
    ("asin(x)", "0", "1", lambda m: m.pi / 2 - 1),
    ("loggamma(x)", "0", "1", lambda m: m.log(2 * m.pi) / 2),
    ("(4*x*(1-x))^(10^12)", "1/2", "1", lambda m: m.beta(10**12 + 1, 0.5) / 4),
]


@pytest.mark.parametrize(("text", "lower", "upper", "truth"), CERTIFIED, ids=[case[0] for case in CERTIFIED])
def test_quadrature_holds_the_known_value(text, lower, upper, truth):
    found = sharp(pickle.loads(pickle.dumps(integrate(text, lower, upper))))
    assert found.overlaps(arb(str(truth(mpmath))) * arb(1, 1e-27))


@pytest.mark.parametrize(
    "case",
    [("1/x", "0", "1"), ("1", "0", "oo"), ("exp(x)", "0", "oo"), ("1/(x*log(x))", "2", "oo"), ("exp(x^2)", "-oo", "0")],
    ids=str,
)
def test_divergence(case):
    assert integrate(*case) == INFINITY


def test_a_tail_without_a_bound_is_not_cut_off():
    with pytest.raises(Unable):
        integrate("1/(x*log(x)^2)", "3", "oo")


@pytest.mark.parametrize("text", ["sqrt(x+1)", "log(x+1)", "asin(x)", "atan(x/2+1/2)", "loggamma(x+1)", "erf(1/(x+1))"])
def test_a_ball_that_holds_a_singularity_has_no_value(text):
    evaluate = holomorphic(formula(text))
    assert evaluate(acb(arb(0, 0.1), arb(0, 0.1))).is_finite()
    assert not evaluate(acb(arb(0, 1.5), arb(0, 2.5))).is_finite()


@pytest.mark.parametrize(("text", "bits"), [("2+sin(1000*x^2)", 128), ("1/(1+x^4)", 20_000)])
def test_the_deadline_passes_through_arb(text, bits):
    slow, start = integrate(text, "0", "1000"), time.process_time()
    with pytest.raises(OutOfTime), budget.answering(0.1):
        constants.enclose(slow, bits)
    assert time.process_time() - start < 5
