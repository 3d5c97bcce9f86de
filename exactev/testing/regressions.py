"""Checking a regression of statsmodels or lifelines from the fitted object."""

from dataclasses import replace
from typing import Any

from exactev.budget import DEFAULT_TIMEOUT
from exactev.errors import InvalidInput
from exactev.models import Model
from exactev.reading.names import kind_of
from exactev.testing.closeness import DEFAULT_RTOL, Tolerance
from exactev.testing.fits import claimed_point, read_fit
from exactev.testing.fitted import Fit
from exactev.testing.mle import check_local_maximum, check_mle
from exactev.testing.standard_errors import check_standard_errors
from exactev.testing.values import check_log_likelihood, compare_log_likelihood
from exactev.testing.verdicts import Verdict, judging, severity


def _fit(fitted: Any, data: Any) -> Fit:
    if (fit := read_fit(fitted, data)) is None:
        raise InvalidInput(f"a result of statsmodels or a fitter of lifelines is needed, not {kind_of(fitted)}")
    return fit


def statsmodels_likelihood(result: Any, *, timeout: float | None = DEFAULT_TIMEOUT) -> Model:
    """The likelihood that a result of statsmodels maximised."""
    return _fit(result, None).likelihood(timeout)


def lifelines_likelihood(fitter: Any, data: Any = None, *, timeout: float | None = DEFAULT_TIMEOUT) -> Model:
    """The likelihood that a fitter of lifelines maximised. A regression needs the `data` that it was fitted to."""
    return _fit(fitter, data).likelihood(timeout)


@judging
def check_fit(
    fitted: Any,
    data: Any = None,
    *,
    local: bool = False,
    rtol: Any = DEFAULT_RTOL,
    atol: Any = None,
    max_loss: Any = None,
    timeout: float | None = DEFAULT_TIMEOUT,
) -> Verdict:
    """Check the estimates, the log-likelihood and the standard errors of a fit of statsmodels or lifelines.

    The estimates must be proved to be the MLE, or with `local` a local maximum. `parts` has the verdict on each.
    """
    fit, tolerance = _fit(fitted, data), Tolerance(rtol, atol)
    f = fit.likelihood(timeout)
    log_likelihood, _ = fit.log_likelihood(), fit.errors()  # what is refused is refused before any search

    @judging
    def check_height() -> Verdict:
        try:
            top = f.local_maximum(claimed_point(fitted, f))
        except InvalidInput:  # the estimates are no start
            top = f.local_maximum()
        return compare_log_likelihood(log_likelihood, top, tolerance, tolerance.most_loss(max_loss))

    check_estimates = check_local_maximum if local else check_mle
    limits = {"rtol": rtol, "atol": atol, "max_loss": max_loss}
    parts = {"estimates": check_estimates(f, fitted, **limits)}
    if parts["estimates"].digits is not None:  # else there is no maximum to hold the rest against
        if log_likelihood is not None:
            is_global = parts["estimates"] and not local
            parts["log-likelihood"] = check_log_likelihood(f, fitted, **limits) if is_global else check_height()
        parts["standard errors"] = check_standard_errors(f, fitted, rtol=rtol, atol=atol)
    worst = min(parts.values(), key=severity)
    message = "\n".join(
        f"{part}, {verdict}" for part, verdict in sorted(parts.items(), key=lambda p: p[1] is not worst)
    )
    digits = min((verdict.digits for verdict in parts.values() if verdict.digits is not None), default=None)
    return replace(parts["estimates"], kind=worst.kind, message=message, digits=digits, parts=parts)
