"""The fitters of lifelines, each read by the conventions of its source."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from exactev import regression
from exactev.errors import InvalidInput
from exactev.formula.graph import Node, name
from exactev.models.design import INTERCEPT, coefficient_names
from exactev.models.model import Model, formula
from exactev.testing.fitted import Fit, design_of, named_matrix, prefixed, refusal, robust_refusal, variables_of

# A Weibull or log-logistic has the shape 1/scale; a lognormal has the scale itself.
_DISTRIBUTIONS = {"Weibull": "weibull", "LogLogistic": "loglogistic", "LogNormal": "lognormal"}
_WITHOUT_PREDICTORS = {f"{kind}Fitter": each for kind, each in _DISTRIBUTIONS.items()}
_WITHOUT_PREDICTORS["ExponentialFitter"] = "exponential"
_IN_READY_MODELS = {
    "exponential": ["scale"],
    "weibull": ["scale", "shape"],
    "loglogistic": ["scale", "shape"],
    "lognormal": ["mu", "sigma"],
}
_ACCELERATED = {f"{kind}AFTFitter": each for kind, each in _DISTRIBUTIONS.items()}


def lifelines_fit(fitter: Any, data: Any) -> Fit:
    """A regression of lifelines does not keep its covariates, so its likelihood needs the `data` that it was given."""
    kind = type(fitter).__name__
    if not type(fitter).__module__.startswith("lifelines.") or kind not in (
        *_WITHOUT_PREDICTORS,
        *_ACCELERATED,
        "CoxPHFitter",
    ):
        raise refusal(kind, "state the likelihood yourself, and give the claim as {name: number}")
    if not hasattr(fitter, "log_likelihood_"):
        raise InvalidInput(f"this {kind} has not been fitted; call fit() first")
    if kind in _WITHOUT_PREDICTORS:
        return _without_predictors(fitter, _WITHOUT_PREDICTORS[kind])
    return _cox(fitter, data) if kind == "CoxPHFitter" else _accelerated(fitter, data, _ACCELERATED[kind])


def _lifetimes(fitter: Any, columns: Mapping[str, Any], distribution: str, **options: Any) -> Model:
    censoring, events = fitter._censoring_type.name, np.asarray(fitter.event_observed, dtype=bool)
    if censoring == "INTERVAL":
        times, options["upper"] = np.asarray(fitter.lower_bound), np.asarray(fitter.upper_bound)
    elif censoring == "LEFT":
        times, options["upper"] = np.where(events, fitter.durations, 0), np.asarray(fitter.durations)
    else:
        times, options["events"] = np.asarray(fitter.durations), events
    if np.any(times < np.asarray(fitter.entry)):  # lifelines then counts the chance of an event before entry
        raise refusal("entry= later than the start of a row's censoring interval")
    options |= {"entry": np.asarray(fitter.entry), "weights": np.asarray(fitter.weights)}
    return regression.aft(variables_of(times, columns), {}, distribution, **options)


def _without_predictors(fitter: Any, distribution: str) -> Fit:
    labels, (first, *second) = list(fitter._fitted_parameter_names), fitter._fitted_parameters_
    columns, is_lognormal = {INTERCEPT: np.ones(len(fitter.weights))}, distribution == "lognormal"
    estimates = {INTERCEPT: first if is_lognormal else np.log(first)}
    if second:
        estimates["scale"] = second[0] if is_lognormal else 1 / second[0]
    meanings = map(formula, ("intercept", "scale") if is_lognormal else ("exp(intercept)", "1/scale"))
    fit = Fit(
        estimates,
        lambda timeout: _lifetimes(fitter, columns, distribution, timeout=timeout),
        lambda: fitter.log_likelihood_,
        lambda: dict(zip(labels, fitter.summary["se(coef)"], strict=True)),
        meanings=dict(zip(labels, meanings, strict=False)),
    )
    namings = [labels, _IN_READY_MODELS[distribution]]
    restated = [
        replace(
            fit,
            estimates=dict(zip(names, fitter._fitted_parameters_, strict=True)),
            meanings=dict(zip(labels, map(name, names), strict=True)),
        )
        for names in namings
    ]
    return replace(fit, restated=restated)


def _covariates(fitter: Any, data: Any) -> Any:
    """As the fitter made them. Their spread, which it keeps, shows other data to be other."""
    kind = type(fitter).__name__
    if np.any(fitter.penalizer):
        raise refusal(f"{kind} with penalizer=")
    if data is None:
        raise InvalidInput(f"a {kind} does not keep its covariates; pass the data frame that it was fitted to as data=")
    try:
        covariates = fitter.regressors.transform_df(data)
    except Exception as error:  # of pandas or formulaic, and of many kinds
        raise InvalidInput(f"data= is not the pandas frame that was fitted: {error}") from None
    spread, kept = covariates.std().to_numpy(), fitter._norm_std.to_numpy()
    if len(covariates) != len(fitter.weights) or not np.allclose(np.where(spread < 1e-8, kept, spread), kept, 1e-9, 0):
        raise _other_data()
    return covariates


def _has_same_centre(fitter: Any, data: Any) -> bool:
    """A covariate that was shifted or reversed has its old spread, but another median."""
    kept = fitter._central_values
    used = [key for key in fitter.params_.index.unique("covariate") if key in kept and kept[key].dtype.kind in "iuf"]
    return all(np.allclose(kept[key].dtype.type(data[key].quantile(0.5)), kept[key], 1e-6, 0) for key in used)


def _other_data() -> InvalidInput:
    return InvalidInput("data= is not the frame that was fitted, with its rows in the same order; pass that one")


def _errors(fitter: Any, labels: list[str]) -> dict[str, Any]:
    for option in ("robust", "cluster_col"):
        if getattr(fitter, option, None):
            raise robust_refusal(f"{option}=")
    if np.any(fitter.penalizer):
        raise robust_refusal("penalizer=")
    return dict(zip(labels, fitter.standard_errors_, strict=True))


def _cox(fitter: Any, data: Any) -> Fit:
    if fitter.baseline_estimation_method != "breslow":
        raise refusal(f"CoxPHFitter with baseline_estimation_method={fitter.baseline_estimation_method!r}")
    labels = list(fitter.params_.index)
    names = coefficient_names(labels)

    def likelihood(timeout: float | None) -> Model:
        columns = named_matrix(_covariates(fitter, data)["beta_"], labels)
        given = {"events": fitter.event_col, "weights": fitter.weights_col, "entry": fitter.entry_col}
        options = {key: data[column].to_numpy() for key, column in given.items() if column is not None}
        times = data[fitter.duration_col].to_numpy(dtype=float)
        if "events" in options:
            options["events"] = options["events"].astype(bool)
        kept, hazards = fitter._predicted_partial_hazards_, fitter.predict_partial_hazard(data).to_numpy()
        own = hazards @ np.column_stack([times, options.get("events", np.ones(len(times)))]).astype(float)
        if not np.allclose(own, kept["P"] @ kept[["T", "E"]].astype(float), 1e-9, 0):
            raise _other_data()
        if fitter.strata is not None:
            options["strata"] = data.groupby(fitter.strata, observed=True).ngroup().to_numpy()
        return regression.cox(variables_of(times, columns), {}, ties="efron", timeout=timeout, **options)

    estimates = dict(zip(names, fitter.params_, strict=True))
    return Fit(estimates, likelihood, lambda: fitter.log_likelihood_, lambda: _errors(fitter, names))


def _accelerated(fitter: Any, data: Any, distribution: str) -> Fit:
    """Its second predictor is the logarithm of the scale for a lognormal, and else of the shape."""
    first, second = fitter._primary_parameter_name, fitter._ancillary_parameter_name
    sign, is_constant = 1 if distribution == "lognormal" else -1, list(fitter.params_[second].index) == ["Intercept"]
    names = coefficient_names(["scale", *fitter.params_[first].index])[1:]
    ancillary = coefficient_names(fitter.params_[second].index)
    estimates = dict(zip(names, fitter.params_[first], strict=True))
    logarithms = dict(zip(ancillary, sign * fitter.params_[second], strict=True))
    estimates |= {"scale": np.exp(logarithms[INTERCEPT])} if is_constant else prefixed("log_scale", logarithms)
    meanings: dict[str, Node] = {
        f"{second}{key}": formula("log(scale)") if is_constant else name(f"log_scale_{key}") for key in ancillary
    }

    def likelihood(timeout: float | None) -> Model:
        covariates, is_interval = _covariates(fitter, data), fitter._censoring_type.name == "INTERVAL"
        column, times = (
            (fitter.lower_bound_col, fitter.lower_bound) if is_interval else (fitter.duration_col, fitter.durations)
        )
        if not np.array_equal(data.get(column), times) or not _has_same_centre(fitter, data):
            raise _other_data()
        scale = None if is_constant else design_of(named_matrix(covariates[second], ancillary))
        return _lifetimes(
            fitter, named_matrix(covariates[first], names), distribution, scale_formula=scale, timeout=timeout
        )

    labels = [key for each in fitter.regressors.keys() for key in (names if each == first else meanings)]  # noqa: SIM118
    return Fit(
        estimates, likelihood, lambda: fitter.log_likelihood_, lambda: _errors(fitter, labels), meanings=meanings
    )
