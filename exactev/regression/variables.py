"""From a formula and a table to a response and a design. formulaic expands the terms and chooses their coding."""

from dataclasses import dataclass, replace
from functools import reduce
from itertools import product
from math import prod
from typing import Any

from exactev.common.extras import needing_extra
from exactev.errors import InvalidInput
from exactev.models.cells import Cells
from exactev.models.design import INTERCEPT, Design, coefficient_names
from exactev.models.model import check_parameter_count
from exactev.models.numbers import Numbers, constant, read_numbers
from exactev.reading.names import kind_of, shorten
from exactev.regression.columns import times
from exactev.regression.factors import Factor, read_factor, read_numeric
from exactev.regression.table import Table

_MOST_PRODUCTS = 100_000


@dataclass(frozen=True)
class Variables:
    """A response and its design. Every regression takes these in the place of a formula."""

    response: Cells | Numbers
    design: Design

    @property
    def numbers(self) -> Numbers:
        return read_numbers("the response", self.response, truths=True)

    @property
    def cells(self) -> Cells:
        if isinstance(self.response, Numbers):
            raise InvalidInput(
                f"the response is a column of labels, so it is named alone, not {self.numbers.cells.name}"
            )
        return self.response


def read_variables(
    formula: Any,
    table: Table,
    *,
    offset: Any = None,
    exposure: Any = None,
    taken: tuple[Any, ...] = (),
    has_intercept: bool = True,
) -> Variables:
    """`taken` are the other arguments that may name columns, which a dot in the formula then leaves out.

    Without `has_intercept` something such as a baseline hazard plays its part, so the terms are coded as with one.
    """
    if isinstance(formula, Variables):
        found = formula
    else:
        taken = tuple(each for each in (offset, exposure, *taken) if isinstance(each, str))
        parsed = _parsed(formula, [key for key in table.columns if key not in taken])
        sides: list[Any] = [getattr(parsed, side, None) for side in ("lhs", "rhs")]
        if not all(map(_is_plain, sides)) or len(sides[0]) != 1 or len(sides[0][0].factors) != 1:
            raise InvalidInput(f'a formula is one response, ~ and its terms, as in "y ~ x"; got {shorten(formula)!r}')
        (left,) = sides[0][0].factors
        response = table.cells(left.expr) if _is_name(left) else read_numeric(left.expr, table)
        found = Variables(response, _design(sides[1], table, has_intercept))
    offsets = None if offset is None else table.numbers("offset", offset)
    exposures = None if exposure is None else table.numbers("exposure", exposure).positive()
    return replace(found, design=replace(found.design, offset=offsets, exposure=exposures))


def read_design(terms: Any, table: Table, prefix: str) -> Design:
    """A second predictor, from the right side of a formula."""
    if isinstance(terms, Design):
        return terms.prefixed(prefix)
    parsed = _parsed(terms.strip().removeprefix("~") if isinstance(terms, str) else terms, [])
    if not _is_plain(parsed):
        raise InvalidInput(f'the formula for {prefix} has terms only, as in "x + z"; got {shorten(terms)!r}')
    return _design(parsed, table, True).prefixed(prefix)


def _parsed(formula: Any, columns: list[str]) -> Any:
    if not isinstance(formula, str):
        raise InvalidInput(f'a formula is text, such as "y ~ x + C(g)", not {kind_of(formula)}')
    with needing_extra("formula", "a regression from a formula"):
        from formulaic import Formula
        from formulaic.errors import FormulaicError
        from formulaic.parser import DefaultFormulaParser

    context = {"__formulaic_variables_available__": columns}
    try:
        _products_in(DefaultFormulaParser().get_ast(formula, context=context), len(columns))
        return Formula.from_spec(formula, context=context)
    except (FormulaicError, SyntaxError, ValueError, RecursionError) as error:
        reason = str(error).partition("\n")[0]
        raise InvalidInput(f"the formula {shorten(formula)!r} cannot be read: {reason}") from None


def _products_in(tree: Any, columns: int) -> int:
    """A bound on how many formulaic writes out, which it does before it drops repeats, and with no deadline."""
    if not hasattr(tree, "operator"):
        return 1
    symbol, sizes = tree.operator.symbol, [_products_in(each, columns) for each in tree.args]
    count = columns if symbol == "." else sum(sizes)
    if symbol in (":", "*"):
        count = prod(sizes) + count * (symbol == "*")
    elif symbol in ("**", "^") and (exponent := getattr(tree.args[1], "token", "")).isdecimal():
        count = max(sizes[0], 2) ** min(int(exponent), _MOST_PRODUCTS.bit_length())
    if count > _MOST_PRODUCTS:
        raise InvalidInput(f"it multiplies out into over {_MOST_PRODUCTS:,} terms; use fewer factors, or a lower power")
    return count


def _is_plain(side: Any) -> bool:
    return type(side).__name__ == "SimpleFormula"


def _is_name(factor: Any) -> bool:
    return bool(factor.eval_method.value == "lookup")


def _design(side: Any, table: Table, has_intercept: bool) -> Design:
    check_parameter_count(len(side))
    written = dict.fromkeys(factor for term in side for factor in term.factors if factor.expr != "1")
    factors = {f"f{place}": read_factor(each.expr, _is_name(each), table) for place, each in enumerate(written)}
    keys = dict(zip(written, factors, strict=True))
    terms = [":".join(keys[factor] for factor in term.factors if factor in keys) or "1" for term in side]
    labels, columns = [], []
    for parts in _codings(terms if has_intercept else ["1", *terms], factors):
        choices = [factors[key].columns(reduced).items() for key, reduced in reversed(parts)]
        for chosen in product(*choices) if parts else [(("Intercept", constant(INTERCEPT, 1)),)] * has_intercept:
            labels.append(":".join(label for label, _ in reversed(chosen)))
            columns.append(reduce(times, [column for _, column in chosen]))
            check_parameter_count(len(columns))
    return Design(dict(zip(coefficient_names(labels), columns, strict=True)))


def _codings(terms: list[str], factors: dict[str, Factor]) -> list[list[tuple[str, bool]]]:
    """Each product of factors, and whether each factor is reduced in it. formulaic sees only names of our making."""
    import pandas
    from formulaic import Formula

    labels = pandas.Categorical(["a", "b"])  # formulaic 1.2.0 and earlier take the strings of pandas 3 for numbers
    stand_ins = {key: labels if factor.is_categorical else [1.0, 2.0] for key, factor in factors.items()}
    matrix = Formula(list(dict.fromkeys(terms))).get_model_matrix(pandas.DataFrame(stand_ins, index=[0, 1]))
    scoped = [each for term in matrix.model_spec.structure for each in term.scoped_terms]
    return [[(part.factor.expr, part.reduced) for part in each.factors] for each in scoped]
