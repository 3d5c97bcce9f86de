"""Functions of their own inverses, written without them."""

from flint import arb, fmpq

from exactev.arithmetic.balls import ball_sign
from exactev.constants.enclosure import enclose
from exactev.formula.algebra import (
    add,
    alternating,
    divide,
    factors_of,
    log,
    mul,
    power,
    scale,
    split_coefficient,
    subtract,
    terms_of,
)
from exactev.formula.graph import ONE, PI, Node, is_integer

_RIGHT_ANGLE = scale(fmpq(1, 2), PI)


def by_inverse_functions(node: Node) -> Node:
    """An equal formula, simpler if the node's operation undoes its argument's."""
    if node.op == "log":
        return _logarithm_of_lambert(node) or node
    if node.op in ("sin", "cos"):
        return _sinusoid_of_arctangent(node) or node
    if node.op in ("asin", "acos", "atan", "acosh") and not (node.names or node.rows):
        return _principal_value(node) or node
    return node


def _logarithm_of_lambert(node: Node) -> Node | None:
    """W exp(W) = z, so log(c W) = log(c z) - W."""
    for part in factors_of(node.args[0]):
        if part.op == "lambertw":
            return subtract(log(mul(divide(node.args[0], part), part.args[0])), part)
    return None


def _sinusoid_of_arctangent(node: Node) -> Node | None:
    for term in terms_of(node.args[0]):
        side, angle = split_coefficient(term)
        if angle.op == "atan" and abs(side) == 1 and is_integer(turns := divide(subtract(node.args[0], term), PI)):
            slope = scale(side, angle.args[0])
            cosine = mul(alternating(int(turns.data.p)), power(add(ONE, power(slope, 2)), fmpq(-1, 2)))
            return cosine if node.op == "cos" else mul(slope, cosine)
    return None


def _principal_value(node: Node) -> Node | None:
    side, inner = split_coefficient(node.args[0])
    if (node.op, inner.op, side) == ("acosh", "cosh", 1):
        sign = ball_sign(enclose(inner.args[0]))
        return None if sign is None else scale(sign, inner.args[0])
    if abs(side) != 1 or inner.op not in {"atan": ("tan",), "acosh": ()}.get(node.op, ("sin", "cos")):
        return None
    angle = scale(side, add(inner.args[0], _RIGHT_ANGLE) if inner.op == "cos" else inner.args[0])
    nearest = (enclose(divide(angle, PI)) + arb(0.5)).floor().unique_fmpz()
    if nearest is None:
        return None
    reduced = subtract(angle, scale(int(nearest), PI))  # within a right angle of zero
    if node.op == "atan":
        return reduced
    arcsine = mul(alternating(int(nearest)), reduced)
    return arcsine if node.op == "asin" else subtract(_RIGHT_ANGLE, arcsine)
