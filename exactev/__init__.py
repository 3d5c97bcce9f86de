"""Exact and certified weights of statistical evidence."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from exactev.errors import ExactevError, InvalidInput, Undecided, Undefined
from exactev.wiring import supply_delegates

if TYPE_CHECKING:
    from exactev.evidence import (
        Grade,
        Hypothesis,
        Likelihood,
        LikelihoodSet,
        LocalMaximum,
        Matrix,
        Supremum,
        Value,
        Weight,
    )

__all__ = [
    "ExactevError",
    "Grade",
    "Hypothesis",
    "InvalidInput",
    "Likelihood",
    "LikelihoodSet",
    "LocalMaximum",
    "Matrix",
    "Supremum",
    "Undecided",
    "Undefined",
    "Value",
    "Weight",
]

_SUBMODULES = (
    "bayes",
    "belief",
    "design",
    "distributions",
    "laws",
    "models",
    "problems",
    "regression",
    "strategies",
    "symbolic",
    "testing",
)

supply_delegates()


def __getattr__(name: str) -> Any:
    # The engine loads on first use, so that `exactev --help` does not wait for it.
    if name in __all__:
        return getattr(import_module("exactev.evidence"), name)
    if name in _SUBMODULES:
        return import_module(f"exactev.{name}")
    raise AttributeError(f"module 'exactev' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__  # help() loads all that is listed, and some submodules need an extra
