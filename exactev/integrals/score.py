"""Derivatives of products in one name that stay products, as the integration rules need them."""

from exactev.formula.algebra import add, divide, factors_of, mul, scale, split_exponent
from exactev.formula.derivative import derivative
from exactev.formula.graph import Node


def score(formula: Node) -> Node:
    """The derivative of the logarithm, factor by factor."""
    terms = []
    for base, count in map(split_exponent, factors_of(formula)):
        for variable in base.names:
            inner = derivative(base.args[0] if base.op == "exp" else base, variable)
            terms.append(scale(count, inner if base.op == "exp" else divide(inner, base)))
    return add(*terms)


def factored_derivative(formula: Node) -> Node:
    """The derivative, wherever the formula is not zero."""
    return mul(formula, score(formula))
