"""The results of statsmodels, each read by the conventions of its model's source."""

import inspect
import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import accumulate, pairwise
from typing import Any, NoReturn

import numpy as np

from exactev import regression
from exactev.errors import InvalidInput
from exactev.formula.graph import name
from exactev.models.cells import Cells, suffixes
from exactev.models.design import INTERCEPT, coefficient_names
from exactev.models.model import formula
from exactev.regression.variables import Variables
from exactev.testing.fitted import Fit, design_of, named_matrix, prefixed, refusal, robust_refusal, variables_of
from exactev.testing.statsmodels_glm import glm_fit, is_observed, link_of, link_of_distribution, offset_of

_OTHER_PARAMETERS = {
    "OLS": ["sigma"],
    "WLS": ["sigma"],
    "GLM": ["sigma", "shape", "alpha"],
    "NegativeBinomial": ["alpha"],
    "NegativeBinomialP": ["alpha"],
    "ZeroInflatedNegativeBinomialP": ["alpha"],
    "MixedLM": ["sigma", "ratio"],
}
_COUNTS = ("Poisson", "NegativeBinomial", "NegativeBinomialP", "ZeroInflatedPoisson", "ZeroInflatedNegativeBinomialP")
# A model keeps any keyword that it is given, but only these use it. A GLM's `weights` are those of its last iteration.
_USED_BY = {
    "offset": ("GLM", *_COUNTS, "Logit", "Probit", "OrderedModel", "PHReg"),
    "exposure": ("GLM", *_COUNTS),
    "weights": ("GLM", "WLS"),
    "freq_weights": ("GLM",),
    "var_weights": ("GLM",),
}


def statsmodels_fit(result: Any) -> Fit:
    """A fit of any kind gives its coefficients. Its likelihood is refused, by name, unless all of it is understood."""
    if type(result).__name__ == "CombineResults":
        return _pooled(result)
    if not hasattr(result, "params"):
        raise InvalidInput(f"a {type(result).__name__} is no result; pass what its fit() returns")
    model, kind = result.model, type(result.model).__name__
    if model.endog is None:
        raise InvalidInput("this result has had its data removed; check it before remove_data()")
    if np.ndim(model.endog) > 1:
        raise InvalidInput(f"this {kind} has several responses; fit and check one at a time")
    labels = list(model.exog_names or ())[getattr(model, "k_inflate", 0) :]
    columns = named_matrix(model.exog, labels, _OTHER_PARAMETERS.get(kind, ()))
    names = [*columns, *coefficient_names(labels)[len(columns) :]]
    fit = Fit(
        _by_name(names, result.params),
        partial(_refuse, refusal(kind)),
        lambda: result.llf,
        partial(_refuse, refusal(kind, "give the standard errors as {name: number}")),
        {"mean": columns},
        height=partial(_height, result, names),
    )
    if kind not in _READERS or not type(model).__module__.startswith("statsmodels."):
        return fit
    try:
        fit = _READERS[kind](result, replace(fit, errors=partial(_errors, result, names)))
        if (option := _unknown_option(result)) is not None:
            raise refusal(f"{kind} with {option}")
    except InvalidInput as error:
        return replace(fit, likelihood=partial(_refuse, error), errors=partial(_refuse, error))
    return fit


def _refuse(error: InvalidInput, /, *_: Any, **__: Any) -> NoReturn:
    raise error


def _by_name(names: list[str], numbers: Any) -> dict[str, Any]:
    return dict(zip(names, np.asarray(numbers).ravel(order="F"), strict=False))


def _height(result: Any, names: list[str], point: dict[str, float]) -> float:
    loglike = result.model.loglike
    scale = point["sigma"] ** 2 if "sigma" in point.keys() - names else getattr(result, "scale", 1)
    try:
        takes_scale = "scale" in inspect.signature(loglike).parameters
        return float(loglike(np.array([point[key] for key in names]), *[scale] * takes_scale))
    except (NotImplementedError, ValueError, KeyError):
        return math.nan


def _unknown_option(result: Any) -> str | None:
    model = result.model
    if type(result).__name__.startswith(("L1", "Regularized")) or getattr(result, "regularized", False):
        return "a penalty (fit_regularized)"
    for key, kinds in _USED_BY.items():
        value, neutral = vars(model).get(key), int(key != "offset")
        if type(model).__name__ not in kinds and value is not None and np.any(np.asarray(value) != neutral):
            return f"{key}=, which its fit ignores"
    if getattr(result, "constraints", None) is not None:
        return "constraints (fit_constrained)"
    given = {key: getattr(model, key, None) for key in ("fe_pen", "fixed_params")}
    given |= {"free": getattr(result, "freepat", None), "cov_pen": getattr(result, "cov_pen", None)}
    return next((f"{key}=" for key, value in given.items() if value is not None), None)


def _errors(result: Any, labels: list[str]) -> dict[str, Any]:
    if (kind := getattr(result, "cov_type", "nonrobust")) != "nonrobust":
        raise robust_refusal(f"cov_type={kind!r}")
    # Before statsmodels 0.15, only the model keeps the groups.
    if type(result.model).__name__ == "PHReg" and getattr(result, "groups", result.model.groups) is not None:
        raise robust_refusal("groups=")
    try:
        errors = _by_name(labels, result.bse)
    except ValueError:  # the fit found no covariance
        return dict.fromkeys(labels, math.nan)
    if type(result.model).__name__ == "BetaModel" and not is_observed(result):
        raise robust_refusal("cov_type='eim'")
    return errors


def _with(result: Any, fit: Fit, build: Callable[..., Any], *arguments: Any, **options: Any) -> Fit:
    """The fit, with the likelihood that this regression makes of the model's response and predictors."""

    def likelihood(timeout: float | None) -> Any:
        variables = variables_of(result.model.endog, fit.columns["mean"])
        return build(variables, {}, *arguments, offset=offset_of(result.model), timeout=timeout, **options)

    return replace(fit, likelihood=likelihood)


def _renamed(result: Any, fit: Fit, names: list[str], **changes: Any) -> Fit:
    """With our names for the entries of `params`."""
    estimates, errors = _by_name(names, result.params), partial(_errors, result, names)
    return replace(fit, **{"estimates": estimates, "errors": errors, **changes})


def _binary(result: Any, fit: Fit) -> Fit:
    if not np.isin(result.model.endog, (0, 1)).all():
        raise refusal("a response between 0 and 1", "fit a binomial GLM")
    return _with(result, fit, regression.glm, "binomial", type(result.model).__name__.lower())


def _poisson(result: Any, fit: Fit) -> Fit:
    return _with(result, fit, regression.glm, "poisson", fractional=True)


def _negative_binomial(result: Any, fit: Fit) -> Fit:
    method = getattr(result.model, "loglike_method", None)
    power = getattr(result.model, "parameterization", 1 if method == "nb1" else 2)
    alpha = 1 if method == "geometric" else None
    fit = _renamed(result, fit, [*fit.columns["mean"], "alpha"])
    return _with(result, fit, regression.negative_binomial, power=power, alpha=alpha, fractional=True)


def _zero_inflated(result: Any, fit: Fit) -> Fit:
    model, mean = result.model, fit.columns["mean"]
    labels = [label.removeprefix("inflate_") for label in model.exog_names[: model.k_inflate]]
    inflation = named_matrix(model.exog_infl, labels)
    power = getattr(model.model_main, "parameterization", None)
    columns = {"mean": mean, "inflation": prefixed("inflation", inflation)}
    fit = _renamed(result, fit, [*columns["inflation"], *mean, "alpha"], columns=columns)
    family = ("poisson", 2) if power is None else ("negative_binomial", power)
    options = {"inflation_formula": design_of(inflation), "inflation_link": model.inflation, "power": family[1]}
    return _with(result, fit, regression.zero_inflated, family[0], **options)


def _beta(result: Any, fit: Fit) -> Fit:
    model, mean, link = result.model, fit.columns["mean"], link_of(result.model.link)
    second, power = np.asarray(model.exog_precision, dtype=float), link_of(model.link_precision)
    if second.shape[1] == 1 and (second == 1).all() and power in ("log", 1):
        label = "log_precision" if power == "log" else "precision"
        fit = _renamed(result, fit, [*mean, label], meanings={"log_precision": formula("log(precision)")})
        value = fit.estimates.pop(label)
        fit.estimates["precision"] = np.exp(value) if power == "log" else value
        return _with(result, fit, regression.beta, link)
    if power != "log":
        raise refusal(f"link_precision={type(model.link_precision).__name__}")
    precision = named_matrix(second, [each.removeprefix("precision-") for each in model.exog_names[len(mean) :]])
    columns = {"mean": mean, "log_precision": prefixed("log_precision", precision)}
    fit = _renamed(result, fit, [*mean, *columns["log_precision"]], columns=columns)
    return _with(result, fit, regression.beta, link, precision_formula=design_of(precision))


def _ordered(result: Any, fit: Fit) -> Fit:
    """After the first cut, `params` has the logarithm of each step to the next."""
    model, mean = result.model, fit.columns["mean"]
    if len(np.unique(model.endog)) != model.k_levels:
        raise refusal("an OrderedModel with a category that never occurs", "remove the unused category")
    cuts = [f"cut{place}" for place in range(1, model.k_levels)]
    steps = {f"log({b} - {a})": formula("log(b - a)", a=name(a), b=name(b)) for a, b in pairwise(cuts)}
    fit = _renamed(result, fit, [*mean, cuts[0], *steps], meanings=steps)
    sums = accumulate([np.exp(fit.estimates.pop(step)) for step in steps], initial=fit.estimates[cuts[0]])
    fit.estimates.update(zip(cuts, sums, strict=True))
    return _with(result, fit, regression.ordered, link_of_distribution(model.distr))


def _multinomial(result: Any, fit: Fit) -> Fit:
    model, mean = result.model, fit.columns["mean"]
    if not np.array_equal(model.wendog, np.eye(model.J)[model.endog]):  # `endog` has only each row's largest
        raise refusal("an MNLogit of shares or counts")
    spelt = [str(model._ynames_map[place]) for place in range(model.J)]
    labels = suffixes([each.removesuffix("]").rpartition("[")[2].removesuffix(".0") for each in spelt])
    stem = coefficient_names([str(model.endog_names)])[0]
    columns = {f"{each} against {labels[0]}": prefixed(f"{stem}_{each}", mean) for each in labels[1:]}

    def likelihood(timeout: float | None) -> Any:
        variables = Variables(Cells(stem, [labels[place] for place in model.endog]), design_of(mean))
        return regression.multinomial(variables, {}, levels=labels, timeout=timeout)

    names = [key for each in columns.values() for key in each]
    return _renamed(result, fit, names, columns=columns, likelihood=likelihood)


def _cox(result: Any, fit: Fit) -> Fit:
    """A row is at risk at its own time of entry here, so each entry is moved to just before its place in the order."""
    model = result.model

    def likelihood(timeout: float | None) -> Any:
        times, entry = model.endog, None
        if model.entry is not None:
            ranks = 2 * np.unique(np.concatenate([times, model.entry]), return_inverse=True)[1]
            times, entry = ranks[: len(times)] + 1, ranks[len(times) :]
        options = {"events": model.status, "strata": model.strata, "ties": model.ties, "offset": offset_of(model)}
        return regression.cox(variables_of(times, fit.columns["mean"]), {}, entry=entry, timeout=timeout, **options)

    return replace(fit, likelihood=likelihood)


def _mixed(result: Any, fit: Fit) -> Fit:
    """`params` ends with the groups' variance over `scale`, which is the variance within them."""
    model = result.model
    if model.k_vc or model.k_re != 1 or (model.exog_re != 1).any():
        raise refusal("a MixedLM with random slopes or variance components")
    if not hasattr(result, "reml"):  # nothing else marks a result of fit_regularized
        raise refusal("MixedLM with a penalty (fit_regularized)")
    fit = _renamed(result, fit, [*fit.columns["mean"], "ratio"])
    fit.estimates["sigma"] = math.sqrt(result.scale)
    return _with(result, fit, regression.random_intercept, np.asarray(model.groups), reml=result.reml)


def _pooled(result: Any) -> Fit:
    """`combine_effects` finds tau2 by moments, and pools the effects by maximum likelihood with that held."""
    columns = {INTERCEPT: np.ones(result.k)}

    def likelihood(timeout: float | None) -> Any:
        variables, variances = variables_of(result.eff, columns), np.asarray(result.var_eff)
        return regression.meta_analysis(variables, {}, variances=variances, tau2=result.tau2, timeout=timeout)

    estimates, errors = {INTERCEPT: result.mean_effect_re, "tau2": result.tau2}, {INTERCEPT: result.sd_eff_w_re}
    return Fit(estimates, likelihood, lambda: None, lambda: errors, {"mean": columns})


_READERS: dict[str, Callable[[Any, Fit], Fit]] = {
    "OLS": glm_fit,
    "WLS": glm_fit,
    "GLM": glm_fit,
    "Logit": _binary,
    "Probit": _binary,
    "Poisson": _poisson,
    "NegativeBinomial": _negative_binomial,
    "NegativeBinomialP": _negative_binomial,
    "ZeroInflatedPoisson": _zero_inflated,
    "ZeroInflatedNegativeBinomialP": _zero_inflated,
    "BetaModel": _beta,
    "OrderedModel": _ordered,
    "MNLogit": _multinomial,
    "PHReg": _cox,
    "MixedLM": _mixed,
}
