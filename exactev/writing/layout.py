"""What text and LaTeX share: the order of terms and factors, quotients, and where brackets are needed."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from itertools import count
from typing import Any, NamedTuple

from flint import fmpq

from exactev.budget import precision
from exactev.formula import stated
from exactev.formula.algebra import split_coefficient, terms_of
from exactev.formula.functions.record import FUNCTIONS, Function, written
from exactev.formula.graph import HALF, ONE, RELATIONS, ROW_OPS, TRUE, Node, name, number, walk
from exactev.writing import textbook
from exactev.writing.decimals import decimal_text

SHOWN_ROWS = 6
LEAF_DIGITS, LEAF_BITS = 10, 64
_FACTOR_RANKS = {"number": 0, "pi": 1, "name": 2, "column": 3, "add": 4, "exp": 6}
_OTHER_RANK = 5


class Binding(IntEnum):
    """How tightly a piece holds together. It is bracketed where a tighter one is needed."""

    OR = 0
    AND = 1
    RELATION = 2
    SUM = 3  # also whatever starts with a minus sign
    QUOTIENT = 4
    PRODUCT = 5
    POWER = 6
    ATOM = 7


class Piece(NamedTuple):
    text: str
    binding: Binding = Binding.ATOM


class Legend:
    """The letters of the data columns that have been listed. Formulas that share one list each column once."""

    def __init__(self, taken: frozenset[str]) -> None:
        self.letters: dict[Node, str] = {}
        self.unused = _unused_names("xyzuvw", taken)


class Layout(ABC):
    """Writes one node. A subclass supplies the notation: the templates in `forms` and the abstract methods."""

    forms: dict[str, str]

    def __init__(self, node: Node, rows: int | None, legend: Legend | None = None) -> None:
        node = textbook.spelled_out(node)
        self._node, self._shown_rows = node, rows
        self._pieces: dict[Node, Piece] = {}
        self._index = self.symbol(next(_unused_names("ijk", node.names)))
        legend = legend or Legend(node.names)
        self._unlisted = [part for part in walk(node) if part.op == "column" and part not in legend.letters]
        legend.letters |= dict(zip(self._unlisted, map(self.symbol, legend.unused), strict=False))
        self._columns = legend.letters

    @abstractmethod
    def symbol(self, text: str) -> str: ...

    @abstractmethod
    def decimal(self, text: str) -> Piece: ...

    @abstractmethod
    def call(self, function: str, arguments: Sequence[str]) -> Piece: ...

    @abstractmethod
    def function(self, facts: Function, function: str, arguments: Sequence[str | list[str]]) -> Piece:
        """A list stands for a tuple of parameters."""

    @abstractmethod
    def derivative(self, formula: Piece, orders: Sequence[int], variables: list[str], values: list[str]) -> Piece: ...

    @abstractmethod
    def times(self, factors: Sequence[str]) -> str: ...

    @abstractmethod
    def quotient(self, numerator: Piece, denominator: Piece) -> Piece: ...

    @abstractmethod
    def raised(self, base: Piece, exponent: Piece) -> Piece: ...

    @abstractmethod
    def over_rows(self, op: str, body: Piece, index: str, rows: int) -> Piece: ...

    @abstractmethod
    def cases(self, cases: Sequence[tuple[str | None, str]]) -> Piece:
        """Each case is a condition, or None for "otherwise", and a value."""

    def write(self) -> str:
        for part in walk(self._node):  # from the leaves up, so that deep nesting needs no deep recursion
            self._piece(part)
        text = self._text(self._node)
        data = [
            self._form("data", self._columns[column], self._listing(column.data.values)) for column in self._unlisted
        ]
        return self._form("where", text, ", ".join(data)) if data else text

    def bracketed(self, piece: Piece, needed: Binding) -> str:
        return piece.text if piece.binding >= needed else self._form("brackets", piece.text)

    def _form(self, key: str, *parts: object) -> str:
        return self.forms[key] % parts

    def _text(self, node: Node, needed: Binding = Binding.OR) -> str:
        return self.bracketed(self._piece(node), needed)

    def _listing(self, values: Sequence[fmpq]) -> str:
        if self._shown_rows is None or len(values) <= self._shown_rows:
            return ", ".join(self._product(number(value)).text for value in values)
        return self._form("elided", self._listing(values[: self._shown_rows - 1]), self._listing(values[-1:]))

    def _piece(self, node: Node) -> Piece:
        if node not in self._pieces:
            self._pieces[node] = self._lay_out(node)
        return self._pieces[node]

    def _lay_out(self, node: Node) -> Piece:
        if node.op in ("number", "mul", "pow", "exp") or textbook.over_common_denominator(node)[1] != 1:
            return self._product(node)
        if node.op == "add":
            return self._sum(node)
        if node.op in (*RELATIONS, "and", "or", "integer", "not"):
            return self._condition(node)
        if node.op in ROW_OPS:
            return self.over_rows(node.op, self._piece(node.args[0]), self._index, node.data)
        return self._application(node) if node.args else self._leaf(node)

    def _leaf(self, node: Node) -> Piece:
        match node.op:
            case "name":
                return Piece(self.symbol(node.data))
            case "column":
                return Piece(self._form("entry", self._columns[node], self._index))
            case "infinity" if node.data < 0:
                return Piece("-" + self.forms["infinity"], Binding.SUM)
            case "algebraic":
                variable = name(next(_unused_names("xt", self._node.names)))
                polynomial = _polynomial(node.data.polynomial.coeffs(), variable)
                return self.call("CRootOf", [self._text(polynomial), str(node.data.index)])
            case "root" | "certified":
                with precision(LEAF_BITS):
                    return self.decimal(decimal_text(node.data.enclose(LEAF_BITS), LEAF_DIGITS))
        return Piece(self.forms[node.op])

    def _application(self, node: Node) -> Piece:
        arguments = [self._text(argument) for argument in node.args]
        match node.op:
            case "piecewise":
                pairs = zip(node.args[::2], arguments[::2], arguments[1::2], strict=True)
                return self.cases([(None if part == TRUE else text, value) for part, text, value in pairs])
            case "lookup":
                return Piece(self._form("lookup", ", ".join(arguments[1:]), arguments[0]))
            case "derivative":
                variables, values = arguments[1 : 1 + len(node.data)], arguments[1 + len(node.data) :]
                return self.derivative(self._piece(node.args[0]), node.data, variables, values)
        if node.op not in FUNCTIONS:
            return self.call(node.op, arguments)
        function, parts = written(node)
        texts = [self._text(part) if isinstance(part, Node) else list(map(self._text, part)) for part in parts]
        return self.function(FUNCTIONS[node.op], function, texts)

    def _sum(self, node: Node) -> Piece:
        terms = sorted(terms_of(node), key=lambda term: self._term_order(term, constant_first=not node.names))
        if textbook.has_minus(terms[0]):
            positive = [term for term in terms if not textbook.has_minus(term)]
            if positive:  # 1 - p, not -p + 1
                first = min(positive, key=lambda term: bool(term.names))
                terms.remove(first)
                terms.insert(0, first)
        texts = [self._text(term, Binding.SUM) for term in terms]
        tail = [f" - {text[1:]}" if text.startswith("-") else f" + {text}" for text in texts[1:]]
        return Piece(texts[0] + "".join(tail), Binding.SUM)

    def _term_order(self, term: Node, constant_first: bool) -> tuple[Any, ...]:
        rest = split_coefficient(term)[1]
        degree = sum(
            power.data for base, power in textbook.powers_of(rest) if base.op == "name" and power.op == "number"
        )
        return not term.names, (term.op == "number") != constant_first, -degree, _alphabetic(rest, self._text(rest))

    def _product(self, node: Node) -> Piece:
        coefficient, above, below = _quotient_parts(node)
        numerator = self._factors(abs(coefficient.p), above)
        piece = (
            self.quotient(numerator, self._factors(coefficient.q, below)) if below or coefficient.q != 1 else numerator
        )
        return Piece("-" + self.bracketed(piece, Binding.QUOTIENT), Binding.SUM) if coefficient < 0 else piece

    def _factors(self, whole: Any, powers: list[textbook.Power]) -> Piece:
        pieces = [self._power(*power) for power in sorted(powers, key=self._factor_order)]
        if whole != 1 or not pieces:
            pieces.insert(0, Piece(str(whole)))
        if len(pieces) == 1:
            return pieces[0]
        return Piece(self.times([self.bracketed(piece, Binding.PRODUCT) for piece in pieces]), Binding.PRODUCT)

    def _factor_order(self, power: textbook.Power) -> tuple[Any, ...]:
        base, exponent = power
        varies = bool(base.names or exponent.names)
        return varies, _FACTOR_RANKS.get(base.op, _OTHER_RANK), _alphabetic(base, self._power(base, ONE).text)

    def _power(self, base: Node, exponent: Node) -> Piece:
        piece = self.call("exp", [self._text(base.args[0])]) if _is_bare_exponential(base) else self._piece(base)
        if exponent == ONE:
            return piece
        return self.call("sqrt", [piece.text]) if exponent == HALF else self.raised(piece, self._piece(exponent))

    def _condition(self, node: Node) -> Piece:
        if node.op in RELATIONS:
            left, sign, right = textbook.oriented(node)
            return Piece(self._text(left) + self.forms[sign] + self._text(right), Binding.RELATION)
        if node.op in ("integer", "not"):
            subject = node.args[0] if node.op == "integer" else node.args[0].args[0]
            return Piece(self._form(node.op, self._text(subject)), Binding.RELATION)
        if not node.args:
            return Piece(self.forms["true" if node.op == "and" else "false"])
        if node.op == "or":  # "and" binds tighter, but few readers rely on that
            return Piece(self.forms["or"].join(self._text(part, Binding.RELATION) for part in node.args), Binding.OR)
        chains = [self._chain(chain) for chain in textbook.chained(node.args)]
        return Piece(self.forms["and"].join(chains), Binding.AND if len(chains) > 1 else Binding.RELATION)

    def _chain(self, links: list[Node]) -> str:
        if len(links) == 1:
            return self._text(links[0], Binding.AND)
        return self._text(links[0].args[0]) + "".join(self.forms[link.op] + self._text(link.args[1]) for link in links)


def _is_bare_exponential(node: Node) -> bool:
    return node.op == "exp" and textbook.powers_of(node) == [(node, ONE)]


def _quotient_parts(node: Node) -> tuple[fmpq, list[textbook.Power], list[textbook.Power]]:
    """The rational coefficient, and the powers above and below the line."""
    coefficient, above, below = fmpq(1), [], []
    for base, exponent in textbook.powers_of(node):
        if exponent == ONE and base.op == "number":
            coefficient *= base.data
        elif exponent == ONE:
            numerator, denominator = textbook.over_common_denominator(base)
            coefficient /= denominator
            above.append((numerator, ONE))
        elif all(map(textbook.has_minus, terms_of(exponent))):
            below.append((base, textbook.negated(exponent)))
        else:
            above.append((base, exponent))
    return coefficient, above, below


def _polynomial(coefficients: Iterable[Any], variable: Node) -> Node:
    monomials = [(number(c), stated.power(variable, number(k)) if k else ONE) for k, c in enumerate(coefficients) if c]
    return stated.add(*[stated.mul(*monomial) for monomial in monomials])


def _unused_names(letters: str, taken: frozenset[str]) -> Iterator[str]:
    candidates = (f"{letter}{suffix or ''}" for suffix in count() for letter in letters)
    return (candidate for candidate in candidates if candidate not in taken)


def _alphabetic(node: Node, text: str) -> tuple[Any, ...]:
    """A sort key: by the parameters first, so that both notations agree, and then by the written form."""
    return sorted(map(_natural, node.names)), _natural(text)


def _natural(text: str) -> list[tuple[int, str]]:
    """A sort key that puts p2 before p10."""
    return [(len(run) if run.isdigit() else 0, run) for run in re.split(r"(\d+)", text)]
