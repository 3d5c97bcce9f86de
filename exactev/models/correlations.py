"""The correlation of normal pairs."""

from typing import Any

from flint import fmpq

from exactev.errors import InvalidInput
from exactev.formula.graph import Node, number
from exactev.models.model import PROFILE, Model, build, formula, ready
from exactev.models.numbers import read_count, read_numbers, read_single
from exactev.models.sample import Sample

_SPACE = {"rho": "(-1, 1)"}


def _pairs(x: Any, y: Any, counts: Any, summaries: dict[str, Any]) -> Sample | None:
    """None if the summaries are given instead."""
    given = [value is not None for value in summaries.values()]
    if x is y is counts is None and all(given):
        return None
    if x is None or y is None or any(given):
        raise InvalidInput(f"give either x and y, or all of the summaries {', '.join(f'{key}=' for key in summaries)}")
    return Sample.of(counts, x=read_numbers("x", x), y=read_numbers("y", y))


@ready
def correlation(
    x: Any = None, y: Any = None, *, counts: Any = None, n: Any = None, r: Any = None, **options: Any
) -> Model:
    """Normal pairs, with both means and both variances profiled out."""
    pairs = _pairs(x, y, counts, {"n": n, "r": r})
    if pairs is None:
        given = read_single("r", r)
        given.require(given.at_least(-1) & given.at_most(1), "it must lie between -1 and 1")
        size, variances, observed = read_count("n", n, 2), fmpq(1), number(given[0])
    else:
        size, variances = pairs.size, _variance(pairs, "x") * _variance(pairs, "y")
        observed = _correlation(pairs.scatter("x", "y") / size, variances)
    # For a given rho each variance is best at its sample value times (1 - rho r)/(1 - rho^2).
    likelihood = formula(
        "exp(-n*log(2*pi) - n - n/2*log(v)) * (1 - rho^2)^(n/2) * (1 - r*rho)^(-n)", n=size, v=variances, r=observed
    )
    return build(likelihood, _SPACE, options, kind=PROFILE)


def _variance(pairs: Sample, key: str) -> fmpq:
    if not (scatter := pairs.scatter(key, key)):
        raise InvalidInput(
            f"every value of {pairs[key].cells.name} is the same, so there is no correlation to estimate"
        )
    return scatter / pairs.size


def _correlation(covariance: fmpq, variances: fmpq) -> Node:
    return formula("c/v * sqrt(v)", c=covariance, v=variances)


@ready
def standard_correlation(
    x: Any = None, y: Any = None, *, counts: Any = None, n: Any = None, u: Any = None, v: Any = None, **options: Any
) -> Model:
    """Seidenfeld's normal pairs with means 0 and variances 1; u sums x^2 + y^2, and v sums x*y."""
    pairs = _pairs(x, y, counts, {"n": n, "u": u, "v": v})
    if pairs is None:
        size, squares, products = read_count("n", n, 1), read_single("u", u), read_single("v", v)[0]
        total = squares.require(squares.at_least(2 * abs(products)), "it must be at least 2*abs(v)")[0]
    else:
        size, total, products = pairs.size, pairs.sum("x", "x") + pairs.sum("y", "y"), pairs.sum("x", "y")
    likelihood = formula(
        "exp(-n*log(2*pi) - n/2*log(1 - rho^2) - (u - 2*v*rho)/(2*(1 - rho^2)))", n=size, u=total, v=products
    )
    return build(likelihood, _SPACE, options)
