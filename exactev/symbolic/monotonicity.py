"""Signs of transcendental formulas, by the mean value theorem.

If g is smooth on an interval of one name and its slope keeps a sign, then g lies on one side of its limit at each end.
The limit has a name fewer and the slope is plainer, so both are treated in the same way, until algebra decides. A slope
that turns at a point in closed form cuts the interval there.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from operator import methodcaller

from exactev.errors import Unable
from exactev.formula.algebra import NoValue, divide, negate, primitive, scale, subtract
from exactev.formula.derivative import derivative
from exactev.formula.forms import singular_parts, without_exponentials, without_logarithms
from exactev.formula.graph import INFINITY, MINUS_INFINITY, ZERO, Node, name
from exactev.formula.rational import cancel, coefficients, factor
from exactev.formula.rewrite import replace
from exactev.formula.signs import (
    ANY,
    NEGATIVE,
    NON_NEGATIVE,
    NON_ZERO,
    NULL,
    POSITIVE,
    SIGN_OF,
    mirrored,
)
from exactev.symbolic.case import Case, explore
from exactev.symbolic.emptiness import functions_in, tightened
from exactev.symbolic.logarithms import limit_in, normal_form

Fact = tuple[Node, int]
FEW_STEPS, MANY_STEPS = 12, 300  # for a proof that would shorten an answer, and for one that was asked for
_DEEPEST = 8
_STAND_IN = name("a logarithm")


@dataclass(frozen=True)
class _End:
    """A bound on a name: from below if `side` is 1, from above if it is -1."""

    value: Node
    side: int
    is_open: bool

    def margin(self, value: Node, strictly: bool) -> Fact:
        """That a value is within the bound."""
        return scale(self.side, subtract(value, self.value)), POSITIVE if strictly else NON_NEGATIVE


def proves_sign(case: Case, node: Node, mask: int, steps: int = FEW_STEPS) -> bool:
    """Whether the sign of a smooth formula is proved to be in the mask throughout the case, in so many steps."""
    if not case.signs(node) & ~mask:
        return True
    if mask == NON_ZERO:
        return proves_sign(case, node, POSITIVE, steps) or proves_sign(case, node, NEGATIVE, steps)
    if mask == NULL or not functions_in(node):
        return False
    goal = case.reduced(node if mask & POSITIVE else negate(node))
    if case.seen(goal) & NEGATIVE:
        return False
    facts = [(case.reduced(part), signs) for part, signs in case.facts.items()]
    stepped = [tightened(part, signs, case.prover.integers) for part, signs in facts]
    # Between its whole values a name passes through all the reals, so no proof below may take it to be whole.
    reals = Case(case.prover.over_reals)
    return any(
        _Search(steps).is_positive(_with_facts(reals, known), goal, not mask & NULL, _DEEPEST)
        for known in dict.fromkeys(map(tuple, (facts, stepped)))
    )


def _with_facts(part: Case, facts: Iterable[Fact]) -> Case:
    """They need not be primitive."""
    for node, mask in facts:
        if node.names and mask != ANY:
            content, key = primitive(node)
            part = part.narrowed(key, part.facts.get(key, ANY) & (mask if content > 0 else mirrored(mask)))
    return part


class _Search:
    """Gives up after a count of steps, so that a verdict does not depend on the machine's speed."""

    def __init__(self, steps: int) -> None:
        self._steps_left = steps

    def is_positive(self, case: Case, node: Node, strictly: bool, depth: int) -> bool:
        """Whether the formula is positive, or unless `strictly` not negative, wherever it has a value."""
        self._steps_left -= 1
        if node.op == "infinity":
            return bool(node.data > 0)
        with suppress(NoValue, Unable):
            verdicts = explore(case, lambda part: self._in_one(part, normal_form(part, node), strictly, depth))
            return all(verdict for _, verdict in verdicts)
        return False

    def _in_one(self, case: Case, node: Node, strictly: bool, depth: int) -> bool:
        if case.seen(node) & NEGATIVE:
            return False
        if not case.signs(node) & (NEGATIVE | NULL * strictly):
            return True
        if depth == 0 or self._steps_left < 0 or not functions_in(node):
            return False
        if (plainer := _plainer(case, node)) is not None:
            return self.is_positive(case, plainer, strictly, depth)
        ways = [way for x in sorted(node.names) if (way := _Way.along(case, node, x)) is not None]
        for way in sorted(ways, key=lambda way: (way.seen == NON_ZERO, len(functions_in(way.slope)))):
            if (self._cut if way.seen == NON_ZERO else self._climb)(way, node, strictly, depth - 1):
                return True
        return False

    def _climb(self, way: _Way, node: Node, strictly: bool, depth: int) -> bool:
        for side in (SIGN_OF[way.seen],) if way.seen else (1, -1):
            rise, starts = scale(side, way.slope), list(way.section.limits(node, side))
            if self._at_all(starts, False, depth) and self.is_positive(way.strip, rise, False, depth):
                is_inside = all(end.is_open for end in way.section.ends if end.side == side)
                if not strictly or (is_inside and self.is_positive(way.strip, rise, True, depth)):
                    return True
                return self._at_all(starts, True, depth)
        return False

    def _cut(self, way: _Way, node: Node, strictly: bool, depth: int) -> bool:
        """In the parts that a turning point leaves, unless the strip lies in one of them."""
        for turn in _turns(way.slope, way.section.variable) if depth > 1 else ():
            if all(way.strip.signs(part) in (POSITIVE, NEGATIVE) for part in singular_parts(turn)):
                gap = subtract(name(way.section.variable), turn)
                parts = [part for part, _ in explore(way.strip, methodcaller("sign", gap))]
                if len(parts) > 1:
                    return all(self.is_positive(part, node, strictly, depth - 1) for part in parts)
        return False

    def _at_all(self, limits: list[tuple[Case, Node]], strictly: bool, depth: int) -> bool:
        if any(
            value == MINUS_INFINITY or (value != INFINITY and part.seen(value) & NEGATIVE) for part, value in limits
        ):
            return False
        return all(self.is_positive(part, value, strictly, depth) for part, value in limits)


@dataclass(frozen=True)
class _Way:
    """A name along which a formula is smooth. `seen` has the signs of its slope at trial points of the strip."""

    section: _Section
    strip: Case
    slope: Node
    seen: int

    @staticmethod
    def along(case: Case, node: Node, variable: str) -> _Way | None:
        section = _Section.of(case, variable)
        strip = section.strip()
        if any(strip.signs(part) & NULL for part in singular_parts(node) if variable in part.names):
            return None
        slope = normal_form(strip, derivative(node, variable))
        return _Way(section, strip, slope, strip.seen(slope))


@dataclass(frozen=True)
class _Section:
    """The interval of one name, for each point of `base`. Facts that set no plain bound on it are left out, which
    only widens the case."""

    variable: str
    ends: tuple[_End, ...]
    base: Case

    @staticmethod
    def of(case: Case, variable: str) -> _Section:
        facts = [(case.reduced(node), mask) for node, mask in case.facts.items()]
        base, ends = _with_facts(Case(case.prover), [fact for fact in facts if variable not in fact[0].names]), []
        for node, mask in facts:
            line = coefficients(node, variable) if variable in node.names and mask & NON_ZERO in SIGN_OF else None
            if line is not None and len(line) == 2 and (rate := SIGN_OF.get(base.signs(line[1]))):
                value = negate(divide(*line))
                if all(base.signs(part) in (POSITIVE, NEGATIVE) for part in singular_parts(value)):
                    ends.append(_End(value, rate * SIGN_OF[mask & NON_ZERO], not mask & NULL))
        return _Section(variable, tuple(dict.fromkeys(ends)), base)

    def strip(self) -> Case:
        return _with_facts(self.base, [end.margin(name(self.variable), end.is_open) for end in self.ends])

    def limits(self, node: Node, side: int) -> Iterator[tuple[Case, Node]]:
        """The formula's limit at the tightest bound on one side, wherever the interval is not empty."""
        near = [end for end in self.ends if end.side == side]
        if not near:
            far = _End(MINUS_INFINITY if side > 0 else INFINITY, side, True)
            yield from explore(self.base, partial(_limit, node=node, variable=self.variable, end=far))
        for end in near:
            others = [other for other in self.ends if other is not end]
            order = [x.margin(end.value, x.side != side and (x.is_open or end.is_open)) for x in others]
            for part, applies in explore(self.base, partial(_has_signs, facts=order)):
                if applies:
                    yield from explore(part, partial(_limit, node=node, variable=self.variable, end=end))


def _has_signs(case: Case, facts: list[Fact]) -> bool:
    return all(case.decide(*fact) for fact in facts)


def _limit(case: Case, node: Node, variable: str, end: _End) -> Node:
    """A limit that is not found counts as the lowest, which proves nothing."""
    with suppress(NoValue, Unable):
        return limit_in(case, node, variable, end.value, end.side)
    return MINUS_INFINITY


def _turns(slope: Node, variable: str) -> Iterator[Node]:
    """Where the slope may change its sign, as far as that is the root of a linear factor."""
    for base, exponent in factor(slope)[1]:
        plain = without_logarithms(base) or without_exponentials(base)
        for part, count in factor(plain)[1] if plain is not None else [(base, exponent)]:
            line = coefficients(part, variable) if count > 0 and count.p % 2 else None
            if line is not None and len(line) == 2:
                yield negate(divide(*line))


def _plainer(case: Case, node: Node) -> Node | None:
    """A formula of the same sign. Best is one whose logarithms have constant coefficients, since its slope has none."""
    logarithms = [atom for atom in functions_in(node) if atom.op == "log"]
    weights = [cancel(derivative(replace(node, {atom: _STAND_IN}), _STAND_IN.data)) for atom in logarithms]
    if not weights or any(cancel(divide(weight, weights[0])).names for weight in weights if weights[0] != ZERO):
        return _without_signed_factors(case, node)
    if not weights[0].names:
        return None
    side = None if _STAND_IN.names & weights[0].names else SIGN_OF.get(case.signs(weights[0]))
    return divide(node, scale(side, weights[0])) if side else _without_signed_factors(case, node)


def _without_signed_factors(case: Case, node: Node) -> Node | None:
    """A formula of the same sign, if this one is a product in which only one factor is in doubt."""
    content, factors = factor(node)
    signs = [case.signs(base) for base, _ in factors]
    unsure = [pair for pair, each in zip(factors, signs, strict=True) if each not in (POSITIVE, NEGATIVE)]
    if len(factors) < 2 or len(unsure) != 1 or unsure[0][1] != 1:
        return None
    flips = sum(each == NEGATIVE and count.p % 2 == 1 for (_, count), each in zip(factors, signs, strict=True))
    return scale(content * (-1) ** flips, unsure[0][0])
