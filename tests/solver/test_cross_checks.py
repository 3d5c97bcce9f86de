"""Independent routes held against each other, and planted faults that the known answers must catch."""

import random
from dataclasses import replace

import pytest

from exactev import Likelihood, Value
from exactev.analysis import zeros
from exactev.errors import Unable
from exactev.evidence.guards import GuardFailure
from exactev.interval.findings import Findings
from exactev.solver.piece import Piece
from exactev.solver.strategy import STRATEGY
from exactev.writing.decimals import outward_mpf
from tests.truth import REALS, SQUARE, assert_certified, assert_supremum, real


def methods(supremum):
    return set(supremum.method.split(", "))


def switch_off_closed_forms(monkeypatch):
    def unable(*_):
        raise Unable("switched off")

    monkeypatch.setattr(zeros, "zero_candidates", unable)
    monkeypatch.setattr("exactev.solver.piece.is_unimodal", unable)


CONCAVE_RULES = {"Karush-Kuhn-Tucker", "violated faces", "relaxation", "concave maximum", "concave coordinates"}


def switch_off(monkeypatch, names):
    rules = STRATEGY["smooth, in several"]
    monkeypatch.setitem(STRATEGY, "smooth, in several", tuple(rule for rule in rules if rule.name not in names))


def rational_likelihood(rng):
    humps = [f"({rng.randint(1, 9)}/4+(x-({rng.randint(-40, 40)}/7))^2)^-{rng.randint(1, 3)}" for _ in range(3)]
    factor = rng.choice(["1", f"(x-({rng.randint(-9, 9)}))^2", f"exp(-(x-{rng.randint(0, 5)})^2/50)"])
    cut = f"{rng.randint(-30, 30)}/11"
    return "*".join([*humps, factor]), rng.choice([None, f"x > {cut}", f"x <= {cut}", f"abs(x - ({cut})) >= 2"])


@pytest.mark.parametrize("seed", range(20))
def test_the_exact_route_lies_inside_the_certified_one(seed, monkeypatch):
    formula, hypothesis = rational_likelihood(random.Random(seed))
    exact = Likelihood(formula, REALS).supremum(hypothesis)
    value, points = real(exact.value.exact), [real(point["x"].exact) for point in exact.maximizers]
    switch_off_closed_forms(monkeypatch)
    searched = Likelihood(formula, REALS).supremum(hypothesis)
    assert "interval search" in methods(searched) - methods(exact)
    assert_supremum(searched, value, points, assert_certified)


def linked_coins(rng):
    """Two binomials and a third whose chance is a function of both, so that the parameters do not separate."""
    a, b, c, d, e = (rng.randint(1, 6) for _ in range(5))
    formula = f"p^{a}*(1-p)^{b}*q^{c}*(1-q)^{d}*{rng.choice(['(p+q)', '(1-p*q)', '(1+p-q)'])}^{e}"
    return formula, rng.choice([None, "p >= q", "p <= q - 1/5", "p + q >= 3/2", "p <= q^2"])


@pytest.mark.parametrize("seed", range(8))
def test_elimination_agrees_with_the_search(seed, monkeypatch):
    formula, hypothesis = linked_coins(random.Random(seed))
    with monkeypatch.context() as patch:
        switch_off(patch, CONCAVE_RULES)
        eliminated = Likelihood(formula, SQUARE).supremum(hypothesis)
    switch_off(monkeypatch, {*CONCAVE_RULES, "elimination", "elimination by cases"})
    searched = Likelihood(formula, SQUARE).supremum(hypothesis)
    assert "branch and bound" in methods(searched) - methods(eliminated)
    points = [tuple(real(x.decimal(70)) for x in point.values()) for point in eliminated.maximizers]
    assert_supremum(searched, real(eliminated.value.decimal(70)), points, assert_certified)


def drop_candidates(kind):
    def plant(monkeypatch):
        offer = Piece.candidates
        monkeypatch.setattr(Piece, "candidates", lambda *given: [one for one in offer(*given) if one.kind != kind])

    return plant


def close_open_ends(monkeypatch):
    offer = Piece.candidates

    def closed(piece, span, *rest):
        return offer(piece, replace(span, lower_open=span.lower == piece.span.lower), *rest)

    monkeypatch.setattr(Piece, "candidates", closed)


def drop_faces(monkeypatch):
    monkeypatch.setattr(Findings, "faces_reached", lambda _: [])


@pytest.mark.parametrize(
    ("plant", "formula", "space", "hypothesis", "value", "points"),
    [
        (drop_candidates("end"), "1/(1+x^2)", REALS, "x >= 1", "1/2", [1]),
        (drop_candidates("limit"), "1/(1+x^2)", REALS, "x > 1 or x = -2", "1/2", []),
        (drop_candidates("critical point"), "1/(1+x^2)", REALS, "x >= -1", 1, [0]),
        (close_open_ends, "1/(1+x^2)", REALS, "x > 1", "1/2", []),
        (drop_faces, "(2+sin(p*q))*(2+sin(p+q^2/9))", SQUARE, None, "(2+sin(1))*(2+sin(10/9))", [(1, 1)]),
    ],
)
def test_a_planted_fault_is_caught(plant, formula, space, hypothesis, value, points, monkeypatch):
    assert_supremum(Likelihood(formula, space).supremum(hypothesis), value, points, assert_certified)
    plant(monkeypatch)
    with pytest.raises((AssertionError, GuardFailure)):
        assert_supremum(Likelihood(formula, space).supremum(hypothesis), value, points, assert_certified)


def test_a_planted_inward_rounding_is_caught(monkeypatch):
    monkeypatch.setattr("exactev.evidence.value.outward_mpf", lambda ball: outward_mpf(ball.mid()))
    with pytest.raises(AssertionError, match="misses"):
        assert_certified(Value("pi"), "pi")
