"""Exact linear algebra: whether linear inequalities have a solution, and null spaces."""

from collections.abc import Mapping, Sequence

from flint import arb_mat, fmpq, fmpq_mat

from exactev.budget import check_time

Inequality = tuple[Mapping[str, fmpq], fmpq, bool]  # slopes and constant of a form that is >= 0, or > 0 if True
_MOST_INEQUALITIES = 400
_FORM = "the form"


def attainable_signs(inequalities: Sequence[Inequality], slopes: Mapping[str, fmpq], constant: fmpq) -> set[int] | None:
    """The signs that an affine form takes where the inequalities hold. None if finding out would cost too much."""
    negated = {variable: -slope for variable, slope in slopes.items()}
    naming: list[Inequality] = [
        ({**slopes, _FORM: fmpq(-1)}, constant, False),
        ({**negated, _FORM: fmpq(1)}, -constant, False),
    ]
    bounds = _eliminated([*inequalities, *naming])
    if bounds is None:
        return None
    if any(not form and (value < 0 or (strict and value == 0)) for form, value, strict in bounds):
        return set()
    lower = max(
        [(-value / form[_FORM], strict) for form, value, strict in bounds if form and form[_FORM] > 0], default=None
    )
    upper = max(
        [(value / form[_FORM], strict) for form, value, strict in bounds if form and form[_FORM] < 0], default=None
    )
    if lower and upper and (lower[0] + upper[0], lower[1] or upper[1]) > (0, False):
        return set()
    signs = {side for side, end in ((-1, lower), (1, upper)) if end is None or end[0] < 0}
    return signs | ({0} if all(end is None or end <= (0, False) for end in (lower, upper)) else set())


def _eliminated(system: list[Inequality]) -> list[Inequality] | None:
    """What the system says of the form alone, by Fourier-Motzkin elimination."""
    while True:
        check_time()
        sides: dict[str, tuple[list[Inequality], list[Inequality]]] = {}
        for inequality in system:
            for variable, slope in inequality[0].items():
                sides.setdefault(variable, ([], []))[slope < 0].append(inequality)
        sides.pop(_FORM, None)
        if not sides:
            return system
        variable = min(sides, key=lambda candidate: len(sides[candidate][0]) * len(sides[candidate][1]))
        rising, falling = sides[variable]
        if len(rising) * len(falling) + len(system) > _MOST_INEQUALITIES:
            return None
        system = [inequality for inequality in system if variable not in inequality[0]]
        combined = [_combined(first, second, variable) for first in rising for second in falling]
        system += [inequality for inequality in combined if inequality[0] or inequality[1] <= 0]


def _combined(first: Inequality, second: Inequality, variable: str) -> Inequality:
    ratio = -first[0][variable] / second[0][variable]
    slopes = dict(first[0])
    for other, slope in second[0].items():
        slopes[other] = slopes.get(other, 0) + ratio * slope
    return (
        {other: slope for other, slope in slopes.items() if slope},
        first[1] + ratio * second[1],
        first[2] or second[2],
    )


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
