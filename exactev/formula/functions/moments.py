"""Records for an absolutely monotonic function F (see `arithmetic.monotonic`), whose parameters may be free.

Formulas hold log F, which cannot overflow, and its moments: the derivatives of F, in the orders that the node's data
gives, over F. Together they are closed under differentiation, and each is bounded by values at corners of a box.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import count
from typing import Any

from exactev.arithmetic.corners import each_box, on_balls
from exactev.arithmetic.intervals import Intervals
from exactev.arithmetic.monotonic import AbsolutelyMonotonic, Orders, raised
from exactev.formula.algebra import add, divide, exp, looks_negative, mul, negate, power, scale, sqrt, subtract
from exactev.formula.functions.ends import End, at_most
from exactev.formula.functions.record import Function, Margin, apply, define
from exactev.formula.graph import HALF, TWO, Node, name, number


def derivative_at(function: Callable[..., Node], orders: Orders, args: Sequence[Node]) -> Node:
    """For printing: a partial derivative of a function, taken in new names, at these arguments."""
    taken = {text for argument in args for text in argument.names}
    unused = (name(text) for index in count(1) if (text := f"u{index}") not in taken)
    variables = {place: next(unused) for place, order in enumerate(orders) if order}
    formula = function(*[variables.get(place, argument) for place, argument in enumerate(args)])
    points = [args[place] for place in variables]
    return Node("derivative", (formula, *variables.values(), *points), tuple(filter(None, orders)))


def moment(family: str, place: int, *args: Node) -> Node:
    """The derivative of log F in one of its variables."""
    return apply(f"{family}_moment", *args, data=raised((0,) * len(args), place))


def define_family(
    family: str,
    function: AbsolutelyMonotonic,
    *,
    domain: Callable[..., Sequence[Margin]],
    spelled: Callable[..., Node],
    by_shifts: Callable[..., Node],
    convex_in: Sequence[int],
    batched: tuple[Callable[..., Intervals], Callable[..., Intervals]] | None = None,
    **facts: Any,
) -> None:
    """Define "log_FAMILY", which `spelled` and any other `facts` describe, and "FAMILY_moment".

    `by_shifts(k, ...)` writes the k-th moment in the last variable with log F at other parameters.
    `convex_in` has the places of parameters in which log F is convex. `batched` has faster interval forms of
    the two, which take the general form first, for the boxes that they do not serve.
    """
    logarithm, moments, size = f"log_{family}", f"{family}_moment", len(function.directions)

    def chained(slopes: list[Node], args: Sequence[Node]) -> list[Node]:
        return [scale(2, mul(args[at], slope)) if at == function.squared else slope for at, slope in enumerate(slopes)]

    def log_slopes(*args: Node) -> list[Node]:
        return chained([moment(family, place, *args) for place in range(size)], args)

    def moment_slopes(orders: Orders, *args: Node) -> list[Node]:
        own = Node(moments, args, orders)
        slopes = [
            subtract(Node(moments, args, raised(orders, place)), mul(own, moment(family, place, *args)))
            for place in range(size)
        ]
        return chained(slopes, args)

    def shifted(orders: Orders, *args: Node) -> Node | None:
        return None if any(orders[:-1]) else by_shifts(orders[-1], *args)

    def evened(orders: Orders, *args: Node) -> Node | None:
        place = function.squared
        if place is None or not looks_negative(args[place]):
            return None
        return Node(moments, (*args[:place], negate(args[place]), *args[place + 1 :]), orders)

    def far_out(end: End, orders: Orders, *args: Node) -> Node | None:
        """Where log F is convex in an argument, its slope lies between those of the chords on either side."""
        place = orders.index(max(orders))
        if sum(orders) > 1 or place not in convex_in or not (side := end.infinite(place)):
            return None
        before, here, after = (
            apply(logarithm, *args[:place], add(args[place], number(step)), *args[place + 1 :]) for step in (-1, 0, 1)
        )
        curvature = at_most(add(before, after, scale(-2, here)), subtract(scale(side, args[place]), TWO))
        slope = mul(HALF, add(after, negate(before), curvature))
        return divide(slope, scale(2, args[place])) if place == function.squared else slope

    def as_derivative(orders: Orders, *args: Node) -> Node:
        def whole(*variables: Node) -> Node:
            return exp(spelled(*[sqrt(x) if at in squared else x for at, x in enumerate(variables)]))

        squared = [at for at, order in enumerate(orders) if order and at == function.squared]
        points = [power(x, 2) if at in squared else x for at, x in enumerate(args)]
        return shifted(orders, *args) or divide(derivative_at(whole, orders, points), exp(spelled(*args)))

    def log_intervals(*args: Intervals) -> Intervals:
        return each_box(function.log_bounds, args)

    def moment_intervals(orders: Orders, *args: Intervals) -> Intervals:
        return each_box(partial(function.moment_bounds, orders), args)

    plain = Function(
        lambda *args: on_balls(function.log_bounds, args),
        log_slopes,
        partial(batched[0], log_intervals) if batched else log_intervals,
        complex=function.complex_log,
        cost=64,
        domain=domain,
        spelled=spelled,
    )
    define(logarithm, replace(plain, **facts))
    record = Function(
        lambda orders, *args: on_balls(partial(function.moment_bounds, orders), args),
        moment_slopes,
        partial(batched[1], moment_intervals) if batched else moment_intervals,
        cost=64 if batched else 256,
        domain=lambda _, *args: domain(*args),
        simplify=evened,
        identity=shifted,
        expansion=far_out,
        spelled=as_derivative,
    )
    define(moments, record)
