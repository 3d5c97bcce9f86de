"""Maximising out a parameter on which log f depends through a few terms, whose coefficients may be totals over rows."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import permutations
from typing import NamedTuple

from flint import fmpq

from exactev.formula import stated
from exactev.formula.algebra import (
    NoValue,
    add,
    divide,
    exp,
    log,
    mul,
    negate,
    power,
    primitive,
    scale,
    subtract,
)
from exactev.formula.derivative import derivative
from exactev.formula.forms import linear_form
from exactev.formula.graph import ONE, TRUE, ZERO, Node, name, walk
from exactev.formula.predictors import predictor_terms
from exactev.formula.rewrite import substitute
from exactev.formula.signs import NEGATIVE, NON_POSITIVE, NON_ZERO, NULL, POSITIVE, SIGN_OF
from exactev.formula.sums import collected, exponential_rate
from exactev.proof.candidates import Move
from exactev.proof.steps import Profile
from exactev.region.cell import Splitter
from exactev.region.totals import coefficient_signs, deciding_row, quotient_signs
from exactev.solver.cases import Case, best_of, equivalent
from exactev.solver.reductions.eliminate import Elimination, boundaries, has_open_totals
from exactev.solver.rules import Attempt, Declined, rule
from exactev.solver.smooth import Smooth, as_smooth
from exactev.solver.stationary import Stationary, monotone

_FEW = 4  # with more parameters a score has too many totals to be factored


class Peak(NamedTuple):
    """If all in `negative` are so, log f is strictly concave in a monotone function of the parameter. It has its
    maximum, `value`, at `point` if all in `positive` are so too, and else none. That point is within the bounds that
    log f itself puts on the parameter, which are the zeros of `walls`."""

    point: Node
    value: Node
    negative: tuple[Node, ...]
    positive: tuple[Node, ...] = ()
    walls: tuple[Node, ...] = ()
    is_vertex: bool = False


@rule(
    "profiling",
    "With coefficients free of the parameter, and u the parameter or its logarithm, log f may be a u + b exp(r u) + c; "
    "a quadratic in the parameter or in exp(r u); or a log(v - l) + b log(h - v) + c. Given the coefficients' signs, "
    "each rises to one maximum, in closed form, and then falls. A total of terms of one sign is zero only where each "
    "is, which is a case of its own.",
)
def profiling(smooth: Smooth) -> Attempt:
    conditional, problem = [], smooth.problem
    if problem.kept and not has_open_totals(smooth.objective):
        return Declined("elimination gives every case")
    for variable in smooth.names:
        if variable in problem.integers | problem.kept or (sides := boundaries(smooth, variable)) is None:
            continue
        for peak in _peaks(smooth, variable):
            if peak.is_vertex and has_open_totals(smooth.objective) and _is_best_searched(smooth, variable, peak):
                continue
            signs = [coefficient_signs(part, smooth.cell) for part in peak.negative]
            if signs == [NON_POSITIVE] and (cases := _beside_zeros(smooth, peak.negative[0])):
                return (yield from best_of(cases, smooth.incumbent, covering=smooth))
            if set(signs) != {NEGATIVE}:
                continue
            soft = [side for side in sides if not (side.strict and _is_among(side.margin, peak.walls))]
            margins = [substitute(side.margin, {variable: peak.point}) for side in soft]
            is_untied = all(len(side.margin.names) == 1 for side in sides)  # else they may bound the others too
            if is_untied and all(coefficient_signs(x, smooth.cell) == POSITIVE for x in (*peak.positive, *margins)):
                return (yield from equivalent(smooth, _profiled(smooth, variable, peak)))
            if all(len(x.names) <= 1 for x in (*peak.positive, *margins)):  # else they are curved sides of the region
                conditional.append((variable, peak, sides))
    if not conditional or problem.kept:
        return Declined("no parameter has a maximum in closed form, with coefficients of known sign")
    variable, peak, sides = conditional[0]
    valid = stated.all_of(*[stated.less(ZERO, part) for part in peak.positive])
    stationary = Stationary(variable, maximizer=(peak.point, valid, peak.value))
    return (yield from Elimination(smooth, stationary, sides).run(is_whole_goal=True))


def _is_best_searched(smooth: Smooth, variable: str, peak: Peak) -> bool:
    """With more than two parameters to search, the bounds on squared residuals are worth more than one fewer. And in a
    regression with varying weights, the totals of later vertices cancel too much for intervals. A second is
    taken only if it spares a search in more than one other parameter."""
    if has_open_totals(peak.negative[0]):
        predictors = [add(*predictor_terms(part, smooth.names)).names for part in walk(smooth.objective)]
        if any(variable in names and len(names) > (1 if len(smooth.names) == 3 else 2) for names in predictors):
            return True
    profile = replace(smooth, objective=peak.value)
    return sum(not _peaks(profile, other) for other in peak.value.names) > 2


def _is_among(margin: Node, walls: tuple[Node, ...]) -> bool:
    return any(primitive(margin)[1] == primitive(wall)[1] for wall in walls)


def _profiled(smooth: Smooth, variable: str, peak: Peak) -> Case:
    """The signs that were proved make the profile analytic, so it need not be read again."""
    others = stated.all_of(*[side.condition() for side in smooth.constraints if variable not in side.margin.names])
    rest = smooth.problem.without(variable, stated.exp(peak.value), others)
    step = Profile((variable,), peak.point, peak.value, TRUE)
    return Case(as_smooth(rest, peak.value), (Move(variable, peak.point),), step)


def _beside_zeros(smooth: Smooth, coefficient: Node) -> list[Case]:
    """The cell, cut by planes so that the coefficient is zero on lower dimensions only."""
    if (row := deciding_row(coefficient, smooth.cell)) is None:
        return []

    def beside(cell: Splitter) -> bool:
        is_beside = cell.decide(row, NON_ZERO)
        cell.pick_sides()
        return is_beside

    is_beside, part, rest = smooth.cell.split(beside)
    if not is_beside or not rest or not part.is_polyhedron():
        return []
    return [Case(Smooth.of(smooth.problem, part, smooth.objective)), *[Case(smooth.on(other)) for other in rest]]


def _peaks(smooth: Smooth, variable: str) -> list[Peak]:
    unknown = name(variable)
    is_positive = smooth.cell.signs(unknown) == POSITIVE
    terms = dict(collected(smooth.objective, variable, is_positive))
    rest, found = terms.pop(ONE, ZERO), []
    for (first, a), (second, b) in permutations(terms.items()) if len(terms) == 2 else ():
        with suppress(NoValue):  # a constant has the wrong sign
            if first.op == second.op == "log":
                return list(_between_logarithms(variable, (first.args[0], a), (second.args[0], b), rest))
            if first == unknown and second == power(unknown, 2):
                return [_vertex(a, b, rest)]
            for u in (unknown, log(unknown)) if is_positive else (unknown,):
                rate = exponential_rate(second, u, is_positive)
                if rate is None or smooth.cell.signs(rate) & NULL:
                    continue
                if first == u:
                    found.append(_of_exponent(_level(divide(a, rate), b, rest), rate, u))
                elif exponential_rate(first, u, is_positive) == (half := scale(fmpq(1, 2), rate)):
                    found.append(_of_exponent(_vertex(a, b, rest)._replace(positive=(a,)), half, u))
    return found


def _of_exponent(peak: Peak, rate: Node, u: Node) -> Peak:
    """From the peak in exp(rate u)."""
    best = divide(log(peak.point), rate)
    return peak._replace(point=best) if u.op == "name" else peak._replace(point=exp(best), walls=u.args)


def _vertex(a: Node, b: Node, c: Node) -> Peak:
    """Of a w + b w^2 + c."""
    point = scale(fmpq(1, 2), divide(a, negate(b)))
    return Peak(point, add(c, scale(fmpq(1, 2), mul(a, point))), (b,), is_vertex=True)


def _level(a: Node, b: Node, c: Node) -> Peak:
    """Of a log w + b w + c."""
    return Peak(divide(a, negate(b)), add(c, mul(a, subtract(subtract(log(a), log(negate(b))), ONE))), (b,), (a,))


def _between_logarithms(variable: str, first: tuple[Node, Node], second: tuple[Node, Node], c: Node) -> Iterator[Peak]:
    """Of a log(x) + b log(y) + c, where a positive combination of the lines x and y is constant."""
    (x, a), (y, b) = first, second
    slopes = [line[0] for line in map(linear_form, (x, y)) if line and list(line[0]) == [variable]]
    if len(slopes) == 2 and (ratio := -slopes[0][variable] / slopes[1][variable]) > 0:
        width, both = add(x, scale(ratio, y)), add(a, b)
        best = divide(mul(width, a), both)
        point = scale(1 / slopes[0][variable], subtract(best, substitute(x, {variable: ZERO})))
        value = add(c, mul(a, log(best)), mul(b, log(divide(mul(width, b), scale(ratio, both)))))
        yield Peak(point, value, (negate(a), negate(b)), (), (x, y))


@rule("monotone parameter", "Where the score in a parameter keeps a strict sign, the supremum is towards that end.")
def monotone_parameter(smooth: Smooth) -> Attempt:
    bounded = {x for side in smooth.soft if len(side.margin.names) == 1 for x in side.margin.names}
    for variable in (
        sorted(bounded - smooth.problem.integers - smooth.problem.kept) if has_open_totals(smooth.objective) else ()
    ):
        if (sides := boundaries(smooth, variable)) is not None and len(smooth.names) <= _FEW:
            signs = quotient_signs(derivative(smooth.objective, variable), smooth.cell)
            if signs in (POSITIVE, NEGATIVE):
                return (
                    yield from Elimination(smooth, monotone(variable, SIGN_OF[signs]), sides).run(is_whole_goal=True)
                )
    return Declined("log f is not seen to be monotone in a parameter")
