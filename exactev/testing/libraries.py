"""The likelihood that a fit of scipy.stats maximised, so that a fit is checked in one call."""

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple

from exactev import models
from exactev.budget import DEFAULT_TIMEOUT
from exactev.errors import InvalidInput
from exactev.evidence import Likelihood
from exactev.reading import read_rational
from exactev.reading.names import listed
from exactev.testing.closeness import DEFAULT_RTOL, Tolerance, is_infinite
from exactev.testing.fits import searched_region
from exactev.testing.mle import check_mle, no_mle, read_point
from exactev.testing.scipy_conventions import (
    FAMILIES,
    fitted_parameters,
    frozen_parameters,
    in_model_terms,
    parameter_names,
)
from exactev.testing.searching import Search
from exactev.testing.verdicts import Verdict, judging

# Log-densities at z = (x - loc)/scale, for fits that no ready model states; and whether the support is z >= 0.
_STANDARD_FORMS = {
    "expon": ("-z", True),
    "gamma": ("(a - 1)*log(z) - z - loggamma(a)", True),
    "weibull_min": ("log(c) + (c - 1)*log(z) - z^c", True),
    "lognorm": ("-log(s) - log(z) - log(z)^2/(2*s^2) - log(2*pi)/2", True),
    "rayleigh": ("log(z) - z^2/2", True),
    "halfnorm": ("log(2/pi)/2 - z^2/2", True),
    "logistic": ("-z - 2*log(1 + exp(-z))", False),
    "gumbel_r": ("-z - exp(-z)", False),
    "gumbel_l": ("z - exp(z)", False),
    "t": ("loggamma((df + 1)/2) - loggamma(df/2) - log(df*pi)/2 - (df + 1)/2*log(1 + z^2/df)", False),
}


class _Spike(NamedTuple):
    """With shape and loc both free, a spike where loc meets the least datum. On a slice it is quickly proved."""

    slice: str
    needs_scale: bool = False  # whether it rises only as the scale shrinks
    remedy: str = "floc"


_SPIKES = {
    "gamma": _Spike("a = 1/2"),
    "weibull_min": _Spike("c = 1/2"),
    "lognorm": _Spike("loc = {least} - exp(-s)"),
    "t": _Spike("loc = {least} and df = 1/(2*{count})", needs_scale=True, remedy="fdf"),
}


def scipy_likelihood(
    distribution: Any, data: Any, *, censored: Any = None, timeout: float | None = DEFAULT_TIMEOUT, **held: Any
) -> Likelihood:
    """What `distribution.fit(data, **held)` maximises. `held` is floc=, fscale=, f0=, fa= and so on."""
    fixed, name = _fixed(distribution, held), distribution.name
    options = {"timeout": timeout} | ({} if censored is None else {"censored": censored})
    family, is_continuous = FAMILIES.get(name), hasattr(distribution, "pdf")
    is_width_held = name == "uniform" and "scale" in fixed
    if family and is_continuous and family.standard.keys() <= fixed.keys() and not is_width_held:
        standard = {key: fixed.pop(key) for key in family.standard}
        if standard.get("scale", 1) != 1:
            raise InvalidInput(f"{name} is checked only with fscale=1; divide the data by the scale")
        shift = _fraction(standard.get("loc", 0))
        values = [_fraction(value) - shift for value in data] if shift else data
        return models.MODELS[family.model](values, **options, **in_model_terms(name, fixed))
    if name not in _STANDARD_FORMS or censored is not None:
        lacking = [f"f{key}" for key in family.standard if key not in fixed] if family else []
        remedy = f"give {' and '.join(lacking)} to the fit and here, or " * (bool(lacking) and is_continuous)
        raise InvalidInput(
            f"there is no ready likelihood for this fit of {name}; {remedy}state the likelihood with "
            "exactev.models and pass the fit to assert_mle with distribution="
        )
    density, is_one_sided = _STANDARD_FORMS[name]
    space = dict.fromkeys(parameter_names(distribution), "(0, oo)")
    space["loc"] = f"(-oo, {min(map(_fraction, data))}]" if is_one_sided else "reals"
    log_density = f"{density.replace('z', '((x - loc)/scale)')} - log(scale)"
    return models.iid(log_density, data, space, log=True, **options, **fixed)


def _fraction(number: Any) -> Fraction:
    exact = read_rational(number)
    return Fraction(int(exact.p), int(exact.q))


def _fixed(distribution: Any, held: Mapping[str, Any]) -> dict[str, Any]:
    names = parameter_names(distribution)
    keywords = {f"f{name}": name for name in names}
    for place, shape in enumerate(names[: names.index("loc")]):
        keywords |= {f"f{place}": shape, f"fix_{shape}": shape}
    for keyword in held.keys() - keywords.keys():
        raise InvalidInput(f"{distribution.name} holds nothing fixed by {keyword}=; use {listed(keywords)}")
    return {keywords[keyword]: value for keyword, value in held.items() if value is not None}


@judging
def check_scipy_fit(
    distribution: Any,
    data: Any,
    fit: Any,
    *,
    rtol: Any = DEFAULT_RTOL,
    atol: Any = None,
    max_loss: Any = None,
    **options: Any,
) -> Verdict:
    """Check `fit = distribution.fit(data, ...)`. Repeat what it held fixed (floc=0); see `scipy_likelihood`."""
    f = scipy_likelihood(distribution, data, **options)
    claimed = frozen_parameters(fit) if hasattr(fit, "kwds") else fitted_parameters(distribution, fit)
    held = _fixed(distribution, {key: value for key, value in options.items() if key not in ("censored", "timeout")})
    for key, value in held.items():
        if float(claimed[key]) != float(value):
            raise InvalidInput(f"{key} is held at {value}, but the fit has {claimed[key]}; repeat the fit's keywords")
    if not set(f.names) <= claimed.keys() or distribution.name == "pareto":
        claimed = in_model_terms(distribution.name, claimed)
    point, region = {key: claimed[key] for key in f.names}, searched_region(f, fit)
    if (spike := _SPIKES.get(distribution.name)) and held.keys() <= {"scale"}:
        where = spike.slice.format(least=min(map(_fraction, data)), count=len(data))
        top = f.supremum(where if held or spike.needs_scale else f"{where} and scale = 1")
        if is_infinite(top.value):
            search = Search(f, region)
            verdict = no_mle(top, search, read_point(search, point, Tolerance(rtol, atol), max_loss))
            return replace(verdict, message=f"{verdict.message}; give {spike.remedy}= to the fit, and repeat it here")
    return check_mle(f, point, region, rtol=rtol, atol=atol, max_loss=max_loss)
