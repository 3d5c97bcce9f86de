"""A radius beyond which a polynomial log-likelihood is proved low, however its terms cancel in interval arithmetic."""

from itertools import product

import numpy as np

from exactev.arithmetic.intervals import Intervals
from exactev.arithmetic.rationals import from_float
from exactev.errors import Unable
from exactev.formula.algebra import add, mul, power, scale, subtract, terms_of
from exactev.formula.forms import as_polynomial
from exactev.formula.graph import Node, name, number
from exactev.formula.programs import Program
from exactev.formula.rational import coefficients
from exactev.formula.rewrite import substitute

_MOST_GRID_BOXES = 1024
_MOST_NAMES = 14  # the grid doubles with each name
_RADII = 4.0 ** np.arange(1, 16)


def coercivity_radius(objective: Node, box: dict[str, tuple[float, float]], incumbent: float) -> float | None:
    """log f is below the incumbent wherever an unbounded parameter is at least this large. None if that is not shown.

    Where x is the largest of them, put x = 1/t or -1/t and the others v/t with |v| <= 1. The polynomial part is then
    P(t, v) / t^d, and the rest has a bound of its own, so it is enough that P + t^d (rest - incumbent) is negative.
    """
    names = list(box)
    unbounded = [variable for variable in names if not np.isfinite(box[variable]).all()]
    polynomial = add(*[term for term in terms_of(objective) if term.names and as_polynomial(term) is not None])
    if len(unbounded) < 2 or len(names) > _MOST_NAMES or not polynomial.names:
        return None
    lo, hi = np.array(list(box.values())).T
    rest = Program([subtract(objective, polynomial)], names).intervals(lo[None, :], hi[None, :])
    excess = float((rest - Intervals(incumbent, incumbent)).hi[0, 0]) if np.isfinite(incumbent) else np.inf
    if not np.isfinite(excess):
        return None
    charts = [(x, side) for x in unbounded for side in (-1, 1) if np.isinf(box[x][side > 0])]
    try:
        radii = [_in_chart(polynomial, box, unbounded, variable, side, excess) for variable, side in charts]
    except Unable:
        return None
    return max(*radii, *[2 * abs(end) for variable in unbounded for end in box[variable] if np.isfinite(end)])


def _in_chart(
    polynomial: Node, box: dict[str, tuple[float, float]], unbounded: list[str], largest: str, side: int, excess: float
) -> float:
    size = name(largest)
    chart = {x: scale(side, size) if x == largest else mul(name(x), size) for x in unbounded}
    parts = coefficients(substitute(polynomial, chart), largest) or []
    if len(parts) < 2:
        raise Unable("the polynomial part does not grow")
    parts[0] = add(parts[0], number(from_float(excess)))
    program = Program([add(*[mul(part, power(size, degree)) for degree, part in enumerate(parts[::-1])])], list(box))
    steps = max(2, int(_MOST_GRID_BOXES ** (1 / (len(box) - 1))))
    ranges = {x: (-1.0, 1.0) if x in unbounded else box[x] for x in box}
    edges = [np.zeros(2) if x == largest else np.linspace(low, high, steps + 1) for x, (low, high) in ranges.items()]
    lo, hi = (np.array(list(product(*[cuts[:-1] if lower else cuts[1:] for cuts in edges]))) for lower in (True, False))

    def suffices(radius: float) -> bool:
        hi[:, list(box).index(largest)] = 1 / radius
        return bool((program.intervals(lo, hi).hi < 0).all())

    if not suffices(_RADII[-1]):  # its boxes lie within those of every other radius
        raise Unable("the polynomial part does not fall in every direction")
    return float(next(filter(suffices, _RADII)))
