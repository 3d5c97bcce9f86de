"""Claims as plain numbers: what passes, and the diagnosis of what does not."""

import math
import pickle
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

from exactev import InvalidInput, Likelihood, Undecided, Value, models, testing
from exactev.testing import Diagnosis, check_likelihood_set, check_mle, correct_digits

COIN = Likelihood("p^9*(1-p)^8", {"p": "[0, 1]"})
COIN_SET = (0.29240968669579, 0.75749529271515)
NEAR, FAR = 6.788591442906856, 12.32538138238699


def normal(mean, sd=1):
    return Likelihood.from_log(f"-(mu - ({mean}))^2/(2*({sd})^2)", {"mu": "reals"})


@pytest.mark.parametrize(
    ("claimed", "value", "digits"),
    [
        (1.001, 1, 3),
        (-1.001, -1, 3),
        (1e-7, 0, 7),
        (0, 1e-30, 0),
        (-1, 1, 0),
        (math.nan, 1, 0),
        (math.inf, 1, 0),
        (1e308, math.inf, 0),
        (math.inf, math.inf, math.inf),
        (0.5, Fraction(1, 2), math.inf),
        ("1 + 10^(-500)", 1, 500),
        (Decimal("1.00001e1468"), "10^1468", 5),
        (np.float32(1.01), Value(1), 2),
        (np.array([1.01]), 1, 2),
    ],
)
def test_correct_digits(claimed, value, digits):
    assert correct_digits(claimed, value) == pytest.approx(digits)


@pytest.mark.parametrize("claim", [{"p": 9 / 17}, {"p": 0.52941}, 0.52941, [0.52941], np.array([0.52941]), "9/17"])
def test_a_correct_mle_passes(claim):
    testing.assert_mle(COIN, claim)


@pytest.mark.parametrize(
    ("claim", "kind"),
    [
        (0.5293, Diagnosis.IMPRECISE),
        (0.6, Diagnosis.IMPRECISE),
        (0, Diagnosis.WRONG),
        (1.01, Diagnosis.OUTSIDE_SPACE),
        (math.nan, Diagnosis.OUTSIDE_SPACE),
        (math.inf, Diagnosis.OUTSIDE_SPACE),
    ],
)
def test_a_failure_gives_its_kind_and_the_truth(claim, kind):
    with pytest.raises(AssertionError, match=f"^{kind}: the MLE is p = 0.529411764706") as failure:
        testing.assert_mle(COIN, {"p": claim})
    assert pickle.loads(pickle.dumps(failure.value)).kind is kind


def test_the_tolerance_is_exact_at_its_edge():
    assert check_mle(normal(1), "1.0001")
    assert not check_mle(normal(1), "1.00010000000000000000000001")
    assert check_mle(normal(1), 1.05, rtol=0.1)
    assert check_mle(normal(1), 1.05, atol=0.1)


def test_zero_has_an_absolute_tolerance_and_a_small_number_has_not():
    assert check_mle(normal(0), 2e-5)
    assert not check_mle(normal(0), 2e-3)
    assert not check_mle(normal(0), 2e-5, atol=1e-9)
    assert check_mle(normal("1e-17"), 0.0)
    assert not check_mle(normal(0, "1e-9"), 2e-5)
    assert not check_mle(Likelihood("r*exp(-10^9*r)", {"r": "[0, oo)"}), 1.01e-9)
    assert not testing.check_value(1e-12, "1e-30")


def test_both_distance_and_loss_count():
    narrow = check_mle(normal(10**6), 10**6 + 50)
    assert (narrow.kind, narrow.loss) == (Diagnosis.IMPRECISE, 1250)
    assert check_mle(normal(10**6), 10**6 + 50, max_loss=1250)
    flat = check_mle(normal(1, 10**9), 1.5)
    assert flat.kind is Diagnosis.IMPRECISE
    assert flat.loss == pytest.approx(1.25e-19, abs=0)
    assert check_mle(COIN, "9/17 + 10^(-20)").loss == pytest.approx(17**3 / 144 * 1e-40, rel=1e-9, abs=0)


def test_any_of_several_maximizers_passes(case):
    assert all(check_mle(case("two_pieces"), side * math.sqrt(99)) for side in (-1, 1))
    assert check_mle(case("two_pieces"), 0).kind is Diagnosis.WRONG  # a stationary point, but a minimum


def test_any_point_of_a_plateau_or_ridge_passes(case):
    median = Likelihood.from_log("-abs(m - 1) - abs(m - 3)", {"m": "reals"})
    assert all(check_mle(median, claim) for claim in (1, 1.3, 2.9, 3.0001))
    assert not check_mle(median, 3.01)
    assert check_mle(case("flat_ridge_product"), {"p": 0.7, "q": 3 / 7})
    assert not check_mle(case("flat_ridge_product"), {"p": 0.7, "q": 0.44})


@pytest.mark.parametrize(("claim", "rtol", "passes"), [(1.7, 0.16, True), (1.65, 0.16, False), (1.9998, 1e-4, True)])
def test_the_tolerance_beside_a_plateau_is_a_share_of_the_truth(claim, rtol, passes):
    assert bool(check_mle(Likelihood("Min(1, x/2)", {"x": "[0, 30]"}), claim, rtol=rtol)) == passes


def test_a_lesser_peak_is_named_even_if_it_is_nearly_as_high():
    f = Likelihood("exp(-(x - 5)^2) + (1 + 10^(-12))*exp(-(x + 5)^2)", {"x": "reals"})
    assert check_mle(f, -5)
    assert check_mle(f, 5).kind is Diagnosis.LOCAL_MAXIMUM
    assert check_mle(Likelihood("x^2", {"x": "[-1, 2]"}), -1).kind is Diagnosis.LOCAL_MAXIMUM


@pytest.mark.parametrize("space", ["0..oo", "integers", "{0, 1, 2, 3, 4, 5}"])
def test_a_whole_number_on_a_slope_is_no_peak(space):
    f = Likelihood("exp(-(n - 3)^2)", {"n": space})
    assert [check_mle(f, n).kind for n in (3, 4, 3.5)] == ["correct", "imprecise", "outside the space"]


def test_edges_forgive_only_rounding():
    edge = Likelihood("(1-p)^5", {"p": "[0, 1]"})
    assert check_mle(edge, 1e-9)
    assert check_mle(edge, -1e-9).kind is Diagnosis.OUTSIDE_SPACE
    uniform = Likelihood("Piecewise((t^(-3), t >= 1/3), (0, True))", {"t": "(0, oo)"})
    assert check_mle(uniform, 1 / 3)  # the float is below 1/3
    assert check_mle(uniform, 0.33333).loss == math.inf
    assert not check_mle(uniform, 0.33333)


def test_floats_need_not_satisfy_an_equation():
    f = Likelihood("p*q^2", {"p": "[0, 1]", "q": "[0, 1]"}, where="p + q = 1")
    assert check_mle(f, (0.333333, 0.666666))
    assert check_mle(f, (0.4, 0.7)).kind is Diagnosis.OUTSIDE_SPACE


def test_a_restricted_fit():
    assert check_mle(COIN, 0.4, "p <= 0.4")
    assert check_mle(COIN, 9 / 17, "p <= 0.4").kind is Diagnosis.OUTSIDE_SPACE
    assert check_mle(COIN, 0.4, given="p < 0.4").kind is Diagnosis.NO_MLE


def test_a_table():
    f = Likelihood.from_table({"a": 1, "b": "1/2"})
    assert [check_mle(f, label).kind for label in "abc"] == ["correct", "wrong", "outside the space"]


def test_a_weibull_fit_whose_one_failure_is_last(case):
    f = case("weibull_no_mle")
    with pytest.raises(AssertionError, match="no MLE exists: the likelihood is unbounded"):
        testing.assert_mle(f, {"k": 3e16, "s": 13760})
    assert testing.check_log_likelihood(f, 27.4).kind is Diagnosis.NO_MLE


def test_a_logistic_fit_on_separated_data(case):
    with pytest.raises(AssertionError, match="no MLE exists: .* only approaches its supremum, 0, as"):
        testing.assert_mle(case("logistic_complete_separation"), {"a": 0, "b": 25.6})


def test_weights_statistics_and_log_likelihoods():
    testing.assert_weight(COIN, 91.4705, "p > 0.2")
    testing.assert_weight(COIN, 0, "p = 0", "p > 0")
    testing.assert_weight(COIN, math.inf, "p > 0")
    with pytest.raises(AssertionError, match="imprecise: the weight is 91.4704805171"):
        testing.assert_weight(COIN, 91.5, "p > 0.2")
    top = 9 * math.log(9 / 17) + 8 * math.log(8 / 17)
    testing.assert_log_likelihood(COIN, top, rtol=1e-14)
    testing.assert_lr_statistic(COIN, 2 * (top - 17 * math.log(0.5)), "p = 1/2", rtol=1e-12)
    testing.assert_lr_statistic(COIN, 1e-13, "p > 1/2")
    assert not testing.check_log_likelihood(COIN, -top)
    assert not testing.check_lr_statistic(COIN, top - 17 * math.log(0.5), "p = 1/2")


def test_an_overflow_is_not_the_weight(case):
    assert testing.check_weight(case("huge_binomial"), math.inf, "p > 1/2").kind is Diagnosis.WRONG
    assert testing.check_weight(case("huge_binomial"), "1.20442e1468", "p > 1/2")


def test_undecided_and_undefined_never_pass():
    hurried = Likelihood("p^9*(1-p)^8", {"p": "[0, 1]"}, timeout=1e-9)
    for claim in (
        lambda: testing.assert_mle(hurried, 9 / 17),
        lambda: testing.assert_weight(hurried, 91.4705, "p > 0.2"),
        lambda: testing.assert_likelihood_set(hurried, [COIN_SET], 8),
    ):
        with pytest.raises(AssertionError, match="^undecided") as failure:
            claim()
        assert isinstance(failure.value, Undecided)
    assert testing.check_weight(Likelihood("exp(x^2)", {"x": "reals"}), 1, "x > 0").kind is Diagnosis.UNDEFINED


@pytest.mark.parametrize("claim", [[COIN_SET], COIN_SET, np.array([COIN_SET]), [("0.29241", Fraction(7575, 10000))]])
def test_a_correct_interval_passes(claim):
    testing.assert_likelihood_set(COIN, claim, 8)


@pytest.mark.parametrize(
    ("claim", "kind", "words"),
    [
        ([(NEAR, FAR), (-FAR, -NEAR)], Diagnosis.CORRECT, ""),
        ([(NEAR, FAR)], Diagnosis.MISSING_PIECE, "leaves out [-12.3253813824, -6.78859144291]"),
        ([(-FAR, FAR)], Diagnosis.MISSING_PIECE, "bridges a gap"),
        ([], Diagnosis.MISSING_PIECE, "leaves out"),
        ([(NEAR, FAR), (20, 30)], Diagnosis.MISSING_PIECE, "leaves out"),
        ([(-FAR, -NEAR), (0, 1), (NEAR, FAR)], Diagnosis.EXTRA_PIECE, "3 pieces"),
        ([(-FAR, -NEAR), (NEAR, 12.33)], Diagnosis.IMPRECISE, "3.4 correct digits"),
        ([(-FAR, -NEAR), (FAR, NEAR)], Diagnosis.WRONG, "no interval"),
        ([(-FAR, -NEAR), (NEAR, FAR), (math.nan, 1)], Diagnosis.WRONG, "no interval"),
    ],
)
def test_cauchy_data_at_minus_ten_and_ten(case, claim, kind, words):
    verdict = check_likelihood_set(case("two_pieces"), claim, 8)
    assert (verdict.kind, words in verdict.message) == (kind, True)


def test_interval_ends_at_the_edge_at_infinity_and_far_from_zero():
    edge = Likelihood("1 - p", {"p": "[0, 1]"})
    assert check_likelihood_set(edge, (0, 0.875), 8)
    assert check_likelihood_set(edge, (-0.1, 0.875), 8).kind is Diagnosis.OUTSIDE_SPACE
    rising = Likelihood("x/(1 + x)", {"x": "(0, oo)"})
    assert check_likelihood_set(rising, (1 / 7, math.inf), 8)
    assert not check_likelihood_set(rising, (1 / 7, 1e300), 8)
    assert check_likelihood_set(normal(10**6), (10**6 - 2, 10**6 + 2), support=2)
    assert not check_likelihood_set(normal(10**6), (10**6 - 50, 10**6 + 50), support=2)


def test_the_budworm_interval_of_r_has_four_right_digits(case):
    f, printed = case("budworm_slope"), [(0.8228708, 1.3390581)]
    verdict = check_likelihood_set(f, printed, confidence=0.95, of="b", rtol=1e-6)
    assert (verdict.kind, math.floor(verdict.digits)) == (Diagnosis.IMPRECISE, 4)
    assert "[0.822854515698, 1.33903877926]" in verdict.message


@pytest.mark.parametrize(
    ("check", "words"),
    [
        (lambda: check_mle(COIN, {"q": 0.5}), "gives q, but the parameters are p"),
        (lambda: check_mle(COIN, (0.5, 0.5)), "has 2 numbers"),
        (lambda: check_mle(COIN, None), "not a real number"),
        (lambda: check_mle(COIN, 0.5, rtol=-1), "rtol must be finite"),
        (lambda: check_mle(COIN, 0.5, atol=math.inf), "atol must be finite"),
        (lambda: check_mle(COIN, 0.5, max_loss=math.nan), "max_loss must be finite"),
        (lambda: check_likelihood_set(COIN, [(0.1, 0.2, 0.3)], 8), "list of pairs"),
        (lambda: check_likelihood_set(COIN, 0.3, 8), "list of pairs"),
        (lambda: check_likelihood_set(COIN * normal(0), [(0, 1)], 8), "of='p'"),
    ],
)
def test_a_malformed_check_is_an_error_and_no_verdict(check, words):
    with pytest.raises(InvalidInput, match=words):
        check()


@pytest.mark.parametrize("width", ["1e-50", "1e-400"])
def test_a_tiny_truth_that_comes_from_cancellation_is_not_zero(width):
    truth = Likelihood("exp(-x^2)", {"x": "reals"}).necessity(f"|x| < {width}")  # 1 - exp(-width^2)
    assert not testing.check_value(-5e-5, truth)
    assert correct_digits(0, truth) == 0
    assert testing.check_value(f"({width})^2", truth, rtol=1e-12)


def test_a_truth_that_may_be_zero_gives_no_allowance():
    truth = Value("1 - exp(-exp(-100000))")
    assert testing.check_value(5e-5, truth).kind in (Diagnosis.UNDECIDED, Diagnosis.WRONG)
    assert testing.check_value(0.0, truth)
    assert testing.check_value(5e-5, truth, atol=1e-4)


def test_the_nearest_double_is_right():
    tail = Value("erfc(40/sqrt(2))/2")
    assert all(testing.check_value(claim, tail) for claim in (0.0, np.float64(0), Decimal("0.0")))
    assert not any(testing.check_value(claim, tail) for claim in (5e-324, "0"))
    assert testing.check_value(1e-323, "1.1e-323") and not testing.check_value(1e-323, "1.3e-323")
    assert testing.check_value(math.pi, "pi", rtol=0)
    assert not testing.check_value(math.nextafter(math.pi, 4), "pi", rtol=0)
    assert not testing.check_value("3.141592653589793", "pi", rtol=0)
    assert check_mle(normal("10^(-400)", "10^(-410)"), 0.0)


def test_a_logarithm_is_judged_by_its_absolute_error_too():
    n = 10**6
    f, truth = models.normal(n=n, mean=0, sd=1), -n / 2 * (math.log(2 * math.pi * (n - 1) / n) + 1)
    assert testing.check_log_likelihood(f, truth + 0.005)
    verdict = testing.check_log_likelihood(f, truth + 100)
    assert verdict.kind is Diagnosis.IMPRECISE and "off by 100" in verdict.message
    assert testing.check_log_likelihood(f, truth + 100, max_loss=101)
    assert testing.check_lr_statistic(normal(1000), 1e6 + 0.015, "mu = 0")
    assert not testing.check_lr_statistic(normal(1000), 1e6 + 50, "mu = 0")
    assert testing.check_lr_statistic(normal("10^10/3"), 1e20 / 9, "mu = 0")  # no double is nearer


def test_breaking_an_equation_does_not_escape_max_loss():
    data = [999999, 1000001, 1000000]
    f, sigma = models.two_normals(data, data), math.sqrt(2 / 3)
    assert not check_mle(f, {"mu1": 1000050, "mu2": 999950, "sigma": sigma}, "mu1 = mu2")
    assert check_mle(f, {"mu1": 1000000.001, "mu2": 999999.999, "sigma": sigma}, "mu1 = mu2")
    # What it gains by leaving y = 0 is just what it loses in x.
    tilted = Likelihood.from_log("-(x - 10^6)^2 + 100*y", {"x": "reals", "y": "reals"}, where="y = 10^6")
    assert not check_mle(tilted, {"x": 10**6 + 50, "y": 10**6 + 25})
