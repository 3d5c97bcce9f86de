"""Independent observations from any density."""

from collections.abc import Mapping
from typing import Any

from exactev.formula import stated
from exactev.models.model import Model, build
from exactev.models.numbers import read_numbers
from exactev.models.sample import Sample
from exactev.reading import canonical_name, read_formula, read_space


def iid(
    density: Any,
    data: Any,
    space: Mapping[Any, Any],
    *,
    variable: Any = "x",
    counts: Any = None,
    log: bool = False,
    **options: Any,
) -> Model:
    """Independent values from any density in x, or from a sympy.stats variable."""
    read = read_space(space)
    key = canonical_name(variable)
    reading = read_formula(density, [*read.names, key])
    sample = Sample.of(counts, **{key: read_numbers("data", data)})
    likelihood = stated.exp(sample.total(reading.node)) if log else sample.product(reading.node)
    return build(likelihood, dict(zip(read.names, read.conditions, strict=True)), options, assumptions=())
