import time
from decimal import Decimal
from functools import reduce

import pytest
import sympy

from exactev.budget import answering
from exactev.errors import Undecided
from exactev.formula.graph import walk
from exactev.reading import read_formula, read_hypothesis, read_number, read_rational, read_space
from tests.reading.meaning import refusal

p, k = sympy.symbols("p k")


def nested(wrap, depth, start=p):
    return reduce(lambda inner, _: wrap(inner), range(depth), start)


def raw(kind, *arguments):
    """Built without sympy's own checks, which would stall or overflow first."""
    return sympy.Basic.__new__(kind, *arguments)


FORMULAS = {
    "tower": ("9^9^9^9", "too large"),
    "tower of exp": ("p*exp(exp(exp(exp(3))))", "too large"),
    "tower through max": ("2^max(1, 9^9^9)", "too large"),
    "huge exponent": ("p^9^9^9", "too large"),
    "huge power of a power": ("(9^(10^20))^(10^20)", "too large"),
    "factorials": ("((99!)!)!", "too large"),
    "huge angle": ("sin(9^9^9)", "too large"),
    "decimal exponent": ("1e999999999999", "digits"),
    "digits": ("1" * 200_000, "digits"),
    "length": ("p" + " " * 5_000_000, "longer than"),
    "terms": ("p+" * 1_500_000 + "p", "signs"),
    "brackets": ("(" * 1_000_000, "nested"),
    "signs": ("-" * 1000 + "p", "nested"),
    "exponents": ("p^" * 1000 + "p", "nested"),
    "depth of the graph": ("log(1+2*" * 40 + "p" + ")" * 40, "nested"),
    "folded constant": ("*".join(["3^30000"] * 100), "bits"),
    "many long constants": ("sum(p*3^(20000+k), k=1..9000)", "long constants"),
    "long sum": ("sum(p^k, k=1..10^9)", "terms"),
    "nested sums": ("sum(sum(p^k, k=1..5000), j=1..5000)", "operations"),
    "long factorial": ("rf(1 + 1e-90000, 100)", "too long"),
    "degree": ("CRootOf(x^(10^9) - 2, 0)", "degree"),
    "sympy tower": (nested(lambda e: raw(sympy.Pow, sympy.S(9), e), 3, sympy.S(9)), "too large"),
    "sympy depth": (nested(lambda e: raw(sympy.sin, e), 5000), "nested"),
    "sympy doubling": (nested(lambda e: raw(sympy.Mul, e, e), 60), "terms"),
    "sympy sum": (sympy.Sum(p**k, (k, 0, 10**12)), "terms"),
    "sympy float": (sympy.Float(10) ** 10**15, "bits"),
}
OTHERS = {
    "parameters": (read_space, {f"p{i}": "reals" for i in range(1001)}),
    "integer": (read_number, 1 << (1 << 21)),
    "Decimal": (read_rational, Decimal("1e999999999")),
    "gap": (read_rational, "1" + " " * 100_000 + "x"),
    "exclusive or": (read_hypothesis, nested(lambda e: f"Xor(p > 0, Xor(p > {len(e)}, {e}))", 30, "p > 1"), ["p"]),
    "members": (read_hypothesis, set(range(200_001)), ["p"]),
    "product of sets": (read_hypothesis, "(([0, 1]^999)^999)^999", ["p"]),
}


def quick_refusal(read, *arguments):
    start = time.process_time()
    message = refusal(read, *arguments)
    assert time.process_time() - start < 1
    assert len(message) < 500
    return message


@pytest.mark.parametrize("case", FORMULAS)
def test_formulas_past_a_limit_are_refused_quickly(case):
    given, cause = FORMULAS[case]
    assert cause in quick_refusal(read_formula, given, ["p"])


@pytest.mark.parametrize("case", OTHERS)
def test_other_input_past_a_limit_is_refused_quickly(case):
    assert quick_refusal(*OTHERS[case])


@pytest.mark.parametrize("text", ["p^(10^12)", "(513/1000)^(10^9)", "9^9^9", "p^1e30", "exp(10^7)^3"])
def test_large_powers_stay_unexpanded(text):
    assert read_formula(text, ["p"]).node.op == "pow"


def test_input_within_the_limits():
    assert read_formula("log(" * 95 + "p" + ")" * 95, ["p"]).node.op == "log"
    assert len(read_formula("+".join(f"log(p+{i})" for i in range(10_000)), ["p"]).node.args) == 10_000
    assert len(read_space({f"p{i}": "[0, 1]" for i in range(1000)}).names) == 1000


def test_shared_parts_are_read_once():
    shared = nested(lambda e: raw(sympy.Add, raw(sympy.sin, e), raw(sympy.cos, e)), 40)
    assert len(list(walk(read_formula(shared, ["p"]).node))) == 121
    repeated = nested(lambda e: f"binomial({e}, 30)", 12, "p")
    assert read_hypothesis(f"{repeated} > 0 and {repeated} > 0", ["p"]).node.op == "<"


@pytest.mark.parametrize(
    "read",
    [
        lambda: read_formula("+".join(f"p^{degree}" for degree in range(5000)), ["p"]),
        lambda: read_formula("Sum(p^k, (k, 1, 5000))", ["p"]),
        lambda: read_formula(sympy.Sum(p**k, (k, 1, 5000)), ["p"]),
        lambda: read_hypothesis(set(range(5000)), ["p"]),
    ],
)
def test_reading_heeds_the_deadline(read):
    with pytest.raises(Undecided, match="timeout"), answering(-1):
        read()
