"""Whether a symmetric matrix is definite: proved for balls, and judged for floats."""

import numpy as np
from flint import arb_mat

from exactev.budget import check_time
from exactev.formula.programs import Floats


def inverse_of(matrix: arb_mat) -> arb_mat | None:
    """It holds the inverse of each member, so all are regular. None if that is not shown."""
    size = matrix.nrows()
    inverse = matrix.solve(arb_mat(np.eye(size, dtype=int).tolist()), nonstop=True, algorithm="precond")
    return inverse if all(entry.is_finite() for entry in inverse.entries()) else None


def is_positive_definite(matrix: arb_mat) -> bool:
    """For all symmetric members of a symmetric matrix of balls.

    The midpoint is so if its pivots are positive. If all members are regular, no eigenvalue changes sign.
    """
    rest = np.array(matrix.mid().tolist(), dtype=object)
    while len(rest):
        check_time()
        if not rest[0, 0] > 0:
            return False
        rest = rest[1:, 1:] - np.outer(rest[1:, 0] / rest[:1, 0], rest[0, 1:])
    return inverse_of(matrix) is not None


def kind_of_hessian(hessian: Floats) -> str:
    """ "maximum", "saddle" (it curves upward in some direction), "singular" or "unknown"."""
    units = np.where(hessian.diagonal() == 0, 1, abs(hessian.diagonal())) ** -0.5
    scaled = hessian * np.outer(units, units)
    if not np.isfinite(scaled).all():
        return "unknown"
    greatest = np.linalg.eigvalsh(scaled).max(initial=-1)
    return "saddle" if greatest > 1e-6 else "singular" if greatest > -1e-10 else "maximum"
