"""Relations, which may have an infinite side, and the connectives between them."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise

from exactev.budget import check_time
from exactev.formula import stated
from exactev.formula.graph import FALSE, TRUE, ZERO, Node, is_integer, walk
from exactev.formula.stated import all_of, any_of
from exactev.reading.builder import Builder
from exactev.reading.calls import check_count
from exactev.reading.limits import MAX_REPEATED_RELATIONS, count_relations

_MIRRORED = {">": "<", ">=": "<="}
_HOLDS_AT_SIGNS = {"<": (-1,), "<=": (-1, 0), "==": (0,), "!=": (-1, 1)}  # of left - right


def relation(op: str, left: Node, right: Node) -> Node:
    check_time()
    if op in _MIRRORED:
        op, left, right = _MIRRORED[op], right, left
    left_end, right_end = _end(left), _end(right)
    if not left_end and not right_end:
        return Node(op, (left, right))
    other = right if left_end else left
    if _end(other) or _is_always_finite(other):
        return TRUE if (left_end > right_end) - (left_end < right_end) in _HOLDS_AT_SIGNS[op] else FALSE
    # The other side may be log 0, or have no value. exp keeps both cases, and the order, while it takes -oo to 0.
    if left_end + right_end < 0:
        return Node(op, (ZERO, stated.exp(other)) if left_end else (stated.exp(other), ZERO))
    reflected = stated.exp(stated.negate(other))
    return Node(op, (reflected, ZERO) if left_end else (ZERO, reflected))


def _end(node: Node) -> int:
    return int(node.data) if node.op == "infinity" else 0


def _is_always_finite(node: Node) -> bool:
    return node.op == "name" or all(
        part.op in ("name", "number", "pi", "add", "mul", "abs", "min", "max", "exp", "sin", "cos")
        or (part.op == "pow" and is_integer(part.args[1]) and part.args[1].data >= 0)
        for part in walk(node)
    )


def _choose(builder: Builder, test: Node, then: Node, otherwise: Node) -> Node:
    count_relations(otherwise, count_relations(test), MAX_REPEATED_RELATIONS)
    return any_of(all_of(test, then), all_of(builder.opposite(test), otherwise))


def _odd_count(builder: Builder, *parts: Node) -> Node:
    if len(parts) == 1:
        return parts[0]
    half = len(parts) // 2  # by halves the result has n^2 relations; one by one it would have 2^n
    first, second = _odd_count(builder, *parts[:half]), _odd_count(builder, *parts[half:])
    return _choose(builder, first, builder.opposite(second), second)


def _equivalent(builder: Builder, *parts: Node) -> Node:
    return all_of(*[_choose(builder, first, second, builder.opposite(second)) for first, second in pairwise(parts)])


# Under sympy's names: the least and the most arguments, and the meaning.
CONNECTIVES: dict[str, tuple[int, float, Callable[..., Node]]] = {
    "And": (1, math.inf, lambda _, *parts: all_of(*parts)),
    "Or": (1, math.inf, lambda _, *parts: any_of(*parts)),
    "Not": (1, 1, Builder.opposite),
    "Xor": (1, math.inf, _odd_count),
    "Implies": (2, 2, lambda builder, premise, conclusion: any_of(builder.opposite(premise), conclusion)),
    "Equivalent": (2, math.inf, _equivalent),
    "ITE": (3, 3, _choose),
}


def connect(builder: Builder, connective: str, parts: Sequence[Node]) -> Node:
    least, most, build = CONNECTIVES[connective]
    check_count(connective, len(parts), least, most)
    builder.steps += len(parts)
    return build(builder, *parts)
