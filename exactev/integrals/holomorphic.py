"""A smooth formula on a complex ball. A finite result proves that it is holomorphic there, as Arb's quadrature asks."""

import operator
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np
from flint import acb, fmpq

from exactev.arithmetic.balls import UNKNOWN
from exactev.errors import Unable
from exactev.formula.evaluate import ball
from exactev.formula.functions import FUNCTIONS, with_data
from exactev.formula.graph import Node
from exactev.formula.programs import Program


def _power(exponent: fmpq, base: acb, _: acb) -> acb:
    if exponent.q != 1:
        return base.pow(acb(exponent), analytic=True)
    if exponent > 2 and base.contains(0):  # Arb's power of a wide ball loses more than its size
        reach = (base.abs_upper() ** exponent.p).upper()
        return acb(reach.union(-reach), reach.union(-reach))
    return base**exponent.p


def _operation(node: Node) -> Callable[..., Any]:
    op = node.op
    if op in ("add", "mul"):
        combine = operator.add if op == "add" else operator.mul
        return lambda *args: reduce(combine, args)
    if op == "total":
        return np.sum
    if op == "share":
        return lambda first, second: first / (first + second)
    function: Callable[..., acb]
    if op == "pow":
        function = partial(_power, node.args[1].data)
    elif op in FUNCTIONS and (form := FUNCTIONS[op].complex):
        function = with_data(form, node.data)
    else:
        raise Unable(f"cannot integrate a formula that holds {op}")

    def strict(*args: acb) -> acb:  # a bounded function must not hide a singularity inside it
        return function(*args) if all(map(acb.is_finite, args)) else UNKNOWN

    return np.frompyfunc(strict, len(node.args), 1) if node.rows else strict


def _constant(node: Node) -> Any:
    value = ball(node, {})
    return np.frompyfunc(acb, 1, 1)(value) if node.op == "column" else acb(value)


def holomorphic(formula: Node) -> Callable[[acb], acb]:
    """The formula as a function of its one name, with its constants enclosed at the precision of the first call."""
    program = Program([formula], list(formula.names) or [""])
    return lambda z: program.run([z], _constant, _operation)[0]
