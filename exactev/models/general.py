"""Independent observations from any density."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from flint import fmpq

from exactev.errors import InvalidInput
from exactev.formula import stated
from exactev.formula.graph import ONE, Node, number
from exactev.models.cells import has_named_columns, named_columns
from exactev.models.continuous import supported
from exactev.models.model import Model, build, holds, ready
from exactev.models.numbers import read_numbers
from exactev.models.sample import Sample
from exactev.reading import Reading, canonical_name, read_formula, read_space
from exactev.reading.inputs import read_membership
from exactev.reading.names import is_sympy, listed
from exactev.reading.vocabulary import FUNCTIONS


@ready
def iid(
    density: Any,
    data: Any,
    space: Mapping[Any, Any],
    *,
    variable: Any = "x",
    support: Any = None,
    log: bool = False,
    counts: Any = None,
    **options: Any,
) -> Model:
    """Independent values from any density in x, or from a sympy.stats variable."""
    read = read_space(space)
    sets = dict(zip(read.names, read.conditions, strict=True))
    columns = by_name(named_columns("data", data) if has_named_columns(data) else {variable: data}, density)
    if not columns:
        raise InvalidInput("data has no columns; give at least one")
    refuse_clashes(columns, sets)
    only = next(iter(columns)) if len(columns) == 1 else canonical_name(variable)
    if is_sympy(density) and density.find(lambda part: type(part).__name__ == "RandomSymbol"):
        from exactev.models.random_variables import random_likelihood

        if support is not None or log or only not in columns:
            raise InvalidInput("a sympy.stats variable takes one column of data, and neither support= nor log=")
        keys, state, roots = [only], random_likelihood(density, only, read.names), None
    else:
        reading = read_formula(density, [*read.names, *columns])
        keys = [key for key in columns if key in reading.node.names]
        if not keys and (support is None or only not in columns):
            raise InvalidInput(f"the density does not mention {listed(columns)}; name its variable with variable=")
        if support is not None and len(keys) > 1:
            raise InvalidInput("support= is for one column of data; write the density as a Piecewise formula")
        keys = keys or [only]
        inside = None if support is None else read_membership(support, keys[0], read.names).node
        state = partial(_over_rows, reading, inside, log)
        root = Reading(stated.power(reading.node, number(fmpq(1, 2))), ())
        roots = None if log or _is_never_negative(reading.node) else partial(_over_rows, root, inside, False)
    sample = Sample.of(counts, **{key: read_numbers(key, columns[key]) for key in keys})

    def model_of(rows: Sample) -> Model:
        reading = state(rows)
        assumed = [each for each in reading.assumptions if each.name in sets]
        check_data_assumptions(reading, rows)
        model = build(reading.node, sets, options, assumptions=(*read.assumptions, *assumed))
        if roots is not None and rows.size > 1:
            # Two negative densities hide each other in the product, but neither has a square root.
            build(roots(rows).node, sets, options, assumptions=())
        return model

    build(ONE, sets, options, assumptions=read.assumptions)  # so that no row is blamed for the space or the options
    return _naming_the_row(model_of, sample)


def by_name(columns: Mapping[Any, Any], formula: Any) -> dict[str, Any]:
    """The columns that a formula can mention, by the names that it would use. A function that it calls is none."""
    usable = [key for key in columns if is_sympy(key) or (isinstance(key, str) and key.strip())]
    named = {canonical_name(key): columns[key] for key in usable}
    if len(named) < len(usable):
        raise InvalidInput("two columns of the data have the same name; rename one")
    text = formula if isinstance(formula, str) else ""
    return {key: each for key, each in named.items() if not (key in FUNCTIONS and re.search(rf"\b{key}\s*\(", text))}


def refuse_clashes(columns: Iterable[str], parameters: Iterable[str]) -> None:
    if clashes := sorted(set(columns) & set(parameters)):
        raise InvalidInput(f"{clashes[0]} names both a column of the data and a parameter; rename one")


def _is_never_negative(node: Node) -> bool:
    if node.op == "mul":
        return all(map(_is_never_negative, node.args))
    if node.op == "pow":
        return _is_never_negative(node.args[0])
    return node.op in ("exp", "abs", "pi") or (node.op == "number" and node.data > 0)


def _over_rows(density: Reading, inside: Node | None, is_log: bool, sample: Sample) -> Reading:
    node = stated.exp(sample.total(density.node)) if is_log else sample.product(density.node)
    return Reading(node if inside is None else supported(sample.throughout(inside), node), density.assumptions)


def check_data_assumptions(reading: Reading, sample: Sample) -> None:
    """sympy may have simplified the density with what its variable assumes."""
    for assumption in reading.assumptions:
        if assumption.name in sample.columns and not holds(sample.throughout(assumption.condition)):
            raise InvalidInput(f"the symbol {assumption.name} is declared {assumption.wording}")


def _naming_the_row(model_of: Callable[[Sample], Model], sample: Sample) -> Model:
    """If there is no model, bisect for the first row that spoils it."""
    seen = np.flatnonzero(sample.counts > 0)

    def fails(count: int) -> bool:
        try:
            model_of(sample.only(seen[: count + 1]))
        except InvalidInput:
            return True
        return False

    def try_alone(row: int) -> None:
        try:
            model_of(replace(sample.only([row]), counts=np.ones(1, np.int64)))
        except InvalidInput as error:
            raise blamed(row, error) from None

    def blamed(row: int, error: InvalidInput) -> InvalidInput:
        values = ", ".join(each.shown(row) for each in sample.columns.values())
        return next(iter(sample.columns.values())).cells.fault(row, f"with the value {values}, {error}")

    # With several parameters validity is a search, which is surest on one row. The extreme ones are the likeliest.
    extremes = [pick(each.numerators[seen]) for each in sample.columns.values() for pick in (np.argmin, np.argmax)]
    for row in dict.fromkeys(seen[extremes].tolist()):
        try_alone(row)
    try:
        return model_of(sample)
    except InvalidInput as error:
        row = seen[bisect_left(range(len(seen) - 1), True, key=fails)]
        try_alone(row)
        raise blamed(row, error) from None
