"""The rows of a regression, each with the weight of its log-likelihood."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from flint import fmpq

from exactev.errors import InvalidInput
from exactev.formula import stated
from exactev.formula.graph import Node, number
from exactev.models.design import Design, over_rows
from exactev.models.numbers import Numbers
from exactev.models.sample import Sample
from exactev.regression.columns import exact
from exactev.regression.table import Table


@dataclass(frozen=True)
class Rows:
    """A row's weight is its count in the sample, over `unit`. So a weighted total is a plain one, divided once."""

    sample: Sample
    unit: int = 1

    @classmethod
    def of(cls, table: Table, designs: Iterable[Design], counts: Any, weights: Any, **columns: Numbers) -> Rows:
        for design in designs:
            columns |= design.keyed
        if weights is not None:
            columns["weight"] = table.numbers("weights", weights).not_negative()
        sample = Sample.of(None if counts is None else table.numbers("counts", counts), **columns)
        return cls(sample) if weights is None else cls(sample).weighted("weight")

    def weighted(self, key: str) -> Rows:
        """With each weight multiplied by a column."""
        weights = self.sample[key]
        counts = exact(weights.cells, self.sample.counts.astype(object) * weights.numerators).numerators
        if not counts.any():
            raise InvalidInput("every row has the weight 0, so there are no data")
        return Rows(replace(self.sample, counts=counts), self.unit * weights.denominator)

    def __getitem__(self, key: str) -> Any:
        """A column's numerators, which have its signs."""
        return self.sample[key].numerators

    def only(self, mask: Any) -> Rows:
        return replace(self, sample=self.sample.only(mask))

    def scaled(self, total: Node) -> Node:
        """From a total over the sample to the weighted total."""
        return stated.mul(number(fmpq(1, self.unit)), total)

    def total(self, term: str, **values: Any) -> Node:
        return self.scaled(over_rows(self.sample, term, **values))

    def log_factorials(self, key: str) -> Node:
        if self.sample[key].denominator > 1:
            return self.total(f"loggamma({key} + 1)")
        return self.scaled(self.sample.log_factorials(key))

    @property
    def size(self) -> fmpq:
        return fmpq(self.sample.size, self.unit)
