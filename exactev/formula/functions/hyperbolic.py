"""sinh, cosh, tanh and their inverses."""

from functools import partial

import numpy as np
from flint import acb, arb, fmpq

from exactev.arithmetic import elementary
from exactev.arithmetic.balls import in_strip, off_imaginary_cuts
from exactev.formula.algebra import add, exp, log, mul, negate, power, scale, sqrt, subtract
from exactev.formula.functions.ends import End
from exactev.formula.functions.record import Function, Shape, apply, define
from exactev.formula.graph import HALF, INFINITY, MINUS_INFINITY, MINUS_ONE, ONE, ZERO, Node


def _by_exponentials(parity: int, end: End, x: Node) -> Node | None:
    return mul(HALF, add(exp(x), scale(parity, exp(negate(x))))) if end.infinite(0) else None


def _tanh_at_infinity(end: End, x: Node) -> Node | None:
    side = end.infinite(0)
    return scale(side, subtract(scale(2, power(add(ONE, exp(scale(-2 * side, x))), -1)), ONE)) if side else None


def _asinh_at_infinity(end: End, x: Node) -> Node | None:
    side = end.infinite(0)
    return scale(side, log(add(scale(side, x), sqrt(add(power(x, 2), ONE))))) if side else None


def _acosh_at_an_end(end: End, x: Node) -> Node | None:
    return log(add(x, sqrt(subtract(power(x, 2), ONE)))) if end.infinite(0) > 0 or end.reaches(0, ONE) else None


def _atanh_at_an_end(end: End, x: Node) -> Node | None:
    is_end = end.reaches(0, ONE) or end.reaches(0, MINUS_ONE)
    return mul(HALF, subtract(log(add(ONE, x)), log(subtract(ONE, x)))) if is_end else None


define(
    "sinh",
    Function(
        arb.sinh,
        lambda x: apply("cosh", x),
        elementary.sinh,
        np.sinh,
        acb.sinh,
        slope=1,
        parity=-1,
        inverse="asinh",
        at_infinity=(MINUS_INFINITY, INFINITY),
        expansion=partial(_by_exponentials, -1),
        latex=r"\sinh",
        growth="exponential",
    ),
)
define(
    "cosh",
    Function(
        arb.cosh,
        lambda x: apply("sinh", x),
        elementary.cosh,
        np.cosh,
        acb.cosh,
        curvature=1,
        parity=1,
        values={ZERO: ONE},
        positive=True,
        shape=lambda *_: Shape(1, log_convex=True),
        simplify=lambda x: x.args[0] if x.op == "acosh" else None,
        expansion=partial(_by_exponentials, 1),
        latex=r"\cosh",
        growth="exponential",
    ),
)
define(
    "tanh",
    Function(
        arb.tanh,
        lambda x: power(apply("cosh", x), -2),
        elementary.tanh,
        np.tanh,
        acb.tanh,
        slope=1,
        parity=-1,
        inverse="atanh",
        at_infinity=(MINUS_ONE, ONE),
        bound=ONE,
        expansion=_tanh_at_infinity,
        latex=r"\tanh",
    ),
)
define(
    "asinh",
    Function(
        arb.asinh,
        lambda x: power(add(ONE, power(x, 2)), fmpq(-1, 2)),
        elementary.asinh,
        np.arcsinh,
        off_imaginary_cuts(acb.asinh),
        slope=1,
        parity=-1,
        inverse="sinh",
        at_infinity=(MINUS_INFINITY, INFINITY),
        expansion=_asinh_at_infinity,
        latex=r"\operatorname{arsinh}",
    ),
)
define(
    "acosh",
    Function(
        arb.acosh,
        lambda x: power(subtract(power(x, 2), ONE), fmpq(-1, 2)),
        elementary.acosh,
        np.arccosh,
        in_strip(acb.acosh, 1),
        lower=1,
        closed=True,
        slope=1,
        curvature=-1,
        values={ONE: ZERO},
        sign=lambda _, x: power(subtract(x, ONE), 2),
        expansion=_acosh_at_an_end,
        latex=r"\operatorname{arcosh}",
    ),
)
define(
    "atanh",
    Function(
        arb.atanh,
        lambda x: power(subtract(ONE, power(x, 2)), -1),
        elementary.atanh,
        np.arctanh,
        in_strip(acb.atanh, -1, 1),
        lower=-1,
        upper=1,
        slope=1,
        parity=-1,
        inverse="tanh",
        expansion=_atanh_at_an_end,
        latex=r"\operatorname{artanh}",
    ),
)
