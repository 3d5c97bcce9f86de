"""A formula on unbounded boxes as a sum of monomials in their depths, and the same for the logarithm of its size."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import reduce

import numpy as np
from flint import fmpq

from exactev.arithmetic import elementary
from exactev.arithmetic.intervals import Intervals
from exactev.arithmetic.rounding import Mask
from exactev.budget import check_time
from exactev.formula.algebra import add, exp, factors_of, log, mul, negate, power, scale, subtract, total
from exactev.formula.derivative import derivative
from exactev.formula.forms import singular_parts
from exactev.formula.functions import FUNCTIONS
from exactev.formula.graph import HALF, ONE, PI, ZERO, Node, name
from exactev.formula.rewrite import substitute
from exactev.interval.tails.growth import NOTHING, Batch, Growth, scaled, summed
from exactev.interval.tails.logarithms import log_of_monomial, log_of_sum, log_of_terms, pivot_of, row_at, rows_unlike
from exactev.interval.tails.monomials import Monomial, Rate, dominates, times

_ARGUMENT = "the argument"
_MODERATE = 30.0
_LOG_TWO = Intervals(0.0, 0.694)  # from 0 to that
_ROOT_TWO = 1.4143  # rounded up


def _rate(value: fmpq) -> Rate:
    return int(value.p) if value.q == 1 else Fraction(int(value.p), int(value.q))


class TailExpansion:
    """`given` holds the sums that the unbounded names are."""

    def __init__(self, batch: Batch, given: Mapping[str, Growth]) -> None:
        self.batch, self._unbounded = batch, frozenset(given)
        self._values: dict[Node, Growth] = {name(variable): growth for variable, growth in given.items()}
        self._logarithms: dict[Node, Growth] = {}
        self._transcendent: set[Node] = (
            set()
        )  # those that may outgrow, or decay faster than, the monomials of their sums

    def value(self, node: Node) -> Growth:
        if self._unbounded.isdisjoint(node.names):
            return {} if node == ZERO else {self.batch.one: node}
        if node not in self._values:
            check_time()
            self._values[node] = self._value(node)
            if node.op in ("add", "mul", "total", "pow") and not self._transcendent.isdisjoint(node.args):
                self._transcendent.add(node)
        return self._values[node]

    def range(self, node: Node) -> Intervals:
        return self.batch.enclosure(self.value(node), self.batch.range(node))

    def _by_range(self, node: Node) -> Growth:
        return self.batch.constant(self.batch.range(node), node.rows)

    def _value(self, node: Node) -> Growth:
        op, batch, rows = node.op, self.batch, node.rows
        parts = [self.value(argument) for argument in node.args]
        if op == "add":
            return summed(parts)
        if op == "total":
            return {monomial: total(coefficient, node.data) for monomial, coefficient in parts[0].items()}
        if op in ("mul", "pow") and not self._transcendent.isdisjoint(node.args) and self._has_logarithm(node):
            return batch.product(self._exp(self.logarithm(node), node), self._sign(node), rows)
        if op == "mul":
            return reduce(lambda first, second: batch.product(first, second, rows), parts)
        if op == "pow":
            return self._power(node, parts[0])
        if op == "exp":
            return self._exp(parts[0], node)
        if op == "log":
            return self.logarithm(node.args[0])
        if op == "log_besseli" and not node.args[0].names and not node.args[0].rows:
            return self._log_besseli(node)
        if op not in FUNCTIONS or len(parts) > 1:
            return self._by_range(node)
        if (series := self._taylor(Node(op, (name(_ARGUMENT),), node.data), parts[0], rows)) is not None:
            return series
        return _AT_AN_END.get(op, lambda *_: self._by_range(node))(self, node, self.range(node.args[0]))

    def _has_logarithm(self, node: Node) -> bool:
        """Whether the logarithm says more than the product: two of the factors vary, or it is a power."""
        return node.op == "pow" or sum(not self._unbounded.isdisjoint(factor.names) for factor in node.args) > 1

    def _sign(self, node: Node) -> Growth:
        known = self.batch.range(node)
        if (known.lo >= 0).all() or (known.hi <= 0).all():
            return {self.batch.one: ONE if (known.lo >= 0).all() else negate(ONE)}
        return self.batch.constant(
            Intervals(np.where(known.lo >= 0, 1.0, -1.0), np.where(known.hi < 0, -1.0, 1.0)), node.rows
        )

    def _taylor(self, function: Node, argument: Growth, rows: int) -> Growth | None:
        """f(c + s) = f(c) + f'(c) s + f''(between) s^2/2, if s decays and f is smooth from c to c + s."""
        batch, one = self.batch, self.batch.one
        centre, small = argument.get(one, ZERO), {x: coefficient for x, coefficient in argument.items() if x != one}
        if not all(dominates(one, monomial) for monomial in small):
            return None
        between = {_ARGUMENT: batch.unknown(batch.range(centre) + batch.relative_to(small, one).hull(NOTHING), rows)}
        if between[_ARGUMENT] == ZERO or not all(
            batch.always(batch.range(substitute(x, between)).excludes_zero()) for x in singular_parts(function)
        ):
            return None
        slope = derivative(function, _ARGUMENT)
        curvature = batch.range(substitute(scale(fmpq(1, 2), derivative(slope, _ARGUMENT)), between))
        if not batch.always(np.isfinite(curvature.magnitude())):
            return None
        at_centre = [{one: substitute(part, {_ARGUMENT: centre})} for part in (function, slope)]
        second = batch.product(batch.constant(curvature, rows), batch.product(small, small, rows), rows)
        return summed([at_centre[0], batch.product(at_centre[1], small, rows), second])

    def _beside_lead(self, function: Node, growth: Growth, rows: int) -> tuple[Monomial, Growth] | None:
        """The leading monomial and the function of the quotient by that, if the other terms are small."""
        if (lead := self.batch.lead(growth)) is None:
            return None
        quotient = {times(monomial, lead, -1): coefficient for monomial, coefficient in growth.items()}
        rest = self.batch.relative_to({x: c for x, c in growth.items() if x != lead}, lead)
        if not self.batch.always(2 * rest.magnitude() < self.batch.range(growth[lead]).lo):
            return None
        series = self._taylor(function, quotient, rows)
        return None if series is None else (lead, series)

    def _power(self, node: Node, base: Growth) -> Growth:
        batch, exponent, rows = self.batch, node.args[1].data, node.rows
        if not base:
            return self._by_range(node)
        if exponent.q == 1 and 0 < exponent <= 8:
            half = self.value(power(node.args[0], int(exponent.p) // 2))
            even = batch.square(half, rows) if half else {}
            return batch.product(even, base, rows) if exponent.p % 2 else even
        if (found := self._beside_lead(power(name(_ARGUMENT), exponent), base, rows)) is None:
            return batch.product(self._exp(self.logarithm(node), node), self._sign(node), rows)
        lead = Monomial.exponential([rate * _rate(exponent) for rate in found[0].rates])
        return {times(monomial, lead): coefficient for monomial, coefficient in found[1].items()}

    def _exp(self, exponent: Growth, node: Node) -> Growth:
        """The size of the node, from its logarithm."""
        found, is_transcendent = self._exponential(exponent, node.rows)
        self._transcendent.update([node] * is_transcendent)
        return found

    def _exponential(self, exponent: Growth, rows: int) -> tuple[Growth, bool]:
        """Rational multiples of the depths make a monomial. Also whether anything else grows in the exponent."""
        batch, size = self.batch, len(self._unbounded)
        depths = [Monomial.depth(side, size) for side in range(size)]
        exact = {x: exponent[x].data for x in depths if x in exponent and exponent[x].op == "number"}
        lead = Monomial.exponential([_rate(exact[x]) if x in exact else 0 for x in depths])
        rest = {monomial: coefficient for monomial, coefficient in exponent.items() if monomial not in exact}
        if set(rest) <= {batch.one}:
            return {lead: exp(rest.get(batch.one, ZERO))}, False
        found = series = self._taylor(exp(name(_ARGUMENT)), rest, rows)
        if found is None:
            batch.note_conflicts(list(exponent))
            known = batch.enclosure(rest, Intervals(-np.inf, np.inf))
            # Where it grows, it lies above its tangent at the least value.
            grows = np.isfinite(known.lo) & np.isinf(known.hi)
            least = Intervals.point(np.where(grows, np.minimum(known.lo, 300.0), 0.0))
            slope = batch.constant(least.exp(), rows)
            beyond = batch.constant(Intervals(1.0, np.inf) - least, rows)
            tangent = batch.product(slope, summed([rest, beyond]), rows)
            found = batch.where(grows, tangent, batch.constant(known.exp(), rows), rows)
        return {times(monomial, lead): coefficient for monomial, coefficient in found.items()}, series is None

    def logarithm(self, node: Node) -> Growth:
        """Of the size."""
        if node not in self._logarithms:
            self._logarithms[node] = self._logarithm(node)
        return self._logarithms[node]

    def _logarithm(self, node: Node) -> Growth:
        op, batch, rows = node.op, self.batch, node.rows
        if self._unbounded.isdisjoint(node.names):
            known = batch.range(node)
            return self.value(log(node)) if (known.lo > 0).all() else batch.constant(abs(known).log(), rows)
        if op == "exp":
            return self.value(node.args[0])
        if op == "mul":
            return summed(map(self.logarithm, node.args))
        if op == "pow":
            return scaled(node.args[1].data, self.logarithm(node.args[0]))
        growth = self.value(node)
        if node in self._transcendent and op in ("add", "total") and not self._has_the_size_of_its_lead(growth):
            if (found := self._log_by_pivot(node)) is not None:
                return found
            signs = [batch.range(term) for term in node.args]
            return log_of_sum(batch, [self.logarithm(term) for term in node.args], signs, node)
        if node in self._transcendent and op == "softplus":
            return self._log_softplus(node, growth)
        if node in self._transcendent and op == "cosh":
            return self.logarithm(_cosh(node.args[0]))
        return self._log_of(growth, batch.range(node), rows)

    def _has_the_size_of_its_lead(self, growth: Growth) -> bool:
        if not growth or (lead := self.batch.lead(growth)) is None:
            return False
        quotient = abs(self.batch.relative_to(growth, lead))
        return self.batch.always(quotient.hi < 4 * quotient.lo)

    def _log_of(self, growth: Growth, natural: Intervals, rows: int) -> Growth:
        if growth and (found := self._beside_lead(log(name(_ARGUMENT)), growth, rows)) is not None:
            return summed([log_of_monomial(found[0]), found[1]])
        return log_of_terms(self.batch, growth, natural, rows)

    def _log_by_pivot(self, node: Node) -> Growth | None:
        """With the leading term or row taken out as a formula, so that it may cancel. The rest must then be bounded."""
        batch, terms = self.batch, node.args
        if node.op == "total":
            weight = mul(*[factor for factor in factors_of(terms[0]) if not factor.names])
            terms = (mul(*[factor for factor in factors_of(terms[0]) if factor.names]),)
        logarithms = [self.logarithm(term) for term in terms]
        if (place := pivot_of(batch, logarithms, node.op == "total")) is None:
            return None
        base = self.logarithm(row_at(terms[0], place)) if node.op == "total" else logarithms[place]
        quotients = []
        for term, logarithm in zip(terms, logarithms, strict=True):
            gap, rows = summed([logarithm, scaled(-1, base)]), max(term.rows, node.rows)
            if node.op == "total" and not all(dominates(batch.one, monomial) for monomial in gap):
                # Where the data are the same the gap is 0, though rounding hides it. Its parts need not each be 0.
                differs = rows_unlike(term, place)
                gap = {monomial: mul(differs, part) for monomial, part in gap.items()}
            quotients.append(batch.product(self._exponential(gap, rows)[0], self._sign(term), rows))
        whole = summed(quotients)
        if node.op == "total":
            whole = {monomial: total(mul(weight, part), node.data) for monomial, part in whole.items()}
        known = batch.enclosure(whole, Intervals(-np.inf, np.inf))
        if not batch.always(known.excludes_zero() & np.isfinite(known.magnitude())):
            return None
        return summed([base, self._log_of(whole, known, node.rows)])

    def _log_softplus(self, node: Node, growth: Growth) -> Growth:
        """softplus(z) exp(-z) falls from 1. So softplus z is at most exp z, and at least log 2 exp(min(z, 0))."""
        batch, rows, inner, known = self.batch, node.rows, self.value(node.args[0]), self.range(node.args[0])
        is_low = known.hi < _MODERATE
        most = Intervals.point(np.clip(known.hi, -_MODERATE, _MODERATE))
        unit = Intervals((elementary.softplus(most).log() - most).lo, np.float64(0.0))
        if batch.always(is_low):
            return summed([inner, batch.constant(unit, rows)])
        hull = {x: batch.unknown(part.hull(NOTHING), rows) for x, part in batch.ranges(inner).items()}
        either = summed([hull, batch.constant(Intervals(-0.367, 0.0), rows)])
        high = batch.where(known.lo > -_MODERATE, log_of_terms(batch, growth, batch.range(node), rows), either, rows)
        return batch.where(is_low, summed([inner, batch.constant(unit, rows)]), high, rows)

    def _softplus(self, node: Node, known: Intervals) -> Growth:
        """softplus z = z + softplus(-z), which keeps z itself where it grows."""
        inner, is_high = self.value(node.args[0]), known.lo > -_MODERATE
        self.batch.note_conflicts(list(inner))
        if self.batch.always(known.hi < _MODERATE):
            small = exp(node.args[0])
            if self.batch.always(known.hi < -1) and self.value(small) and small not in self._transcendent:
                return self.logarithm(add(ONE, small))
            return self._exp(self._log_softplus(node, {}), node)
        self._transcendent.update([node] * (not self.batch.always(is_high)))
        if (is_high & np.isinf(known.hi)).any():
            return summed([inner, self._softplus_bounds(scaled(-1, inner), -known, node.rows)])
        return self._softplus_bounds(inner, known, node.rows)

    def _softplus_bounds(self, inner: Growth, known: Intervals, rows: int) -> Growth:
        """It is at least 0 and z, and at most the positive terms of z plus log 2."""
        batch, parts = self.batch, self.batch.ranges(inner)
        is_rising = reduce(np.logical_and, [part.lo >= 0 for part in parts.values()])
        positive = {
            x: Intervals(np.where(is_rising, part.lo, 0.0), np.maximum(part.hi, 0.0)) for x, part in parts.items()
        }
        found = summed([{x: batch.unknown(part, rows) for x, part in positive.items()}, batch.constant(_LOG_TWO, rows)])
        return batch.where(np.isfinite(known.hi), batch.constant(elementary.softplus(known), rows), found, rows)

    def _where(self, mask: Mask, formula: Callable[[], Node], other: Callable[[], Growth], rows: int) -> Growth:
        """The formula holds only in the mask."""
        if self.batch.always(mask) or self.batch.always(~mask):
            return self.value(formula()) if mask.all() else other()
        return self.batch.where(mask, self.value(formula()), other(), rows)

    def _loggamma(self, node: Node, known: Intervals) -> Growth:
        """Stirling's formula, whose remainder is between 0 and 1/(12 x); or gamma(x + 1) = x gamma(x)."""
        x, batch, rows = node.args[0], self.batch, node.rows
        remainder = mul(batch.unknown(Intervals(0.0, 0.08334), rows), power(x, -1))
        stirling = add(mul(subtract(x, HALF), log(x)), negate(x), mul(HALF, log(scale(2, PI))), remainder)
        shifted = batch.unknown(elementary.loggamma(known + Intervals.point(1.0)), rows)

        def bounded() -> Growth:
            return self._where(
                known.lo < 0.1,
                lambda: subtract(shifted, log(x)),
                lambda: batch.constant(elementary.loggamma(known), rows),
                rows,
            )

        return self._where(np.isinf(known.hi), lambda: stirling, bounded, rows)

    def _polygamma(self, node: Node, known: Intervals) -> Growth:
        """Binet's formula: digamma x is log x - 1/(2 x), less something between 0 and 1/(12 x^2)."""
        x, batch = node.args[0], self.batch
        if node.data or not batch.always(known.lo > 1):
            return self._by_range(node)
        remainder = mul(batch.unknown(Intervals(0.0, 0.08334), node.rows), power(x, -2))
        return self.value(subtract(log(x), add(mul(HALF, power(x, -1)), remainder)))

    def _log_besseli(self, node: Node) -> Growth:
        """From order -1/2 on it is the logarithm of E exp(x T) for a T in [-1, 1], so it is at most x if x >= 0."""
        batch, (order, x) = self.batch, node.args
        known = self.range(x)
        is_far = (batch.range(order).lo >= -0.5) & (known.lo >= 0) & np.isinf(known.hi)
        below = summed([self.value(x), batch.constant(Intervals(-np.inf, 0.0), node.rows)])
        return batch.where(is_far, below, self._by_range(node), node.rows)

    def _logerfc(self, node: Node, known: Intervals) -> Growth:
        """For z >= 0, erfc z = exp(-z^2) / (sqrt(pi) (z + t)), with 0 < t <= (sqrt(z^2 + 2) - z)/2 (Mills' bounds)."""
        z, batch, rows = node.args[0], self.batch, node.rows
        excess = batch.unknown(
            Intervals(np.float64(0.0), np.minimum(_ROOT_TWO, 1.0001 / np.maximum(known.lo, 0.1)) / 2), rows
        )
        tail = negate(add(power(z, 2), mul(HALF, log(PI)), log(add(z, excess))))
        return self._where(
            (known.lo > 0) & np.isinf(known.hi),
            lambda: tail,
            lambda: batch.constant(elementary.logerfc(known), rows),
            rows,
        )

    def _asinh(self, node: Node, known: Intervals) -> Growth:
        """It is sign(z) (log |z| + log(1 + sqrt(1 + 1/z^2)))."""
        batch, rows = self.batch, node.rows
        one = Intervals.point(1.0)
        rest = (one + (one + known.power(fmpq(-2))).sqrt()).log()
        size = summed([self.logarithm(node.args[0]), batch.constant(rest, rows)])
        bounded = batch.constant(elementary.asinh(known), rows)
        return batch.where(known.lo > 1, size, batch.where(known.hi < -1, scaled(-1, size), bounded, rows), rows)

    def _by_exponentials(self, node: Node, _: Intervals) -> Growth:
        formula = _IN_EXPONENTIALS[node.op](node.args[0])
        found = self.value(formula)
        self._transcendent.update([node] * (formula in self._transcendent))
        return found


def _cosh(x: Node) -> Node:
    return scale(fmpq(1, 2), add(exp(x), exp(negate(x))))


_IN_EXPONENTIALS: dict[str, Callable[[Node], Node]] = {
    "cosh": _cosh,
    "sinh": lambda x: scale(fmpq(1, 2), subtract(exp(x), exp(negate(x)))),
    "sigmoid": lambda x: power(add(ONE, exp(negate(x))), -1),
}
_AT_AN_END: dict[str, Callable[[TailExpansion, Node, Intervals], Growth]] = {
    "softplus": TailExpansion._softplus,
    "loggamma": TailExpansion._loggamma,
    "polygamma": TailExpansion._polygamma,
    "logerfc": TailExpansion._logerfc,
    "asinh": TailExpansion._asinh,
    **dict.fromkeys(_IN_EXPONENTIALS, TailExpansion._by_exponentials),
}
