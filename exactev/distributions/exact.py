"""A record's formula as a constant of the expression graph."""

from collections.abc import Callable, Mapping
from functools import lru_cache

from flint import fmpq, fmpz

from exactev.analysis.on_interval import KnownZeros, OnInterval, Split
from exactev.analysis.places import AtPoint, floor
from exactev.asymptotics import limit
from exactev.constants.closed_form import closed_form
from exactev.distributions.record import at
from exactev.errors import Unable
from exactev.formula import algebra
from exactev.formula.algebra import NoValue
from exactev.formula.graph import ZERO, Node, is_integer, number
from exactev.formula.place import Place
from exactev.formula.resolve import Resolver
from exactev.integrals.quadrature import certified_integral

Values = tuple[tuple[str, Node], ...]
_MOST_TERMS = 400
_MOST_TRIALS = 2000


class _Resolver(Resolver):
    """It knows the operations that only records have."""

    def _value(self, node: Node) -> Node:
        if node.op == "series":
            return self._series(node.data, *node.args[:3])
        if node.op == "integral":
            return _integral(node.args[0], self._values, *map(self.value, node.args[1:]))
        if node.op == "log_chance":
            return self.value(Node("log", node.args[:1]))
        if node.op == "betainc_regularized":
            return _binomial_tail(*map(self.value, node.args)) or super()._value(node)
        return super()._value(node)

    def _series(self, index: str, term: Node, first: Node, last: Node) -> Node:
        first, last = self.value(first), self.value(last)
        if last.op == "infinity" or floor(last) - floor(first) > _MOST_TERMS:
            raise Unable("a sum has too many terms to be written out")
        indices = map(number, range(floor(first), floor(last) + 1))
        terms = [self.value(at(term, **{index: each})) for each in indices]
        return algebra.add(ZERO, *[each if each.names else closed_form(each) or each for each in terms])


def _binomial_tail(a: Node, b: Node, start: Node, x: Node) -> Node | None:
    """With whole a and b, the incomplete beta function is the chance of at least a successes in a + b - 1 trials."""
    if not (is_integer(a) and is_integer(b) and start == ZERO and x.op == "number"):
        return None
    least, trials, top, bottom = int(a.data.p), int(a.data.p + b.data.p) - 1, x.data.p, x.data.q
    if trials > _MOST_TRIALS or bottom.bit_length() > 64:
        return None
    terms = (fmpz.bin_uiui(trials, k) * top**k * (bottom - top) ** (trials - k) for k in range(least, trials + 1))
    return number(fmpq(sum(terms), bottom**trials))


def _pieces(read: Callable[[Place], Node], variable: str, lower: Node, upper: Node) -> list[tuple[Node, Node, Node]]:
    """The smooth formulas that a stated one comes to between two ends, each with its own ends."""
    try:
        return [(read(OnInterval(variable, lower, upper, KnownZeros())), lower, upper)]
    except Split as split:
        return _pieces(read, variable, lower, split.point) + _pieces(read, variable, split.point, upper)


def _integral(integrand: Node, values: Mapping[str, Node], lower: Node, upper: Node) -> Node:
    pieces = _pieces(lambda place: _Resolver(place, values).value(integrand), "t", lower, upper)
    return algebra.add(*[certified_integral(formula, "t", start, stop) for formula, start, stop in pieces])


@lru_cache(maxsize=256)
def resolved(formula: Node, values: Values) -> Node:
    """Raises `NoValue` where the formula has none, and `Unable` for a long series."""
    return _Resolver(AtPoint(), dict(values)).value(formula)


def holds(condition: Node, values: Values) -> bool:
    return bool(_Resolver(AtPoint(), dict(values)).holds(condition))


def value_or_limit(formula: Node, shapes: Values, x: Node, toward: Node, side: int) -> Node:
    """The value at x, or if there is none the limit from above (side 1) or below (-1), where `toward` lies."""
    try:
        return resolved(formula, (*shapes, ("x", x)))
    except NoValue:
        pieces = _pieces(lambda place: _Resolver(place, dict(shapes)).value(formula), "x", *(x, toward)[::side])
        return limit(pieces[0 if side > 0 else -1][0], "x", x, side)
