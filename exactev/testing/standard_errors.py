"""Checking claimed standard errors."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from flint import fmpq, fmpq_mat

from exactev.budget import answering
from exactev.errors import InvalidInput, Undecided
from exactev.evidence import Likelihood, Supremum, Value
from exactev.evidence.local_maximum import LocalMaximum
from exactev.formula import algebra
from exactev.formula.derivative import derivative
from exactev.formula.graph import ZERO, Node, name
from exactev.formula.rewrite import substitute
from exactev.reading.names import listed
from exactev.testing.closeness import DEFAULT_RTOL, Tolerance, is_infinite
from exactev.testing.fits import claimed_errors, claimed_point, is_minuit, read_fit, searched_region
from exactev.testing.fitted import Fit
from exactev.testing.mle import no_mle, read_point
from exactev.testing.points import ClaimedPoint, Comparison
from exactev.testing.searching import Search
from exactev.testing.values import compare
from exactev.testing.verdicts import Diagnosis, Verdict, judging


@judging
def check_standard_errors(
    f: Likelihood,
    claimed: Any,
    hypothesis: Any = None,
    *,
    given: Any = None,
    near: Any = None,
    information: str = "observed",
    rtol: Any = DEFAULT_RTOL,
    atol: Any = None,
) -> Verdict:
    """Check standard errors: {name: number}, numbers in the order of the space, or those of a library's result.

    They are those at the local maximum by `near`, or by the result's own estimates; or else at the MLE.
    `information` is "observed", or for `models.curve` "gauss-newton". A result is judged by its library's convention.
    """
    tolerance, fit = Tolerance(rtol, atol), read_fit(claimed)
    if not (is_observed := information == "observed") and information != "gauss-newton":
        raise InvalidInput(f'information is "observed" or "gauss-newton", not {information!r}')
    if fit is not None and not is_observed:
        raise InvalidInput("a library's result says which information it used; leave out information=")
    fit = fit and fit.suited_to(f)
    errors = claimed_errors(claimed, f) if fit is None else fit.errors()
    search, start = Search(f, searched_region(f, claimed, hypothesis, given)), near if near is not None else claimed
    if near is not None or fit is not None or is_minuit(claimed):
        if (claim := read_point(search, claimed_point(start, f), tolerance, None)) is None:
            return Verdict(
                Diagnosis.OUTSIDE_SPACE, "the estimates are not finite, so they have no standard errors", 0.0
            )
        top = _by(search, claim)
    else:
        top = _best(search)
    if isinstance(top, Supremum) and not top.attained:
        return no_mle(top)
    if fit is not None:
        return compare_errors(errors, library_errors(fit, f, top, list(errors)), tolerance)
    return compare_errors(errors, top.standard_errors if is_observed else top.gauss_newton_errors, tolerance)


def _by(search: Search, claim: ClaimedPoint) -> Supremum | LocalMaximum:
    """Where the climb fails, the best maximum stands in only if the claim is at it, or is no start."""
    if (peak := search.peak(claim.point)) is not None:
        return peak
    reason, top, height = search.reason, _best(search), claim.log_height
    if height is None or is_infinite(height) or (isinstance(top, Supremum) and not top.attained):
        return top
    if not Comparison(claim, top).is_at:
        raise Undecided(reason)
    return top


def _best(search: Search) -> Supremum | LocalMaximum:
    """The MLE if it comes at once and is alone, else the best local maximum: a mixture has only those."""
    best = search.at_once()
    if best is not None and best.attained and best.isolated and len(best.maximizers) == 1:
        return best
    if (found := search.peak() or best) is None:
        raise Undecided(search.reason)
    return found


def compare_errors(claims: Mapping[str, Any], truths: Mapping[str, Value], tolerance: Tolerance) -> Verdict:
    """The verdict on the worst of them."""
    if not claims or not claims.keys() <= truths.keys():
        raise InvalidInput(f"the claim gives {listed(claims) or 'nothing'}, but the errors are of {listed(truths)}")
    verdicts = [compare(f"the standard error of {x}", claims[x], truths[x], tolerance) for x in claims]
    worst = min(verdicts, key=lambda verdict: (bool(verdict), verdict.digits))
    return replace(worst, message=f"{worst.message}, the worst of {len(claims)}") if len(claims) > 1 else worst


def library_errors(fit: Fit, f: Likelihood, top: Supremum | LocalMaximum, labels: list[str]) -> dict[str, Value]:
    """The true errors of the library's own parameters. At a stationary point the delta method is exact."""
    point = {x: value.node for x, value in (top.point if isinstance(top, LocalMaximum) else top.maximizers[0]).items()}
    theirs = _in_terms_of(f, fit)
    with answering(f.timeout):
        meanings = {label: fit.meaning(label) for label in labels}
        if not all(meaning.names <= theirs.keys() for meaning in meanings.values()):
            raise InvalidInput(
                "the fit has a parameter that the likelihood holds fixed, so its errors are of another model"
            )
        if fit.covariance is not None:
            covariance = fit.covariance({x: substitute(each, point) for x, each in theirs.items()})
            variances = {label: covariance(label, label) for label in labels}
        else:
            variances = {label: _variance(substitute(each, theirs), top, point) for label, each in meanings.items()}
        return {label: Value(algebra.sqrt(each), timeout=f.timeout) for label, each in variances.items()}


def _variance(quantity: Node, top: Supremum | LocalMaximum, point: dict[str, Node]) -> Node:
    slopes = {x: substitute(derivative(quantity, x), point) for x in sorted(quantity.names)}
    return algebra.add(*[algebra.mul(slopes[a], slopes[b], top.covariance[a, b].node) for a in slopes for b in slopes])


def _in_terms_of(f: Likelihood, fit: Fit) -> dict[str, Node]:
    """The fit's parameters as sums of the likelihood's."""
    coding = fit.coding_for(f)
    keys = list(dict.fromkeys(key for x in f.names for key in coding[x]))
    matrix = fmpq_mat([[fmpq(*coding[x].get(key, 0).as_integer_ratio()) for key in keys] for x in f.names])
    if len(keys) != len(f.names) or not matrix.det():
        raise InvalidInput("the fit's coefficients are not determined by the likelihood's, so they have no errors")
    rows = zip(keys, matrix.inv().tolist(), strict=True)
    return {key: algebra.linear_combination(ZERO, zip(row, map(name, f.names), strict=True)) for key, row in rows}
