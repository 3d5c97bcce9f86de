"""Many floats or texts as exact ratios at once, with the values that `read_rational` gives one by one."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
UNREAD = -1  # in place of a number of decimal places: the entry is left to the general reader

MOST_PLACES = 40

_EXACT_TENS = np.array([float(10**power) for power in range(23)])
_MARGIN = 1e-9  # far above the one rounding in `miss`; a closer call is left to the general reader
_PLAIN = re.compile(rf"[-+]?(?:[0-9]{{1,40}}(?:\.[0-9]{{0,{MOST_PLACES}}})?|\.[0-9]{{1,{MOST_PLACES}}})")


def of_texts(texts: Sequence[str]) -> tuple[Array, Array]:
    """The digits and the number of decimal places of each plain decimal."""
    plain = [text if _PLAIN.fullmatch(text) else "" for text in texts]
    digits = [int(text.replace(".", "")) if text else 0 for text in plain]
    places = [len(text.partition(".")[2]) if text else UNREAD for text in plain]
    return np.array(digits, dtype=object), np.array(places)


def of_floats(floats: Array) -> tuple[Array, Array]:
    """The digits and the number of places of each double's shortest decimal.

    That is the nearest decimal on the coarsest grid that has one within half an ulp. The first grid tried is coarser
    than an ulp, so it has at most one, and any shorter decimal is equal to that.
    """
    digits, places = np.zeros(len(floats), np.int64), np.where(floats == 0, 0, UNREAD)
    with np.errstate(invalid="ignore"):
        rows = np.flatnonzero((abs(floats) > 1e-8) & (abs(floats) < 1e13))
    power = 13 - np.floor(np.log10(abs(floats[rows]))).astype(np.int64)
    while len(rows):
        values, tens = floats[rows], _EXACT_TENS[power]
        nearest, miss = _rounded_product(values, tens)
        reach = np.spacing(abs(values)) / 2 * tens
        # Below a power of two the spacing is halved, so there only an exact hit is clear.
        clear = (abs(miss - reach) > _MARGIN) & ((abs(np.frexp(values)[0]) != 0.5) | (miss == 0))
        found = clear & (miss < reach) & (miss < 0.5 - _MARGIN)
        digits[rows[found]], places[rows[found]] = nearest[found], power[found]
        going = clear & (miss > reach) & (power + 1 < len(_EXACT_TENS))
        rows, power = rows[going], power[going] + 1
    return digits.astype(object), places


def _rounded_product(left: Array, right: Array) -> tuple[Array, Array]:
    """The whole number nearest to the exact product, and its distance, by Dekker's error-free multiplication."""
    product = left * right
    (a, b), (c, d) = _halves(left), _halves(right)
    whole = np.rint(product)
    rest = (product - whole) + ((((a * c - product) + a * d) + b * c) + b * d)
    return whole.astype(np.int64) + np.rint(rest).astype(np.int64), abs(rest - np.rint(rest))


def _halves(values: Array) -> tuple[Array, Array]:
    scaled = values * (2.0**27 + 1)
    high = scaled - (scaled - values)
    return high, values - high
