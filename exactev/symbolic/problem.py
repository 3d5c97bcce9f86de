"""A supremum in symbols: the order in which its parameters are eliminated, and which of its peaks is the highest."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice, permutations
from typing import TypeVar

from exactev.analysis.places import AtPoint, has_whole_coefficients
from exactev.errors import Unable
from exactev.formula import stated
from exactev.formula.algebra import NoValue, mul, primitive, subtract
from exactev.formula.derivative import derivative
from exactev.formula.forms import as_polynomial, linear_form, solved_for
from exactev.formula.graph import MINUS_INFINITY, ONE, RELATIONS, TRUE, ZERO, Node, is_integer, name, walk
from exactev.formula.place import Place
from exactev.formula.rational import atoms_of, cancel, coefficients, factor
from exactev.formula.resolve import Resolver
from exactev.formula.rewrite import restate, substitute
from exactev.formula.signs import NON_NEGATIVE, POSITIVE
from exactev.region.first_cell import conjuncts
from exactev.symbolic.case import Case
from exactev.symbolic.constants import Constants, whole_names
from exactev.symbolic.emptiness import functions_in
from exactev.symbolic.intervals import NoClosedForm
from exactev.symbolic.logarithms import normal_form
from exactev.symbolic.monotonicity import proves_sign
from exactev.symbolic.peaks import Coordinate, Elimination, Peak, Reason
from exactev.symbolic.whole_numbers import NOT_WHOLE, peaks_by_steps

_Result = TypeVar("_Result")
_MOST_ORDERS, _UNSOLVABLE = 6, 9


class Problem:
    """The supremum over the parameters where the condition holds. Those in `outermost` are eliminated last.

    Whole-number parameters are first let range over the reals. That gives an upper bound, which is the supremum itself
    if it is taken at a whole point.
    """

    def __init__(
        self,
        formula: Node,
        condition: Node,
        parameters: tuple[str, ...],
        outermost: tuple[str, ...],
        constants: Constants,
        profiled: tuple[str, ...] = (),
    ) -> None:
        self._profiled = profiled
        self._relaxed, self._derived = whole_names(condition).intersection(parameters), constants.derived
        self._integers = whole_names(constants.domain) | self._relaxed
        outermost = tuple(dict.fromkeys([*sorted(self._relaxed), *outermost]))
        self._holes = [part for part in conjuncts(condition) if _is_hole(part, parameters) and not self._relaxed]
        filled = stated.all_of(*[part for part in conjuncts(condition) if part not in self._holes])
        self._filled = Problem(formula, filled, parameters, outermost, constants, profiled) if self._holes else None
        plans = _plans(formula, _tightened(condition, self._integers, self._relaxed), parameters, outermost)
        self._plans = [replace(plan, profiled=profiled) for plan in plans]

    def solved(self, ask: Callable[[Elimination], _Result]) -> _Result:
        """By the first order of elimination that keeps to closed forms."""
        failures = []
        for plan in self._plans:
            try:
                answer = ask(plan)
            except NoClosedForm as failure:
                failures.append(failure)
            else:
                self._plans.sort(key=lambda other: other is not plan)  # the other cases try it first
                return answer
        raise failures[0]

    def peaks(self, case: Case, ties: bool) -> list[Peak]:
        """Those that may be the highest. The case is split only on a polynomial, as any other condition says no more
        than a maximum does. Without `ties`, a second whole number of the same height may be missing."""
        if self._filled is not None:
            peaks = [self._beside_holes(case, peak) for peak in self._filled.peaks(case, ties)]
            if None not in peaks:
                return list(filter(None, peaks))
        if not self._relaxed:
            return self._highest(case, self.solved(lambda plan: plan.peaks(case, {})))
        if not self._plans[0].formula.has("gamma"):  # whose score has no roots in closed form
            with suppress(NoClosedForm):
                real = self._highest(case, self.solved(lambda plan: plan.peaks(case, {})))
                if all(map(self._is_whole, real)):
                    return real
        if len(self._relaxed) > 1:
            raise Unable(NOT_WHOLE)
        return self._highest(case, self.solved(lambda plan: peaks_by_steps(case, plan, self._derived, ties)))

    def _beside_holes(self, case: Case, peak: Peak) -> Peak | None:
        """A peak of the region with its holes filled in, if it counts without them too. It does if it misses them. If
        it falls in one, where f is smooth and the hole is a smooth surface, then points beside it approach it."""
        if not peak.is_attained:
            return None
        point = peak.point()
        met = [hole for hole in self._holes if not Resolver(case, point).holds(hole)]
        if not met:
            return peak
        # Which parameters move on the way to the hole is not known, and a profile needs that.
        if self._profiled or any(each.reason not in (Reason.TURN, Reason.CHANGE) for each in peak.coordinates):
            return None
        for hole in met:
            gaps = [as_polynomial(part) or ZERO for part in walk(hole) if part.op == "!="]
            if not any(case.sign(substitute(derivative(gap, x), point)) for gap in gaps for x in point):
                return None
        first, *others = peak.coordinates
        return Peak(peak.value, (replace(first, reason=Reason.LIMIT), *others))

    def _highest(self, case: Case, peaks: list[Peak]) -> list[Peak]:
        for peak in sorted(peaks, key=lambda peak: peak.is_attained):
            if any(other is not peak and self._beats(case, other, peak) for other in peaks):
                peaks = [other for other in peaks if other is not peak]
        return peaks

    def _beats(self, case: Case, first: Peak, second: Peak) -> bool:
        """A maximizer, or a limit that is kept, gives way only to a higher value."""
        gap = normal_form(case, subtract(first.value, second.value))
        mask = POSITIVE if second.is_attained or self._profiled else NON_NEGATIVE
        doubt = case.survey(gap).doubt
        if doubt is None or not functions_in(doubt):
            return case.decide(gap, mask)
        return not gap.has("loggamma") and proves_sign(case, gap, mask)  # slopes never get rid of a gamma function

    def _is_whole(self, peak: Peak) -> bool:
        point = peak.point() if self._relaxed else {}
        is_whole = all(x in point and has_whole_coefficients(point[x], self._integers) for x in self._relaxed)
        return is_whole or peak.value == MINUS_INFINITY


def _is_hole(condition: Node, parameters: tuple[str, ...]) -> bool:
    """Whether it only leaves out where some polynomials in several parameters are zero."""
    parts = condition.args if condition.op == "or" else (condition,)
    is_unequal = all(part.op == "!=" and as_polynomial(part) is not None for part in parts)
    return is_unequal and len(condition.names.intersection(parameters)) > 1


def _tightened(condition: Node, integers: frozenset[str], relaxed: frozenset[str]) -> Node:
    """Without the demand that these names be whole, and with a < b as a + 1 <= b where both sides then are."""
    op, args = condition.op, condition.args
    if op in ("and", "or"):
        return (stated.all_of if op == "and" else stated.any_of)(*[_tightened(x, integers, relaxed) for x in args])
    if op == "integer" and args[0].op == "name" and args[0].data in integers:
        return TRUE
    if op in ("<", "!=") and condition.names & relaxed and all(_has_whole_values(x, integers) for x in args):
        orders = [args] if op == "<" else [args, args[::-1]]
        return stated.any_of(*[stated.at_most(stated.add(low, ONE), high) for low, high in orders])
    return condition


def _has_whole_values(node: Node, integers: frozenset[str]) -> bool:
    powers = [part for part in walk(node) if part.op == "pow"]
    return all(is_integer(part.args[1]) for part in powers) and has_whole_coefficients(node, integers)


def _plans(
    formula: Node, condition: Node, parameters: tuple[str, ...], outermost: tuple[str, ...]
) -> list[Elimination]:
    """The likeliest to keep to closed forms first. No answer rests on the guess."""
    inner = tuple(x for x in parameters if x not in outermost)
    costs = _costs(formula, condition, inner)
    orders = islice(permutations(sorted(inner, key=costs.__getitem__, reverse=True)), _MOST_ORDERS)
    plans = [Elimination(formula, condition, outermost + order) for order in orders]
    for change in islice(_margins(condition, inner), 1):
        changed, region = (
            substitute(node, {change.variable: change.target}, build=restate) for node in (formula, condition)
        )
        order = (change.variable + "'", *[x for x in inner if x != change.variable])
        plans.insert(0, Elimination(changed, region, outermost + order, (change,)))
    for change in _ratios(condition, inner) if costs and max(costs.values())[0] > 1 else ():
        given = {change.variable: change.target}
        changed, region = (substitute(node, given, build=restate) for node in (formula, condition))
        others = _costs(changed, region, tuple(x + "'" if x == change.variable else x for x in inner))
        if sum(cost[0] for cost in others.values()) < sum(cost[0] for cost in costs.values()):
            order = tuple(sorted(others, key=others.__getitem__, reverse=True))
            return [Elimination(changed, region, outermost + order, (change,)), *plans]
    return plans


def _margins(condition: Node, parameters: tuple[str, ...]) -> Iterator[Coordinate]:
    """Where solving an equation divides by a sum of parameters, as by a margin of a table, that sum in place of one."""
    for gap in [as_polynomial(part) for part in conjuncts(condition) if part.op == "=="]:
        for slope in [cancel(derivative(gap, x)) for x in parameters if gap and len(coefficients(gap, x) or ()) == 2]:
            if linear_form(slope) and len(slope.names) > 1 and slope.names <= set(parameters):
                variable = max(slope.names)
                margin = subtract(primitive(slope)[1], name(variable + "'"))
                yield Coordinate(variable, solved_for(margin, variable), Reason.CHANGE)


def _ratios(condition: Node, parameters: tuple[str, ...]) -> Iterator[Coordinate]:
    """One positive parameter as a multiple of another, which leaves a common scale to be eliminated first."""
    positive = [x for x in parameters if stated.less(ZERO, name(x)) in conjuncts(condition)]
    for scale, variable in permutations(positive, 2):
        yield Coordinate(variable, mul(name(variable + "'"), name(scale)), Reason.CHANGE)


class _Inside(Place):
    """Takes every sign to be positive, to get the look of a formula."""

    def decide(self, node: Node, mask: int) -> bool:
        return bool(mask & POSITIVE) if node.names else AtPoint().decide(node, mask)

    def is_whole(self, node: Node) -> bool:
        return is_integer(node)


def _costs(formula: Node, condition: Node, parameters: tuple[str, ...]) -> dict[str, tuple[int, int]]:
    """For each parameter, the degree of the equations that fix it, and how many others its best value depends on."""
    costs = dict.fromkeys(parameters, (0, 0))
    with suppress(NoValue, Unable):
        resolver = Resolver(_Inside())
        size = resolver.likelihood(formula)[1]
        sides = [resolver.gap(part) for part in walk(condition) if part.op in RELATIONS]
        for x in parameters if len(parameters) > 1 else ():
            equations = [base for base, count in factor(derivative(size, x))[1] if count > 0 and x in base.names]
            degree = max([_degree(each, x) for each in (*equations, *sides) if x in each.names], default=0)
            costs[x] = degree, sum(len(each.names.intersection(parameters)) for each in equations)
    return costs


def _degree(equation: Node, variable: str) -> int:
    """A pure power counts as linear."""
    atoms = [atom for atom in atoms_of(equation) if variable in atom.names]
    line = coefficients(equation, variable)
    if line is None:
        return 2 if len(atoms) == 1 else _UNSOLVABLE
    return 1 if all(part == ZERO for part in line[1:-1]) else len(line) - 1
