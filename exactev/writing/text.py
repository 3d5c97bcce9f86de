"""Formulas and conditions as plain ASCII text, apart from the parameters' own names."""

from collections.abc import Sequence

from exactev.formula.functions.record import Function
from exactev.formula.graph import Node
from exactev.writing.layout import SHOWN_ROWS, Binding, Layout, Legend, Piece


def to_text(node: Node, *, rows: int | None = SHOWN_ROWS, legend: Legend | None = None) -> str:
    """Write a node as text. Each data column is listed after it, cut to `rows` entries unless that is None."""
    return _Text(node, rows, legend).write()


def _tuple(parts: Sequence[str]) -> str:
    return f"({', '.join(parts)}{',' * (len(parts) == 1)})"


class _Text(Layout):
    forms = {
        "brackets": "(%s)",
        "pi": "pi",
        "infinity": "oo",
        "entry": "%s[%s]",
        "lookup": "[%s][%s]",
        "data": "%s = (%s)",
        "elided": "%s, ..., %s",
        "where": "%s where %s",
        "<": " < ",
        "<=": " <= ",
        ">": " > ",
        ">=": " >= ",
        "==": " = ",
        "!=": " != ",
        "integer": "%s is an integer",
        "not": "%s is not an integer",
        "and": " and ",
        "or": " or ",
        "true": "true",
        "false": "false",
    }

    def symbol(self, text: str) -> str:
        return text if text.isidentifier() else repr(text)  # unquoted, a name like "a-b" would read as a formula

    def decimal(self, text: str) -> Piece:
        return Piece(f"({text}...)" if text.startswith("-") or "e" in text else f"{text}...")

    def call(self, function: str, arguments: Sequence[str]) -> Piece:
        return Piece(f"{function}({', '.join(arguments)})")

    def function(self, facts: Function, function: str, arguments: Sequence[str | list[str]]) -> Piece:
        return self.call(function, [part if isinstance(part, str) else _tuple(part) for part in arguments])

    def derivative(self, formula: Piece, orders: Sequence[int], variables: list[str], values: list[str]) -> Piece:
        steps = [f"({variable}, {order})" for variable, order in zip(variables, orders, strict=True)]
        derivative = self.call("Derivative", [formula.text, *steps])
        return self.call("Subs", [derivative.text, _tuple(variables), _tuple(values)])

    def times(self, factors: Sequence[str]) -> str:
        return "*".join(factors)

    def quotient(self, numerator: Piece, denominator: Piece) -> Piece:
        above, below = self.bracketed(numerator, Binding.PRODUCT), self.bracketed(denominator, Binding.POWER)
        return Piece(f"{above}/{below}", Binding.QUOTIENT)

    def raised(self, base: Piece, exponent: Piece) -> Piece:
        return Piece(f"{self.bracketed(base, Binding.ATOM)}^{self.bracketed(exponent, Binding.ATOM)}", Binding.POWER)

    def over_rows(self, op: str, body: Piece, index: str, rows: int) -> Piece:
        return self.call("sum" if op == "total" else "product", [body.text, f"{index} = 1..{rows}"])

    def cases(self, cases: Sequence[tuple[str | None, str]]) -> Piece:
        return self.call("piecewise", [f"({value}, {condition or 'true'})" for condition, value in cases])
