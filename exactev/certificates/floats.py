"""The checker's terms in floats, on many boxes at once. Rounding is ignored, as the results are only forecasts."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any

import numpy as np
from scipy import special

from exactev.arithmetic.rounding import Floats
from exactev.certificates.ascent import Point, value_at
from exactev.checker.functions import function
from exactev.checker.region import Region
from exactev.checker.terms import Term, subterms

Ranges = tuple[Floats, Floats]
_SPECIAL: dict[str, Any] = {
    "erf": special.erf,
    "erfc": special.erfc,
    "erfinv": special.erfinv,
    "loggamma": special.gammaln,
}
_PLAIN = {op: getattr(np, op) for op in ("exp", "log", "abs", "sign", "sin", "cos", "sinh", "cosh", "tanh")}
_PLAIN |= {"a" + op: getattr(np, "arc" + op) for op in ("sin", "cos", "tan", "sinh", "cosh", "tanh")} | _SPECIAL
_FAMILIES = {"polygamma": special.polygamma, "besseli": special.iv, "besselk": special.kv}
_KNOWN = {"add", "mul", "pow", *_PLAIN, *_FAMILIES}
_LEAST_GAMMA = 1.46163


def suits_floats(term: Term, point: Point) -> bool:
    """Whether floats have the term's functions, and come to its value at a point, with no overflow on the way."""
    if "batched" not in term.memo:
        is_known = all(part.op in _KNOWN for part in subterms([term]) if part.args and part.names)
        term.memo["batched"] = Batched([term], sorted(term.names)) if is_known else None
    if term.memo["batched"] is None:
        return False
    rough = term.memo["batched"].at(np.array([[float(point[x])] for x in sorted(term.names)]))[0, 0]
    return bool(np.isclose(rough, float(value_at(term, point)), rtol=1e-6, equal_nan=True))


def as_float(constant: Term) -> float:
    return float(Region({}).range(constant)[0])


def _function(op: str, data: Any) -> Callable[[Floats], Floats]:
    if op == "pow":
        exponent = float(data)
        return lambda x: x**exponent
    return _PLAIN[op] if data is None else partial(_FAMILIES[op], float(data))


def product(first: Ranges, second: Ranges) -> Ranges:
    corners = [a * b for a in first for b in second]
    return reduce(np.fmin, corners), reduce(np.fmax, corners)


def _image(op: str, data: Any, lower: Floats, upper: Floats) -> tuple[Floats, Floats, Floats]:
    """The least and the greatest value of a function, and where it may not be analytic."""
    at, has_zero = _function(op, data), (lower <= 0) & (upper >= 0)
    if op == "pow":
        least, most = 0 if data.q != 1 else None, None
    else:
        least, most = function(op, data).lower, function(op, data).upper
    is_rough = has_zero & (op == "abs" or (op == "pow" and data < 0))
    if least is not None:
        is_rough, lower = is_rough | (lower <= least), np.maximum(lower, least)
    if most is not None:
        is_rough, upper = is_rough | (upper >= most), np.minimum(upper, most)
    left, right = at(lower), at(upper)
    low, high = np.minimum(left, right), np.maximum(left, right)
    if op in ("sin", "cos"):
        first, last = (end / np.pi - (op == "sin") / 2 for end in (lower, upper))
        has_peak, has_trough = (np.ceil((first - k) / 2) <= (last - k) / 2 for k in (0, 1))
        return np.where(has_trough, -1, low), np.where(has_peak, 1, high), is_rough
    if op == "pow" and data.q == 1 and data < 0 and data.p % 2:
        has_pole = has_zero & (lower < 0)
        return np.where(has_pole, -np.inf, low), np.where(has_pole, np.inf, high), is_rough
    if op in ("pow", "abs", "cosh", "loggamma"):  # each turns at one point at most
        turn = at(np.clip(_LEAST_GAMMA * (op == "loggamma"), lower, upper))
        return np.minimum(low, turn), np.maximum(high, turn), is_rough
    return low, high, is_rough


class Batched:
    """Like operations at one depth, such as those of each row of data, are done together. Arrays end in the boxes."""

    def __init__(self, terms: Sequence[Term], variables: Sequence[str]) -> None:
        depths: dict[Term, int] = {}
        groups = defaultdict(list)
        varying = [term for term in subterms(terms) if term.names and term.args]
        for term in varying:
            depths[term] = 1 + max(depths.get(each, 0) for each in term.args)
            groups[depths[term], term.op, str(term.data), len(term.args)].append(term)
        leaves = [
            each for each in dict.fromkeys([*terms, *[x for term in varying for x in term.args]]) if each not in depths
        ]
        ordered = [groups[key] for key in sorted(groups)]
        place = {term: index for index, term in enumerate([*leaves, *[term for group in ordered for term in group]])}
        self.size = len(place)
        self._constants = np.array([np.nan if leaf.names else as_float(leaf) for leaf in leaves])[:, None]
        self._names = [(place[leaf], variables.index(leaf.data)) for leaf in leaves if leaf.names]
        self._results = [place[term] for term in terms]
        self._groups = [
            (
                group[0],
                slice(place[group[0]], place[group[-1]] + 1),
                np.array([[place[x] for x in term.args] for term in group]).T,
            )
            for group in ordered
        ]

    def _start(self, points: Floats) -> Floats:
        values = np.empty((self.size, points.shape[1]))
        values[: len(self._constants)] = self._constants
        for index, axis in self._names:
            values[index] = points[axis]
        return values

    def at(self, points: Floats) -> Floats:
        values = self._start(points)
        for term, rows, arguments in self._groups:
            if term.op in ("add", "mul"):
                values[rows] = values[arguments].sum(0) if term.op == "add" else values[arguments].prod(0)
            else:
                values[rows] = _function(term.op, term.data)(values[arguments[0]])
        return values[self._results]

    def over(self, lower: Floats, upper: Floats) -> tuple[Floats, Floats, Floats]:
        """The terms' ranges, and the boxes on which one may not be analytic."""
        low, high, is_rough = self._start(lower), self._start(upper), np.zeros(lower.shape[1], bool)
        for term, rows, arguments in self._groups:
            if term.op == "add":
                low[rows], high[rows] = low[arguments].sum(0), high[arguments].sum(0)
            elif term.op == "mul":
                low[rows], high[rows] = reduce(product, [(low[each], high[each]) for each in arguments])
            else:
                low[rows], high[rows], rough = _image(term.op, term.data, low[arguments[0]], high[arguments[0]])
                is_rough |= rough.any(0)
        return low[self._results], high[self._results], is_rough
