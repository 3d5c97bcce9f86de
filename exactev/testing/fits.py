"""What other libraries return, as plain claims. Their objects are known by their attributes, and never imported."""

import inspect
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from exactev.errors import InvalidInput
from exactev.evidence import Hypothesis, Likelihood
from exactev.formula import stated
from exactev.formula.graph import name
from exactev.models.design import coefficient_names
from exactev.reading import canonical_name
from exactev.reading.names import kind_of, listed
from exactev.testing.pairing import coding_between, paired, recoded, without_held
from exactev.testing.scipy_conventions import as_point, fitted_parameters, frozen_parameters, whole_parameters


def _is_minuit(claimed: Any) -> bool:
    return hasattr(claimed, "migrad")


def claimed_point(claimed: Any, f: Likelihood, distribution: Any = None) -> dict[str, Any]:
    """A number for each of the likelihood's parameters, in their order."""
    point = without_held(_named(claimed, f, distribution), f)
    if set(point) != set(f.names):
        raise InvalidInput(f"the claim gives {listed(point) or 'nothing'}, but the parameters are {listed(f.names)}")
    return {key: point[key] for key in f.names}


def searched_region(f: Likelihood, claimed: Any, hypothesis: Any = None, given: Any = None) -> Hypothesis:
    """Where the claim is a maximum. `scipy.stats.fit` keeps some parameters whole, though the likelihood need not."""
    region = f.hypothesis(hypothesis) & f.hypothesis(given)
    whole = [x for x in whole_parameters(claimed) if x in f.names] if hasattr(claimed, "nllf") else []
    return region & Hypothesis(stated.all_of(*[stated.whole(name(x)) for x in whole]), f.frame) if whole else region


def _named(claimed: Any, f: Likelihood, distribution: Any) -> dict[str, Any]:
    names = f.names
    if hasattr(claimed, "dist") and hasattr(claimed, "kwds"):
        return as_point(claimed.dist.name, frozen_parameters(claimed), f)
    if hasattr(claimed, "nllf"):  # of scipy.stats.fit
        distribution = claimed.pxf.__self__
    if distribution is not None:
        return as_point(distribution.name, fitted_parameters(distribution, claimed), f)
    if _is_minuit(claimed):
        return _minuit_point(claimed, f)
    if hasattr(claimed, "model") and hasattr(claimed, "params"):
        return _statsmodels_point(claimed, f)
    if hasattr(claimed, "x") and hasattr(claimed, "fun"):  # of scipy.optimize
        return _in_order(claimed.x, names)
    if hasattr(claimed, "_fields") and set(claimed._fields) == set(names):
        return dict(claimed._asdict())
    if hasattr(claimed, "items") and not all(isinstance(key, int) for key, _ in claimed.items()):
        point = {canonical_name(key): value for key, value in claimed.items()}
        respelt = dict(zip(coefficient_names(point), point.values(), strict=True))
        return respelt if set(respelt) == set(names) != set(point) else point
    return _in_order(claimed, names)


def _in_order(claimed: Any, names: Sequence[str]) -> dict[str, Any]:
    numbers = list(claimed) if isinstance(claimed, list | tuple) or np.ndim(claimed) else [claimed]
    if tuple(names) == ("shape", "scale") and len(numbers) == 3 and numbers[1] == 0:
        del numbers[1]  # scipy's (shape, loc, scale)
    if len(numbers) != len(names):
        raise InvalidInput(
            f"the claim has {len(numbers)} numbers, but the parameters are {listed(names)}; give {{name: number}}, "
            "or for a fit tuple of scipy name its distribution, as in distribution=scipy.stats.gamma"
        )
    return dict(zip(names, numbers, strict=True))


def _minuit_point(fit: Any, f: Likelihood) -> dict[str, Any]:
    values = fit.values.to_dict()
    point = {key: value for key, value in without_held(values, f).items() if key in f.names or not fit.fixed[key]}
    return paired(point, f, lambda moved: -fit.fcn(list((values | moved).values())) / (2 * fit.errordef))


def _statsmodels_point(result: Any, f: Likelihood) -> dict[str, Any]:
    model = result.model
    labels = coefficient_names(model.exog_names)
    point = dict(zip(labels, np.asarray(result.params), strict=True))
    ours = getattr(f, "design", {}).get("mean", {})
    if (coding := coding_between(dict(zip(labels, model.exog.T, strict=False)), ours)) is not None:
        point = recoded(point, coding)
    if hasattr(result, "ssr") and len(f.names) == len(without_held(point, f)) + 1:
        point["sigma"] = math.sqrt(result.ssr / result.nobs)  # the MLE; `scale` divides by the degrees of freedom

    def height(moved: dict[str, float]) -> float:
        scale = [moved["sigma"] ** 2] if "sigma" in moved.keys() - labels else [result.scale]
        scale = scale if "scale" in inspect.signature(model.loglike).parameters else []
        return model.loglike(np.array([(point | moved)[key] for key in labels]), *scale)

    return point if coding is not None else paired(without_held(point, f), f, height)


def claimed_log_likelihood(claimed: Any) -> Any:
    if _is_minuit(claimed):
        if claimed.fval is None:
            raise InvalidInput("the Minuit has no minimum yet; call migrad() first")
        return -claimed.fval / (2 * claimed.errordef)  # errordef is 1/2 for -log f, and 1 for -2 log f
    return -claimed.nllf() if hasattr(claimed, "nllf") else getattr(claimed, "llf", claimed)


def claimed_pieces(claimed: Any, quantity: str) -> list[tuple[Any, Any]]:
    if _is_minuit(claimed):
        if quantity not in claimed.merrors:
            raise InvalidInput(f"the Minuit has no interval for {quantity}; call minos({quantity!r}) first")
        best, errors = claimed.values[quantity], claimed.merrors[quantity]
        return [(best + errors.lower, best + errors.upper)]
    ends = np.asarray(claimed, dtype=None if hasattr(claimed, "dtype") else object)
    if ends.shape not in ((0,), (2,), (*ends.shape[:1], 2)) or any(isinstance(end, list | tuple) for end in ends.flat):
        raise InvalidInput(f"a claimed set is a list of pairs, such as [(0.29, 0.76)], and {kind_of(claimed)} was not")
    return [(lower, upper) for lower, upper in ends.reshape(-1, 2)]
