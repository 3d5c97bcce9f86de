"""Sums over the risk sets of a Cox model, in time linear in the rows.

    A(b) = sum over terms k of  m_k log S_k,    S_k = sum over rows i of  c_ki w_i exp(offset_i + x_i b),    c_ki >= 0.

Each log S_k is the cumulant generating function of x under those weights. So A is convex, and its derivatives are sums
of cumulants. Rows are sorted so that a risk set is a leading part of its stratum, less those that have yet to enter.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from functools import cache, cached_property, lru_cache
from itertools import combinations, combinations_with_replacement, pairwise
from typing import Any
from zlib import crc32

import numpy as np
from flint import arb, ctx, fmpq

from exactev.budget import check_time

Orders = tuple[int, ...]  # the coefficients in which a derivative is taken, ascending
Ratios = tuple[tuple[int, ...], int]  # numerators, and their denominator
_REMEMBERED_POINTS = 2048
_JOINT_ORDER = 2  # up to this order, all the derivatives of one order are wanted together


@dataclass(frozen=True)
class RiskSets:
    """Row i is in the stratum that `starts` gives. P(j) is the sum up to row j of a stratum, and P(-1) is 0.

    S_k = (1 - tied_k) P(last_k) + tied_k P(last_untied_k) - Q(last_waiting_k), where Q is as P with the rows of each
    stratum in the order `by_entry`. `tied` is the share of the tied events that has left, in Efron's approximation.
    """

    columns: tuple[Ratios, ...]
    offsets: Ratios
    weights: Ratios
    starts: tuple[int, ...]
    by_entry: tuple[int, ...]
    last: tuple[int, ...]
    last_untied: tuple[int, ...]
    last_waiting: tuple[int, ...]
    tied: tuple[tuple[int, int], ...]
    multiples: tuple[tuple[int, int], ...]

    def __hash__(self) -> int:
        return self._digest

    @cached_property
    def _digest(self) -> int:
        return crc32(repr(hash(self.__reduce__()[1])).encode())

    def __reduce__(self) -> tuple[Any, tuple[Any, ...]]:
        return RiskSets, tuple(getattr(self, each.name) for each in fields(self))

    def __repr__(self) -> str:
        return f"{len(self.last)} risk sets"

    def members(self, k: int) -> dict[int, fmpq]:
        """The rows of a risk set, each with its share c_ki."""
        start = max(each for each in self.starts if each <= self.last[k])
        waiting = set(self.by_entry[start : self.last_waiting[k] + 1])
        rows = [row for row in range(start, self.last[k] + 1) if row not in waiting]
        return {row: 1 - fmpq(*self.tied[k]) * (row > self.last_untied[k]) for row in rows}

    @cached_property
    def _in_floats(self) -> _Sums:
        return _Sums(self, lambda pairs: np.array([top / bottom for top, bottom in pairs], dtype=float))

    @cached_property
    def _in_balls(self) -> Callable[[int], _Sums]:
        return lru_cache(2)(lambda _: _Sums(self, lambda pairs: np.array([arb(fmpq(*each)) for each in pairs], object)))

    @cached_property
    def _at_floats(self) -> Callable[[tuple[float, ...]], _Derivatives]:
        return lru_cache(_REMEMBERED_POINTS)(lambda point: _Derivatives(self._in_floats, point))

    @cached_property
    def _at_balls(self) -> dict[Any, _Derivatives]:
        return {}

    def approximate(self, orders: Orders, *point: Any) -> Any:
        points = np.broadcast(*point)
        rows = [tuple(map(float, each)) if len(point) > 1 else (float(each),) for each in _entries(point)]
        return np.reshape([self._at_floats(row)[orders] for row in rows], points.shape)

    def enclose(self, orders: Orders, *point: arb) -> arb:
        if not all(each.is_finite() for each in point):
            return arb.nan()
        key, known = (ctx.prec, *[(each.mid().man_exp(), each.rad().man_exp()) for each in point]), self._at_balls
        if key not in known:
            if len(known) >= _REMEMBERED_POINTS:
                known.clear()
            known[key] = _Derivatives(self._in_balls(ctx.prec), point)
        return known[key][orders]


def _entries(arrays: Sequence[Any]) -> Any:
    return np.broadcast(*arrays) if len(arrays) > 1 else np.ravel(arrays[0])


class _Sums:
    """The data as doubles or as balls, in which the same steps are taken."""

    def __init__(self, sets: RiskSets, convert: Callable[[Any], Any]) -> None:
        def column(ratios: Ratios) -> Any:
            distinct = list(dict.fromkeys(ratios[0]))
            places = {value: place for place, value in enumerate(distinct)}
            return convert((value, ratios[1]) for value in distinct)[[places[value] for value in ratios[0]]]

        self.columns, self.offsets, self.weights = (
            list(map(column, sets.columns)),
            *map(column, (sets.offsets, sets.weights)),
        )
        self.multiples, self.zero = convert(sets.multiples), convert([(0, 1)])
        self._strata = list(pairwise((*sets.starts, len(self.weights))))
        self._by_entry, self._last = np.array(sets.by_entry, dtype=int), np.array(sets.last)
        self._ties = np.flatnonzero([top for top, _ in sets.tied])
        self._tied = convert(sets.tied[k] for k in self._ties)
        self._untied, self._last_untied = 1 - self._tied, np.array(sets.last_untied)[self._ties]
        self._last_waiting = np.array(sets.last_waiting)

    def _leading(self, values: Any) -> Any:
        return np.concatenate([*[values[start:stop].cumsum() for start, stop in self._strata], self.zero])

    def over_sets(self, values: Any) -> Any:
        check_time()
        leading = self._leading(values)
        sums = leading[self._last]
        sums[self._ties] = self._untied * sums[self._ties] + self._tied * leading[self._last_untied]
        return sums - self._leading(values[self._by_entry])[self._last_waiting] if len(self._by_entry) else sums


class _Derivatives(dict[Orders, Any]):
    """Those of A at one point. Only the results are kept, since the working is as long as the data."""

    def __init__(self, sums: _Sums, point: Sequence[Any]) -> None:
        self._sums, self._point = sums, point

    def __missing__(self, orders: Orders) -> Any:
        data = self._sums
        predictor = sum([column * each for column, each in zip(data.columns, self._point, strict=True)], data.offsets)
        is_float = predictor.dtype == float
        shift = predictor.max() if is_float else 0  # so that no double overflows
        scores = data.weights * np.exp(predictor - shift if is_float else predictor)
        totals = data.over_sets(scores)
        if not orders:
            self[orders] = (data.multiples * (np.log(totals) + shift)).sum()
            return self[orders]
        inverses = 1 / totals

        @cache
        def weighted(each: Orders) -> Any:
            return weighted(each[:-1]) * data.columns[each[-1]] if each else scores

        def moment(each: Orders) -> Any:
            return data.over_sets(weighted(each[:-1]) * data.columns[each[-1]]) * inverses

        lower_moment = cache(moment)

        def cumulant(each: Orders) -> Any:
            """A moment is the sum, over parts with its first index, of their cumulant times the moment of the rest."""
            result, others = moment(each) if each in wanted else lower_moment(each), range(1, len(each))
            for part in (part for size in range(len(each) - 1) for part in combinations(others, size)):
                rest = tuple(each[place] for place in others if place not in part)
                result = result - lower_cumulant((each[0], *[each[place] for place in part])) * lower_moment(rest)
            return result

        lower_cumulant, is_joint = cache(cumulant), len(orders) <= _JOINT_ORDER
        wanted = set(combinations_with_replacement(range(len(self._point)), len(orders))) if is_joint else {orders}
        self.update({each: data.multiples.dot(cumulant(each)) for each in wanted})
        return self[orders]
