"""Rows of exact data with their frequencies, and the sums over them that models need."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from operator import mul
from typing import Any

import numpy as np
from flint import fmpq, fmpz

from exactev.errors import InvalidInput
from exactev.formula import stated
from exactev.formula.graph import FALSE, TRUE, ZERO, Column, Node, name, number
from exactev.formula.rewrite import restate, substitute
from exactev.models.cells import blocks_of
from exactev.models.decimals import Array
from exactev.models.log_sums import LogSum
from exactev.models.model import formula, holds
from exactev.models.numbers import Numbers, constant, read_numbers
from exactev.region.first_cell import conjuncts

_FOLDED_BITS = 1 << 14  # a constant up to this size is multiplied out
_EXACT_IN_FLOATS = 1 << 53
_MOST_EXACT_LOGS = 2_000
_LONG_BITS = 1 << 12  # from here FLINT multiplies faster than Python
_as_fmpz = np.frompyfunc(fmpz, 1, 1)


@dataclass(frozen=True)
class Sample:
    """`counts` says how often each row was seen."""

    columns: Mapping[str, Numbers]
    counts: Array

    @classmethod
    def of(cls, counts: Any = None, /, **columns: Numbers) -> Sample:
        """A single number stands for a whole column."""
        weights = constant("counts", 1) if counts is None else read_numbers("counts", counts).whole()
        full = [each for each in (*columns.values(), weights) if not each.cells.is_single] or [weights]
        for each in full:
            check_lengths(full[0].cells, each.cells)
        if not weights.numerators.any():
            raise InvalidInput("every one of the counts is 0, so there are no data")

        def spread(each: Numbers) -> Numbers:
            return each.repeated(len(full[0])) if each.cells.is_single else each

        return cls({key: spread(each) for key, each in columns.items()}, spread(weights).numerators)

    def __getitem__(self, key: str) -> Numbers:
        return self.columns[key]

    def only(self, rows: Any) -> Sample:
        """The rows in a mask or a list of places."""
        columns = {key: replace(each, numerators=each.numerators[rows]) for key, each in self.columns.items()}
        return Sample(columns, self.counts[rows])

    def with_column(self, key: str, like: str, numerators: Array) -> Sample:
        """With one more column, over the denominator of another."""
        return replace(self, columns={**self.columns, key: replace(self[like], numerators=numerators)})

    @cached_property
    def size(self) -> int:
        return _sum_of_products([self.counts])

    def sum(self, *keys: str) -> fmpq:
        """The sum of the product of these columns."""
        factors = [self[key].numerators for key in keys]
        weighted = factors if factors and (self.counts == 1).all() else [*factors, self.counts]
        return fmpq(_sum_of_products(weighted), math.prod(self[key].denominator for key in keys))

    def mean(self, key: str) -> fmpq:
        return self.sum(key) / self.size

    def scatter(self, key: str, other: str) -> fmpq:
        """The sum of products about the means."""
        return self.sum(key, other) - self.sum(key) * self.mean(other)

    def extremes(self, key: str) -> tuple[fmpq, fmpq]:
        seen = self[key].numerators[self.counts > 0]
        return fmpq(int(seen.min()), self[key].denominator), fmpq(int(seen.max()), self[key].denominator)

    def tally(self, *keys: str) -> list[tuple[tuple[int, ...], int]]:
        """Each distinct row of numerators with its count, ascending: rows on one side of a kink lie together."""
        columns = [self[key].numerators for key in keys]
        if not keys:
            return [((), self.size)] if self.size else []
        order = np.lexsort(columns[::-1])  # sorting tuples would keep Ctrl-C waiting
        tally: dict[tuple[int, ...], int] = {}
        for block in blocks_of(len(order)):
            rows = zip(*[each[order[block]].tolist() for each in columns], strict=True)
            for row, count in zip(rows, self.counts[order[block]].tolist(), strict=True):
                if count:
                    tally[row] = tally.get(row, 0) + count
        return list(tally.items())

    def distinct(self, *keys: str) -> list[tuple[dict[str, Node], int]]:
        """The same rows, as exact numbers by their keys."""
        return [
            ({key: number(fmpq(top, self[key].denominator)) for key, top in zip(keys, row, strict=True)}, count)
            for row, count in self.tally(*keys)
        ]

    def total(self, term: str | Node, **values: Any) -> Node:
        """The sum over the rows of a formula in the columns' keys."""
        return self._over_rows("total", formula(term, **values) if isinstance(term, str) else term)

    def product(self, factor: Node) -> Node:
        return self._over_rows("product", factor)

    def _over_rows(self, op: str, body: Node) -> Node:
        keys = [key for key in self.columns if key in body.names]
        tally = self.tally(*keys)
        if not tally:
            return stated.add() if op == "total" else stated.mul()
        rows, counts = zip(*tally, strict=True)
        data = {
            key: _column(numerators, self[key].denominator)
            for key, numerators in zip(keys, zip(*rows, strict=True), strict=True)
        }
        body = substitute(body, data, build=restate)
        body = stated.mul(_column(counts), body) if op == "total" else stated.power(body, _column(counts))
        return Node(op, (body,)) if body.rows else body

    def row_by_row(self, term: Node) -> Node:
        """The formula with one entry for each row, equal rows too."""
        keys = [key for key in self.columns if key in term.names]
        data = {key: _whole_column(self[key].numerators.tolist(), self[key].denominator) for key in keys}
        return substitute(term, data, build=restate)

    def throughout(self, condition: Node) -> Node:
        """The condition on the parameters that a condition on one column holds in every row."""
        parts = []
        for part in conjuncts(condition):
            key = next((key for key in self.columns if key in part.names), None)
            if key is None:
                parts.append(part)
                continue
            is_bound = part.op in ("<", "<=") and all(side == name(key) or key not in side.names for side in part.args)
            values = self.extremes(key) if is_bound else [fmpq(x, self[key].denominator) for (x,), _ in self.tally(key)]
            parts += [substitute(part, {key: number(value)}, build=restate) for value in values]
        return stated.all_of(*[part if part.names else TRUE if holds(part) else FALSE for part in parts])

    def log_sum(self, key: str, times: str | None = None) -> Node:
        """The sum of the logarithms of a positive column, each times a whole number from another."""
        counts = self.counts if times is None else self.counts.astype(object) * self[times].numerators
        sample = Sample({"x": self[key]}, counts)
        return sample._long_log_sum("x", 1) or sample.total("log(x)")

    def log_scatter(self, key: str) -> Node:
        """The sum of squares of the logarithms about their mean."""
        mean = formula("s/n", s=self.log_sum(key), n=self.size or 1)
        if squares := self._long_log_sum(key, 2):
            return formula("squares - n*mean^2", squares=squares, n=self.size, mean=mean)
        return self.total("(log(x) - mean)^2", x=name(key), mean=mean)

    def _long_log_sum(self, key: str, power: int) -> Node | None:
        """None unless there are too many distinct values for an exact form to be of use."""
        seen = self.only(self.counts > 0)
        numerators = seen[key].numerators.tolist()
        if (
            len(set(numerators[: 8 * _MOST_EXACT_LOGS])) <= _MOST_EXACT_LOGS
            and len(set(numerators)) <= _MOST_EXACT_LOGS
        ):
            return None
        return Node("certified", (), LogSum(self[key].denominator, power, self.size, numerators, seen.counts.tolist()))

    def log_factorials(self, key: str) -> Node:
        """The sum of log x! over a column of whole numbers."""
        sample = Sample({"x": self[key]}, self.counts)
        tally = sample.tally("x")
        if sum(count * x * x.bit_length() for (x,), count in tally if x > 1) > _FOLDED_BITS:
            return sample.total("loggamma(x + 1)")
        product = math.prod(fmpz.fac_ui(x) ** count for (x,), count in tally if x > 1)
        return ZERO if product == 1 else stated.log(number(product))


def check_lengths(first: Any, second: Any) -> None:
    if len(first) != len(second):
        raise InvalidInput(
            f"{first.name} has {len(first)} rows and {second.name} has {len(second)}; give each row all its values"
        )


def _column(numerators: tuple[int, ...], denominator: int = 1) -> Node:
    if len(set(numerators)) == 1:
        return number(fmpq(numerators[0], denominator))
    return _whole_column(numerators, denominator)


def _whole_column(numerators: Sequence[int], denominator: int) -> Node:
    floats = None
    if max(denominator, max(numerators), -min(numerators)) <= _EXACT_IN_FLOATS:
        floats = np.array(numerators, dtype=np.float64) / denominator  # one rounding, to nearest
    shared = fmpz(denominator)
    values = [fmpq(each, shared) for rows in blocks_of(len(numerators), denominator) for each in numerators[rows]]
    return Node("column", (), Column(values, floats))


def _sum_of_products(factors: list[Array]) -> int:
    if not len(factors[0]):
        return 0
    bound = math.prod(max(int(factor.max()), -int(factor.min()), 1) for factor in factors)
    if all(factor.dtype == np.int64 for factor in factors) and bound * len(factors[0]) < 1 << 63:
        return int(reduce(mul, factors).sum())
    exact = _as_fmpz if bound.bit_length() > _LONG_BITS else lambda factor: factor.astype(object, copy=False)
    blocks = blocks_of(len(factors[0]), bound)
    return int(sum(reduce(mul, [exact(factor[rows]) for factor in factors]).sum() for rows in blocks))
