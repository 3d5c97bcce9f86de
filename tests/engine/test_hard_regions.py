"""Several parameters, at scales and edges that defeat floats. The values are model-labelled, derived beside each."""

import math

import pytest

from exactev import Likelihood

PLANE = {"x": "(-oo, oo)", "y": "(-oo, oo)"}


def _point(answer):
    (point,) = answer.maximizers
    return [float(value) for value in point.values()]


def test_a_fit_with_one_count_a_trillion_times_another():
    # Two groups and two parameters: each fitted probability is its own proportion.
    groups = [("x + y", 3 * 10**12, 10**12), ("x - 2y", 2, 5)]
    terms = [f"{ones}*log(1 - exp(-exp({line}))) - {zeros}*exp({line})" for line, ones, zeros in groups]
    first, second = (math.log(math.log(1 + ones / zeros)) for _, ones, zeros in groups)
    y = (first - second) / 3
    assert _point(Likelihood.from_log(" + ".join(terms), PLANE).supremum()) == pytest.approx([first - y, y], abs=1e-13)


@pytest.mark.parametrize(("height", "summit"), [("(1 + 1e-9)", [13 / 4, 2 / 3]), ("(1 - 1e-9)", [-3, 1])])
def test_a_peak_narrower_than_floats_wins_only_if_it_is_higher(height, summit):
    f = Likelihood(f"exp(-4(x + 3)^2 - 4(y - 1)^2) + {height}*exp(-((x - 13/4)/1e-17)^2 - ((y - 2/3)/1e-17)^2)", PLANE)
    assert _point(f.supremum()) == pytest.approx(summit, abs=1e-12)


def test_branching_at_a_limit_of_the_real_problem():
    # For each n the best x tends to min(n, 5/2) from below: n = 2 gives 2 - 2/25, and n = 3 gives 5/2 - 32/25.
    f = Likelihood.from_log("x - 2(n - 11/5)^2", {"n": "integers", "x": "[0, 5/2]"})
    answer = f.supremum("x < n")
    assert (float(answer.value.log()), answer.attained) == (pytest.approx(48 / 25), False)


def test_a_summit_on_a_whole_number_that_is_left_out_is_approached():
    f = Likelihood("exp(-(x - y)^2 - (y - 2)^2) + exp(-2(x - y)^2 - 3(y - 2)^2)", {"x": "[0, 3]", "y": "[0, 3]"})
    answer = f.supremum("not (y in integers)")
    assert (float(answer.value), answer.attained) == (pytest.approx(2), False)
