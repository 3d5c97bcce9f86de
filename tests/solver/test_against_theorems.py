"""Cases built against the theorem that a rule rests on. An answer may be undecided, but not wrong."""

import pytest

from exactev import Likelihood, Undecided


@pytest.mark.parametrize("angle", ["2*pi*abs(x)", "pi*sqrt(x)"])
def test_peaks_that_lie_only_on_whole_numbers_are_left_out_with_them(angle):
    f = Likelihood(f"x*piecewise((1, cos({angle}) >= 1), (0, otherwise))", {"x": "(0, oo)"})
    assert f.supremum().value.decimal() == "oo"
    with pytest.raises(Undecided, match="avoids whole numbers") as caught:
        f.supremum("x not in integers")
    assert caught.value.bounds[0] == 0  # the true supremum


@pytest.mark.parametrize("hypothesis", ["x > 1e9*(1+y)", "x >= 1e9*(2+y)"])
def test_a_ridge_is_not_lost_when_a_box_shrinks_out_of_the_region(hypothesis):
    # No term is positive, and both are zero all along y = 0.
    f = Likelihood.from_log("-y^2*(1+exp(-x)) - tanh(y)^2*(2-tanh(x))", {"x": "[0, oo)", "y": "[-1, 1]"}, timeout=30)
    with pytest.raises(Undecided, match="flat along a line") as caught:
        f.supremum(hypothesis)
    assert caught.value.bounds == (1, 1)


@pytest.mark.parametrize("formula", ["exp(-({}))", "max(exp(-({})), exp(-x^2-y^2))"])
def test_a_parameter_that_does_not_matter_beside_many_kinks_needs_no_limit(formula):
    distances = "+".join(f"abs(x-{knot})" for knot in range(1, 11))
    top = Likelihood(formula.format(distances), {"x": "[11, 12]", "y": "reals"}).supremum()
    assert top.value.log() == -55
    assert (top.attained, top.isolated) == (True, False)


def test_a_branch_that_cannot_be_read_over_the_reals_leaves_the_other_routes():
    f = Likelihood("max(binomial(5, n)*y, exp(-y^2))", {"n": "0..5", "y": "[0, 1]"})
    assert f.supremum().value == 10
