"""Exact linear algebra: whether linear inequalities have a solution, and null spaces."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import gcd, lcm

from flint import arb_mat, fmpq, fmpq_mat

from exactev.budget import check_time

Inequality = tuple[Mapping[str, int], int, bool]  # slopes and constant of a form that is >= 0, or > 0 if True
_MOST_INEQUALITIES = 400
_FORM = "the form"


def in_whole_numbers(slopes: Mapping[str, fmpq], constant: fmpq) -> tuple[dict[str, int], int]:
    """A positive multiple of a form, in Python's whole numbers: they are several times quicker to combine."""
    unit = lcm(int(constant.q), *[int(slope.q) for slope in slopes.values()])
    return {variable: int((unit * slope).p) for variable, slope in slopes.items()}, int((unit * constant).p)


def attainable_signs(inequalities: Sequence[Inequality], slopes: Mapping[str, fmpq], constant: fmpq) -> set[int] | None:
    """The signs that an affine form takes where the inequalities hold. None if finding out would cost too much."""
    whole, shift = in_whole_numbers(slopes, constant)
    negated = {variable: -slope for variable, slope in whole.items()}
    bounds = _eliminated([*inequalities, ({**whole, _FORM: -1}, shift, False), ({**negated, _FORM: 1}, -shift, False)])
    if bounds is None:
        return None
    if any(not form and (value < 0 or (strict and value == 0)) for form, value, strict in bounds):
        return set()
    lower = _tightest([bound for bound in bounds if bound[0] and bound[0][_FORM] > 0])
    upper = _tightest([bound for bound in bounds if bound[0] and bound[0][_FORM] < 0])
    gaps = [_combined(first, second, _FORM) for first in lower for second in upper]
    if any(value < 0 or (strict and value == 0) for _, value, strict in gaps):
        return set()
    signs = {side for side, ends in ((-1, lower), (1, upper)) if all(value > 0 for _, value, _ in ends)}
    holds_zero = all(value > 0 or (value == 0 and not strict) for _, value, strict in lower + upper)
    return signs | {0} if holds_zero else signs


def _tightest(bounds: list[Inequality]) -> list[Inequality]:
    """Of bounds on one side of the form, the one that implies the others."""
    best = bounds[:1]
    for slopes, constant, strict in bounds[1:]:
        slack = constant * abs(best[0][0][_FORM]) - best[0][1] * abs(slopes[_FORM])
        if slack < 0 or (slack == 0 and strict):
            best = [(slopes, constant, strict)]
    return best


def _eliminated(system: list[Inequality]) -> list[Inequality] | None:
    """What the system says of the form alone, by Fourier-Motzkin elimination."""
    while True:
        check_time()
        sides: dict[str, tuple[list[Inequality], list[Inequality]]] = defaultdict(lambda: ([], []))
        for each in system:
            for variable, slope in each[0].items():
                sides[variable][slope < 0].append(each)
        sides.pop(_FORM, None)
        if not sides:
            return system
        variable = min(sides, key=lambda candidate: len(sides[candidate][0]) * len(sides[candidate][1]))
        rising, falling = sides[variable]
        if len(rising) * len(falling) + len(system) > _MOST_INEQUALITIES:
            return None
        system = [each for each in system if variable not in each[0]]
        combined = [_combined(first, second, variable) for first in rising for second in falling]
        distinct = {(frozenset(each[0].items()), *each[1:]): each for each in combined if each[0] or each[1] <= 0}
        system += distinct.values()


def _combined(first: Inequality, second: Inequality, variable: str) -> Inequality:
    mine, theirs = -second[0][variable], first[0][variable]
    slopes = {other: mine * slope for other, slope in first[0].items()}
    for other, slope in second[0].items():
        slopes[other] = slopes.get(other, 0) + theirs * slope
    constant = mine * first[1] + theirs * second[1]
    common = gcd(constant, *slopes.values()) or 1
    slopes = {other: slope // common for other, slope in slopes.items() if slope}
    return slopes, constant // common, first[2] or second[2]


def null_space(rows: Sequence[Sequence[fmpq]], width: int) -> dict[int, list[fmpq]]:
    """A basis of the vectors orthogonal to the rows, each 1 at its own free coordinate and 0 at the others."""
    matrix = fmpq_mat(len(rows), width, [entry for row in rows for entry in row])
    reduced, rank = (matrix.transpose() * matrix).rref()
    pivots = {next(place for place in range(width) if reduced[row, place]): row for row in range(rank)}
    return {
        free: [-reduced[pivots[place], free] if place in pivots else fmpq(place == free) for place in range(width)]
        for free in range(width)
        if free not in pivots
    }


def is_positive_semidefinite(matrix: fmpq_mat | arb_mat) -> bool:
    """A symmetric matrix has no negative eigenvalue if no coefficient of det(x + A) is negative."""
    return all(value >= 0 for value in (-matrix).charpoly().coeffs())
