"""Each kind of answer has a certificate, whose claim is the answer to the digits asked for."""

import gc
import json
import subprocess
import sys
from fractions import Fraction

import pytest

from exactev import InvalidInput, Likelihood, Undecided, checker, models, regression
from exactev.certificates import boxes, forecasts, upper
from exactev.checker import terms
from exactev.errors import Unable
from tests.checker.samples import ANSWERS


def assert_encloses(claim, value, digits=20):
    if value.decimal(3) in ("oo", "-oo"):
        assert claim["log_lower"] == claim["log_upper"] == value.decimal(3)
    else:
        lower, upper = Fraction(claim["log_lower"]), Fraction(claim["log_upper"])
        assert lower <= Fraction(value.decimal(digits + 20)) <= upper <= lower + Fraction(1, 10**digits)


@pytest.mark.parametrize("name", ANSWERS)
def test_the_claim_is_the_answer(name):
    answer = ANSWERS[name]()
    certificate = json.loads(json.dumps(answer.certificate()))
    assert list(certificate) == ["version", "problem", "claim", "proof"]
    claim = certificate["claim"]
    if claim["kind"] in ("supremum", "weight", "local_maximum"):
        assert_encloses(claim, getattr(answer, "value", answer).log())
    for bounds, piece in zip(claim.get("pieces", ()), answer.pieces if "pieces" in claim else (), strict=True):
        for end in ("lower", "upper"):
            least, most = map(Fraction, bounds[end])
            assert least <= Fraction(getattr(piece, end).decimal(40)) <= most <= least + abs(least) / 10**20


@pytest.mark.parametrize("digits", [1, 100])
def test_other_digits(digits):
    top = models.gamma([1, 2, 6]).supremum()
    assert_encloses(top.certificate(digits=digits)["claim"], top.value.log(), digits)


@pytest.mark.parametrize("digits", [0, 1001, 2.5, "20", True])
def test_digits_are_checked(digits):
    with pytest.raises(InvalidInput, match="digits must be a whole number from 1 to 1000"):
        ANSWERS["coin"]().certificate(digits)


def test_the_problem_is_as_stated():
    f = Likelihood("pi^2*(1 - pi)*q/q", {"pi": "[0, 1]", "q": "(0, 1]"})
    assert f.supremum("pi < 1/3", given="q != 1/2").certificate()["problem"] == {
        "parameters": ["pi", "q"],
        "likelihood": "`pi`^2*(1 - `pi`)*q/q",
        "space": "`pi` >= 0 and `pi` <= 1 and q > 0 and q <= 1",
        "given": "q != 0.5",
        "hypothesis": "`pi` < 1/3",
    }


def test_what_cannot_be_certified_is_named():
    f = Likelihood("exp(-x^2)*zeta(3, x)", {"x": "[1, 2]"})
    with pytest.raises(Undecided, match="no certificate: the problem holds the function zeta"):
        f.supremum().certificate()


def test_the_solvers_step_is_named(monkeypatch):
    def stuck(*_):
        raise Unable("on purpose")

    monkeypatch.setattr(upper, "_by_boxes", stuck)
    with pytest.raises(Undecided, match=r"the solver's step \(.* in b, after profiling a\) has no proof.*on purpose"):
        ANSWERS["profiled"]().certificate()


def test_a_wrong_forecast_is_mended(monkeypatch):
    monkeypatch.setattr(forecasts, "_NOISE", -0.01)  # floats then close boxes that pass the bound
    top, verify, tried = ANSWERS["squares"](), checker.verify, []
    monkeypatch.setattr(checker, "verify", lambda certificate: tried.append(certificate) or verify(certificate))
    assert_encloses(top.certificate()["claim"], top.value.log())
    assert len(tried) == 2


def test_a_form_that_needs_fewer_boxes_is_taken(monkeypatch):
    space = {"a": "[0.1, 9]", "b": "[0.1, 9]"}
    top = models.iid("log(a^y*exp(-a) + 2*b^y*exp(-b))", {"y": [1, 2, 7, 8]}, space, log=True).supremum()
    plain = top.certificate()["proof"]["supremum"]["upper"]
    monkeypatch.setattr(boxes, "_DEAR", 20)
    certificate = top.certificate()
    assert_encloses(certificate["claim"], top.value.log())
    assert len(certificate["proof"]["supremum"]["upper"]) < len(plain)


GROUPS = {"n": [3, 4, 5], "m": [1, 4, 9], "w": [2, 3, 5]}
PROFILED = {
    "a common scale": (
        "-(n - 1)/2*log(v) - log(v + n*u)/2 - w/(2*v) - n*(m - b)^2/(2*(v + n*u))",
        {"b": "reals", "u": "[0, oo)", "v": "(0, oo)"},
    ),
    "a power of a scale": (
        "log(r/s) + (r - 1)*log((n + m)/s) - ((n + m)/s)^r + (w/s)^r",
        {"s": "(0, oo)", "r": "(0, oo)"},
    ),
    "a sign that needs cases": ("-(w - a*(1 - exp(-b*m)))^2", {"a": "reals", "b": "reals"}),
    "the reciprocal of an amplitude": ("-(1/w - 1/(a + b*m))^2", {"a": "(0, oo)", "b": "(0, oo)"}),
    "a variable that divides out": (
        "log(c/s) + (m - l)/s - c*(exp((m - l)/s) - 1)",
        {"c": "(0, oo)", "l": "(-oo, 0]", "s": "(0, oo)"},
    ),
}


@pytest.mark.parametrize("name", PROFILED)
def test_the_solvers_profiles_are_followed(name):
    formula, space = PROFILED[name]
    top = models.iid(formula, {key: GROUPS[key] for key in GROUPS if key in formula}, space, log=True).supremum()
    certificate = top.certificate()
    assert_encloses(certificate["claim"], top.value.log())
    assert "eliminate" in [step[0] for step in certificate["proof"]["supremum"]["upper"]]


@pytest.mark.parametrize(
    ("formula", "space", "where"),
    [
        (
            "-log(k + 1/k) - log(s) - max(k*(m - l)/s, (l - m)/(k*s))",
            {"k": "[1/2, 2]", "l": "reals", "s": "(0, oo)"},
            None,
        ),
        ("-m/s - log(s) - log(1 - exp(-b))", {"b": "(0, oo)", "s": "(0, oo)"}, "b*s >= 12"),
        (
            "-log(s) - 3*log(1 + (m - l)/(2*s)) - (1 + (m - l)/(2*s))^-2",
            {"l": "reals", "s": "(0, oo)"},
            "l < 2*s + 1",
        ),
        ("m*log(a + g*w^t) - a - g*w^t - t^2", {"a": "[1, 2]", "g": "(0, 3]", "t": "reals"}, None),
    ],
    ids=["between kinks", "on a constraint", "a scale that moves the support", "a tail below the saturated model"],
)
def test_cells_constraints_and_tails(formula, space, where):
    data = {key: GROUPS[key] for key in ("m", "w") if key in formula.replace("max", "")}
    top = models.iid(formula, data, space, log=True, where=where).supremum()
    assert_encloses(top.certificate()["claim"], top.value.log())


def test_a_cox_model_with_ties_strata_and_late_entry():
    rows = range(90)
    data = {"t": [2 + k * 7 % 11 for k in rows], "x": [k % 4 for k in rows], "e": [int(k % 5 > 0) for k in rows]}
    data |= {"from": [k % 3 * (k * 7 % 11) // 3 for k in rows], "s": [k % 7 // 5 for k in rows]}
    top = regression.cox("t ~ x", data, events="e", entry="from", strata="s").supremum()
    assert top.formula.has("log_risk")
    assert_encloses(top.certificate()["claim"], top.value.log())


def test_nothing_is_returned_that_the_checker_refuses(monkeypatch):
    def refuse(certificate):
        raise checker.Unproved("on purpose")

    monkeypatch.setattr(checker, "verify", refuse)
    with pytest.raises(Undecided, match="on purpose"):
        ANSWERS["coin"]().certificate()


def test_an_answer_without_a_certificate_loads_none_of_this():
    program = "import sys, exactev; exactev.Likelihood('p', {'p': '[0, 1]'}).weight('p > 0.5'); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout
    assert "exactev.solver" in modules and "exactev.checker" not in modules and "exactev.certificates" not in modules


def test_a_certificate_leaves_no_terms_behind():
    """They would fill the memory of a long run, and each collection of garbage would then take seconds."""

    def kept_after(values):
        models.cauchy(values).supremum().certificate()
        gc.collect()
        return len(terms.TERMS)

    first = kept_after([0, 1, 5, 7, 12])
    assert kept_after([2, 3, 17, 19, 23, 40]) <= first
