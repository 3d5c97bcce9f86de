"""Properties on random finite frames, and agreement with py_dempster_shafer."""

from fractions import Fraction
from functools import reduce

import pyds
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from exactev import Likelihood, Undefined
from exactev.belief import BeliefFunction
from exactev.common.subsets import all_subsets
from exactev.strategies import belief_functions

FRAME = ("a", "b", "c", "d")
SUBSETS = list(all_subsets(FRAME))
functions, subsets = belief_functions(FRAME), st.sampled_from(SUBSETS)
rules = st.sampled_from(["dempster", "unnormalised", "disjunctive", "yager"])
tables = st.fixed_dictionaries(dict.fromkeys(FRAME, st.integers(0, 5))).filter(lambda table: any(table.values()))
seeded = settings(max_examples=30, derandomize=True, deadline=None, database=None)


def combined(*parts, rule="dempster"):
    """From the left, two at a time; None for total conflict."""
    try:
        return reduce(lambda first, second: first and second and first.combine(second, rule=rule), parts)
    except Undefined:
        return None


@seeded
@given(functions, functions, rules)
def test_commutativity(first, second, rule):
    assert combined(first, second, rule=rule) == combined(second, first, rule=rule)


@seeded
@given(functions, functions, functions, rules.filter(lambda rule: rule != "yager"))
def test_associativity(first, second, third, rule):
    left = combined(first, second, third, rule=rule)
    assert left == combined(first, combined(second, third, rule=rule), rule=rule)
    assert left is None or left == first.combine(second, third, rule=rule)


@seeded
@given(functions)
def test_the_vacuous_function_is_the_identity(function):
    vacuous = BeliefFunction.vacuous(FRAME[::-1])
    assert function.combine(vacuous) == vacuous.combine(function) == function.discount(0) == function
    assert function.discount(1) == function.combine(vacuous, rule="disjunctive") == vacuous


@seeded
@given(functions, subsets)
def test_belief_is_below_the_pignistic_probability_and_plausibility(function, subset):
    pignistic = sum(function.pignistic()[label] for label in subset)
    assert 0 <= function.belief(subset) <= pignistic <= function.plausibility(subset) == 1 - function.belief(~subset)


@seeded
@given(functions, st.sampled_from(["belief", "plausibility", "commonality"]))
def test_moebius_round_trip(function, kind):
    ask, invert = getattr(function, kind), getattr(BeliefFunction, f"from_{kind}")
    needed = [frozenset(FRAME) - focal if kind == "plausibility" else focal for focal in function.masses]
    for sets in (SUBSETS, needed):
        assert invert({subset: ask(subset) for subset in sets}, FRAME) == function


@seeded
@given(tables, subsets, subsets)
def test_plausibility_is_likeliness_and_support_is_necessity(table, subset, condition):
    f = Likelihood.from_table(table)
    support = BeliefFunction.from_likelihood(f)
    assert support.plausibility(subset) == f.likeliness(subset)
    assert support.belief(subset) == 1 - f.unlikeliness(subset)
    if any(table[label] for label in condition):
        assert support.condition(condition).plausibility(subset) == f.likeliness(subset, given=condition)


@seeded
@given(tables, tables)
def test_singleton_ratios_are_preserved(first, second):
    product = {label: first[label] * second[label] for label in FRAME}
    both = combined(*[BeliefFunction.from_likelihood(Likelihood.from_table(table)) for table in (first, second)])
    best = max(FRAME, key=product.get)
    assert (both is None) == (product[best] == 0)
    for label in FRAME if both else ():
        assert both.plausibility({label}) / both.plausibility({best}) == Fraction(product[label], product[best])


def test_ratios_of_larger_sets_are_not_preserved():
    parts = [Likelihood.from_table(dict(zip("abc", values, strict=True))) for values in ((2, 1, 1), (1, 2, 1))]
    both = combined(*map(BeliefFunction.from_likelihood, parts))
    assert both.plausibility({"a", "b"}) / both.plausibility({"c"}) == 3
    assert (parts[0] * parts[1]).weight({"a", "b"}) == 2


def floats(masses):
    return {focal: float(mass) for focal, mass in masses.items()}


@seeded
@given(functions, functions, subsets)
def test_agreement_with_py_dempster_shafer(first, second, subset):
    assume(first.conflict(second) < 1 and first.plausibility(subset) > 0)
    mine, other = (pyds.MassFunction(floats(function.masses)) for function in (first, second))
    for function, expected in [
        (first.combine(second), mine & other),
        (first.combine(second, rule="disjunctive"), mine | other),
        (first.combine(second, rule="unnormalised"), mine.combine_conjunctive(other, normalization=False)),
        (first.condition(subset), mine.condition(subset)),
    ]:
        assert floats(function.masses) == pytest.approx(dict(expected))
        answers = [function.belief(subset), function.plausibility(subset), function.commonality(subset)]
        assert list(map(float, answers)) == pytest.approx(
            [expected.bel(subset), expected.pl(subset), expected.q(subset)]
        )
    assert floats(first.pignistic()) == pytest.approx({label: mine.pignistic()[{label}] for label in FRAME})
