"""Each record against mpmath: values, intervals, derivatives and expansions."""

import itertools
import random

import mpmath
import numpy as np
import pytest
from flint import acb, arb, fmpq
from mpmath import mp, mpf

from exactev import budget
from exactev.arithmetic.intervals import Intervals
from exactev.asymptotics.expansion import expansions
from exactev.formula.derivative import derivative
from exactev.formula.evaluate import ball
from exactev.formula.functions import FUNCTIONS, with_data
from exactev.formula.graph import INFINITY, MINUS_INFINITY, Node, name, number
from exactev.formula.programs import Program
from exactev.formula.rewrite import substitute


def positive(rng):
    return 10 ** rng.uniform(-1.3, 1.3)


def far(rng):
    return 10 ** rng.uniform(-8, 3)


def real(rng):
    return rng.choice([-1, 1]) * positive(rng)


def unit(rng):
    return rng.uniform(0.02, 0.95)


def order(rng):
    return rng.choice([0.0, 1.0, positive(rng) - 0.95])


def log_of(function):
    return lambda *args: mp.log(function(*args))


def log_chance(lower, upper):
    return mp.log(lower) if lower < upper else mp.log1p(-upper)


def gamma_chances(a, x):
    return mp.gammainc(a, 0, x, regularized=True), mp.gammainc(a, x, regularized=True)


def scaled_i(nu, x):
    return mp.hyp0f1(nu + 1, x * x / 4)


def quotient(nu, x):
    return scaled_i(nu + 1, x) / (2 * (nu + 1) * scaled_i(nu, x))


def hazard(x):
    return 2 * mp.exp(-x * x) / (mp.sqrt(mp.pi) * mp.erfc(x))


# The operation and its data: its value, and where to draw each argument.
CASES = {
    ("log_besseli", None): (log_of(scaled_i), [order, real]),
    ("besseli_ratio", None): (lambda nu, x: x * quotient(nu, x), [order, real]),
    ("besseli_quotient", None): (quotient, [order, real]),
    ("log_besselk", None): (log_of(mp.besselk), [real, positive]),
    ("log_gamma_p", None): (lambda a, x: log_chance(*gamma_chances(a, x)), [positive, far]),
    ("log_gamma_q", None): (lambda a, x: log_chance(*gamma_chances(a, x)[::-1]), [positive, far]),
    ("log_expint", None): (lambda a, x: x + mp.log(mp.expint(1 - a, x)), [real, positive]),
    ("log_beta_i", None): (lambda a, b, x: mp.log(mp.betainc(a, b, 0, x, True)), [positive, positive, unit]),
    ("log_hyp1f1", None): (log_of(mp.hyp1f1), [positive, positive, positive]),
    ("log_hyp2f1", None): (log_of(mp.hyp2f1), [positive, positive, positive, unit]),
    ("general_hyper", (0, 0, 0)): (mp.hyp1f1, [lambda rng: -3 * unit(rng), positive, lambda rng: 4 * unit(rng) - 2]),
    ("zeta", 0): (mp.zeta, [lambda rng: 1 + positive(rng), positive]),
    ("erfinv", None): (mp.erfinv, [lambda rng: 2 * unit(rng) - 1]),
    ("erfc_hazard", 0): (hazard, [real]),
    ("stirling_remainder", 0): (lambda x: mp.loggamma(x) - (x - 0.5) * mp.log(x) + x - mp.log(2 * mp.pi) / 2, [far]),
    ("stirling_remainder", 1): (lambda x: mp.digamma(x) - mp.log(x) + 1 / (2 * x), [positive]),
    ("lambertw", 0): (mp.lambertw, [lambda rng: far(rng) - 0.36]),
    ("lambertw", -1): (lambda x: mp.lambertw(x, -1).real, [lambda rng: -0.36 * unit(rng)]),
}
POINTS = 2


@pytest.fixture(autouse=True)
def _answering():
    with budget.answering(), mp.workprec(100):
        yield


def template(case):
    names = list("abcd")[-len(CASES[case][1]) :]
    return Node(case[0], tuple(map(name, names)), case[1]), names


def as_ball(value):
    return arb(mpmath.nstr(value, 28))


@pytest.mark.parametrize("case", CASES, ids=str)
def test_balls_and_intervals_hold_the_value_and_two_derivatives(case):
    oracle, draws = CASES[case]
    node, names = template(case)
    rng = random.Random(str(case))
    for _ in range(POINTS):
        point = np.array([draw(rng) for draw in draws])
        lo, hi = (point + side * abs(point) * [rng.choice([0, 1e-4, 0.04]) for _ in names] for side in (-1, 1))
        for variables in [(), *[(x,) for x in names], tuple(rng.choices(names, k=2))]:
            formula = node
            for variable in variables:
                formula = derivative(formula, variable)
            truth = mp.diff(oracle, list(map(mpf, point)), tuple(map(variables.count, names)))
            slack = 1e-22 * abs(truth) + (1e-22 if variables else 0)
            held = ball(formula, dict(zip(names, map(arb, point), strict=True)))
            assert abs(held - as_ball(truth)) <= float(slack), (point, variables)
            on_box = Program([formula], names).intervals(lo[None], hi[None])
            assert on_box.lo.item() - slack <= truth <= on_box.hi.item() + slack, (lo, hi, variables)


@pytest.mark.parametrize("case", CASES, ids=str)
def test_wide_and_unbounded_boxes_hold_the_values_inside(case):
    node, names = template(case)
    rng = random.Random(str(case))
    points = np.array([[draw(rng) for draw in CASES[case][1]] for _ in range(3)])
    program = Program([node, *[derivative(node, x) for x in names]], names)
    inside = program.intervals(points)
    lo, hi = np.tile(points.min(0), (3, 1)), np.tile(points.max(0), (3, 1))
    lo[1, rng.randrange(len(names))], hi[2, rng.randrange(len(names))] = -np.inf, np.inf
    around = program.intervals(lo, hi)
    assert np.isfinite(inside.hi - inside.lo).all()
    assert (around.lo[:, None] <= inside.hi).all()
    assert (around.hi[:, None] >= inside.lo).all()


@pytest.mark.parametrize("case", [case for case in CASES if FUNCTIONS[case[0]].complex], ids=str)
def test_the_complex_form_continues_the_real_one(case):
    oracle, draws = CASES[case]
    rng = random.Random(str(case))
    for _ in range(3):
        *fixed, x = [draw(rng) for draw in draws]
        z = complex(x, 1e-3 * x)
        held = with_data(FUNCTIONS[case[0]].complex, case[1])(*map(acb, fixed), acb(z))
        # Two terms of Taylor's series, as mpmath's logarithms may leave the branch.
        value, slope, curvature = mp.diffs(lambda y: oracle(*fixed, y), mpf(x), 2)  # noqa: B023
        near = complex(value + slope * (z - x) + curvature * (z - x) ** 2 / 2)
        assert held.is_finite()
        assert not abs(held - acb(near)) > 1e-6 * abs(near) + 1e-3 * float(abs(slope * (z - x))), (fixed, x)


@pytest.mark.parametrize(
    ("op", "data", "order"),
    [
        *itertools.product(["log_besseli", "besseli_ratio"], [None], [0.0, 2.5]),
        ("erfc_hazard", 0, 0),
        ("erfc_hazard", 1, 0),
    ],
)
def test_tables_are_tight_and_agree_with_arb(op, data, order):
    x = np.concatenate([np.random.default_rng(1).normal(size=200) * 8, [0, 1e-200, 1e-9, 3e4, 1e11, 1e40]])
    first, facts = [order] * (data is None), FUNCTIONS[op]
    held = with_data(facts.intervals, data)(*map(Intervals.point, [*first, x]))
    with budget.precision(2000):
        for place in [*range(0, 200, 10), *range(200, len(x))]:
            truth, lo, hi = with_data(facts.ball, data)(*map(arb, [*first, x[place]])), held.lo[place], held.hi[place]
            assert lo <= truth <= hi or (lo <= 0 <= hi < 1e-280 and abs(truth) < hi), x[place]
            assert hi - lo <= (1e-7 if data else 1e-12) * abs(hi) + 1e-280, x[place]


X = name("x")
THIRD, MANY = number(fmpq(1, 3)), number(fmpq(7, 3))
BRANCH_POINT = FUNCTIONS["lambertw"].domain(0, X)[0].end
ZERO_UP, ONE_DOWN, UP = (number(0), 1), (number(1), -1), (INFINITY, -1)
EXPANSIONS = [
    ("log_besseli", None, [number(0), X], [UP, ZERO_UP, (MINUS_INFINITY, 1)]),
    ("log_besseli", None, [X, MANY], [UP]),
    ("besseli_ratio", None, [THIRD, X], [UP, ZERO_UP]),
    *[("log_besselk", None, [nu, X], [UP, ZERO_UP]) for nu in (number(0), THIRD, number(1), MANY)],
    ("log_besselk", None, [X, THIRD], [UP]),
    ("besselk_moment", (1, 0), [X, THIRD], [UP, (MINUS_INFINITY, 1)]),
    ("besseli_moment", (1, 0), [X, MANY], [UP]),
    ("expint_moment", (1, 0), [X, MANY], [UP]),
    ("hyp1f1_moment", (0, 1, 0), [number(1), X, MANY], [UP]),
    ("besselk_moment", (0, 2), [MANY, X], [UP, ZERO_UP]),
    *[(op, None, args, [UP, ZERO_UP]) for op in ("log_gamma_p", "log_gamma_q") for args in ([MANY, X], [X, MANY])],
    ("log_gamma_q", None, [X, X], [ONE_DOWN]),
    *[("log_expint", None, [a, X], [UP, ZERO_UP]) for a in (number(0), number(-2), number(fmpq(-1, 3)))],
    ("expint_moment", (0, 1), [THIRD, X], [UP, ZERO_UP]),
    ("log_beta_i", None, [THIRD, MANY, X], [ZERO_UP, ONE_DOWN]),
    *[("log_beta_i", None, [*shapes, THIRD], [UP, ZERO_UP]) for shapes in ([X, MANY], [THIRD, X])],
    ("log_hyp1f1", None, [MANY, THIRD, X], [UP, ZERO_UP]),
    ("log_hyp1f1", None, [number(1), MANY, X], [UP]),
    ("log_hyp1f1", None, [MANY, X, THIRD], [UP]),
    ("log_hyp2f1", None, [THIRD, THIRD, MANY, X], [ONE_DOWN, ZERO_UP]),
    ("log_hyp2f1", None, [number(5), number(1), MANY, X], [ONE_DOWN]),
    ("log_hyp2f1", None, [number(2), number(1), MANY, X], [ONE_DOWN]),
    *[("zeta", k, [X, THIRD], [UP, (number(1), 1)]) for k in (0, 1)],
    ("zeta", 0, [MANY, X], [UP, ZERO_UP]),
    ("erfinv", None, [X], [ONE_DOWN]),
    ("lambertw", 0, [X], [UP, (BRANCH_POINT, 1)]),
    ("lambertw", -1, [X], [(number(0), -1), (BRANCH_POINT, 1)]),
]


def size_of(monomial, large):
    def base(key):
        if not isinstance(key, int):
            return size_of(key, large).exp()
        return base(key - 1).log() if key else large

    return np.prod([arb(1), *[base(key) ** constant(exponent) for key, exponent in monomial.exponents.items()]])


def constant(value):
    return ball(value, {}) if isinstance(value, Node) else arb(value)


@pytest.mark.parametrize(("op", "data", "args", "ends"), EXPANSIONS, ids=lambda x: x if isinstance(x, str) else "")
def test_expansions_hold_on_their_tails(op, data, args, ends):
    node = Node(op, tuple(args), data)
    for end, side in ends:
        checked = 0
        for series in itertools.islice(expansions(node, "x", end, side), 2):
            for doublings in (1, 3, 6, 9):
                tail = series.ring.tail(doublings)
                bounds = {monomial: tail.size(bound) for monomial, bound in series.errors.items()}
                if not all(bound.is_finite() for bound in bounds.values()) or not tail.starts[series.ring.depth] > 0:
                    continue
                with budget.precision(300):
                    large = arb(2) ** doublings
                    x = end.data * large if end.op == "infinity" else constant(end) + side / large
                    terms = sum(constant(c) * size_of(monomial, large) for monomial, c in series.terms.items())
                    error = sum(bound * size_of(monomial, large) for monomial, bound in bounds.items())
                    miss = abs(ball(node, {"x": x}) - terms)
                assert miss.is_finite()
                assert not miss > error, (end, doublings)
                checked += 1
        assert checked, end


@pytest.mark.parametrize(
    ("op", "args"),
    [
        ("log_besselk", [fmpq(-7, 2), fmpq(3, 7)]),
        ("log_besseli", [fmpq(-1, 2), fmpq(-3, 7)]),
        *[(op, [a, fmpq(3, 7)]) for op in ("log_gamma_p", "log_gamma_q") for a in (fmpq(1, 2), 4)],
        *[("log_beta_i", [a, b, fmpq(1, 2)]) for a, b in [(fmpq(1, 3), 4), (1, fmpq(1, 3)), (fmpq(1, 3), fmpq(1, 3))]],
        ("log_hyp2f1", [fmpq(1, 3), 2, 2, fmpq(1, 2)]),
        ("zeta", [6, 1]),
        ("zeta", [-3, fmpq(1, 3)]),
    ],
)
def test_special_values_are_elementary_and_right(op, args):
    node, names = template(case := next(case for case in CASES if case[0] == op))
    simpler = substitute(node, dict(zip(names, map(number, args), strict=True)))
    assert not simpler.has(op)
    truth = CASES[case][0](*[mpf(int(x.p)) / int(x.q) for x in map(fmpq, args)])
    assert abs(ball(simpler, {}) - as_ball(truth)) < 1e-24


@pytest.mark.parametrize("count", [0, 1, 2])
def test_the_float_form_of_zeta(count):
    points = np.array([[1.001, 1], [2.5, 0.01], [0.3, 7], [9, 1], [3, 500], [-7.5, 2], [40, 1]])
    program = Program([Node("zeta", (name("s"), name("a")), count)], "sa")
    truths = [float(mp.zeta(s, a, count)) for s, a in points.tolist()]
    assert program.floats(points)[:, 0] == pytest.approx(truths, rel=1e-9, abs=0)
    assert program.at(points[1]) == pytest.approx([truths[1]])
