"""Likelihood sets of a function: interior extrema, poles, curved conditions, faces, modes and unbounded joint sets."""

from contextlib import suppress

import numpy as np
import pytest

from exactev import InvalidInput, Likelihood, Undecided, models, regression
from exactev.errors import Unable
from exactev.evidence.cell_projection import CellProjection
from exactev.evidence.contours import _stays_positive
from exactev.evidence.local_ends import local_end
from exactev.formula.forms import as_polynomial
from exactev.formula.graph import HALF, ONE
from exactev.reading import read_formula
from exactev.region.constraint import Constraint
from tests.truth import PLANE, REALS, assert_certified, assert_exact, coin, mp, stationary_point

HILL = "-cosh(x-1/2)-cosh(y)-cosh(x+y)"


def _hill(x, y):
    return -mp.cosh(x - 0.5) - mp.cosh(y) - mp.cosh(x + y)


def _shown(found):
    return [(float(p.lower), float(p.upper), p.lower_open, p.upper_open) for p in found.pieces]


def test_an_extremum_inside_the_set_is_an_end():
    assert_exact(coin().likelihood_set(8, of="-p*log(p)-(1-p)*log(1-p)").pieces[0].upper, "log(2)")
    assert_exact(coin().likelihood_set(8, of="p^2*(1-p)").pieces[0].upper, "4/27")
    (piece,) = Likelihood("exp(-x^2)", REALS).likelihood_set(8, of="cos(x)").pieces
    assert_certified(piece.lower, "cos(sqrt(log(8)))")
    assert piece.upper == 1 and not piece.upper_open


def test_a_pole_gives_unbounded_pieces():
    left, right = Likelihood("exp(-x^2)", REALS).likelihood_set(8, of="x+1/x^3").pieces
    assert (float(left.lower), float(right.upper)) == (-np.inf, np.inf)
    assert_exact(right.lower, "4/3^(3/4)")
    assert left.upper == -right.lower


def test_a_ratio_keeps_its_negative_denominators():
    f = Likelihood.from_log("-(cosh(x-1/2)+cosh(y-3)+cosh(x+2*y-6))/10", {"x": "[-1, 1]", "y": "[5/2, 7/2]"})
    assert _shown(f.likelihood_set(8, of="y/x")) == [(-np.inf, -2.5, True, False), (2.5, np.inf, False, True)]


def test_a_curved_condition_on_the_parameter_counts():
    text = "-cosh(x-1/2)-cosh(y)-cosh(x+2*y)"
    (piece,) = Likelihood.from_log(text, PLANE, where="x^2 <= 1/2").likelihood_set(8, of="x").pieces
    assert_exact(piece.upper, "sqrt(2)/2")
    left, right = Likelihood.from_log(text, PLANE).likelihood_set(8, of="x", given="x^2 >= 1/2").pieces
    assert_exact(left.upper, "-sqrt(2)/2")
    assert_exact(right.lower, "sqrt(2)/2")


def test_an_end_on_the_contour_solves_lagranges_equations():
    level = _hill(*stationary_point(_hill, (0.3, -0.2))) - mp.log(8)

    def equations(x, y):
        return _hill(x, y) - level, y * mp.diff(_hill, (x, y), (1, 0)) - x * mp.diff(_hill, (x, y), (0, 1))

    x, y = mp.findroot(equations, (1.8, -1.4))
    (piece,) = Likelihood.from_log(HILL, PLANE).likelihood_set(8, of="x^2+y^2").pieces
    assert piece.lower == 0 and not piece.lower_open
    assert_certified(piece.upper, x**2 + y**2)


def test_a_value_counts_if_f_only_tends_to_the_level_there():
    f = Likelihood("x/(1+x)", {"x": "(0, oo)"})
    assert _shown(f.likelihood_set(1, of="min(x, 3)")) == [(3, 3, False, False)]
    # At the upper end y tends to 0, where no point of the space lies.
    (piece,) = Likelihood.from_log(HILL, PLANE).likelihood_set(8, of="x", given="y > 0").pieces
    assert_certified(piece.upper, mp.findroot(lambda x: _hill(x, 0) - _hill(mp.mpf(0.25), 0) + mp.log(8), 1.5))
    assert not piece.upper_open


MODES = "-3*log(1+(x-3)^2+y^2)-3*log(1+(x+3)^2+(y-1)^2)-cosh(x+y)/50"
STACKED = "-3*log(1+(y-3)^2+x^2)-3*log(1+(y+3)^2+(x-1)^2)-cosh(x+y)/50"


@pytest.mark.parametrize(
    ("formula", "of", "given", "pieces"),
    [
        (HILL, "x*y", None, 1),
        (HILL, "x^3-x+y^2", None, 1),
        (HILL, "sin(x+y)", None, 1),
        (HILL, "max(x,y)", None, 1),
        (HILL, "x+y", "x^2+y^2 >= 1", 1),
        (f"{HILL}-abs(x-y)", "x", None, 1),
        (MODES, "x", None, 2),
        (STACKED, "x", None, 1),
        ("-cosh(3*(y-x^2))-cosh(x-y/5)", "x", "-4 <= x <= 4 and -4 <= y <= 7", 1),
    ],
)
def test_against_a_grid(formula, of, given, pieces):
    x, y = np.meshgrid(*[np.linspace(-7, 7, 1401)] * 2)
    known = {"x": x, "y": y, "cosh": np.cosh, "log": np.log, "sin": np.sin, "max": np.maximum}
    heights = eval(formula.replace("^", "**"), known)
    if given is not None:
        heights[(x**2 + y**2 < 1) if of == "x+y" else (abs(x) > 4) | (y < -4)] = -np.inf
    values = eval(of.replace("^", "**"), known)[heights >= heights.max() - np.log(8) + 0.01]
    found = _shown(Likelihood.from_log(formula, PLANE).likelihood_set(8, of=of, given=given))
    assert len(found) == pieces
    assert np.any([(lower <= values) & (values <= upper) for lower, upper, *_ in found], axis=0).all()
    assert all(abs(values - end).min() < 0.03 * (1 + abs(end)) for piece in found for end in piece[:2])


@pytest.mark.parametrize(
    ("polynomial", "is_positive"),
    [("s*(1-s)", True), ("s+s^3", True), ("(s-1/3)^2+1e-6", True), ("(s-1/3)^2-1e-12", False), ("s*(s-1e-9)", False)],
)
def test_a_segment_that_dips_below_the_level_is_no_path(polynomial, is_positive):
    with np.errstate(all="ignore"):
        assert _stays_positive(as_polynomial(read_formula(polynomial, ["s"]).node), "s") is is_positive


def test_confidence_counts_an_equation_in_given():
    f = models.normal([1, 2, 6])
    one_degree = f.likelihood_set(confidence=0.95, of="mu").level
    assert f.likelihood_set(confidence=0.95, given="sigma = 2").level == one_degree
    assert f.likelihood_set(confidence=0.95, given="sigma = mu").level == one_degree
    assert f.likelihood_set(confidence=0.95, given="sigma > 1").level == 20
    with pytest.raises(InvalidInput, match="degrees of freedom"):
        f.likelihood_set(confidence=0.95, given="sigma = 2 or mu = 1")


def test_a_sum_of_distances_stands_in_for_its_parameter():
    data = [k * k % 37 for k in range(30)]
    f, least = models.laplace(data), min(sum(abs(x - m) for x in data) for m in data)
    (piece,) = f.likelihood_set(8, of="loc").pieces
    assert piece.lower < piece.upper
    for end in (piece.lower, piece.upper):
        assert sum(abs(x - float(end)) for x in data) == pytest.approx(least * 8 ** (1 / 30))
    (piece,) = f.likelihood_set(8, of="scale").pieces
    for end in (float(piece.lower), float(piece.upper)):
        assert 30 * np.log(30 * end / least) + least / end - 30 == pytest.approx(np.log(8))


@pytest.mark.parametrize(("model", "of"), [(models.weibull, "scale"), (models.lognormal, "mu")])
def test_the_profile_is_at_the_level_at_the_ends_of_a_censored_fit(model, of):
    f = model([2, 3, 5, 8, 9, 13, 20, 21], censored=[0, 0, 1, 0, 0, 1, 0, 1])
    (piece,) = f.likelihood_set(8, of=of).pieces
    for end in (piece.lower, piece.upper):
        assert float(f.likeliness(f"{of} = {end.decimal(10)}")) == pytest.approx(1 / 8)


@pytest.mark.parametrize("of", ["x", "min(n, 3)"])
def test_a_level_that_whole_numbers_only_approach_gives_no_empty_set(of):
    f = Likelihood("n/(n+1)*exp(-x^2)", {"n": "1..oo", "x": "reals"})
    with pytest.raises(Undecided, match="tends to the level"):
        f.likelihood_set(1, of=of)


def test_an_end_at_a_corner_of_a_curved_condition():
    f = Likelihood.from_log("-2*abs(x-1)-(y-1/2)^2", PLANE)
    (piece,) = f.likelihood_set(2, of="x*y", given="y >= x^2").pieces

    def height(x):  # on the parabola
        return -2 * abs(x - 1) - (x**2 - 0.5) ** 2

    level = height(mp.one) - mp.log(2)
    assert_certified(piece.lower, mp.findroot(lambda x: height(x) - level, 0.55) ** 3)
    y = mp.findroot(lambda y: -2 * (y * (y - 0.5) - 1) - (y - 0.5) ** 2 - level, 1.3)  # a tangency, at x = y (y - 1/2)
    assert_certified(piece.upper, y**2 * (y - 0.5))
    assert not piece.lower_open and not piece.upper_open


def test_an_end_on_an_open_side_above_the_level_is_left_out():
    f = Likelihood.from_log("-4*log(y)-(3+4*(x-1/2)^2)/(2*y^2)", {"x": "reals", "y": "(0, oo)"})
    (piece,) = f.likelihood_set(8, of="x^3-y", given="x > y").pieces
    assert_certified(piece.lower, "-2*sqrt(3)/9")
    assert piece.lower_open and not piece.upper_open


def test_a_gap_beside_the_corner_of_a_second_mode():
    f = Likelihood.from_log("-(x^2-2)^2-(y-x/2)^2", PLANE)
    left, right = f.likelihood_set(8, of="y", given="x <= y").pieces
    assert_certified(left.lower, "-sqrt((15 + sqrt(64*log(8) - 31))/8)")
    assert_certified(right.lower, "sqrt((15 - sqrt(64*log(8) - 31))/8)")


def test_a_function_that_jumps_across_a_line():
    f = Likelihood.from_log("-(x-1)^2-(y-1/2)^2", PLANE)
    left, right = f.likelihood_set(8, of="Piecewise((10-x-y^2, x > 0), (x+y, True))").pieces
    assert_certified(left.upper, "1/2 + sqrt(log(8) - 1)")
    assert right.upper == 10 and right.upper_open


def test_a_function_needs_no_value_outside_the_space():
    assert_certified(coin().likelihood_set(8, of="p^p").pieces[0].lower, "exp(-exp(-1))")
    with pytest.raises(InvalidInput, match=r"^the function log\(x\) has no value at"):
        Likelihood("exp(-x^2)", REALS).likelihood_set(8, of="log(x)")


def test_a_whole_open_side_has_the_end_value():
    f = Likelihood.from_log("3*log(x) + 4*log(1-y)", {"x": "(0, 1)", "y": "(0, 1)"})
    (piece,) = f.likelihood_set(32, of="x^2+y^2", given="x^2+y^2 > 1/2").pieces
    assert_exact(piece.lower, "1/2")
    assert piece.lower_open


def test_a_kink_that_touches_a_curved_condition():
    f = Likelihood.from_log("-2*abs(x-1)-(y-1/2)^2", PLANE)
    (piece,) = f.likelihood_set(32, of="x*y+y", given="x^2+y^2 <= 1").pieces
    assert_certified(piece.upper, "3*sqrt(3)/4")


def test_an_inner_piecewise_formula_needs_no_case_outside_its_branch():
    of = "Piecewise((Piecewise((x + y, x > 0)), x > 1), (10, x < 0), (y, True))"
    found = Likelihood.from_log("-x^2 - y^2", PLANE).likelihood_set("exp(4)", of=of)
    assert _shown(found) == [(-2, pytest.approx(8**0.5), False, False), (10, 10, False, False)]


def test_a_contour_along_an_open_side_gives_no_closed_end():
    excess, side, subject = (
        as_polynomial(read_formula(text, ["x", "y"]).node) for text in ("2 - 2*x", "1 - x", "x - y^2")
    )
    start = {"x": HALF, "y": HALF}
    end = local_end(excess, [Constraint(side, strict=False)], subject, start, 1)
    assert end.point["x"] == ONE and end.is_member
    with pytest.raises(Unable, match="whether the end of the set belongs"):
        local_end(excess, [Constraint(side, strict=True)], subject, start, 1)


def test_a_coefficient_s_set_with_nearly_collinear_columns():
    years = np.arange(1990, 2020)
    counts = np.random.default_rng(5).poisson(8, 30)
    data, space = {"t": years, "y": counts}, dict.fromkeys("abc", "reals")
    fit = models.iid("y*(a + b*t + c*t^2) - exp(a + b*t + c*t^2)", data, space, log=True)
    centred = models.iid("y*(a + b*t + c*t^2) - exp(a + b*t + c*t^2)", data | {"t": years - 2005}, space, log=True)
    (raw,), (expected,) = (f.likelihood_set(8, of="c").pieces for f in (fit, centred))
    assert [raw.lower.decimal(20), raw.upper.decimal(20)] == [expected.lower.decimal(20), expected.upper.decimal(20)]


def test_a_set_beside_a_polynomial_with_many_factors():
    powers = " + ".join(f"t^{2 * k}" for k in range(60))
    f = Likelihood.from_log(f"-5*log(v) - (1 + 9*(t - 1/4)^2)/(v*({powers}))", {"t": "[-1/2, 1/2]", "v": "(0, oo)"})
    (piece,) = f.likelihood_set(8, of="t").pieces
    grid = np.linspace(-0.5, 0.5, 100_001)
    profile = -5 * np.log((1 + 9 * (grid - 0.25) ** 2) * (1 - grid**2) / (1 - grid**120))
    assert float(piece.lower) == pytest.approx(grid[profile >= profile.max() - np.log(8)][0], abs=1e-4)


@pytest.mark.parametrize("least", [0, 0.1])
def test_a_column_whose_square_underflows_is_no_crash(least):
    random = np.random.default_rng(1)
    x = np.round(random.uniform(0, 1, 40), 3)
    x[x < least] = 0
    rows = {"y": 1 * (random.random(40) < x), "g": np.arange(40) % 2}
    plain, tiny = (regression.glm("y ~ x + g", rows | {"x": x * unit}, "binomial", timeout=2) for unit in (1, 1e-200))
    with suppress(Undecided):
        ends = [float(f.likelihood_set(8, of="g").pieces[0].upper) for f in (tiny, plain)]
        assert ends[0] == pytest.approx(ends[1])


def test_a_separated_coefficient_s_set_beside_nearly_collinear_columns():
    rows = {"y": [0, 1, 0, 0, 0, 1, 0, 1, 0, 0, 0, 1], "g": np.arange(12) % 2}
    fits = [regression.glm("y ~ t + g", rows | {"t": np.arange(12) + start}, "binomial") for start in (12_000, 0)]
    (raw,), (centred,) = (f.likelihood_set(8, of="g").pieces for f in fits)
    assert [float(raw.lower), float(raw.upper)] == pytest.approx([float(centred.lower), np.inf])


def test_a_set_may_lie_past_the_range_of_floats():
    f = Likelihood.from_log("-(x - 1000)^2 - (y - 5)^2", {"x": "reals", "y": "reals"})
    (piece,) = f.likelihood_set(8, of="exp(x)*y").pieces
    assert (piece.lower.decimal(9), piece.upper.decimal(9)) == ("2.25952927e+434", "4.28037167e+435")


def test_a_peak_past_the_range_of_floats_is_no_crash():
    f = Likelihood.from_log("-(x - 10^400)^2 - (y - 1)^2 - (y - 1)^4", {"x": "reals", "y": "reals"}, timeout=1)
    with pytest.raises(Undecided):
        f.likelihood_set(8, of="x*y/10^400")


def test_a_concave_profile_ends_at_its_tangencies_with_no_further_solve(monkeypatch):
    monkeypatch.delattr(CellProjection, "_candidates_from")
    (piece,) = Likelihood.from_log(HILL, PLANE).likelihood_set(8, of="x").pieces
    level = _hill(*stationary_point(_hill, (0, 0))) - mp.log(8)
    for end, start in ((piece.lower, -1), (piece.upper, 2)):  # for each x, the best y is -x/2
        assert_certified(end, mp.findroot(lambda x: _hill(x, -x / 2) - level, start))
