"""The likelihood set of a curve fitted by least squares, as that of its residuals alone on a bounded box."""

from contextlib import suppress
from dataclasses import replace

from exactev.constants import compare
from exactev.constants.enclosure import float_bounds
from exactev.errors import Unable
from exactev.evidence.threshold import Threshold
from exactev.formula import stated
from exactev.formula.algebra import divide, negate, subtract
from exactev.formula.graph import ONE, Node
from exactev.proof.candidates import contenders
from exactev.proof.goals import Problem
from exactev.solver.curve_bounds import curve_bounds
from exactev.solver.reductions.curves import fitted_curve
from exactev.solver.reductions.nested import Nested, nestings
from exactev.solver.rules import Declined
from exactev.solver.smooth import Smooth, sole_smooth


def for_a_curve(threshold: Threshold, subject: Node) -> Threshold | None:
    """A plainer problem and level that give the subject the same set."""
    with suppress(Unable):
        return _plainer(threshold, subject)
    return None


def _plainer(threshold: Threshold, subject: Node) -> Threshold | None:
    if (smooth := _one_cell(threshold.problem)) is None:
        return None
    if (curve := fitted_curve(smooth)) is not None:
        # Below the level by a margin, so that no value is lost at which f only tends to the level.
        level = float_bounds(threshold.level)[0]
        bounds = curve_bounds(smooth, curve, level - 1e-9 * (1 + abs(level)))
        return None if isinstance(bounds, Declined) else replace(threshold, problem=threshold.problem.also(*bounds))
    for nested in nestings(smooth.problem, smooth.cell, smooth.objective):
        inner = _one_cell(nested.inner) if subject.names <= set(nested.inner.names) else None
        if inner is not None and fitted_curve(inner) and (least := least_fit(threshold, nested)) is not None:
            return replace(threshold, problem=nested.inner, level=least)
    return None


def _one_cell(problem: Problem) -> Smooth | None:
    return sole_smooth(problem) if len(problem.names) > 2 else None


def least_fit(threshold: Threshold, nested: Nested) -> Node | None:
    """The g from which on the supremum of h + w g reaches the level. That supremum is convex in g and never falls,
    so if it is below the level at one lesser g, it is at all of them."""
    solve, shortfall = threshold.engine.solve, divide(subtract(nested.rest, threshold.level), nested.weight)
    best = contenders(solve(replace(nested.outer, formula=stated.exp(shortfall))))
    if len({x.value for x in best}) != 1 or not any(x.attained for x in best):
        return None
    least = negate(best[0].value)
    below = solve(nested.given(subtract(least, ONE)))
    return least if all(compare(x.value, threshold.level) < 0 for x in below) else None
