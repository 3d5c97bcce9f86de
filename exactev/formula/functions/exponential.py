"""exp and log, whose series `asymptotics` builds on, and two compounds that have tight bounds as one operation."""

import numpy as np
from flint import acb, arb

from exactev.arithmetic import elementary
from exactev.arithmetic.balls import analytic_log
from exactev.formula.algebra import add, exp, log, mul, negate, power
from exactev.formula.functions.record import Function, apply, define
from exactev.formula.graph import HALF, ONE, ZERO, Node


def _complex_softplus(z: acb) -> acb:
    return z + analytic_log(1 + (-z).exp()) if z.real > 0 else analytic_log(1 + z.exp())


def _softplus(x: Node) -> Node:
    return log(add(ONE, exp(x)))


def _sigmoid(x: Node) -> Node:
    return power(add(ONE, exp(negate(x))), -1)


define(
    "exp",
    Function(
        arb.exp,
        exp,
        elementary.exp,
        np.exp,
        acb.exp,
        slope=1,
        curvature=1,
        positive=True,
        inverse="log",
        simplify=exp,
        growth="exponential",
    ),
)
define(
    "log",
    Function(
        arb.log,
        lambda x: power(x, -1),
        elementary.log,
        np.log,
        analytic_log,
        lower=0,
        slope=1,
        curvature=-1,
        inverse="exp",
        simplify=log,
        latex=r"\log",
    ),
)
define(
    "softplus",
    Function(
        lambda x: x + (-x).exp().log1p() if x > 0 else x.exp().log1p(),
        lambda x: apply("sigmoid", x),
        elementary.softplus,
        lambda x: np.logaddexp(0.0, x),
        _complex_softplus,
        slope=1,
        curvature=1,
        positive=True,
        identity=_softplus,
        spelled=_softplus,
    ),
)
define(
    "sigmoid",
    Function(
        lambda x: 1 / (1 + (-x).exp()),
        lambda x: mul(apply("sigmoid", x), apply("sigmoid", negate(x))),
        elementary.sigmoid,
        lambda x: 1 / (1 + np.exp(-x)),
        lambda z: 1 / (1 + (-z).exp()),
        slope=1,
        positive=True,
        values={ZERO: HALF},
        identity=_sigmoid,
        spelled=_sigmoid,
    ),
)
