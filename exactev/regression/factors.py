"""The factors of a formula, such as x, C(g) or log(x + 1), as columns.

formulaic would run a factor as Python. Here it is only read as a syntax tree, and nothing but the listed operations
is carried out. Sums, products and whole powers are exact; any other function is worked out in doubles.
"""

import ast
import operator
import re
from collections.abc import Callable, Hashable
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from exactev.errors import InvalidInput
from exactev.models.cells import Cells
from exactev.models.design import as_floats
from exactev.models.model import check_parameter_count
from exactev.models.numbers import Numbers, constant, read_flags, read_numbers
from exactev.reading import read_rational
from exactev.reading.names import listed, shorten
from exactev.regression.columns import coded, computed, exact, labelled, plus, times
from exactev.regression.table import Table

_FUNCTIONS = ("log", "log2", "log10", "log1p", "exp", "expm1", "sqrt", "abs", "sin", "cos")
_TRANSFORMS = ("center", "scale", "standardize", "poly", "bs", "cr", "cc")
_CONTRASTS = ("Treatment", "Sum", "Helmert", "Diff", "Poly")
_COMPARISONS = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
}
_QUOTED = re.compile(r"""("[^"]*"|'[^']*')|`([^`]*)`""")
_MOST_EXACT_POWER = 64
_MOST_CHARACTERS = 500


class Factor(NamedTuple):
    """`columns` gives them by label. With `reduced`, a factor of labels leaves out what an intercept spans."""

    is_categorical: bool
    columns: Callable[[bool], dict[str, Numbers]]


def read_factor(text: str, is_name: bool, table: Table) -> Factor:
    if is_name:
        return _of_column(text, table)
    tree = _parsed(text)
    call = _called(tree)
    if isinstance(tree, ast.Call) and call == "C":
        return _of_labels(tree, table)
    if (name := _column_name(tree)) is not None:
        return _of_column(name, table)
    columns = _transformed(text, tree, table) if call in _TRANSFORMS else {text: read_numeric(text, table)}
    return Factor(False, lambda _: columns)


def read_numeric(text: str, table: Table) -> Numbers:
    return labelled(_value(_parsed(text), table), text)


def _parsed(text: str) -> ast.expr:
    if len(text) > _MOST_CHARACTERS:
        raise InvalidInput(f"a factor has over {_MOST_CHARACTERS} characters; make it a column of the data")
    try:
        return ast.parse(_QUOTED.sub(lambda match: match[1] or f"Q({match[2]!r})", text), mode="eval").body
    except (SyntaxError, ValueError):
        raise InvalidInput(f"{shorten(text)} cannot be read; put a column's name in backticks") from None


def _not_understood(tree: ast.AST) -> InvalidInput:
    return InvalidInput(
        f"{shorten(ast.unparse(tree))} is not understood in a formula, which is never run as Python; use columns, "
        f"numbers, + - * / ** and comparisons, C, I, {', '.join(_FUNCTIONS + _TRANSFORMS)}, or make it a column"
    )


def _called(tree: ast.expr) -> str | None:
    return re.sub(r"^(np|numpy)\.", "", ast.unparse(tree.func)) if isinstance(tree, ast.Call) else None


def _literal(tree: ast.expr) -> Any:
    try:
        return ast.literal_eval(tree)
    except (ValueError, TypeError):
        raise _not_understood(tree) from None


def _settings(call: ast.Call, skipped: int) -> tuple[list[Any], dict[str, Any]]:
    if any(not each.arg or each.arg.startswith("_") for each in call.keywords):
        raise _not_understood(call)
    return list(map(_literal, call.args[skipped:])), {str(each.arg): _literal(each.value) for each in call.keywords}


def _column_name(tree: ast.expr) -> str | None:
    if isinstance(tree, ast.Call) and _called(tree) == "Q" and len(tree.args) == 1:
        return str(_literal(tree.args[0]))
    return tree.id if isinstance(tree, ast.Name) else None


def _of_column(name: str, table: Table) -> Factor:
    cells = table.cells(name)
    if cells.are_words() and not cells.are_flags():
        return _contrasted(name, cells, table.declared_levels(name), None)
    return Factor(False, lambda _: {name: _numbers(cells)})


def _numbers(cells: Cells) -> Numbers:
    return read_flags(cells.name, cells) if cells.are_flags() else read_numbers(cells.name, cells)


def _of_labels(call: ast.Call, table: Table) -> Factor:
    given = dict(zip(("data", "contrasts"), call.args, strict=False)) | {str(k.arg): k.value for k in call.keywords}
    name = _column_name(given["data"]) if "data" in given else None
    if name is None or len(call.args) > 2 or not given.keys() <= {"data", "contrasts", "levels"}:
        raise InvalidInput(f"{shorten(ast.unparse(call))}: C takes a column's name, then contrasts, and levels=")
    order = _literal(given["levels"]) if "levels" in given else table.declared_levels(name)
    if order is not None and not (isinstance(order, list | tuple) and all(isinstance(x, Hashable) for x in order)):
        raise InvalidInput(f"{shorten(ast.unparse(call))}: levels= is a list of labels, such as ['a', 'b']")
    return _contrasted(name, table.cells(name), order, given.get("contrasts"))


def _contrasted(name: str, cells: Cells, order: Any, scheme: ast.expr | None) -> Factor:
    labels, places = coded(cells, order)
    check_parameter_count(len(labels))
    if len(labels) < 2:
        raise InvalidInput(f"{cells.name} has one label only, so it predicts nothing; leave it out")

    def columns(reduced: bool) -> dict[str, Numbers]:
        try:
            contrasts = _contrasts(scheme)
            matrix = contrasts.get_coding_matrix(labels, reduced_rank=reduced)
        except (ValueError, TypeError) as error:
            raise InvalidInput(f"the contrasts of {name}: {error}") from None
        label = contrasts.get_factor_format(labels, reduced_rank=reduced)
        codes = {label.format(name=name, field=field): computed(name, matrix[field]) for field in matrix}
        return {key: exact(cells, code.numerators[places], code.denominator) for key, code in codes.items()}

    return Factor(True, columns)


def _contrasts(scheme: ast.expr | None) -> Any:
    from formulaic.transforms import TRANSFORMS

    if scheme is None:
        return TRANSFORMS["Treatment"]()
    spelt = _called(scheme) or ast.unparse(scheme)
    kind = spelt.removeprefix("contr.")
    if kind not in (_CONTRASTS if kind == spelt else map(str.lower, _CONTRASTS)):
        raise InvalidInput(f"{shorten(spelt)} is unknown; use {listed(_CONTRASTS)}, or the like of contr.sum")
    arguments, options = _settings(scheme, 0) if isinstance(scheme, ast.Call) else ([], {})
    return (TRANSFORMS[kind] if kind == spelt else getattr(TRANSFORMS["contr"], kind))(*arguments, **options)


def _transformed(text: str, call: Any, table: Table) -> dict[str, Numbers]:
    from formulaic.transforms import TRANSFORMS

    if not call.args:
        raise _not_understood(call)
    x, (arguments, options) = _value(call.args[0], table), _settings(call, 1)
    sizes = [each for each in (*arguments, options.get("df"), options.get("degree")) if isinstance(each, int)]
    check_parameter_count(max(sizes, default=0))
    try:
        with np.errstate(all="ignore"):
            found = TRANSFORMS[str(_called(call))](as_floats(x), *arguments, **options, _state={})
    except (ValueError, TypeError) as error:
        raise InvalidInput(f"{shorten(text)}: {error}") from None
    if not isinstance(found, dict) and np.ndim(found) == 1:
        return {text: computed(text, found, x.cells)}
    parts = found if isinstance(found, dict) else dict(enumerate(np.asarray(found).T, 1))
    stem = f"{_called(call)}({ast.unparse(call.args[0])})"
    return {f"{stem}[{field}]": computed(text, part, x.cells) for field, part in parts.items()}


def _value(tree: ast.expr, table: Table) -> Numbers:
    if (name := _column_name(tree)) is not None:
        return _numbers(table.cells(name))
    if isinstance(tree, ast.Constant) and type(tree.value) in (int, float):
        ratio = read_rational(tree.value)
        return exact(constant(str(tree.value), 1).cells, [int(ratio.p)], int(ratio.q))
    if isinstance(tree, ast.UnaryOp) and isinstance(tree.op, ast.USub | ast.UAdd):
        return times(_value(tree.operand, table), constant("sign", -1 if isinstance(tree.op, ast.USub) else 1))
    if isinstance(tree, ast.BinOp):
        return _combined(tree, _value(tree.left, table), _value(tree.right, table))
    if isinstance(tree, ast.Compare) and len(tree.ops) == 1 and type(tree.ops[0]) in _COMPARISONS:
        gap = plus(_value(tree.left, table), _value(tree.comparators[0], table), -1)
        return exact(gap.cells, _COMPARISONS[type(tree.ops[0])](gap.numerators, 0).astype(int))
    call = _called(tree)
    if isinstance(tree, ast.Call) and call in ("center", "scale", "standardize"):
        return next(iter(_transformed(ast.unparse(tree), tree, table).values()))
    if not isinstance(tree, ast.Call) or call not in ("I", *_FUNCTIONS) or len(tree.args) != 1 or tree.keywords:
        raise _not_understood(tree)
    x = _value(tree.args[0], table)
    return x if call == "I" else _in_doubles(tree, getattr(np, call), x)


def _combined(tree: ast.BinOp, left: Numbers, right: Numbers) -> Numbers:
    if isinstance(tree.op, ast.Add | ast.Sub):
        return plus(left, right, 1 if isinstance(tree.op, ast.Add) else -1)
    if isinstance(tree.op, ast.Mult):
        return times(left, right)
    is_number = right.cells.is_single
    if isinstance(tree.op, ast.Div):
        if is_number and right[0]:
            return times(left, exact(right.cells, [int((1 / right[0]).p)], int((1 / right[0]).q)))
        return _in_doubles(tree, np.divide, left, right)
    if not isinstance(tree.op, ast.Pow):
        raise _not_understood(tree)
    if is_number and right.denominator == 1 and 1 <= right[0] <= _MOST_EXACT_POWER:
        return reduce(times, [left] * int(right.numerators[0]))
    return _in_doubles(tree, np.power, left, right)


def _in_doubles(tree: ast.expr, function: Callable[..., Any], *operands: Numbers) -> Numbers:
    like = next((each.cells for each in operands if not each.cells.is_single), operands[0].cells)
    with np.errstate(all="ignore"):
        return computed(ast.unparse(tree), function(*[as_floats(each) for each in operands]), like)
