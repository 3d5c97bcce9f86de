"""The routes that exist for speed, each against a plain calculation of the same answer."""

import itertools
import math
import random
from fractions import Fraction

import mpmath
import pytest
from flint import arb, arb_mat, fmpq
from scipy.optimize import linprog

from exactev import Likelihood, models
from exactev.analysis.simple_zeros import Newton
from exactev.arithmetic.linear import attainable_signs
from exactev.arithmetic.newton import Enclosure
from exactev.budget import answering
from exactev.constants import enclose
from exactev.formula import algebra
from exactev.formula.distances import Distances
from exactev.formula.graph import name, number
from exactev.solver.piece import Piece


def pooled(counts):
    """Pool adjacent violators: the best rising cell chances."""
    blocks = []
    for count in counts:
        blocks.append([count, 1])
        while len(blocks) > 1 and Fraction(*blocks[-2]) > Fraction(*blocks[-1]):
            blocks[-2:] = [[blocks[-2][0] + blocks[-1][0], blocks[-2][1] + blocks[-1][1]]]
    return [Fraction(total, size * sum(counts)) for total, size in blocks for _ in range(size)]


def multinomial(counts):
    names = [f"p{place}" for place in range(len(counts) - 1)]
    cells = [*names, f"(1 - {' - '.join(names)})"]
    formula = " * ".join(f"{cell}^{count}" for cell, count in zip(cells, counts, strict=True))
    return Likelihood(formula, dict.fromkeys(names, "[0, 1]"), where=f"{cells[-1]} >= 0"), cells


@pytest.mark.parametrize("seed", range(24))
def test_an_ordered_multinomial_pools_adjacent_violators(seed):
    rng = random.Random(seed)
    counts = [rng.randint(1, 9) for _ in range(rng.randint(3, 7))]
    f, cells = multinomial(counts)
    chances = pooled(counts)
    closed, strict = (f.supremum(sign.join(cells)) for sign in (" <= ", " < "))
    assert closed.value == strict.value == math.prod(map(pow, chances, counts))
    assert [list(point.values()) for point in closed.maximizers] == [chances[:-1]]
    assert strict.attained == (len(set(chances)) == len(chances))


def test_a_constraint_that_is_broken_first_need_not_bind():
    # The free maximum (0, 0) breaks all three. Only the last holds as an equation at the top, (2, 2).
    f = Likelihood("exp(-a^2 - b^2)", {"a": "reals", "b": "reals"})
    for order in itertools.permutations(["a >= 1", "b >= 1/2", "a + b >= 4"]):
        found = f.supremum(" and ".join(order))
        assert (found.value.log(), found.maximizers) == (-8, [{"a": 2, "b": 2}])


@pytest.mark.parametrize(
    ("formula", "where", "point"),
    [
        ("2*log(a + b) + 3*log(a - b) + 5*log(4 - 2*a)", "a + b > 0 and a > b and a < 2", (1, Fraction(-1, 5))),
        ("log(a) + log(2*a) + log(b) + log(3 - a - 2*b)", "a > 0 and b > 0 and a + 2*b < 3", (1.5, 0.375)),
        ("log(-a) + 3*log(1 + a) + log(b - a) + log(1 + a - b)", "-1 < a < 0 and a < b < 1 + a", (-0.25, 0.25)),
    ],
)
def test_a_multinomial_in_other_coordinates(formula, where, point):
    found = Likelihood.from_log(formula, {"a": "reals", "b": "reals"}, where=where).supremum()
    assert found.maximizers == [dict(zip("ab", point, strict=True))]


@pytest.mark.parametrize("formula", ["log(a) + log(b) + log(1 + a + b)", "log(a) + log(b) + log(1 + a - b)"])
def test_cells_that_grow_together_are_no_multinomial(formula):
    f = Likelihood.from_log(formula, {"a": "(0, oo)", "b": "(0, oo)"}, where="b < 1 + a")
    assert f.supremum().value == math.inf


def test_a_question_does_not_narrow_the_space_of_the_next():
    f = Likelihood("p^3 * (1 - p) * q * (1 - q)^3", {"p": "[0, 1]", "q": "[0, 1]"})
    tops = [f.supremum(hypothesis).value for hypothesis in ("p <= q", "p >= q", "p <= 1/2", None)]
    assert tops == [Fraction(1, 256), Fraction(27, 256) ** 2, Fraction(27, 256 * 16), Fraction(27, 256) ** 2]


@pytest.mark.parametrize("seed", range(16))
def test_a_long_sum_of_distances_is_least_nearest_the_median(seed):
    rng = random.Random(seed)
    data = [rng.randint(-20, 20) for _ in range(rng.choice([30, 31]))]
    lower, upper = sorted(Fraction(end, 2) for end in rng.sample(range(-50, 50), 2))
    points = [lower, upper, *[x for x in data if lower < x < upper]]
    sums = {point: sum(abs(x - point) for x in data) for point in points}
    best = {point for point in sums if sums[point] == min(sums.values())}
    f = models.laplace(data, scale=1)
    closed, opened = (f.supremum(f"{lower} {sign} loc {sign} {upper}") for sign in ("<=", "<"))
    assert (closed.value * 2 ** len(data)).log() == (opened.value * 2 ** len(data)).log() == -min(sums.values())
    assert closed.isolated == (len(best) == 1)
    assert all(min(best) <= point["loc"] <= max(best) for point in closed.maximizers)
    assert opened.attained == (best not in ({lower}, {upper}))


@pytest.mark.parametrize("wrong", [3, 9, 11, 20])
def test_a_wrong_median_is_not_believed(monkeypatch, wrong):
    monkeypatch.setattr(Distances, "medians", lambda self: (fmpq(wrong), fmpq(wrong)))
    assert models.laplace(list(range(21)), scale=1).supremum().maximizers == [{"loc": 10}]


def test_a_likelihood_that_is_not_monotone_in_the_distances_is_searched_whole():
    distances = " + ".join(f"abs(t - {x})" for x in range(21))  # 110 at the median, and 210 at 0 and 20
    found = Likelihood(f"exp(-({distances} - 210)^2)", {"t": "reals"}).supremum()
    assert (found.value, found.maximizers) == (1, [{"t": 0}, {"t": 20}])


def test_many_questions_of_one_likelihood_agree_with_fresh_ones():
    rng = random.Random(0)
    data = [rng.randint(-300, 300) / 10 for _ in range(30)]
    f = models.cauchy(data, scale=1)
    for _ in range(25):
        lower = rng.randint(-35, 35)
        hypothesis = f"{lower} {rng.choice(['<', '<='])} loc {rng.choice(['<', '<='])} {lower + rng.choice([0.1, 3])}"
        reused, fresh = (each.supremum(hypothesis) for each in (f, models.cauchy(data, scale=1)))
        assert (reused.value.decimal(25), reused.attained) == (fresh.value.decimal(25), fresh.attained)


def test_newton_proves_a_simple_zero_and_no_near_miss():
    x = name("x")
    near_miss = algebra.add(algebra.power(algebra.subtract(x, number(1)), 2), number(fmpq(1, 10**40)))
    with answering(), mpmath.workdps(50):
        assert Newton(near_miss, "x").zero(0.0, 3.0, rising=True, start=2.0) is None
        zero = Newton(algebra.subtract(algebra.exp(x), number(3)), "x").zero(-math.inf, math.inf, rising=True)
        assert abs(enclose(zero) - arb(str(mpmath.log(3)))) < 1e-36


def test_slopes_are_not_used_beyond_their_box():
    # The slope is 1 on [0, 1] and grows beyond it, where the centre of the narrower box lies.
    def residual(point):
        excess = (point[0] - 1).max(arb(0))
        return [point[0] - arb(15) / 16 + excess * excess / 2]

    def jacobian(box):
        return arb_mat([[1 + (box[0] - 1).max(arb(0))]])

    with answering():
        enclosure = Enclosure([(fmpq(0), fmpq(1))], arb_mat([[1]]), [arb(1.125, 0.25)])
        assert enclosure.narrow(residual, jacobian, 60)[0].contains(arb(15) / 16)


@pytest.mark.parametrize("seed", range(40))
def test_signs_on_a_polyhedron_agree_with_linear_programming(seed):
    rng = random.Random(seed)
    rows = [[rng.randint(-3, 3) for _ in range(4)] for _ in range(rng.randint(2, 6))]
    *form, shift = [rng.randint(-3, 3) or 1 for _ in range(4)]
    sides = [({x: c for x, c in zip("abc", row, strict=False) if c}, row[3], False) for row in rows]
    with answering():
        signs = attainable_signs(sides, dict(zip("abc", map(fmpq, form), strict=True)), fmpq(shift))
    limits = {"A_ub": [[-c for c in row[:3]] for row in rows], "b_ub": [row[3] for row in rows], "bounds": (-1e4, 1e4)}
    least, most = (linprog([way * c for c in form], **limits) for way in (1, -1))
    if not least.success:
        assert signs == set()
    else:
        low, high = round(least.fun + shift, 7), round(shift - most.fun, 7)
        assert signs == {side for side, holds in ((-1, low < 0), (0, low <= 0 <= high), (1, high > 0)) if holds}


def test_a_few_questions_of_a_large_sample_do_not_start_a_search_for_every_peak(monkeypatch):
    pruned, search = [], Piece._search
    monkeypatch.setattr(
        Piece, "_search", lambda self, span, best: (pruned.append(bool(best)), search(self, span, best))[1]
    )
    rng = random.Random(0)
    f = models.cauchy([round(math.tan(rng.uniform(-1.57, 1.57)), 4) for _ in range(1000)], scale=1)
    for cut in range(6):
        f.supremum(f"loc >= {cut}")
    assert pruned == [True] * 6
