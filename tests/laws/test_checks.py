"""Verdicts, and the laws on a user's likelihood."""

from fractions import Fraction

import pytest
from sympy import Interval, pi

from exactev import InvalidInput, Likelihood, Undecided, Undefined, Value, laws
from exactev.laws import Verdict


@pytest.fixture
def coin():
    return Likelihood("p^9 * (1 - p)^8", {"p": "[0, 1]"})


def enclosed_only(number, most_digits=1000):
    """A value whose ties cannot be proved, as a certified one's may not be."""

    def undecided(*_):
        raise Undecided("a tie")

    def bounds(self, digits=30):
        return Value(number).bounds(digits) if digits <= most_digits else undecided()

    comparisons = dict.fromkeys(["__eq__", "__le__", "__ge__"], undecided)
    return type("Enclosed", (Value,), comparisons | {"bounds": bounds})(number)


def test_every_law_is_proved_for_a_binomial(coin):
    report = laws.check_laws(coin, "p > 0.2", Interval(0, 0.5), given="p < 0.9", partition=["p < 0.4", "p >= 0.4"])
    assert report and report.verdict is Verdict.PROVED
    assert {check.law[: check.law.index(")") + 1] for check in report} == {
        *("(5)", "(6)", "(7)", "(8)", "(9, repaired)", "(Lemma 1)", "(reciprocity)", "(coherence)")
    }


@pytest.mark.parametrize(
    ("check", "question"),
    [
        (laws.check_theorem_1, "weight"),
        (laws.check_theorem_1, "likeliness"),
        (laws.check_corollary_1, "weight"),
        (laws.check_corollary_1, "unlikeliness"),
        (laws.check_lemma_1, "likeliness"),
        (laws.check_lemma_1, "unlikeliness"),
        (laws.check_laws, "weight"),
    ],
)
def test_a_wrong_answer_is_refuted(coin, monkeypatch, check, question):
    assert check(coin, "p > 0.2")
    right = getattr(Likelihood, question)
    monkeypatch.setattr(Likelihood, question, lambda *arguments, **options: right(*arguments, **options) / 1000)
    report = check(coin, "p > 0.2")
    assert not report and report.verdict is Verdict.REFUTED and " against " in str(report)


def test_overlapping_enclosures_are_consistent_and_never_proved():
    check = laws.check_equal(enclosed_only(pi), pi, digits=40)
    assert check.verdict is Verdict.CONSISTENT and str(check).startswith("consistent to 40 digits")
    with pytest.raises(Undecided):
        bool(check)


def test_separate_enclosures_settle_the_matter():
    near = Fraction(1, 3) + Fraction(1, 10**29)
    assert laws.check_equal(enclosed_only(near), "1/3").verdict is Verdict.REFUTED
    assert laws.check_at_most(enclosed_only(near), "1/3").verdict is Verdict.REFUTED
    assert laws.check_at_most("1/3", enclosed_only(near)).verdict is Verdict.PROVED


def test_digits_that_were_not_reached_are_not_claimed():
    assert laws.check_equal(enclosed_only(pi, most_digits=10), pi).verdict is Verdict.UNDECIDED


def test_coherence_of_another_measure(coin):
    assert laws.check_coherence(coin, "p = 0.5", "p <= 0.5", "p < 0.1")
    report = laws.check_coherence(coin, "p = 0.2", "p <= 0.6", measure=lambda f, H: f.unlikeliness(H))
    assert len(report) == 1 and report.verdict is Verdict.REFUTED
    assert laws.check_coherence(coin, "p = 0.2", "p <= 0.6", measure=Likelihood.likeliness, given="p > 0.1")


def test_inclusion_is_read_inside_the_condition(coin):
    assert not laws.implies(coin, "p > 0.2", "p > 0.3")
    assert laws.implies(coin, "p > 0.2", "p > 0.3", given="p > 0.4")


def test_laws_whose_assumptions_fail_are_undefined(coin):
    with pytest.raises(Undefined):
        laws.check_lemma_1(coin, "p > 0.2", given="p = 0")
    with pytest.raises(Undefined):
        laws.check_theorem_1(coin, "p > 0.2", partition=["p = 0", "p > 0"])
    with pytest.raises(Undefined):
        laws.check_laws(Likelihood("1/p", {"p": "(0, 1]"}), "p > 0.2")


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda f: laws.check_theorem_1(f, "p > 0.2", partition=["p < 0.5", "p > 0.5"]), "does not cover"),
        (lambda f: laws.check_theorem_1(f, "p > 0.2", partition="p < 0.5"), "list"),
        (lambda f: laws.check_laws(f), "at least one"),
        (lambda f: laws.check_laws(f, "p > 0.2", digits=0), "digits"),
        (lambda f: laws.check_coherence(f, "p < 0.2", "p > 0.5"), "nested pair"),
        (lambda f: laws.check_equal(float("nan"), 1), "nan"),
    ],
)
def test_bad_input_names_its_cause(coin, call, cause):
    with pytest.raises(InvalidInput, match=cause):
        call(coin)
