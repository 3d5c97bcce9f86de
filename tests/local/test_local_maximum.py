"""Proved local maxima: inside, on constraints, at kinks and beside whole numbers; and what is never one."""

import itertools
import math
import pickle
import random
from fractions import Fraction as F

import mpmath
import numpy as np
import pytest

from exactev import InvalidInput, Likelihood, Undecided, Value, models
from exactev.evidence import LocalMaximum, Supremum

log_f = Likelihood.from_log
LINE, PLANE, POSITIVE = {"x": "reals"}, {"x": "reals", "y": "reals"}, "(0, oo)"
POINTS = {"x": [1, 2, 3, 4, 5, 6, 7, 8, 9], "y": [1.1, 2.3, 2.8, 4.5, 9, 6.1, 6.6, 8.4, 8.7]}
LIVES = [3.1, 4.6, 5.6, 6.8, 4.2, 5.1, 5.9, 7.7, 4.9, 6.2, 3.8, 5.3]


def regression(term):
    return models.iid(term, POINTS, {"a": "reals", "b": "reals"}, log=True)


def weibull():
    space = {"k": POSITIVE, "s": POSITIVE, "m": "(-oo, 3.1)"}
    return models.iid("log(k/s) + (k-1)*log((x-m)/s) - ((x-m)/s)^k", LIVES, space, log=True)


def test_it_is_exact_where_it_can_be_and_is_no_supremum():
    found = models.binomial(8, 10).local_maximum()
    assert (found.point["p"].exact, found.value, found.kind) == (F(4, 5), F(589824, 1953125), "interior")
    assert found.box["p"][0] < found.point["p"] < found.box["p"][1]
    assert repr(found).startswith("LocalMaximum(")
    assert not isinstance(found, Supremum)


@pytest.mark.parametrize("start", [0.1, 1.5, 4.2, 7, -20])
def test_a_climb_stays_on_its_hill_and_refines_to_any_digits(start):
    found = log_f("sin(x) + x/10", LINE).local_maximum(start)
    with mpmath.workdps(220):
        peak = mpmath.acos(mpmath.mpf(-1) / 10)
        peak += 2 * mpmath.pi * mpmath.floor((start + peak) / (2 * mpmath.pi))
        assert abs(mpmath.mpf(found.point["x"].decimal(200)) - peak) < mpmath.mpf(10) ** -197


def test_without_a_start_it_is_the_best_found():
    f = models.iid("-log(1 + (x - m)^2)", [-10, 0, 10, 10.5], {"m": "reals"}, log=True)
    assert f.local_maximum().value == f.supremum().value
    assert f.local_maximum({"m": -9}).value < f.supremum().value


@pytest.mark.parametrize("side", [1, -1])
def test_both_sides_of_a_zero_are_searched(side):
    found = log_f(f"log(x^2) - (x - {side})^2/2 - y^2", PLANE).local_maximum()
    assert found.point["x"] == 2 * side


def test_an_unbounded_likelihood_has_a_local_maximum():
    found = weibull().local_maximum()
    k, s, m = (float(value) for value in found.point.values())
    z = (np.array(LIVES) - m) / s
    assert [np.mean(z**k), np.mean((k * z**k - k + 1) / z)] == pytest.approx([1, 0], abs=1e-12)


@pytest.mark.parametrize(
    ("make", "near", "hypothesis", "point", "kind"),
    [
        (lambda: models.binomial(0, 10), None, None, [0], "boundary"),
        (lambda: models.binomial(8, 10), None, "p <= 1/10", [F(1, 10)], "boundary"),
        (lambda: models.binomial(8, 10), 0.05, "p <= 1/10 or p >= 9/10", [F(1, 10)], "boundary"),
        (lambda: models.binomial(8, 10), 0.05, "p <= 1/10 or p >= 1/20", [F(4, 5)], "interior"),
        (lambda: models.multinomial([0, 2, 3]), None, None, [0, F(2, 5), F(3, 5)], "boundary"),
        (lambda: log_f("3*x + 4*y", PLANE), None, "x^2 + y^2 <= 1", [F(3, 5), F(4, 5)], "boundary"),
        (lambda: log_f("3*x + 4*y", PLANE), {"x": 1, "y": 0}, "x^2 + y^2 = 1", [F(3, 5), F(4, 5)], "boundary"),
        (lambda: log_f("-x^2 - 2*y^2", PLANE), {"x": 2, "y": 1}, "x^2 + y^2 >= 1", [1, 0], "boundary"),
        (lambda: log_f("-x^2", {"x": "[0, 1]"}), 1, None, [0], "boundary"),
        (lambda: log_f("-(x - 10^-12)^2", {"x": "[0, 1]"}), 1, None, [F(1, 10**12)], "interior"),
        (lambda: log_f("5 - x^4 - y^2", PLANE), {"x": 1, "y": 1}, None, [0, 0], "interior"),
        (lambda: log_f("-(x - y)^2 - (x - 1)^2/10^30", PLANE), {"x": 0, "y": 1}, None, [1, 1], "interior"),
        (lambda: regression("-abs(y - a - b*x)"), None, None, [F(2, 5), F(19, 20)], "kink"),
        (lambda: regression("-(y - a - b*x)^2 - abs(a) - abs(b)"), None, None, [0, F(1003, 950)], "kink"),
        (lambda: log_f("min(x, 1 - 2*x) - y^2", PLANE), None, None, [F(1, 3), 0], "kink"),
        (lambda: Likelihood("piecewise((1/t^3, t >= 4), (0, otherwise))", {"t": POSITIVE}), 9, None, [4], "kink"),
        (lambda: Likelihood("binomial(n, 7)*(7/10)^n", {"n": "7..oo"}), None, None, [23], "whole numbers"),
        (lambda: models.normal([1, 2, 2, 4]).profile("mu"), 0, None, [F(9, 4)], "interior"),
    ],
)
def test_the_kinds_of_maximum(make, near, hypothesis, point, kind):
    found = make().local_maximum(near, hypothesis)
    assert (list(found.point.values()), found.kind) == (point, kind)


def test_a_climb_crosses_the_pieces_of_a_formula():
    huber = "piecewise((-(y-a-b*x)^2/2, abs(y-a-b*x) <= 1/2), (1/8 - abs(y-a-b*x)/2, otherwise))"
    found = regression(huber).local_maximum({"a": 5, "b": 0})
    assert found.point == {"a": F(3, 10), "b": F(193, 200)}


def test_the_reals_follow_a_whole_number():
    counts = [16, 18, 22, 25, 21]
    f = models.iid("binomial(n, x)*p^x*(1-p)^(n-x)", counts, {"n": "25..1000", "p": "(0, 1)"})

    def profile(n):
        return math.prod(math.comb(n, x) * F(102, 5 * n) ** x * (1 - F(102, 5 * n)) ** (n - x) for x in counts)

    best = max(range(25, 80), key=profile)
    found = f.local_maximum({"n": 60, "p": 0.3})
    assert (found.point, found.box["n"]) == ({"n": best, "p": F(102, 5 * best)}, (best, best))


@pytest.mark.parametrize(
    ("formula", "space", "near", "hypothesis", "said"),
    [
        ("x^2 - y^2", PLANE, {"x": 0, "y": 1}, None, "saddle"),
        ("x^4 - y^2", PLANE, {"x": 0, "y": 0}, None, "ridge or at an inflection"),
        ("-x^2 - 2*y^2", PLANE, {"x": 0, "y": 1}, "x^2 + y^2 >= 1", "saddle"),
        ("x^3", LINE, 0, None, "inflection"),
        ("-(x - y)^2", PLANE, {"x": 0, "y": 1}, None, "ridge"),
        ("-(x - y)^2 + x/10^30", PLANE, {"x": 0, "y": 1}, None, "ridge"),
        ("-(x - y)^2 + (x + y)^2/10^30", PLANE, {"x": 0, "y": 0}, None, "ridge"),
        ("-abs(x - 1) - abs(x - 2)", LINE, 1, None, "plateau"),
        ("-abs(x) + x*(1 + 10^-30)", LINE, 0, None, "no strict local maximum"),
        ("-exp(-x)", LINE, 0, None, "infinity"),
        ("-log(1 + exp(-x)) - y^2", PLANE, None, None, "infinity"),
        ("-1/n", {"n": "1..oo"}, 3, None, "infinity"),
        ("x", {"x": "(0, 1)"}, 0.5, None, "edge"),
        ("-x^2", LINE, 1, "x != 0", "edge"),
    ],
)
def test_what_is_no_maximum_is_named(formula, space, near, hypothesis, said):
    with pytest.raises(Undecided, match=said) as raised:
        log_f(formula, space).local_maximum(near, hypothesis)
    assert set(raised.value.best) == set(space)


@pytest.mark.parametrize(("space", "near"), [("[10^400, oo)", None), ("integers", "10^400")])
def test_parameters_beyond_floats_are_undecided(space, near):
    with pytest.raises(Undecided, match="range of floats"):
        log_f("-x^2", {"x": space}).local_maximum(near)


def test_a_start_outside_is_refused():
    with pytest.raises(InvalidInput, match="outside the space"):
        models.binomial(8, 10).local_maximum(2)
    with pytest.raises(InvalidInput, match="outside the hypothesis"):
        models.binomial(8, 10).local_maximum(0.9, "p <= 1/2")
    with pytest.raises(InvalidInput, match="table"):
        Likelihood.from_table({"a": 1}).local_maximum()


@pytest.mark.parametrize("seed", range(12))
def test_no_point_of_the_box_is_as_high(seed):
    draw = random.Random(seed)
    a, b, c, d, e, g, h = (draw.choice([-3, -2, -1, 1, 2, 3]) for _ in range(7))
    kink = draw.choice(["x", "x - y", "x^2 + y - 1"])
    formula = f"{a}*x + {b}*y + {c}*x*y + {d}*x^2/2 - y^2 - x^4/4 - {abs(e)}*abs({kink})"
    region = draw.choice([f"x^2 + y^2 <= {abs(g)}", f"{g}*x + {h}*y <= 1", f"x >= {g}/3 and x*y <= {abs(h)}"])
    found = log_f(formula, PLANE, where=region).local_maximum()

    def exactly(text, point):
        return eval(text.replace("^", "**").replace("/3", "/F(3)"), {"F": F}, dict(zip("xy", point, strict=True)))

    centre = [F(value.decimal(40)) for value in found.point.values()]
    ends = [[F(end.decimal(60)) for end in side] for side in found.box.values()]
    shares = [F(1), F(1, 2), F(1, 3), F(1, 1000)]
    grids = [
        [x, *[x + share * (end - x) for end in side for share in shares]] for x, side in zip(centre, ends, strict=True)
    ]
    rivals = [point for point in itertools.product(*grids) if list(point) != centre and exactly(region, point)]
    assert max(exactly(formula, point) for point in rivals) < F(found.value.log().decimal(40))


def test_an_undecided_supremum_carries_the_best_point(monkeypatch):
    f = log_f("-(x - 1234)^2 - (x*y - 1)^2 + sin(x)", PLANE)
    best = f.local_maximum()

    def give_up(*_):
        raise Undecided("no rule applies")

    monkeypatch.setattr("exactev.evidence.questions.Question._solve", give_up)
    with pytest.raises(Undecided) as raised:
        f.supremum()
    error = pickle.loads(pickle.dumps(raised.value))
    assert isinstance(error.local, LocalMaximum)
    assert float(error.best["x"]) == pytest.approx(float(best.point["x"]))
    assert best.value * (1 - F(1, 10**12)) < Value(str(error.bounds[0])) < best.value * (1 + F(1, 10**12))


def test_validity_is_judged_quickly_where_each_row_cuts_the_space():
    data = [k / 10 for k in range(1, 200)]
    space = {"c": "reals", "s": POSITIVE}
    with pytest.raises(InvalidInput, match="no real value"):
        models.iid("-(1 + 1/c)*log(1 + c*x/s) - log(s)", data, space, log=True, where="s + 19*c > 0")
    f = models.iid("-(1 + 1/c)*log(1 + c*x/s) - log(s)", data, space, log=True, where="s + 19.9*c > 0")
    assert f.score({"c": 1, "s": 1})["s"] > 0


@pytest.mark.parametrize(
    ("grid", "start", "best"),
    [("x/2 in integers and x in integers", 2, 20), ("x/3 in integers and x/2 in integers", 6, 18)]
    + [("x in integers and x/2 not in integers", 7, 21)],
)
def test_a_step_is_one_of_the_grid_that_all_conditions_leave(grid, start, best):
    assert log_f("-(x - 20.4)^2", LINE).local_maximum({"x": start}, grid).point["x"] == best


def test_numbers_past_the_range_of_floats_give_an_answer_or_a_reason():
    with pytest.raises(Undecided, match="no strict local maximum"):
        log_f("-(x/10^400 - 1)^2", LINE).local_maximum()
    assert log_f("-(x - 1)^2", LINE).local_maximum({"x": 1}, "10^400*x in integers").point["x"] == 1
