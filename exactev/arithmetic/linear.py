"""Exact linear algebra: whether linear inequalities have a solution, and null spaces."""

from collections.abc import Mapping, Sequence

from flint import arb_mat, fmpq, fmpq_mat

from exactev.budget import check_time

Inequality = tuple[Mapping[str, fmpq], fmpq, bool]  # slopes and constant of a form that is >= 0, or > 0 if True
_MOST_INEQUALITIES = 400


def is_feasible(inequalities: Sequence[Inequality]) -> bool | None:
    """By Fourier-Motzkin elimination. None if the system grows too large."""
    system = list(inequalities)
    while True:
        check_time()
        if any(not slopes and (constant < 0 or (strict and constant == 0)) for slopes, constant, strict in system):
            return False
        sides: dict[str, tuple[list[Inequality], list[Inequality]]] = {}
        for inequality in system:
            for variable, slope in inequality[0].items():
                sides.setdefault(variable, ([], []))[slope < 0].append(inequality)
        if not sides:
            return True
        variable = min(sides, key=lambda candidate: len(sides[candidate][0]) * len(sides[candidate][1]))
        rising, falling = sides[variable]
        if len(rising) * len(falling) + len(system) > _MOST_INEQUALITIES:
            return None
        system = [inequality for inequality in system if inequality[0] and variable not in inequality[0]]
        system += [_combined(first, second, variable) for first in rising for second in falling]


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
    """A basis of the vectors orthogonal to the rows: for each free coordinate, the one that is 1 there and 0 at the rest."""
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
