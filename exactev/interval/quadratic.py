"""The maximum of quadratics on the cube [-1, 1]^d, and the part of the cube where they may reach a level.

Floats choose the multipliers and the Cholesky factor. Any choice gives valid bounds, as what the factor leaves
unexplained is bounded on the cube and added to the constant. The last axis of each array runs over the boxes.
"""

from typing import NamedTuple

import numpy as np

from exactev.arithmetic.rounding import TINY, UNIT, Floats
from exactev.interval.taylor_models import Terms, rounded_up


class Quadratic(NamedTuple):
    """constant + gradient . e - e . curvature . e / 2, for a symmetric `curvature`."""

    constant: Floats
    gradient: Floats
    curvature: Floats

    @staticmethod
    def of(terms: Terms, size: int) -> "Quadratic":
        """It lies above the polynomial, whose cubic terms are bounded by their sizes."""
        count, cubic = np.size(terms[()]), sum(np.abs(np.ravel(part)) for key, part in terms.items() if len(key) > 2)
        gradient, curvature = np.zeros((size, count)), np.zeros((size, size, count))
        for key, part in terms.items():
            if len(key) in (1, 2):
                (gradient if len(key) == 1 else curvature)[key] = np.ravel(part)
        return Quadratic(np.ravel(terms[()]), gradient, -(curvature + curvature.swapaxes(0, 1))).raised(
            rounded_up(cubic)
        )

    def raised(self, amount: Floats) -> "Quadratic":
        return self._replace(constant=_sum_above(self.constant, amount, np.abs(amount), 0))

    def plus(self, other: "Quadratic") -> "Quadratic":
        """It lies above the sum, as the constant pays for rounding."""
        gradient, curvature = self.gradient + other.gradient, self.curvature + other.curvature
        magnitude = np.abs(other.constant) + np.abs(gradient).sum(0) + np.abs(curvature).sum((0, 1))
        return Quadratic(_sum_above(self.constant, other.constant, magnitude, 0), gradient, curvature)

    def termwise_bound(self) -> Floats:
        diagonal, slope = np.einsum("jjb->jb", self.curvature), np.abs(self.gradient)
        own = np.where(diagonal > slope, slope * (slope / diagonal) / 2, slope - diagonal / 2)
        sizes = np.abs(self.curvature).sum((0, 1))
        excess = own.sum(0) + (sizes - np.abs(diagonal).sum(0)) / 2
        return _sum_above(self.constant, excess, slope.sum(0) + sizes, len(slope) ** 2)


class Ellipsoid(NamedTuple):
    """On the cube the quadratic is at most `height` - t^2/2, for a t with |e_j - centre_j| <= widths_j t + slack_j."""

    height: Floats
    centre: Floats
    widths: Floats
    slack: Floats

    def sides(self, level: Floats) -> tuple[Floats, Floats]:
        """Where the level may be reached. NaN says nothing."""
        depth = np.sqrt(rounded_up(2 * np.maximum(self.height - level, 0.0)))
        reach = rounded_up(self.widths * depth + self.slack + 2 * UNIT * np.abs(self.centre))
        return self.centre - reach, self.centre + reach


def _sum_above(first: Floats, second: Floats, magnitude: Floats, operations: int) -> Floats:
    """The second took so many roundings, of numbers up to the magnitude."""
    return first + second + rounded_up((operations + 8) * UNIT * magnitude + 4 * UNIT * np.abs(first))


def _cholesky(matrix: Floats) -> Floats:
    """Of the matrix plus a diagonal that makes it positive definite, in the manner of Gill and Murray."""
    rest, factor, size = matrix.copy(), np.zeros_like(matrix), len(matrix)
    least = 1e-15 * np.abs(np.einsum("jjb->jb", matrix)) + 1e-100
    for j in range(size):
        column, later = rest[j + 1 :, j], rest[j + 1 :, j + 1 :]
        needed = column * column / (np.maximum(np.einsum("jjb->jb", later), np.abs(column)) + TINY)
        factor[j, j] = np.sqrt(np.maximum(np.maximum(np.abs(rest[j, j]), least[j]), needed.max(0, initial=0.0)))
        factor[j + 1 :, j] = column / factor[j, j]
        later -= factor[j + 1 :, j, None] * factor[None, j + 1 :, j]
    return factor


def _inverse(factor: Floats) -> Floats:
    inverse = np.zeros_like(factor)
    for j in range(len(factor)):
        inverse[j, j] = 1.0
        inverse[j, :j] = -np.einsum("kb,kib->ib", factor[j, :j], inverse[:j, :j])
        inverse[j] /= factor[j, j]
    return inverse


def ellipsoid(quadratic: Quadratic, multipliers: Floats) -> Ellipsoid:
    """With the multipliers of the constraints e_j^2 <= 1."""
    constant, gradient, curvature = quadratic
    size = len(gradient)
    identity = np.eye(size)[:, :, None]
    factor = _cholesky(curvature + identity * multipliers)
    inverse = _inverse(factor)
    target = np.einsum("jkb,kb->jb", inverse, gradient)
    # For any L and y the quadratic is constant + |y|^2/2 - |L'e - y|^2/2 + (gradient - Ly).e + e.(LL' - curvature).e/2.
    unexplained = np.einsum("ikb,jkb->ijb", factor, factor) - curvature
    excess = np.where(identity, np.maximum(unexplained, 0.0), np.abs(unexplained)).sum((0, 1)) / 2
    excess += np.abs(gradient - np.einsum("jkb,kb->jb", factor, target)).sum(0) + (target * target).sum(0) / 2
    reach = np.abs(factor).sum(0) + np.abs(target)  # bounds L'e and y
    magnitude = (reach * reach).sum(0) + np.abs(gradient).sum(0) + np.abs(curvature).sum((0, 1))
    # For any V, e = V'y + V'(L'e - y) + (I - V'L')e.
    slack = np.abs(identity - np.einsum("kib,jkb->ijb", inverse, factor)).sum(1)
    slack += (size + 2) * UNIT * (1 + np.einsum("kjb,kb->jb", np.abs(inverse), reach))
    widths = np.sqrt(rounded_up((inverse * inverse).sum(0)))
    height = _sum_above(constant, excess, magnitude, size * size + size)
    return Ellipsoid(height, np.einsum("kjb,kb->jb", inverse, target), widths, slack)


def improved_multipliers(multipliers: Floats, found: Ellipsoid) -> Floats:
    """Each as if it alone were to bring the centre onto the cube."""
    pulled = multipliers + (np.abs(found.centre) - 1) / (found.widths * found.widths)
    return np.where(pulled < np.inf, np.maximum(pulled, 0.0), 0.0)
