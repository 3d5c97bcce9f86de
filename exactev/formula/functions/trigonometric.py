"""sin, cos, tan and their inverses."""

from functools import partial

import numpy as np
from flint import acb, arb, fmpq

from exactev.arithmetic import elementary
from exactev.arithmetic.balls import in_strip, off_imaginary_cuts
from exactev.formula.algebra import (
    add,
    divide,
    looks_negative,
    mul,
    negate,
    power,
    scale,
    split_coefficient,
    sqrt,
    subtract,
    terms_of,
)
from exactev.formula.functions.ends import End
from exactev.formula.functions.record import FUNCTIONS, Function, Margin, apply, define
from exactev.formula.graph import HALF, MINUS_ONE, ONE, PI, ZERO, Node, number

PERIODIC = ("sin", "cos", "tan")
_RIGHT_ANGLE = mul(HALF, PI)
_SINES = {
    fmpq(0): ZERO,
    fmpq(1, 6): HALF,
    fmpq(1, 4): mul(HALF, sqrt(number(2))),
    fmpq(1, 3): mul(HALF, sqrt(number(3))),
    fmpq(1, 2): ONE,
}


def _reduced(function: str, argument: Node) -> Node:
    """By parity and by multiples of pi/2, so that equal values are written alike."""
    if argument.op == f"a{function}":
        return argument.args[0]
    turn = sum((c for c, rest in map(split_coefficient, terms_of(argument)) if rest == PI), fmpq(0))
    rest = subtract(argument, scale(turn, PI))
    if looks_negative(rest):
        return scale(FUNCTIONS[function].parity, _reduced(function, negate(argument)))
    quarters = int((2 * turn).floor())
    turn -= fmpq(quarters, 2)
    angle = add(rest, scale(turn, PI))
    if function == "tan":
        if quarters % 2 == 0 and (rest != ZERO or turn not in _SINES):
            return Node("tan", (angle,))
        return divide(_reduced("sin", argument), _reduced("cos", argument))
    quarters += function == "cos"
    if rest == ZERO:
        turn = fmpq(1, 2) - turn if quarters % 2 else turn
        value = _SINES.get(turn) or Node("sin", (scale(turn, PI),))
    else:
        value = Node("cos" if quarters % 2 else "sin", (angle,))
    return negate(value) if quarters % 4 >= 2 else value


def _pi_over(denominator: int) -> Node:
    return scale(fmpq(1, denominator), PI)


def _arcsine_slope(x: Node) -> Node:
    return power(subtract(ONE, power(x, 2)), fmpq(-1, 2))


def _arcsine_at_branch_point(end: End, x: Node) -> Node | None:
    for side in (1, -1):
        if end.reaches(0, number(side)):
            half_angle = apply("asin", sqrt(mul(HALF, subtract(ONE, scale(side, x)))))
            return scale(side, subtract(_RIGHT_ANGLE, scale(2, half_angle)))
    return None


def _arccosine_at_branch_point(end: End, x: Node) -> Node | None:
    arcsine = _arcsine_at_branch_point(end, x)
    return arcsine and subtract(_RIGHT_ANGLE, arcsine)


def _arctangent_at_infinity(end: End, x: Node) -> Node | None:
    return subtract(scale(end.infinite(0), _RIGHT_ANGLE), apply("atan", power(x, -1))) if end.infinite(0) else None


define(
    "sin",
    Function(
        arb.sin,
        lambda x: apply("cos", x),
        elementary.sin,
        np.sin,
        acb.sin,
        parity=-1,
        bound=ONE,
        simplify=partial(_reduced, "sin"),
        latex=r"\sin",
        growth="periodic",
    ),
)
define(
    "cos",
    Function(
        arb.cos,
        lambda x: negate(apply("sin", x)),
        elementary.cos,
        np.cos,
        acb.cos,
        parity=1,
        values={ZERO: ONE},
        bound=ONE,
        simplify=partial(_reduced, "cos"),
        latex=r"\cos",
        growth="periodic",
    ),
)
define(
    "tan",
    Function(
        arb.tan,
        lambda x: add(ONE, power(apply("tan", x), 2)),
        elementary.tan,
        np.tan,
        acb.tan,
        parity=-1,
        domain=lambda x: [Margin(apply("cos", x), "!=")],
        simplify=partial(_reduced, "tan"),
        identity=lambda x: divide(apply("sin", x), apply("cos", x)),
        latex=r"\tan",
        growth="periodic",
    ),
)
define(
    "asin",
    Function(
        arb.asin,
        _arcsine_slope,
        elementary.asin,
        np.arcsin,
        in_strip(acb.asin, -1, 1),
        lower=-1,
        upper=1,
        closed=True,
        slope=1,
        parity=-1,
        values={ONE: _pi_over(2), HALF: _pi_over(6)},
        expansion=_arcsine_at_branch_point,
        latex=r"\arcsin",
    ),
)
define(
    "acos",
    Function(
        arb.acos,
        lambda x: negate(_arcsine_slope(x)),
        elementary.acos,
        np.arccos,
        in_strip(acb.acos, -1, 1),
        lower=-1,
        upper=1,
        closed=True,
        slope=-1,
        values={ONE: ZERO, HALF: _pi_over(3), ZERO: _pi_over(2), negate(HALF): scale(2, _pi_over(3)), MINUS_ONE: PI},
        sign=lambda _, x: power(subtract(ONE, x), 2),
        expansion=_arccosine_at_branch_point,
        latex=r"\arccos",
    ),
)
define(
    "atan",
    Function(
        arb.atan,
        lambda x: power(add(ONE, power(x, 2)), -1),
        elementary.atan,
        np.arctan,
        off_imaginary_cuts(acb.atan),
        slope=1,
        parity=-1,
        values={ONE: _pi_over(4)},
        at_infinity=(negate(_RIGHT_ANGLE), _RIGHT_ANGLE),
        bound=_RIGHT_ANGLE,
        expansion=_arctangent_at_infinity,
        latex=r"\arctan",
    ),
)
