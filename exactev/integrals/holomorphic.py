"""A smooth formula on a complex ball. A finite result proves that it is holomorphic there, as Arb's quadrature asks."""

import operator
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np
from flint import acb, ctx, fmpq

from exactev.arithmetic.balls import UNKNOWN
from exactev.budget import precision
from exactev.errors import Unable
from exactev.formula.evaluate import ball, ball_function, balls, share
from exactev.formula.functions import FUNCTIONS, margins, with_data
from exactev.formula.functions.record import by_identity
from exactev.formula.graph import Node, name
from exactev.formula.programs import Program
from exactev.formula.rewrite import transform

_SPARE_BITS = 64  # beyond those that the arguments have
_REAL_ONLY = [op for op, facts in FUNCTIONS.items() if facts.complex is None]


def _power(exponent: fmpq, base: acb, _: acb) -> acb:
    if exponent.q != 1:
        return base.pow(acb(exponent), analytic=True)
    if exponent > 2 and base.contains(0):  # Arb's power of a wide ball loses more than its size
        reach = (base.abs_upper() ** exponent.p).upper()
        return acb(reach.union(-reach), reach.union(-reach))
    return base**exponent.p


def _real_where_possible(node: Node, off_reals: Callable[..., acb]) -> Callable[..., acb]:
    """A function of several arguments has far tighter bounds on real balls, and inside its domain it is analytic."""
    names = [f"x{place}" for place in range(len(node.args))]
    inside = [margin.formula for margin in margins(node.op, list(map(name, names)), node.data)]
    on_reals = ball_function(node)

    def function(*args: acb) -> acb:
        reals = [z.real for z in args]
        is_real = all(z.imag.is_zero() for z in args)
        is_inside = is_real and all(margin > 0 for margin in balls(inside, dict(zip(names, reals, strict=True))))
        with precision(min(ctx.prec, _SPARE_BITS + max(0, min(z.rel_accuracy_bits() for z in args)))):
            return acb(on_reals(*reals)) if is_inside else off_reals(*args)

    return function


def _operation(node: Node) -> Callable[..., Any]:
    op = node.op
    if op in ("add", "mul"):
        combine = operator.add if op == "add" else operator.mul
        return lambda *args: reduce(combine, args)
    if op == "total":
        return np.sum
    if op == "share":
        return share
    function: Callable[..., acb]
    if op == "pow":
        function = partial(_power, node.args[1].data)
    elif op in FUNCTIONS:
        function = with_data(FUNCTIONS[op].complex or (lambda *_: UNKNOWN), node.data)
        function = _real_where_possible(node, function) if len(node.args) > 1 and op not in _REAL_ONLY else function
    else:
        raise Unable(f"cannot integrate a formula that holds {op}")

    def strict(*args: acb) -> acb:  # a bounded function must not hide a singularity inside it
        return function(*args) if all(map(acb.is_finite, args)) else UNKNOWN

    return np.frompyfunc(strict, len(node.args), 1) if node.rows else strict


def _constant(node: Node) -> Any:
    value = ball(node, {})
    return np.frompyfunc(acb, 1, 1)(value) if node.op == "column" else acb(value)


def _with_complex_form(node: Node) -> Node:
    return (node.op in _REAL_ONLY and by_identity(node)) or node


def holomorphic(formula: Node) -> Callable[[acb], acb]:
    """The formula as a function of its one name, with its constants enclosed at the precision of the first call."""
    plain = transform(formula, _with_complex_form, within=lambda part: part.names and part.has(*_REAL_ONLY))
    program = Program([plain], list(formula.names) or [""])
    return lambda z: program.run([z], _constant, _operation)[0]
