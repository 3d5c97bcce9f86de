"""Sums of rational matrices over polynomials in one variable, and their exact elimination."""

from collections.abc import Sequence
from math import prod

from flint import fmpq_mat, fmpq_poly

from exactev.budget import check_time

Matrix = list[list[fmpq_poly]]


def over_one_denominator(parts: Sequence[tuple[fmpq_poly, fmpq_mat]]) -> tuple[Matrix, fmpq_poly]:
    """The sum of matrix / polynomial, as numerators and the product of the polynomials."""
    common, size = prod([divisor for divisor, _ in parts], start=fmpq_poly([1])), range(parts[0][1].nrows())
    entries = [[fmpq_poly() for _ in size] for _ in size]
    for divisor, matrix in parts:
        check_time()
        others = common // divisor
        entries = [[entries[i][j] + others * matrix[i, j] for j in size] for i in size]
    return entries, common


def eliminated(matrix: Matrix, steps: int = -1) -> Matrix | None:
    """Bareiss's triangular form, whose diagonal holds the leading minors; None if a pivot is 0. After fewer steps, the
    block that is left is the Schur complement times the last pivot."""
    rows, previous = [list(row) for row in matrix], fmpq_poly([1])
    for k, pivots in enumerate(rows[:steps]):
        if pivots[k].is_zero():
            return None
        for row in rows[k + 1 :]:
            check_time()
            row[k + 1 :] = [(row[j] * pivots[k] - row[k] * pivots[j]) // previous for j in range(k + 1, len(rows))]
        previous = pivots[k]
    return rows


def back_substituted(triangle: Matrix, size: int, column: int) -> list[fmpq_poly]:
    """The solution for one right-hand column, times the determinant."""
    solution: list[fmpq_poly] = []
    for k in reversed(range(size)):
        known = sum(map(fmpq_poly.__mul__, triangle[k][k + 1 : size], solution), fmpq_poly())
        solution.insert(0, (triangle[size - 1][size - 1] * triangle[k][column] - known) // triangle[k][k])
    return solution
