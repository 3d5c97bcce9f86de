"""A record's formula at a point, in rationals while they are short and then in Arb's balls.

Nothing is simplified, so this is many times quicker than `exact`. Differences from 1 keep their digits however far out
the tail is. A result that is not finite means that nothing is known.
"""

import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from flint import arb, ctx, fmpq, fmpz

from exactev.arithmetic.balls import ball_power, exact_rational, two_to
from exactev.arithmetic.hypergeometric import gamma_tail
from exactev.budget import check_time
from exactev.constants import enclose
from exactev.distributions.exact import resolved
from exactev.formula import stated
from exactev.formula.algebra import EXPANDED_POWER_BITS
from exactev.formula.evaluate import ball_function
from exactev.formula.graph import MINUS_ONE, ONE, RELATIONS, Node, kept_on_node, number

Number = Any  # an fmpq or an arb
_NAN, _ZERO, _ONE, _HALF = arb.nan(), fmpq(0), fmpq(1), fmpq(1, 2)
_EXACT_FACTORIALS = 200
_FAR = 1 << 20
_TERMS_BETWEEN_CHECKS = 4
_TOLERATED_LOSS = 12  # bits
_COMPARISONS = {
    "<": (operator.lt, operator.ge),
    "<=": (operator.le, operator.gt),
    "==": (operator.eq, operator.ne),
    "!=": (operator.ne, operator.eq),
}


class Point(dict[str, Number]):
    """Numbers for the names at the current precision, from constants or balls. An integral needs exact ones."""

    def __init__(self, given: Iterable[tuple[str, Node | arb]]) -> None:
        self.given = given
        self.sums: dict[Node, Number] = {}
        for key, value in given:
            self[key] = (
                value if type(value) is arb else value.data if value.op == "number" else enclose(value, ctx.prec)
            )


Evaluator = Callable[[Point], Number]


@kept_on_node
def evaluator(node: Node) -> Evaluator:
    """The formula must have a value at the point."""
    if node.op == "number":
        constant = node.data
        return lambda _: constant
    if node.op == "name":
        return operator.itemgetter(node.data)
    if node.op in _BUILDERS:
        return _BUILDERS[node.op](node)
    function, parts = ball_function(node), list(map(evaluator, node.args))

    def applied(point: Point) -> Number:
        args = [arb(part(point)) for part in parts]
        return function(*args) if not any(map(arb.is_nan, args)) else _NAN

    return applied


@kept_on_node
def decider(node: Node) -> Callable[[Point], bool | None]:
    """Whether a condition holds, or None if the balls do not show it."""
    if node.op in RELATIONS:
        (left, right), (proves, refutes) = map(evaluator, node.args), _COMPARISONS[node.op]

        def related(point: Point) -> bool | None:
            gap = left(point) - right(point)
            return True if proves(gap, 0) else False if refutes(gap, 0) else None

        return related
    if node.op == "integer":
        inner = evaluator(node.args[0])
        return lambda point: value.q == 1 if type(value := inner(point)) is fmpq else None
    parts, decisive = list(map(decider, node.args)), node.op == "or"

    def connected(point: Point) -> bool | None:
        verdicts = [part(point) for part in parts]
        return decisive if decisive in verdicts else None if None in verdicts else not decisive

    return connected


def _is_sharp(value: Number) -> bool:
    return type(value) is fmpq or (value.is_finite() and value.rel_accuracy_bits() > ctx.prec - _TOLERATED_LOSS)


def _folded(combine: Callable[[Number, Number], Number], parts: Sequence[Evaluator]) -> Evaluator:
    first, second = parts[0] if len(parts) == 2 else _folded(combine, parts[:-1]), parts[-1]
    return lambda point: combine(first(point), second(point))


def _beside_one(node: Node) -> Node | None:
    """u, if the formula is 1 + u."""
    return stated.add(*node.args[1:]) if node.op == "add" and node.args[0] == ONE else None


def _sum(node: Node) -> Evaluator:
    plain, unit = _folded(operator.add, list(map(evaluator, node.args))), node.args[0]
    if len(node.args) > 2 or unit not in (ONE, MINUS_ONE):
        return plain
    other = stated.mul(number(-unit.data), node.args[1])

    def difference(point: Point) -> Number:  # w - 1 = expm1(log w)
        if _is_sharp(value := plain(point)) or abs(value) > _HALF:
            return value
        steadier = arb(logarithm(other)(point)).expm1() * -unit.data
        return steadier if steadier.is_finite() and not steadier.rad() > value.rad() else value

    return difference


def _product(node: Node) -> Evaluator:
    factors = list(node.args)
    parts = []
    for factor in node.args:
        is_incomplete = factor.op in ("lowergamma", "uppergamma")
        if is_incomplete and (divisor := stated.power(stated.gamma(factor.args[0]), MINUS_ONE)) in factors:
            factors.remove(factor)
            factors.remove(divisor)
            parts.append(_regularized_gamma(factor))
    parts += map(evaluator, factors)
    return _folded(operator.mul, parts) if len(parts) > 1 else parts[0]


def _regularized_gamma(node: Node) -> Evaluator:
    """It spares two gamma functions that cancel, and cost more than the rest."""
    shape, argument = map(evaluator, node.args)

    def chance(point: Point) -> Number:
        a, x = arb(shape(point)), arb(argument(point))
        if not (a > 0 and x > 0):
            return evaluator(node)(point) / a.gamma()
        value, is_lower = gamma_tail(a, x)
        return value if is_lower == (node.op == "lowergamma") else 1 - value

    return chance


def _power(node: Node) -> Evaluator:
    base, exponent = map(evaluator, node.args)

    def raised(point: Point) -> Number:
        b, e = base(point), exponent(point)
        if type(b) is fmpq:
            if not b:
                return _ZERO if e > 0 else _ONE if e == 0 else _NAN
            if type(e) is fmpq and e.q == 1 and b.height_bits() * abs(e.p) <= EXPANDED_POWER_BITS:
                return b ** int(e.p)
            b = arb(b)
        if type(e) is fmpq:
            return ball_power(b, e) if e else _ONE
        return b**e if b > 0 else _NAN

    return raised


def _gamma(node: Node) -> Evaluator:
    inner = evaluator(node.args[0])

    def gamma(point: Point) -> Number:
        x = inner(point)
        if type(x) is fmpq and x.q == 1 and 0 < x < _EXACT_FACTORIALS:
            return fmpq(fmpz.fac_ui(int(x.p) - 1))
        return arb(x).gamma()

    return gamma


def _erfc(node: Node) -> Evaluator:
    inner = evaluator(node.args[0])

    def erfc(point: Point) -> Number:  # far out, Arb gives only a bound; DLMF 7.11.5
        x = arb(inner(point))
        return (-x * x).exp() * (x * x).hypgeom_u(0.5, 0.5) / arb.pi().sqrt() if x > _FAR else x.erfc()

    return erfc


def _erfinv(node: Node) -> Evaluator:
    rest = _beside_one(node.args[0])
    inner = evaluator(rest or node.args[0])
    return (lambda point: arb(-inner(point)).erfcinv()) if rest else lambda point: arb(inner(point)).erfinv()


def _cases(node: Node, of: Callable[[Node], Evaluator]) -> Evaluator:
    cases = list(zip(map(decider, node.args[::2]), map(of, node.args[1::2]), strict=True))

    def chosen(point: Point) -> Number:
        for condition, value in cases:
            if (verdict := condition(point)) is not False:
                return value(point) if verdict else _NAN
        return _NAN

    return chosen


def _extreme(node: Node) -> Evaluator:
    first, second = node.args
    is_first = stated.at_most(first, second) if node.op == "min" else stated.at_most(second, first)
    return evaluator(stated.piecewise((is_first, first), (stated.opposite(is_first), second)))


def _series(node: Node) -> Evaluator:
    term, first, last, ratio = map(evaluator, node.args)
    is_bounded = node.args[3] != ONE

    def summed(outer: Point) -> Number:
        point = Point(())
        point.update(outer)
        point.sums = outer.sums
        j, stop, total, count = first(outer), last(outer), _ZERO, 0
        if type(j) is not fmpq or not (type(stop) is fmpq or stop == arb.pos_inf()):
            return _NAN
        while j <= stop:
            point[node.data] = j
            total += (latest := term(point))
            if type(total) is fmpq and total.height_bits() > EXPANDED_POWER_BITS:
                total = arb(total)
            if (count := count + 1) % _TERMS_BETWEEN_CHECKS == 0:
                check_time()
                if type(total) is arb and not total.is_finite():
                    break
                negligible = arb(total).abs_upper() * two_to(-ctx.prec) + arb(total).rad()
                if is_bounded and j < stop and abs(arb(latest)) <= negligible and (bound := ratio(point)) < 1:
                    return total + arb(0, arb(abs(latest) * bound / (1 - bound)).abs_upper())
            j += 1
        return total

    def remembered(point: Point) -> Number:  # a normalising sum is the same in every term of a tail
        if node not in point.sums:
            point.sums[node] = summed(point)
        return point.sums[node]

    return summed if "i" in node.names else remembered


def _integral(node: Node) -> Evaluator:
    def integrated(point: Point) -> Number:
        given = tuple((key, x if isinstance(x, Node) else number(exact_rational(x))) for key, x in point.given)
        return enclose(resolved(node, given), ctx.prec)

    return integrated


def _log_chance(node: Node) -> Evaluator:
    """The logarithm of the first of two chances that add up to 1."""
    direct, other = logarithm(node.args[0]), evaluator(node.args[1])

    def chosen(point: Point) -> Number:
        value = direct(point)
        return value if value < -1 or _is_sharp(value) else arb(-other(point)).log1p()

    return chosen


def _log(value: Number) -> Number:
    if type(value) is not fmpq:
        return value.log()
    return _ZERO if value == 1 else arb(value - 1).log1p() if value > _HALF else arb(value).log()


@kept_on_node
def logarithm(node: Node) -> Evaluator:
    """By parts where they are positive, so that it needs neither a huge exponential nor a number near 1."""
    whole = evaluator(node)
    if node.op == "exp":
        return evaluator(node.args[0])
    if node.op == "piecewise":
        return _cases(node, logarithm)
    if (rest := _beside_one(node)) is not None:
        small = evaluator(rest)
        return lambda point: arb(u).log1p() if abs(u := small(point)) < _HALF and u != 0 else _log(whole(point))
    if node.op == "mul" and not node.has("lowergamma", "uppergamma"):
        by_parts = _folded(operator.add, list(map(logarithm, node.args)))
    elif node.op == "pow":
        by_parts = _folded(operator.mul, [evaluator(node.args[1]), logarithm(node.args[0])])
    else:
        return lambda point: _log(whole(point))
    return lambda point: value if type(value := by_parts(point)) is fmpq or value.is_finite() else _log(whole(point))


def _absolute(node: Node) -> Evaluator:
    inner = evaluator(node.args[0])
    return lambda point: abs(inner(point))


_BUILDERS: dict[str, Callable[[Node], Evaluator]] = {
    "pi": lambda _: lambda _: arb.pi(),
    "infinity": lambda node: lambda _: arb.pos_inf() * node.data,
    "add": _sum,
    "mul": _product,
    "pow": _power,
    "log": lambda node: logarithm(node.args[0]),
    "abs": _absolute,
    "gamma": _gamma,
    "erfc": _erfc,
    "erfinv": _erfinv,
    "min": _extreme,
    "max": _extreme,
    "piecewise": lambda node: _cases(node, evaluator),
    "series": _series,
    "integral": _integral,
    "log_chance": _log_chance,
}


def narrowed(formula: Node, given: Sequence[tuple[str, Node | arb]], bits: int, most_lost: int) -> Number:
    """The value to so many bits, unless more than `most_lost` cancel. The caller holds FLINT's lock."""
    evaluate, saved, extra = evaluator(formula), ctx.prec, 2 * _TOLERATED_LOSS
    try:
        while True:
            ctx.prec = bits + extra
            value = evaluate(Point(given))
            if type(value) is fmpq or extra >= most_lost or is_narrow(value, bits):
                return value
            check_time()
            lost = ctx.prec - value.rel_accuracy_bits() if value.is_finite() and not value.contains(0) else ctx.prec
            extra = min(max(2 * extra, lost + extra), most_lost)
    finally:
        ctx.prec = saved


def is_narrow(value: arb, bits: int) -> bool:
    return bool(value.is_finite() and value.rel_accuracy_bits() >= bits)
