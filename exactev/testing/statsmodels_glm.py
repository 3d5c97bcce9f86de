"""statsmodels's least squares and GLM, with the conventions of its `linear_model` and `genmod`."""

import math
from copy import copy
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import numpy as np
from flint import fmpq

from exactev import regression
from exactev.analysis.places import at_point
from exactev.errors import InvalidInput
from exactev.formula import algebra, stated
from exactev.formula.derivative import derivative
from exactev.formula.graph import ZERO, Node, name, number
from exactev.formula.rewrite import restate, substitute
from exactev.local.covariance import Inverse
from exactev.local.derivatives import information_of, smooth_at
from exactev.models.model import Model, formula
from exactev.models.numbers import Numbers, read_numbers
from exactev.reading import read_rational
from exactev.regression.columns import plus
from exactev.regression.generalized import FAMILIES
from exactev.regression.links import at_predictor, read_link
from exactev.regression.rows import Rows
from exactev.regression.table import Table
from exactev.testing.fitted import Covariance, Fit, design_of, refusal, robust_refusal, variables_of

_FAMILIES = {
    "Gaussian": "gaussian",
    "Binomial": "binomial",
    "Poisson": "poisson",
    "Gamma": "gamma",
    "InverseGaussian": "inverse_gaussian",
    "NegativeBinomial": "negative_binomial",
}
_LINKS = ("logit", "cloglog", "loglog", "log", "logc")
_POWER_LINKS = ("power", "identity", "sqrt", "inversepower", "inversesquared")
_CDF_LINKS = {"norm": "probit", "logistic": "logit", "gumbel_l": "cloglog", "gumbel_r": "loglog", "cauchy": "cauchit"}


def link_of(link: Any) -> Any:
    kind = type(link).__name__.lower().replace("_", "")
    if type(link).__module__.startswith("statsmodels."):
        if hasattr(link, "dbn"):  # Probit takes any distribution too
            return link_of_distribution(link.dbn)
        if kind in _POWER_LINKS or kind in _LINKS:
            return kind if kind in _LINKS else link.power
    raise refusal(f"the link {type(link).__name__}")


def link_of_distribution(distribution: Any) -> str:
    label = getattr(distribution, "name", None) if type(distribution).__module__.startswith("scipy.") else None
    if label not in _CDF_LINKS:
        raise refusal(f"a link from the distribution {label or type(distribution).__name__}")
    return _CDF_LINKS[label]


def offset_of(model: Any) -> Numbers | None:
    """With the exposure, of which a model keeps only the logarithm."""
    given = {key: vars(model).get(key) for key in ("offset", "exposure")}
    parts = [read_numbers(key, np.asarray(each, dtype=float)) for key, each in given.items() if each is not None]
    return reduce(plus, parts) if parts else None


def is_observed(result: Any, **options: Any) -> bool:
    """Whether the covariance is from the observed information or the expected, which a result does not record."""
    if result.normalized_cov_params is None:
        return True
    own, params = np.asarray(result.cov_params()), np.asarray(result.params)
    model, hessians = copy(result.model), []
    for kind in ("oim", "eim"):
        model.hess_type = kind  # before statsmodels 0.15, a BetaModel obeys this and ignores `observed`
        hessians.append(model.hessian(params, observed=kind == "oim", **options))
    from_observed, from_expected = (abs(own @ hessian + np.eye(len(own))).max() for hessian in hessians)
    return not from_expected < from_observed


def _has_own_variance(family: Any) -> bool:
    """A quasi-likelihood is fitted by replacing a family's variance function."""
    own, means = type(family)(**{"alpha": family.alpha} if hasattr(family, "alpha") else {}), np.array([0.1, 0.3, 0.8])
    return bool(np.array_equal(family.variance(means), own.variance(means)))


@dataclass(frozen=True)
class _Glm:
    result: Any
    columns: dict[str, Any]
    family: str
    link: Any
    weights: Any
    counts: Any
    trials: Any
    offset: Numbers | None

    @property
    def dispersion(self) -> str | None:
        return FAMILIES[self.family].dispersion if self.family in FAMILIES else None

    @property
    def is_least_squares(self) -> bool:
        """Only then is the log-likelihood that of the MLE of the dispersion. Else it is at the reported `scale`."""
        return self.family == "gaussian" and self.link == 1

    def likelihood(self, timeout: float | None) -> Model:
        y, options = self.result.model.endog, {"offset": self.offset, "weights": self.weights, "timeout": timeout}
        if (self.counts == np.rint(self.counts)).all():
            options["counts"] = self.counts
        elif self.dispersion is None:
            options["weights"] = self.weights * self.counts
        else:
            raise refusal("freq_weights that are not whole")
        if self.family == "binomial":
            whole = np.rint(y * self.trials)  # the model keeps only successes / trials
            y, options["trials"] = np.where(whole / self.trials == y, whole, y * self.trials), self.trials
        variables = variables_of(y, self.columns)
        if self.family == "negative_binomial":
            alpha = self.result.model.family.alpha
            return regression.negative_binomial(variables, {}, self.link, fractional=True, alpha=alpha, **options)
        if self.dispersion is not None and not self.is_least_squares:
            scale = read_rational(float(self.result.scale))
            options[self.dispersion] = f"sqrt({scale})" if self.family == "gaussian" else f"1/({scale})"
        return regression.glm(variables, {}, self.family, self.link, fractional=True, **options)

    def covariance(self, point: dict[str, Node]) -> Covariance:
        """scale (X'WX)^-1, which is the inverse Hessian of half the total of W (x b)^2 in new coefficients b."""
        design = replace(design_of(self.columns), offset=self.offset)
        free = replace(design, offset=None).prefixed("a step in")
        weights, y = self.weights * self.counts * self.trials, read_numbers("y", self.result.model.endog)
        rows = Rows.of(Table({}), [design, free], None, weights, y=y)
        mu = substitute(read_link(self.link).mean, {"z": name("eta")})
        alpha = read_rational(getattr(self.result.model.family, "alpha", 0)) if self.family not in FAMILIES else 0
        variance = formula(FAMILIES[self.family].variance if self.family in FAMILIES else "mu + a*mu^2", a=alpha)
        variance, miss = substitute(variance, {"mu": mu}), algebra.subtract(name("y"), mu)
        ratio = algebra.divide(derivative(mu, "eta"), variance)
        weight = algebra.mul(ratio, derivative(mu, "eta"))
        if self._is_observed():
            weight = algebra.subtract(weight, algebra.mul(miss, derivative(ratio, "eta")))

        def at_fit(term: str, part: Node) -> Node:
            in_row = at_predictor(substitute(part, {"eta": name("z")}, build=restate), design)
            return substitute(rows.total(term, part=in_row, line=free), point, build=restate)

        origin = dict.fromkeys(free.columns, ZERO)
        form = smooth_at(stated.exp(at_fit("-part*line^2/2", weight)), origin, 2)
        inverse, places = Inverse(information_of(form, list(origin)), origin), list(self.columns)
        scale = self._scale(lambda: at_fit("part", algebra.divide(algebra.power(miss, 2), variance)))
        return lambda a, b: algebra.mul(scale, inverse.entry(places.index(a), places.index(b)))

    def _is_observed(self) -> bool:
        """IRLS gives the expected information. Other methods give the observed, unless asked."""
        result = self.result
        if getattr(result, "method", "IRLS") == "IRLS" or not hasattr(result.model, "family"):
            return False
        return is_observed(result, scale=result.scale)

    def _scale(self, pearson: Any) -> Node:
        """The model has only the scale= of its latest fit, so this goes by the result: a fixed scale is an array."""
        result = self.result
        if isinstance(result.scale, np.ndarray) or (self.dispersion is None and result.scale == 1):
            return number(read_rational(float(result.scale)))
        if (self.trials != 1).any():
            raise robust_refusal("scale=")
        if self.family != "gaussian" and math.isclose(result.scale * result.df_resid, result.deviance, rel_tol=1e-12):
            raise robust_refusal("scale='dev'")
        if not math.isclose(result.df_resid, self.counts.sum() - np.linalg.matrix_rank(result.model.exog)):
            raise robust_refusal("df_resid set by hand")
        freedom = sum(map(read_rational, self.counts.tolist()), fmpq(-len(self.columns)))
        if freedom <= 0:
            raise InvalidInput("there are no more rows than coefficients, so the fit has no standard errors")
        return algebra.scale(1 / freedom, at_point({}).value(pearson()))


def glm_fit(result: Any, fit: Fit) -> Fit:
    model, columns = result.model, dict(fit.columns["mean"])
    ones = np.ones(len(model.endog))
    if not hasattr(model, "family"):
        glm = _Glm(result, columns, "gaussian", 1, ones * model.weights, ones, ones, None)
    elif type(model.family).__name__ in _FAMILIES and type(model.family).__module__.startswith("statsmodels."):
        if not _has_own_variance(model.family):
            raise refusal(f"the family {type(model.family).__name__} with another variance function")
        weights, counts, trials = (ones * each for each in (model.var_weights, model.freq_weights, model.n_trials))
        family, link = _FAMILIES[type(model.family).__name__], link_of(model.family.link)
        glm = _Glm(result, columns, family, link, np.asarray(weights), np.asarray(counts), trials, offset_of(model))
    else:
        raise refusal(f"the family {type(model.family).__name__}")

    def log_likelihood() -> Any:
        if glm.dispersion is None and result.scale != 1:
            raise InvalidInput("with scale= this family has a quasi-likelihood, which is not checked; fit without it")
        return result.llf

    fit = replace(fit, likelihood=glm.likelihood, log_likelihood=log_likelihood, covariance=glm.covariance)
    if not glm.is_least_squares:
        return fit
    squares = np.sum(glm.weights * glm.counts * (model.endog - np.asarray(result.fittedvalues)) ** 2)
    sigma = math.sqrt(squares / glm.counts.sum())  # the MLE; `scale` divides by the degrees of freedom
    return replace(fit, estimates=fit.estimates | {"sigma": sigma}, spare=["sigma"])
