"""What other libraries return, as plain claims. Their objects are known by their attributes, and never imported."""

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
from exactev.testing.fitted import Fit
from exactev.testing.pairing import paired, recoded, without_held
from exactev.testing.scipy_conventions import (
    as_point,
    fitted_parameters,
    frozen_parameters,
    is_frozen,
    whole_parameters,
)


def is_minuit(claimed: Any) -> bool:
    return hasattr(claimed, "migrad")


def read_fit(fitted: Any, data: Any = None) -> Fit | None:
    """None unless it is a result of statsmodels or a fitter of lifelines."""
    libraries = {kind.__module__.partition(".")[0] for kind in type(fitted).__mro__}
    if "lifelines" in libraries:
        from exactev.testing.lifelines_fits import lifelines_fit  # the regressions load only for those who need them

        return lifelines_fit(fitted, data)
    if "statsmodels" not in libraries:
        return None
    if data is not None:
        raise InvalidInput("a result of statsmodels holds its data; leave out data=")
    from exactev.testing.statsmodels_fits import statsmodels_fit

    return statsmodels_fit(fitted)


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
    if is_frozen(claimed):
        return as_point(claimed.dist.name, frozen_parameters(claimed), f)
    if hasattr(claimed, "nllf"):  # of scipy.stats.fit
        distribution = claimed.pxf.__self__
    if distribution is not None:
        return as_point(distribution.name, fitted_parameters(distribution, claimed), f)
    if is_minuit(claimed):
        return {ours: claimed.values[key] for key, ours in minuit_names(claimed, f).items()}
    if (fit := read_fit(claimed)) is not None:
        return recoded(fit.suited_to(f).estimates, fit.suited_to(f).coding_for(f))
    if hasattr(claimed, "x") and hasattr(claimed, "fun"):  # of scipy.optimize
        return _in_order(claimed.x, names)
    return _plain(claimed, names)


def _plain(claimed: Any, names: Sequence[str]) -> dict[str, Any]:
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


def minuit_names(fit: Any, f: Likelihood) -> dict[str, str]:
    """The likelihood's name for each of the Minuit's parameters that it has."""
    values = fit.values.to_dict()
    point = {key: value for key, value in without_held(values, f).items() if key in f.names or not fit.fixed[key]}
    return paired(point, f, lambda moved: -fit.fcn(list((values | moved).values())))


def claimed_errors(claimed: Any, f: Likelihood) -> dict[str, Any]:
    if is_minuit(claimed):
        if claimed.covariance is None:
            raise InvalidInput("the Minuit has no errors yet; call migrad() or hesse() first")
        return {ours: claimed.errors[key] for key, ours in minuit_names(claimed, f).items()}
    return _plain(claimed, f.names)


def claimed_log_likelihood(claimed: Any) -> Any:
    if is_minuit(claimed):
        if claimed.fval is None:
            raise InvalidInput("the Minuit has no minimum yet; call migrad() first")
        return -claimed.fval / (2 * claimed.errordef)  # errordef is 1/2 for -log f, and 1 for -2 log f
    if (fit := read_fit(claimed)) is not None:
        if (value := fit.log_likelihood()) is None:
            raise InvalidInput("this result has no log-likelihood; check its estimates with assert_mle")
        return value
    return -claimed.nllf() if hasattr(claimed, "nllf") else claimed


def claimed_pieces(claimed: Any, quantity: str) -> list[tuple[Any, Any]]:
    if is_minuit(claimed):
        if quantity not in claimed.merrors:
            raise InvalidInput(f"the Minuit has no interval for {quantity}; call minos({quantity!r}) first")
        best, errors = claimed.values[quantity], claimed.merrors[quantity]
        return [(best + errors.lower, best + errors.upper)]
    ends = np.asarray(claimed, dtype=None if hasattr(claimed, "dtype") else object)
    if ends.shape not in ((0,), (2,), (*ends.shape[:1], 2)) or any(isinstance(end, list | tuple) for end in ends.flat):
        raise InvalidInput(f"a claimed set is a list of pairs, such as [(0.29, 0.76)], and {kind_of(claimed)} was not")
    return [(lower, upper) for lower, upper in ends.reshape(-1, 2)]
