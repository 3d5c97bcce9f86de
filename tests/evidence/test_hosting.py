"""The engine as a guest in a program: deadlines, threads, global settings and Ctrl-C."""

import itertools
import random
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from types import SimpleNamespace

import flint
import mpmath
import numpy as np
import pytest

from exactev import Likelihood, Undecided, budget
from exactev.constants import enclose
from exactev.formula.algebra import total
from exactev.formula.functions import FUNCTIONS, apply
from exactev.formula.graph import column
from tests.solver.test_reference_cases import CASES, answers, known_digits, likelihood, reference
from tests.truth import assert_certified, assert_within, mp

VARIED = ["needle_smooth", "gamma_shape", "capture_recapture", "ecmo", "hardy_weinberg_curve", "challenger"]


def assert_answered(case, f):
    for value, text in answers(case, f):
        assert_certified(value, reference(text), known_digits(text))


@pytest.mark.parametrize("name", [*VARIED, "cauchy_locscale_20", "weibull_20", "unbounded_numerator"])
def test_wherever_time_runs_out_the_bounds_hold_and_the_likelihood_stays_usable(name, monkeypatch):
    """The clock advances at each reading, so the moments at which time runs out are the same on every machine."""
    case, rng, readings = CASES[name], random.Random(name), itertools.count()
    clock = SimpleNamespace(now=0.0, jump_at=-1)

    def monotonic():
        clock.now += 1e9 if next(readings) == clock.jump_at else 0.01
        return clock.now

    monkeypatch.setattr(budget, "time", SimpleNamespace(monotonic=monotonic))
    whole = likelihood(case, timeout=1e6)
    start = next(readings)
    answers(case, whole)
    needed, stopped = next(readings) - start, 0
    for _ in range(4):
        f = likelihood(case, timeout=1e6)
        clock.jump_at = next(readings) + rng.randrange(2, needed)
        try:
            answers(case, f)
        except Undecided as undecided:
            stopped += 1
            assert "timeout" in str(undecided)
            bounds = undecided.bounds if case["ask"] == "weight" else map(mp.log, undecided.bounds)
            assert_within(bounds, reference(case["answer"]), known_digits(case["answer"]))
    clock.jump_at = -1
    assert stopped
    assert_answered(case, f)


def test_a_real_timeout_gives_bounds():
    case = CASES["mixture_20"]
    with pytest.raises(Undecided, match="timeout") as raised:
        likelihood(case, timeout=1e-4).supremum()
    assert_within(map(mp.log, raised.value.bounds), reference(case["answer"]), known_digits(case["answer"]))


def test_the_deadline_is_heeded_between_rows_at_many_digits(monkeypatch):
    """The clock advances by a second at each sine."""
    taken = []
    timed = replace(FUNCTIONS["sin"], ball=lambda x: (taken.append(x), x.sin())[1])
    monkeypatch.setitem(FUNCTIONS, "sin", timed)
    monkeypatch.setattr(budget, "time", SimpleNamespace(monotonic=lambda: len(taken)))
    x = column(map(flint.fmpq, range(2, 100)))
    with pytest.raises(Undecided, match="timeout"), budget.answering(5):
        enclose(total(apply("sin", x), x.rows), 10_000)
    assert len(taken) == 6


def test_threads_share_likelihoods_and_get_right_answers():
    asked = [(CASES[name], likelihood(CASES[name])) for name in VARIED] * 3

    def bounds(job, digits):
        return answers(*job)[0][0].bounds(digits)

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(6) as pool:
            found = list(pool.map(bounds, asked, range(30, 1000, 20)))
    finally:
        sys.setswitchinterval(interval)
    for (case, _), (lower, upper), digits in zip(asked, found, range(30, 1000, 20), strict=False):
        assert_within((lower, upper), reference(case["answer"]), known_digits(case["answer"]))
        assert mp.fsub(upper, lower, exact=True) <= mp.mpf(lower) * mp.mpf(10) ** -digits


def everything_about(f, hypothesis):
    weight, found = f.weight(hypothesis), f.likelihood_set(confidence=0.95, of=f.names[0])
    ends = [end._mpf_ for end in (*weight.bounds(40), *found.pieces[0].lower.bounds(40))]
    texts = [weight.decimal(40), repr(weight), repr(weight.numerator), repr(found), repr(weight + 1), weight.explain()]
    return ends, texts, float(weight), weight.exact, weight.grade


@pytest.mark.parametrize(
    ("formula", "space", "hypothesis"),
    [
        ("p^9*(1-p)^8", {"p": "[0, 1]"}, "p > 0.2"),
        ("exp(-x^2)*(2+sin(3*x))/gamma(2+x^2)", {"x": "reals"}, "x > pi/9"),
        ("exp(3*a+5*b-exp(a)-exp(a+b)-exp(a+2*b)*sqrt(2))", {"a": "reals", "b": "reals"}, "b > 0"),
    ],
)
def test_global_settings_are_kept_and_change_no_result(formula, space, hypothesis, monkeypatch):
    expected = everything_about(Likelihood(formula, space), hypothesis)
    for owner, setting, value in ((mpmath.mp, "prec", 7), (flint.ctx, "prec", 5), (flint.ctx, "cap", 1)):
        monkeypatch.setattr(owner, setting, value)
    generator = np.random.get_state()[1].tolist(), random.getstate()
    with np.errstate(all="raise"):
        assert everything_about(Likelihood(formula, space), hypothesis) == expected
        assert set(np.geterr().values()) == {"raise"}
    assert (mpmath.mp.prec, flint.ctx.prec, flint.ctx.cap) == (7, 5, 1)
    assert (np.random.get_state()[1].tolist(), random.getstate()) == generator


INTERRUPTED = """
import signal, flint
from exactev import Likelihood
from exactev.interval.search import Search

signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits SIGINT ignored
run = Search.run
Search.run = lambda *arguments: (print("searching", flush=True), run(*arguments))[1]
waves = "+".join(f"sin({k}*u*v+w*x-{k}*y*u)*cos(v*y-{k}*w+x*u)" for k in range(5, 9))
f = Likelihood.from_log(waves, dict.fromkeys("uvwxy", "[-20, 20]"), timeout=60)
try:
    f.supremum()
except KeyboardInterrupt:
    print(f.supremum("u = 0 and v = 0 and w = 1 and y = 0 and 0 <= x <= 1").value.log().decimal(30), flint.ctx.prec)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGINT for a child process")
def test_ctrl_c_stops_a_long_search_and_leaves_the_likelihood_usable():
    with subprocess.Popen([sys.executable, "-c", INTERRUPTED], stdout=subprocess.PIPE, text=True) as child:
        try:
            assert child.stdout.readline() == "searching\n"
            time.sleep(0.3)
            child.send_signal(signal.SIGINT)
            logarithm, precision = child.communicate(timeout=20)[0].splitlines()[-1].split()
        finally:
            child.kill()
    assert_within([mp.mpf(logarithm)] * 2, mp.sin(1) * mp.fsum(map(mp.cos, range(5, 9))), 28)
    assert precision == "53"
