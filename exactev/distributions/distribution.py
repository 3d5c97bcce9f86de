"""A family with numbers for its parameters."""

import math
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cache, cached_property
from typing import Any

from flint import fmpq

from exactev.analysis.places import AtPoint, floor
from exactev.budget import DEFAULT_TIMEOUT, answering
from exactev.constants import compare
from exactev.distributions.exact import Values, holds, resolved, value_or_limit
from exactev.distributions.numeric import Point, decider, evaluator
from exactev.distributions.quantiles import Quantile
from exactev.distributions.record import Family, at
from exactev.distributions.values import DeferredValue, Evaluated
from exactev.errors import InvalidInput
from exactev.evidence import Value, operands
from exactev.evidence.checks import checked_timeout
from exactev.formula import algebra, stated
from exactev.formula.algebra import NoValue
from exactev.formula.graph import INFINITY, MINUS_INFINITY, ONE, ZERO, Node, kept_on_node, name, number
from exactev.reading.literals import from_python
from exactev.reading.names import did_you_mean, listed
from exactev.writing.text import to_text

_STANDARD = {"loc": ZERO, "scale": ONE}
_FREE = nullcontext()
_PLACED = stated.add(name("loc"), stated.mul(name("scale"), name("x")))


def constant(label: str, given: Any, timeout: float = DEFAULT_TIMEOUT) -> Node:
    """A number or an infinity. A fault in it is blamed on `label`."""
    if type(given) is int or (isinstance(given, float) and math.isfinite(given)):
        return number(from_python(given))
    if given is None or (isinstance(given, float) and math.isnan(given)):
        raise InvalidInput(f"{label} is missing ({given}); give a number")
    try:
        return operands.constant_of(given, timeout)
    except InvalidInput as error:
        raise InvalidInput(f"{label}: {error}") from None


def check_names(family: Family, keys: Any) -> None:
    for key in keys:
        if key not in family.parameters:
            raise InvalidInput(
                f"{family.name} has no parameter {key!r}; its parameters are {listed(family.parameters)}"
                + did_you_mean(key, family.parameters)
            )


def check_ranges(family: Family, values: Mapping[str, Node]) -> None:
    """Of those conditions that these values settle."""
    given = tuple(values.items())
    point = Point(given)
    for key, value in given:
        text, condition = family.conditions[key]
        if value.op == "infinity" and key not in family.infinite.split():
            text = f"a finite number for {key}"
        elif not condition.names <= values.keys() or decider(condition)(point) or holds(condition, given):
            continue
        raise InvalidInput(f"{family.name}: {key} = {to_text(value)} is out of range; it needs {text}")


@kept_on_node
def _scaled(density: Node) -> tuple[Node, Node]:
    """The density for any scale, and its logarithm."""
    scaled = stated.divide(density, name("scale"))
    return scaled, stated.log(scaled)


@cache
def _log_chance(family: Family, side: int) -> Node:
    return Node("log_chance", (family.tails[side], family.tails[1 - side]))


@kept_on_node
def _placed(quantile: Node) -> Node:
    return at(_PLACED, x=quantile)


class Distribution:
    """One distribution. Its functions take a number, as `Value` does, and give a `Value`."""

    def __init__(self, family: Family, positional: Sequence[Any], named: Mapping[str, Any], timeout: Any) -> None:
        keys = family.parameters
        check_names(family, named)
        if len(positional) > len(keys):
            raise InvalidInput(f"{family.name} takes {listed(keys)}, but {len(positional)} numbers were given")
        given = dict(zip(keys, positional, strict=False))
        for key in given.keys() & named.keys():
            raise InvalidInput(f"{family.name}: {key} is given twice, by its place and by its name")
        given |= named
        for key in keys:
            if key not in given and key not in _STANDARD:
                raise InvalidInput(f"{family.name} needs a value for {key}; its parameters are {listed(keys)}")
        self.family, self._timeout = family, checked_timeout(timeout)
        values = {key: constant(f"{family.name}: {key}", given[key], self._timeout) for key in keys if key in given}
        with self._comparing(*values.values()):
            check_ranges(family, values)
        self._loc, self._scale = values.pop("loc", ZERO), values.pop("scale", ONE)
        self._shapes: Values = tuple(values.items())
        self._ends = self._end(0), self._end(1)

    def _comparing(self, *constants: Node) -> AbstractContextManager[None]:
        """Rationals need no deadline, and setting one takes as long as a simple tail."""
        return answering(self._timeout) if any(each.op not in ("number", "infinity") for each in constants) else _FREE

    def _end(self, side: int) -> Node:
        end = self.family.ends[side]
        if end.op in ("number", "infinity"):
            return end
        with answering(self._timeout):
            if type(rational := evaluator(end)(Point(self._shapes))) is fmpq:
                return number(rational)
            try:
                found = resolved(end, self._shapes)
            except NoValue:
                return INFINITY if side else MINUS_INFINITY
            return number(floor(found)) if self.family.discrete else found

    @cached_property
    def parameters(self) -> dict[str, Value]:
        values = {**dict(self._shapes), "loc": self._loc, "scale": self._scale}
        return {key: self._value(values[key]) for key in self.family.parameters}

    def __repr__(self) -> str:
        return f"{self.family.name}({', '.join(f'{key}={each.brief()}' for key, each in self.parameters.items())})"

    def support(self) -> tuple[Value, Value]:
        """The least and the greatest value, which may be infinite."""
        return self._place(self._ends[0]), self._place(self._ends[1])

    def _value(self, node: Node) -> Value:
        return Value(node, timeout=self._timeout)

    def _deferred(self, formula: Node, *values: tuple[str, Node]) -> Value:
        return DeferredValue(Evaluated(formula, (*self._shapes, *values)), self._timeout)

    def _place(self, x: Node) -> Value:
        return self._value(x if x.op == "infinity" else algebra.add(self._loc, algebra.mul(self._scale, x)))

    def _standard(self, given: Any) -> Node:
        x = constant(f"{self.family.name}: x", given, self._timeout)
        if x.op == "infinity" or (self._loc is ZERO and self._scale is ONE):
            return x
        return algebra.divide(algebra.subtract(x, self._loc), self._scale)

    def _density(self, given: Any, is_discrete: bool, is_log: bool) -> Value:
        family, x = self.family, self._standard(given)
        if family.discrete != is_discrete:
            kind, wanted = ("discrete", "pmf") if family.discrete else ("continuous", "pdf")
            raise InvalidInput(f"{family.name} is {kind}; ask for its {'log' * is_log}{wanted}")
        formula = _scaled(family.density_formula)[is_log]
        with answering(self._timeout):
            lower, upper = (1, -1) if family.circular else (compare(x, end) for end in self._ends)
            if x.op == "infinity" or lower < 0 or upper > 0 or (is_discrete and not AtPoint().is_whole(x)):
                return self._value(MINUS_INFINITY if is_log else ZERO)
            if is_discrete:
                x = number(floor(x))
            elif lower == 0 or upper == 0 or (family.symmetric and compare(x, ZERO) == 0):
                side = -1 if upper == 0 else 1  # the formula may have no value here
                edge = self._value(value_or_limit(family.density_formula, self._shapes, x, self._ends[side > 0], side))
                edge /= self._value(self._scale)
                return edge.log() if is_log else edge
        return self._deferred(formula, ("x", x), ("scale", self._scale))

    def _tail(self, given: Any, side: int, is_log: bool) -> Value:
        family, x = self.family, self._standard(given)
        with self._comparing(x, *self._ends):
            x = number(floor(x)) if family.discrete and x.op != "infinity" else x
            lower, upper = compare(x, self._ends[0]), compare(x, self._ends[1])
        if family.circular and (lower < 0 or upper > 0):
            raise InvalidInput(f"{family.name} has tails for one turn only; give x within pi*scale of loc")
        if upper >= 0 or lower < 0 or (lower == 0 and (not family.discrete or x.op == "infinity")):
            is_sure = (upper >= 0) != side
            return self._value(((ZERO, MINUS_INFINITY), (ONE, ZERO))[is_sure][is_log])
        formula = family.tails[side]
        if is_log:
            formula = _log_chance(family, side)
        return self._deferred(formula, ("x", x))

    def _quantile(self, given: Any, side: int) -> Value:
        family, chance = self.family, constant(f"{self.family.name}: the probability", given, self._timeout)
        placing = ("loc", self._loc), ("scale", self._scale)
        with answering(self._timeout):
            least, most = compare(chance, ZERO), compare(chance, ONE)
            if least < 0 or most > 0:
                raise InvalidInput(f"{family.name}: the probability {to_text(chance)} is not between 0 and 1")
            if least == 0 or most == 0:
                is_upper = (most == 0) != side
                return self.support()[is_upper] - int(family.discrete and not is_upper)
            if family.quantile_formula is not None:
                chances = (chance, algebra.subtract(ONE, chance))[:: 1 - 2 * side]
                return self._deferred(_placed(family.quantile_formula), *zip("PQ", chances, strict=True), *placing)
            quantile = Quantile(family, self._shapes, self._ends, side, chance)
            if family.discrete:
                return self._place(number(quantile.whole()))
        return self._deferred(_PLACED, ("x", Node("certified", (), quantile)), *placing)

    def pdf(self, x: Any) -> Value:
        """The density. At an end of the support it is the limit from inside."""
        return self._density(x, False, False)

    def logpdf(self, x: Any) -> Value:
        return self._density(x, False, True)

    def pmf(self, k: Any) -> Value:
        """The chance of exactly k."""
        return self._density(k, True, False)

    def logpmf(self, k: Any) -> Value:
        return self._density(k, True, True)

    def cdf(self, x: Any) -> Value:
        """The chance of at most x."""
        return self._tail(x, 0, False)

    def logcdf(self, x: Any) -> Value:
        return self._tail(x, 0, True)

    def sf(self, x: Any) -> Value:
        """The chance of more than x."""
        return self._tail(x, 1, False)

    def logsf(self, x: Any) -> Value:
        return self._tail(x, 1, True)

    def ppf(self, q: Any) -> Value:
        """The least x with cdf(x) >= q. For q = 0, the lower end, less 1 if the family is discrete, as in scipy."""
        return self._quantile(q, 0)

    def isf(self, q: Any) -> Value:
        """The least x with sf(x) <= q."""
        return self._quantile(q, 1)
