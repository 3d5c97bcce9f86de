"""A problem as every contestant sees it, and exactev's way of solving it."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import sympy

from benchmarks.timing import Answer
from exactev import Likelihood

DIGITS = 30
CASES = Path(__file__).parent.parent / "tests" / "cases"


@dataclass(frozen=True)
class Problem:
    log_likelihood: Any
    space: dict[Any, Any]
    box: tuple[tuple[Any, Any], ...] = ()  # the bounded part of the space that the peers search
    hypothesis: Any = None
    where: Any = None
    start: tuple[float, ...] | None = None  # a feasible point, given if the problem is concave in some coordinates
    floor_logs: bool = False  # some logarithm's argument reaches 0 in the box, or in a relaxation of it

    def likelihood(self) -> Likelihood:
        f: Likelihood = Likelihood.from_log(self.log_likelihood, self.space, where=self.where)
        return f

    def solve(self, digits: int = DIGITS, *, exact: bool = False) -> Answer:
        """Bounds on the log supremum, from a new Likelihood."""
        value = self.likelihood().supremum(self.hypothesis).value.log()
        if exact and value.exact is None:
            raise ValueError("exactev has no exact form")
        return [value.bounds(digits)]

    def constraints(self) -> list[Any]:
        """Expressions that are at most 0 on the region."""
        conditions = [condition for condition in (self.hypothesis, self.where) if condition is not None]
        return [relation.lts - relation.gts for condition in conditions for relation in sympy.And.make_args(condition)]


def stored_cases(file: str) -> dict[str, dict[str, Any]]:
    return {case["id"]: case for case in json.loads((CASES / file).read_text(encoding="utf-8"))}


def stored_problem(case: dict[str, Any]) -> Problem:
    """The problem of one of the test suite's cases, which are written in sympy's syntax."""
    symbols = {name: sympy.Symbol(name, real=True) for name in case["space"]}
    read = {key: sympy.sympify(case[key], dict(symbols)) for key in ("loglikelihood", "h1", "where") if key in case}
    space = {symbols[name]: sympy.sympify(text) for name, text in case["space"].items()}
    return Problem(read["loglikelihood"], space, hypothesis=read.get("h1"), where=read.get("where"))
