"""Reads formulas and conditions into trees of tuples, (operation, operand, ...). Nothing is evaluated or simplified."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from typing import Any

from flint import fmpq, fmpz

from .errors import Malformed
from .functions import FAMILIES, FUNCTIONS

Tree = tuple[Any, ...]
TRUE: Tree = ("and",)
MAX_NESTING, MAX_DIGITS, MAX_EXPONENT = 64, 100_000, 400
MAX_CHARACTERS, MAX_OPERATIONS = 1_000_000, 3_000_000  # of one formula; the operations with its totals written out

_DECIMAL = r"([0-9]+)(?:\.([0-9]+))?(?:e([-+]?[0-9]{1,6}))?"
_NUMBER = re.compile(rf"(-?){_DECIMAL}(?:/([0-9]+))?")
_TOKEN = re.compile(rf"{_DECIMAL}|[^\W\d]\w*|`[^`]+`|[<>!]=|\S")
_RELATIONS = {"<": ">=", "<=": ">", "=": "!=", "!=": "=", ">": "<=", ">=": "<"}  # each with its opposite
_OPPOSITES = {**_RELATIONS, "and": "or", "or": "and", "integer": "fractional", "fractional": "integer"}
_ARITIES = dict.fromkeys({*FUNCTIONS, "sqrt", "zeta", "tan", "gamma", "integer", "total", "product"} - {"sign"}, 1)
_ARITIES |= dict.fromkeys(FAMILIES, 2) | {"lowerbeta": 3, "hyp1f1": 3, "hyp2f1": 4, "min": 0, "max": 0, "piecewise": 0}
_LEVELS = {"or": (["or"], "and"), "and": (["and"], ""), "add": (["+", "-"], "mul"), "mul": (["*", "/"], "")}
_CONSTANTS: dict[str, Tree] = {"pi": ("pi",), "true": TRUE, "false": ("or",)}


def read_number(text: object, place: str) -> fmpq:
    match = _NUMBER.fullmatch(text) if isinstance(text, str) and len(text) <= MAX_DIGITS else None
    if not match or abs(int(match[4] or 0)) > MAX_EXPONENT or not fmpz(match[5] or 1):
        limits = f"at most {MAX_DIGITS:,} digits, and an exponent up to {MAX_EXPONENT}"
        raise Malformed(f'{place}: expected a number as text, such as "-0.25" or "1/3", with {limits}')
    sign, whole, fraction, exponent, denominator = match.groups("")
    scale = fmpq(10) ** (int(exponent or 0) - len(fraction))
    return scale * fmpq(fmpz(sign + whole + fraction), fmpz(denominator or 1))


def opposite(condition: Tree) -> Tree:
    """Where a relation has no value, neither it nor its opposite holds."""
    op, *operands = condition
    return (_OPPOSITES[op], *(map(opposite, operands) if op in ("and", "or") else operands))


def _signed(op: str, tree: Tree) -> Tree:
    """An operand as it enters a sum or a product, after this operator."""
    if op == "-":
        return ("number", -tree[1]) if tree[0] == "number" else ("mul", ("number", fmpq(-1)), tree)
    return ("pow", tree, ("number", fmpq(-1))) if op == "/" else tree


class Parser:
    """Recursive descent. `names` are the variables, or None if any name may be one; `data` are the columns."""

    def __init__(self, text: object, place: str, names: Collection[str] | None, data: Mapping[str, Sequence[fmpq]]):
        if not isinstance(text, str) or len(text) > MAX_CHARACTERS or not text.isprintable():
            raise Malformed(f"{place}: expected one line of at most {MAX_CHARACTERS:,} characters, all printable")
        self.place, self.names, self.data, self.token = place, names, data, ""
        self._matches, self._end, self._depth, self._operations = _TOKEN.finditer(text), len(text), 0, 0
        self._rows: set[int] | None = None  # the lengths of the columns met so far, inside a total or a product
        self._next()

    def _next(self, expected: str | None = None) -> str:
        taken, match = self.token, next(self._matches, None)
        if expected not in (None, taken):
            raise self._fault(f"expected {repr(expected) if expected else 'the end'}, not {taken[:40]!r}")
        self.token, self._position = (match.group(), match.start()) if match else ("", self._end)
        self._operations += 1 + len(taken) // 20  # a long number costs more
        if self._operations > MAX_OPERATIONS:
            raise self._fault(f"the formula has more than {MAX_OPERATIONS:,} operations, over all its rows")
        return taken

    def _fault(self, cause: str) -> Malformed:
        return Malformed(f"{self.place}, at character {self._position + 1}: {cause}")

    def read(self, is_condition: bool | None = False, closer: str = "") -> Tree:
        """Up to and including the `closer`."""
        tree = self._typed(self._nested(self._joined), is_condition)
        self._next(closer)
        return tree

    def _typed(self, tree: Tree, is_condition: bool | None = False) -> Tree:
        if is_condition not in (None, tree[0] in _OPPOSITES):
            raise self._fault("expected a condition before this" if is_condition else "expected a number before this")
        return tree

    def _nested(self, read: Callable[[], Tree]) -> Tree:
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise self._fault(f"the formula is nested more than {MAX_NESTING} deep")
        tree = read()
        self._depth -= 1
        return tree

    def _joined(self, op: str = "or") -> Tree:
        """Operands between operators of one strength: from the weakest, or, and, + and -, * and /."""
        operators, stronger = _LEVELS[op]
        read = {"and": self._relation, "mul": self._power}.get(op) or partial(self._joined, stronger)
        parts = [read()]
        while self.token in operators:
            parts.append(_signed(self._next(), self._typed(read(), op in _OPPOSITES)))
        return parts[0] if len(parts) == 1 else (op, self._typed(parts[0], op in _OPPOSITES), *parts[1:])

    def _relation(self) -> Tree:
        if self.token == "not" and self._next():
            return opposite(self._typed(self._nested(self._relation), True))
        left, relations = self._joined("add"), []
        while self.token in _RELATIONS:
            before = self._operations
            relations.append((self._next(), self._typed(left), left := self._typed(self._joined("add"))))
            self._operations += (self._operations - before) * (self.token in _RELATIONS)  # a < b < c reads b twice
        return left if not relations else relations[0] if len(relations) == 1 else ("and", *relations)

    def _power(self) -> Tree:
        if self.token == "-":
            return _signed(self._next(), self._typed(self._nested(self._power)))
        base = self._atom()
        if self.token == "^" and self._next():
            return "pow", self._typed(base), self._typed(self._nested(self._power))
        return base

    def _atom(self) -> Tree:
        if not re.match(r"[\w(]|`.", self.token):
            raise self._fault(f"expected a number, a name or a bracket, not {self.token[:40]!r}")
        token = self._next()
        if token == "(":
            return self.read(None, ")")
        if token[0].isdigit():
            return "number", read_number(token, self.place)
        if self.token == "(" or token in _CONSTANTS:
            return self._call(token) if self.token == "(" else _CONSTANTS[token]
        if (token := token.strip("`")) in self.data and self._rows is not None:
            self._rows.add(len(self.data[token]))
            return "column", self.data[token]
        if self.names is not None and token not in self.names:
            raise self._fault(f"{token[:40]!r} is no parameter, nor a column inside total() or product()")
        return "name", token

    def _call(self, op: str) -> Tree:
        if op not in _ARITIES:
            raise self._fault(f"{op[:40]!r} is not a function that the checker knows")
        outer, before, operands = self._rows, self._operations, list[Tree]()
        self._rows = set() if op in ("total", "product") else outer
        while self.token == ("," if operands else "(") and self._next():
            is_case = op == "piecewise" and self._next("(")
            operands.append((self.read(False, ","), self.read(True, ")")) if is_case else self._nested(self._joined))
        if _ARITIES[op] not in (0, len(operands)):  # 0 is for any number
            raise self._fault(f"the number of arguments of {op} must be {_ARITIES[op]}")
        if self._rows is not outer:
            lengths, self._rows = list(self._rows or ()), outer
            if len(lengths) != 1:
                raise self._fault(f"{op}() needs one or more columns, all of one length")
            self._operations += (self._operations - before) * (lengths[0] - 1)
            operands.append(("rows", lengths[0]))
        self._next(")")
        operands = operands if op == "piecewise" else list(map(self._typed, operands))
        if op == "zeta":
            return "add", ("number", fmpq(1)), ("zeta_tail", ("number", fmpq(0)), *operands)
        return ("pow", operands[0], ("number", fmpq(1, 2))) if op == "sqrt" else (op, *operands)
