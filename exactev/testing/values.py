"""Checking a claim that is one number."""

from dataclasses import replace
from typing import Any

from exactev.common.arguments import as_value
from exactev.evidence import Likelihood, Value
from exactev.testing.closeness import (
    DEFAULT_RTOL,
    Tolerance,
    agreeing_digits,
    digits_text,
    is_infinite,
    is_rounding,
    read_claim,
    shown,
    size_of,
)
from exactev.testing.fits import claimed_log_likelihood, searched_region
from exactev.testing.mle import no_mle
from exactev.testing.verdicts import Diagnosis, Verdict, judging, miss


def _compare(quantity: str, claimed: Any, truth: Value, tolerance: Tolerance) -> Verdict:
    claim = read_claim(claimed)
    digits = agreeing_digits(claim, truth)
    kind = Diagnosis.CORRECT if claim is not None and tolerance.allows(claim, truth) else miss(digits)
    message = f"{quantity} is {shown(truth)}; the claim {shown(claim)} has {digits_text(digits)} ({tolerance})"
    return Verdict(kind, message, digits)


def _compare_logarithms(quantity: str, claimed: Any, truth: Value, tolerance: Tolerance, most: Value) -> Verdict:
    """An error in a logarithm is a factor in the likelihood, however large the logarithm: it may be at most `most`."""
    verdict, claim = _compare(quantity, claimed, truth, tolerance), read_claim(claimed)
    if not verdict or claim is None or Tolerance(0, most).allows(claim, truth) or is_rounding(claim, truth):
        return verdict
    message = f"{verdict.message}, but is off by {size_of(claim - truth):.3g}, and max_loss allows {shown(most)}"
    return replace(verdict, kind=Diagnosis.IMPRECISE, message=message)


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
    f: Likelihood,
    claimed: Any,
    null: Any,
    *,
    given: Any = None,
    rtol: Any = DEFAULT_RTOL,
    atol: Any = None,
    max_loss: Any = None,
) -> Verdict:
    """Check the likelihood-ratio statistic, 2 log (sup f / sup f on the null hypothesis)."""
    truth, tolerance = lr_statistic(f, null, given=given), Tolerance(rtol, atol)
    most = 2 * tolerance.most_loss(max_loss)
    return _compare_logarithms("the likelihood-ratio statistic", claimed, truth, tolerance, most)


@judging
def check_log_likelihood(
    f: Likelihood,
    claimed: Any,
    hypothesis: Any = None,
    *,
    given: Any = None,
    rtol: Any = DEFAULT_RTOL,
    atol: Any = None,
    max_loss: Any = None,
) -> Verdict:
    """Check a maximised log-likelihood: a number, or a result of statsmodels, iminuit or `scipy.stats.fit`."""
    claim, tolerance = claimed_log_likelihood(claimed), Tolerance(rtol, atol)
    most = tolerance.most_loss(max_loss)
    best = f.supremum(searched_region(f, claimed, hypothesis, given))
    verdict = _compare_logarithms("the maximised log-likelihood", claim, best.value.log(), tolerance, most)
    return no_mle(best) if not verdict and is_infinite(best.value) else verdict
