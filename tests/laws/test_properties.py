"""The laws of evidence on random likelihoods and sets. `Undecided` is a failure here."""

import itertools
import re
from fractions import Fraction

import pytest
from hypothesis import HealthCheck, Phase, assume, given, settings
from hypothesis import strategies as st
from sympy import Rational, oo

from exactev import Likelihood, Undefined, laws, strategies
from exactev.strategies import Recipe

EXAMPLES = {0: 25, 1: 30, 2: 10, 3: 5}  # by number of parameters; 0 is a table


def on_random_cases(examples):
    def decorate(test):
        seeded = settings(
            max_examples=examples,
            derandomize=True,
            phases=(Phase.generate, Phase.shrink),
            deadline=None,
            suppress_health_check=list(HealthCheck),
        )
        return seeded(given(st.data())(test))

    return decorate


def assert_proved(checks):
    assert [check for check in checks if check.verdict is not laws.Verdict.PROVED] == []


@pytest.mark.parametrize("parameters", EXAMPLES)
def test_theorem_1_corollary_1_lemma_1_reciprocity_and_coherence(parameters):
    @on_random_cases(EXAMPLES[parameters])
    def check(data):
        f = data.draw(strategies.likelihoods(parameters))
        A, B = data.draw(strategies.hypotheses(f)), data.draw(strategies.hypotheses(f))
        R = data.draw(st.none() | strategies.hypotheses(f).filter(lambda R: f.likeliness(R) > 0))
        cells = data.draw(strategies.partitions(f))
        likely = [cell for cell in cells if f.likeliness(cell) > 0]
        for cell in cells:
            if f.likeliness(cell) == 0:
                likely[0] |= cell
        assert_proved(laws.check_laws(f, A, B, given=R, partition=likely))

    check()


def same_evidence(f, H, g, K):
    return [laws.check_equal(f.weight(H), g.weight(K)), laws.check_equal(f.likeliness(H), g.likeliness(K))]


def reparametrised(recipe, H, name, image):
    """Compare the evidence before and after `image` is put in place of the parameter."""

    def moved(text):
        return text and re.sub(rf"\b{name}\b", f"({image})", text)

    other = Recipe(moved(recipe.formula), recipe.space, moved(recipe.where))
    return same_evidence(recipe.likelihood(), H, other.likelihood(), moved(H))


@pytest.mark.parametrize("parameters", [1, 2, 3])
def test_a_constant_factor_changes_nothing(parameters):
    @on_random_cases(EXAMPLES[parameters])
    def check(data):
        recipe = data.draw(strategies.recipes(parameters))
        H = data.draw(strategies.conditions(list(recipe.space)))
        factor = data.draw(st.sampled_from(["3/7", "10^400", "exp(-1000)", "1/sqrt(2*pi)", "binomial(50, 20)"]))
        scaled = Recipe(f"({factor}) * ({recipe.formula})", recipe.space, recipe.where)
        assert_proved(same_evidence(recipe.likelihood(), H, scaled.likelihood(), H))

    check()


# One-to-one maps of each space onto itself, the first of them affine.
SELF_MAPS = {
    "[0, 1]": ["1 - {0}", "{0}^2", "2*{0}/(1 + {0})"],
    "(0, 1)": ["1 - {0}", "{0}^2", "2*{0}/(1 + {0})"],
    "[0, oo)": ["3*{0}", "{0}^2", "sqrt({0})"],
    "(0, oo)": ["3*{0}", "1/{0}"],
    "reals": ["1 - 2*{0}", "{0}^3"],
    "[-2, 2]": ["-{0}", "{0}^3/4"],
}


@pytest.mark.parametrize("parameters", [1, 2, 3])
def test_reparametrisation_changes_nothing(parameters):
    @on_random_cases(EXAMPLES[parameters])
    def check(data):
        recipe = data.draw(strategies.recipes(parameters))
        H = data.draw(strategies.conditions(list(recipe.space)))
        name = data.draw(st.sampled_from(list(recipe.space)))
        assume(recipe.space[name] in SELF_MAPS)
        affine, *curved = (image.format(name) for image in SELF_MAPS[recipe.space[name]])
        assert_proved(reparametrised(recipe, H, name, affine))
        assert_proved(reparametrised(recipe, H, name, data.draw(st.sampled_from(curved))))

    check()


@pytest.mark.parametrize(
    ("formula", "space", "H", "name", "image"),
    [
        ("x^4 * (1 - x)^3", {"x": "[0, 1]"}, "x >= 1/2", "x", "x^2"),
        ("(2 + x) * (1 - x)^4 * x^3", {"x": "[0, 1]"}, "x < 1/2", "x", "x^2"),
        ("exp(-((x + 1)^2 + 1) / y^2) / y^2", {"x": "reals", "y": "(0, oo)"}, "x = 3", "x", "x^3"),
        ("exp(-(x^2 + 1) / y^2) / y^2", {"x": "reals", "y": "(0, oo)"}, "x <= 1/2", "y", "3*y"),
        ("(2 + x)^3 * (1 - x) * x^4", {"x": "[0, 1]"}, "x < 1/10", "x", "2*x/(1 + x)"),
        ("x^3 * (1 - x) * exp(-2 * (y - 1)^2)", {"x": "(0, 1)", "y": "reals"}, "y < x", "y", "y^3"),
        ("x * (1 - x)^2 * exp(-(y - 1)^2 / 2)", {"x": "[0, 1]", "y": "reals"}, "x <= y", "x", "2*x/(1 + x)"),
        ("exp(3 * x) / (1 + exp(x))^6", {"x": "reals"}, "x <= -1/2 or x >= 1/2", "x", "x^3"),
    ],
)
def test_ties_between_different_algebraic_forms_are_proved(formula, space, H, name, image):
    assert_proved(reparametrised(Recipe(formula, space), H, name, image))


def assert_brute_force(f, values, A, B, R, written):
    """Compare with maxima of the listed `values`. `written` turns a set of points into a hypothesis."""

    def sup(points):
        return Rational(max((values[point] for point in points), default=0))

    def weight(top, bottom):
        return sup(top) / sup(bottom) if sup(bottom) else oo if sup(top) else 1

    assert f.supremum(written(A)).value.exact == sup(A)
    assert f.weight(written(A), written(B)).exact == weight(A, B)
    assert f.weight(written(A)).exact == weight(A, ~A)
    if not sup(R):
        with pytest.raises(Undefined):
            f.weight(written(A), given=written(R))
        return
    assert f.weight(written(A), written(B), given=written(R)).exact == weight(A & R, B & R)
    assert f.weight(written(A), given=written(R)).exact == weight(A & R, R - A)
    assert f.likeliness(written(A), given=written(R)).exact == sup(A & R) / sup(R)
    assert f.unlikeliness(written(A), given=written(R)).exact == sup(R - A) / sup(R)
    assert f.necessity(written(A), given=written(R)).exact == 1 - sup(R - A) / sup(R)


@on_random_cases(100)
def test_tables_agree_with_brute_force(data):
    table = data.draw(strategies.tables())
    A, B, R = (data.draw(strategies.subsets(list(table))) for _ in "ABR")
    assert_brute_force(Likelihood.from_table(table), table, A, B, R, set)


@pytest.mark.parametrize("parameters", [1, 2, 3])
def test_formulas_on_finite_spaces_agree_with_brute_force(parameters):
    names = strategies.NAMES[:parameters]
    grid = list(itertools.product(range(4 if parameters == 1 else 2), repeat=parameters))
    space = dict.fromkeys(names, f"0..{max(grid)[0]}")

    def written(points):
        each = (" and ".join(f"{name} = {x}" for name, x in zip(names, point, strict=True)) for point in sorted(points))
        return " or ".join(f"({conditions})" for conditions in each) or "x < 0"

    @on_random_cases({1: 20, 2: 8, 3: 3}[parameters])
    def check(data):
        centre, power = data.draw(st.integers(0, 3)), data.draw(st.integers(0, 3))
        f = Likelihood(f"({' + '.join(names)} - {centre})^2 * (1 + x)^{power} / 3^{names[-1]}", space)
        values = {p: Fraction((sum(p) - centre) ** 2 * (1 + p[0]) ** power, 3 ** p[-1]) for p in grid}
        assert_brute_force(f, values, *(data.draw(strategies.subsets(grid)) for _ in "ABR"), written)

    check()
