"""Comparing two stated formulas in a case."""

from contextlib import suppress

from exactev.errors import Unable
from exactev.formula.algebra import NoValue, log, scale, subtract, terms_of
from exactev.formula.extended import extended_sum, times
from exactev.formula.graph import ZERO, Node, number
from exactev.formula.resolve import Resolver
from exactev.formula.rewrite import restate, transform
from exactev.formula.signs import ANY, NON_NEGATIVE, NON_POSITIVE, NON_ZERO, NULL, mirrored
from exactev.symbolic.case import Case, Fork, explore
from exactev.symbolic.emptiness import functions_in
from exactev.symbolic.logarithms import normal_form
from exactev.symbolic.monotonicity import FEW_STEPS, MANY_STEPS, proves_sign


def gap(case: Case, first: Node, second: Node) -> Node:
    """A smooth formula with the sign of first - second. Powers are compared by their logarithms."""
    resolver = Resolver(case)
    left, right = resolver.value(first), resolver.value(second)
    if "infinity" in (left.op, right.op):
        return ZERO if left == right else number(extended_sum([left, times(-1, right)]).data)
    terms = terms_of(difference := case.reduced(subtract(left, right)))
    if len(terms) == 2 and difference.has("exp"):
        side, other_side = map(case.sign, terms)
        if side * other_side >= 0:
            return number(side or other_side)
        difference = scale(side, subtract(log(scale(side, terms[0])), log(scale(other_side, terms[1]))))
    return normal_form(case, difference)


def are_equal(case: Case, first: Node, second: Node) -> bool:
    """Whether two stated formulas are proved equal throughout the case, by their normal forms."""
    difference = ZERO if first == second else gap(case, first, second)
    return difference == ZERO or (not difference.names and case.signs(difference) == NULL)


def proves_order(case: Case, first: Node, second: Node, mask: int, steps: int = FEW_STEPS) -> bool:
    """Whether the sign of first - second is proved to be in the mask throughout the case."""
    if first == second:
        return bool(mask & NULL)
    return proves_sign(case, gap(case, *(_winners(case, side) for side in (first, second))), mask, steps)


def decide(case: Case, first: Node, second: Node, mask: int) -> bool | None:
    """Whether the sign of first - second is in the mask. The case is split where polynomials tell, else it is None."""
    if first.has("min", "max") or second.has("min", "max"):
        options = [truth for truth in (True, False) if throughout(case, first, second, mask if truth else ANY & ~mask)]
        return options[0] if options else None
    difference = ZERO if first == second else gap(case, first, second)
    doubt = case.survey(difference).doubt
    if doubt is None or not functions_in(doubt):
        return case.decide(difference, mask)
    for verdict, signs in ((True, mask), (False, ANY & ~mask)):
        if proves_sign(case, difference, signs, MANY_STEPS):
            return verdict
    # The two sides may meet only on an edge of the case.
    for node, told in case.facts.items():
        is_edge = told in (NON_NEGATIVE, NON_POSITIVE) and case.signs(node) == told
        if is_edge and proves_sign(case.narrowed(node, told & NON_ZERO), difference, NON_ZERO, MANY_STEPS):
            raise Fork(node, [told & NON_ZERO, NULL])
    return None


def throughout(case: Case, first: Node, second: Node, mask: int) -> bool:
    """`proves_order`, without splitting the caller's case."""
    with suppress(Unable, NoValue):
        return all(verdict for _, verdict in explore(case, lambda part: proves_order(part, first, second, mask)))
    return False


def _winners(case: Case, formula: Node) -> Node:
    """With each minimum and maximum replaced by the entry that wins in the case."""

    def winner(part: Node) -> Node:
        if part.op not in ("min", "max"):
            return part
        best, *others = part.args
        for other in others:
            best = _better(case, best, other, NON_NEGATIVE if part.op == "max" else NON_POSITIVE)
        return best

    return transform(formula, winner, within=lambda part: part.has("min", "max"), build=restate)


def _better(case: Case, first: Node, second: Node, mask: int) -> Node:
    difference = gap(case, first, second)
    if proves_sign(case, difference, mask):
        return first
    return second if proves_sign(case, difference, mirrored(mask)) or not case.decide(difference, mask) else first
