"""Faults that once gave wrong answers are put back, and each must be caught before the answer is given."""

from dataclasses import replace

import pytest

from exactev import Likelihood, Undecided, Value, models
from exactev.evidence import likelihood_set, questions
from exactev.formula import stated
from exactev.formula.graph import ROW_OPS, name, number
from exactev.formula.rewrite import restate, transform
from exactev.formula.rows import rows_of
from exactev.region.spans import Span
from exactev.solver.engine import Engine
from tests.truth import PLANE, REALS, coin

STEPS = "+".join(f"piecewise((exp(-((x-100)/50)^2), x > {90 + k}), (0, True))" for k in range(8))
HILL = "-cosh(x-1/2)-cosh(y)-cosh(x+y)"


def caught():
    return pytest.raises(Undecided, match="a fault in exactev")


def mishearing(monkeypatch, change):
    """The engine answers another question than the one that it is asked."""
    prove = Engine.prove
    monkeypatch.setattr(Engine, "prove", lambda engine, goal: prove(engine, change(goal)))


def test_a_tail_that_is_wrongly_dropped(monkeypatch):
    f = Likelihood(f"({STEPS} + 3/(1+x^2))*cos(x)^2", {"x": "[0, oo)"})
    near = stated.at_most(name("x"), number(4))
    mishearing(monkeypatch, lambda goal: replace(goal, condition=stated.all_of(near, goal.condition)))
    with caught():
        f.supremum()


def test_a_sample_that_is_counted_as_one_row(monkeypatch):
    def first_row(node):
        return next(rows_of(node.args[0], build=restate)) if node.op in ROW_OPS else node

    f = models.cauchy(range(40), scale=1)
    mishearing(monkeypatch, lambda goal: replace(goal, formula=transform(goal.formula, first_row, build=restate)))
    with caught():
        f.supremum()


def test_a_maximizer_outside_the_hypothesis(monkeypatch):
    f = coin()
    mishearing(monkeypatch, lambda goal: replace(goal, condition=f.space))
    with caught():
        f.supremum("p < 1/2")


def test_bounds_that_do_not_hold_the_supremum(monkeypatch):
    def give_up(*_):
        raise Undecided("planted")

    f = Likelihood.from_log("8 - x^2", REALS)
    monkeypatch.setattr(Engine, "prove", give_up)
    monkeypatch.setattr(questions.RoughBounds, "improve", lambda bounds, box: setattr(bounds, "upper", 3.0))
    with caught():
        f.supremum()


@pytest.mark.parametrize(
    ("formula", "space", "options", "wrong"),
    [
        ("9*log(p)+8*log(1-p)", {"p": "[0, 1]"}, {"of": "-p*log(p)-(1-p)*log(1-p)"}, [("0.554", "0.604")]),
        ("9*log(p)+8*log(1-p)", {"p": "[0, 1]"}, {"of": "p^2*(1-p)"}, [("0.0605", "0.1391")]),
        ("-x^2", REALS, {"of": "cos(x)"}, [("0.128", "0.128")]),
        ("-x^2", REALS, {"of": "x+1/x^3"}, [("-1.7755", "-1.7755"), ("1.7755", "1.7755")]),
        (HILL, PLANE, {"of": "x^2+y^2"}, [("0.913", "5.058")]),
        (f"({HILL})/10", {"x": "[-1, 1]", "y": "[5/2, 7/2]"}, {"of": "y/x"}, [("5/2", "oo")]),
        (HILL, PLANE, {"of": "x", "given": "x^2 <= 1/2"}, [("-1.176", "1.9")]),
        (HILL, PLANE, {"of": "x"}, [("-1.176", "1.9"), (5, 6)]),
        (HILL, PLANE, {"of": "x"}, [("-1.176", "1.6"), ("1.6000001", "1.9")]),
    ],
)
def test_a_wrong_set(monkeypatch, formula, space, options, wrong):
    parts = [(Span(Value(lower).node, Value(upper).node, False, upper == "oo"), False) for lower, upper in wrong]
    monkeypatch.setattr(likelihood_set, "level_parts", lambda *_: parts)
    with caught():
        Likelihood.from_log(formula, space).likelihood_set(8, **options)


def test_a_set_that_runs_across_a_hole_in_its_region(monkeypatch):
    parts = [(Span(Value("-1.26").node, Value("2.14").node, False, False), False)]
    monkeypatch.setattr(likelihood_set, "level_parts", lambda *_: parts)
    with caught():
        Likelihood.from_log("-cosh(x-1/2)-cosh(y)-cosh(x+2*y)", PLANE).likelihood_set(8, of="x", given="x^2 >= 1/2")


def test_rounding_in_the_guard_is_no_fault():
    f = Likelihood.from_log("(1e20 + x) - 1e20 - x^2", REALS)
    assert f.supremum().value.log() == Value("1/4")
