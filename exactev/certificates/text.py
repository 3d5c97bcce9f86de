"""The engine's formulas, the checker's terms and numbers, written in the checker's syntax."""

from collections.abc import Iterable
from typing import Any

from flint import arb, fmpq, fmpz

from exactev.arithmetic.risk_sets import RiskSets
from exactev.checker.functions import FUNCTIONS
from exactev.checker.syntax import MAX_OPERATIONS
from exactev.checker.terms import Term
from exactev.checker.words import name_text
from exactev.errors import Unable
from exactev.formula.functions.risk_sets import LOG_RISK
from exactev.formula.graph import MINUS_ONE, ONE, RELATIONS, ROW_OPS, Column, Node

_EITHER, _BOTH, _RELATION, _SUM, _PRODUCT, _POWER, _ATOM = range(7)
_CALLS = {*FUNCTIONS, *ROW_OPS, "tan", "gamma", "min", "max", "integer"}
_CALLS |= {"besseli", "besselk", "lowergamma", "uppergamma"}
_SPELT_OUT = {
    "share": "({0})/(({0}) + ({1}))",
    "average": "{0}",
    "softplus": "log(1 + exp({0}))",
    "sigmoid": "1/(1 + exp(-({0})))",
    "logerfc": "log(erfc({0}))",
    "expint": "({1})^(({0}) - 1)*uppergamma(1 - ({0}), {1})",
    "not": "not {0}",
}
_LONGEST_DECIMAL = 2000  # places
_LONGEST_FORMULA = 50_000  # characters


def number_text(value: fmpq) -> str:
    """Exactly: as a decimal if it is one, else as a ratio."""
    places = next((k for k in (0, 4, 20, 100, _LONGEST_DECIMAL) if fmpz(10) ** k % value.q == 0), None)
    if not places:
        return str(value)
    digits = str(abs(value.p) * (fmpz(10) ** places // value.q)).rjust(places + 1, "0")
    return f"{'-' * (value < 0)}{digits[:-places]}.{digits[-places:].rstrip('0')}"


def unit_below(size: arb | fmpq) -> fmpq:
    """A power of ten that is not much below a positive size."""
    return fmpq(10) ** max(-_LONGEST_DECIMAL, min(_LONGEST_DECIMAL, int(float(arb(size).log_base(10).mid()) // 1)))


def exact(value: arb) -> fmpq:
    """A ball's midpoint, or 0 if that is too small to write."""
    if not abs(value) < fmpz(10) ** _LONGEST_DECIMAL:
        raise Unable("a number is too large to write out in a certificate")
    return value.mid().fmpq() if abs(value.mid()) * fmpz(10) ** _LONGEST_DECIMAL > 1 else fmpq(0)


def rounded(value: arb | fmpq, unit: fmpq, direction: int = 0) -> fmpq:
    """A multiple of the unit: the nearest, or the next below (-1) or above (1)."""
    units = (exact(value) if isinstance(value, arb) else value) / unit
    return unit * (units.ceil() if direction > 0 else units.floor() if direction else (units + fmpq(1, 2)).floor())


def term_text(term: Term) -> str:
    if term.op in ("number", "name", "pi"):
        return "pi" if term.op == "pi" else name_text(term.data) if term.op == "name" else number_text(term.data)
    parts = list(map(term_text, term.args))
    if sum(map(len, parts)) > _LONGEST_FORMULA:
        raise Unable("a formula of the proof is too long to write out")
    if term.op == "add":
        return " + ".join(parts)
    if term.op not in ("mul", "pow"):
        orders = () if term.data is None else term.data if isinstance(term.data, tuple) else (term.data,)
        return f"{term.op}({', '.join([*map(str, orders), *parts])})"
    is_bare = [each.op not in ("add", "mul", "pow", "number") for each in term.args]
    parts = [text if bare else f"({text})" for text, bare in zip(parts, is_bare, strict=True)]
    return "*".join(parts) if term.op == "mul" else f"{parts[0]}^({term.data})"


def _between_ends(is_plain: bool, a: str, b: str, start: str, stop: str) -> str:
    """An incomplete beta function, regularised unless it `is_plain`. An upper tail is not written as a difference."""
    text = f"lowerbeta({a}, {b}, {stop})" + f" - lowerbeta({a}, {b}, {start})" * (start != "0")
    text = f"lowerbeta({b}, {a}, 1 - ({start}))" if stop == "1" else text
    return text if is_plain else f"({text})/lowerbeta({a}, {b}, 1)"


class Writer:
    """Writes formulas and conditions, and gathers their columns of data under names of its own."""

    def __init__(self, taken: Iterable[str]) -> None:
        self._taken = set(taken)
        self._columns: dict[Column, str] = {}

    @property
    def data(self) -> dict[str, list[str]]:
        return {label: list(map(number_text, column.values)) for column, label in self._columns.items()}

    def text(self, node: Node, binding: int = _EITHER) -> str:
        text, own = self._written(node)
        return text if own >= binding else f"({text})"

    def _written(self, node: Node) -> tuple[str, int]:
        op, args = node.op, node.args
        if op == "number":
            text = number_text(node.data)
            return text, _SUM if node.data < 0 else _PRODUCT if "/" in text else _ATOM
        if op == LOG_RISK and not node.data[1]:
            return self._log_risk(node.data[0], [self.text(each, _POWER) for each in args]), _SUM
        if op in ("name", "column", "pi"):
            return "pi" if op == "pi" else name_text(node.data) if op == "name" else self._column(node.data), _ATOM
        if op == "add":
            first, *others = [self.text(each, _SUM) for each in args]
            return first + "".join(f" - {text[1:]}" if text[0] == "-" else f" + {text}" for text in others), _SUM
        if op == "mul" or (op == "pow" and args[1] == MINUS_ONE):
            return self._product(args if op == "mul" else (node,))
        if op == "pow":
            return f"{self.text(args[0], _ATOM)}^{self.text(args[1], _ATOM)}", _POWER
        if op in RELATIONS:
            left, right = (self.text(each, _SUM) for each in args)
            if args[1].names and not args[0].names:
                return f"{right} {({'<': '>', '<=': '>=', '==': '='}).get(op, op)} {left}", _RELATION
            return f"{left} {'=' if op == '==' else op} {right}", _RELATION
        if op in ("and", "or"):
            text = f" {op} ".join(self.text(each, _RELATION) for each in args)
            return (text, _BOTH) if args else ("true" if op == "and" else "false", _ATOM)
        return self._call(op, node.data, list(map(self.text, args)))

    def _call(self, op: str, order: Any, parts: list[str]) -> tuple[str, int]:
        if op in ("piecewise", "lookup"):
            cases = zip(parts[1::2], parts[::2], strict=False)
            if op == "lookup":
                cases = zip(parts[1:], (f"{parts[0]} = {place}" for place in range(len(parts))), strict=False)
            return f"piecewise({', '.join(f'({value}, {condition})' for value, condition in cases)})", _ATOM
        if op in _SPELT_OUT:
            return _SPELT_OUT[op].format(*parts), _RELATION
        if op in ("betainc", "betainc_regularized"):
            return _between_ends(op == "betainc", *parts), _SUM
        if op == "hyper":
            op = f"hyp{len(parts) - 2}f1"
        elif op in ("polygamma", "any_polygamma"):
            op, parts = "polygamma", [str(order)] * (op == "polygamma") + parts
        elif op == "zeta" and not order and parts[1:] == ["1"]:
            parts = parts[:1]
        elif op not in _CALLS or (op == "lambertw" and order):
            kind = "a number that has no formula" if not parts else f"the function {op}"
            raise Unable(f"the problem holds {kind}, which the checker does not know")
        return f"{op}({', '.join(parts)})", _ATOM

    def _log_risk(self, sets: RiskSets, coefficients: list[str]) -> str:
        """Each risk set has a column of the weights with which the distinct rows are in it."""
        offsets, weights, *columns = (
            [fmpq(x, unit) for x in each] for each, unit in (sets.offsets, sets.weights, *sets.columns)
        )
        rows = list(zip(offsets, *columns, strict=True))
        places = {row: place for place, row in enumerate(dict.fromkeys(rows))}
        if len(places) * len(sets.last) * (4 * len(columns) + 10) > MAX_OPERATIONS:
            raise Unable(f"its {len(sets.last):,} risk sets of {len(places):,} rows are more than the checker reads")
        offset, *labels = (self._column(Column(each)) for each in zip(*places, strict=True))
        score, logarithms = " + ".join([offset, *map("{}*{}".format, labels, coefficients)]), []
        indices = [places[row] for row in rows]
        for k, multiple in enumerate(sets.multiples):
            shares = [fmpq(0)] * len(places)
            for row, share in sets.members(k).items():
                shares[indices[row]] += share * weights[row]
            logarithms.append(
                f"{number_text(fmpq(*multiple))}*log(total({self._column(Column(tuple(shares)))}*exp({score})))"
            )
        return " + ".join(logarithms)

    def _product(self, factors: tuple[Node, ...]) -> tuple[str, int]:
        sign, above, below = "", [], []
        for place, factor in enumerate(factors):
            if factor.op == "pow" and factor.args[1] == MINUS_ONE:
                below.append(self.text(factor.args[0], _POWER))
            elif factor.op == "number" and not place:
                sign = "-" * (factor.data < 0)
                above += [number_text(abs(factor.data))] * (abs(factor.data) != ONE.data)
            else:
                above.append(self.text(factor, _POWER))
        return sign + "/".join(["*".join(above) or "1", *below]), _SUM if sign else _PRODUCT

    def _column(self, column: Column) -> str:
        if column not in self._columns:
            label = f"x{len(self._columns) + 1}"
            while label in self._taken:
                label += "_"
            self._columns[column] = label
        return self._columns[column]
