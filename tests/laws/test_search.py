"""The search for counterexamples."""

import subprocess
import sys
from fractions import Fraction

import pytest

from exactev import InvalidInput, Likelihood, Undecided, laws, models, strategies
from exactev.bayes import Posterior
from exactev.laws import assume, find_counterexample, find_incoherence, implies
from exactev.testing import assert_weight


def total(f, H, partition):
    return max(f.likeliness(R) * f.likeliness(H, given=R) for R in partition)


def equation_5(f, A, B, R):
    return f.weight(A, B, given=R) == f.likeliness(A, given=R) / f.likeliness(B, given=R)


def equation_6(f, A, B, R):
    return f.likeliness(A | B, given=R) == max(f.likeliness(A, given=R), f.likeliness(B, given=R))


def equation_7(f, H, partition):
    return f.likeliness(H) == total(f, H, partition)


def equation_8(f, H, R):
    return f.weight(H, given=R) == f.likeliness(H, given=R) / f.unlikeliness(H, given=R)


def equation_9(f, H, R, partition):
    return f.weight(H, given=R) == total(f, H, partition) / total(f, ~H, partition)


def equation_12(f, A, B):
    return (f.weight(A) <= f.weight(B)) == implies(f, A, B)


@pytest.mark.parametrize("printed", [equation_9, equation_12])
def test_the_false_equations_fail_on_two_points(printed):
    example = find_counterexample(printed).counterexample
    assert len(example.likelihood.labels) == 2
    assert not printed(example.likelihood, **example.arguments)


@pytest.mark.parametrize(("printed", "points"), [(equation_5, 2), (equation_6, 2), (equation_7, 3), (equation_8, 3)])
def test_the_true_equations_have_no_counterexample(printed, points):
    search = find_counterexample(printed, points=points, examples=25)
    assert not search and search.undecided == 0 and search.held > 150
    assert f"every case of tables on {points} points" in str(search) and "25 random cases" in str(search)
    assert "not a proof" in str(search)


def test_a_counterexample_beyond_the_small_frames_is_shrunk():
    example = find_counterexample(lambda f, H: len(H) < 4).counterexample
    assert example.likelihood.labels == ("a", "b", "c", "d") and example.arguments == {"H": set("abcd")}


def test_the_random_stage_is_repeatable_and_leaves_the_grid():
    def bounded(f, H):
        return f.supremum(H).value <= 1

    first = find_counterexample(bounded)
    assert first.found and str(first) == str(find_counterexample(bounded))


def test_formulas_are_searched_by_strategy():
    search = find_counterexample(lambda f, H: f.weight(H) >= 1, likelihoods=strategies.likelihoods(1), examples=20)
    assert search.counterexample.likelihood.weight(search.counterexample.arguments["H"]) < 1


def test_a_bayes_factor_is_incoherent_and_a_posterior_is_not():
    example = find_incoherence(lambda f, H, prior: Posterior(f, prior).bayes_factor(H)).counterexample
    assert len(example.likelihood.labels) == 3 and example.arguments["A"] < example.arguments["B"]
    assert not find_incoherence(lambda f, H, prior: Posterior(f, prior).probability(H), points=2, examples=20)


def test_listed_hypotheses_reach_a_measure_as_they_were_written():
    p_values = {"mu = 0": 0.05, "mu <= 0": 0.025, "mu >= 0": 0.975}
    f = Likelihood("exp(-(mu - 1.96)^2 / 2)", {"mu": "reals"})
    search = find_incoherence(lambda f, H: p_values[H], likelihoods=f, hypotheses=list(p_values))
    assert search.counterexample.arguments == {"A": "mu = 0", "B": "mu <= 0"}


def test_a_failed_assert_is_a_counterexample():
    def asserted(f, H):
        assert f.likeliness(H) == 1
        return True

    assert find_counterexample(asserted).counterexample.arguments == {"H": set()}


def test_skipped_and_undecided_cases_are_counted_and_prove_nothing():
    def never_settled(f, H):
        assume(H)
        raise Undecided("no time")

    search = find_counterexample(never_settled, points=1, examples=0)
    assert (search.found, search.held, search.skipped, search.undecided) == (False, 0, 1, 1)
    assert "Nothing was tested" in str(search)


def test_a_frame_with_too_many_cases_is_reported_as_not_exhausted():
    search = find_counterexample(lambda f, A, B: True, points=26, max_cases=100, examples=0)
    assert search.held == 4 + 4 * 16 and "not every case of tables on 3 points" in search.searched[-1]
    large = Likelihood.from_table({f"t{i}": 1 for i in range(60)})
    assert find_counterexample(lambda f, H: True, likelihoods=large, max_cases=100, examples=5).held == 5


def test_an_error_in_the_conjecture_names_its_case():
    with pytest.raises(ZeroDivisionError) as caught:
        find_counterexample(lambda f, H: 1 / len(H) > 0)
    assert "H = set()" in caught.value.__notes__[0]


@pytest.mark.parametrize(
    ("conjecture", "options", "cause"),
    [
        (lambda f, H: None, {}, "True or False"),
        (lambda f, H: f.weight(H), {}, "True or False"),
        (lambda: True, {}, "take a likelihood"),
        (lambda f, *H: True, {}, "plain named"),
        ("W(H) > 1", {}, "a function"),
        (equation_12, {"points": 0}, "points"),
        (equation_12, {"examples": -1}, "examples"),
        (equation_12, {"hypotheses": ["p > 0"]}, "likelihoods="),
        (equation_12, {"likelihoods": "p^2"}, "Likelihood or a hypothesis strategy"),
        (equation_12, {"likelihoods": strategies.tables()}, "Likelihood.from_table"),
        (lambda f, prior: True, {"likelihoods": strategies.likelihoods(1)}, "only for tables"),
    ],
)
def test_bad_input_names_its_cause(conjecture, options, cause):
    with pytest.raises(InvalidInput, match=cause):
        find_counterexample(conjecture, **options)


def test_only_the_random_stage_needs_the_hypothesis_library():
    script = """
import sys
sys.modules["hypothesis"] = None
from exactev import laws
print(laws.find_counterexample(lambda f, H: True, points=1, examples=0).held)
laws.find_counterexample(lambda f, H: True, points=1)
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert run.stdout == "2\n" and "exactev[laws]" in run.stderr.splitlines()[-1]


def test_a_report_serves_as_the_conjecture():
    search = find_counterexample(lambda f, H, R: laws.check_lemma_1(f, H, given=R), points=2, examples=0)
    assert search.held == 2 * 1 + 4 * (3 + 3 + 3 + 2)  # each H, with each R of positive likeliness


@pytest.mark.parametrize(
    ("other", "counts"),
    [
        (lambda: Likelihood("2 + sin(x^2)", {"x": "[0, 9]"}, timeout=1e-9), (False, 0, 2)),
        (lambda: Likelihood("x^2", {"x": "reals"}), (False, 2, 0)),
        (lambda: Likelihood("x", {"x": "[0, 2]"}), (True, 0, 0)),
    ],
    ids=["undecided", "undefined", "refuted"],
)
def test_only_a_refuted_claim_is_a_counterexample(other, counts):
    def conjecture(f, H):
        assert_weight(other(), 1, "x > 1")
        return True

    search = find_counterexample(conjecture, points=1, examples=0)
    assert (search.found, search.skipped, search.undecided) == counts


def test_a_conjecture_about_two_likelihoods():
    def pooled(f, g, A):
        return (f * g).weight(A) <= f.weight(A) * g.weight(A)

    example = laws.find_counterexample(pooled, examples=0).counterexample
    assert not pooled(example.likelihood, **example.arguments)


def test_whole_numbers_that_are_no_data_are_outside_the_assumptions():
    search = laws.find_counterexample(lambda n, k: models.binomial(k, n).weight("p > 1/2") < 8, examples=0)
    assert search.counterexample.arguments == {"n": 3, "k": 3}
    assert search.skipped


def test_a_conjecture_that_is_refused_in_every_case_is_an_error():
    with pytest.raises(InvalidInput, match="unknown name 'q'"):
        laws.find_counterexample(lambda n: models.binomial(0, n + 1).weight("q > 1/2") < 8, examples=0)


def test_conjectures_about_belief_functions():
    def commutes(belief1, belief2, A):
        return belief1.combine(belief2).belief(A) == belief2.combine(belief1).belief(A)

    search = laws.find_counterexample(commutes, points=2, examples=10)
    assert search.held > 100 and not search
    example = laws.find_counterexample(lambda belief: belief.combine(belief) == belief).counterexample
    assert example.arguments["belief"].masses == {frozenset("a"): Fraction(1, 2), frozenset("ab"): Fraction(1, 2)}
