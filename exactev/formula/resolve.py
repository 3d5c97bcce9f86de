"""What a stated formula is at a place where signs can be told: a point, an interval or a cell.

Every convention lives here: 0^0 = 1, log 0 = -oo, 0 log 0 = 0, and no value for a division by zero.
"""

from collections.abc import Callable, Mapping
from typing import TypeVar

from exactev.budget import check_time
from exactev.errors import Unable
from exactev.formula import algebra
from exactev.formula.algebra import (
    NoValue,
    add,
    exp,
    factors_of,
    mul,
    scale,
    split_coefficient,
    split_exponent,
    subtract,
)
from exactev.formula.distances import as_distances
from exactev.formula.extended import VANISHING, Logarithm, extended_sum, extended_total, multiplied, row_product, times
from exactev.formula.forms import as_polynomial, as_product, with_shared_factors_out
from exactev.formula.functions import FUNCTIONS, apply, defined, margins, written
from exactev.formula.graph import (
    HALF,
    INFINITY,
    MINUS_INFINITY,
    ONE,
    PI,
    RELATIONS,
    ZERO,
    Node,
    is_integer,
    name,
)
from exactev.formula.place import MixedRows, Place
from exactev.formula.rewrite import restate
from exactev.formula.rows import by_sign, halves, middle_row
from exactev.formula.signs import NEGATIVE, NON_NEGATIVE, NON_ZERO, NULL, POSITIVE, RELATION_MASKS

_Result = TypeVar("_Result")
_WITH_OWN_LOGARITHM = ("mul", "pow", "exp", "gamma", "product", "piecewise", "abs", "min", "max")
_MARGIN_MASKS = {">": POSITIVE, ">=": NON_NEGATIVE, "!=": NON_ZERO}


class Resolver:
    """Turns stated formulas into smooth ones, or into infinities. `values` may put constants for names."""

    def __init__(self, place: Place, values: Mapping[str, Node] | None = None) -> None:
        self.place = place
        self._values = values or {}
        self._done: dict[Node, Node] = {}

    def holds(self, condition: Node) -> bool | None:
        """Three-valued: None where a relation that matters has no value."""
        op = condition.op
        if op in ("and", "or"):
            result: bool | None = op == "and"
            for part in condition.args:
                verdict = self.holds(part)
                if verdict is (op == "or"):
                    return verdict
                result = None if verdict is None else result
            return result
        if op == "not":
            verdict = self.holds(condition.args[0])
            return None if verdict is None else not verdict
        try:
            gap = self.gap(condition) if op in RELATIONS else self._finite(condition.args[0])
        except NoValue:
            return None
        return self._decide(gap, RELATION_MASKS[op]) if op in RELATIONS else self.place.is_whole(gap)

    def gap(self, relation: Node) -> Node:
        """The right side less the left."""
        if not self._values and (plain := as_polynomial(relation)) is not None:
            return plain
        left, right = map(self.value, relation.args)
        return extended_sum([right, times(-1, left)])

    def _decide(self, node: Node, mask: int) -> bool:
        if node.op == "infinity":
            return bool(mask & (POSITIVE if node.data > 0 else NEGATIVE))
        return self.place.decide(node, mask)

    def likelihood(self, formula: Node) -> Logarithm:
        """The sign and logarithm of a whole likelihood, which is infinite only as a limit."""
        result = self.logarithm(formula, self.place.skips_zeros)
        if result[1] == INFINITY and not (formula.op == "exp" and formula.args[0].op == "deferred"):
            raise NoValue("the value is infinite")
        return result

    def value(self, node: Node) -> Node:
        if not node.args and node.op != "deferred":
            return self._values.get(node.data, node) if node.op == "name" else node
        result = self._done.get(node) if self._values else as_polynomial(node) or self._done.get(node)
        if result is None:
            check_time()
            result = self._done[node] = self._value(node)
        return result

    def _finite(self, node: Node) -> Node:
        result = self.value(node)
        if result.op == "infinity":
            raise NoValue("a function of an infinite value")
        return result

    def _value(self, node: Node) -> Node:
        op, args = node.op, node.args
        if op == "add":
            return as_product(extended_sum(list(map(self.value, args))))
        if op == "mul":
            return self._product(list(map(self.value, args)))
        if op == "pow" and is_integer(args[1]) and self.value(args[0]).op != "infinity":
            if args[1].data < 0:
                self.place.require(self.value(args[0]), NON_ZERO, "division by zero")
            return algebra.power(self.value(args[0]), args[1].data)
        if op == "pow" and args[1].op == "number" and args[1].data > 0 and self.value(args[0]).op != "infinity":
            self.place.require(self.value(args[0]), NON_NEGATIVE, "a fractional power of a negative number")
            return algebra.power(self.value(args[0]), args[1].data) if self.place.sign(self.value(args[0])) else ZERO
        if op in ("pow", "exp", "gamma", "product"):
            sign, size = self.logarithm(node)
            return times(sign, INFINITY if size == INFINITY else exp(size)) if sign else ZERO
        if op == "log":
            return self._log(args[0], False)
        if op == "total" and (distances := as_distances(node)) is not None:
            x = self.value(name(distances.variable))
            return distances.line(x, lambda knot: self.place.is_at_least(x, knot))
        if op == "total":
            return extended_sum(self._over_rows(args[0], self.value, extended_total))
        if op in ("piecewise", "lookup", "min", "max"):
            return self.value(self._branch(node))
        if op == "deferred":
            return self.value(node.data.resolve([self._finite(argument) for argument in args], self.place))
        if op == "abs":
            inner = self.value(args[0])
            return times(1 if self._decide(inner, NON_NEGATIVE) else -1, inner)
        return self._function(node) if op in FUNCTIONS else Node(op, tuple(map(self._finite, args)), node.data)

    def _product(self, factors: list[Node]) -> Node:
        if "infinity" not in [factor.op for factor in factors]:
            return mul(*factors)
        result = INFINITY
        for factor in factors:
            result = times(self.place.sign(factor), result)
        return result

    def _branch(self, node: Node) -> Node:
        """The argument that a piecewise, lookup, min or max comes to."""
        if node.op == "lookup":
            index = self.value(node.args[0])
            if not is_integer(index):
                raise Unable("a table can be read only at a label")
            return node.args[1 + int(index.data.p)]
        if node.op == "piecewise":
            for condition, branch in zip(node.args[::2], node.args[1::2], strict=True):
                verdict = self.holds(condition)
                if verdict is None:
                    raise NoValue("a condition of a piecewise formula has no value")
                if verdict:
                    return branch
            raise NoValue("no case of a piecewise formula applies")
        best = node.args[0]
        for other in node.args[1:]:
            if self.value(best) != self.value(other):
                sides = [self.value(best), self.value(other)]
                if all(weight > 0 and rest.op == "exp" for weight, rest in map(split_coefficient, sides)):
                    sides = [algebra.log(side) for side in sides]
                gap = extended_sum([sides[0], times(-1, sides[1])])
                best = best if self._decide(gap, NON_NEGATIVE) == (node.op == "max") else other
        return best

    def _function(self, node: Node) -> Node:
        facts = FUNCTIONS[node.op]
        if facts.definition:
            return self._by_definition(node, self.value)
        if facts.at_infinity and (inner := self.value(node.args[0])).op == "infinity":
            return facts.at_infinity[inner.data > 0]
        return apply(node.op, *self._within_domain(node), data=node.data)

    def _within_domain(self, node: Node) -> list[Node]:
        """The function's arguments."""
        args = list(map(self._finite, node.args))
        for margin in margins(node.op, args, node.data):
            reason = f"a pole of {written(node)[0]}" if margin.relation == "!=" else _outside(node)
            self.place.require(margin.formula, _MARGIN_MASKS[margin.relation], reason)
            if margin.relation == ">=" and margin.end and self.place.decide(margin.formula, NULL):
                return [margin.end]
        return args

    def _by_definition(self, node: Node, resolve: Callable[[Node], _Result]) -> _Result:
        self._within_domain(node)
        try:
            return resolve(defined(node))
        except NoValue:
            raise NoValue(_outside(node)) from None

    def _log(self, argument: Node, negligible: bool) -> Node:
        if argument.op not in _WITH_OWN_LOGARITHM and not _has_definition(argument):
            inner = with_shared_factors_out(self.value(argument))
            if inner.op != "infinity":
                allowed = POSITIVE if negligible and inner.names and not inner.rows else NON_NEGATIVE
                self.place.require(inner, allowed, "the logarithm of a negative number")
                if inner.op in ("name", "add", "number"):
                    is_positive = allowed == POSITIVE or self.place.decide(inner, POSITIVE)
                    return algebra.log(inner) if is_positive else MINUS_INFINITY
        sign, size = self.logarithm(argument, negligible)
        if sign < 0:
            raise NoValue("the logarithm of a negative number")
        return size

    def logarithm(self, node: Node, negligible: bool = False) -> Logarithm:
        """The sign and the logarithm of the size, factor by factor. If `negligible`, its zeros may be left out."""
        op, args = node.op, node.args
        if op == "mul":
            return multiplied([self.logarithm(factor, negligible) for factor in _simple_first(args)])
        if op == "product":
            return multiplied(self._over_rows(args[0], lambda body: self.logarithm(body, negligible), row_product))
        if op == "exp":
            exponent = self._exponent(args[0]) if negligible else self.value(args[0])
            return VANISHING if exponent == MINUS_INFINITY else (1, exponent)
        if op == "pow":
            return self._power(args[0], self._finite(args[1]), negligible)
        if op == "gamma":
            return self._gamma(self._finite(args[0]))
        if op in ("piecewise", "lookup", "min", "max"):
            return self.logarithm(self._branch(node), negligible)
        if op == "abs":
            sign, size = self.logarithm(args[0], negligible)
            return abs(sign), size
        if _has_definition(node):
            return self._by_definition(node, lambda formula: self.logarithm(formula, negligible))
        return self._size(with_shared_factors_out(self.value(node)), negligible)

    def _exponent(self, node: Node) -> Node:
        """The value of a log-likelihood. Where a term is infinite, f is zero or has no value, so that is left out."""
        if node.op == "add":
            return extended_sum([self._exponent(term) for term in _simple_first(node.args)])
        if node.op == "mul" and len(node.args) == 2 and node.args[0].op == "number" and node.args[0].data:
            return self._weighted(*node.args)
        if node.op == "mul" and len(logs := [x for x in node.args if x.op == "log" and x.names]) == 1:
            weight = self._product([self.value(x) for x in node.args if x is not logs[0]])
            if weight.op != "infinity" and not self.place.may_be_zero(weight):  # else 0 log 0 may be 0
                return self._weighted(weight, logs[0])
        return self._log(node.args[0], True) if node.op == "log" else self.value(node)

    def _weighted(self, weight: Node, term: Node) -> Node:
        """A place that is left out with no reason counts as a zero of f, but here f may be infinite on it."""
        try:
            return self._product([weight, self._exponent(term)])
        except NoValue as reason:
            raise NoValue(str(reason) or ("" if weight.rough > 0 else "the value is infinite")) from None

    def _size(self, smooth: Node, negligible: bool) -> Logarithm:
        if smooth.op == "infinity":
            return smooth.data, INFINITY
        parts = []
        for base, exponent in map(split_exponent, factors_of(smooth)):
            if negligible and base.names and not base.rows:
                self.place.require(base, NON_ZERO, "")
            sign = self.place.sign(base)
            if sign == 0:
                return VANISHING
            parts.append((sign if exponent.p % 2 else 1, scale(exponent, algebra.log(scale(sign, base)))))
        return multiplied(parts)

    def _power(self, base: Node, exponent: Node, negligible: bool) -> Logarithm:
        if exponent == ZERO:
            self.value(base)
            return 1, ZERO
        is_constant = exponent.op == "number"
        if is_constant and exponent.data < 0 and base.op in ("name", "add") and self.value(base).op != "infinity":
            self.place.require(self.value(base), NON_ZERO, "division by zero")
        sign, size = self.logarithm(base, negligible and is_constant and exponent.data > 0)
        if sign < 0:
            if not self.place.is_whole(exponent):
                raise NoValue("a fractional power of a negative number")
            sign = 1 if self.place.is_whole(mul(HALF, exponent)) else -1
        if size.op != "infinity":
            return sign, mul(exponent, size)
        direction = self.place.sign(exponent)
        if direction < 0 and size == MINUS_INFINITY:
            raise NoValue("division by zero")
        return (1, ZERO) if direction == 0 else (sign, INFINITY) if direction * size.data > 0 else VANISHING

    def _gamma(self, argument: Node) -> Logarithm:
        if self.place.decide(argument, POSITIVE):
            return 1, apply("loggamma", argument)
        if self.place.is_whole(argument):
            raise NoValue("a pole of the gamma function")
        # Euler's reflection: gamma(x) gamma(1 - x) = pi / sin(pi x).
        sign, size = self._size(apply("sin", mul(PI, argument)), False)
        return sign, subtract(algebra.log(PI), add(size, apply("loggamma", subtract(ONE, argument))))

    def _over_rows(
        self, body: Node, resolve: Callable[[Node], _Result], gather: Callable[[_Result, int], _Result]
    ) -> list[_Result]:
        """Resolve all rows at once where they agree, and else by the sign of their data, or by halves."""
        if not body.rows:
            return [resolve(body)]
        try:
            return [gather(resolve(body), body.rows)]
        except MixedRows as mixed:
            data = mixed.formula
            is_data = data is not None and not data.names and data.rows == body.rows and as_polynomial(data)
            if data and is_data and len(groups := by_sign(body, data, restate)) > 1:
                return [part for group in groups for part in self._over_rows(group, resolve, gather)]
            resolve(middle_row(body, restate))  # if the place must split, let it be near the median
            return [part for half in halves(body, restate) for part in self._over_rows(half, resolve, gather)]


def _has_definition(node: Node) -> bool:
    return node.op in FUNCTIONS and FUNCTIONS[node.op].definition is not None


def _outside(node: Node) -> str:
    return f"{written(node)[0]} outside its domain"


def _simple_first(parts: tuple[Node, ...]) -> list[Node]:
    """What log(s) settles about s spares log(s^2 + x^2) a split."""
    return sorted(parts, key=lambda part: len(part.names))
