"""Checking the densities, tails and quantiles of scipy.stats."""

import math
import sys
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from exactev import distributions
from exactev.budget import DEFAULT_TIMEOUT
from exactev.errors import InvalidInput
from exactev.evidence import Value
from exactev.reading.names import did_you_mean, kind_of, listed
from exactev.testing.closeness import DEFAULT_RTOL, Tolerance
from exactev.testing.scipy_conventions import frozen_parameters, is_frozen
from exactev.testing.values import compare
from exactev.testing.verdicts import Diagnosis, Verdict, judging, severity

_FUNCTIONS = ("pdf", "logpdf", "pmf", "logpmf", "cdf", "logcdf", "sf", "logsf", "ppf", "isf")
_DOUBLE_DIGITS = 53 * math.log10(2)


def _as_given(label: str, number: Any) -> Any:
    """The very number that scipy had: a float is its binary value, and not its shortest decimal."""
    if np.ndim(number):
        raise InvalidInput(f"{label} is an array; check one distribution at a time")
    number = np.asarray(number).item()
    return Fraction(number) if isinstance(number, float) and math.isfinite(number) else number


def exact_twin(frozen: Any, timeout: float | None = DEFAULT_TIMEOUT) -> distributions.Distribution:
    if not is_frozen(frozen):
        raise InvalidInput(f"a frozen distribution is needed, such as scipy.stats.gamma(2.5), not {kind_of(frozen)}")
    family = distributions.named(frozen.dist.name)
    return family(**{key: _as_given(key, each) for key, each in frozen_parameters(frozen).items()}, timeout=timeout)


@judging
def _judged(label: str, claimed: float, truth: Value, tolerance: Tolerance) -> Verdict:
    if math.isinf(claimed) and (truth if claimed > 0 else -truth) > Fraction(sys.float_info.max):
        return Verdict(Diagnosis.CORRECT, f"{label} is beyond the doubles, as claimed", math.inf)
    verdict = compare(label, claimed, truth, tolerance)
    if abs(claimed) < sys.float_info.min and verdict and float(truth) == claimed:
        return replace(verdict, digits=max(verdict.digits or 0, _DOUBLE_DIGITS))  # no double is nearer
    return verdict


@judging
def check_scipy_function(
    frozen: Any,
    function: str,
    points: Any,
    *,
    rtol: Any = DEFAULT_RTOL,
    atol: Any = None,
    timeout: float | None = DEFAULT_TIMEOUT,
) -> Verdict:
    """Check a function of a frozen scipy distribution, such as "sf", at these points. The verdict is the worst one."""
    ours, tolerance = exact_twin(frozen, timeout), Tolerance(rtol, atol)
    if function not in _FUNCTIONS:
        raise InvalidInput(
            f"there is no function {function!r}; use {listed(_FUNCTIONS)}{did_you_mean(str(function), _FUNCTIONS)}"
        )
    try:
        doubles = np.asarray(points, dtype=float).ravel().tolist()
    except (TypeError, ValueError):
        raise InvalidInput("points must be a number or a list of numbers") from None
    if not doubles:
        raise InvalidInput("there are no points; give at least one")
    parts = {}
    for x in doubles:
        label, truth = f"{ours.family.name}.{function}({x!r})", getattr(ours, function)(_as_given("a point", x))
        parts[label] = _judged(label, float(getattr(frozen, function)(x)), truth, tolerance)
    worst = min(parts.values(), key=lambda each: (severity(each), each.digits or 0))
    failed = sum(not each for each in parts.values())
    count = f"{failed} of {len(parts)} points fail; at the worst, " if failed and len(parts) > 1 else ""
    return replace(worst, message=count + worst.message, parts=parts)
