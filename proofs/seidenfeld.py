"""The numbers and formulas in Seidenfeld (1978).

sympy does algebra here, and only that: each identity is settled by cancelling a rational function to 0.
"""

from fractions import Fraction

from sympy import Matrix, Rational, cancel, diff, exp, log, oo, pi, sqrt, symbols

from exactev import Likelihood
from exactev.belief import BeliefFunction
from exactev.common import subsets
from proofs.bickel import F3, SUBSETS

support = BeliefFunction.from_likelihood
HEAD = Likelihood.from_table({"theta1": "0.9", "theta2": "0.3"})
TAIL = Likelihood.from_table({"theta1": "0.1", "theta2": "0.7"})
THETA1, THETA2 = {"theta1"}, {"theta2"}

x, y, rho, n, U, V = symbols("x y rho n U V")
CORRELATIONS = {rho: "(-1, 1)"}
EXPONENT = -(U - 2 * V * rho) / (2 * (1 - rho**2))
AS_PRINTED = (1 - rho) ** (-n / 2) * exp(EXPONENT)
CORRECTED = (1 - rho**2) ** (-n / 2) * exp(EXPONENT)


def _normal(point: Matrix, covariance: Matrix):
    """A centred normal density is exp(exponent) / sqrt(scale). Returns both."""
    return -(point.T * covariance.inv() * point)[0] / 2, (2 * pi * covariance).det()


def _one_pair():
    return _normal(Matrix([x, y]), Matrix([[1, rho], [rho, 1]]))


def _likelihood(formula, pairs) -> Likelihood:
    sums = {n: len(pairs), U: sum(a * a + b * b for a, b in pairs), V: sum(a * b for a, b in pairs)}
    return Likelihood(formula.subs(sums), CORRELATIONS)


def ignorance() -> None:
    """Heads, tails or edge: the vacuous function gives each outcome [0, 1], and their disjunction 1."""
    outcomes = ("heads", "tails", "edge")
    vacuous = support(Likelihood.from_table(dict.fromkeys(outcomes, 1)))
    assert all(vacuous.belief({each}) == 0 and vacuous.plausibility({each}) == 1 for each in outcomes)
    assert vacuous.belief(set(outcomes)) == 1


def support_and_plausibility() -> None:
    S = support(F3)
    for H in SUBSETS:
        assert S.belief(H) == 1 - F3.supremum(~H).value / F3.supremum().value
        assert S.plausibility(H) == F3.likeliness(H) == 1 - S.belief(~H)
    # With A in place of its complement, as the scan has it, the whole frame would get no support.
    assert 1 - F3.likeliness(SUBSETS[-1]) == 0 and S.belief(SUBSETS[-1]) == 1
    # On the paper's own frame, 0 < θ < 1, one head has a supremum but no maximum.
    assert not Likelihood("theta", {"theta": "(0, 1)"}).supremum().attained


def pooled_coin() -> None:
    pooled = support(HEAD * TAIL)
    assert pooled.belief(THETA1) == 0 and pooled.belief(THETA2) == Fraction(4, 7)


def combined_coin() -> None:
    head, tail = support(HEAD), support(TAIL)
    assert head.belief(THETA1) == Fraction(2, 3) and tail.belief(THETA2) == Fraction(6, 7)
    assert head.conflict(tail) == Fraction(4, 7)
    combined = head.combine(tail)
    assert combined.belief(THETA1) == Fraction(2, 9) and combined.belief(THETA2) == Fraction(6, 9)


def relative_plausibility() -> None:
    def both_ways(f, g, A, B):
        return [S.plausibility(A) / S.plausibility(B) for S in (support(f).combine(support(g)), support(f * g))]

    assert both_ways(HEAD, TAIL, THETA1, THETA2) == [Fraction(3, 7), Fraction(3, 7)]
    f, g = (Likelihood.from_table(dict.fromkeys("abc", "1/2") | {best: 1}) for best in "ab")
    assert both_ways(f, g, {"a"}, {"c"}) == [2, 2]
    assert both_ways(f, g, {"a", "b"}, {"c"}) == [3, 2]


def bivariate_likelihood() -> None:
    # One pair has the exponent of the formula, which is linear in U and V, and a scale of (2π)² (1 - ρ²).
    # So n independent pairs have the sums U and V in the exponent, and the factor (1 - ρ²)^(-n/2).
    exponent, scale = _one_pair()
    assert cancel(exponent - EXPONENT.subs({U: x**2 + y**2, V: x * y})) == 0
    assert cancel(EXPONENT - U * diff(EXPONENT, U) - V * diff(EXPONENT, V)) == 0
    assert cancel(scale - (2 * pi) ** 2 * (1 - rho**2)) == 0
    density = Likelihood((exp(exponent) / sqrt(scale)).subs({x: 1, y: 0}), CORRELATIONS)
    sources = density, _likelihood(CORRECTED, [(1, 0)]), _likelihood(AS_PRINTED, [(1, 0)])
    assert [f.weight("rho = 3/5", "rho = -3/5") for f in sources] == [1, 1, 2]


def bivariate_score() -> None:
    _, scale = _one_pair()
    score = diff(EXPONENT - n * log(scale) / 2, rho)
    assert cancel(score + (n * rho**3 - V * rho**2 + (U - n) * rho - V) / (1 - rho**2) ** 2) == 0
    for on_a_diagonal in [(1, 1), (2, 2)], [(1, -1)]:  # U = 2|V|
        assert _likelihood(CORRECTED, on_a_diagonal).supremum().value.exact == oo


def ancillary_margins() -> None:
    # The density is a standard normal one in either coordinate, times a normal one in the other, which integrates to 1.
    exponent, scale = _one_pair()
    margins = []
    for seen, other in (x, y), (y, x):
        own, own_scale = _normal(Matrix([seen]), Matrix([1]))
        rest, rest_scale = _normal(Matrix([other - rho * seen]), Matrix([1 - rho**2]))
        assert cancel(exponent - own - rest) == 0 and cancel(scale - own_scale * rest_scale) == 0
        margins.append(support(Likelihood((exp(own) / sqrt(own_scale)).subs({x: 1, y: 2}), CORRELATIONS)))
    for S in *margins, margins[0].combine(margins[1]):
        assert all(S.belief(H) == 0 and S.plausibility(H) == 1 for H in ("rho > 0", "rho < -0.9", "rho > 0.9"))
    assert support(_likelihood(CORRECTED, [(1, 2)])).belief("rho > 0") > Rational(1, 2)


def redundant_summaries() -> None:
    head = support(HEAD)
    assert head.belief(THETA1) == Fraction(2, 3) and head.combine(head).belief(THETA1) == Fraction(8, 9)


def sufficient_statistic() -> None:
    """Head, tail, head, against the report "two heads in three flips"."""
    head, tail = (Likelihood(chance, {"theta": "(0, 1)"}) for chance in ("theta", "1 - theta"))
    sequence, count = head * tail * head, Likelihood("binomial(3, 2) * theta^2 * (1 - theta)", {"theta": "(0, 1)"})
    assert sequence.weight("theta > 1/2") == count.weight("theta > 1/2") == Fraction(32, 27)
    assert support(sequence).belief("theta > 1/2") == support(count).belief("theta > 1/2") == Fraction(5, 32)


def footnote_3() -> None:
    vacuous, head, tail = BeliefFunction({("theta1", "theta2"): 1}), support(HEAD), support(TAIL)
    for H in subsets.all_subsets(HEAD.labels):
        assert vacuous.combine(head).belief(H) == head.belief(H)
        assert head.combine(tail).belief(H) == tail.combine(head).belief(H)
    certain = [BeliefFunction({(label,): 1}, frame=HEAD.labels) for label in HEAD.labels]
    assert certain[0].conflict(certain[1]) == 1


def note_7() -> None:
    """The prior (1/2, 1/3, 1/6) times F3 is proportional to (12, 4, 1)."""
    combined = BeliefFunction({("a",): "1/2", ("b",): "1/3", ("c",): "1/6"}).combine(support(F3))
    assert [combined.belief({label}) for label in "abc"] == [Fraction(mass, 17) for mass in (12, 4, 1)]


def between_the_papers() -> None:
    S = support(F3)
    for H in SUBSETS:
        assert S.plausibility(H) == F3.likeliness(H)
        assert S.belief(H) == F3.necessity(H) == 1 - min(1, 1 / F3.weight(H))
    for R in SUBSETS[1:]:
        conditioned = S.combine(BeliefFunction({tuple(R): 1}, frame=F3.labels))
        assert all(conditioned.plausibility(H) == F3.likeliness(H, given=R) for H in SUBSETS)
