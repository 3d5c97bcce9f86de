"""Supplies the `delegates`, so that no layer imports one above it. Each loads its modules on first use."""

from typing import Any

from exactev import delegates


def _explain(answer: Any, format: str) -> str:
    from exactev.presentation.explain import explain

    return explain(answer, format)


def _latex_of(shown: object) -> str | None:
    from exactev.presentation.notebook import latex_of

    return latex_of(shown)


def _plot(*arguments: Any, **options: Any) -> Any:
    from exactev.presentation.plots import plot

    return plot(*arguments, **options)


def _symbolic_likelihood(*arguments: Any, **options: Any) -> Any:
    from exactev.symbolic import SymbolicLikelihood

    return SymbolicLikelihood(*arguments, **options)


def supply_delegates() -> None:
    delegates.explain = _explain
    delegates.latex_of = _latex_of
    delegates.plot = _plot
    delegates.symbolic_likelihood = _symbolic_likelihood
