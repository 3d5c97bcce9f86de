"""Collecting terms, the signs that hold in every row, and the series of a total."""

import pytest
from flint import fmpq

from exactev.analysis.curvature import is_concave
from exactev.asymptotics import limit, settled_sign
from exactev.budget import answering
from exactev.constants import compare, enclose, sign
from exactev.formula.algebra import log, total
from exactev.formula.graph import INFINITY, ZERO, column, name, number
from exactev.formula.rewrite import replace, substitute
from exactev.formula.rows import unroll
from exactev.formula.signs import ANY, NEGATIVE, NON_NEGATIVE, NON_POSITIVE, POSITIVE
from exactev.formula.sums import collected, summed
from exactev.region.totals import coefficient_signs
from tests.solver.goals import smooth

SPACE = {"a": "(0, oo)", "b": "(0, oo)", "x": "(0, oo)"}
FEW = [fmpq(1, 10), 1, 2, 5]
MANY = [fmpq(k * k, 70) for k in range(1, 41)]


def in_rows(text, rows=FEW):
    """With a column for x."""
    return replace(smooth(text, SPACE).objective, {name("x"): column(map(fmpq, rows))})


def summed_over(text, rows=FEW):
    return total(in_rows(text, rows), len(rows))


def cell_of(**space):
    return smooth("0", space).cell


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("(b - 1)*log(x/a) - (x/a)^b", 3),
        ("(x - a*exp(-b*x))^2", 3),
        ("log(a*b + a*x) + sqrt(x/a^2 + b/a^2)", 3),
        ("exp(x - a) + a*log(1 + x*a)", 2),
    ],
)
def test_collected_terms_add_up_to_the_formula(text, count):
    formula, point = summed_over(text), {"a": number(fmpq(3, 7)), "b": number(fmpq(5, 2))}
    terms = collected(formula, "a", True)
    assert len(terms) == count
    assert not any("a" in part.names or part.rows for part in terms.values())
    assert enclose(substitute(summed(terms), point)).overlaps(enclose(substitute(formula, point)))


def test_a_root_of_a_square_is_not_opened_for_a_variable_of_either_sign():
    assert name("a") not in collected(smooth("(a^2*b)^(1/2)", SPACE).objective, "a", False)


@pytest.mark.parametrize(
    ("span", "signs"), [("(-oo, 1/10)", POSITIVE), ("(-oo, 1/10]", NON_NEGATIVE), ("(3, 4)", ANY), ("(5, 6)", NEGATIVE)]
)
def test_a_line_in_a_column_has_the_signs_of_its_extreme_rows(span, signs):
    assert cell_of(a=span).signs(in_rows("x - a")) == signs


def test_a_curve_in_a_column_is_not_judged_by_its_extreme_rows():
    assert cell_of(a="(5/2, 3)").signs(in_rows("x^2 - a*x + 1")) == ANY


@pytest.mark.parametrize(
    ("text", "signs"),
    [("erfc(a*x) - erfc(a*x + b)", POSITIVE), ("(1 + a*x)^(-1/2) - 1", NEGATIVE), ("cos(a) - cos(a + b)", ANY)],
)
def test_a_difference_has_the_sign_of_a_monotone_function(text, signs):
    assert cell_of(a="(0, oo)", b="(0, oo)").signs(in_rows(text)) == signs


@pytest.mark.parametrize(("cdf", "is_seen"), [("erf({})", True), ("-exp(-exp({}))", True), ("atan({})", False)])
def test_only_a_log_concave_density_gives_a_concave_probability(cdf, is_seen):
    probability = smooth(f"{cdf.format('a')} - ({cdf.format('b')})", {"a": "reals", "b": "reals"}, "b < a")
    assert is_concave(log(probability.objective), probability.cell.signs) == is_seen


@pytest.mark.parametrize(
    ("text", "signs"), [("(x - a*b)^2", POSITIVE), ("-(exp(a*x) - 1)^2*b^2", NON_POSITIVE), ("x - a*b", ANY)]
)
def test_a_total_is_zero_only_where_all_its_rows_are(text, signs):
    with answering():
        assert coefficient_signs(summed_over(text), cell_of(a="reals", b="reals")) == signs


@pytest.mark.parametrize("end", [ZERO, INFINITY])
@pytest.mark.parametrize(
    "text",
    ["a*log(1 + x/a) - 7", "x/(x + a) - 1/(1 + a)", "exp(-a*x) - 1/40", "(exp(a*x) - 1)^2 - a^2", "(x - 3)/(a + x)"],
)
def test_one_series_for_all_rows_agrees_with_one_for_each(text, end):
    formula, side = summed_over(text, MANY), 1 if end == ZERO else -1
    assert compare(limit(formula, "a", end, side), limit(unroll(formula), "a", end, side)) == 0
    found, edge = settled_sign(formula, "a", end, side)
    assert {sign(substitute(formula, {"a": number(edge / fmpq(3) ** (side * k))})) for k in range(4)} == {found}
