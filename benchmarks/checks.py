"""Every answer is an enclosure, and enclosures of one number must meet."""

from collections.abc import Mapping
from itertools import combinations
from typing import Any

import mpmath

from benchmarks.timing import Answer

FLOAT_TOLERANCE = 1e-5  # ten times the gap asked of MAiNGO, which also lets constraints be broken by 1e-6
WORKING_DIGITS = 80


def around(value: Any, tolerance: float = FLOAT_TOLERANCE) -> tuple[Any, Any]:
    """The enclosure that an unproved number stands for; the tolerance is relative above 1, and absolute below."""
    with mpmath.workdps(WORKING_DIGITS):
        centre = mpmath.mpf(value)
        slack = tolerance * max(1, abs(centre))
        return centre - slack, centre + slack


def enclosure(lower: str, upper: str) -> tuple[Any, Any]:
    """Printed bounds, widened by far more than the rounding of reading them."""
    return around(lower, 1e-45)[0], around(upper, 1e-45)[1]


def is_sharp(bounds: tuple[Any, Any], digits: int) -> bool:
    lower, upper = bounds
    with mpmath.workdps(WORKING_DIGITS):
        scale = 1 if lower <= 0 <= upper else max(abs(lower), abs(upper))
        return bool(0 <= upper - lower <= scale * mpmath.mpf(10) ** -digits)


def disagreements(answers: Mapping[str, Answer]) -> list[str]:
    found = []
    for (one, first), (other, second) in combinations(answers.items(), 2):
        if len(first) != len(second):
            found.append(f"{one} gives {len(first)} numbers, and {other} {len(second)}")
        elif apart := [(x, y) for x, y in zip(first, second, strict=True) if not (x[0] <= y[1] and y[0] <= x[1])]:
            found.append(f"{one} gives {_text(apart[0][0])}, and {other} {_text(apart[0][1])}")
    return found


def _text(bounds: tuple[Any, Any]) -> str:
    return f"[{mpmath.nstr(bounds[0], 33)}, {mpmath.nstr(bounds[1], 33)}]"
