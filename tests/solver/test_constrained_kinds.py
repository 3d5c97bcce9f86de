"""Kinds of problem that each need one mechanism: factored substitution, spheres, ratios, slices, scales, kinks."""

from fractions import Fraction
from statistics import median

import pytest

from exactev import InvalidInput, Likelihood, Undecided, models
from exactev.formula.algebra import scale, sqrt
from exactev.formula.graph import Node, name, number
from exactev.formula.rational import factor
from tests.truth import PLANE, POSITIVE, SQUARE, assert_certified, assert_exact, assert_supremum, mp

FOUR_CHANCES = dict.fromkeys("abcd", "[0, 1]")
SAMPLE = [Fraction(n * n * 37 % 101, 10) for n in range(1, 22)]


def test_independence_in_a_two_by_two_table_has_the_product_of_the_margins():
    f = Likelihood("a^3 * b^2 * c^4 * d", FOUR_CHANCES, where="a + b + c + d = 1")
    assert_exact(f.supremum("a*d = b*c").value, "(1/2)**10 * (7/10)**7 * (3/10)**3")


def test_equal_ratios_are_solved_in_logarithms():
    f = Likelihood("a^2*(1-a)^6 * b^4*(1-b)^4 * c*(1-c)^3 * d^2*(1-d)^2", FOUR_CHANCES)
    assert_certified(f.weight("a/b = c/d"), 1)  # the free maximum, 1/4 : 1/2 twice, satisfies it
    assert f.weight("a/b = 2*c/d") < 1


@pytest.mark.parametrize(("radius", "truth"), [(1, "exp(-2)"), (4, "exp(1/2)")])
def test_a_ball_in_three_parameters(radius, truth):
    f = Likelihood.from_log("-(x-1)^2/2 - (y-2)^2/2 - (z-2)^2/2", dict.fromkeys("xyz", "reals"))
    assert_certified(f.weight(f"x^2 + y^2 + z^2 <= {radius**2}"), truth)


def test_the_set_of_a_ratio_passes_through_infinity():
    f = models.logistic([0, 1, 0, 1, 1], {"u": [1, 2, 3, 4, 5]})
    (slopes,) = f.likelihood_set(3, of="u").pieces
    below, above = f.likelihood_set(3, of="1/u").pieces
    assert slopes.lower < 0 < slopes.upper and float(below.lower) == -mp.inf and float(above.upper) == mp.inf
    assert_certified(below.upper * slopes.lower, 1)
    assert_certified(above.lower * slopes.upper, 1)


def test_an_empty_cell_makes_the_odds_ratios_set_unbounded():
    f = Likelihood("p^5 * q^2 * (1-q)^3", SQUARE)
    (piece,) = f.likelihood_set(8, of="p*(1-q)/(q*(1-p))").pieces
    assert float(piece.upper) == mp.inf
    assert float(f.likeliness(f"p*(1-q) = {piece.lower.decimal(12)}*q*(1-p) and p < 1")) == pytest.approx(1 / 8)


@pytest.mark.parametrize(
    ("formula", "space", "where", "place"),
    [
        ("y/(x-2)^2", {"x": "0..5", "y": "[0, 1]"}, None, "x = 2"),
        ("y/(x-2)^2", {"x": "{1, 2, 3}", "y": "[0, 1]"}, None, "x = 2"),
        ("1/(x-z)^2", {"x": "0..3", "z": "3..9"}, None, "x = 3, z = 3"),
        ("(p-1/3)*q", SQUARE, "p + q = 1", "negative"),
    ],
)
def test_a_flaw_on_a_slice_of_the_space_is_found(formula, space, where, place):
    with pytest.raises(InvalidInput, match=place):
        Likelihood(formula, space, where=where)


def test_a_ratio_without_a_value_at_a_vertex_of_a_simplex_is_a_hypothesis():
    f = Likelihood("a^3 * b^2 * c^4 * d", FOUR_CHANCES, where="a + b + c + d = 1")
    assert f.weight("a*d/(b*c) > 1") == f.weight("a*d > b*c")


def test_a_limit_on_an_open_side_is_not_a_whole_number_of_the_region():
    f = Likelihood.from_log("-exp(y-x) - y^(3/2) - (x-3)^2 + 3*log(1+y)", {"x": "integers", "y": "(0, oo)"})
    assert_certified(f.supremum("x < -2").value, "exp(-36 - exp(3))")


def test_a_flat_likelihood_keeps_all_its_points():
    f = Likelihood("z", {"z": "{1, 2}", "x": "{0, 1}", "y": "{0, 1}"})
    assert len(f.supremum().maximizers) == 4
    assert [float(piece.lower) for piece in f.likelihood_set(1, of="x").pieces] == [0, 1]


@pytest.mark.parametrize(("unit", "shift"), [(Fraction(1, 10**9), 0), (10**9, 0), (1, 10**6)])
def test_the_search_does_not_depend_on_the_scale_of_the_data(unit, shift):
    lower, _ = models.cauchy(SAMPLE).weight("loc > 3").bounds(50)
    moved = models.cauchy([unit * x + shift for x in SAMPLE])
    assert_certified(moved.weight(f"loc > {3 * unit + shift}"), lower, digits=45)


def test_laplace_has_the_median_and_the_mean_distance():
    (top,) = models.laplace(SAMPLE).supremum().maximizers
    assert top["loc"] == median(SAMPLE)
    assert top["scale"] == sum(abs(x - median(SAMPLE)) for x in SAMPLE) / len(SAMPLE)


def test_all_four_maxima_of_a_polynomial_on_the_plane_are_listed():
    found = Likelihood.from_log("-(x^2+y-11)^2 - (x+y^2-7)^2", PLANE).supremum()
    assert len(found.maximizers) == 4
    for point in found.maximizers:
        assert abs(float(point["x"] ** 2 + point["y"] - 11)) < 1e-30


def test_growing_peaks_are_unbounded():
    found = Likelihood("exp(x) * sin(x)^2", POSITIVE).supremum()
    assert float(found.value) == mp.inf and not found.attained and "2*pi" in found.approach


def test_a_region_where_f_is_zero_is_not_called_empty():
    f = Likelihood.from_log("piecewise((-log(x), x >= 1), (-oo, otherwise)) - y/x", {"x": "[0, 3]", "y": "(0, 1)"})
    found = f.supremum("x < y^2")
    assert found.value == 0 and found.attained and f.at(found.maximizers[0]) == 0


def test_a_factor_that_collapses_to_zero_is_taken_as_zero():
    x, root = name("x"), sqrt(number(2))
    assert factor(Node("add", (Node("mul", (x, Node("pow", (root, number(2))))), scale(-2, x)))) == (0, [])


def test_an_exponential_score_without_a_zero_is_monotone():
    f = Likelihood.from_log("x + exp(x + y^2) - y^4", {"x": "(-oo, 0]", "y": "[0, 1/2]"})
    assert_certified(f.supremum().value, "exp(exp(1/4) - 1/16)")


@pytest.mark.parametrize("centre", [-2, 2])
def test_both_signs_of_a_leading_coefficient_are_followed_in_a_separate_group(centre):
    f = Likelihood.from_log(f"-(x*y - 1)^2 - (y - ({centre}))^4 - z^2", dict.fromkeys("xyz", "reals"))
    assert_supremum(f.supremum(), 1, [(f"1/({centre})", centre, 0)])


def test_a_false_root_of_a_radical_is_no_piece_of_a_likelihood_set():
    (piece,) = Likelihood.from_log("sin(sqrt(x) + x)", {"x": "[0, 4]"}).likelihood_set(support="1/2").pieces
    for end, angle in ((piece.lower, "pi/6"), (piece.upper, "5*pi/6")):
        assert_certified(end, f"((sqrt(1 + 4*{angle}) - 1)/2)**2")


def test_a_ridge_along_a_closed_side_stays_a_ridge():
    f = Likelihood.from_log("-x^2 - x*y^2", {"x": "[0, 1]", "y": "[-1, 1]"})
    (piece,) = f.likelihood_set(1, of="y").pieces
    assert piece.lower == -1 and piece.upper == 1 and not f.supremum().isolated


def test_a_plateau_on_a_closed_side_is_attained_in_an_open_region():
    space = {"x": "(0, 1)", "y": "(0, 1)", "z": "[0, 1]"}
    found = Likelihood.from_log("-z*(3 + sin(x*y + z) + cos(x + z*y))", space).supremum("x < y")
    assert found.attained and all(point["z"] == 0 and point["x"] < point["y"] for point in found.maximizers)


def test_a_profile_never_counts_a_boundary_point_that_the_region_does_not_reach():
    space = {"k": "{0, 1}", "x": "[-2, 2]", "y": "[-2, 2]"}
    f = Likelihood.from_log("-x^2 - y^2 + cos(x + 2*y)/2 + cos(x*y)/2 - k", space)
    with pytest.raises(Undecided, match="limit of its points"):  # the truth is {0}: at k = 1 the line only touches
        f.likelihood_set(1000, of="k", given="x^2 + y^2 < 2 and x + y >= 2*k")


def test_both_points_of_a_section_that_is_not_connected_are_listed():
    found = Likelihood.from_log("y", PLANE).supremum("x^2 >= 2 + y^3 + y and x^2 + y^3 + y <= 2")
    assert_supremum(found, 1, [("-sqrt(2)", 0), ("sqrt(2)", 0)])
