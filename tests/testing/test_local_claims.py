"""What the referee says when the global maximum is out of reach or does not exist; and standard errors."""

import math

import numpy as np
import pytest
from iminuit import Minuit
from scipy import optimize, stats

from exactev import InvalidInput, Likelihood, Undecided, models, testing
from exactev.testing import Diagnosis, check_local_maximum, check_mle, check_standard_errors

TWO_PEAKS = Likelihood("exp(-(x - 5)^2) + 2*exp(-(x + 5)^2)", {"x": "reals"})
DATA = [2.1, 3.4, 1.9, 5.2, 2.8, 4.4]


class Stubborn(Likelihood):
    """Its global search never ends in a proof. `searches` counts the attempts."""

    def supremum(self, hypothesis=None, *, given=None):
        self._searches = self.searches + 1
        raise Undecided("no proof")

    @property
    def searches(self):
        return getattr(self, "_searches", 0)


@pytest.fixture
def stubborn():
    return Stubborn("exp(-(x - 5)^2) + 2*exp(-(x + 5)^2)", {"x": "[-20, 20]"})


def test_a_better_point_refutes_without_the_long_search(stubborn):
    verdict = check_mle(stubborn, -4)
    assert verdict.kind is Diagnosis.NOT_MAXIMUM and verdict.loss == pytest.approx(1)
    assert float(verdict.better["x"]) == pytest.approx(-5)
    assert stubborn.searches == 1
    assert check_mle(stubborn, 21).kind is Diagnosis.OUTSIDE_SPACE


def test_a_lesser_peak_is_refuted_by_a_higher_one(stubborn):
    verdict = check_mle(stubborn, 5.00001)
    assert verdict.kind is Diagnosis.LOCAL_MAXIMUM and verdict.loss == pytest.approx(math.log(2))
    assert "not the maximum, but a local maximum to 5.6 digits" in verdict.message


def test_a_local_proof_does_not_pass_for_an_mle(stubborn):
    with pytest.raises(Undecided, match="local maximum to 5.6 digits, global undecided"):
        testing.assert_mle(stubborn, -5.00001)
    testing.assert_local_maximum(stubborn, -5.00001)


def test_a_log_likelihood_below_a_point_is_refuted(stubborn):
    assert testing.check_log_likelihood(stubborn, 0.5).kind is Diagnosis.NOT_MAXIMUM
    verdict = testing.check_log_likelihood(stubborn, math.log(2))
    assert verdict.kind is Diagnosis.UNDECIDED and verdict.digits > 15


def test_a_local_maximum_of_an_unbounded_likelihood():
    f = Likelihood.from_log("x^3 - 3*x", {"x": "reals"})
    verdict = check_mle(f, -1.000002)
    assert verdict.kind is Diagnosis.NO_MLE
    assert "no MLE exists, but this is a local maximum to 5.6 digits" in verdict.message
    assert "local maximum" not in check_mle(f, -3).message


def test_scipy_s_three_parameter_fit_is_a_local_maximum():
    data = np.round(3 + stats.weibull_min.ppf(np.arange(0.5, 15) / 15, 2.5), 2)
    verdict = testing.check_scipy_fit(stats.weibull_min, data, stats.weibull_min.fit(data, 2, loc=3, scale=1))
    assert verdict.kind is Diagnosis.NO_MLE and "but this is a local maximum" in verdict.message


@pytest.mark.parametrize(
    ("claim", "kind"),
    [(5, "correct"), (-5.0001, "correct"), (5.01, "imprecise"), (math.nan, "outside the space")],
)
def test_claimed_local_maxima(claim, kind):
    assert check_local_maximum(TWO_PEAKS, claim).kind == kind


def test_a_local_maximum_on_an_edge_and_in_a_hypothesis():
    assert check_local_maximum(TWO_PEAKS, 4, "x <= 4")
    assert check_local_maximum(TWO_PEAKS, 5, "x <= 4").kind is Diagnosis.OUTSIDE_SPACE
    assert check_local_maximum(Likelihood("Piecewise((t^(-3), t >= 1/3), (0, True))", {"t": "(0, oo)"}), 1 / 3)


@pytest.mark.parametrize("formula", ["x^2 - y^2 - x^4", "x^3 - y^2 - x^4"])
def test_a_saddle_or_an_inflection_is_no_local_maximum(formula):
    assert not check_local_maximum(Likelihood.from_log(formula, {"x": "reals", "y": "reals"}), (0, 0))


def test_standard_errors():
    f, sigma = models.normal(DATA), np.std(DATA)
    errors = sigma / math.sqrt(6), sigma / math.sqrt(12)
    testing.assert_standard_errors(f, errors, rtol=1e-14)
    testing.assert_standard_errors(f, {"sigma": errors[1]})
    verdict = check_standard_errors(f, (stats.sem(DATA), errors[1]))
    assert verdict.kind is Diagnosis.IMPRECISE and "standard error of mu" in verdict.message
    with pytest.raises(InvalidInput, match="the claim gives tau"):
        check_standard_errors(f, {"tau": 1})
    assert check_standard_errors(models.binomial(0, 5), 0.1).kind is Diagnosis.UNDEFINED


def test_standard_errors_at_a_chosen_peak():
    f = Likelihood("exp(-2*(x - 9)^2) + 2*exp(-(x + 9)^2/2)", {"x": "reals"})
    assert check_standard_errors(f, 1) and not check_standard_errors(f, 0.5)
    assert check_standard_errors(f, 0.5, near=9)


def test_the_errors_of_minuit_and_of_curve_fit():
    fit = Minuit(lambda m, s: -stats.norm.logpdf(DATA, m, s).sum(), m=np.mean(DATA), s=np.std(DATA))
    assert not check_standard_errors(models.normal(DATA), fit.hesse(), rtol=1e-2)  # errordef is 1 until it is set
    fit.errordef = 0.5
    assert check_standard_errors(models.normal(DATA), fit.hesse(), rtol=1e-2)
    x = np.arange(6.0)
    best, covariance = optimize.curve_fit(lambda x, a, b: a * np.exp(b * x), x, DATA)
    f = models.curve("a*exp(b*x)", DATA, {"x": x}, {"a": "reals", "b": "reals"})
    claimed = dict(zip("ab", np.sqrt(np.diag(covariance)), strict=True))
    assert check_standard_errors(f, claimed, information="gauss-newton")
    assert not check_standard_errors(f, claimed)


def test_errors_are_not_held_against_another_peak_when_the_climb_fails():
    class Slow(Likelihood):
        def local_maximum(self, near=None, hypothesis=None):
            raise Undecided("no proof within the timeout")

    f = Slow("max(exp(-(x - 5)^2), 2*exp(-4*(x + 5)^2))", {"x": "reals"})
    assert check_standard_errors(f, math.sqrt(1 / 2), near=5).kind is Diagnosis.UNDECIDED
    assert check_standard_errors(f, math.sqrt(1 / 8), near=-5)
