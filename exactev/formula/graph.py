"""The expression graph: one immutable node type for formulas, relations and exact constants.

A formula as the user *stated* it (see `stated`) may use every operation below, and keeps each point where it has no
value. A *smooth* formula (see `algebra`) is what remains of it on a piece where every sign and case is known.

    op                        args                                data
    number                                                        fmpq
    name                                                          str
    pi
    column                                                        Column; only inside a total or a product
    add, mul                  two or more
    pow                       base, exponent
    a key of FUNCTIONS        one
    total                     body, summed over its columns' rows
  stated formulas only
    product                   body, multiplied over its columns' rows
    abs, gamma                one
    min, max                  two or more; a constant may hold a max whose winner is not yet known
    piecewise                 condition, value, condition, value, ...; no value where no condition holds
    lookup                    index from 0, value, value, ...
  conditions
    <, <=, ==, !=             left, right
    integer                   one
    and, or                   any number; with none they are TRUE and FALSE
    not                       an "integer" condition; `stated.opposite` negates the others
  made by the engine
    share                     a, b, meaning a / (a + b)
    average                   m, weights, values: m, which is the values' mean with these weights
    polygamma                 one                                 the order, an int
    algebraic, root, certified                                    an object with `enclose(bits) -> arb`
    deferred                  names, or what was put for them     an object with `resolve(values, place) -> Node`
    lambertw                  one                                 the branch, 0 or -1
    infinity                                                      the sign, 1 or -1; never inside another node
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial, wraps
from itertools import count
from typing import Any, TypeVar
from zlib import crc32

import numpy as np
from flint import arb, ctx, fmpq
from numpy.typing import NDArray

from exactev.arithmetic.rationals import nearest_float

_Result = TypeVar("_Result")
_OP_BITS: dict[str, int] = defaultdict(map(partial(pow, 2), count()).__next__)  # a new bit for each new operation
_NO_NAMES: frozenset[str] = frozenset()
ROW_OPS = ("total", "product")
RELATIONS = ("<", "<=", "==", "!=")
ENCLOSED_LEAVES = ("algebraic", "root", "certified")


class Column:
    """Exact data, one rational for each row."""

    def __init__(self, values: Iterable[fmpq], floats: NDArray[np.float64] | None = None) -> None:
        self.values = tuple(values)
        self.floats = np.array([nearest_float(value) for value in self.values]) if floats is None else floats
        self._digest = crc32(self.floats.tobytes())
        self._balls: tuple[int, NDArray[Any]] = 0, np.empty(0)

    def __len__(self) -> int:
        return len(self.values)

    def __hash__(self) -> int:
        return self._digest

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Column) and self.values == other.values)

    def __reduce__(self) -> tuple[Any, ...]:
        return Column, (self.values,)

    def part(self, start: int, stop: int) -> Column:
        return Column(self.values[start:stop], self.floats[start:stop])

    def balls(self) -> NDArray[Any]:
        """The values as an array of Arb balls, at the current precision or better."""
        if self._balls[0] < ctx.prec:
            self._balls = ctx.prec, np.fromiter(map(arb, self.values), dtype=object, count=len(self))
        return self._balls[1]


@cache
def _text_digest(text: str) -> int:
    return crc32(text.encode(errors="replace"))


class Node:
    """An operation with its arguments. Equality is structural.

    `digest` is the same in every process, so that sorting by it gives a reproducible canonical order.
    `names` holds the parameters mentioned, and `rows` the length of any column not yet summed over (else 0).
    """

    __slots__ = ("_ops", "args", "data", "derived", "digest", "names", "op", "rows")

    def __init__(self, op: str, args: tuple[Node, ...] = (), data: Any = None) -> None:
        self.op = op
        self.args = args
        self.data = data
        names, rows, ops = _NO_NAMES, 0, _OP_BITS[op]
        if op == "number":
            digest = hash((2 * int(data.p), int(data.q)))  # doubled, as hash(-1) == hash(-2)
        elif op == "name":
            digest, names = _text_digest(data), frozenset((data,))
        else:
            digest = _text_digest(op) if data is None else hash((_text_digest(op), data))
            for argument in args:
                digest = hash((digest, argument.digest))
                ops |= argument._ops
                if not argument.names <= names:
                    names = names | argument.names if names else argument.names
                rows = rows or argument.rows
            if op == "column":
                rows = len(data)
            elif op in ROW_OPS:
                rows = 0
        self._ops: int = ops
        self.digest: int = digest
        self.names: frozenset[str] = names
        self.rows: int = rows
        self.derived: dict[object, Any] | None = None

    def has(self, *ops: str) -> bool:
        """Whether any of these operations occurs in the formula, without walking it."""
        return any(self._ops & _OP_BITS[op] for op in ops)

    def __hash__(self) -> int:
        return self.digest

    def __eq__(self, other: object) -> bool:
        return self is other or (
            isinstance(other, Node)
            and self.digest == other.digest
            and self.op == other.op
            and self.data == other.data
            and self.args == other.args
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Node, (self.op, self.args, self.data)

    def __repr__(self) -> str:
        if self.op in ("number", "name"):
            return str(self.data)
        details = [] if self.data is None else [f"{len(self.data)} rows" if self.op == "column" else repr(self.data)]
        return f"{self.op}({', '.join([*details, *map(repr, self.args)])})"


def number(value: int | fmpq) -> Node:
    return Node("number", (), value if type(value) is fmpq else fmpq(value))


def name(text: str) -> Node:
    return Node("name", (), text)


def column(values: Iterable[fmpq]) -> Node:
    return Node("column", (), Column(values))


ZERO, ONE, TWO, MINUS_ONE, HALF = number(0), number(1), number(2), number(-1), number(fmpq(1, 2))
PI = Node("pi")
TRUE, FALSE = Node("and"), Node("or")
INFINITY, MINUS_INFINITY = Node("infinity", (), 1), Node("infinity", (), -1)


def kept_on_node(function: Callable[[Node], _Result]) -> Callable[[Node], _Result]:
    """Remember a pure function's result for as long as its argument lives."""

    @wraps(function)
    def remembering(node: Node) -> _Result:
        derived = node.derived
        if derived is None:
            derived = node.derived = {}
        if function not in derived:
            derived[function] = function(node)
        return derived[function]  # type: ignore[no-any-return]

    return remembering


def is_integer(node: Node) -> bool:
    """Whether the node is written as a whole number."""
    return node.op == "number" and bool(node.data.q == 1)


def walk(*nodes: Node, into: Callable[[Node], object] | None = None) -> Iterator[Node]:
    """Yield each distinct node once, arguments first. `into` says whose arguments to visit."""
    seen: set[Node] = set()
    stack = [(node, False) for node in reversed(nodes)]
    while stack:
        node, finished = stack.pop()
        if finished:
            yield node
        elif node not in seen:
            seen.add(node)
            stack.append((node, True))
            if into is None or into(node):
                stack.extend([(argument, False) for argument in reversed(node.args)])
