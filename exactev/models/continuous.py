"""Models for measurements that are not normal."""

from collections.abc import Mapping
from typing import Any

from exactev.formula import stated
from exactev.formula.graph import TRUE, ZERO, Node, name, number
from exactev.models.model import POSITIVE, REAL, Model, build, formula, ready
from exactev.models.numbers import Numbers, read_numbers
from exactev.models.sample import Sample
from exactev.models.sufficient import joint_density
from exactev.reading import read_number


def supported(condition: Node, density: Node) -> Node:
    return stated.piecewise((condition, density), (TRUE, ZERO))


def require_within(x: Numbers, options: Mapping[str, Any], key: str, side: int, exempt: Any = False) -> None:
    """Name a value below (side -1) or above (side 1) an end of the support that is held fixed."""
    if options.get(key) is not None and (end := read_number(options[key])).op == "number":
        holds = x.at_most(end.data) if side > 0 else x.at_least(end.data)
        x.require(holds | exempt, f"it lies {'above' if side > 0 else 'below'} {key} = {options[key]}")


@ready
def uniform(x: Any, *, counts: Any = None, **options: Any) -> Model:
    """Values spread evenly from lower to upper."""
    sample = Sample.of(counts, x=read_numbers("x", x))
    require_within(sample["x"], options, "lower", -1)
    require_within(sample["x"], options, "upper", 1)
    least, most = map(number, sample.extremes("x"))
    lower, upper = name("lower"), name("upper")
    covers = stated.all_of(stated.at_most(lower, least), stated.at_most(most, upper))
    likelihood = supported(covers, formula("(upper - lower)^(-n)", n=sample.size))
    return build(likelihood, {"lower": REAL, "upper": REAL}, options, cuts=[stated.less(lower, upper)])


def _location_and_scale(family: str, x: Any, counts: Any, options: Mapping[str, Any]) -> Model:
    sample = Sample.of(counts, x=read_numbers("x", x))
    return build(joint_density(family, sample, loc="loc", scale="scale"), {"loc": REAL, "scale": POSITIVE}, options)


@ready
def laplace(x: Any, *, counts: Any = None, **options: Any) -> Model:
    """The double exponential."""
    return _location_and_scale("laplace", x, counts, options)


@ready
def cauchy(x: Any, *, counts: Any = None, **options: Any) -> Model:
    """The Cauchy distribution."""
    return _location_and_scale("cauchy", x, counts, options)


@ready
def beta(x: Any, *, counts: Any = None, **options: Any) -> Model:
    """Proportions strictly between 0 and 1."""
    shares = read_numbers("x", x)
    shares.require(~shares.at_most(0) & ~shares.at_least(1), "it must lie strictly between 0 and 1")
    likelihood = joint_density("beta", Sample.of(counts, x=shares))
    return build(likelihood, {"a": POSITIVE, "b": POSITIVE}, options)
