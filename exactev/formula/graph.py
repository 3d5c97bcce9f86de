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
    a key of FUNCTIONS        as its record says                  likewise; mostly none
    total                     body, summed over the rows          the number of rows
  stated formulas only
    product                   body, multiplied over the rows      the number of rows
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
    algebraic, root, certified                                    an object with `enclose(bits) -> arb`
    deferred                  names, or what was put for them     an object with `resolve(values, place) -> Node`
    series                    see `functions.ends`; only in an expansion
    derivative                formula, its variables, their values  the orders; only for printing
    infinity                                                      the sign, 1 or -1; never inside another node
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property, lru_cache, wraps
from itertools import count
from math import inf, nan
from operator import index
from typing import Any, TypeVar
from zlib import crc32

import numpy as np
from flint import arb, ctx, fmpq
from numpy.typing import NDArray

from exactev.arithmetic.rationals import nearest_float

_Result = TypeVar("_Result")
_NO_NAMES: frozenset[str] = frozenset()
MANY_ARGUMENTS = 8
LONG = "long"  # `has` takes it for any operation with so many arguments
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

    @cached_property
    def is_whole(self) -> bool:
        """Whether all are whole numbers, and small enough to be floats."""
        is_plausible = (abs(self.floats) < 2**53).all() and (self.floats == np.rint(self.floats)).all()
        return bool(is_plausible) and all(value.q == 1 for value in self.values)

    def balls(self) -> NDArray[Any]:
        """The values as an array of Arb balls, at the current precision or better."""
        if self._balls[0] < ctx.prec:
            self._balls = ctx.prec, np.fromiter(map(arb, self.values), dtype=object, count=len(self))
        return self._balls[1]


def _text_digest(text: str) -> int:
    return crc32(text.encode(errors="replace"))


class _Marks(dict[str, tuple[int, int]]):
    """For each operation its digest, and a bit of its own."""

    def __missing__(self, op: str) -> tuple[int, int]:
        return self.setdefault(op, (_text_digest(op), 1 << next(_UNUSED_BITS)))


_UNUSED_BITS = count()
_MARKS = _Marks()


@cache
def _bits_of(ops: tuple[str, ...]) -> int:
    return sum({_MARKS[op][1] for op in ops})


class Node:
    """An operation with its arguments. Equality is structural.

    `digest` is the same in every process, so that sorting by it gives a reproducible canonical order.
    `names` holds the parameters mentioned, and `rows` the length of any column not yet summed over (else 0).
    `rough` is the nearest float to a number or an infinity, and NaN for all else. Rounding is monotone, so
    `a.rough < b.rough` proves a < b.
    """

    __slots__ = ("_ops", "args", "data", "derived", "digest", "names", "op", "rough", "rows")

    def __init__(self, op: str, args: tuple[Node, ...] = (), data: Any = None) -> None:
        digest, ops = _MARKS[op]
        names, rows, rough = _NO_NAMES, 0, nan
        if args:
            if op in ROW_OPS:
                args, data = _with_row_count(args[0], data)
            if data is not None:
                digest = hash((digest, data))
            if len(args) >= MANY_ARGUMENTS:
                ops |= _MARKS[LONG][1]
            for argument in args:
                digest = hash((digest, argument.digest))
                ops |= argument._ops
                if argument.rows:
                    rows = 0 if op in ROW_OPS else argument.rows
                if names is _NO_NAMES:
                    names = argument.names
                elif not argument.names <= names:
                    names |= argument.names
        elif op == "number":
            top, bottom = index(data.p), index(data.q)
            digest = hash((2 * top, bottom))  # doubled, as hash(-1) == hash(-2)
            try:
                rough = top / bottom
            except OverflowError:
                rough = inf if top > 0 else -inf
        elif op == "name":
            digest, names = _text_digest(data), frozenset((data,))
        elif data is not None:
            digest = hash((digest, data))
            rows, rough = len(data) if op == "column" else 0, data * inf if op == "infinity" else nan
        self.op = op
        self.args = args
        self.data = data
        self._ops: int = ops
        self.digest: int = digest
        self.names: frozenset[str] = names
        self.rows: int = rows
        self.rough: float = rough
        self.derived: dict[object, Any] | None = None

    def has(self, *ops: str) -> bool:
        """Whether any of these operations occurs in the formula, without walking it."""
        return self._ops & _bits_of(ops) != 0

    def __hash__(self) -> int:
        return self.digest

    def __eq__(self, other: object) -> bool:
        return self is other or (
            type(other) is Node
            and self.digest == other.digest
            and self.op == other.op
            and self.data == other.data
            and self.args == other.args
        )

    def __ne__(self, other: object) -> bool:  # the default goes the long way round, through `__eq__`
        return type(other) is not Node or self.digest != other.digest or not self == other

    def __reduce__(self) -> tuple[Any, ...]:
        return Node, (self.op, self.args, self.data)

    def __repr__(self) -> str:
        if self.op in ("number", "name"):
            return str(self.data)
        details = [] if self.data is None else [f"{len(self.data)} rows" if self.op == "column" else repr(self.data)]
        return f"{self.op}({', '.join([*details, *map(repr, self.args)])})"


def _with_row_count(body: Node, count: int | None) -> tuple[tuple[Node], int]:
    """The arguments and data of a total or product. A body that a rewrite left without columns gets one of ones, so
    that it still counts once for each row."""
    if count is None:
        count = body.rows
    if not count or body.rows not in (0, count):
        raise ValueError(f"a total or product of {count} rows has a body of {body.rows}")
    return (body if body.rows else Node("mul", (column([fmpq(1)] * count), body)),), count


_SMALL_NUMBERS = {value: Node("number", (), fmpq(value)) for value in range(-4, 5)}


def number(value: int | fmpq) -> Node:
    if type(value) is fmpq:
        return Node("number", (), value)
    return _SMALL_NUMBERS.get(value) or Node("number", (), fmpq(value))


@lru_cache(maxsize=1024)
def name(text: str) -> Node:
    """Uses of a name share one node, and so all that is remembered of it."""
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
        elif function in derived:
            return derived[function]  # type: ignore[no-any-return]
        result = derived[function] = function(node)
        return result

    return remembering


def notes_on(node: Node) -> dict[object, Any]:
    """Where to remember a result that depends on more than the node, under a key of the caller's own."""
    if node.derived is None:
        node.derived = {}
    return node.derived


def is_integer(node: Node) -> bool:
    """Whether the node is written as a whole number."""
    return node.op == "number" and bool(node.data.q == 1)


def walk(*nodes: Node, into: Callable[[Node], object] | None = None) -> list[Node]:
    """Each distinct node once, arguments first. `into` says whose arguments to visit."""
    if into is None and len(nodes) == 1:
        return [*_below(nodes[0]), nodes[0]]
    return _walk(nodes, into)


@kept_on_node
def _below(node: Node) -> list[Node]:
    return _walk(node.args, None)


def _walk(nodes: Iterable[Node], into: Callable[[Node], object] | None) -> list[Node]:
    seen: dict[Node, None] = {}
    stack: list[tuple[Node, Iterator[Node]]] = []
    pending = iter(nodes)
    while True:
        for node in pending:
            if not node.args or not (into is None or into(node)):
                seen[node] = None
            elif node not in seen:
                stack.append((node, pending))
                pending = iter(node.args)
                break
        else:
            if not stack:
                return list(seen)
            node, pending = stack.pop()
            seen[node] = None
