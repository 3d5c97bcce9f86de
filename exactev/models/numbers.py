"""A column of exact numbers, held as whole numbers over one denominator so that sums are quick."""

from __future__ import annotations

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from flint import fmpq

from exactev.errors import InvalidInput
from exactev.formula.graph import number
from exactev.models import decimals
from exactev.models.cells import TRUTH_WORDS, Cells, as_cells
from exactev.models.decimals import UNREAD, Array
from exactev.reading import read_rational
from exactev.reading.limits import MAX_CONSTANT_BITS
from exactev.reading.names import shorten
from exactev.writing.text import to_text

MAX_COLUMN_BITS = 1 << 31


@dataclass(frozen=True)
class Numbers:
    """The entries are `numerators / denominator`, in lowest terms. The array is int64 where that holds them."""

    cells: Cells
    numerators: Array
    denominator: int = 1

    def __len__(self) -> int:
        return len(self.numerators)

    def __getitem__(self, index: int) -> fmpq:
        return fmpq(int(self.numerators[index]), self.denominator)

    def repeated(self, count: int) -> Numbers:
        return replace(self, numerators=np.repeat(self.numerators, count))

    def require(self, holds: Array, rule: str) -> Numbers:
        """Name the first entry that breaks the rule."""
        if not holds.all():
            index = int(np.argmin(holds))
            raise self.cells.fault(index, f"{self.shown(index)} is impossible: {rule}")
        return self

    def shown(self, index: int) -> str:
        entry = self.cells[0 if self.cells.is_single else index]
        return shorten(str(entry) if isinstance(entry, str | float) else to_text(number(self[index])))

    def at_least(self, bound: fmpq | int) -> Array:
        return self.numerators >= int((fmpq(bound) * self.denominator).ceil())

    def at_most(self, bound: fmpq | int) -> Array:
        return self.numerators <= int((fmpq(bound) * self.denominator).floor())

    def positive(self) -> Numbers:
        return self.require(self.numerators > 0, "it must be above 0")

    def not_negative(self) -> Numbers:
        return self.require(self.numerators >= 0, "it must be 0 or more")

    def whole(self, least: int = 0) -> Numbers:
        rule = f"it must be a whole number, {least} or more"
        if self.denominator > 1:
            self.require(self.numerators.astype(object) % self.denominator == 0, rule)
        return self.require(self.at_least(least), rule)


def read_numbers(name: str, data: Any, *, truths: bool = False) -> Numbers:
    """With `truths`, the words true, yes, false and no are 1 and 0."""
    if isinstance(data, Numbers):
        return data
    cells = as_cells(name, data)
    entries: Any = cells.respell(cells) if cells.respell else cells.entries
    kinds = {entries.dtype.type} if getattr(entries, "dtype", object) != np.dtype(object) else set(map(type, entries))
    if all(issubclass(kind, int | np.integer | np.bool_) and kind is not np.timedelta64 for kind in kinds):
        whole = entries.tolist() if isinstance(entries, np.ndarray) else entries
        return _reduced(cells, np.array(list(map(int, whole)), dtype=object), 1)
    if kinds <= {float, np.float64}:
        digits, places = decimals.of_floats(np.asarray(entries, dtype=np.float64))
    elif kinds == {str}:
        entries = [TRUTH_WORDS.get(entry.lower(), entry) for entry in entries] if truths else entries
        digits, places = decimals.of_texts(entries)
    else:
        digits, places = np.zeros(len(entries), dtype=object), np.full(len(entries), UNREAD)
    others = {index: _read_entry(cells, entries, index) for index in np.flatnonzero(places == UNREAD).tolist()}
    return _over_one_denominator(cells, digits, np.maximum(places, 0), others)


def constant(name: str, value: int) -> Numbers:
    """One number for all rows, which the model supplies and so is no part of the data read."""
    return Numbers(Cells(name, [value], is_single=True), np.array([value], dtype=np.int64))


def read_single(name: str, data: Any) -> Numbers:
    numbers = read_numbers(name, data)
    if len(numbers) != 1:
        raise InvalidInput(f"{name} must be one number, not {len(numbers)}")
    return numbers


def read_count(name: str, data: Any, least: int = 0) -> int:
    return int(read_single(name, data).whole(least).numerators[0])


def read_flags(name: str, data: Any) -> Numbers:
    flags = read_numbers(name, data, truths=True)
    holds = (flags.numerators == 0) | (flags.numerators == flags.denominator)
    return flags.require(holds, "it must be 1 or 0 (true or false, yes or no)")


def _read_entry(cells: Cells, entries: Any, index: int) -> fmpq:
    try:
        return read_rational(entries[index])
    except InvalidInput as error:
        cells.refuse_missing(index)
        raise cells.fault(index, str(error)) from None


def _over_one_denominator(cells: Cells, digits: Array, places: Array, others: dict[int, fmpq]) -> Numbers:
    most = int(places.max())
    denominator = 10**most
    for divisor in {int(value.q) for value in others.values()}:
        denominator = math.lcm(denominator, divisor)
        if denominator.bit_length() > min(MAX_CONSTANT_BITS, MAX_COLUMN_BITS // len(digits)):
            raise InvalidInput(f"the values of {cells.name} have too long a common denominator; round them")
    numerators = digits * np.array([denominator // 10**power for power in range(most + 1)], dtype=object)[places]
    for index, value in others.items():
        numerators[index] = int(value.p) * (denominator // int(value.q))
    return _reduced(cells, numerators, denominator)


def _reduced(cells: Cells, numerators: Array, denominator: int) -> Numbers:
    if (common := math.gcd(denominator, *numerators)) > 1:
        numerators, denominator = numerators // common, denominator // common
    with suppress(OverflowError):
        numerators = numerators.astype(np.int64)
    return Numbers(cells, numerators, denominator)
