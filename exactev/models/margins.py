"""Totals, means and the like, which stand among the rows of a table but are no observations."""

import re
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from itertools import pairwise
from typing import Any

import numpy as np

from exactev.budget import check_time

Statistic = Callable[[Any], Any]
Marked = dict[str, list[int]]  # the rows of each label that may mark a summary

_TOTAL = r"(?:grand |sub[- ]?|row |col(?:umn)? )?total(?:s|e|es|t)?|sum|summe|somme|suma|soma|totaal|(?:ins)?gesamt"
_MEAN = r"means?|mittelwert|moyenne"
_WHOLE = r"all|overall|averages?|avg|median|pooled|combined|margin"
_ASIDE = r"(?:\s*[(\[:=].*|\.)?"  # as in Total (n=12)
_PLAINLY = re.compile(rf"(?:{_TOTAL}|{_MEAN}|σ|∑){_ASIDE}")
_AT_AN_END = re.compile(rf"(?:{_WHOLE}){_ASIDE}")
_STATISTICS: dict[str, tuple[Statistic, ...]] = {
    r"median": (np.median,),
    r"min|minimum": (np.min,),
    r"max|maximum": (np.max,),
    r"sd|s\.d|std|stdev|stddev|deviation": (np.std, lambda x: np.std(x, ddof=1)),
    r"se|sem|error": (lambda x: np.std(x, ddof=1) / len(x) ** 0.5,),
    r"var|variance": (np.var, lambda x: np.var(x, ddof=1)),
    r"count": (len,),
    rf"{_TOTAL}|{_MEAN}|{_WHOLE}|σ|∑": (np.sum, np.mean),
}
_WORD = re.compile(rf"(?<!\w)(?:{'|'.join(_STATISTICS)})(?!\w)")
_LONGEST_LABEL = 40
_ROWS_BETWEEN_CHECKS = 1 << 14


def marked_rows(labels: Iterable[Any]) -> Marked:
    """The rows whose label holds a word such as total; and the last, if it alone has no label."""
    marked: Marked = {}
    row = -1
    for row, label in enumerate(labels):
        if not row % _ROWS_BETWEEN_CHECKS:
            check_time()
        if isinstance(label, str) and len(label) <= _LONGEST_LABEL and (not label or _WORD.search(label.lower())):
            marked.setdefault(label, []).append(row)
    if marked.get("") != [row] or row < 3:
        marked.pop("", None)
    return marked


def summary_row(columns: Iterable[Marked], values: Sequence[Any]) -> tuple[int, str] | None:
    """The first row that may sum up others, with its label. A label in two neighbouring rows is a category.

    Total, sum and mean mark a summary anywhere, and all or average in the first or last row alone. Other labels, such
    as Max or SD, can be names, so they mark one only if the values bear it out.
    """
    for marked in columns:
        doubtful = {label: rows for label, rows in marked.items() if all(b > a + 1 for a, b in pairwise(rows))}
        for label, rows in doubtful.items() if len(values) > 1 else ():
            word = label.strip().lower()
            if _PLAINLY.fullmatch(word) or (_AT_AN_END.fullmatch(word) and rows in ([0], [len(values) - 1])):
                return rows[0], label
        if doubtful and (found := _borne_out(doubtful, values)):
            return found
    return None


def _borne_out(marked: Marked, values: Sequence[Any]) -> tuple[int, str] | None:
    """A label each of whose rows holds the statistic that it names, of the run of rows above or of all the others."""
    numbers = np.array([_float(value) for value in values])
    is_plain = np.ones(len(numbers), dtype=bool)
    is_plain[[row for rows in marked.values() for row in rows]] = False
    starts = np.maximum.accumulate(np.where(np.diff(is_plain.astype(int), prepend=0) > 0, np.arange(len(numbers)), 0))
    others, of_all = numbers[is_plain], {}

    def holds(row: int, statistic: Statistic) -> bool:
        if len(others) < 2 or not np.isfinite(numbers[row]):
            return False
        if statistic not in of_all:
            of_all[statistic] = statistic(others)
        run = numbers[starts[row] : row][is_plain[starts[row] : row]]
        # It is shown rounded, but a whole number that is near by chance proves little.
        places = -int(Decimal(repr(float(numbers[row]))).normalize().as_tuple().exponent)
        slack = (0.5001 * 10.0**-places if places > 0 else 0) + 1e-9 * abs(numbers[row])
        found = [of_all[statistic], *([statistic(run)] if len(run) > 1 else [])]
        return any(abs(numbers[row] - each) <= slack for each in found)

    for label, rows in marked.items():
        check_time()
        word = _WORD.search(label.lower())
        named = next(each for key, each in _STATISTICS.items() if re.fullmatch(key, word[0] if word else "total"))
        with np.errstate(all="ignore"):
            if any(all(holds(row, statistic) for row in rows) for statistic in named):
                return rows[0], label
    return None


def _float(value: Any) -> float:
    try:
        return float(value.replace(",", ".") if isinstance(value, str) else value)
    except (TypeError, ValueError, OverflowError):
        return np.nan


def has_margins(table: Sequence[Sequence[int]]) -> bool:
    """Whether the last row and the last column both add up the others."""
    lines = (*table, *zip(*table, strict=True))
    return any(table[-1]) and all(len(line) > 2 and sum(line[:-1]) == line[-1] for line in lines)
