"""Checking a claimed maximum-likelihood estimate, or a claimed local maximum."""

import math
from contextlib import suppress
from dataclasses import replace
from itertools import product
from typing import Any

from exactev.errors import Undecided
from exactev.evidence import Likelihood, Supremum, Value
from exactev.evidence.local_maximum import LocalMaximum
from exactev.testing.closeness import DEFAULT_RTOL, Tolerance, floored, is_infinite, read_claim, shown, size_of
from exactev.testing.fits import claimed_point, searched_region
from exactev.testing.points import ClaimedPoint, Comparison, condition_text, point_text
from exactev.testing.searching import Search
from exactev.testing.verdicts import Diagnosis, Verdict, judging


@judging
def check_mle(
    f: Likelihood,
    claimed: Any,
    hypothesis: Any = None,
    *,
    given: Any = None,
    rtol: Any = DEFAULT_RTOL,
    atol: Any = None,
    max_loss: Any = None,
    distribution: Any = None,
) -> Verdict:
    """Check an MLE: each coordinate is near one true maximizer, and it loses at most `max_loss` of log-likelihood.

    `claimed` is {name: number}, numbers in the order of the space, a frozen scipy distribution, the fit tuple of
    `distribution`, or a result of statsmodels, lifelines, iminuit or `scipy.stats.fit`. `hypothesis` restricts the fit.
    """
    tolerance = Tolerance(rtol, atol)
    if f.labels is not None:
        return _check_label(f.supremum(hypothesis, given=given), claimed)
    numbers = claimed_point(claimed, f, distribution)
    search = Search(f, searched_region(f, claimed, hypothesis, given))
    claim, best = read_point(search, numbers, tolerance, max_loss), search.at_once()
    if best is not None and not best.attained:
        return no_mle(best, search, claim)
    if claim is None:
        truth = "" if best is None else f"the MLE is {point_text(best.maximizers[0])}; "
        return Verdict(Diagnosis.OUTSIDE_SPACE, truth + _not_finite(numbers), 0.0)
    return _before_a_proof(search, claim) if best is None else _against_supremum(search, claim, best)


@judging
def check_local_maximum(
    f: Likelihood,
    claimed: Any,
    hypothesis: Any = None,
    *,
    given: Any = None,
    rtol: Any = DEFAULT_RTOL,
    atol: Any = None,
    max_loss: Any = None,
    distribution: Any = None,
) -> Verdict:
    """Check a claim as `check_mle` does, but against the strict local maximum that climbing from it reaches."""
    numbers = claimed_point(claimed, f, distribution)
    search = Search(f, searched_region(f, claimed, hypothesis, given))
    if (claim := read_point(search, numbers, Tolerance(rtol, atol), max_loss)) is None:
        return Verdict(Diagnosis.OUTSIDE_SPACE, _not_finite(numbers), 0.0)
    if (own := _own_peak(search, claim)) is not None:
        return own.verdict()
    if claim.log_height is None:
        return Verdict(Diagnosis.OUTSIDE_SPACE, _outside(claim))
    raise Undecided(search.reason)


def read_point(search: Search, numbers: dict[str, Any], tolerance: Tolerance, max_loss: Any) -> ClaimedPoint | None:
    """None unless it is finite."""
    most_loss, claims = tolerance.most_loss(max_loss), {x: read_claim(number) for x, number in numbers.items()}
    point = {x: claim for x, claim in claims.items() if claim is not None and not is_infinite(claim)}
    return ClaimedPoint(search.f, search.region, point, tolerance, most_loss) if len(point) == len(claims) else None


def _not_finite(numbers: dict[str, Any]) -> str:
    return f"the claim {point_text({x: read_claim(number) for x, number in numbers.items()})} is not finite"


def _outside(claim: ClaimedPoint) -> str:
    return f"the claim {point_text(claim.point)} does not satisfy {condition_text(claim)}"


def _own_peak(search: Search, claim: ClaimedPoint, *, briefly: bool = False) -> Comparison | None:
    """A claim that rounding put over an edge is no start, so it is held against the best peak found."""
    is_start = claim.log_height is not None and not is_infinite(claim.log_height)
    peak = search.peak(claim.point if is_start else None, briefly=briefly)
    return None if peak is None else Comparison(claim, peak)


def _local_text(own: Comparison) -> str:
    return f"local maximum to {'all' if own.digits == math.inf else floored(own.digits)} digits"


def _before_a_proof(search: Search, claim: ClaimedPoint) -> Verdict:
    if claim.is_clearly_outside():
        return Verdict(Diagnosis.OUTSIDE_SPACE, _outside(claim))
    own = _own_peak(search, claim)
    if (refuted := _refuted(search, claim, own)) is not None:
        return refuted
    search.peak(briefly=own is not None)
    if (refuted := _refuted(search, claim, own)) is not None:
        return refuted
    try:
        best = search.in_full()
    except Undecided as reason:
        if (refuted := _refuted(search, claim, own)) is not None:
            return refuted
        if own is None or not own.is_at:
            raise Undecided(f"{reason}; {_outside(claim)}" if claim.log_height is None else str(reason)) from None
        message = f"{_local_text(own)}, global undecided: {own.verdict().message}; {reason}"
        return Verdict(Diagnosis.UNDECIDED, message, own.digits)
    return _against_supremum(search, claim, best) if best.attained else no_mle(best, search, claim)


def _refuted(search: Search, claim: ClaimedPoint, own: Comparison | None) -> Verdict | None:
    """A point that is higher by more than max_loss refutes the claim, wherever the MLE is."""
    peak = own if own is not None and own.is_at else None
    height = claim.log_height if peak is None else peak.top.value.log()
    if height is None or is_infinite(height):  # it may yet be a maximizer, rounded over an edge
        return None
    if (higher := search.higher_than(height + claim.most_loss)) is None:
        return None
    better, gain = higher[0], size_of(higher[1] - height)
    message = f"the log-likelihood is {shown(higher[1])} at {point_text(better)}, which is {gain:.3g} higher than "
    message += f"at the claim {point_text(claim.point)}"
    if peak is None:
        return Verdict(Diagnosis.NOT_MAXIMUM, message, None, gain, better)
    message = f"not the maximum, but a {_local_text(peak)}: {message}"
    return Verdict(Diagnosis.LOCAL_MAXIMUM, message, None, gain, better)


def _against_supremum(search: Search, claim: ClaimedPoint, best: Supremum) -> Verdict:
    comparison = Comparison(claim, best)
    verdict = comparison.verdict()
    if verdict or comparison.loss is None or is_infinite(comparison.loss):
        return verdict
    if (peak := search.peak(claim.point, briefly=True)) is None:
        return verdict
    # A lesser peak explains the claim if it lies at most a quarter of the way to the MLE.
    to_peak, to_truth = comparison.distances(peak.point), comparison.distances(comparison.truth)
    farthest = max(to_truth.values())
    reach = {x: max(to_truth[x], min(size_of(claim.point[x]), farthest), farthest / 100) / 4 for x in to_truth}
    with suppress(Undecided):
        if all(to_peak[x] < reach[x] for x in reach) and peak.value < best.value and not _is_on_a_slope(claim, peak):
            message = f"{verdict.message}; it is by a lesser peak, at {point_text(peak.point)}"
            return replace(verdict, kind=Diagnosis.LOCAL_MAXIMUM, message=message)
    return verdict


def _is_on_a_slope(claim: ClaimedPoint, peak: LocalMaximum) -> bool:
    """Each point of a finite set is a local maximum, so it is held against the whole numbers beside it."""
    for x, step in product(peak.point, (-1, 1)):
        between, beside = (claim.log_at({**peak.point, x: peak.point[x] + Value(step) / each}) for each in (2, 1))
        if between is None and beside is not None and beside > peak.value.log():
            return True
    return False


def no_mle(best: Supremum, search: Search | None = None, claim: ClaimedPoint | None = None) -> Verdict:
    """With a claim, it also says whether that is a local maximum."""
    if is_infinite(best.value):
        message = f"the likelihood is unbounded, as {best.approach}"
    elif best.approach is None:
        return Verdict(Diagnosis.NO_MLE, "no point of the space is in the hypothesis")
    else:
        message = f"the log-likelihood only approaches its supremum, {shown(best.value.log())}, as {best.approach}"
    with suppress(Undecided):
        if search and claim and (own := _own_peak(search, claim, briefly=True)) and own.is_at:
            message += f"; so no MLE exists, but this is a {_local_text(own)}"
            return Verdict(Diagnosis.NO_MLE, message, own.digits)
    return Verdict(Diagnosis.NO_MLE, message)


def _check_label(best: Supremum, claimed: Any) -> Verdict:
    kind = Diagnosis.CORRECT if claimed in best.maximizers else Diagnosis.WRONG
    kind = kind if claimed in (best.frame.labels or ()) else Diagnosis.OUTSIDE_SPACE
    return Verdict(kind, f"the likeliest labels are {best.maximizers}; the claim is {claimed!r}")
