import itertools
import pickle
import random
from fractions import Fraction
from functools import reduce

import pytest
import sympy

from exactev import InvalidInput, Likelihood, Undecided, Undefined
from exactev.belief import BeliefFunction

a, b = sympy.symbols("a b")
FIRST = BeliefFunction({("x",): "2/5", ("x", "y"): "3/5"})
SECOND = BeliefFunction({"y": 0.5, frozenset("xy"): 0.5})


def exact(function):
    return {"".join(sorted(focal)): mass.exact for focal, mass in function.masses.items()}


def tenths(**masses):
    return {focal.replace("empty", ""): sympy.Rational(mass, 10) for focal, mass in masses.items()}


def test_each_rule():
    assert exact(FIRST.combine(SECOND, rule="unnormalized")) == tenths(empty=2, x=2, y=3, xy=3)
    assert exact(FIRST.combine(SECOND, rule="yager")) == tenths(x=2, y=3, xy=5)
    assert exact(FIRST.combine(SECOND, rule="disjunctive")) == tenths(xy=10)
    assert exact(FIRST.discount("1/4")) == tenths(x=3, xy=7)
    assert FIRST.combine(SECOND).mass({"y"}) == Fraction(3, 8)
    assert FIRST.combine(SECOND, rule="unnormalised").combine() == FIRST.combine(SECOND) != FIRST
    assert FIRST.conflict(SECOND) == Fraction(1, 5)
    assert FIRST.weight_of_conflict(SECOND) == sympy.log(sympy.Rational(5, 4))


def test_total_conflict():
    first, second = BeliefFunction({"x": 1}), BeliefFunction({"y": 1, "x": 0})
    assert first.conflict(second) == 1 and first.weight_of_conflict(second).exact == sympy.oo
    empty = first.combine(second, rule="unnormalised")
    for undefined in (lambda: first.combine(second), lambda: second.condition({"x"}), empty.pignistic):
        with pytest.raises(Undefined, match="total"):
            undefined()


def test_an_inferred_frame_grows_and_a_declared_one_does_not():
    third = BeliefFunction({("z", "y"): 1})
    assert FIRST.combine(third).frame == ("x", "y", "z")
    assert FIRST.combine(third, BeliefFunction.vacuous(list("zyxw"))).mass({"y"}) == 1
    for fixed in (BeliefFunction.vacuous(["x", "y"]), FIRST.discount("1/2")):
        with pytest.raises(InvalidInput, match="frames .* differ"):
            fixed.combine(third)


def test_symbolic_masses():
    both = BeliefFunction({"x": a, ("x", "y"): 1 - a}).combine(BeliefFunction({"y": b, ("x", "y"): 1 - b}))
    assert sympy.cancel(both.belief({"x"}) - a * (1 - b) / (1 - a * b)) == 0
    assert sympy.expand(FIRST.discount(a).belief({"x"})) == sympy.Rational(2, 5) - 2 * a / 5
    assert BeliefFunction({"x": a / (a + b), "y": b / (a + b)}).pignistic()["x"] == a / (a + b)
    w = sympy.Symbol("w", positive=True)
    simple = BeliefFunction({"x": 1 - sympy.exp(-w), ("x", "y"): sympy.exp(-w)})
    assert sympy.expand(simple.combine(simple).belief({"x"})) == 1 - sympy.exp(-2 * w)
    assert sympy.expand(simple.weight_of_conflict(BeliefFunction({"y": 1}))) == w


def test_a_symbolic_answer_has_an_exact_form_as_any_other():
    function = BeliefFunction({"x": a, ("x", "y"): 1 - a})
    belief = function.belief({"x"})
    assert belief.exact is a and belief.subs({a: sympy.Rational(1, 4)}).exact == sympy.Rational(1, 4)
    assert (1 - belief, 1 / belief, belief * belief, a + belief) == (1 - a, 1 / a, a**2, 2 * a)
    assert sum(function.masses.values()) == 1 and belief == function.mass({"x"}) != function.plausibility({"y"})
    assert FIRST.discount(belief).belief({"x"}) == FIRST.discount(a).belief({"x"})


def test_a_sympy_set_names_labels():
    assert FIRST.belief(sympy.FiniteSet("x")) == FIRST.belief({"x"})
    assert BeliefFunction({a: "1/3", "a": "2/3"}).belief({a}).exact == sympy.Rational(1, 3)


def test_irrational_masses():
    root = sympy.sqrt(2) / 2
    first, second = (BeliefFunction({label: root, ("x", "y"): 1 - root}) for label in "xy")
    assert first.combine(second).belief({"x"}) == sympy.sqrt(2) - 1
    hidden_zero = BeliefFunction({"x": 1, "y": "log(6) - log(2) - log(3)"})
    with pytest.raises(Undefined):
        hidden_zero.condition({"y"})


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda: BeliefFunction({"x": "-1/2", "y": "3/2"}), "-1/2, which is negative"),
        (lambda: BeliefFunction({"x": "3 - pi", "y": "pi - 2"}), "negative"),
        (lambda: BeliefFunction({"x": -1 - a**2, "y": 2 + a**2}), "negative"),
        (lambda: BeliefFunction({"x": a, "y": -1 - a, "z": 2}), "negative"),
        (lambda: BeliefFunction({"x": 0.5, "y": 0.4}), "sum to 9/10"),
        (lambda: BeliefFunction({"x": 1 / 3, "y": 2 / 3}), "as text"),
        (lambda: BeliefFunction({"x": a, "y": b}), "sum to"),
        (lambda: BeliefFunction({"x": 0}), "sum to 0"),
        (lambda: BeliefFunction({"x": float("nan")}), "mass of 'x'"),
        (lambda: BeliefFunction({"x": "oo"}), "infinity"),
        (lambda: BeliefFunction({"x": a, "y": 1 - sympy.Symbol("a", real=True)}), "two different symbols"),
        (lambda: BeliefFunction({(): "1/2", "x": "1/2"}), "empty set"),
        (lambda: BeliefFunction({}), "mapping"),
        (lambda: BeliefFunction({"x": 1}, frame=["y"]), "'x' is not in the frame"),
        (lambda: BeliefFunction({"x": 1}, frame="xy"), "collection"),
        (lambda: BeliefFunction({"x": 1}, frame=itertools.count()), "more than 100,000"),
        (lambda: BeliefFunction.from_belief({"x": "2/3", "y": "2/3"}), "-1/3, which is negative"),
        (lambda: BeliefFunction.from_belief({("x", "y"): 1, ("y", "x"): 1}), "twice"),
        (lambda: BeliefFunction.from_likelihood({"x": 1}), "from_table"),
        (lambda: FIRST.belief("x"), "set of labels"),
        (lambda: FIRST.belief({"z"}), "frame="),
        (lambda: FIRST.belief([["x"]]), "hashable"),
        (lambda: FIRST.discount(2), "negative"),
        (lambda: FIRST.combine([SECOND]), r"combine\(\*parts\)"),
        (lambda: FIRST.combine(SECOND, rule="murphy"), "unknown rule"),
    ],
)
def test_invalid_input(attempt, cause):
    with pytest.raises(InvalidInput, match=cause):
        attempt()


def test_cost_follows_the_focal_sets():
    frame = range(20_000)
    evens, low = (BeliefFunction({part: "1/3", frame: "2/3"}) for part in (frame[::2], frame[:101]))
    both = evens.combine(low)
    assert both.belief(frame[:101:2]) == Fraction(1, 9)
    assert BeliefFunction.from_belief({focal: both.belief(focal) for focal in both.masses}) == both


def test_an_explosion_of_focal_sets_meets_the_deadline():
    frame = frozenset(range(60))
    parts = [BeliefFunction({frame - {label}: "1/2", frame: "1/2"}, timeout=0.2) for label in frame]
    with pytest.raises(Undecided):
        BeliefFunction.combine(*parts)


def support(formula, space):
    return BeliefFunction.from_likelihood(Likelihood(formula, space))


def test_a_thousand_tosses_keep_the_likelihood_ratio():
    space = {"p": "{0.05, 0.15, 0.25, 0.35, 0.45, 0.55, 0.65, 0.75, 0.85, 0.95}"}
    tosses = [support("p", space)] * 600 + [support("1 - p", space)] * 400
    random.Random(0).shuffle(tosses)
    both = reduce(BeliefFunction.combine, tosses)
    assert both.plausibility("p = 0.55") / both.plausibility("p = 0.65") == Fraction(11**600 * 9**400, 13**600 * 7**400)


def test_many_irrational_likelihoods_keep_the_likelihood_ratio():
    parts = [support(f"exp(-({x}/7 - mu)^2/2)", {"mu": "0..3"}) for x in range(40)]
    both = reduce(BeliefFunction.combine, parts)
    ratio = both.plausibility("mu = 3") / both.plausibility("mu = 2")
    assert ratio.log() == sum(Fraction(x, 7) - Fraction(5, 2) for x in range(40))


def test_a_finite_space_of_two_parameters():
    space = {"n": "1..2", "p": "{1/2, 1}"}
    both = support("p^n", space).combine(support("n", space))
    assert both.frame == ((1, Fraction(1, 2)), (1, 1), (2, Fraction(1, 2)), (2, 1))
    assert (both.plausibility("p < 1"), both.belief("n = 2")) == (Fraction(3, 8), Fraction(1, 2))
    with pytest.raises(InvalidInput, match="about n, p and another about p, n"):
        support("n", {"n": "0..1", "p": "0..1"}).combine(support("n", {"p": "0..1", "n": "0..1"}))


def test_display_and_pickling():
    assert repr(FIRST) == "BeliefFunction({'x'}: 2/5, {'x', 'y'}: 3/5)"
    for function in (FIRST, FIRST.discount(a), support("exp(n)", {"n": "1..3"})):
        assert pickle.loads(pickle.dumps(function)) == function
