"""The meaning of text: a syntax tree to a number, a condition or a set, whichever its place calls for."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import TypeVar

from exactev.errors import InvalidInput
from exactev.formula import stated
from exactev.formula.graph import INFINITY, MINUS_INFINITY, MINUS_ONE, ONE, ZERO, Node, is_integer, name, number
from exactev.reading import literals, polynomials, sets
from exactev.reading.builder import Builder, observed, over_sample
from exactev.reading.calls import CALLEES, HYPER_FORMS, as_value, call, check_count, hypergeometric
from exactev.reading.conditions import CONNECTIVES, connect, relation
from exactev.reading.limits import MAX_PARAMETERS
from exactev.reading.names import did_you_mean, shorten, unknown_name
from exactev.reading.parser import Syntax, parse
from exactev.reading.sets import Point, Set
from exactev.reading.tokens import KEYWORDS, located
from exactev.reading.vocabulary import (
    CONDITION_CALLS,
    CONSTANTS,
    FUNCTIONS,
    INTERVALS,
    RELATIONS,
    SET_CALLS,
    SETS,
    TRUTHS,
)

BARE_TRUTH = (
    "a bare true or false is no hypothesis. Python gives one for p == 1, and sympy for what a symbol's assumptions "
    'settle, such as p > 0 for a positive p; write Eq(p, 1), or text such as "p = 1" or "p > 0"'
)
_NOT_A_SET = "a set is needed here, such as [0, 1], (0, oo), {0.3, 0.9}, 1..10, reals or integers"
_parameter = lru_cache(maxsize=2 * MAX_PARAMETERS)(name)  # a space reads one text for each of its names
_Result = TypeVar("_Result")


class TextReader:
    def __init__(self, text: str, names: Sequence[str], builder: Builder) -> None:
        self.text, self.builder = text, builder
        self.scope = {each: _parameter(each) for each in names}  # and the variables of the sums being written out
        self.tree = parse(text, self.scope)
        self.place = self.tree.start  # of the part being read, for errors
        self.numbers: dict[str, Node] = {}

    def formula(self) -> Node:
        return self._locating(lambda: self.value(self.tree))

    def constant(self) -> Node:
        return self._locating(lambda: self.extended(self.tree))

    def membership(self, point: Point) -> Node:
        return self._locating(lambda: self.set(self.tree).contains(point))

    def hypothesis(self, coordinates: Sequence[str]) -> Node:
        tree = _unwrapped(self.tree)
        if tree.kind == "name" and tree.text in TRUTHS and tree.text not in self.scope:
            raise InvalidInput(BARE_TRUTH)
        is_set = self._is_set(tree)
        return self._locating(lambda: self.set(tree).as_hypothesis(coordinates) if is_set else self.condition(tree))

    def _locating(self, read: Callable[[], _Result]) -> _Result:
        try:
            return read()
        except InvalidInput as error:
            raise located(str(error), self.text, self.place) from None

    def value(self, tree: Syntax) -> Node:
        node = self.extended(tree)
        return as_value(node) if node.op == "infinity" else node

    def extended(self, tree: Syntax) -> Node:
        """A number, or an infinity."""
        outer, self.place = self.place, tree.start
        node = self._extended(tree)
        if node.op != "infinity":  # else the place is kept for the error of a caller that takes none
            self.place = outer
        return node

    def _extended(self, tree: Syntax) -> Node:
        kind, _, text, parts = tree
        if kind == "number":
            if text not in self.numbers:
                self.numbers[text] = number(self.builder.counted(literals.from_text(text)))
            return self.numbers[text]
        if kind == "name":
            return self.scope.get(text) or CONSTANTS.get(text) or self._refuse_name(tree)
        if kind == "indexed":
            return observed(text, [self.value(part) for part in parts])
        if kind in ("add", "mul"):
            return self.builder.combine(kind, [self.value(part) for part in parts])
        if kind == "brackets" and len(parts) == 1:
            return self.extended(parts[0])
        if kind == "negative":
            inner = self.extended(parts[0])
            if inner.op == "infinity":
                return MINUS_INFINITY if inner.data > 0 else INFINITY
            return self.builder.negate(inner)
        if kind == "reciprocal":
            return self.builder.power(self.value(parts[0]), MINUS_ONE)
        if kind == "pow":
            base = self.value(parts[0])
            if parts[0].kind == "name" and base is CONSTANTS["E"]:
                return call(self.builder, "exp", (self.value(parts[1]),))
            return self.builder.power(base, self.value(parts[1]))
        if kind == "chain" or text in CONDITION_CALLS:
            raise InvalidInput("a condition stands where a number is needed; write piecewise((1, x > 0), (0, True))")
        return self._call(text, parts)

    def _call(self, function: str, parts: tuple[Syntax, ...]) -> Node:
        if function == "hyper":
            if len(parts) != 3 or any(part.kind != "brackets" for part in parts[:2]):
                raise InvalidInput(HYPER_FORMS)
            upper, lower = ([self.value(each) for each in part.parts] for part in parts[:2])
            return hypergeometric(self.builder, upper, lower, self.value(parts[2]))
        if function in CALLEES:
            return call(self.builder, function, tuple([self.value(part) for part in parts]))
        if function == "Piecewise":
            if not parts or any(part.kind != "brackets" or len(part.parts) != 2 for part in parts):
                raise InvalidInput("piecewise takes (value, condition) pairs, as in piecewise((x, x > 0), (0, True))")
            return stated.piecewise(*[(self.condition(part.parts[1]), self.value(part.parts[0])) for part in parts])
        if function in ("Sum", "Product"):
            return self._unroll("add" if function == "Sum" else "mul", parts[:1], _ranges(function, parts[1:]))
        if function == "Rational":
            check_count(function, len(parts), 1, 2)
            return self.builder.divide(self.value(parts[0]), self.value(parts[1]) if parts[1:] else ONE)
        if function == "CRootOf":
            check_count(function, len(parts), 2, 2)
            variable = next(_names_in(parts[0]), "x")
            polynomial = self._bound(variable, polynomials.VARIABLE, lambda: self.value(parts[0]))
            return polynomials.real_root(polynomials.monomials(polynomial), self.value(parts[1]))
        raise InvalidInput("a set or a list stands where a number is needed; write decimals with a point, not a comma")

    def _unroll(self, op: str, body: tuple[Syntax, ...], ranges: list[tuple[str, Syntax, Syntax]]) -> Node:
        """As in sympy, the first range is the innermost."""
        if not ranges:
            return self.value(body[0])
        variable, first, last = ranges[-1]

        def term_at(index: Node) -> Node:
            return self._bound(variable, index, lambda: self._unroll(op, body, ranges[:-1]))

        unroll = over_sample if _has_observations(body[0]) else self.builder.unroll
        return unroll(op, self.extended(first), self.extended(last), term_at)

    def _bound(self, variable: str, node: Node, read: Callable[[], Node]) -> Node:
        hidden = self.scope.get(variable)
        self.scope[variable] = node
        result = read()
        if hidden is None:
            del self.scope[variable]
        else:
            self.scope[variable] = hidden
        return result

    def _refuse_name(self, tree: Syntax) -> Node:
        word = tree.text
        if word in FUNCTIONS:
            raise InvalidInput(f"{word} is a function; write {word}(x) or {word}(x)^2, or declare it in the space")
        if self.text[tree.start + len(word) :].lstrip().startswith("("):
            advice = did_you_mean(word, [*self.scope, *FUNCTIONS, *CONSTANTS])
            raise InvalidInput(
                f"unknown function or name {shorten(word)!r}; see docs/input.md for the functions{advice}"
            )
        raise unknown_name(word, self.scope, [*CONSTANTS, *FUNCTIONS, *KEYWORDS])

    def condition(self, tree: Syntax) -> Node:
        tree = _unwrapped(tree)
        outer, self.place = self.place, tree.start
        node = self._condition(tree)
        self.place = outer
        return node

    def _condition(self, tree: Syntax) -> Node:
        kind, _, text, parts = tree
        if kind == "name" and text in TRUTHS and text not in self.scope:
            return TRUTHS[text]
        if kind == "chain" or (kind == "call" and text in RELATIONS):
            signs = text.split() if kind == "chain" else [RELATIONS[text]]
            check_count(text, len(parts), len(signs) + 1, len(signs) + 1)
            sides = [self.extended(part) for part in parts]
            return connect(self.builder, "And", list(map(relation, signs, sides, sides[1:])))
        if kind == "call" and text in CONNECTIVES:
            return connect(self.builder, text, [self.condition(part) for part in parts])
        if kind == "call" and text == "Contains":
            check_count(text, len(parts), 2, 2)
            return self.set(parts[1]).contains(self._point(parts[0]))
        if self._is_set(tree):
            raise InvalidInput('a set stands among conditions; name its parameter, as in "p in [0, 1]"')
        self.value(tree)  # an unknown name is the more useful thing to report
        raise InvalidInput('a number stands where a condition is needed; write a relation, as in "p = 0.5" or "p > 0"')

    def _point(self, tree: Syntax) -> Point:
        if tree.kind == "brackets" and tree.text == "()" and tree.parts:
            return tuple([coordinate for part in tree.parts for coordinate in self._point(part)])
        return (self.extended(tree),)

    def _is_set(self, tree: Syntax) -> bool:
        kind, _, text, parts = _unwrapped(tree)
        if kind == "name":
            return text in SETS and text not in self.scope
        if kind in ("add", "mul", "pow") or text in ("And", "Or", "Not"):
            return bool(parts) and self._is_set(parts[0])
        return kind in ("brackets", "range") or (kind == "call" and text in SET_CALLS)

    def set(self, tree: Syntax) -> Set:
        tree = _unwrapped(tree)
        outer, self.place = self.place, tree.start
        self.builder.steps += 1 + len(tree.parts)
        found = self._set(tree)
        self.place = outer
        return found

    def _set(self, tree: Syntax) -> Set:
        kind, _, text, parts = tree
        if kind == "name" and text not in self.scope:
            if text not in SETS:
                raise InvalidInput(f"unknown set {shorten(text)!r}; {_NOT_A_SET}{did_you_mean(text, SETS)}")
            return SETS[text]
        if kind == "range":
            return sets.whole_numbers(self.extended(parts[0]), self.extended(parts[1]))
        if text in ("{}", "FiniteSet") and kind != "name":
            points = sets.finite([self._point(part) for part in parts if part.kind != "range"])
            ranges = [self.set(part) for part in parts if part.kind == "range"]
            return sets.combine(self.builder, "Union", [points, *ranges])
        if kind == "brackets" or (kind == "call" and text in INTERVALS):
            if len(parts) != 2:
                raise InvalidInput("an interval has two ends, as in [0, 1]; a finite set is written {1, 2, 3}")
            ends = INTERVALS.get(text, text)
            return sets.interval(self.extended(parts[0]), self.extended(parts[1]), ends[0] == "(", ends[1] == ")")
        if kind == "call" and text == "Range":
            check_count(text, len(parts), 1, 3)
            numbers = [self.extended(part) for part in parts]
            return sets.progression(*([ZERO, *numbers, ONE] if len(parts) == 1 else [*numbers, ONE][:3]))
        return self._set_of_sets(tree)

    def _set_of_sets(self, tree: Syntax) -> Set:
        kind, _, text, parts = tree
        operation = {"Or": "Union", "And": "Intersection"}.get(text, text) if kind == "call" else ""
        if operation in sets.OPERATIONS:
            return sets.combine(self.builder, operation, [self.set(part) for part in parts])
        if operation == "Not" and len(parts) == 1:
            return sets.combine(self.builder, "Complement", [sets.NAMED["UniversalSet"], self.set(parts[0])])
        if kind == "add" and all(part.kind == "negative" for part in parts[1:]):
            removed = [self.set(part.parts[0]) for part in parts[1:]]
            return sets.combine(self.builder, "Complement", [self.set(parts[0]), *removed])
        if kind == "mul" or operation == "ProductSet":
            return sets.product([self.set(part) for part in parts])
        if kind == "pow" and is_integer(count := self.value(parts[1])) and 1 <= count.data <= MAX_PARAMETERS:
            return sets.product([self.set(parts[0])] * int(count.data.p))
        raise InvalidInput(_NOT_A_SET)


def _unwrapped(tree: Syntax) -> Syntax:
    while tree.kind == "brackets" and tree.text == "()" and len(tree.parts) == 1:
        tree = tree.parts[0]
    return tree


def _has_observations(tree: Syntax) -> bool:
    return tree.kind == "indexed" or any(map(_has_observations, tree.parts))


def _names_in(tree: Syntax) -> Iterator[str]:
    if tree.kind == "name" and tree.text not in CONSTANTS:
        yield tree.text
    for part in tree.parts:
        yield from _names_in(part)


def _ranges(function: str, parts: tuple[Syntax, ...]) -> list[tuple[str, Syntax, Syntax]]:
    """The variable, first and last of each range, written (k, 0, 9), k = 0..9, k in 0..9, or alone as k, 0, 9."""
    if len(parts) == 3 and parts[0].kind == "name":
        parts = (Syntax("brackets", parts[0].start, "()", parts),)
    triples = [
        (part.parts[0], *part.parts[1].parts)
        if part.text in ("==", "Contains") and len(part.parts) == 2 and part.parts[1].kind == "range"
        else part.parts * (part.kind == "brackets")
        for part in parts
    ]
    if not triples or any(len(triple) != 3 or triple[0].kind != "name" for triple in triples):
        raise InvalidInput(f"{function} takes a term and its range, as in {function}(x^k, (k, 0, 9))")
    return [(variable.text, first, last) for variable, first, last in triples]
