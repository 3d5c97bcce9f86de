"""Answers in floats, by plain numpy, for the problems that are too large for the peers."""

from typing import Any

import numpy as np

STEPS = 30


def cauchy_log(data: Any, locations: Any) -> Any:
    """The log-likelihood at scale 1, without its constant."""
    return -sum(np.log1p((locations - x) ** 2) for x in data)


def cauchy_maximum(data: Any) -> float:
    """Fisher scoring from the median, which finds the global maximum of a large sample of scale 1."""
    location = np.median(data)
    for _ in range(STEPS):
        location += 4 * np.mean((data - location) / (1 + (data - location) ** 2))
    return float(-np.log(np.pi * (1 + (data - location) ** 2)).sum())


def logistic_maximum(outcomes: Any, design: Any) -> float:
    coefficients = np.zeros(design.shape[1])
    for _ in range(STEPS):
        chances = 1 / (1 + np.exp(-design @ coefficients))
        information = design.T * (chances * (1 - chances)) @ design
        coefficients += np.linalg.solve(information, design.T @ (outcomes - chances))
    scores = design @ coefficients
    return float(np.sum(outcomes * scores - np.logaddexp(0, scores)))
