"""A linear predictor: a column of data for each coefficient."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations_with_replacement
from typing import Any

import numpy as np

from exactev.errors import InvalidInput
from exactev.formula import stated
from exactev.formula.graph import ZERO, Node, name, number
from exactev.formula.rewrite import restate, substitute
from exactev.models.cells import Cells, as_cells, identifier, levels, named_columns
from exactev.models.model import FULL, REAL, Model, build, check_parameter_count, formula, opposed
from exactev.models.numbers import Numbers, constant, read_flags, read_numbers
from exactev.models.sample import Sample
from exactev.reading import canonical_name

INTERCEPT = "intercept"
_OFFSET, _EXPOSURE = "the offset", "the exposure"
_CATEGORICAL = re.compile(r"C\(\s*(`[^`]*`|\w+)[^:]*?\)(?=\[)")
_OPERATORS = re.compile(r"\b(?:np|numpy)\.|\bI(?=\()|(?<=\[)T\.")

_MOST_COMPLETED_SQUARES = 40  # with more, their coefficients run to hundreds of digits, so the form stays expanded


@dataclass(frozen=True)
class Design:
    """The sum of each coefficient times its column, plus the offset, plus the logarithm of the exposure."""

    columns: Mapping[str, Numbers]
    offset: Numbers | None = None
    exposure: Numbers | None = None
    role: str = "mean"  # what it predicts, in a model with several

    @classmethod
    def of(cls, predictors: Any) -> Design:
        """An intercept, and the predictors by their names."""
        pairs = [(INTERCEPT, constant(INTERCEPT, 1))]
        for key, data in named_columns("predictors", predictors).items():
            pairs += _coded(canonical_name(key), as_cells(canonical_name(key), data)).items()
        check_distinct(coefficient for coefficient, _ in pairs)
        return cls(dict(pairs))

    def prefixed(self, prefix: str) -> Design:
        return replace(self, columns={f"{prefix}_{key}": each for key, each in self.columns.items()}, role=prefix)

    @property
    def keyed(self) -> dict[str, Numbers]:
        """The columns for a `Sample`, by keys that are no parameter's name."""
        extras = {_OFFSET: self.offset, _EXPOSURE: self.exposure}
        columns = {column_key(coefficient): column for coefficient, column in self.columns.items()}
        return columns | {key: column for key, column in extras.items() if column is not None}

    @property
    def factors(self) -> dict[str, Node]:
        """What multiplies each of the keyed columns, but for the exposure."""
        factors = {column_key(coefficient): name(coefficient) for coefficient in self.columns}
        return factors if self.offset is None else factors | {_OFFSET: number(1)}

    @property
    def in_row(self) -> Node:
        """The predictor in one row, for `over_rows`. Its coefficients stand aside, as one may be named like a key."""
        terms = [stated.mul(name(column_key(each)), name(_stand_in(each))) for each in self.columns]
        terms += [] if self.offset is None else [name(_OFFSET)]
        return stated.add(*terms, *[] if self.exposure is None else [stated.log(name(_EXPOSURE))])

    def score(self, sample: Sample, response: str) -> Node:
        """The total of the response times the predictor."""
        terms = [stated.mul(number(sample.sum(response, key)), factor) for key, factor in self.factors.items()]
        if self.exposure is not None:
            terms.append(sample.total("y*log(t)", y=name(response), t=name(_EXPOSURE)))
        return stated.add(*terms)


def column_key(coefficient: str) -> str:
    return f"column of {coefficient}"


def _stand_in(coefficient: str) -> str:
    return f"coefficient {coefficient}"


def over_rows(sample: Sample, term: str, **values: Any) -> Node:
    """The total of a term in the sample's columns. A value may be a `Design`, or hold the `in_row` of one."""
    values = {key: value.in_row if isinstance(value, Design) else value for key, value in values.items()}
    return with_coefficients(sample.total(term, **values))


def with_coefficients(node: Node) -> Node:
    """With each coefficient in the place of what stood in for it."""
    start = _stand_in("")
    return substitute(node, {x: name(x.removeprefix(start)) for x in node.names if x.startswith(start)}, build=restate)


def residual_factors(design: Design, response: str) -> dict[str, Node]:
    return design.factors | {response: number(-1)}


def sum_of_squares(sample: Sample, factors: Mapping[str, Node]) -> Node:
    """The total of (sum of factor * column)^2."""
    products = {pair: sample.sum(*pair) for pair in combinations_with_replacement(factors, 2)}
    if len(factors) <= _MOST_COMPLETED_SQUARES:
        return completed_squares(products, factors)
    rows: dict[str, list[Node]] = {key: [] for key in factors}
    for (a, b), total in products.items():
        rows[a].append(stated.mul(number(total if a == b else 2 * total), factors[b]))
    return stated.add(*[stated.mul(factors[key], stated.add(*row)) for key, row in rows.items()])


def completed_squares(products: Mapping[tuple[str, str], Any], factors: Mapping[str, Node]) -> Node:
    """A positive semidefinite form in the factors, from its upper triangle, as one square for each by its LDL form."""
    keys, products, squares = list(factors), dict(products), []
    for place, key in enumerate(keys):
        if pivot := products[key, key]:  # else the whole row is 0
            line = [stated.mul(number(products[key, other] / pivot), factors[other]) for other in keys[place:]]
            squares.append(formula("d * line^2", d=pivot, line=stated.add(*line)))
            for a, b in combinations_with_replacement(keys[place + 1 :], 2):
                products[a, b] -= products[key, a] * products[key, b] / pivot
    return stated.add(*squares)


def regression_model(
    likelihood: Node,
    designs: Sequence[Design],
    options: Mapping[str, Any],
    *,
    others: Mapping[str, str] = {},
    cuts: Iterable[Node] = (),
    kind: str = FULL,
    tested: int = 1,
) -> Model:
    """The coefficients come first, then the `others`. "no effect" is about the first `tested` designs."""
    coefficients = [coefficient for design in designs for coefficient in design.columns]
    check_distinct([*coefficients, *others])
    slopes = [key for design in designs[:tested] for key, column in design.columns.items() if not _is_ones(column)]
    flat = stated.all_of(*[stated.equal(name(slope), ZERO) for slope in slopes])
    space = dict.fromkeys(coefficients, REAL) | dict(others)
    named, harmless = opposed("no effect", "some effect", flat), [x for x in others if others[x] != REAL]
    model = build(likelihood, space, options, kind=kind, cuts=cuts, named=named, harmless=harmless)
    model.design = {design.role: design.columns for design in designs}
    return model


def _is_ones(column: Numbers) -> bool:
    return column.cells.name == INTERCEPT


def check_distinct(parameters: Iterable[str]) -> None:
    seen = set()
    for parameter in parameters:
        if parameter in seen:
            raise InvalidInput(f"two parameters would be named {parameter}; rename the predictor")
        seen.add(parameter)


def coefficient_names(labels: Iterable[Any]) -> list[str]:
    """For columns as formulas label them, names that can be typed: C(g)[T.b]:np.log(x) is g_b_log_x."""
    names: dict[str, None] = {}
    for label in map(str, labels):
        if label in ("const", "Intercept"):
            stem = INTERCEPT
        elif label.isidentifier():
            stem = canonical_name(label)
        else:
            stem = identifier(_OPERATORS.sub("", _CATEGORICAL.sub(r"\1", label)))
            stem = stem if stem.isidentifier() else f"x{stem}"
        choices = (stem if count == 1 else f"{stem}_{count}" for count in range(1, len(names) + 2))
        names[next(choice for choice in choices if choice not in names)] = None
    return list(names)


def _coded(label: str, cells: Cells) -> dict[str, Numbers]:
    """A column of words is an indicator for each label but the first; yes and no are 1 and 0."""
    if not cells.are_words():
        return {label: read_numbers(label, cells)}
    if cells.are_flags():
        return {label: read_flags(label, cells)}
    groups = levels(cells)
    check_parameter_count(len(groups))
    if len(groups) < 2:
        raise InvalidInput(f"{cells.name} has one label only, so it predicts nothing; leave it out")
    indicators = {}
    for level, rows in list(groups.items())[1:]:
        indicators[f"{label}_{level}"] = indicator = Numbers(cells, np.zeros(len(cells), np.int64))
        indicator.numerators[rows] = 1
    return indicators


def as_floats(numbers: Numbers) -> Any:
    try:
        return (numbers.numerators.astype(object) / numbers.denominator).astype(float)
    except OverflowError:
        raise InvalidInput(f"the values of {numbers.cells.name} are too large for doubles; rescale them") from None
