"""Exact arithmetic on columns, and the levels of a column of labels."""

import math
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from exactev.budget import check_time
from exactev.errors import InvalidInput
from exactev.models.cells import Cells, levels
from exactev.models.numbers import Numbers, read_numbers
from exactev.reading.data_read import noting

_MOST_BITS = 20_000


def exact(cells: Cells, numerators: Any, denominator: int = 1) -> Numbers:
    check_time()
    numerators = np.asarray(numerators).astype(object)
    if (common := math.gcd(denominator, *numerators)) > 1:
        numerators, denominator = numerators // common, denominator // common
    if max(denominator, *map(abs, numerators)).bit_length() > _MOST_BITS:
        raise InvalidInput(f"the values of {cells.name} grow too long; use lower powers")
    with suppress(OverflowError):
        numerators = numerators.astype(np.int64)
    return Numbers(cells, numerators, denominator)


def _of_both(first: Numbers, second: Numbers) -> Cells:
    return second.cells if first.cells.is_single else first.cells


def times(first: Numbers, second: Numbers) -> Numbers:
    numerators = first.numerators.astype(object) * second.numerators
    return exact(_of_both(first, second), numerators, first.denominator * second.denominator)


def plus(first: Numbers, second: Numbers, sign: int = 1) -> Numbers:
    left, right = first.numerators.astype(object), second.numerators.astype(object)
    numerators = left * second.denominator + sign * first.denominator * right
    return exact(_of_both(first, second), numerators, first.denominator * second.denominator)


def computed(label: str, floats: Any, like: Cells | None = None) -> Numbers:
    """Doubles that were worked out from the data, and so are not listed among what was read."""
    floats = np.asarray(floats, dtype=float)
    cells = Cells(label, floats, like and like.rows, is_single=like is not None and like.is_single)
    if not np.isfinite(floats).all():
        raise cells.fault(int(np.argmin(np.isfinite(floats))), "it has no finite value; change the term, or the row")
    with noting():
        return read_numbers(label, cells)


def labelled(numbers: Numbers, label: str) -> Numbers:
    """So that a message about an entry names this label, and shows the entry's value."""
    cells = Cells(label, [None] * len(numbers), numbers.cells.rows, numbers.cells.is_single)
    return replace(numbers, cells=cells)


def coded(cells: Cells, order: Any = None) -> tuple[list[Any], Any]:
    """The labels that occur, sorted or in the given order, and each row's place among them."""
    rows = {cells[found[0]]: found for found in levels(cells).values()}
    if order is None:
        labels = sorted(rows, key=lambda label: (isinstance(label, str), label))
    else:
        labels = [label for label in dict.fromkeys(order) if label in rows]
        for label in rows.keys() - labels:
            raise cells.fault(rows[label][0], f"{label!r} is not among the levels; add it to them")
    places = np.zeros(len(cells), np.int64)
    for place, label in enumerate(labels):
        places[rows[label]] = place
    return labels, places
