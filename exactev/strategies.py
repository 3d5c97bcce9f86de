"""Strategies for the hypothesis library: random likelihoods, hypotheses, partitions, priors and belief functions.

Numbers are small, so that ties, zeros and maxima on a boundary are common, and failures shrink to readable cases.
"""

import operator
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from itertools import permutations, product
from typing import Any

from exactev.belief import BeliefFunction
from exactev.common.extras import needing_extra
from exactev.common.subsets import Prior, Subset, letters, partition_by, prior_from
from exactev.errors import InvalidInput
from exactev.evidence import Likelihood

with needing_extra("laws", "a random search"):
    from hypothesis import strategies as st

__all__ = [
    "Recipe",
    "belief_functions",
    "conditions",
    "hypotheses",
    "likelihoods",
    "partitions",
    "priors",
    "recipes",
    "subsets",
    "tables",
]

NAMES = ("x", "y", "z")
CUTS = ("1/2", "0", "1", "1/4", "3/4", "1/3", "2/3", "1/10", "9/10", "2", "3", "-1", "-1/2")

# In each family a, b are counts from 0, m, n counts from 1, and c, d are data. All are bounded.
_RATIONAL_SCORE = (
    ("{x}^{a} * (1 - {x})^{b}", "[0, 1]"),
    ("{x}^{a} * (1 - {x})^{b}", "(0, 1)"),
    ("{x}^{a} * exp(-{n} * {x})", "[0, oo)"),
    ("exp(-{n} * ({x} - ({c}))^2 / 2)", "reals"),
)
_ONE_PARAMETER = (
    *_RATIONAL_SCORE,
    ("(2 + {x})^{m} * (1 - {x})^{a} * {x}^{b}", "[0, 1]"),
    ("1 / ((1 + ({x} - ({c}))^2) * (1 + ({x} - ({d}))^2))", "reals"),
    ("exp(-abs({x} - ({c})) - {n} * abs({x} - ({d})))", "reals"),
    ("(({x} - ({c})) * ({x} - ({d})))^2", "[-2, 2]"),
    ("({x} / (1 + {x}))^{m}", "[0, oo)"),
    ("{x}^{a} / 2^{x}", "0..oo"),
    ("exp({m} * {x}) / (1 + exp({x}))^({m} + {n})", "reals"),
)
_LINKED_PAIRS = (
    ("x^{m} * y^{n} * (1 - x - y)^{a}", ("[0, 1]", "[0, 1]"), "x + y <= 1"),
    ("exp(-(x - ({c}))^2 - {n} * (x - y - ({d}))^2)", ("reals", "reals"), None),
    ("exp(-((x - ({c}))^2 + {m}) / y^2) / y^2", ("reals", "(0, oo)"), None),
)
_NUMBERS = st.fixed_dictionaries(
    dict.fromkeys("ab", st.integers(0, 4))
    | dict.fromkeys("mn", st.integers(1, 4))
    | dict.fromkeys("cd", st.integers(-2, 2))
)


@dataclass(frozen=True)
class Recipe:
    """The text from which a likelihood is built, for tests that transform it."""

    formula: str
    space: Mapping[str, str]
    where: str | None = None

    def likelihood(self) -> Likelihood:
        return Likelihood(self.formula, dict(self.space), where=self.where)


def tables(*, min_points: int = 1, max_points: int = 6, zeros: bool = True) -> st.SearchStrategy[dict[Any, Fraction]]:
    """Arguments for `Likelihood.from_table`, labelled a, b, c, ..."""
    labels = letters(max_points)
    if len(letters(min_points)) > max_points:
        raise InvalidInput(f"min_points={min_points} exceeds max_points={max_points}: lower it")
    value = st.builds(Fraction, st.integers(0 if zeros else 1, 12), st.integers(1, 12))
    values = st.lists(value, min_size=min_points, max_size=max_points).filter(any)
    return values.map(lambda drawn: dict(zip(labels, drawn, strict=False)))


def recipes(parameters: int = 1) -> st.SearchStrategy[Recipe]:
    """Bounded likelihoods in the first one, two or three of the parameters x, y, z."""
    if parameters not in (1, 2, 3):
        raise InvalidInput(f"parameters must be 1, 2 or 3, not {parameters!r}")
    if parameters == 1:
        return _factors("x", _ONE_PARAMETER)
    first, second, *rest = (_factors(name, _RATIONAL_SCORE) for name in NAMES[:parameters])
    pairs = st.builds(_product, first, second) | st.builds(_linked, st.sampled_from(_LINKED_PAIRS), _NUMBERS)
    return st.builds(_product, pairs, *rest) if rest else pairs


def _factors(name: str, families: Sequence[tuple[str, str]]) -> st.SearchStrategy[Recipe]:
    def fill(family: tuple[str, str], numbers: dict[str, int]) -> Recipe:
        return Recipe(family[0].format(x=name, **numbers), {name: family[1]})

    return st.builds(fill, st.sampled_from(families), _NUMBERS)


def _linked(family: tuple[str, tuple[str, str], str | None], numbers: dict[str, int]) -> Recipe:
    formula, spaces, where = family
    return Recipe(formula.format(**numbers), dict(zip(NAMES, spaces, strict=False)), where)


def _product(first: Recipe, second: Recipe) -> Recipe:
    return Recipe(f"({first.formula}) * ({second.formula})", {**first.space, **second.space}, first.where)


def likelihoods(parameters: int | None = None) -> st.SearchStrategy[Likelihood]:
    """Tables for `parameters=0`, formulas for 1, 2 or 3. By default, tables and formulas in one parameter."""
    if parameters is None:
        return likelihoods(0) | likelihoods(1)
    return tables().map(Likelihood.from_table) if parameters == 0 else recipes(parameters).map(Recipe.likelihood)


def subsets(frame: Sequence[Hashable]) -> st.SearchStrategy[Subset]:
    """Subsets of a frame, the empty one and the whole included."""
    chosen = st.lists(st.booleans(), min_size=len(frame), max_size=len(frame))
    return chosen.map(lambda flags: Subset((x for x, flag in zip(frame, flags, strict=True) if flag), frame))


def conditions(names: Sequence[str], *, cuts: Sequence[object] = CUTS) -> st.SearchStrategy[str]:
    """Hypotheses as text: one or two relations that compare a parameter with one of `cuts`, or with another."""
    if not names or not cuts:
        raise InvalidInput("conditions need at least one name and one cut")
    sides = st.tuples(st.sampled_from(names), st.sampled_from(cuts))
    if len(names) > 1:
        sides |= st.sampled_from(list(permutations(names, 2)))
    signs = st.sampled_from(("<=", "<", ">=", ">", "=", "!="))
    relation = st.builds(lambda pair, sign: f"{pair[0]} {sign} {pair[1]}", sides, signs)
    return relation | st.builds("{} {} {}".format, relation, st.sampled_from(("and", "or")), relation)


def hypotheses(f: Likelihood, *, cuts: Sequence[object] = CUTS) -> st.SearchStrategy[Any]:
    """Hypotheses about `f`, with `&`, `|` and `~`. For a formula, give `cuts` on the scale of its parameters."""
    return conditions(f.names, cuts=cuts).map(f.hypothesis) if f.labels is None else subsets(f.labels)


def partitions(f: Likelihood, *, cuts: Sequence[object] = CUTS) -> st.SearchStrategy[tuple[Any, ...]]:
    """Partitions of the space of `f` into non-empty cells. The likelihood may be zero throughout a cell."""
    labels = f.labels
    if labels is not None:
        cells = st.lists(st.integers(0, len(labels) - 1), min_size=len(labels), max_size=len(labels))
        return cells.map(lambda numbers: partition_by(numbers, labels))

    def split(cutters: list[Any]) -> tuple[Any, ...]:
        cells = (reduce(operator.and_, sides) for sides in product(*((H, ~H) for H in cutters)))
        return tuple(cell for cell in cells if not f.is_empty(cell))

    return st.lists(hypotheses(f, cuts=cuts), min_size=1, max_size=2).map(split)


def priors(frame: Sequence[Hashable]) -> st.SearchStrategy[Prior]:
    """Positive masses on each label, summing to 1."""
    weights = st.lists(st.integers(1, 12), min_size=len(frame), max_size=len(frame))
    return weights.map(lambda drawn: prior_from(drawn, frame))


def belief_functions(frame: Sequence[Hashable] = ("a", "b", "c")) -> st.SearchStrategy[BeliefFunction]:
    """Belief functions on `frame`, with up to six focal sets and rational masses."""
    if not frame:
        raise InvalidInput("a belief function needs a frame with at least one label")

    def build(weights: dict[frozenset[Hashable], int]) -> BeliefFunction:
        total = sum(weights.values())
        return BeliefFunction({focal: Fraction(weight, total) for focal, weight in weights.items()}, frame=list(frame))

    focal_sets = st.frozensets(st.sampled_from(frame), min_size=1)
    return st.dictionaries(focal_sets, st.integers(1, 12), min_size=1, max_size=6).map(build)
