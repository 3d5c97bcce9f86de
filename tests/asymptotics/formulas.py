"""Smooth formulas from short texts, random formulas, and their values by mpmath as the independent oracle."""

import ast

import mpmath
from flint import fmpq

from exactev.formula import algebra, functions
from exactev.formula.graph import INFINITY, MINUS_INFINITY, PI, name, number

_OPERATORS = {
    ast.Add: algebra.add,
    ast.Sub: algebra.subtract,
    ast.Mult: algebra.mul,
    ast.Div: algebra.divide,
    ast.Pow: algebra.real_power,
}


def smooth(text):
    infinite = {"oo": INFINITY, "-oo": MINUS_INFINITY}
    return infinite.get(text) or _build(ast.parse(text.replace("^", "**"), mode="eval").body)


def _build(tree):
    if isinstance(tree, ast.Constant):
        return number(tree.value)
    if isinstance(tree, ast.Name):
        return PI if tree.id == "pi" else name(tree.id)
    if isinstance(tree, ast.UnaryOp):
        return algebra.negate(_build(tree.operand))
    if isinstance(tree, ast.BinOp):
        return _OPERATORS[type(tree.op)](_build(tree.left), _build(tree.right))
    argument = _build(tree.args[-1])
    if tree.func.id == "polygamma":
        return functions.polygamma(tree.args[0].value, argument)
    return algebra.sqrt(argument) if tree.func.id == "sqrt" else functions.apply(tree.func.id, argument)


class OutOfReach(Exception):
    """The oracle has no real value here, or would take too long."""


def value(node, x=None):
    """The value at mpmath's current precision, where x is the only name."""
    if isinstance(node, fmpq):
        return mpmath.mpf(int(node.p)) / int(node.q)
    if node.op == "number":
        return value(node.data)
    if node.op in ("name", "pi"):
        return x if node.op == "name" else +mpmath.pi
    arguments = [value(argument, x) for argument in node.args]
    if node.op in ("add", "mul"):
        return (mpmath.fsum if node.op == "add" else mpmath.fprod)(arguments)
    if node.op not in ("pow", "log", "atan", "asinh", "acosh") and abs(arguments[0]) > 10**45:
        raise OutOfReach
    try:
        if node.op == "polygamma":
            result = mpmath.psi(node.data, *arguments)
        else:
            result = getattr(mpmath, "power" if node.op == "pow" else node.op)(*arguments)
    except (ZeroDivisionError, ValueError):
        raise OutOfReach from None
    if not isinstance(result, mpmath.mpf) or not mpmath.isfinite(result):
        raise OutOfReach
    return result


def point(end, side, large):
    """The variable where X is `large`."""
    return end.data * large if end.op == "infinity" else value(end) + side / large


# Each keeps a real argument inside its function's domain.
_WRAPPERS = [
    *[f"{function}(@)" for function in ("exp", "sin", "cos", "atan", "sinh", "cosh", "tanh", "asinh", "erf", "erfc")],
    *["log((@)^2)", "log(1+exp(@))", "log(1+(@)^2)", "sqrt(1+(@)^2)", "((@)^2)^(1/3)", "1/(@)", "(@)^2", "(@)^11"],
    *["loggamma((@)^2)", "polygamma(0,(@)^2)", "polygamma(2,1/2+(@)^2)", "log(erfc(@))", "acosh(1+(@)^2)", "tan(@)"],
    *["asin(1/(1+(@)^2))", "acos(-1/(1+(@)^2))", "atanh(1/(1+(@)^2))", "(1+x^2)^(@)", "log(2+sin(@))", "exp(-(@)^2)"],
]
_LEAVES = ["x", "x", "1/x", "-x", "x-1", "3*x+2", "x/5", "2/x+1", "x^2", "log(x^2)", "pi*x", "1/(x+7)"]
_JOINS = ["({})+({})", "({})-({})", "({})*({})", "({})/({})", "({})-3*({})+1"]
_ENDS = [("oo", -1), ("oo", -1), ("-oo", 1), ("0", 1), ("0", -1), ("1", -1), ("sqrt(2)", 1)]


def _random_text(random, depth):
    if not depth:
        return random.choice(_LEAVES)
    if random.random() < 0.6:
        return random.choice(_WRAPPERS).replace("@", _random_text(random, depth - 1))
    return random.choice(_JOINS).format(_random_text(random, depth - 1), _random_text(random, random.randrange(depth)))


def random_problem(random):
    """A text, its formula, an end and a side."""
    while True:
        text, (end, side) = _random_text(random, random.randint(1, 3)), random.choice(_ENDS)
        try:
            return text, smooth(text), smooth(end), side
        except algebra.NoValue:
            continue
