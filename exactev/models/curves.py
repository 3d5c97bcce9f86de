"""Nonlinear least squares."""

from collections.abc import Mapping
from typing import Any

from exactev.errors import InvalidInput
from exactev.formula import stated
from exactev.formula.graph import Node, name, number
from exactev.models.cells import has_named_columns, named_columns
from exactev.models.general import by_name, check_data_assumptions, refuse_clashes
from exactev.models.model import POSITIVE, Model, build, ready
from exactev.models.normals import normal_density
from exactev.models.numbers import read_numbers
from exactev.models.sample import Sample
from exactev.reading import read_formula, read_space
from exactev.reading.names import listed

_RESPONSE = " y"  # no formula can mention it


@ready
def curve(formula: Any, y: Any, predictors: Any, space: Mapping[Any, Any], **options: Any) -> Model:
    """Nonlinear least squares: y is a formula in the predictors, plus a normal error."""
    read = read_space(space)
    sets: dict[str, str | Node] = dict(zip(read.names, read.conditions, strict=True))
    given = named_columns("predictors", predictors) if has_named_columns(predictors) else {"x": predictors}
    columns = by_name(given, formula)
    refuse_clashes(columns, sets)
    reading = read_formula(formula, [*sets, *columns])
    if "sigma" in reading.node.names:
        raise InvalidInput("sigma is the standard deviation of the errors; give the one in the formula another name")
    if unused := [key for key in sets if key not in reading.node.names and key != "sigma"]:
        raise InvalidInput(f"the formula does not mention {listed(unused)}; correct it, or the space")
    response = read_numbers("y", y)
    used = {key: read_numbers(key, column) for key, column in columns.items() if key in reading.node.names}
    if not used:
        raise InvalidInput(f"the formula mentions none of the predictors, {listed(columns)}; name one as it does")
    sample = Sample.of(**{_RESPONSE: response}, **used)
    check_data_assumptions(reading, sample)
    residual = stated.subtract(name(_RESPONSE), reading.node)
    likelihood = normal_density(sample.size, sample.total(stated.power(residual, number(2))))
    assumptions = (*read.assumptions, *[each for each in reading.assumptions if each.name in sets])
    sets.setdefault("sigma", POSITIVE)
    return build(likelihood, sets, options, assumptions=assumptions, residual=sample.row_by_row(residual))
