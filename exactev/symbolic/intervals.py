"""Cutting a parameter's line, for all the constants of a case at once: a cylindrical decomposition.

An `Interval` is a case together with an open interval of one name. Asked for a sign that changes inside it, it raises
`Cut` at a root in closed form. Where that root lies is asked of the case, which may be an interval of another name.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from math import prod
from typing import TypeVar

from flint import fmpq

from exactev.analysis.places import agrees
from exactev.arithmetic.rationals import common_measure, rational_sign
from exactev.budget import check_time
from exactev.errors import Unable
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
from exactev.formula.forms import without_logarithms
from exactev.formula.graph import INFINITY, MINUS_INFINITY, ONE, ZERO, Node, name, walk
from exactev.formula.rational import Ring, atoms_of, cancel, factor, factored
from exactev.formula.rewrite import replace, substitute
from exactev.formula.signs import MASK_OF, NEGATIVE, NON_NEGATIVE, POSITIVE, SIGN_OF
from exactev.symbolic.case import Case, Fork, Survey
from exactev.symbolic.emptiness import told_signs
from exactev.symbolic.logarithms import exp_of, normal_form
from exactev.symbolic.monotonicity import proves_sign
from exactev.symbolic.radicals import split_around, with_roots_reduced

_Result = TypeVar("_Result")
_UNKNOWN = name("the unknown")
_MOST_CUTS, _HIGHEST = 200, 16


class Cut(Exception):
    """A sign may change at this point inside the interval of this name."""

    def __init__(self, variable: str, point: Node) -> None:
        self.variable, self.point = variable, point


class NoClosedForm(Unable):
    """The roots of an equation in this name were not found."""

    def __init__(self, variable: str) -> None:
        super().__init__(f"the best {variable} has no closed form in the constants; put numbers in")
        self.variable = variable


class Interval(Case):
    """lower < variable < upper, throughout `outer`, where lower < upper."""

    def __init__(self, outer: Case, variable: str, lower: Node = MINUS_INFINITY, upper: Node = INFINITY) -> None:
        super().__init__(outer.prover, outer.facts)
        self.outer, self.variable, self.lower, self.upper, self.values = outer, variable, lower, upper, outer.values
        for end, side in ((lower, 1), (upper, -1)):
            if end.op != "infinity":
                content, key = primitive(scale(side, subtract(name(variable), end)))
                self.facts[key] = POSITIVE if content > 0 else NEGATIVE
        self._obstacles: dict[Node, Exception] = {}

    def sample(self) -> Node:
        """A point inside."""
        finite = [end for end in (self.lower, self.upper) if end.op != "infinity"]
        if len(finite) == 1:
            return add(finite[0], scale(1 if self.upper == INFINITY else -1, ONE))
        return scale(fmpq(1, 2), add(ZERO, *finite))

    def survey(self, node: Node) -> Survey:
        return super().survey(node) if self.variable in node.names else self.outer.survey(node)

    def decide(self, node: Node, mask: int) -> bool:
        if self.variable not in node.names:
            return self.outer.decide(node, mask)
        found = self.survey(node)
        if (verdict := agrees(found.signs, mask)) is not None:
            return verdict
        assert found.doubt is not None
        if self.variable in found.doubt.names:
            raise self._obstacles[found.doubt]
        self.outer.sign(found.doubt)
        raise Unable("a sign in the constants was both open and settled")

    def _of_factor(self, node: Node) -> Survey:
        if self.variable not in node.names:
            return self.outer.survey(node)
        if (told := told_signs(self.facts, node)) in SIGN_OF:
            return Survey(told)
        if node not in self._obstacles and node not in self._proved:
            self._obstacles[node] = NoClosedForm(self.variable)  # in case the working comes back to this formula
            try:
                self._proved[node] = MASK_OF[self._solved_sign(node)]
            except (Cut, Fork, Unable) as obstacle:
                self._obstacles[node] = obstacle
            except NoValue as reason:  # it must not pass for a point where the likelihood has no value
                self._obstacles[node] = Unable(f"a root has no value in a case that may never occur: {reason}")
        return Survey(self._proved[node]) if node in self._proved else Survey(told, node)

    def _solved_sign(self, node: Node) -> int:
        if node.op == "add" and (reduced := with_roots_reduced(node)) != node and len(walk(reduced)) < len(walk(node)):
            return self.sign(reduced)
        atoms = [atom for atom in atoms_of(node) if self.variable in atom.names]
        with suppress(NoClosedForm):
            if len(atoms) == 1:
                return self._of_polynomial(node, atoms[0], atoms[0])
            if (change := self._common_exponential(atoms) or self._common_root(atoms)) is not None:
                changed = replace(node, change[1])
                if self.variable not in changed.names and all(
                    x == _UNKNOWN or _UNKNOWN not in walk(x) for x in atoms_of(changed)
                ):
                    return self._of_polynomial(changed, _UNKNOWN, change[0])
        for plainer in (self._around_an_atom, self._by_logarithms):
            with suppress(NoClosedForm):
                if (sign := plainer(node, atoms)) is not None:
                    return sign
        plain = Case(self.prover, self.facts, self.values)
        if (seen := plain.seen(node)) in SIGN_OF and proves_sign(plain, node, seen):
            return SIGN_OF[seen]
        raise NoClosedForm(self.variable)

    def _common_exponential(self, atoms: list[Node]) -> tuple[Node, dict[Node, Node]] | None:
        """One exponential of which all these are whole powers, but for factors without the name."""
        rates = [derivative(atom.args[0], self.variable) for atom in atoms if atom.op == "exp"]
        if len(rates) < len(atoms) or any(self.variable in rate.names or rate == ZERO for rate in rates):
            return None
        ratios = [cancel(divide(rate, rates[0])) for rate in rates]
        if any(ratio.op != "number" for ratio in ratios):
            return None
        unit = common_measure([ratio.data for ratio in ratios])
        powers = {
            atom: mul(substitute(atom, {self.variable: ZERO}), power(_UNKNOWN, ratio.data / unit))
            for atom, ratio in zip(atoms, ratios, strict=True)
        }
        return exp(scale(unit, mul(rates[0], name(self.variable)))), powers

    def _common_root(self, atoms: list[Node]) -> tuple[Node, dict[Node, Node]] | None:
        """A root of a line in the name, so that the name is a polynomial in it."""
        variable = name(self.variable)
        roots = [atom for atom in atoms if atom != variable]
        if len(roots) != 1 or roots[0].op != "pow" or roots[0].args[1].data.p != 1:
            return None
        radicand, degree = roots[0].args[0], int(roots[0].args[1].data.q)
        rate = derivative(radicand, self.variable)
        if rate.op != "number" or rate == ZERO:
            return None
        powers = {
            power(radicand, fmpq(k, degree)): power(_UNKNOWN, k) for k in range(-_HIGHEST, _HIGHEST) if k % degree
        }
        start = substitute(radicand, {self.variable: ZERO})
        return roots[0], powers | {variable: divide(subtract(power(_UNKNOWN, degree), start), rate)}

    def _around_an_atom(self, node: Node, atoms: list[Node]) -> int | None:
        """a + b u, for a root or an exponential u, has the sign of the term with the larger power or logarithm."""
        for atom in atoms:
            if atom.op in ("pow", "exp") and (terms := split_around(node, atom)) is not None:
                side, other_side = map(self.sign, terms)
                if side * other_side >= 0:
                    return side or other_side
                sizes = scale(side, terms[0]), scale(other_side, terms[1])
                if atom.op == "exp":
                    return side * self.sign(normal_form(self, subtract(*map(log, sizes))))
                return side * self.sign(subtract(*[power(size, atom.args[1].data.q) for size in sizes]))
        return None

    def _by_logarithms(self, node: Node, _: list[Node]) -> int | None:
        plain = without_logarithms(node)
        return None if plain is None else self.sign(plain)

    def _of_polynomial(self, node: Node, unknown: Node, atom: Node) -> int:
        """The sign of a quotient of polynomials in `unknown`, which stands for the atom."""
        content, factors = factor(node)
        signs = [rational_sign(content)]
        for base, exponent in factors:
            ring = Ring(base)
            top, bottom = ring.fraction(base)
            line = ring.coefficients(top, unknown)
            if exponent.q != 1 or not bottom.is_one() or any(self.variable in part.names for part in line):
                signs.append(self.sign(power(replace(base, {unknown: atom}), exponent)))
            else:
                signs.append(self._of_coefficients(line, atom) ** int(2 - exponent.p % 2))
        return prod(signs)

    def _of_coefficients(self, coefficients: list[Node], atom: Node) -> int:
        *lower, leading = coefficients
        sign = self.outer.sign(leading)
        if not lower or not sign:
            return self._of_coefficients(lower, atom) if lower else sign
        ratio = factored(negate(divide(lower[0], leading)))
        if len(lower) == 1:
            return sign * self._side(atom, ratio)
        if len(lower) == 2:
            centre = factored(divide(lower[1], scale(-2, leading)))
            square = factored(add(power(centre, 2), ratio))
            if self.outer.sign(square) < 0:
                return sign
            radius = self._root(square, 2)
            return sign * self._side(atom, add(centre, radius)) * self._side(atom, subtract(centre, radius))
        if any(part != ZERO for part in lower[1:]):
            raise NoClosedForm(self.variable)
        side = self.outer.sign(ratio)
        if len(lower) % 2:
            return sign * self._side(atom, scale(side, self._root(scale(side, ratio), len(lower))))
        if side < 0:
            return sign
        radius = self._root(ratio, len(lower))
        return sign * self._side(atom, radius) * self._side(atom, negate(radius))

    def _root(self, node: Node, degree: int) -> Node:
        """Of a formula that is not negative. The signs of its factors are settled first, so that squares come out."""
        if not self.outer.sign(node):
            return ZERO
        for base, exponent in factor(node)[1]:
            if abs(exponent) >= degree:
                self.outer.sign(base)
        return normal_form(self.outer, power(node, fmpq(1, degree)))

    def _side(self, atom: Node, level: Node) -> int:
        """The sign of atom - level, for a level without the name."""
        if atom.op == "name":
            for end, side in ((self.lower, 1), (self.upper, -1)):
                if end.op != "infinity" and self.outer.decide(scale(side, subtract(end, level)), NON_NEGATIVE):
                    return side
            raise Cut(self.variable, level)
        if atom.op == "log":
            return self.sign(subtract(atom.args[0], exp_of(level)))
        if atom.op == "exp":
            return self.sign(subtract(atom.args[0], log(level))) if self.outer.decide(level, POSITIVE) else 1
        if atom.op == "pow" and atom.args[1].data.p == 1:
            is_below = self.outer.decide(level, NEGATIVE)
            return 1 if is_below else self.sign(subtract(atom.args[0], power(level, atom.args[1].data.q)))
        raise NoClosedForm(self.variable)


@dataclass(frozen=True)
class Point:
    """A cell of the line, as an `Interval` is."""

    value: Node


def cells(
    whole: Interval, ask: Callable[[Interval], _Result]
) -> Iterator[tuple[Interval, _Result] | tuple[Point, None]]:
    """Ascending intervals, each with the answer that holds throughout it, and the points between them."""
    pending: list[Interval | Point] = [whole]
    for _ in range(_MOST_CUTS):
        if not pending:
            return
        check_time()
        part = pending.pop()
        if isinstance(part, Point):
            yield part, None
            continue
        try:
            answer = ask(part)
        except Cut as cut:
            if cut.variable != whole.variable:
                raise
            ends = (cut.point, part.upper), (part.lower, cut.point)
            above, below = (Interval(whole.outer, whole.variable, *pair) for pair in ends)
            pending += [above, Point(cut.point), below]
        else:
            yield part, answer
    raise Unable(f"the line of {whole.variable} splits into more than {_MOST_CUTS} pieces")
