"""Checking a claim that is one number."""

from typing import Any

from exactev.common.arguments import as_value
from exactev.evidence import Likelihood, Value
from exactev.testing.closeness import (
    DEFAULT_RTOL,
    Tolerance,
    correct_digits,
    digits_text,
    is_infinite,
    read_claim,
    shown,
)
from exactev.testing.fits import claimed_log_likelihood
from exactev.testing.mle import no_mle
from exactev.testing.verdicts import Diagnosis, Verdict, judging, miss


def _compare(quantity: str, claimed: Any, truth: Value, tolerance: Tolerance) -> Verdict:
    claim = read_claim(claimed)
    digits = 0.0 if claim is None else correct_digits(claim, truth)
    kind = Diagnosis.CORRECT if claim is not None and tolerance.allows(claim, truth) else miss(digits)
    message = f"{quantity} is {shown(truth)}; the claim {shown(claim)} has {digits_text(digits)} ({tolerance})"
    return Verdict(kind, message, digits)


@judging
def check_value(claimed: Any, value: Any, *, rtol: Any = DEFAULT_RTOL, atol: Any = None) -> Verdict:
    """Check a number against any `Value`."""
    return _compare("the value", claimed, as_value(value), Tolerance(rtol, atol))


@judging
def check_weight(
    f: Likelihood,
    claimed: Any,
    h1: Any,
    h2: Any = None,
    *,
    given: Any = None,
    rtol: Any = DEFAULT_RTOL,
    atol: Any = None,
) -> Verdict:
    """Check W = sup f on h1 / sup f on h2."""
    return _compare("the weight", claimed, f.weight(h1, h2, given=given), Tolerance(rtol, atol))


def lr_statistic(f: Likelihood, null: Any, *, given: Any = None) -> Value:
    """Wilks's statistic, 2 log (sup f / sup f on the null hypothesis)."""
    return -2 * f.likeliness(null, given=given).log()


@judging
def check_lr_statistic(
    f: Likelihood, claimed: Any, null: Any, *, given: Any = None, rtol: Any = DEFAULT_RTOL, atol: Any = None
) -> Verdict:
    """Check the likelihood-ratio statistic, 2 log (sup f / sup f on the null hypothesis)."""
    truth = lr_statistic(f, null, given=given)
    return _compare("the likelihood-ratio statistic", claimed, truth, Tolerance(rtol, atol))


@judging
def check_log_likelihood(
    f: Likelihood,
    claimed: Any,
    hypothesis: Any = None,
    *,
    given: Any = None,
    rtol: Any = DEFAULT_RTOL,
    atol: Any = None,
) -> Verdict:
    """Check a maximised log-likelihood: a number, or a result of statsmodels, iminuit or `scipy.stats.fit`."""
    best = f.supremum(hypothesis, given=given)
    claim, tolerance = claimed_log_likelihood(claimed), Tolerance(rtol, atol)
    verdict = _compare("the maximised log-likelihood", claim, best.value.log(), tolerance)
    return no_mle(best) if not verdict and is_infinite(best.value) else verdict
