"""Checking what numeric libraries claim. Each `check_` gives a `Verdict`; its `assert_` twin raises on a failure."""

from exactev.testing.closeness import correct_digits
from exactev.testing.intervals import check_likelihood_set
from exactev.testing.libraries import check_scipy_fit, scipy_likelihood
from exactev.testing.mle import check_local_maximum, check_mle
from exactev.testing.regressions import check_fit, lifelines_likelihood, statsmodels_likelihood
from exactev.testing.scipy_functions import check_scipy_function
from exactev.testing.standard_errors import check_standard_errors
from exactev.testing.values import check_log_likelihood, check_lr_statistic, check_value, check_weight, lr_statistic
from exactev.testing.verdicts import ClaimFailed, ClaimUndecided, Diagnosis, Verdict, asserting

assert_fit = asserting(check_fit)
assert_likelihood_set = asserting(check_likelihood_set)
assert_local_maximum = asserting(check_local_maximum)
assert_log_likelihood = asserting(check_log_likelihood)
assert_lr_statistic = asserting(check_lr_statistic)
assert_mle = asserting(check_mle)
assert_scipy_fit = asserting(check_scipy_fit)
assert_scipy_function = asserting(check_scipy_function)
assert_standard_errors = asserting(check_standard_errors)
assert_value = asserting(check_value)
assert_weight = asserting(check_weight)

__all__ = [
    "ClaimFailed",
    "ClaimUndecided",
    "Diagnosis",
    "Verdict",
    "assert_fit",
    "assert_likelihood_set",
    "assert_local_maximum",
    "assert_log_likelihood",
    "assert_lr_statistic",
    "assert_mle",
    "assert_scipy_fit",
    "assert_scipy_function",
    "assert_standard_errors",
    "assert_value",
    "assert_weight",
    "check_fit",
    "check_likelihood_set",
    "check_local_maximum",
    "check_log_likelihood",
    "check_lr_statistic",
    "check_mle",
    "check_scipy_fit",
    "check_scipy_function",
    "check_standard_errors",
    "check_value",
    "check_weight",
    "correct_digits",
    "lifelines_likelihood",
    "lr_statistic",
    "scipy_likelihood",
    "statsmodels_likelihood",
]
