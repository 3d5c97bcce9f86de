"""Counterexamples to, and instances of, the claims in Bickel (2019). exactev computes every value."""

from fractions import Fraction
from itertools import product

from exactev import Likelihood, Undefined, Value, laws
from exactev.bayes import Posterior, two_point_prior
from exactev.common import subsets

F2 = Likelihood.from_table({"a": 1, "b": "1/2"})
F3 = Likelihood.from_table({"a": 1, "b": "1/2", "c": "1/4"})
SUBSETS = list(subsets.all_subsets("abc"))
UNIFORM = dict.fromkeys("abc", Fraction(1, 3))


def _is_undefined(question, *arguments, **options) -> bool:
    try:
        question(*arguments, **options)
    except Undefined:
        return True
    return False


def _nested_within(R):
    return [(A, B) for A, B in product(SUBSETS, repeat=2) if A & R <= B & R]


def likelihood_interval() -> None:
    gap = Likelihood.from_table({"a": 1, "b": "1/4"})
    assert gap.weight(gap.likelihood_set(2)) == 4
    coin = Likelihood("p^9 * (1 - p)^8", {"p": "[0, 1]"})
    for level in 2, 5, 15, 8, 32:  # Fisher's levels, then Royall's
        assert coin.weight(coin.likelihood_set(level)) == level


def proof_of_equation_7() -> None:
    """With the one cell Θ, no cell lies inside H, so the printed step gives L(H) = L(∅)."""
    H, partition = {"a"}, [{"a", "b"}]
    cells_inside = set().union(*(cell for cell in partition if cell <= H))
    assert F2.likeliness(cells_inside) == 0 and F2.likeliness(H) == 1
    assert laws.check_theorem_1(F2, H, partition=partition)


def equation_9() -> None:
    H, R = {"a"}, {"a", "c"}
    cells = [R, {"b"}]
    top = max(F3.likeliness(cell) * F3.likeliness(H, given=cell) for cell in cells)
    bottom = max(F3.likeliness(cell) * F3.unlikeliness(H, given=cell) for cell in cells)
    assert F3.weight(H, given=R) == 4
    assert top / bottom == 2 == F3.weight(H)


def equations_10_and_14() -> None:
    assert _is_undefined(Posterior(F3, {"a": "1/2", "b": "1/2"}).bayes_factor, {"a", "b"})
    assert (
        Posterior(F3, {"b": "1/3", "c": "2/3"}).bayes_factor({"a", "b"}) == F3.weight({"a", "b"}, given={"b", "c"}) == 2
    )
    # On the open side of 1/5 every value of f is below its supremum, and so is every mean.
    coin = Likelihood("p^9 * (1 - p)^8", {"p": "[0, 1]"})
    assert not coin.supremum("p < 0.2").attained


def equation_11() -> None:
    """No single prior gives W({a, b} | R) for both R = {b, c} and R = Θ."""
    H = {"a", "b"}
    assert _is_undefined(Posterior(F3, {"a": "1/2", "c": "1/2"}).bayes_factor, H, given={"b", "c"})
    assert F3.weight(H, given={"b", "c"}) == 2
    # So b has some share t > 0 of the mass on H. The Bayes factor is then the mean of f on H over f(c).
    a, b, c = (F3.at(label).exact for label in "abc")
    best = Likelihood(f"((1 - t) * ({a}) + t * ({b})) / ({c})", {"t": "(0, 1]"}).supremum()
    assert best.value == F3.weight(H) == 4 and not best.attained


def equations_12_and_13() -> None:
    assert F2.weight({"b"}) <= F2.weight({"a"}) and not laws.implies(F2, {"b"}, {"a"})


def theorem_2() -> None:
    """A measure other than W that is a Bayes factor for each (H, R), and coherent in the true direction."""

    def prior(H, R):
        if len(R) == 3 and H in ({"a", "b"}, {"c"}):
            return UNIFORM
        return two_point_prior(F3, H, given=R)

    def w(H, R) -> Value:
        """Where R lies on one side of H there are no odds, and w is W: 0 or oo."""
        return Posterior(F3, prior(H, R)).bayes_factor(H, given=R) if H & R and R - H else F3.weight(H, given=R)

    values = {(H, R): w(H, R) for H, R in product(SUBSETS, SUBSETS[1:])}
    assert all(values[A, R] <= values[B, R] for R in SUBSETS[1:] for A, B in _nested_within(R))
    everything, H = SUBSETS[-1], subsets.Subset("ab", "abc")
    assert (values[H, everything], F3.weight(H)) == (3, 4)
    assert (values[~H, everything], F3.weight(~H)) == (Fraction(1, 3), Fraction(1, 4))
    assert sum(value != F3.weight(H, given=R) for (H, R), value in values.items()) == 2


def corollary_2() -> None:
    assert Posterior(F3, UNIFORM).bayes_factor({"a"}) == Fraction(8, 3)
    assert Posterior(F3, UNIFORM).bayes_factor({"a", "c"}) == Fraction(5, 4)


def corollary_3() -> None:
    """Between two single points the increase in odds is their likelihood ratio, whatever the prior."""
    prior = {"a": "1/3", "b": "2/3"}
    assert Posterior(F2, prior).odds({"a"}) == 1
    assert Posterior(F2, prior).bayes_factor({"a"}) == F2.weight({"a"}) == 2
    assert Posterior(F2, prior).odds({"b"}) == 1  # equal odds without inclusion, so not the "iff" of (13)


def appendix_a() -> None:
    def mass(prior, H) -> Value:
        return sum((prior[label] for label in H if label in prior), Value(0))

    # L is an upper probability: each L(H) is reached by a prior that L dominates.
    reaching = [{"a": Value(1)}, *({"a": 1 - F3.likeliness({t}), t: F3.likeliness({t})} for t in "bc")]
    assert all(max(mass(prior, H) for prior in reaching) == F3.likeliness(H) for H in SUBSETS)
    # The last is (3/4, 0, 1/4). Conditioned on R, it exceeds the conditional likeliness.
    prior, R = reaching[-1], {"b", "c"}
    assert mass(prior, {"c"}) / mass(prior, R) == 1 and F3.likeliness({"c"}, given=R) == Fraction(1, 2)
