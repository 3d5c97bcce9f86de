"""Regressions. Each has an intercept, and a coefficient named after each predictor."""

from collections.abc import Mapping
from itertools import combinations_with_replacement
from typing import Any, NamedTuple

import numpy as np

from exactev.errors import InvalidInput
from exactev.formula import stated
from exactev.formula.graph import ZERO, Node, name, number
from exactev.formula.rewrite import restate, substitute
from exactev.models.cells import Cells, as_cells, levels, named_columns
from exactev.models.counts import event_sample, log_binomials, trial_sample
from exactev.models.model import POSITIVE, REAL, Model, build, check_parameter_count, formula, opposed, ready
from exactev.models.normals import normal_density
from exactev.models.numbers import Numbers, constant, read_flags, read_numbers
from exactev.models.sample import Sample
from exactev.reading import canonical_name

INTERCEPT = "intercept"


class _Design(NamedTuple):
    """The columns of the design, by keys that no coefficient can clash with, and the coefficient of each."""

    columns: dict[str, Numbers]
    coefficients: dict[str, str]

    @classmethod
    def of(cls, predictors: Any, reserved: tuple[str, ...] = ()) -> "_Design":
        found = {INTERCEPT: constant(INTERCEPT, 1)}
        for key, data in named_columns("predictors", predictors).items():
            label = canonical_name(key)
            for coefficient, column in _coded(label, as_cells(label, data)).items():
                if coefficient in (*found, *reserved):
                    raise InvalidInput(f"two parameters would be named {coefficient}; rename the predictor {label}")
                found[coefficient] = column
        keys = [f"b{i}" for i in range(len(found))]
        return cls(dict(zip(keys, found.values(), strict=True)), dict(zip(keys, found, strict=True)))

    def over_rows(self, sample: Sample, term: str) -> Node:
        """The total of a term in the linear predictor eta."""
        eta = stated.add(*[stated.mul(name(key), name(f"{key} coefficient")) for key in self.columns])
        names = {f"{key} coefficient": name(coefficient) for key, coefficient in self.coefficients.items()}
        return substitute(sample.total(term, eta=eta), names, build=restate)

    def score(self, sample: Sample, response: str) -> Node:
        """The total of the response times eta."""
        terms = self.coefficients.items()
        return stated.add(*[stated.mul(number(sample.sum(response, key)), name(each)) for key, each in terms])

    def model(self, likelihood: Node, options: Mapping[str, Any], **others: str) -> Model:
        names = list(self.coefficients.values())
        flat = stated.all_of(*[stated.equal(name(slope), ZERO) for slope in names[1:]])
        space = dict.fromkeys(names, REAL) | others
        return build(likelihood, space, options, named=opposed("no effect", "some effect", flat))


def _coded(label: str, cells: Cells) -> dict[str, Numbers]:
    """A column of words is an indicator for each label but the first; yes and no are 1 and 0."""
    if not cells.are_words():
        return {label: read_numbers(label, cells)}
    if cells.are_flags():
        return {label: read_flags(label, cells)}
    groups = levels(cells)
    check_parameter_count(len(groups))
    if len(groups) < 2:
        raise InvalidInput(f"{cells.name} has one label only, so it predicts nothing; leave it out")
    indicators = {}
    for level, rows in list(groups.items())[1:]:
        indicators[f"{label}_{level}"] = indicator = Numbers(cells, np.zeros(len(cells), np.int64))
        indicator.numerators[rows] = 1
    return indicators


@ready
def linear(y: Any, predictors: Any, *, counts: Any = None, **options: Any) -> Model:
    """Linear regression with normal errors."""
    design = _Design.of(predictors, ("sigma",))
    sample = Sample.of(counts, y=read_numbers("y", y), **design.columns)
    factors = {key: name(coefficient) for key, coefficient in design.coefficients.items()} | {"y": number(-1)}
    return design.model(normal_density(sample.size, _completed_squares(sample, factors)), options, sigma=POSITIVE)


def _completed_squares(sample: Sample, factors: dict[str, Node]) -> Node:
    """The total of (sum of factor * column)^2, as one square for each column, by the LDL form of their products."""
    keys = list(factors)
    products = {pair: sample.sum(*pair) for pair in combinations_with_replacement(keys, 2)}
    squares = []
    for place, key in enumerate(keys):
        if pivot := products[key, key]:  # else the whole row is 0: the matrix is positive semidefinite
            line = [stated.mul(number(products[key, other] / pivot), factors[other]) for other in keys[place:]]
            squares.append(formula("d * line^2", d=pivot, line=stated.add(*line)))
            for a, b in combinations_with_replacement(keys[place + 1 :], 2):
                products[a, b] -= products[key, a] * products[key, b] / pivot
    return stated.add(*squares)


@ready
def logistic(y: Any, predictors: Any, trials: Any = None, *, counts: Any = None, **options: Any) -> Model:
    """Logistic regression of outcomes 1 and 0, or of successes in `trials`."""
    design = _Design.of(predictors)
    successes = read_flags("y", y) if trials is None else read_numbers("y", y)
    tries = constant("trials", 1) if trials is None else read_numbers("trials", trials)
    sample = trial_sample(successes, tries, counts, **design.columns)
    tried = sample.only(sample["n"].numerators > 0)
    likelihood = formula(
        "exp(c + score - s)",
        c=log_binomials(sample),
        score=design.score(sample, "k"),
        s=design.over_rows(tried, "n*log(1 + exp(eta))"),
    )
    return design.model(likelihood, options)


@ready
def poisson_regression(y: Any, predictors: Any, exposure: Any = 1, *, counts: Any = None, **options: Any) -> Model:
    """Counts whose mean is exposure * exp(linear predictor)."""
    design = _Design.of(predictors)
    sample, factor = event_sample(read_numbers("y", y), read_numbers("exposure", exposure), counts, **design.columns)
    likelihood = formula(
        "exp(c + score - s)", c=factor, score=design.score(sample, "x"), s=design.over_rows(sample, "t*exp(eta)")
    )
    return design.model(likelihood, options)
