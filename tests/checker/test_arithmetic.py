"""Random formulas, against mpmath: what the checker holds of a box must be true at the points of the box."""

import random
from fractions import Fraction

import mpmath
import pytest
from flint import ctx, fmpq

from exactev.checker.conventions import Meaning
from exactev.checker.curvature import is_concave
from exactev.checker.document import read_formula
from exactev.checker.errors import Empty, Unproved
from exactev.checker.functions import FAMILIES, FUNCTIONS, derivative
from exactev.checker.identities import IDENTITIES, rewritten
from exactev.checker.region import ANALYTIC, CONTINUOUS, NEGATIVE, NULL, POSITIVE, Region, Span, point_region

mp = mpmath.mp.clone()
mp.dps = 50
TINY = mp.mpf(10) ** -25
ENDS = [None, -3, -1, Fraction(-1, 2), 0, 0, Fraction(1, 4), 1, 2, 7, None]
COMMON = ["exp", "log", "log", "abs", "sqrt", "loggamma", "erfc", "cosh", "sin"]
OWN = {
    "add": lambda *parts: mp.fsum(parts),
    "mul": lambda *parts: mp.fprod(parts),
    "pow": mp.power,
    "abs": abs,
    "min": min,
    "max": max,
    "loggamma": lambda x: mp.loggamma(x) if x > 0 else mp.nan,
    "lowergamma": lambda a, x: mp.gammainc(a, 0, x),
    "lowerbeta": lambda a, b, x: mp.betainc(a, b, 0, x) if 0 <= x <= 1 else mp.nan,
    "uppergamma": mp.gammainc,
    "polygamma": mp.psi,
    "zeta_tail": lambda n, x: mp.zeta(x, 1, int(n)) - (n == 0),
    "binet": lambda n, x: mp.diff(
        lambda x: mp.loggamma(x) - (x - 0.5) * mp.log(x) + x - mp.log(2 * mp.pi) / 2, x, int(n)
    ),
    "log1p_ratio": lambda n, x: mp.diff(lambda x: mp.log1p(x) / x if x else mp.one, x, int(n)),
}


@pytest.fixture(autouse=True)
def _precision():
    with ctx.workprec(150):
        yield


def real(value):
    return mp.mpf(int(value.p)) / int(value.q)


def as_mpf(end):
    return mp.ldexp(*map(int, end.man_exp())) if end.is_finite() else mp.inf if end > 0 else -mp.inf


def true_value(tree, point):
    """Raises ArithmeticError or ValueError where some part is not a finite real number of modest size."""
    op, *operands = tree
    if op in ("number", "name"):
        return real(operands[0] if op == "number" else point[operands[0]])
    value = (OWN.get(op) or getattr(mp, op))(*[true_value(each, point) for each in operands])
    if not isinstance(value, mp.mpf) or not abs(value) < 1e4 or 0 < abs(value) < 1e-12:
        raise ArithmeticError
    return value


def formula(rng, depth):
    kind = rng.random()
    if depth == 0 or kind < 0.1:
        return rng.choice(["x", "x", "y", "y", "1", "2", "(-1)", "0.5"])
    a, b = formula(rng, depth - 1), formula(rng, depth - 1)
    if kind < 0.55:
        return f"({a} {rng.choice('+-+-**/')} {b})"
    if kind < 0.72:
        return f"{a}^{rng.choice(['2', '3', '(-1)', '(-2)', '0.5', '1.5', '(-0.5)', f'({b})'])}".join("()")
    return f"{rng.choice(COMMON)}({a})" if kind < 0.96 else f"{rng.choice(['min', 'max'])}({a}, {b})"


def random_span(rng):
    ends = [ENDS[place] for place in sorted(rng.sample(range(len(ENDS)), 2))]
    lower, upper = (end if end is None else fmpq(*Fraction(end).as_integer_ratio()) for end in ends)
    is_open = [end is not None and lower != upper and rng.random() < 0.5 for end in ends]
    return Span(lower, upper, *is_open)


def points_of(box, rng, count):
    values = [fmpq(k, 4) for k in (-40, -12, -8, -4, -2, -1, 0, 1, 2, 4, 6, 8, 12, 28, 40)]
    values += [fmpq(rng.randrange(-3000, 3000), 997) for _ in range(25)] + [fmpq(1, 9), fmpq(-2, 3), fmpq(-1, 7)]
    return [{x: rng.choice([v for v in values if span.holds(v)]) for x, span in box.items()} for _ in range(count)]


def holds(region, term, value):
    lower, upper = map(as_mpf, region.range(term))
    return lower - TINY <= value <= upper + TINY


def check(text, box, rng):
    """The number of points at which the formula had a value."""
    tree, known = read_formula(text, "a test"), []
    for point in points_of(box, rng, 8):
        try:
            known.append((point, true_value(tree, point)))
        except (ArithmeticError, ValueError):
            known.append((point, None))
    valued = [pair for pair in known if pair[1] is not None]
    meaning = Meaning(Region(box), narrowing=True)
    try:
        term = meaning.finite(tree)
        forms = [term, *[rewritten(term, identity, meaning.region) for identity in IDENTITIES]]
    except Unproved:
        return 0
    except Empty:
        assert not valued, text
        return 0
    region = meaning.region
    for point, value in valued:
        there = point_region(point)
        assert all(span.holds(point[x]) for x, span in region.box.items()), (text, box, point)
        assert all(there.signs(each) & signs for each, signs in region.constraints.items()), (text, box, point)
        for form in forms:
            assert holds(region, form, value) and holds(there, form, value), (text, box, point)
            assert region.signs(form) & (POSITIVE if value > 0 else NEGATIVE if value < 0 else NULL), (text, box, point)
        if there.is_regular(term, ANALYTIC, ["x"]) and box["x"].lower != box["x"].upper:
            step = fmpq(1, 10**15)
            ahead, behind = (point_region({**point, "x": point["x"] + h}).range(term)[0] for h in (step, -step))
            slope = there.range(derivative(term, "x"))[0]
            assert abs((ahead - behind) / (2 * step) - slope) < 1e-10 * (1 + abs(slope)), (text, point)
    if region.is_regular(term, CONTINUOUS):
        inside = [point for point, _ in known if all(span.holds(point[x]) for x, span in region.box.items())]
        assert all(point_region(point).is_regular(term, CONTINUOUS) or "sqrt" in text for point in inside), text
    if is_concave(term, region):
        for (first, a), (second, b) in zip(valued, valued[1:], strict=False):
            middle = point_region({x: (first[x] + second[x]) / 2 for x in box})
            assert as_mpf(middle.range(term)[1]) >= (a + b) / 2 - TINY, (text, box, first, second)
    return len(valued)


def test_ranges_signs_identities_derivatives_and_concavity(count=300, seed=17):
    rng = random.Random(seed)
    boxes = ({"x": random_span(rng), "y": random_span(rng)} for _ in range(count))
    assert sum(check(formula(rng, rng.choice([2, 3, 3])), box, rng) for box in boxes) > 3 * count


@pytest.mark.parametrize("op", [*sorted(FUNCTIONS.keys() - {"sign"}), "tan", "gamma", "zeta", *FAMILIES])
def test_each_function(op):
    rng = random.Random(op)
    several = {"lowerbeta": ("1/2, 3", "2, 1/2"), "hyp1f1": ("1, 3", "3, 1/2"), "hyp2f1": ("1, 2, 3/2", "2, 3, 1")}
    orders = several.get(op, (1, 2, -1) if op == "uppergamma" else (1, 2))
    calls = [f"{op}({order}, x)" for order in orders] if op in FAMILIES else [f"{op}(x)", f"-{op}(x)"]
    spans = [Span(fmpq(1, 4), fmpq(2)), Span(fmpq(0), None, True), Span(fmpq(1), None, True), random_span(rng)]
    spans += [Span(fmpq(-3), fmpq(1, 2)), Span(fmpq(1, 9), fmpq(8, 9))] * (op in several)
    assert sum(check(call, {"x": span}, rng) for call in calls for span in spans) > 3
