"""Checking a claim that is one number."""

from dataclasses import replace
from typing import Any

from exactev.common.arguments import as_value
from exactev.errors import Undecided
from exactev.evidence import Likelihood, Supremum, Value
from exactev.evidence.local_maximum import LocalMaximum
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
from exactev.testing.points import point_text
from exactev.testing.searching import Search
from exactev.testing.verdicts import Diagnosis, Verdict, judging, miss


def compare(quantity: str, claimed: Any, truth: Value, tolerance: Tolerance) -> Verdict:
    claim = read_claim(claimed)
    digits = agreeing_digits(claim, truth)
    kind = Diagnosis.CORRECT if claim is not None and tolerance.allows(claim, truth) else miss(digits)
    message = f"{quantity} is {shown(truth)}; the claim {shown(claim)} has {digits_text(digits)} ({tolerance})"
    return Verdict(kind, message, digits)


def _compare_logarithms(quantity: str, claimed: Any, truth: Value, tolerance: Tolerance, most: Value) -> Verdict:
    """An error in a logarithm is a factor in the likelihood, however large the logarithm: it may be at most `most`."""
    verdict, claim = compare(quantity, claimed, truth, tolerance), read_claim(claimed)
    if not verdict or claim is None or Tolerance(0, most).allows(claim, truth) or is_rounding(claim, truth):
        return verdict
    message = f"{verdict.message}, but is off by {size_of(claim - truth):.3g}, and max_loss allows {shown(most)}"
    return replace(verdict, kind=Diagnosis.IMPRECISE, message=message)


@judging
def check_value(claimed: Any, value: Any, *, rtol: Any = DEFAULT_RTOL, atol: Any = None) -> Verdict:
    """Check a number against any `Value`."""
    return compare("the value", claimed, as_value(value), Tolerance(rtol, atol))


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
    return compare("the weight", claimed, f.weight(h1, h2, given=given), Tolerance(rtol, atol))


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
    """Check a maximised log-likelihood: a number, or a library's result as for `check_mle`."""
    claim, tolerance = claimed_log_likelihood(claimed), Tolerance(rtol, atol)
    most = tolerance.most_loss(max_loss)
    search = Search(f, searched_region(f, claimed, hypothesis, given))
    if (best := search.at_once(located=False)) is None:
        peak = search.peak(briefly=True)
        if (refuted := _beaten(search, read_claim(claim), most)) is not None:
            return refuted
        try:
            best = search.in_full(located=False)
        except Undecided as reason:
            if (refuted := _beaten(search, read_claim(claim), most)) is not None:
                return refuted
            if (peak := reason.local or peak) is None:
                raise
            local = compare_log_likelihood(claim, peak, tolerance, most)
            return Verdict(Diagnosis.UNDECIDED, f"global undecided: {local.message}; {reason}", local.digits)
    verdict = compare_log_likelihood(claim, best, tolerance, most)
    return no_mle(best) if not verdict and is_infinite(best.value) else verdict


def compare_log_likelihood(claimed: Any, top: Supremum | LocalMaximum, tolerance: Tolerance, most: Value) -> Verdict:
    quantity = "the maximised log-likelihood" if isinstance(top, Supremum) else "the log-likelihood at a local maximum"
    return _compare_logarithms(quantity, claimed, top.value.log(), tolerance, most)


def _beaten(search: Search, claim: Value | None, most: Value) -> Verdict | None:
    if claim is None:
        return Verdict(Diagnosis.WRONG, "the claimed log-likelihood is nan", 0.0)
    if (higher := search.higher_than(claim + most)) is None or is_rounding(claim, higher[1]):
        return None
    message = f"the log-likelihood is {shown(higher[1])} at {point_text(higher[0])}; the claim is {shown(claim)}"
    return Verdict(Diagnosis.NOT_MAXIMUM, message, None, size_of(higher[1] - claim), higher[0])
