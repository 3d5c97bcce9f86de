"""Reads formulas and conditions into trees of tuples, (operation, operand, ...). Nothing is evaluated or simplified."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

from flint import fmpq, fmpz

from .errors import Malformed
from .functions import FAMILIES, FUNCTIONS

Tree = tuple[Any, ...]
TRUE: Tree = ("and",)
MAX_NESTING = 120
MAX_DIGITS = 100_000
MAX_OPERATIONS = 3_000_000  # of one formula, with its totals written out

_DECIMAL = r"[0-9]+(?:\.[0-9]+)?(?:e[-+]?[0-9]{1,6})?"
_NUMBER = re.compile(rf"(-?)({_DECIMAL})(?:/([0-9]+))?")
_TOKEN = re.compile(rf"{_DECIMAL}|[^\W\d]\w*|`[^`]+`|[<>!]=|\S")
_RELATIONS = {"<": ">=", "<=": ">", "=": "!=", "!=": "=", ">": "<=", ">=": "<"}  # each with its opposite
_OPPOSITES = {**_RELATIONS, "and": "or", "or": "and", "integer": "fractional", "fractional": "integer"}
_UNARY = {*FUNCTIONS, "sqrt", "tan", "gamma", "total", "product", "integer"} - {"sign"}


def read_number(text: object, place: str) -> fmpq:
    match = _NUMBER.fullmatch(text) if isinstance(text, str) and len(text) <= MAX_DIGITS else None
    if not match:
        raise Malformed(
            f'{place}: expected a number as text of at most {MAX_DIGITS:,} digits, such as "-0.25" or "1/3"'
        )
    sign, decimal, denominator = match.groups("1")
    mantissa, _, exponent = decimal.partition("e")
    whole, _, fraction = mantissa.partition(".")
    if abs(int(exponent or 0)) > MAX_DIGITS or not fmpz(denominator):
        raise Malformed(f"{place}: the number divides by 0, or has an exponent beyond {MAX_DIGITS:,}")
    return fmpq(fmpz(sign + whole + fraction), fmpz(denominator)) * fmpq(10) ** (int(exponent or 0) - len(fraction))


def opposite(condition: Tree) -> Tree:
    """Where a relation has no value, neither it nor its opposite holds."""
    op, *operands = condition
    return (_OPPOSITES[op], *(map(opposite, operands) if op in ("and", "or") else operands))


def _negative(tree: Tree) -> Tree:
    return ("number", -tree[1]) if tree[0] == "number" else ("mul", ("number", fmpq(-1)), tree)


class Parser:
    """Recursive descent. `names` are the variables, or None if any name may be one; `data` are the columns."""

    def __init__(self, text: object, place: str, names: Collection[str] | None, data: Mapping[str, Sequence[fmpq]]):
        if not isinstance(text, str) or not text.isprintable():
            raise Malformed(f"{place}: expected a formula, as text on one line")
        self.place, self.names, self.data = place, names, data
        self._matches, self._end = _TOKEN.finditer(text), len(text)
        self._depth = self._operations = 0
        self._rows: set[int] | None = None  # the lengths of the columns met so far, inside a total or a product
        self.token = ""
        self._next()

    def _next(self) -> str:
        taken, match = self.token, next(self._matches, None)
        self.token, self._position = (match.group(), match.start()) if match else ("", self._end)
        self._count(1)
        return taken

    def _count(self, operations: int) -> None:
        self._operations += operations
        if self._operations > MAX_OPERATIONS:
            raise self._fault(f"the formula has more than {MAX_OPERATIONS:,} operations, over all its rows")

    def _fault(self, cause: str) -> Malformed:
        return Malformed(f"{self.place}, at character {self._position + 1}: {cause}")

    def _take(self, token: str) -> None:
        if self.token != token:
            raise self._fault(f"expected {repr(token) if token else 'the end'}, not {self.token[:40]!r}")
        self._next()

    def read(self, is_condition: bool) -> Tree:
        tree = self._typed(self._either(), is_condition)
        self._take("")
        return tree

    def _typed(self, tree: Tree, is_condition: bool = False) -> Tree:
        if (tree[0] in _OPPOSITES) != is_condition:
            raise self._fault("expected a condition before this" if is_condition else "expected a number before this")
        return tree

    def _connected(self, word: str, operand: Callable[[], Tree]) -> Tree:
        parts = [operand()]
        while self.token == word:
            self._next()
            parts.append(operand())
        return parts[0] if len(parts) == 1 else (word, *[self._typed(part, True) for part in parts])

    def _either(self) -> Tree:
        return self._connected("or", lambda: self._connected("and", self._relation))

    def _relation(self) -> Tree:
        if self.token == "not":
            self._next()
            return opposite(self._typed(self._nested(self._relation), True))
        left, relations = self._sum(), []
        while self.token in _RELATIONS:
            op, right = self._next(), self._sum()
            relations.append((op, self._typed(left), self._typed(right)))
            left = right
        return left if not relations else relations[0] if len(relations) == 1 else ("and", *relations)

    def _sum(self) -> Tree:
        parts = [self._product()]
        while self.token in ("+", "-"):
            op, part = self._next(), self._typed(self._product())
            parts.append(part if op == "+" else _negative(part))
        return parts[0] if len(parts) == 1 else ("add", *map(self._typed, parts))

    def _product(self) -> Tree:
        parts = [self._power()]
        while self.token in ("*", "/"):
            op, part = self._next(), self._typed(self._power())
            parts.append(part if op == "*" else ("pow", part, ("number", fmpq(-1))))
        return parts[0] if len(parts) == 1 else ("mul", *map(self._typed, parts))

    def _power(self) -> Tree:
        if self.token == "-":
            self._next()
            return _negative(self._typed(self._nested(self._power)))
        base = self._atom()
        if self.token != "^":
            return base
        self._next()
        return "pow", self._typed(base), self._typed(self._nested(self._power))

    def _nested(self, read: Callable[[], Tree]) -> Tree:
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise self._fault(f"the formula is nested more than {MAX_NESTING} deep")
        tree = read()
        self._depth -= 1
        return tree

    def _atom(self) -> Tree:
        if self.token == "(":
            self._next()
            tree = self._nested(self._either)
            self._take(")")
            return tree
        if re.match("[0-9]", self.token):
            return "number", read_number(self._next(), self.place)
        if not re.match(r"[^\W\d]|`.", self.token):
            raise self._fault(f"expected a number, a name or a bracket, not {self.token[:40]!r}")
        token = self._next()
        if self.token == "(":
            self._next()
            tree = self._nested(lambda: self._call(token))
            self._take(")")
            return tree
        if token in ("pi", "true", "false"):
            return ("pi",) if token == "pi" else TRUE if token == "true" else ("or",)
        token = token.strip("`")
        if token in self.data and self._rows is not None:
            self._rows.add(len(self.data[token]))
            return "column", self.data[token]
        if self.names is not None and token not in self.names:
            raise self._fault(f"{token[:40]!r} is no parameter, nor a column inside total() or product()")
        return "name", token

    def _call(self, op: str) -> Tree:
        if op in ("total", "product"):
            outer, self._rows, before = self._rows, set(), self._operations
            body = self._typed(self._either())
            lengths, self._rows = self._rows, outer
            if len(lengths) != 1:
                raise self._fault(f"{op}() needs one or more columns, all of one length")
            rows = lengths.pop()
            self._count((self._operations - before) * (rows - 1))
            return op, rows, body
        if op not in _UNARY and op not in FAMILIES and op not in ("min", "max", "piecewise"):
            raise self._fault(f"{op[:40]!r} is not a function that the checker knows")
        operands = [self._operand(op)]
        while self.token == ",":
            self._next()
            operands.append(self._operand(op))
        if len(operands) != (1 if op in _UNARY else 2 if op in FAMILIES else len(operands)):
            raise self._fault(f"{op} takes {'one argument' if op in _UNARY else 'two arguments'}")
        return ("pow", operands[0], ("number", fmpq(1, 2))) if op == "sqrt" else (op, *operands)

    def _operand(self, op: str) -> Tree:
        if op != "piecewise":
            return self._typed(self._either())
        self._take("(")
        value = self._typed(self._either())
        self._take(",")
        condition = self._typed(self._either(), True)
        self._take(")")
        return value, condition
