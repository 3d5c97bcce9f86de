"""sympy's expressions and Booleans as nodes. One pass reads their structure; sympy is never asked to decide a thing."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

import sympy
from flint import fmpq
from mpmath import libmp
from sympy.codegen import cfunctions
from sympy.logic.boolalg import Boolean, BooleanAtom

from exactev.errors import InvalidInput
from exactev.formula import stated
from exactev.formula.functions.gamma import EULER
from exactev.formula.graph import FALSE, INFINITY, MINUS_INFINITY, PI, TRUE, ZERO, Node, name, number
from exactev.reading import limits, literals, polynomials, sympy_rows, sympy_sets
from exactev.reading.builder import Builder, observed, over_sample
from exactev.reading.calls import CALLEES, E, as_value, call, hypergeometric
from exactev.reading.conditions import CONNECTIVES, connect, relation
from exactev.reading.names import canonical_name, observation, unknown_name
from exactev.reading.results import Assumption
from exactev.reading.sets import Point
from exactev.reading.sympy_symbols import restriction

_REMEDIES = {
    "ImaginaryUnit": "the formula must be real",
    "ComplexInfinity": "it comes from a division by zero, or from log(0); for that, write -oo",
    "NaN": "it comes from an expression with no value, such as 0/0",
    "Integral": "evaluate it first, with .doit()",
    "Derivative": "evaluate it first, with .doit()",
    "Mod": "for every second whole number, use a Range with a step, or n/2 in integers",
    "Indexed": "put in the data first, and use plain Symbols for parameters",
}


class SympyReader:
    def __init__(self, names: Sequence[str], builder: Builder, groups: bool = False) -> None:
        self.declared, self.builder, self.groups = dict.fromkeys(names), builder, groups
        self.assumptions: dict[Assumption, None] = {}
        self.bound: dict[object, Node] = {}
        self.seen: dict[int, Node] = {}  # by identity, which is quick; the input keeps its parts alive

    def value(self, expr: Any) -> Node:
        node = self.seen.get(id(expr))
        if node is None:
            node = self.seen[id(expr)] = _READERS.get(type(expr), _refuse)(self, expr)
        return node

    def extended(self, expr: Any) -> Node:
        """A number, or an infinity."""
        return _INFINITIES.get(type(expr)) or self.value(expr)

    def hypothesis(self, given: Any, coordinates: Sequence[str]) -> Node:
        if isinstance(given, sympy.Set):
            return sympy_sets.read_bare_set(self, given, coordinates)
        return self.condition(given)

    def membership(self, given: Any, point: Point) -> Node:
        return sympy_sets.read_set(self, given).contains(point)

    def condition(self, expr: Any) -> Node:
        node = self.seen.get(-id(expr))  # negated, to keep conditions apart from numbers
        if node is None:
            node = self.seen[-id(expr)] = self._condition(expr)
        return node

    def _condition(self, expr: Any) -> Node:
        if isinstance(expr, BooleanAtom):
            return TRUE if expr else FALSE
        if isinstance(expr, sympy.Rel):
            self.builder.steps += 1
            return relation(expr.rel_op, self.extended(expr.lhs), self.extended(expr.rhs))
        if type(expr) in _CONNECTIVES:
            return connect(self.builder, type(expr).__name__, [self.condition(part) for part in expr.args])
        if isinstance(expr, sympy.Contains):
            return self.membership(expr.args[1], sympy_sets.read_point(self, expr.args[0]))
        raise InvalidInput(
            f"sympy's {type(expr).__name__} is no condition; write a relation such as Eq(p, 1) or p > 0, or a set"
        )

    def binding(self, symbols: Iterable[Any], nodes: Iterable[Node], read: Callable[[], Node]) -> Node:
        """Read with these symbols standing for these nodes."""
        outer = self.bound, self.seen
        self.bound, self.seen = {**self.bound, **dict(zip(map(_key, symbols), nodes, strict=True))}, {}
        result = read()
        self.bound, self.seen = outer
        return result

    def note_assumptions(self, symbol: Any, x: Node) -> None:
        if found := restriction(symbol, x):
            self.assumptions[Assumption(x.data if x.op == "name" else symbol.name, *found)] = None


def _key(symbol: Any) -> object:
    return symbol if isinstance(symbol, sympy.Dummy) else canonical_name(symbol)


def shortest_decimal(value: Any) -> str:
    """The shortest decimal that gives this Float at its own precision, or all its digits if there are many."""
    literals.from_binary(value._mpf_)  # refuses a huge exponent
    most = libmp.repr_dps(min(value._prec, 1000))
    for digits in range(literals.FLOAT_DIGITS if value._prec >= 53 else 1, most):
        decimal: str = libmp.to_str(value._mpf_, digits)
        if libmp.from_str(decimal, value._prec, "n") == value._mpf_:
            return decimal
    return str(libmp.to_str(value._mpf_, most, strip_zeros=False))


def _float(_: SympyReader, expr: Any) -> Node:
    decimal = shortest_decimal(expr)
    literals.check_unrounded(decimal)
    if libmp.from_str(decimal, expr._prec, "n") != expr._mpf_:
        raise InvalidInput(f"the Float near {expr.n(5)} has been rounded already; give the exact number, as a Rational")
    return number(literals.from_text(decimal))


def _rational(_: SympyReader, expr: Any) -> Node:
    return number(expr.p if expr.q == 1 and -2 <= expr.p <= 2 else literals.from_ratio(expr.p, expr.q))


def _symbol(reader: SympyReader, expr: Any) -> Node:
    if reader.bound and _key(expr) in reader.bound:
        return reader.bound[_key(expr)]
    text = canonical_name(expr)
    if text not in reader.declared:
        raise unknown_name(text, reader.declared)
    node = name(text)
    reader.note_assumptions(expr, node)
    return node


def _combined(op: str, reader: SympyReader, expr: Any) -> Node:
    parts = expr._args
    if reader.groups and sympy_rows.LONG <= len(parts) <= limits.MAX_TERMS:
        return reader.builder.combine(op, sympy_rows.grouped_parts(reader, op, parts))
    return reader.builder.combine(op, list(map(reader.value, parts)))


def _power(reader: SympyReader, expr: Any) -> Node:
    base, exponent = expr._args
    return reader.builder.power(reader.value(base), reader.value(exponent))


def _function(function: str, reader: SympyReader, expr: Any) -> Node:
    return call(reader.builder, function, tuple(map(reader.value, expr._args)))


def _hyper(reader: SympyReader, expr: Any) -> Node:
    upper, lower = (list(map(reader.value, parameters)) for parameters in expr.args[:2])
    return hypergeometric(reader.builder, upper, lower, reader.value(expr.args[2]))


def _piecewise(reader: SympyReader, expr: Any) -> Node:
    return stated.piecewise(*[(reader.condition(case.cond), reader.value(case.expr)) for case in expr.args])


def _unroll(op: str, reader: SympyReader, expr: Any, count: int | None = None) -> Node:
    """A Sum or Product over its first `count` ranges, of which the first is the innermost."""
    ranges = expr.limits[:count]
    if not ranges:
        return reader.value(expr.function)
    variable, first, last = ranges[-1]

    def term_at(index: Node) -> Node:
        return reader.binding(
            [getattr(variable, "label", variable)], [index], lambda: _unroll(op, reader, expr, len(ranges) - 1)
        )

    is_sample = any(observation(canonical_name(x.base.label)) in reader.declared for x in expr.atoms(sympy.Indexed))
    return (over_sample if is_sample else reader.builder.unroll)(
        op, reader.extended(first), reader.extended(last), term_at
    )


def _indexed(reader: SympyReader, expr: Any) -> Node:
    variable = observation(canonical_name(expr.base.label))
    if variable not in reader.declared:
        return _refuse(reader, expr)
    node = observed(variable, list(map(reader.value, expr.indices)))
    reader.note_assumptions(expr.base.label, node)
    return node


def _root(reader: SympyReader, expr: Any) -> Node:
    terms = [(degree, _rational(reader, coefficient).data) for (degree,), coefficient in expr.poly.terms()]
    return polynomials.real_root(terms, number(expr.index))


def _polynomial(reader: SympyReader, expr: Any) -> Node:
    return reader.binding([], [], lambda: reader.value(expr.as_expr()))  # apart, as `seen` would outlive the copy


def _itself(reader: SympyReader, expr: Any) -> Node:
    return reader.value(expr.args[0])


def _refuse(_: SympyReader, expr: Any) -> Node:
    if isinstance(node := getattr(expr, "node", None), Node):  # a certified number of the engine's own
        return node
    kind = type(expr).__name__
    if isinstance(expr, Boolean | sympy.Set):
        raise InvalidInput(f"sympy's {kind} stands where a number is needed; write Piecewise((1, x > 0), (0, True))")
    raise InvalidInput(f"{kind} is not supported; {_REMEDIES.get(kind, 'see docs/input.md for the functions')}")


def _constant(node: Node) -> Callable[[SympyReader, Any], Node]:
    return lambda _reader, _expr: as_value(node)


_INFINITIES = {type(sympy.oo): INFINITY, type(-sympy.oo): MINUS_INFINITY}
_CONNECTIVES = {getattr(sympy, connective) for connective in CONNECTIVES}
_READERS: dict[type, Callable[[SympyReader, Any], Node]] = {
    **{
        kind: partial(_function, each)
        for each in CALLEES
        if (kind := getattr(sympy, each, None) or getattr(cfunctions, each, None))
    },
    sympy.hyper: _hyper,
    type(sympy.EulerGamma): _constant(EULER),
    **dict.fromkeys(sympy_rows.RATIONALS, _rational),
    **{kind: _constant(node) for kind, node in _INFINITIES.items()},
    type(sympy.pi): _constant(PI),
    type(sympy.E): _constant(E),
    type(sympy.GoldenRatio): _constant(stated.add(number(fmpq(1, 2)), stated.sqrt(number(fmpq(5, 4))))),
    sympy.Float: _float,
    sympy.Symbol: _symbol,
    sympy.Dummy: _symbol,
    sympy.Add: partial(_combined, "add"),
    sympy.Mul: partial(_combined, "mul"),
    sympy.Pow: _power,
    sympy.Piecewise: _piecewise,
    sympy.Sum: partial(_unroll, "add"),
    sympy.Product: partial(_unroll, "mul"),
    sympy.Indexed: _indexed,
    sympy.Idx: _itself,
    sympy.CRootOf: _root,
    sympy.Poly: _polynomial,
    sympy.UnevaluatedExpr: _itself,
    # sympy brings these in for symbols that it does not know to be real, as in Abs(exp(x)).
    sympy.re: _itself,
    sympy.conjugate: _itself,
    sympy.im: lambda reader, expr: stated.mul(ZERO, _itself(reader, expr)),
}
