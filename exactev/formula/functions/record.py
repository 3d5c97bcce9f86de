"""All that is known of a function, as one record."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal, NamedTuple, TypeVar

from flint import acb, arb

from exactev.arithmetic.intervals import Intervals
from exactev.formula.algebra import looks_negative, negate, scale, subtract
from exactev.formula.graph import ZERO, Node, kept_on_node, number

_Result = TypeVar("_Result")
Growth = Literal["exponential", "gaussian", "periodic"]  # sets how large a constant argument may be
Written = tuple[str, Sequence[Node | tuple[Node, ...]]]  # sympy's name and arguments


class Margin(NamedTuple):
    """The domain has `formula > 0`, `>= 0` or `!= 0`. Where it is zero the function is not analytic."""

    formula: Node
    relation: Literal[">", ">=", "!="] = ">"
    end: Node | None = None  # the only argument, where a closed margin is zero


class Shape(NamedTuple):
    """In one argument, the others being fixed."""

    curvature: int = 0  # 1 if convex, -1 if concave
    slope: int = 0  # 1 if increasing, -1 if decreasing
    in_logarithm: int = 0  # the curvature in the logarithm of the argument
    log_convex: bool = False


@dataclass(frozen=True)
class Function:
    """Each callable takes the node's arguments last, and before them its data, if it has any.

    A function with a `definition` occurs only in stated formulas, and needs no derivative, shape or expansion.
    """

    ball: Callable[..., arb]
    derivative: Callable[..., Node | Sequence[Node]] | None = None  # with several arguments, one for each
    intervals: Callable[..., Intervals] | None = None  # by default from `ball`, one interval at a time
    floats: Callable[..., Any] | None = None  # by default from `ball`, or on long arrays from `intervals`
    complex: Callable[..., acb] | None = None  # finite only on balls where it is holomorphic
    cost: int = 1  # of an interval, next to that of exp
    arity: int = 1

    # Of a function of one argument and no data.
    lower: int | None = None  # the domain's ends, where it has any
    upper: int | None = None
    closed: bool = False  # whether it has a value at those ends
    slope: int = 0  # 1 if strictly increasing, -1 if strictly decreasing
    curvature: int = 0
    parity: int = 0  # 1 if even, -1 if odd
    inverse: str | None = None
    values: dict[Node, Node] = field(default_factory=dict)
    at_infinity: tuple[Node, Node] | None = None  # what it makes of -oo and oo
    bound: Node | None = None  # on its size

    # Of any function. `holds(formula)` says whether a formula is known not to be negative.
    positive: bool = False
    domain: Callable[..., Sequence[Margin]] | None = None
    sign: Callable[..., Node | None] | None = None  # (holds, ...): a formula of the same sign
    shape: Callable[..., Shape] | None = None  # (holds, the argument's place, ...)
    joint_curvature: Callable[..., int] | None = None  # of the data alone: in all the arguments together
    simplify: Callable[..., Node | None] | None = None
    definition: Callable[..., Node] | None = None  # a stated formula that equals it on its domain

    # Where neither applies and the arguments tend to a point inside the domain, Taylor's series is used.
    identity: Callable[..., Node | None] | None = None  # an equal formula, also for want of a `complex` form
    expansion: Callable[..., Node | None] | None = None  # (an `ends.End`, ...)

    spelled: Callable[..., Node | None] | None = None  # for one that users do not know: an equal formula to print
    written: Callable[..., Written] | None = None  # by default its own name and arguments
    latex: str | Callable[..., tuple[str, Sequence[str]]] | None = None  # the head; or from the written arguments
    opaque: bool = False  # whether it stands for data that no formula shows, so that no value has an exact form
    growth: Growth | None = None


class Readable(NamedTuple):
    """A name that input may call, and the stated formula that it stands for."""

    build: Callable[..., Node]
    least: int = 1  # arguments
    most: float = 1
    growth: Growth | None = None
    copies: int = 0  # how many factors it may be written out into


FUNCTIONS: dict[str, Function] = {}
READABLE: dict[str, Readable] = {}


def define(op: str, function: Function) -> None:
    """Input may call it by this name, unless it is printed under another."""
    FUNCTIONS[op] = function
    if function.spelled is None and function.written is None:
        READABLE[op] = Readable(lambda *args: Node(op, args), function.arity, function.arity, function.growth)


def with_data(form: Callable[..., _Result], data: Any, *leading: Any) -> Callable[..., _Result]:
    """One of a record's callables, as a function of the arguments alone."""
    leading = leading if data is None else (*leading, data)
    return partial(form, *leading) if leading else form


def apply(op: str, *args: Node, data: Any = None) -> Node:
    """The simplifying constructor of every function."""
    facts, argument = FUNCTIONS[op], args[0]
    if argument in facts.values:
        return facts.values[argument]
    if facts.parity == -1 and argument == ZERO:
        return ZERO
    if facts.simplify and (simpler := with_data(facts.simplify, data)(*args)) is not None:
        return simpler
    if argument.op == facts.inverse:
        return argument.args[0]
    if facts.parity and looks_negative(argument):
        return scale(facts.parity, apply(op, negate(argument)))
    return Node(op, args, data)


@kept_on_node
def partials(node: Node) -> Sequence[Node]:
    """The derivatives of a smooth function in each of its arguments."""
    rule = FUNCTIONS[node.op].derivative
    if rule is None:
        raise TypeError(f"{node.op} occurs only in stated formulas, which have no derivative")
    found = with_data(rule, node.data)(*node.args)
    return (found,) if isinstance(found, Node) else found


def margins(op: str, args: Sequence[Node], data: Any = None) -> Sequence[Margin]:
    facts = FUNCTIONS[op]
    if facts.domain:
        return with_data(facts.domain, data)(*args)
    return [
        Margin(scale(side, subtract(args[0], number(end))), ">=" if facts.closed else ">", number(end))
        for end, side in ((facts.lower, 1), (facts.upper, -1))
        if end is not None
    ]


def rewritten(node: Node, by: Callable[[Function], Callable[..., _Result] | None]) -> _Result | None:
    """What the callable that `by` takes from the node's record makes of it. None if there is no such callable."""
    rule = by(FUNCTIONS[node.op]) if node.op in FUNCTIONS else None
    return with_data(rule, node.data)(*node.args) if rule else None


@kept_on_node
def defined(node: Node) -> Node:
    """A stated function by its definition, if it has one. Any other node is itself."""
    return rewritten(node, lambda facts: facts.definition) or node


def by_identity(node: Node) -> Node | None:
    return rewritten(node, lambda facts: facts.identity)


def written(node: Node) -> Written:
    return rewritten(node, lambda facts: facts.written) or (node.op, node.args)
