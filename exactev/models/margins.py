"""Totals, means and the like, which stand among the rows of a table but are no observations."""

import re
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from itertools import pairwise, takewhile
from typing import Any

import numpy as np

from exactev.budget import check_time

Statistic = Callable[[Any], Any]
Marked = dict[str, list[int]]  # the rows of each label that may mark a summary

_TOTAL = (
    r"(?:(?:grand|sub|row|col|column)[-_ ]?)?total(?:s|e|es|t)?|sum|summe|somme|suma|soma|totaal|(?:ins)?gesamt"
    r"|итого|всего|合计|合計"
)
_MEAN = r"means?|mittelwert|durchschnitt|moyenne|promedio"
_WHOLE = r"all|overall|averages?|avg|median|pooled|combined|margin"
_ASIDE = r"(?:\s*[(\[:=].*|\.)?"  # as in Total (n=12)
_PLAINLY = re.compile(rf"(?:{_TOTAL}|{_MEAN}|σ|∑){_ASIDE}")
_CLOSING = re.compile(rf"(?:{_WHOLE}){_ASIDE}|(?:{_TOTAL}|{_MEAN}) .*|.* (?:{_TOTAL}|{_MEAN})")
_STATISTICS: dict[str, tuple[Statistic, ...]] = {
    r"median": (np.median,),
    r"min|minimum": (np.min,),
    r"max|maximum": (np.max,),
    r"sd|s\.d|std|stdev|stddev|deviation": (np.std, lambda x: np.std(x, ddof=1)),
    r"se|sem|error": (lambda x: np.std(x, ddof=1) / len(x) ** 0.5,),
    r"var|variance": (np.var, lambda x: np.var(x, ddof=1)),
    r"range": (np.ptp,),
    r"count": (len,),
    rf"{_MEAN}|averages?|avg": (np.mean,),
    rf"{_TOTAL}|{_WHOLE}|tot|σ|∑": (np.sum, np.mean),
}
# N is a category too, as among M, MN and N, where a small count may match by chance.
_OF_N: tuple[Statistic, ...] = (np.sum, lambda x: len(x) if len(x) > 3 else np.nan)
_WORD = re.compile(rf"(?<![^\W_])(?:{'|'.join(_STATISTICS)})(?![^\W_])")
_NO_LABELS = ("", "NA", "-")
_LETTERS = re.compile(r"(?:[^\W\d_]|[.∑])+")
_LONGEST_LABEL = 40
_ROWS_BETWEEN_CHECKS = 1 << 14


def marked_rows(labels: Any) -> Marked:
    """The rows whose label holds a word such as total, and those at the end whose labels stand out."""
    marked: Marked = {}
    for start in range(0, len(labels), _ROWS_BETWEEN_CHECKS):
        check_time()
        block = labels[start : start + _ROWS_BETWEEN_CHECKS]
        texts = {row: label for row, label in enumerate(block, start) if isinstance(label, str)}
        words = set(_LETTERS.findall(" ".join(texts.values()).lower()))  # few, and so quicker to test than the labels
        if any(map(_WORD.search, words)):
            for row, label in texts.items():
                if len(label) <= _LONGEST_LABEL and _WORD.search(label.lower()):
                    marked.setdefault(str(label), []).append(row)
    return marked | _standing_out(labels) if len(labels) > 2 else marked


def _standing_out(labels: Any) -> Marked:
    """Rows with no label, if they are few and the last is one; words below a column of numbers; a last and only N."""
    count, last = len(labels), labels[-1]
    if _is_blank(last):
        rows = [row for row, label in enumerate(labels) if _is_blank(label)]
        return {"": rows} if count - len(rows) > max(2, len(rows)) else {}
    if _is_word(last) and not _is_word(labels[0]):
        rows = list(takewhile(lambda row: _is_word(labels[row]), reversed(range(count))))
        if rows[-1] > max(2, len(rows)) and not any(map(_is_word, labels[: rows[-1]])):
            return {str(labels[row]): [row] for row in reversed(rows)}
    is_size = _is_word(last) and last in ("n", "N") and not any(_is_word(x) and x == last for x in labels[:-1])
    return {str(last): [count - 1]} if is_size else {}


def _is_blank(label: Any) -> bool:
    return label is None or (isinstance(label, str) and label.strip() in _NO_LABELS)


def _is_word(label: Any) -> bool:
    return isinstance(label, str) and label[:1].isalpha() and not _is_blank(label)


def summary_row(
    columns: Iterable[Marked], values: Sequence[Any], *, are_counts: bool = False
) -> tuple[int, str] | None:
    """The first row that may sum up others, with its label.

    Total, sum and mean mark a summary anywhere, and all or average among the last rows. Other labels, such as Max or
    SD, can be names, and a label that recurs can be a category, unless it is rare and opens or closes the table: those
    mark one only if the values bear it out.
    """
    for marked in columns if len(values) > 1 else ():
        every, closing = {row for rows in marked.values() for row in rows}, len(values)
        while closing - 1 in every and not are_counts:
            closing -= 1
        for label, rows in marked.items():
            word = label.strip().lower()
            is_spaced = 3 * len(rows) <= len(values) and all(b > a + 1 for a, b in pairwise(rows))
            is_rare = len(rows) == 1 or (is_spaced and (rows[0] == 0 or rows[-1] >= closing))
            is_closing = len(rows) == 1 and rows[0] >= closing > 0
            if (is_rare and _PLAINLY.fullmatch(word)) or (is_closing and _CLOSING.fullmatch(word)):
                return rows[0], label
        if marked and (found := _borne_out(marked, values)):
            return found
        blank = marked.get("", [])
        last = [row for place, row in enumerate(blank) if len(values) - row == len(blank) - place]
        if len(blank) > len(last) > 0 and (found := _borne_out(marked | {"": last}, values)):  # the rest may be data
            return found
    return None


def _borne_out(marked: Marked, values: Sequence[Any]) -> tuple[int, str] | None:
    """A label each of whose rows holds the statistic that it names, of the run of rows above or of all the others.

    Or one that names totals, and whose rows together add up to the others. Of last rows with no label, one is enough.
    """
    numbers = np.array([_float(value) for value in values])
    is_plain = np.ones(len(numbers), dtype=bool)
    is_plain[[row for rows in marked.values() for row in rows]] = False
    starts = np.maximum.accumulate(np.where(np.diff(is_plain.astype(int), prepend=0) > 0, np.arange(len(numbers)), 0))
    others, of_all = numbers[is_plain], {}
    is_constant = bool((others == others[:1]).all())
    inner = [rows[0] for rows in marked.values() if len(rows) == 1 and rows[0] < len(numbers) - 1]
    lone = {row for row in inner if is_plain[row + 1] and (row == 0 or is_plain[row - 1])}

    def holds(row: int, statistic: Statistic, shortest_run: int) -> bool:
        if len(others) < 2 or not np.isfinite(numbers[row]):
            return False
        if statistic in (np.min, np.max) and row in lone:  # a person called Max may well tie with the highest
            return False
        if is_constant and (numbers[row] == 0 or statistic in (np.min, np.max, np.mean, np.median)):
            return False
        if statistic not in of_all:
            of_all[statistic] = statistic(others)
        run = numbers[starts[row] : row][is_plain[starts[row] : row]]
        # It is shown rounded, but a whole number that is near by chance proves little.
        places = -int(Decimal(repr(float(numbers[row]))).normalize().as_tuple().exponent)
        slack = (0.5001 * 10.0**-places if places > 0 else 0) + 1e-9 * abs(numbers[row])
        found = [of_all[statistic], *([statistic(run)] if len(run) >= shortest_run else [])]
        return any(abs(numbers[row] - each) <= slack for each in found)

    for label, rows in marked.items():
        check_time()
        named = _named_by(label.lower())
        enough = any if not label and rows[0] + len(rows) == len(numbers) else all
        shortest_run = 1 if _PLAINLY.fullmatch(label.strip().lower()) else 2  # a group of one has a subtotal too
        with np.errstate(all="ignore"):
            is_block = np.sum in named and len(others) > len(rows) and 0 < abs(total := others.sum()) < np.inf
            is_block = is_block and abs(numbers[rows].sum() - total) <= 1e-9 * abs(total)
            if is_block or any(enough(holds(row, statistic, shortest_run) for row in rows) for statistic in named):
                return rows[0], label
    return None


def _named_by(label: str) -> Sequence[Statistic]:
    words = _WORD.findall(label) or ["total"]
    keys = [next(key for key in _STATISTICS if re.fullmatch(key, word)) for word in words]
    return _OF_N if label == "n" else [statistic for key in keys for statistic in _STATISTICS[key]]


def _float(value: Any) -> float:
    try:
        return float(value.replace(",", ".") if isinstance(value, str) else value)
    except (TypeError, ValueError, OverflowError):
        return np.nan


def has_margins(table: Sequence[Sequence[int]]) -> bool:
    """Whether the last row and the last column both add up the others."""
    lines = (*table, *zip(*table, strict=True))
    return any(table[-1]) and all(len(line) > 2 and sum(line[:-1]) == line[-1] for line in lines)
