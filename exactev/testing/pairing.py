"""Pairing a library's parameters with a likelihood's, by what they mean."""

import math
from collections.abc import Callable, Mapping
from fractions import Fraction
from itertools import product
from typing import Any

import numpy as np

from exactev.errors import InvalidInput
from exactev.evidence import Likelihood, Value
from exactev.models.design import as_floats
from exactev.reading.names import listed
from exactev.testing.closeness import combined, is_rounding, read_claim, shown

Columns = Mapping[str, Any]  # of floats, by coefficient
Coding = dict[str, dict[str, Fraction]]
_SAME_COLUMN = 1e-11  # of a column's size: a product or a logarithm may have been rounded another way
_SAME_HEIGHT = 1e-4
_STEPS = (1 / 16, 1 / 4)


def coding_between(theirs: Columns, ours: Mapping[str, Any]) -> Coding | None:
    """Our coefficients as sums of theirs, so that both give one predictor; None if the columns span other spaces."""
    if not theirs or not ours:
        return None
    wanted = np.column_stack(list(theirs.values())).astype(float)
    if any(len(each) != len(wanted) and not each.cells.is_single for each in ours.values()):
        return None
    basis = np.column_stack([np.broadcast_to(as_floats(each), len(wanted)) for each in ours.values()])
    names, sizes = list(ours), np.maximum(abs(basis).max(axis=0), np.finfo(float).tiny)
    coding: Coding = {key: {} for key in names}
    for label, column in zip(theirs, wanted.T, strict=True):
        slack = _SAME_COLUMN * abs(column).max()
        equal = [key for key, each in zip(names, basis.T, strict=True) if abs(each - column).max() <= slack]
        if equal:
            coding[label if label in equal else next((x for x in equal if not coding[x]), equal[0])][label] = Fraction(
                1
            )
            continue
        scaled = np.linalg.lstsq(basis / sizes, column)[0]
        weights = [_simplest(weight) for weight in np.where(abs(scaled) > slack, scaled / sizes, 0).tolist()]
        if not abs(basis @ np.array(weights, dtype=float) - column).max() <= slack:
            return None
        for key, weight in zip(names, weights, strict=True):
            coding[key] |= {label: weight} if weight else {}
    return coding


def _simplest(weight: float) -> Fraction:
    simple = Fraction(weight).limit_denominator(1000)
    return simple if math.isclose(simple, weight, rel_tol=_SAME_COLUMN) else Fraction(weight)


def recoded(estimates: Mapping[str, Any], coding: Coding) -> dict[str, Any]:
    return {key: combined(*[(weight, estimates[x]) for x, weight in row.items()]) for key, row in coding.items() if row}


def without_held(point: Mapping[str, Any], f: Likelihood) -> dict[str, Any]:
    """A parameter that the likelihood holds fixed must have that value in the fit, or the fit is of another model."""
    held = getattr(f, "held", {})
    for key in point.keys() & held.keys():
        claim, value = read_claim(point[key]), Value(held[key])
        if claim is None or not is_rounding(claim, value):
            raise InvalidInput(
                f"the likelihood holds {key} at {shown(value)}, but the fit has {shown(claim)}, so it is a fit of "
                "another model; hold the same parameters in both"
            )
    return {key: value for key, value in point.items() if key not in held}


def paired(values: Mapping[str, Any], f: Likelihood, height: Callable[[dict[str, float]], float]) -> dict[str, str]:
    """Our name for each of theirs. Those that differ go in order, if their log-likelihood, `height`, bears that out."""
    spare, foreign = [x for x in f.names if x not in values], [key for key in values if key not in f.names]
    if not spare or len(spare) != len(foreign):
        return {key: key for key in values}
    ours = {key: key for key in values} | dict(zip(foreign, spare, strict=True))
    if not _moves_alike({key: float(value) for key, value in values.items()}, ours, foreign, f, height):
        raise InvalidInput(
            f"the fit's {listed(foreign)} are not the likelihood's {listed(spare)} in that order: the two "
            "log-likelihoods do not change alike. Give the claim as {name: number}, in the likelihood's terms"
        )
    return ours


def _moves_alike(
    centre: dict[str, float],
    ours: Mapping[str, str],
    moved: list[str],
    f: Likelihood,
    height: Callable[[dict[str, float]], float],
) -> bool:
    """Whether both log-likelihoods change in proportion with steps in these parameters. A cost may be a mean."""

    def both(point: dict[str, float]) -> tuple[float, float] | None:
        try:
            own = float(f.at({ours[key]: value for key, value in point.items()}).log())
        except InvalidInput:
            return None
        with np.errstate(all="ignore"):
            pair = own, float(height(point))
        return pair if all(map(math.isfinite, pair)) else None

    if not all(map(math.isfinite, centre.values())):
        return True  # it is refuted in any order
    if (start := both(centre)) is None:
        return False
    changes = []
    for key, share in product(moved, _STEPS):
        step = share * (abs(centre[key]) or 1)
        end = both({**centre, key: centre[key] + step}) or both({**centre, key: centre[key] - step})
        changes += [] if end is None else [(end[0] - start[0], end[1] - start[1])]
    if not changes:
        return False
    own, theirs = np.array(changes).T
    factor = own @ theirs / (theirs @ theirs) if theirs.any() else 1.0
    noise = 1e-12 * (abs(start[0]) + abs(factor * start[1]))
    return bool(factor > 0 and np.allclose(factor * theirs, own, rtol=_SAME_HEIGHT, atol=noise))
