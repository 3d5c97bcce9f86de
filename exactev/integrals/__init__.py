"""Integrals in one variable: in closed form where one is known, else certified by Arb's quadrature."""

from exactev.integrals.route import integral
from exactev.integrals.score import factored_derivative

__all__ = ["factored_derivative", "integral"]
