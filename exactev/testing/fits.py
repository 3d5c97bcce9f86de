"""What other libraries return, as plain claims. Their objects are known by their attributes, and never imported."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from exactev.errors import InvalidInput
from exactev.reading import canonical_name
from exactev.reading.names import kind_of, listed
from exactev.testing.scipy_conventions import as_point, fitted_parameters, frozen_parameters


def _is_minuit(claimed: Any) -> bool:
    return hasattr(claimed, "migrad")


def claimed_point(claimed: Any, names: Sequence[str], distribution: Any = None) -> dict[str, Any]:
    """A number for each of the names, in their order."""
    point = _named(claimed, names, distribution)
    if set(point) != set(names):
        raise InvalidInput(f"the claim gives {listed(point) or 'nothing'}, but the parameters are {listed(names)}")
    return {key: point[key] for key in names}


def _named(claimed: Any, names: Sequence[str], distribution: Any) -> dict[str, Any]:
    if hasattr(claimed, "dist") and hasattr(claimed, "kwds"):
        return as_point(claimed.dist.name, frozen_parameters(claimed), names)
    if hasattr(claimed, "nllf"):  # of scipy.stats.fit
        distribution = claimed.pxf.__self__
    if distribution is not None:
        return as_point(distribution.name, fitted_parameters(distribution, claimed), names)
    if _is_minuit(claimed):
        values = claimed.values.to_dict()
        return _matched({key: values[key] for key in values if key in names or not claimed.fixed[key]}, names)
    if hasattr(claimed, "model") and hasattr(claimed, "params"):
        return _matched(_statsmodels_point(claimed, names), names)
    if hasattr(claimed, "x") and hasattr(claimed, "fun"):  # of scipy.optimize
        return _in_order(claimed.x, names)
    if hasattr(claimed, "_fields") and set(claimed._fields) == set(names):
        return dict(claimed._asdict())
    if hasattr(claimed, "items") and not all(isinstance(key, int) for key, _ in claimed.items()):
        return {canonical_name(key): value for key, value in claimed.items()}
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


def _matched(values: Mapping[str, Any], names: Sequence[str]) -> dict[str, Any]:
    """Names that agree are paired, and the rest in order: libraries make up names such as x1."""
    spare = [name for name in names if name not in values]
    if len(values) != len(names):
        return dict(values)
    return {key if key in names else spare.pop(0): value for key, value in values.items()}


def coefficient_names(model: Any) -> list[str]:
    """A statsmodels model's columns, with the constant named as the ready models name it."""
    return ["intercept" if key in ("const", "Intercept") else canonical_name(str(key)) for key in model.exog_names]


def _statsmodels_point(result: Any, names: Sequence[str]) -> dict[str, Any]:
    point = dict(zip(coefficient_names(result.model), np.asarray(result.params), strict=True))
    if hasattr(result, "ssr") and len(names) == len(point) + 1:
        point["sigma"] = math.sqrt(result.ssr / result.nobs)  # the MLE; `scale` divides by the degrees of freedom
    return point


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
