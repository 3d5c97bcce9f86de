"""Arithmetic on stated formulas in a case, with the conventions of `Value` for zero and the infinities."""

from exactev.evidence import operands
from exactev.formula import stated
from exactev.formula.algebra import NoValue
from exactev.formula.graph import INFINITY, MINUS_INFINITY, ONE, ZERO, Node, number
from exactev.formula.resolve import Resolver
from exactev.symbolic.case import Case


def _stand_in(case: Case, formula: Node) -> Node:
    """0, 1, -1 or an infinity, which acts as the formula does on 0 and the infinities."""
    if formula.op == "infinity":
        return formula
    if formula.op in ("min", "max"):
        return (min if formula.op == "min" else max)((_stand_in(case, x) for x in formula.args), key=lambda x: x.rough)
    sign, size = Resolver(case).logarithm(formula)
    return Node("infinity", (), sign) if size == INFINITY else number(sign)


def _is_infinite(case: Case, formula: Node) -> bool:
    may_be = formula.op == "infinity" or formula.has("log")
    return may_be and Resolver(case).value(formula).op == "infinity"


def add(case: Case, first: Node, second: Node) -> Node:
    infinities = [_stand_in(case, each) if _is_infinite(case, each) else ZERO for each in (first, second)]
    return stated.add(first, second) if infinities == [ZERO, ZERO] else operands.add(*infinities)


def subtract(case: Case, first: Node, second: Node) -> Node:
    return add(case, first, multiply(case, number(-1), second))


def multiply(case: Case, first: Node, second: Node) -> Node:
    if _is_infinite(case, first) or _is_infinite(case, second):
        return operands.multiply(_stand_in(case, first), _stand_in(case, second))
    return stated.mul(first, second)


def divide(case: Case, first: Node, second: Node) -> Node:
    below = _stand_in(case, second)
    if below == ZERO or below.op == "infinity" or _is_infinite(case, first):
        return operands.divide(_stand_in(case, first), below)
    return stated.divide(first, second)


def power(case: Case, base: Node, exponent: Node) -> Node:
    return _evaluated(case, Node("pow", (base, exponent)))


def log(case: Case, formula: Node) -> Node:
    stand_in = _stand_in(case, formula)
    if stand_in.rough < 0:
        raise NoValue("a negative number has no real logarithm")
    if stand_in != ONE:
        return MINUS_INFINITY if stand_in == ZERO else INFINITY
    if formula.op in ("min", "max") and all(_stand_in(case, part) == ONE for part in formula.args):
        return Node(formula.op, tuple(log(case, part) for part in formula.args))
    return stated.log(formula)


def exp(case: Case, formula: Node) -> Node:
    return _evaluated(case, stated.exp(formula))


def absolute(case: Case, formula: Node) -> Node:
    return multiply(case, number(-1 if _stand_in(case, formula).rough < 0 else 1), formula)


def larger(_: Case, first: Node, second: Node) -> Node:
    return _extreme("max", INFINITY, first, second)


def smaller(_: Case, first: Node, second: Node) -> Node:
    return _extreme("min", MINUS_INFINITY, first, second)


def _extreme(op: str, winner: Node, *formulas: Node) -> Node:
    if winner in formulas:
        return winner
    parts = [part for x in formulas if x.op != "infinity" for part in (x.args if x.op == op else (x,))]
    return Node(op, tuple(parts)) if len(parts) > 1 else parts[0] if parts else formulas[0]


def _evaluated(case: Case, formula: Node) -> Node:
    """The formula, once it is known to have a finite value; or its value, if an infinity takes part."""
    value = Resolver(case).value(formula)
    return value if "infinity" in (value.op, *[part.op for part in formula.args]) else formula
