"""A regression as a library fitted it, in the terms of `exactev.regression`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import numpy as np

from exactev.errors import InvalidInput
from exactev.evidence import Likelihood
from exactev.formula.graph import Node, name
from exactev.models.cells import as_cells
from exactev.models.design import INTERCEPT, Design, coefficient_names
from exactev.models.model import Model
from exactev.models.numbers import constant, read_numbers
from exactev.testing.pairing import Coding, coding_between, paired, without_held

Covariance = Callable[[str, str], Node]


def _no_height(_: Any) -> float:
    return float("nan")


@dataclass
class Fit:
    """What was claimed, and the likelihood that it was claimed of. What may be refused is made only when asked for.

    `estimates` are of our parameters. `errors()` gives the standard errors by the library's labels, and `meanings` the
    formula in our parameters that a label stands for, unless it is one of them. `covariance` gives the library's matrix
    at an exact point, unless that is the inverse of the observed information. `columns` holds those of each predictor,
    and `height` is the library's own log-likelihood, by which parameters may be paired.
    """

    estimates: dict[str, Any]
    likelihood: Callable[..., Model]
    log_likelihood: Callable[[], Any]
    errors: Callable[[], dict[str, Any]]
    columns: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    meanings: Mapping[str, Node] = field(default_factory=dict)
    covariance: Callable[[dict[str, Node]], Covariance] | None = None
    height: Callable[[dict[str, float]], float] = _no_height
    spare: Sequence[str] = ()  # estimates that the others do not depend on, so that a likelihood may hold them anywhere
    restated: Sequence["Fit"] = ()  # in other parameters, such as those of a ready model

    def suited_to(self, f: Likelihood) -> "Fit":
        names = {*f.names, *getattr(f, "held", ())}
        return next((each for each in self.restated if each.estimates.keys() == names), self)

    def meaning(self, label: str) -> Node:
        return self.meanings.get(label) or name(label)

    def coding_for(self, f: Likelihood) -> Coding:
        """The parameters of another statement of the likelihood, as sums of these."""
        coding: Coding = {}
        for role, columns in self.columns.items():
            coding |= coding_between(columns, getattr(f, "design", {}).get(role, {})) or {}
        used = {key for row in coding.values() for key in row}
        rest = {key: value for key, value in self.estimates.items() if key not in used}
        free = [x for x in f.names if x not in coding]
        if len(without_held({key: rest[key] for key in rest if key not in self.spare}, f)) >= len(free):
            rest = {key: value for key, value in rest.items() if key not in self.spare}
        if coding:  # what is left is no coefficient, so it has no order to go by
            names = {key: key for key in rest}
        else:
            names = paired(without_held(rest, f), f, lambda moved: self.height(self.estimates | moved))
        return {key: row for key, row in coding.items() if row} | {x: {key: Fraction(1)} for key, x in names.items()}


def named_matrix(matrix: Any, labels: Sequence[Any], reserved: Sequence[str] = ()) -> dict[str, Any]:
    """A design's columns, by names that can be typed and that none of the model's other parameters has."""
    if matrix is None or not np.size(matrix):
        return {}
    columns = np.asarray(matrix, dtype=float).reshape(len(matrix), -1).T
    return dict(zip(coefficient_names([*reserved, *labels[: len(columns)]])[len(reserved) :], columns, strict=True))


def prefixed(prefix: str, columns: Mapping[str, Any]) -> dict[str, Any]:
    return {f"{prefix}_{key}": column for key, column in columns.items()}


def design_of(columns: Mapping[str, Any]) -> Design:
    return Design(
        {key: constant(INTERCEPT, 1) if (each == 1).all() else read_numbers(key, each) for key, each in columns.items()}
    )


def variables_of(response: Any, columns: Mapping[str, Any]) -> Any:
    from exactev.regression.variables import Variables

    return Variables(as_cells("y", np.asarray(response)), design_of(columns))


def refusal(what: str, remedy: str = "state the likelihood yourself, and pass the fit to assert_mle") -> InvalidInput:
    return InvalidInput(f"there is no ready likelihood for {what}; {remedy}")


def robust_refusal(option: str) -> InvalidInput:
    return InvalidInput(
        f"with {option} the standard errors are not those of the likelihood, and cannot be checked; fit without it, "
        "or check only the estimates, with assert_mle"
    )
