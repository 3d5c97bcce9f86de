"""A slice of the campaign, and proof that its oracle catches planted faults."""

import time
from fractions import Fraction

import pytest

from exactev import Likelihood, models
from exactev.evidence.guards import GuardFailure
from tests.campaign import fits, trial
from tests.campaign.precise import At, NoValue, mp, real
from tests.campaign.problems import Problem, generate
from tests.campaign.trees import ALWAYS, add, div, exp, interval, log, mul, neg, power, primitive, sub, tree

HALF = Fraction(1, 2)
COIN = mul(power("x", 9), power(sub(1, "x"), 8))
HILL = exp(neg(add(power(sub("x", 1), 2), power(sub("y", "x"), 2))))


@pytest.mark.parametrize(("parameters", "count", "least_decided"), [(1, 24, 0.9), (2, 10, 0.8), (3, 2, 0.5)])
def test_slice_shows_no_fault_and_is_mostly_decided(monkeypatch, parameters, count, least_decided):
    monkeypatch.setattr(time, "monotonic", time.process_time)  # so that the machine's load changes no share
    reports = [trial.run_trial(generate(0, index, parameters), timeout=0.5) for index in range(count)]
    assert [fault for report in reports for fault in report.faults] == []
    stages = ("undecided", "undecided likelihood set")
    decided = [
        report.verdict != "undecided" and all(note[0] not in stages for note in report.notes) for report in reports
    ]
    assert sum(decided) >= least_decided * count


def test_slice_of_fits_shows_no_fault_and_is_mostly_decided(monkeypatch):
    monkeypatch.setattr(time, "monotonic", time.process_time)
    reports = [fits.run_fit(fits.generate_fit(0, index), timeout=0.5) for index in range(8)]
    assert [fault for report in reports for fault in report.faults] == []
    assert sum(report.verdict != "undecided" for report in reports) >= 4


def test_a_fit_that_scipy_beats_is_a_fault(monkeypatch):
    fit = fits.Fit("distribution", "expon", {"scale": 2.0}, {"loc": 0}, {}, [1, 2, 4])
    assert fits.run_fit(fit, timeout=30).faults == []
    monkeypatch.setattr(fit, "likelihood", lambda _: models.distribution("expon", [1, 2, 5], loc=0))
    assert [cause for _, cause, _ in fits.run_fit(fit, timeout=30).faults] == ["scipy finds a higher point"]


def test_a_seed_and_an_index_fix_the_problem():
    assert generate(5, 7) == generate(5, 7) != generate(5, 8)


def _problem(formula, hypothesis, **space):
    return Problem("planted", formula, False, space, ALWAYS, hypothesis, None, ALWAYS)


BINOMIAL = _problem(COIN, tree("<", "x", HALF), x=interval(0, 1))
ORDERED = _problem(HILL, tree(">=", "y", add("x", 1)), x=interval(None, None), y=interval(None, None))


@pytest.mark.parametrize(
    ("problem", "typed", "heard", "cause"),
    [
        (BINOMIAL, "x < 1/2", "x <= 1/2", "a maximizer is outside the hypothesis"),
        (BINOMIAL, "x < 1/2", "x < 1/2 - 1e-20", "a point beats the supremum"),
        (BINOMIAL, "x < 1/2", "x < 0", "a hypothesis is called empty"),
        (BINOMIAL, "x < 1/2", "x < 0.52", "no point comes close"),
        (BINOMIAL, "x^9", "(1 + 1e-25)*x^9", "a maximizer has another value"),
        (BINOMIAL, "x^9", "(x - 1/2)*x^9", "no flaw was found in refused input"),
        (BINOMIAL, "x^9", "0*x^9", "a space is refused as empty or zero"),
        (ORDERED, "x + 1", "x + 1.000001", "a point beats the supremum"),
    ],
)
def test_an_engine_that_mishears_is_caught(monkeypatch, problem, typed, heard, cause):
    assert trial.run_trial(problem, timeout=30).verdict == "exact"
    faithful = trial.text
    monkeypatch.setattr(trial, "text", lambda node: faithful(node).replace(typed, heard))
    monkeypatch.setattr(trial, "sympy_hypothesis", lambda *_: None)
    assert cause in [note[1] for note in trial.run_trial(problem, timeout=30).notes]


@pytest.mark.parametrize(("k", "cause"), [("7.99999", "misses a point"), ("8.00001", "has a point too many")])
def test_a_wrong_likelihood_set_is_caught(k, cause):
    f = Likelihood("x^9*(1-x)^8", {"x": "[0, 1]"})
    whole = trial.claims.Enclosure.of(f.supremum().value.bounds(), sharp=True)

    def causes(level):
        pieces = trial.level_sets.pieces_of(f.likelihood_set(level))
        return [why for _, why, _ in trial.level_sets.complaints(BINOMIAL, "x", pieces, whole, 8)]

    assert (causes(8), causes(k)) == ([], [f"a likelihood set {cause}"])


@pytest.mark.parametrize(
    ("seed", "index"),
    [(1978, 1701), (1978, 2164), (14, 2017)],
    ids=["a saturated erf", "exp(-9e38) in an exact form", "a maximizer 1e-82 inside an open end"],
)
def test_a_limit_of_the_oracle_is_no_fault(seed, index):
    assert trial.run_trial(generate(seed, index), timeout=30).faults == []


@pytest.mark.parametrize(
    "formula", [power("x", 2), tree("erf", power("x", 2)), add(1, exp(neg(div(10**9, power("x", 2)))))]
)
def test_a_maximizer_that_is_left_out_is_caught_even_where_f_is_saturated(monkeypatch, formula):
    listed = trial.claims._witnesses
    monkeypatch.setattr(trial.claims, "_witnesses", lambda answer: listed(answer)[:1])
    problem = _problem(formula, tree("!=", "x", 1), x=tree("{}", -40, 1, 40))
    assert "a maximizer is not listed" in [note[1] for note in trial.run_trial(problem, timeout=30).faults]


def test_a_crash_is_a_fault(monkeypatch):
    monkeypatch.setattr(Likelihood, "weight", lambda *_: 1 / 0)
    assert [note[0] for note in trial.run_trial(BINOMIAL, timeout=30).faults] == ["CRASH"]


def test_a_failed_guard_is_a_fault(monkeypatch):
    def withheld(*_):
        raise GuardFailure("planted")

    monkeypatch.setattr(Likelihood, "weight", withheld)
    assert [note[0] for note in trial.run_trial(BINOMIAL, timeout=30).faults] == ["GUARD"]


def test_the_oracle_keeps_the_conventions():
    at_zero = At({"x": Fraction(0)})
    assert at_zero.value(power("x", "x")) == 1
    assert at_zero.value(mul("x", log("x"))) == 0
    assert real(at_zero.value(log("x"))) == -mp.inf
    with pytest.raises(NoValue):
        at_zero.value(primitive(div("x", "x")))
