"""What floats say of a climb that ended at no proved maximum."""

from dataclasses import dataclass

import numpy as np

from exactev.analysis.places import at_point
from exactev.formula import stated
from exactev.local.ascent import Flags
from exactev.local.matrices import kind_of_hessian
from exactev.local.pieces import exact_point
from exactev.local.search import End

_LARGE, _HUGE = 5, 1e15
_FACTORS = np.array([0.01, 1.5, 4.0, 16.0])[:, None]  # far inward f must be lower, and outward never
_OUTWARD_STEPS = np.array([1.0, 4.0, 16.0])[:, None]


@dataclass(frozen=True)
class Diagnosis:
    """`text` follows "the climb". If `is_final`, no other method is likely to prove a maximum close by."""

    text: str
    is_final: bool = False


def _to_infinity(end: End, leaving: Flags) -> Diagnosis:
    ways = [f"{end.names[axis]} -> {'-' * int(end.climb.point[axis] < 0)}oo" for axis in np.flatnonzero(leaving)]
    return Diagnosis(f"ran off to infinity, as {', '.join(ways)}", True)


def diagnosis(end: End) -> Diagnosis | None:
    """None if nothing seems wrong with the point."""
    if end.climb.height == -np.inf:
        return Diagnosis("found no point where the likelihood is positive")
    far = [f"{x} -> {'-' * (value.rough < 0)}oo" for x, value in end.point.items() if abs(value.rough) > _HUGE]
    if far and (not end.climb.converged or end.wholes):
        return Diagnosis(f"ran off to infinity, as {', '.join(far)}", True)
    if end.climber is None:
        return None
    point, ascent, slack = end.climb.point, end.climber.ascent, 1e-6 * (1 + abs(end.climb.height))
    free = (ascent.lo < point) & (point < ascent.hi)
    gaps = np.minimum(point - ascent.lo, ascent.hi - point)
    if (at_edge := free & (gaps < 1e-12 * (1 + abs(point)))).any() and not end.climb.converged:
        ends = np.where(point - ascent.lo == gaps, ascent.lo, ascent.hi)
        ways = [f"{end.names[axis]} -> {ends[axis]:g}" for axis in np.flatnonzero(at_edge)]
        edge = exact_point(end.names, np.where(at_edge, ends, point)) | end.wholes
        is_left_out = not at_point(edge).holds(stated.all_of(*end.branch))
        return Diagnosis(f"ran to the edge of the space, as {', '.join(ways)}", is_left_out)
    large = (abs(point) > _LARGE) & np.isinf(np.where(point > 0, ascent.hi, ascent.lo))
    for leaving in (large, *np.diag(large)[large], np.isinf(ascent.hi - ascent.lo) & large.any()):
        lower, *higher = ascent.heights(point * np.where(leaving, _FACTORS, 1)) - end.climb.height
        if lower < -slack <= min(higher):
            return _to_infinity(end, leaving)
    if end.climb.blocked or end.climb.converged:
        return None
    (gradient,), (hessian,) = ascent.slopes(point[None])
    gradient, hessian = gradient[free], hessian[np.ix_(free, free)]
    kind = kind_of_hessian(hessian)
    if kind == "unknown" or not np.isfinite(gradient).all():
        return Diagnosis("ended where floats overflow, on its way to infinity or to a singular point")
    units = np.where(hessian.diagonal() == 0, 1, abs(hessian.diagonal())) ** -0.5
    values, axes = np.linalg.eigh(hessian * np.outer(units, units))
    step = np.zeros(len(point))
    step[free] = units * (axes @ (axes.T @ (units * gradient) / np.maximum(abs(values), 1e-12)))
    # Towards an asymptote Newton's steps never shrink, and the height never falls.
    leaving = large & (abs(step) > 1e-3 * abs(point)) & (step * point > 0)
    heights = ascent.heights((point + _OUTWARD_STEPS * step).clip(ascent.lo, ascent.hi))
    if leaving.any() and heights.min() >= end.climb.height - slack:
        return _to_infinity(end, leaving)
    if gradient @ step[free] > slack:
        return Diagnosis("was still rising when it stopped")
    moving = ", ".join(np.array(end.names)[free][abs(axes[:, -1]) > 0.05]) if free.any() else ""
    if kind == "saddle":
        what = "saddle point" if values[0] < 0 else "minimum, or a saddle point"
        return Diagnosis(f"ended at a {what}, from which f rises along {moving}", True)
    if kind == "singular":
        return Diagnosis(f"ended on a ridge or at an inflection: the Hessian is singular, along {moving}")
    return None
