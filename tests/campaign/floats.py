"""Primitive trees at many points at once, in floats. This only proposes points; NaN stands for no value."""

from fractions import Fraction
from functools import reduce

import numpy as np
from scipy import special

_CLOSE = 1e-11


def _times(a, b):
    """0 log 0 = 0."""
    return np.where((a == 0) | (b == 0), 0.0, a * b)


_FOLDS = {"+": np.add, "*": _times, "min": np.minimum, "max": np.maximum}
_FUNCTIONS = {
    **{op: getattr(np, op) for op in ("exp", "log", "abs", "sin", "cos", "sinh", "cosh", "tanh")},
    **{op: getattr(np, op) for op in ("asin", "acos", "atan", "asinh", "acosh", "atanh")},
    **{op: getattr(special, op) for op in ("gamma", "rgamma", "loggamma", "erf", "erfc")},
    "^": np.power,
    "pi": lambda: np.pi,
    "LambertW": lambda x: special.lambertw(x).real,
}


def value(node, points):
    if type(node) is str:
        return points[node]
    if type(node) is Fraction:
        return np.float64(node.numerator / node.denominator)
    op, *args = node
    if op == "piecewise":
        return _select(args, points, value)
    values = [value(arg, points) for arg in args]
    return reduce(_FOLDS[op], values) if op in _FOLDS else _FUNCTIONS[op](*values)


def _select(args, points, evaluate):
    result = np.nan
    for branch, condition in zip(args[-2::-2], args[::-2], strict=True):
        result = np.where(holds(condition, points), evaluate(branch, points), result)
    return result


def log_size(node, points):
    """log |node|, without overflow where the formula is a product."""
    op, *args = node if isinstance(node, tuple) else (None,)
    if op == "*":
        return sum(log_size(arg, points) for arg in args)
    if op == "^":
        exponent = value(args[1], points)
        return np.where(exponent == 0, 0, exponent * log_size(args[0], points))
    if op == "exp":
        return value(args[0], points)
    if op in ("gamma", "rgamma"):
        return special.gammaln(value(args[0], points)) * (1 if op == "gamma" else -1)
    if op == "piecewise":
        return _select(args, points, log_size)
    return np.log(np.abs(value(node, points)))


def holds(node, points):
    op, *args = node
    if op in ("and", "or"):
        fold = np.logical_and if op == "and" else np.logical_or
        return reduce(fold, [holds(arg, points) for arg in args], np.bool_(op == "and"))
    if op == "not":
        return ~holds(args[0], points)
    left = value(args[0], points)
    right = np.rint(left) if op == "whole" else value(args[1], points)
    if op in ("<", "<="):
        return left < right if op == "<" else left <= right
    return np.abs(left - right) <= _CLOSE * (np.abs(left) + (np.abs(right) if np.any(right) else 1e-3))
