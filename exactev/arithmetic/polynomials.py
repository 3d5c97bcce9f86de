"""Isolating the real roots of integer polynomials, by Descartes' rule of signs and bisection."""

from itertools import pairwise

from flint import fmpq, fmpz, fmpz_poly

from exactev.budget import check_time

_X_PLUS_ONE = fmpz_poly([1, 1])


def isolate_real_roots(polynomial: fmpz_poly) -> list[tuple[fmpq, fmpq]]:
    """Ascending intervals with one root each, for an irreducible polynomial of degree two or more.

    Such a polynomial has no rational root, so none lies on a cut.
    """
    coefficients = polynomial.coeffs()
    mirrored = [-value if degree % 2 else value for degree, value in enumerate(coefficients)]
    return [(-upper, -lower) for lower, upper in reversed(_positive_roots(mirrored))] + _positive_roots(coefficients)


def _sign_changes(coefficients: list[fmpz]) -> int:
    return sum(left != right for left, right in pairwise([value > 0 for value in coefficients if value]))


def _positive_roots(coefficients: list[fmpz]) -> list[tuple[fmpq, fmpq]]:
    if not _sign_changes(coefficients):
        return []
    degree = len(coefficients) - 1
    leading = coefficients[-1].bit_length()
    # Fujiwara: every root is smaller than twice the largest |a_k / a_n|^(1 / (n - k)).
    reach = 2 + max(
        0, *[(value.bit_length() - leading + 1) // (degree - k) for k, value in enumerate(coefficients[:-1])]
    )
    found = []
    pending = [([value << (reach * k) for k, value in enumerate(coefficients)], fmpq(0), fmpq(2) ** reach)]
    while pending:
        check_time()
        part, lower, width = pending.pop()  # part's roots in (0, 1) are the roots in (lower, lower + width)
        changes = _sign_changes(fmpz_poly(part[::-1])(_X_PLUS_ONE).coeffs())
        if changes == 1:
            found.append((lower, lower + width))
        elif changes:
            left = [value << (degree - k) for k, value in enumerate(part)]
            pending.append((fmpz_poly(left)(_X_PLUS_ONE).coeffs(), lower + width / 2, width / 2))
            pending.append((left, lower, width / 2))
    return found
