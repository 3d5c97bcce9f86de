"""With a fault planted in a rule of the engine, a wrong answer gets no certificate."""

import inspect
from dataclasses import replace

import pytest
from flint import fmpq

from exactev import Likelihood, Undecided, models
from exactev.evidence.guards import Guard
from exactev.formula.algebra import add
from exactev.formula.graph import number
from exactev.proof.candidates import contenders
from exactev.solver.strategy import STRATEGY

RULES = {rule.name: rule for rules in STRATEGY.values() for rule in rules}
UNIT, X = "[0, 1]", ["1.2", "3.4", "2.2", "5.1", "7"]
COINS = "p^7*(1-p)^3*q^3*(1-q)^7", {"p": UNIT, "q": UNIT}
QUESTIONS = [
    lambda: Likelihood("p^9*(1-p)^8", {"p": UNIT}).supremum("p < 1/3"),
    lambda: Likelihood(*COINS).supremum(),
    lambda: Likelihood(*COINS).supremum("p <= q"),
    lambda: Likelihood(*COINS).supremum("p = 2*q"),
    lambda: Likelihood.from_log("cos(t) + cos(t - 1)", {"t": "reals"}).supremum(),
    lambda: Likelihood("p^n*(1-p)", {"p": "[0, 1/2]", "n": "1..3"}).supremum(),
    lambda: models.normal(X).supremum(),
    lambda: models.laplace(X).supremum(),
    lambda: models.weibull(X).supremum(),
    lambda: models.linear(X, {"dose": [1, 2, 3, 4, 5]}).supremum(),
    lambda: models.logistic([1, 4, 9, 13], {"dose": [1, 2, 3, 4]}, 20).supremum(),
    lambda: models.multinomial([3, 5, 9]).supremum(),
]


def shifted(amount):
    def spoil(found):
        return [
            each if each.value.op == "infinity" else replace(each, value=add(each.value, number(amount)))
            for each in found
        ]

    return spoil


def without_the_best(found):
    return [each for each in found if each not in contenders(found)]


def planted(apply, spoil):
    def faulty(goal):
        verdict = apply(goal)
        if inspect.isgenerator(verdict):
            verdict = yield from verdict
        return spoil(verdict) if isinstance(verdict, list) else verdict

    return faulty


@pytest.mark.parametrize("spoil", [shifted(fmpq(1, 10**15)), shifted(fmpq(-1, 10**15)), without_the_best])
def test_no_wrong_answer_is_certified(spoil, monkeypatch):
    monkeypatch.setattr(Guard, "check_supremum", lambda *_: None)  # the engine's own guard would catch many
    caught = set()
    for question in QUESTIONS:
        right = question()
        for name in {node.rule for node in right.proof.nodes()} & RULES.keys() - caught:
            with monkeypatch.context() as patch:
                patch.setitem(vars(RULES[name]), "apply", planted(RULES[name].apply, spoil))
                wrong = question()
            if wrong.value.decimal(19) != right.value.decimal(19):
                with pytest.raises(Undecided, match="no certificate"):
                    wrong.certificate()
                caught.add(name)
    assert len(caught) >= 10, caught
