"""The signs that a smooth formula can have, read from its structure. A set of signs is a bit mask."""

from collections.abc import Callable
from functools import reduce

from flint import fmpq

from exactev.arithmetic.rationals import rational_sign
from exactev.formula.algebra import add, factors_of, mul, primitive, scale, split_coefficient
from exactev.formula.differences import differences
from exactev.formula.functions import FUNCTIONS, with_data
from exactev.formula.graph import MINUS_ONE, Node
from exactev.formula.rows import bounding_rows

NEGATIVE, NULL, POSITIVE = 1, 2, 4
NON_NEGATIVE, NON_POSITIVE, NON_ZERO, ANY = POSITIVE | NULL, NEGATIVE | NULL, POSITIVE | NEGATIVE, 7
MASK_OF = {-1: NEGATIVE, 0: NULL, 1: POSITIVE}
SIGN_OF = {mask: sign for sign, mask in MASK_OF.items()}
RELATION_MASKS = {"<": POSITIVE, "<=": NON_NEGATIVE, "==": NULL, "!=": NON_ZERO}  # of right - left


def mirrored(mask: int) -> int:
    return (mask & NULL) | (POSITIVE if mask & NEGATIVE else 0) | (NEGATIVE if mask & POSITIVE else 0)


def product_signs(left: int, right: int) -> int:
    return (
        (right if left & POSITIVE else 0) | (mirrored(right) if left & NEGATIVE else 0) | (NULL if left & NULL else 0)
    )


def _sum_signs(left: int, right: int) -> int:
    either = (left | right) & NON_ZERO
    return ANY if either == NON_ZERO else either | (left & right & NULL)


def range_signs(lower: float, upper: float) -> int:
    return (NEGATIVE if lower < 0 else 0) | (NULL if lower <= 0 <= upper else 0) | (POSITIVE if upper > 0 else 0)


def possible_signs(node: Node, known: Callable[[Node], int]) -> int:
    """Every sign that the formula takes where it has a value. `known` tells the same of any part, or says ANY."""
    op = node.op
    if op == "number":
        return MASK_OF[rational_sign(node.data)]
    if op in ("exp", "pi"):
        return POSITIVE
    told = known(node)
    return told if told in SIGN_OF or op == "name" else told & _structural_signs(node, known)


def one_minus_exp(node: Node) -> tuple[fmpq, Node] | None:
    """c and u, if the formula is c - c exp(u)."""
    if node.op == "add" and len(node.args) == 2:
        for constant, other in (node.args, node.args[::-1]):
            weight, rest = split_coefficient(other)
            if constant.op == "number" and rest.op == "exp" and weight == -constant.data:
                return constant.data, rest.args[0]
    return None


def _has_a_positive_weight(mixture: Node, known: Callable[[Node], int]) -> bool:
    """Whether terms that are not negative cannot all be zero, as with the weights w and 1 - w of two densities."""
    weights = [
        mul(*[part for part in factors_of(term) if part.op == "number" or possible_signs(part, known) != POSITIVE])
        for term in mixture.args
    ]
    whole = add(*[scale(1 / abs(primitive(weight)[0]), weight) for weight in weights])
    return whole.op == "number" and whole.data > 0


def _signs_of_sum(node: Node, known: Callable[[Node], int]) -> int:
    """Where the signs of its terms do not tell."""
    if node.rows and (ends := bounding_rows(node)) is not None:
        mask = possible_signs(ends[0], known) | possible_signs(ends[-1], known)
        return ANY if mask == NON_ZERO else mask
    if found := differences(node):
        return reduce(product_signs, [possible_signs(part, known) for part in found[-1].sign_factors])
    return ANY


def _structural_signs(node: Node, known: Callable[[Node], int]) -> int:
    op = node.op
    if op == "column":
        floats = node.data.floats
        exact = [MASK_OF[rational_sign(node.data.values[row])] for row in (floats == 0).nonzero()[0]]
        return sum({*exact, NEGATIVE if floats.min() < 0 else 0, POSITIVE if floats.max() > 0 else 0})
    if op == "add" and (complement := one_minus_exp(node)) is not None:
        return product_signs(MASK_OF[rational_sign(complement[0])], mirrored(possible_signs(complement[1], known)))
    if op in ("add", "mul"):
        mask = NULL if op == "add" else POSITIVE
        for argument in node.args:
            mask = (_sum_signs if op == "add" else product_signs)(mask, possible_signs(argument, known))
            if mask == ANY:
                break
        if op == "mul" or mask in SIGN_OF:
            return mask
        if mask == NON_NEGATIVE and _has_a_positive_weight(node, known):  # each term is so, not just their sum
            return POSITIVE
        return mask & _signs_of_sum(node, known)
    if op == "total":
        rows = possible_signs(node.args[0], known)
        return _sum_signs(rows, rows)
    if op == "pow":
        base, exponent = possible_signs(node.args[0], known), node.args[1].data
        if exponent.q != 1 or exponent.p % 2 == 0:
            base = (base & NULL) | (POSITIVE if base & NON_ZERO else 0)
        return base if exponent > 0 else base & NON_ZERO
    if op == "log":
        return possible_signs(add(node.args[0], MINUS_ONE), known)
    if op in FUNCTIONS:
        facts = FUNCTIONS[op]
        if facts.positive:
            return POSITIVE
        if facts.parity == -1 and facts.slope == 1:
            return possible_signs(node.args[0], known)
        if facts.sign:
            alike = with_data(facts.sign, node.data, lambda x: not possible_signs(x, known) & NEGATIVE)(*node.args)
            return ANY if alike is None else possible_signs(alike, known)
    return ANY
