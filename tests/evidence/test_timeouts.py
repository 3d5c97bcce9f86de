"""One timeout covers building, validity and the first question. The clock here moves only when it is read."""

import itertools
import time
from functools import partial

import pytest

from exactev import Likelihood, Undecided, models
from exactev.belief import BeliefFunction
from exactev.budget import answering, check_time
from exactev.evidence import base, likelihood
from exactev.formula.graph import number
from exactev.region.spans import Span, whole_points


@pytest.fixture
def clock(monkeypatch):
    ticks = itertools.count()
    monkeypatch.setattr(time, "monotonic", lambda: next(ticks) / 1000)


def _endless(*_):
    while True:
        check_time()


@pytest.mark.parametrize(
    "build", [partial(Likelihood, "x", {"x": "[0, 1]"}), partial(models.iid, "1 + t*x", [1, 2], {"t": "[0, 1]"})]
)
def test_validity_is_not_given_the_timeout_twice(monkeypatch, clock, build):
    monkeypatch.setattr(base, "check_likelihood", _endless)
    with pytest.raises(Undecided, match="timeout of 5 s"):
        build(timeout=5).supremum()
    assert 5 < time.monotonic() < 6


def test_reading_is_under_the_timeout(monkeypatch, clock):
    monkeypatch.setattr(likelihood.building, "from_input", lambda *_, is_log: _endless())
    with pytest.raises(Undecided, match="not read within the timeout of 2 s"):
        Likelihood("x", {"x": "[0, 1]"}, timeout=2)


def test_a_large_table_has_a_support_function():
    support = BeliefFunction.from_likelihood(Likelihood.from_table({k: k for k in range(1, 12_001)}))
    assert 12_000 * support.plausibility({5, 7}) == 7 and support.frame is None


def test_the_deadline_stops_a_walk_over_whole_numbers(clock):
    reached = []
    with pytest.raises(Undecided, match="timeout"), answering(0.1):
        for point in whole_points(Span(number(1), number(1000), False, False)):
            reached.append(point)
    assert 50 < len(reached) <= 100


def test_a_zero_too_close_to_an_end_is_given_up_before_one_call_outlasts_the_timeout():
    f = Likelihood.from_log("(2*x - 14/5)*csch(x) - factorial(exp(x + 18/5))^2", {"x": "[0, oo)"})
    with pytest.raises(Undecided, match="too close to an end"):
        f.likelihood_set(2)
