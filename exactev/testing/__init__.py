"""Checking what numeric libraries claim. Each `check_` gives a `Verdict`; its `assert_` twin raises on a failure."""

from exactev.testing.closeness import correct_digits
from exactev.testing.intervals import check_likelihood_set
from exactev.testing.libraries import check_scipy_fit, scipy_likelihood, statsmodels_likelihood
from exactev.testing.mle import check_mle
from exactev.testing.values import check_log_likelihood, check_lr_statistic, check_value, check_weight, lr_statistic
from exactev.testing.verdicts import ClaimFailed, ClaimUndecided, Diagnosis, Verdict, asserting

assert_likelihood_set = asserting(check_likelihood_set)
assert_log_likelihood = asserting(check_log_likelihood)
assert_lr_statistic = asserting(check_lr_statistic)
assert_mle = asserting(check_mle)
assert_scipy_fit = asserting(check_scipy_fit)
assert_value = asserting(check_value)
assert_weight = asserting(check_weight)

__all__ = [
    "ClaimFailed",
    "ClaimUndecided",
    "Diagnosis",
    "Verdict",
    "assert_likelihood_set",
    "assert_log_likelihood",
    "assert_lr_statistic",
    "assert_mle",
    "assert_scipy_fit",
    "assert_value",
    "assert_weight",
    "check_likelihood_set",
    "check_log_likelihood",
    "check_lr_statistic",
    "check_mle",
    "check_scipy_fit",
    "check_value",
    "check_weight",
    "correct_digits",
    "lr_statistic",
    "scipy_likelihood",
    "statsmodels_likelihood",
]
