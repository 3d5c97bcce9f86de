"""The likelihood that a fit of scipy.stats maximised, so that a fit is checked in one call."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from exactev import distributions, models
from exactev.budget import DEFAULT_TIMEOUT, answering
from exactev.distributions.record import Family
from exactev.errors import InvalidInput, Undecided
from exactev.models.families import usually_held
from exactev.models.numbers import read_flags, read_numbers
from exactev.models.sample import Sample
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

_LIFETIMES = ("exponential", "gamma", "weibull", "pareto", "lognormal")


class _Spike(NamedTuple):
    """With shape and loc both free, a spike where loc meets the least datum. On a slice it is quickly proved."""

    slice: str
    needs_scale: bool = False  # whether it rises only as the scale shrinks
    remedy: str = "floc"


_SPIKES = {
    "lognorm": _Spike("loc = {least} - exp(-s)"),
    "t": _Spike("loc = {least} and df = 1/(2*{count})", needs_scale=True, remedy="fdf"),
}


def scipy_likelihood(
    distribution: Any, data: Any, *, censored: Any = None, timeout: float | None = DEFAULT_TIMEOUT, **held: Any
) -> models.Model:
    """What `distribution.fit(data, **held)` maximises. `held` is floc=, fscale=, f0=, fa= and so on."""
    fixed, name = _fixed(distribution, held), distribution.name
    kinds, family = _by_kind(data, censored), FAMILIES.get(name)
    if family is None or not hasattr(distribution, "pdf") or not _has_ready_model(name, fixed, kinds):
        free = {"loc": None} if held.get("floc", 0) is None else {}
        return models.distribution(name, **kinds, timeout=timeout, **free, **fixed)
    standard = {key: fixed.pop(key) for key in family.standard}
    shift, options = _fraction(standard.get("loc", 0)), in_model_terms(name, fixed)
    if hasattr(data, "num_censored"):
        data = np.concatenate(list(kinds.values()))
        censored = np.arange(len(data)) >= len(kinds.get("x", ()))
    options |= {"censored": censored} if "right" in kinds else {}
    values = [_fraction(value) - shift for value in data] if shift else data
    return models.MODELS[family.model](values, timeout=timeout, **options)


def _has_ready_model(name: str, fixed: Mapping[str, Any], kinds: Mapping[str, Any]) -> bool:
    """Then the likelihood has that model's names for its parameters."""
    family = FAMILIES[name]
    if "scale" in fixed and (name == "uniform" or fixed["scale"] != family.standard.get("scale", fixed["scale"])):
        return False
    allowed = {"x", "right"} if family.model in _LIFETIMES else {"x"}
    return family.standard.keys() <= fixed.keys() and kinds.keys() <= allowed


def _by_kind(data: Any, censored: Any) -> dict[str, Any]:
    """The data as `models.distribution` takes them. A CensoredData shows its parts only by private names."""
    if hasattr(data, "num_censored"):
        if censored is not None:
            raise InvalidInput("a CensoredData says which values are censored; leave out censored=")
        kinds = {"x": data._uncensored, "left": data._left, "right": data._right, "interval": data._interval}
    elif censored is not None:
        rows = Sample.of(x=read_numbers("x", data), flag=read_flags("censored", censored))
        is_censored, values = rows["flag"].numerators > 0, np.array([rows["x"][i] for i in range(len(rows.counts))])
        kinds = {"x": values[~is_censored], "right": values[is_censored]}
    else:
        return {"x": data}
    return {kind: values for kind, values in kinds.items() if len(values)}


def _spike(record: Family, held: Mapping[str, Any], data: Sequence[Fraction]) -> tuple[str, str] | None:
    """A slice of the space on which the likelihood may be unbounded, and the keyword that prevents it."""
    if record.discrete or "loc" in held or not data:
        return None
    if spike := _SPIKES.get(record.name):
        where = spike.slice.format(least=min(data), count=len(data))
        is_whole = held or spike.needs_scale
        return (where if is_whole else f"{where} and scale = 1", spike.remedy) if held.keys() <= {"scale"} else None
    shapes = {key: held.get(key, Fraction(1, 4)) for key in record.shapes.split()}
    with suppress(InvalidInput):  # these shapes may be out of range
        member = distributions.named(record.name)(**shapes)
        if any(is_infinite(member.pdf(end)) for end in (*member.support(), 0)):
            values = {**shapes, "scale": 1 + 4 * (max(data) - min(data))}
            return " and ".join(f"{key} = {each}" for key, each in values.items() if key not in held) or "True", "floc"
    return None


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
    record = distributions.record_of(distribution.name)
    usual = {key: value for key, value in usually_held(record).items() if key not in f.names}
    for key, value in (usual | held).items():
        if float(claimed[key]) != float(value):
            raise InvalidInput(f"{key} is held at {value}, but the fit has {claimed[key]}; repeat the fit's keywords")
    if not set(f.names) <= claimed.keys() or (distribution.name == "pareto" and "shape" in (*f.names, *f.held)):
        claimed = in_model_terms(distribution.name, claimed)
    point, region = {key: claimed[key] for key in f.names}, searched_region(f, fit)
    seen = [] if "loc" in held else list(map(_fraction, _by_kind(data, options.get("censored")).get("x", ())))
    if spike := _spike(record, held, seen):
        with suppress(Undecided), answering(f.timeout / 4):
            if is_infinite((top := f.supremum(region & f.hypothesis(spike[0]))).value):
                search = Search(f, region)
                verdict = no_mle(top, search, read_point(search, point, Tolerance(rtol, atol), max_loss))
                return replace(verdict, message=f"{verdict.message}; give {spike[1]}= to the fit, and repeat it here")
    return check_mle(f, point, region, rtol=rtol, atol=atol, max_loss=max_loss)
