"""A supremum in symbols: the order in which its parameters are eliminated, and which of its peaks is the highest."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, permutations

from exactev.analysis.places import AtPoint, has_whole_coefficients
from exactev.errors import Unable
from exactev.formula import stated
from exactev.formula.algebra import NoValue, subtract
from exactev.formula.derivative import derivative
from exactev.formula.graph import ONE, RELATIONS, TRUE, ZERO, Node, is_integer, name, walk
from exactev.formula.place import Place
from exactev.formula.rational import atoms_of, coefficients, factor
from exactev.formula.resolve import Resolver
from exactev.formula.rewrite import restate, substitute
from exactev.formula.signs import NON_NEGATIVE, POSITIVE
from exactev.region.first_cell import conjuncts
from exactev.symbolic.case import Case
from exactev.symbolic.constants import whole_names
from exactev.symbolic.emptiness import functions_in
from exactev.symbolic.intervals import NoClosedForm
from exactev.symbolic.logarithms import normal_form
from exactev.symbolic.monotonicity import proves_sign
from exactev.symbolic.peaks import Coordinate, Elimination, Peak, Reason

_MOST_ORDERS, _UNSOLVABLE = 6, 9


@dataclass(frozen=True)
class _Plan:
    """`change` gives a parameter in terms of the names that are maximised over in its place."""

    elimination: Elimination
    change: tuple[Coordinate, ...] = ()


class Problem:
    """Whole-number parameters are let range over the reals. That gives an upper bound, which is the supremum itself
    if it is taken at a whole point. `integers` names the constants that are whole numbers."""

    def __init__(self, formula: Node, condition: Node, parameters: tuple[str, ...], integers: frozenset[str]) -> None:
        self._relaxed = whole_names(condition).intersection(parameters)
        self._integers = integers | self._relaxed
        self._plans = _plans(formula, _tightened(condition, self._integers, self._relaxed), parameters)

    def peaks(self, case: Case) -> list[Peak]:
        """Those that may be the highest. The case is split only on a polynomial, as any other condition says no more
        than a maximum does."""
        peaks = self._solved(case)
        for peak in sorted(peaks, key=lambda peak: (self._is_whole(peak), peak.is_attained)):
            if any(other is not peak and self._beats(case, other, peak) for other in peaks):
                peaks = [other for other in peaks if other is not peak]
        if not all(map(self._is_whole, peaks)):
            raise Unable("the highest point found is not proved to be in the region; put numbers in")
        return peaks

    def _solved(self, case: Case) -> list[Peak]:
        failures = []
        for plan in self._plans:
            try:
                peaks = plan.elimination.peaks(case, {})
            except NoClosedForm as failure:
                failures.append(failure)
            else:
                self._plans.sort(key=lambda other: other is not plan)  # the other cases try it first
                return [Peak(peak.value, peak.coordinates + plan.change) for peak in peaks]
        raise failures[0]

    def _beats(self, case: Case, first: Peak, second: Peak) -> bool:
        """A maximizer gives way only to a higher value."""
        gap = normal_form(case, subtract(first.value, second.value))
        mask = POSITIVE if second.is_attained and self._is_whole(second) else NON_NEGATIVE
        doubt = case.survey(gap).doubt
        return proves_sign(case, gap, mask) if doubt is not None and functions_in(doubt) else case.decide(gap, mask)

    def _is_whole(self, peak: Peak) -> bool:
        point = peak.point() if self._relaxed else {}
        is_whole = all(x in point and has_whole_coefficients(point[x], self._integers) for x in self._relaxed)
        return is_whole or peak.value.rough < 0 and peak.value.op == "infinity"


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


def _plans(formula: Node, condition: Node, parameters: tuple[str, ...]) -> list[_Plan]:
    """The likeliest to keep to closed forms first. No answer rests on the guess."""
    costs = _costs(formula, condition, parameters)
    order = sorted(parameters, key=costs.__getitem__, reverse=True)
    plans = [_Plan(Elimination(formula, condition, each)) for each in islice(permutations(order), _MOST_ORDERS)]
    for change in _ratios(condition, parameters) if costs and max(costs.values())[0] > 1 else ():
        given = {change.variable: change.target}
        changed = [substitute(node, given, build=restate) for node in (formula, condition)]
        names = tuple(x + "'" if x == change.variable else x for x in parameters)
        others = _costs(changed[0], changed[1], names)
        if sum(cost[0] for cost in others.values()) < sum(cost[0] for cost in costs.values()):
            elimination = Elimination(changed[0], changed[1], tuple(sorted(names, key=others.__getitem__)[::-1]))
            return [_Plan(elimination, (change,)), *plans]
    return plans


def _ratios(condition: Node, parameters: tuple[str, ...]) -> Iterator[Coordinate]:
    """One positive parameter as a multiple of another, which leaves a common scale to be eliminated first."""
    positive = [x for x in parameters if stated.less(ZERO, name(x)) in conjuncts(condition)]
    for scale, variable in permutations(positive, 2):
        yield Coordinate(variable, stated.mul(name(variable + "'"), name(scale)), Reason.CHANGE)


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
