import runpy
from fractions import Fraction
from pathlib import Path

import mpmath
import pytest

from exactev import Likelihood
from exactev.belief import BeliefFunction


def run(name):
    return runpy.run_path(str(Path(__file__).parents[2] / "examples" / f"{name}.py"))


def test_the_bent_coin(capsys):
    table = run("seidenfeld_bent_coin")["table"]
    assert [row.pooled_belief for row in table.rows] == [0, Fraction(4, 7)]
    assert [row.combined_belief for row in table.rows] == [Fraction(2, 9), Fraction(6, 9)]
    assert table.conflict == Fraction(4, 7) and table.factorises
    assert "3/7 pooled, 3/7 combined" in capsys.readouterr().out


def test_the_correlation():
    found = run("seidenfeld_correlation")
    table = found["table"]
    assert all(row.combined_belief == 0 and row.combined_plausibility == 1 for row in table.rows)
    assert table.conflict == 0 and table.factorises is False
    for values in (found["xs"], found["ys"]):
        alone = BeliefFunction.from_likelihood(found["marginal"](values))
        assert alone.belief("rho != 0") == 0 and alone.plausibility("rho = 0.99") == 1

    u, v = float(found["u"]), float(found["v"])

    def joint(rho):
        return (1 - rho**2) ** -2.5 * mpmath.exp(-(u - 2 * v * rho) / (2 * (1 - rho**2)))

    top = max(joint(root) for root in mpmath.polyroots([5, -v, u - 5, -v]) if not mpmath.im(root))
    assert float(table.rows[0].pooled_belief) == pytest.approx(float(1 - joint(0) / top), rel=1e-12)


def test_sufficiency():
    found = run("seidenfeld_sufficiency")
    (alone,), (overcounted,) = found["sufficient"].rows, found["redundant"].rows
    support = 1 - Fraction(1, 2**10) / (Fraction(7, 10) ** 7 * Fraction(3, 10) ** 3)
    assert alone.combined_belief == alone.pooled_belief == overcounted.pooled_belief == support
    assert overcounted.combined_belief > support
    assert (found["sufficient"].factorises, found["redundant"].factorises) == (True, False)


def test_one_head_counted_twice():
    head = BeliefFunction.from_likelihood(Likelihood("p", {"p": "{0.3, 0.9}"}))
    assert (head.belief("p = 0.9"), head.combine(head).belief("p = 0.9")) == (Fraction(2, 3), Fraction(8, 9))


def test_zadeh():
    combined = run("zadeh")["combined"]
    assert list(combined) == ["0.99", "0.999", "0.999999"]
    for both in combined.values():
        assert both.belief({"tumour"}).exact == 1
        assert both.plausibility({"meningitis", "concussion"}).exact == 0
