"""A column of exact numbers, held as whole numbers over one denominator so that sums are quick."""

from __future__ import annotations

import math
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from flint import fmpq, fmpz

from exactev.budget import check_time
from exactev.errors import InvalidInput
from exactev.formula.graph import number
from exactev.models import decimals
from exactev.models.cells import Cells, as_cells, blocks_of, truth_words
from exactev.models.decimals import UNREAD, Array
from exactev.reading import read_rational
from exactev.reading.data_read import LISTED_ROWS, ColumnRead, note
from exactev.reading.limits import MAX_CONSTANT_BITS
from exactev.reading.names import shorten
from exactev.writing.text import to_text

MAX_COLUMN_BITS = 1 << 31
Ratios = tuple[Array, int]  # numerators over one denominator, in lowest terms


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
    """With `truths`, the words true, yes, false and no, and their initials, are 1 and 0."""
    if isinstance(data, Numbers):
        return data
    cells = as_cells(name, data)
    if cells.is_categorical and not truths:
        raise InvalidInput(f"{cells.name} is categorical, so its entries are labels; convert it if they are numbers")
    entries = cells.respelt()
    if truths and getattr(entries, "dtype", np.dtype(object)).kind in "OUT":
        words = truth_words(entries)
        entries = [words.get(entry.strip().lower(), entry) if isinstance(entry, str) else entry for entry in entries]
    blocks = [_read_block(cells, entries[rows], rows.start) for rows in blocks_of(len(entries))]
    numbers = _joined(cells, blocks)
    ends = (numbers[int(numbers.numerators.argmin())], numbers[int(numbers.numerators.argmax())])
    listed = tuple(numbers[row] for row in range(len(numbers))) if 1 < len(numbers) <= LISTED_ROWS else ()
    note(ColumnRead(cells.title or cells.name, len(numbers), *ends, source=cells.source, entries=listed))
    return numbers


def _read_block(cells: Cells, entries: Any, start: int) -> Ratios:
    if getattr(entries, "dtype", np.dtype(object)).kind in "UT":
        entries = entries.tolist()
    kinds = {entries.dtype.type} if getattr(entries, "dtype", object) != np.dtype(object) else set(map(type, entries))
    if all(issubclass(kind, int | np.integer | np.bool_) and kind is not np.timedelta64 for kind in kinds):
        whole = entries.tolist() if isinstance(entries, np.ndarray) else entries
        return _reduced(np.array(list(map(int, whole)), dtype=object), 1)
    if kinds <= {float, np.float64}:
        digits, places = decimals.of_floats(np.asarray(entries, dtype=np.float64))
    elif all(issubclass(kind, str | np.float32) for kind in kinds):
        digits, places = decimals.of_texts(list(map(str, entries)))
    else:
        digits, places = np.zeros(len(entries), dtype=object), np.full(len(entries), UNREAD)
    others = {i: _read_entry(cells, entries[i], start + i) for i in np.flatnonzero(places == UNREAD).tolist()}
    most = max(int(places.max()), 0)
    denominator = _common_denominator(cells, [10**most, *{int(value.q) for value in others.values()}])
    scales = np.array([denominator // 10**power for power in range(most + 1)], dtype=object)
    numerators = digits * scales[np.maximum(places, 0)]
    for index, value in others.items():
        check_time()
        numerators[index] = int(value.p * (denominator // value.q))
    return _reduced(numerators, denominator)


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
    return flags.require(holds, "it must be 1 or 0 (true or false, yes or no, T or F, Y or N)")


def _read_entry(cells: Cells, entry: Any, index: int) -> fmpq:
    check_time()
    try:
        return read_rational(entry)
    except InvalidInput as error:
        cells.refuse_missing(index)
        raise cells.fault(index, str(error)) from None


def _common_denominator(cells: Cells, divisors: Iterable[int]) -> int:
    denominator = fmpz(1)
    for divisor in divisors:
        denominator = denominator.lcm(divisor)
        if denominator.bit_length() > min(MAX_CONSTANT_BITS, MAX_COLUMN_BITS // len(cells)):
            raise InvalidInput(f"the values of {cells.name} have too long a common denominator; round them")
    return int(denominator)


def _reduced(numerators: Array, denominator: int) -> Ratios:
    """Entries read as ratios are in lowest terms, so only a factor of a power of ten can be common."""
    if (common := math.gcd(10**decimals.MOST_PLACES, denominator, *numerators)) > 1:
        numerators, denominator = numerators // common, denominator // common
    with suppress(OverflowError):
        numerators = numerators.astype(np.int64)
    return numerators, denominator


def _joined(cells: Cells, blocks: list[Ratios]) -> Numbers:
    denominator = _common_denominator(cells, {own for _, own in blocks})
    parts = [
        numerators if own == denominator else _scaled(numerators, denominator // own) for numerators, own in blocks
    ]
    return Numbers(cells, np.concatenate(parts), denominator)


def _scaled(numerators: Array, factor: int) -> Array:
    if numerators.dtype == np.int64 and max(int(numerators.max()), -int(numerators.min()), 1) * factor < 1 << 63:
        return numerators * factor
    return np.concatenate([numerators[rows].astype(object) * factor for rows in blocks_of(len(numerators), factor)])
