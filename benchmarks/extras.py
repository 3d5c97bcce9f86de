"""The features that have one route. Each task gives a question of a given size, and its true answer."""

from collections.abc import Callable
from math import comb
from typing import Any

from sympy import Rational

from exactev import Likelihood
from exactev.bayes import Posterior, Prior
from exactev.belief import BeliefFunction
from exactev.testing import assert_mle

SIZES = (10, 1000)
SPACE = {"p": "[0, 1]"}
LOW = "p <= 1/2"

Ask = Callable[[], Any]


def _successes(trials: int) -> int:
    return trials // 2 + 1


def _binomial(trials: int) -> Likelihood:
    return Likelihood(f"p^{_successes(trials)}*(1-p)^{trials - _successes(trials)}", SPACE)


def _likeliness_of_low(trials: int) -> Any:
    best = Rational(_successes(trials), trials)
    return 1 / ((2 * best) ** _successes(trials) * (2 - 2 * best) ** (trials - _successes(trials)))


def table(size: int) -> tuple[Ask, Any]:
    values: dict[Any, int] = {label: label for label in range(1, size + 1)}
    return lambda: Likelihood.from_table(values).weight({1, 2, 3}), Rational(3, size)


def product(size: int) -> tuple[Ask, Any]:
    return lambda: (_binomial(size) * _binomial(size)).likeliness(LOW), _likeliness_of_low(size) ** 2


def constants(size: int) -> tuple[Ask, Any]:
    def ask() -> Any:
        f: Any = Likelihood("p^k*(1-p)^(n-k)", SPACE, constants={"n": "1..oo", "k": "0..oo"}, assuming="k <= n")
        return f.likeliness(LOW).subs({"n": size, "k": _successes(size)})

    return ask, _likeliness_of_low(size)


def bayes(size: int) -> tuple[Ask, Any]:
    # The beta distribution function at whole parameters is a binomial tail.
    tail = Rational(sum(comb(size + 1, count) for count in range(_successes(size) + 1, size + 2)), 2 ** (size + 1))
    return lambda: Posterior(_binomial(size), Prior.beta(1, 1)).probability(LOW), tail


def belief(size: int) -> tuple[Ask, Any]:
    return lambda: BeliefFunction.from_likelihood(_binomial(size)).plausibility(LOW), _likeliness_of_low(size)


def explain(size: int) -> tuple[Ask, Any]:
    def ask() -> Any:
        weight = _binomial(size).weight(LOW)
        weight.explain()
        return weight

    return ask, _likeliness_of_low(size)


def checked_fit(size: int) -> tuple[Ask, Any]:
    def ask() -> Any:
        f = _binomial(size)
        assert_mle(f, {"p": _successes(size) / size})
        return f.supremum().maximizers[0]["p"]

    return ask, Rational(_successes(size), size)


TASKS = {task.__name__: task for task in (table, product, constants, bayes, belief, explain)} | {
    "assert_mle": checked_fit
}
