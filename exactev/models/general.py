"""Independent observations from any density."""

from bisect import bisect_left
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from exactev.errors import InvalidInput
from exactev.formula import stated
from exactev.formula.graph import ONE
from exactev.models.cells import named_columns
from exactev.models.continuous import supported
from exactev.models.model import Model, build, holds, ready
from exactev.models.numbers import read_numbers
from exactev.models.sample import Sample
from exactev.reading import Reading, canonical_name, read_formula, read_space
from exactev.reading.inputs import read_membership
from exactev.reading.names import is_sympy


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
    several = hasattr(data, "items") and getattr(data, "ndim", 2) == 2
    columns = named_columns("data", data) if several else {variable: data}
    numbers = {canonical_name(key): read_numbers(canonical_name(key), each) for key, each in columns.items()}
    if not numbers:
        raise InvalidInput("data has no columns; give at least one")
    if clashes := sorted(set(numbers) & set(sets)):
        raise InvalidInput(f"{clashes[0]} names both the data and a parameter; rename one, as with variable='y'")
    sample = Sample.of(counts, **numbers)
    if is_sympy(density) and density.find(lambda part: type(part).__name__ == "RandomSymbol"):
        from exactev.models.random_variables import random_likelihood

        if support is not None or log or len(numbers) > 1:
            raise InvalidInput("a sympy.stats variable takes one column of data, and neither support= nor log=")
        state = random_likelihood(density, next(iter(numbers)), read.names)
    else:
        state = _formula_likelihood(density, support, log, list(numbers), read.names)

    def model_of(rows: Sample) -> Model:
        reading = state(rows)
        assumed = [each for each in reading.assumptions if each.name in sets]
        _check_data_assumptions(reading, rows)
        return build(reading.node, sets, options, assumptions=(*read.assumptions, *assumed))

    build(ONE, sets, options, assumptions=read.assumptions)  # so that no row is blamed for the space or the options
    return _naming_the_row(model_of, sample)


def _formula_likelihood(
    density: Any, support: Any, is_log: bool, keys: list[str], names: tuple[str, ...]
) -> Callable[[Sample], Reading]:
    reading = read_formula(density, [*names, *keys])
    if support is None and reading.node.names.isdisjoint(keys):
        raise InvalidInput(f"the density does not mention {' or '.join(keys)}; name its variable with variable=")
    if support is not None and len(keys) > 1:
        raise InvalidInput("support= is for one column of data; write the density as a Piecewise formula")
    inside = None if support is None else read_membership(support, keys[0], names).node

    def state(sample: Sample) -> Reading:
        node = stated.exp(sample.total(reading.node)) if is_log else sample.product(reading.node)
        return Reading(node if inside is None else supported(sample.throughout(inside), node), reading.assumptions)

    return state


def _check_data_assumptions(reading: Reading, sample: Sample) -> None:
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

    try:
        # Two negative densities would hide each other in the product, so the extreme rows are tried alone.
        for column in sample.columns.values():
            for row in seen[[column.numerators[seen].argmin(), column.numerators[seen].argmax()]]:
                model_of(sample.only([row]))
        row = None
        return model_of(sample)
    except InvalidInput as error:
        row = seen[bisect_left(range(len(seen) - 1), True, key=fails)] if row is None else row
        values = ", ".join(each.shown(row) for each in sample.columns.values())
        raise column.cells.fault(row, f"with the value {values}, {error}") from None
