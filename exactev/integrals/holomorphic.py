"""A smooth formula on a complex ball. A finite result proves that it is holomorphic there, as Arb's quadrature asks."""

import operator
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np
from flint import acb, fmpq

from exactev.budget import check_time
from exactev.errors import Unable
from exactev.formula.evaluate import ball
from exactev.formula.functions import FUNCTIONS
from exactev.formula.graph import Node, walk

UNKNOWN = acb("nan", "nan")


def _power(exponent: fmpq, base: acb) -> acb:
    if exponent.q != 1:
        return base.pow(acb(exponent), analytic=True)
    if exponent > 2 and base.contains(0):  # Arb's power of a wide ball loses more than its size
        reach = (base.abs_upper() ** exponent.p).upper()
        return acb(reach.union(-reach), reach.union(-reach))
    return base**exponent.p


def _log(z: acb) -> acb:
    return z.log(analytic=True)


def _softplus(z: acb) -> acb:
    return z + _log(1 + (-z).exp()) if z.real > 0 else _log(1 + z.exp())


def _off_imaginary_cuts(function: Callable[[acb], acb], z: acb) -> acb:
    return function(z) if abs(z.imag) < 1 or not z.real.contains(0) else UNKNOWN


def _within(lower: int | None, upper: int | None, function: Callable[[acb], acb], z: acb) -> acb:
    """The other functions have cuts only on the real axis, outside their real domain."""
    return function(z) if (lower is None or z.real > lower) and (upper is None or z.real < upper) else UNKNOWN


_SPECIAL: dict[str, Callable[[acb], acb]] = {
    "log": _log,
    "loggamma": partial(_within, 0, None, acb.lgamma),
    "atan": partial(_off_imaginary_cuts, acb.atan),
    "asinh": partial(_off_imaginary_cuts, acb.asinh),
    "softplus": _softplus,
    "sigmoid": lambda z: 1 / (1 + (-z).exp()),
    "logerfc": lambda z: _log(z.erfc()),
}


def _operation(node: Node) -> Callable[..., Any]:
    op = node.op
    if op in ("add", "mul"):
        combine = operator.add if op == "add" else operator.mul
        return lambda *args: reduce(combine, args)
    if op == "total":
        return np.sum
    if op == "share":
        return lambda first, second: first / (first + second)
    function: Callable[[acb], acb]
    if op == "pow":
        function = partial(_power, node.args[1].data)
    elif op == "polygamma":
        function = partial(_within, 0, None, lambda z: z.polygamma(node.data))
    elif op in FUNCTIONS:
        function = _SPECIAL.get(op) or partial(_within, FUNCTIONS[op].lower, FUNCTIONS[op].upper, getattr(acb, op))
    else:
        raise Unable(f"cannot integrate a formula that holds {op}")

    def strict(z: acb) -> acb:
        return function(z) if z.is_finite() else UNKNOWN  # a bounded function must not hide a singularity inside it

    apply = np.frompyfunc(strict, 1, 1) if node.rows else strict
    return lambda argument, *_: apply(argument)


def _constant(node: Node) -> Any:
    value = ball(node, {})
    return np.frompyfunc(acb, 1, 1)(value) if node.rows else acb(value)


def holomorphic(formula: Node) -> Callable[[acb], acb]:
    """The formula as a function of its one name, with its constants enclosed at the current precision."""
    nodes = list(walk(formula, into=lambda node: node.names))
    places = {node: place for place, node in enumerate(nodes)}
    fixed = [None if node.names else _constant(node) for node in nodes]
    steps = [
        (place, _operation(node) if node.args else None, [places[argument] for argument in node.args])
        for place, node in enumerate(nodes)
        if node.names
    ]

    def evaluate(z: acb) -> acb:
        check_time()
        values = fixed.copy()
        for place, run, args in steps:
            values[place] = run(*[values[argument] for argument in args]) if run else z
        return values[-1]

    return evaluate
