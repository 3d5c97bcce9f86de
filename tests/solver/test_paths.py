"""Likelihoods that are unbounded along a path, and near misses that are not."""

import math
import re

import mpmath
import pytest

from exactev import Likelihood, models
from exactev.budget import answering
from exactev.formula.algebra import NoValue
from exactev.formula.graph import TRUE, name
from exactev.formula.resolve import Resolver
from exactev.proof.goals import Problem
from exactev.reading.inputs import read_formula
from exactev.solver.paths.anchors import TIME
from exactev.solver.paths.growth import Eventually, diverges
from exactev.solver.terminal.paths import path_to_infinity

POSITIVE, BELOW = "(0, oo)", "(-oo, 1)"
Z = "((x-m)/s)"
WEIBULL = f"log(k) + (k-1)*log({Z}) - {Z}^k - log(s)"
STUDENT = f"loggamma((k+1)/2) - loggamma(k/2) - log(k)/2 - (k+1)/2*log(1+{Z}^2/k) - log(s)"
LOGNORMAL = f"-log(k) - log({Z}) - log({Z})^2/(2*k^2) - log(s)"
POWER_TAILS = f"log(k) - loggamma(1/k) - abs({Z})^k - log(s)"
MIXTURE = f"log(exp(-{Z}^2)/s + exp(-(x-k)^2))"
PARETO = "-(1+1/k)*log(1+k*x/s) - log(s)"


def sample(count):
    """Distinct values from 1 to 9."""
    return [1, *[f"{1 + 8 * (row / count) ** 2:.9f}" for row in range(1, count - 1)], 9]


def fit(density, count=20, where=None, **space):
    space = {"k": POSITIVE, "m": "reals", "s": POSITIVE} | space
    space = {x: span for x, span in space.items() if re.search(rf"\b{x}\b", density)}
    return models.iid(density, {"x": sample(count)}, space, log=True, where=where)


def goal(f):
    return Problem(f.formula, f.frame.space, f.frame.variables)


UNBOUNDED = [
    (WEIBULL, {"m": BELOW}),
    (STUDENT, {}),
    (STUDENT, {"m": "(1.5, 2)"}),  # no extreme or middle row is in reach
    (LOGNORMAL, {"m": BELOW}),
    (POWER_TAILS, {}),
    (MIXTURE, {}),
    (PARETO, {"k": "reals", "where": "s + 9*k > 0"}),
    (f"log(k) - (k+1)*log({Z}) - log(s)", {"where": "m + s <= 1"}),
    (f"log(k) - log({Z}^2+1)/2 - (k*asinh({Z}))^2/2 - log(s)", {}),
    (f"k*cos({Z}) - log(besseli(0, k)) - log(s)", {}),
]


@pytest.mark.parametrize(("density", "space"), UNBOUNDED)
def test_the_likelihood_grows_along_the_path_that_is_reported(density, space):
    """By mpmath, apart from the series that proved it."""
    top = fit(density, 9, **space).supremum()
    assert math.isinf(float(top.value)) and not top.attained
    end, held = top.approach.split(", with ")
    variable, target, *way = end.replace(" -> ", " ").split()
    scope = {**vars(mpmath), "abs": abs}

    def value(text, **point):
        return eval(re.sub(r"\b(\d+(\.\d+)?)", r"mpf('\1')", text).replace("^", "**"), scope, point)

    def height(far):
        point = {variable: far if target == "oo" else value(target) + (1 if way[-1] == "above" else -1) / far}
        point |= {x: value(text, **point) for x, text in (part.split(" = ") for part in held.split(", "))}
        return mpmath.fsum(value(density, x=mpmath.mpf(x), **point) for x in sample(9))

    with mpmath.workdps(400):
        near, far = (200, 800) if target == "oo" else (10**100, 10**200)
        assert height(mpmath.mpf(far)) > height(mpmath.mpf(near)) + 50


@pytest.mark.parametrize("density", [STUDENT, POWER_TAILS, MIXTURE])
def test_many_rows_are_taken_together(density):
    assert math.isinf(float(fit(density, 2000).supremum().value))


def test_a_spike_is_found_in_a_regression_and_in_a_sum_written_out():
    space = {"k": POSITIVE, "m": "reals", "s": POSITIVE}
    data = {"x": sample(12), "y": [row**3 % 13 for row in range(12)]}
    regression = models.iid(STUDENT.replace("x-m", "x-m-b*y"), data, space | {"b": "reals"}, log=True)
    written = Likelihood.from_log("+".join(f"({STUDENT})".replace("x", str(x)) for x in (1, 2, 4, 7, 11)), space)
    assert [f.supremum().proof.rule for f in (regression, written)] == ["divergent path"] * 2


def test_the_simplest_path_is_reported():
    assert fit(WEIBULL, m=BELOW).supremum().approach == "m -> 1 from below, with k = 1/2, s = 1"


def test_the_time_takes_no_name_of_a_parameter():
    density = LOGNORMAL.replace("k", "t")
    assert fit(density, m=BELOW, t=POSITIVE).supremum().approach.startswith("t' -> oo, with ")


@pytest.mark.parametrize(
    ("density", "space"),
    [
        (WEIBULL, {"m": BELOW, "k": "[1, 5]"}),
        (WEIBULL, {"m": "(-oo, 0.999999999999999)", "k": "[1/2, 5]"}),
        (STUDENT, {"k": "[1/19, 9]"}),  # one spike gains just what the other rows lose
        (MIXTURE, {"s": "[1/10^30, oo)"}),
        (PARETO, {"k": "[-1, oo)", "where": "s + 9*k > 0"}),
        (f"-log({Z}^2+1) - log(s)", {}),
    ],
)
def test_a_bounded_near_miss_has_no_path(density, space):
    f = fit(density, **space)
    with answering():
        assert path_to_infinity(goal(f)) is None


def is_proved(f, **path):
    """Without the screen, which spares the proof most false paths."""
    along = Resolver(Eventually(), {"t": name(TIME)})
    with answering():
        path = {x: along.value(read_formula(text, ["t"]).node) for x, text in path.items()}
        try:
            return diverges(f.formula, f.frame.space, path)
        except NoValue:
            return False


@pytest.mark.parametrize("count", [20, 200])
def test_the_proof_counts_every_row(count):
    """The spike gains log t, and each other row loses k log t."""
    f = fit(STUDENT, count)
    assert is_proved(f, k=f"1/{count}", m="9", s="1/t")
    assert not is_proved(f, k=f"1/{count - 1}", m="9", s="1/t")
    assert not is_proved(f, k=f"1/{count}", m="9 + 1/10^40", s="1/t")


def test_tied_rows_gain_together_and_near_ties_do_not():
    def student(*spikes):
        space = {"k": POSITIVE, "m": "reals", "s": POSITIVE}
        return models.iid(STUDENT, {"x": [*spikes, *range(3, 33)]}, space, log=True)

    assert is_proved(student(2, 2, 2), k="1/10 - 1/10^30", m="2", s="1/t")
    assert not is_proved(student(2, 2, 2), k="1/10", m="2", s="1/t")
    assert not is_proved(student(2, 2, f"2.{1:030}"), k="1/11", m="2", s="1/t")


def test_the_proof_needs_the_region_and_a_value_in_every_row():
    path = {"k": "1/2", "m": "1 - 1/t", "s": "1"}
    assert is_proved(fit(WEIBULL, m=BELOW), **path)
    assert not is_proved(fit(WEIBULL, m=BELOW, where="m < 1 - 1/10^50"), **path)
    assert not is_proved(fit(WEIBULL, m=BELOW, k="integers", where="k > 0"), **path)
    f = Likelihood.from_log("-log(1-m)/2 + s", {"m": BELOW, "s": "[0, 1]"})
    assert is_proved(f, m="1 - 1/t", s="1") and not is_proved(f, m="1 - 1/t", s="1 + 1/t")
    with answering():
        loose = goal(fit(WEIBULL, m=BELOW))
        anywhere = Resolver(Eventually(), {"t": name(TIME)})
        late = {x: anywhere.value(read_formula(text, ["t"]).node) for x, text in (path | {"m": "9 - 1/t"}).items()}
        with pytest.raises(NoValue):
            diverges(loose.formula, TRUE, late)


def test_a_path_is_sought_where_a_finished_search_leaves_an_unbounded_face():
    space = {"x": "[0, 1)", "y": "[0, 1]", "z": "(1/3, 5/6)"}
    f = Likelihood("(9*y^2/16 + abs(y + 11/20) + 1/3)/y^2 * beta(3*y/5, z)", space, where="z/x <= 5/2")
    odds_ratios = "z*(1 - y)/(y*(1 - z)) > 39/25 or z*(1 - x)/(x*(1 - z)) < 2"
    assert float(f.supremum(odds_ratios).value) == float("inf")
