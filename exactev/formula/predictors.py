"""The linear predictors of a regression: sums that are affine in some names, with slopes that differ between rows."""

from flint import fmpq

from exactev.formula.algebra import add, mul, split_coefficient, terms_of
from exactev.formula.derivative import derivative
from exactev.formula.graph import ONE, ZERO, Node, column, name
from exactev.formula.rewrite import substitute, transform


def with_plain_predictors(formula: Node, block: tuple[str, ...]) -> Node:
    return transform(formula, lambda part: _collected(part, block), within=lambda part: part.names)


def _collected(node: Node, block: tuple[str, ...]) -> Node:
    """A sum with each name of the block once in its linear terms, so that their range is exact."""
    if not (linear := predictor_terms(node, block)):
        return node
    line = add(*linear)
    slopes = [mul(_as_column(derivative(line, x)), name(x)) for x in block]
    intercept = _as_column(substitute(line, dict.fromkeys(block, ZERO)))
    return add(intercept, *slopes, *[term for term in terms_of(node) if term not in linear])


def predictor_terms(node: Node, block: tuple[str, ...]) -> list[Node]:
    """The terms of a sum that are affine in the block and hold no other name, if a slope differs between rows."""
    terms = [term for term in node.args if term.names <= set(block)] if node.op == "add" and node.rows else []
    linear = [term for term in terms if not any(derivative(term, x).names for x in term.names)]
    return linear if any(term.rows and term.names for term in linear) else []


def _as_column(node: Node) -> Node:
    """A rational combination of columns as one, whose totals with others are then numbers and cancel exactly."""
    parts = list(map(split_coefficient, terms_of(node)))
    if not node.rows or not all(part == ONE or part.op == "column" for _, part in parts):
        return node
    weighted = [
        [weight] * node.rows if part == ONE else [weight * x for x in part.data.values] for weight, part in parts
    ]
    return column(sum(row, fmpq(0)) for row in zip(*weighted, strict=True))
