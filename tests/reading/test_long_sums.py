"""Long sympy sums and products are read over columns. They must mean what they mean term by term."""

import random

import pytest
import sympy
from sympy import Abs, Add, Mul, Rational, exp, log, sqrt

from exactev import InvalidInput, Likelihood
from exactev.formula.rows import row_count

a, b = sympy.symbols("a b", real=True)
SPACE = {a: "[1, 2]", b: "[1, 2]"}
TERMS = [
    lambda x, y: log(1 + (a - x) ** 2),
    lambda x, y: y * log(1 + exp(x * a + y * b + 1)),
    lambda x, y: (abs(x) + 2) ** a * sqrt(abs(y) + 2),
    lambda x, y: exp(a * log(abs(x) + 2)) / (b + abs(y)),
    lambda x, y: Abs(a - x) + exp(x) * b,
    lambda x, y: (a + abs(x)) ** round(y),
]


@pytest.mark.parametrize("seed", range(18))
def test_the_value_is_that_of_the_terms(seed):
    rng = random.Random(seed)
    rows = [[Rational(rng.randint(-30, 30), rng.choice([1, 1, 10])) for _ in "xy"] for _ in range(60)]
    terms = [rng.choice([TERMS[seed % 6]] * 4 + TERMS)(*row) for row in rows]
    formula = Add(*terms) if seed % 3 else Mul(*[2 + term**2 for term in terms])
    point = {a: Rational(13, 10), b: Rational(7, 5)}
    value = (Likelihood.from_log if seed % 3 else Likelihood)(formula, SPACE).at(point)
    found = sympy.Float((value.log() if seed % 3 else value).decimal(30), 40)
    assert abs(found / formula.xreplace(point).evalf(40) - 1) < 1e-28


def test_terms_that_sympy_writes_differently_make_one_total():
    terms = [-log(1 + (a - x) ** 2) for x in [*range(-10, 11), 3, 3]]
    f = Likelihood.from_log(Add(*terms), {a: "reals"})
    assert (f.formula.args[0].op, row_count(f.formula)) == ("total", 21)


def test_limits_and_assumptions_hold_in_every_row():
    with pytest.raises(InvalidInput, match="too large"):
        Likelihood.from_log(Add(*[log(a + exp(Rational(10) ** k)) for k in range(40)]), {a: "[1, 2]"})
    positive = sympy.Symbol("a", positive=True)
    terms = [log(1 + (a - x) ** 2) for x in range(30)]
    with pytest.raises(InvalidInput, match="declared positive"):
        Likelihood.from_log(Add(*terms, log(1 + (positive - 40) ** 2)), {a: "reals"})


def test_terms_that_share_their_parts_are_not_written_out(monkeypatch):
    monkeypatch.setattr(Likelihood, "_check", lambda _: None)  # only the reading is at issue

    def nested(start):
        term = a + start
        for _ in range(28):  # 2^28 parts if written out
            term = Add(log(term, evaluate=False), term, evaluate=False)
        return term

    f = Likelihood.from_log(Add(*[log(nested(k), evaluate=False) for k in range(1, 17)], evaluate=False), SPACE)
    assert row_count(f.formula) == 0
