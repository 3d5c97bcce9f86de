"""scipy.stats's parameters, and what they are in the ready models. Nothing here imports scipy."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from exactev.errors import InvalidInput
from exactev.evidence import Likelihood
from exactev.reading import read_rational
from exactev.testing.closeness import Claim, combined, is_infinite, read_claim


class Family(NamedTuple):
    """`renamed` gives the model's name for scipy's. `standard` holds the values of those that the model lacks."""

    model: str
    renamed: Mapping[str, str] = {}
    standard: Mapping[str, int] = {"loc": 0}


FAMILIES = {
    "norm": Family("normal", {"loc": "mu", "scale": "sigma"}, {}),
    "cauchy": Family("cauchy", {}, {}),
    "laplace": Family("laplace", {}, {}),
    "uniform": Family("uniform", {"loc": "lower", "scale": "upper"}, {}),
    "expon": Family("exponential"),
    "gamma": Family("gamma", {"a": "shape"}),
    "weibull_min": Family("weibull", {"c": "shape"}),
    "pareto": Family("pareto", {"b": "shape"}),
    "lognorm": Family("lognormal", {"s": "sigma", "scale": "mu"}),
    "beta": Family("beta", {}, {"loc": 0, "scale": 1}),
    "binom": Family("binomial"),
    "bernoulli": Family("binomial"),
    "geom": Family("geometric"),
    "nbinom": Family("negative_binomial", {"n": "r"}),
    "poisson": Family("poisson", {"mu": "rate"}),
}


def parameter_names(distribution: Any) -> list[str]:
    """In the order of a fit tuple: the shapes, loc, and scale unless it is discrete."""
    if not hasattr(distribution, "shapes"):
        raise InvalidInput("the distribution must be one of scipy.stats, not frozen, such as scipy.stats.gamma")
    shapes = (distribution.shapes or "").replace(",", " ").split()
    return [*shapes, "loc"] if hasattr(distribution, "pmf") else [*shapes, "loc", "scale"]


def fitted_parameters(distribution: Any, fit: Any) -> dict[str, Any]:
    """From the tuple that `distribution.fit` gives, or from a result of `scipy.stats.fit`."""
    names, fit = parameter_names(distribution), getattr(fit, "params", fit)
    if len(fit) != len(names):
        raise InvalidInput(f"a fit of {distribution.name} is ({', '.join(names)}), but {len(fit)} numbers were given")
    return dict(zip(names, fit, strict=True))


def is_frozen(claimed: Any) -> bool:
    return hasattr(claimed, "dist") and hasattr(claimed, "kwds")


def frozen_parameters(frozen: Any) -> dict[str, Any]:
    given = dict(zip(parameter_names(frozen.dist), frozen.args, strict=False)) | frozen.kwds
    return {key: given.get(key, int(key == "scale")) for key in parameter_names(frozen.dist)}


def in_model_terms(name: str, parameters: Mapping[str, Any]) -> dict[str, Any]:
    """Some or all of a distribution's parameters, as its model has them."""
    values = dict(parameters)
    if name in ("lognorm", "uniform", "pareto") and "scale" in values:
        scale, start = read_claim(values["scale"]), read_claim(values.get("loc", 0))
        if scale is None or start is None or is_infinite(scale) or is_infinite(start) or scale <= 0:
            values["scale"] = float("nan")
        elif name == "uniform":
            values["scale"] = combined((1, start), (1, scale))
        elif name == "lognorm":  # a relative error in the scale is an absolute one in its logarithm
            values["scale"] = Claim(scale.log(), magnitude=1)
        elif start != 0:  # the scale is the least datum less loc
            values["scale"] = Claim(scale, magnitude=abs(start) + scale)
    return {FAMILIES[name].renamed.get(key, key): value for key, value in values.items()}


def as_point(name: str, parameters: Mapping[str, Any], f: Likelihood) -> dict[str, Any]:
    """The parameters that a likelihood has or holds fixed, by scipy's names or by the model's."""
    names, held = f.names, getattr(f, "held", {})
    choices = [parameters, in_model_terms(name, parameters)] if name in FAMILIES else [parameters]
    named = next((choice for choice in choices if {*names, *held} <= set(choice)), None)
    named = named or next((choice for choice in choices if set(names) <= set(choice)), None)
    if named is None:
        known = " or ".join(dict.fromkeys(f"({', '.join(choice)})" for choice in choices))
        raise InvalidInput(f"{name} has the parameters {known}, but the likelihood has ({', '.join(names)})")
    for key, usual in FAMILIES[name].standard.items() if name in FAMILIES else ():
        if key not in (*names, *held) and parameters[key] != usual:
            raise InvalidInput(
                f"this fit of {name} has {key} = {parameters[key]}, and the likelihood has no {key}; "
                f"fit with f{key}={usual}, or use assert_scipy_fit, which follows what was held fixed"
            )
    if name in ("binom", "bernoulli") and "n" not in (*names, *held):
        _check_trials(parameters.get("n", 1), f)
    return {key: value for key, value in named.items() if key in names or key in held}


def _check_trials(trials: Any, f: Likelihood) -> None:
    """The binomial model has them among its data."""
    for column in f.frame.data.columns if f.frame.data else ():
        if column.name == "n" and not column.least == column.greatest == read_rational(trials):
            raise InvalidInput(
                f"the fit has {trials} trials and the likelihood has {column}, so it is of another model"
            )


def whole_parameters(fit: Any) -> list[str]:
    """Those that `scipy.stats.fit` kept whole, by scipy's names and by the model's."""
    distribution = fit.pxf.__self__
    whole = [parameter.name for parameter in distribution._param_info() if parameter.integrality]
    renamed = FAMILIES[distribution.name].renamed if distribution.name in FAMILIES else {}
    return [*whole, *[renamed[key] for key in whole if key in renamed]]
