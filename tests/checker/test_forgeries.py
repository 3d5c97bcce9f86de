"""For each inference, a proof of a false claim that would pass if one of its conditions went unchecked."""

import pytest

from exactev.checker import Unproved, terms, verify
from exactev.checker.conventions import FINITE, Meaning
from exactev.checker.curvature import is_concave
from exactev.checker.document import read_formula
from exactev.checker.region import Region, Span

START = [["assume"], ["interpret"]]


def supremum(formula, space, lower=("-oo", ["nothing"]), upper=("oo", []), parameters="x"):
    bounds = {"log_lower": lower[0], "log_upper": upper[0]}
    return {
        "version": 1,
        "problem": {"parameters": list(parameters), "log_likelihood": formula, "space": space},
        "claim": {"kind": "supremum", **bounds},
        "proof": {"precision": 128, "supremum": {**bounds, "lower": lower[1], "upper": upper[1]}},
    }


def at(x):
    return {"x": x}


RANGE, DROP = ["range"], ["empty"]
# The formula, the space, a false upper bound, the steps, and the first of them that must be refused.
UPPER = [
    ("x", "0 <= x <= 1", "0.99", [RANGE], 0),
    ("-1/x", "-1 <= x <= 1", "-1", [["monotone", "x", "upper", "1"], RANGE], 0),  # a pole
    ("x", "0 <= x <= 1", "0", [["monotone", "x", "lower", "-1"], RANGE], 0),  # a negative scale
    ("-log(x)", "0 < x <= 1", "0", [["monotone", "x", "lower", "1"], RANGE], 0),  # no value at the end
    ("-abs(x)", "-1 <= x <= 1", "-1", [["monotone", "x", "lower", "1"], RANGE], 0),
    ("abs(x)", "-1 <= x <= 2", "1", [["taylor", at("-0.5")]], 0),  # a kink has no Hessian
    ("abs(x)", "-1 <= x <= 2", "1", [["dual", at("-0.5")]], 0),
    ("x^2", "-1 <= x <= 1", "0", [["dual", at("0")]], 0),  # the tangent of a convex square
    ("1/x", "-1 <= x <= 1", "5", [["mean_value", at("-1")]], 0),
    ("-x^2", "-1 <= x <= 1", "-4", [["taylor", at("5")]], 0),  # outside the box
    ("x^3", "-1 <= x <= 1", "0", [["concave", [], [at("0")]]], 0),
    ("-1/x^2", "true", "-0.5", [["concave", ["x"], [at("-1"), at("1")]]], 0),  # concave on each side of a pole
    ("-x^2", "true", "-1", [["concave", ["x"], [at("1"), at("2")]]], 0),  # a negative weight
    ("-x^2", "true", "-1", [["concave", [], [at("1")]]], 0),
    ("-abs(x)", "true", "-0.5", [["concave", ["x"], [at("0"), at("1")]]], 0),
    ("-(x^2 - 1)^2 - 1", "true", "-1.5", [["concave", [], [at("0")]]], 0),
    ("-x^2", "x^3 >= -1", "-0.1", [["multipliers", [["-1", "x^3 + 1"]]], RANGE], 0),
    ("0*x", "x^3 >= 0", "-oo", [["contradiction", [["1", "x^3"], ["0", "1"]]]], 0),
    ("0*x", "x^2 <= 0", "-oo", [DROP], 0),
    ("x", "-1 <= x <= 1", "0", [["change", "x", "y", "x^2", "-sqrt(y)"], RANGE], 0),  # not one to one
    ("x", "-1 <= x <= 1", "0", [["change", "x", "y", "log(-x)", "-exp(y)"], RANGE], 0),  # not defined throughout
    ("x", "-1 <= x <= 1", "0", [["solve", "x", "x"], RANGE], 0),  # no such equation
    ("x", "-1 <= x <= 1", "0", [["sign", "log(-x)"], RANGE, RANGE, RANGE], 0),
    ("log(x) + x", "x > 0", "0", [["eliminate", "x"], RANGE], 1),
    ("-log(x) + x^2", "x > 0", "0", [["eliminate", "x"], RANGE], 0),
    ("x + x^2", "true", "0", [["eliminate", "x"], RANGE], 0),
    ("-log(x)", "0 < x <= 1", "1", [["exponentiate"], RANGE], 1),
    ("sin(x/4)", "true", "0.8", [["periodic", "x", "pi"], RANGE], 0),
    ("sin(x) + x/100", "true", "2", [["periodic", "x", "2*pi"], RANGE], 0),
    ("sin(x)", "true", "0", [["periodic", "x", "0"], RANGE], 0),
    ("-(x - 0.5)^2", "integer(2*x)", "-0.25", [["split", "x", "0.5"], RANGE, RANGE], 1),
    ("x^3 - x^2", "true", "0", [["eliminate", "x"], RANGE], 0),
    ("3*abs(x) - x^2", "true", "1", [["eliminate", "x"], RANGE], 0),  # its second derivative is -2
    ("-(x - 1)^2 + (x + 1)^2", "true", "0", [["eliminate", "x"], RANGE], 0),
    ("x", "0 <= x <= 1", "0", [["majorant", "0", "-1"], RANGE, RANGE], 0),
    ("x", "0 <= x <= 1", "0", [["majorant", "0", "0"], RANGE, RANGE], 0),
    ("x", "0 <= x <= 1", "0", [["majorant", "0", "1"], RANGE, RANGE], 1),
    ("x", "0 <= x <= 1", "0", [["majorant", "x", "1"], RANGE, RANGE], 2),
    ("x", "0 <= x <= 1", "0", [["majorant", "x + log(-x)", "1"], RANGE, RANGE], 0),  # it has no value
    ("x + 1", "0 <= x <= 1", "1.5", [["remainder", "x + 1", "x", "1", "y"], RANGE], 0),  # it does not vanish
    ("x + x^2", "0 <= x <= 1", "1.5", [["remainder", "x + x^2", "x", "2", "y"], RANGE], 0),
    ("x - x^2", "0.5 <= x <= 1", "0.1", [["remainder", "x - x^2", "x", "1", "y"], RANGE], 0),  # not from 0
    ("x - x^2", "0 <= x <= 1", "0.2", [["remainder", "x - x^2", "x", "1", "y"], RANGE], 1),
    ("x - x^2", "0 <= x <= 1", "0.2", [["remainder", "x - x^2", "x", "1", "x"], RANGE], 0),
    ("x - x^2", "0 <= x <= 1", "0.2", [["remainder", "x - x^2", "x", "-1", "y"], RANGE], 0),
    ("x - x^2", "0 <= x <= 1", "0.2", [["remainder", "x - x^2", "x", "1/2", "y"], RANGE], 0),
    ("1 - abs(x - 1)", "0 <= x <= 2", "0", [["remainder", "1 - abs(x - 1)", "x", "1", "y"], RANGE], 0),  # a kink
    ("log(erfc(x) + erfc(-2*x))", "true", "0.7", [["concave", ["x"], [at("-9"), at("9")]]], 0),  # a sum of tails
    ("hyp1f1(3, 1, x)", "-3 <= x <= -1", "-0.1", [RANGE], -1),  # it is not monotone there
    ("hyp1f1(-1, 2, x)", "1 <= x <= 2", "0", [RANGE], -1),
    ("hyp2f1(3, 3, 1, x)", "-3 <= x <= -1", "-0.1", [RANGE], -1),
]


@pytest.mark.parametrize(("formula", "space", "bound", "steps", "refused"), UPPER)
def test_a_false_upper_bound(formula, space, bound, steps, refused):
    with pytest.raises(Unproved, match=rf"upper\[{refused + len(START)}\]"):
        verify(supremum(formula, space, upper=(bound, START + steps)))


@pytest.mark.parametrize(
    ("formula", "space", "bound", "steps"),
    [
        ("x", "x <= 1", "0", [RANGE]),  # before it is interpreted, the objective is a stand-in
        ("x", "x <= 0 or x <= 1", "0", [["either"], *START, RANGE]),  # a case left out
        ("0*log(x) - x", "0 <= x <= 0", "-oo", [*START, DROP]),  # 0 log 0 = 0
        ("log(x^0)", "x = 0", "-oo", [*START, DROP]),  # 0^0 = 1
        ("exp(log(x))", "x = 0", "-oo", [*START, DROP]),
        ("atan(log(x))", "x = 0", "-oo", [*START, DROP]),
        ("0", "log(x) < 0 and x <= 0", "-oo", [*START, DROP]),
        ("0", "1/x > 0 or x = 0", "-oo", [*START, DROP]),
        ("piecewise((1, 1/x > 5 or x = 0), (0, true))", "x <= 0", "0", [*START, RANGE]),
        ("gamma(x)", "x = -1.5", "-oo", [*START, DROP]),
        ("besseli(0, x)", "x = -1", "-oo", [*START, DROP]),
        ("(-1)^x", "2 <= x <= 4", "-oo", [*START, DROP]),
        ("sqrt(x^2) - x", "-1 <= x <= 0", "0", [*START, RANGE]),
    ],
)
def test_a_point_with_a_value_is_never_dropped(formula, space, bound, steps):
    with pytest.raises(Unproved):
        verify(supremum(formula, space, upper=(bound, steps)))


@pytest.mark.parametrize(
    ("formula", "space", "bound", "witness"),
    [
        ("x", "x < 1", "1", ["point", at("1")]),
        ("x/x", "x = 0", "1", ["point", at("0")]),
        ("0*(1/x)", "x = 0", "0", ["point", at("0")]),
        ("sqrt(x)^2 + 5", "x = -1", "0", ["point", at("-1")]),
        ("0", "integer(x) and 0 < x < 1", "0", ["point", at("0.5")]),
        ("0", "not 1/x > 0 and x = 0", "0", ["point", at("0")]),
        ("0", "x = pi and x^2 < 9.8696044010893586", "0", ["point", at("pi")]),
        ("0", "1/x = 0", "0", ["root", at("t"), "-1", "1", "1/x"]),
        ("0", "x^2 + 1 = 0", "0", ["root", at("t"), "-1", "1", "x^2 + 1"]),
        ("x", "x^3 = 0", "0.5", ["root", at("t"), "-1", "1", "x^3"]),
        ("-1/x", "x > 0", "oo", ["diverges", at("t"), "1", "2", []]),
        ("-1/x", "x > 0", "oo", ["diverges", at("t"), "1", "1", []]),
        ("x", "x < 10^9", "oo", ["diverges", at("t"), "1", "0", []]),
        ("-log(x) + atan(x^2)", "x > 1", "oo", ["diverges", at("t"), "2", "1", []]),
        ("log(x) - x*(2 + sin(x))", "x > 1", "oo", ["diverges", at("t"), "2", "1", []]),  # not bounded below
        ("0*log(x)", "x = -1", "0", ["point", at("-1")]),
        ("-log(x)", "x > 1", "oo", ["diverges", at("t"), "2", "1", []]),
    ],
)
def test_a_false_lower_bound(formula, space, bound, witness):
    with pytest.raises(Unproved, match="lower"):
        verify(supremum(formula, space, lower=(bound, witness)))


@pytest.mark.parametrize(
    ("chance", "is_log_concave"),
    [
        ("erfc(x) - erfc(y)", True),
        ("1/(1 + exp(x)) - 1/(1 + exp(2*y))", True),
        ("1 - 1/(1 + exp(x))", True),
        ("exp(-exp(x)) - exp(-3*exp(y))", True),
        ("erfc(x) + erfc(y)", False),
        ("2*erfc(x) - erfc(y)", False),
        ("erfc(x) - erfc(y) + erfc(x + y)", False),
        ("erfc(x^2) - erfc(y)", False),
        ("erfc(x) - 1/(1 + exp(y))", False),
        ("1/(1 + exp(x) + exp(y)) - 1/(1 + exp(y))", False),
        ("exp(exp(x)) - exp(exp(y))", False),
    ],
)
def test_the_chances_that_are_taken_to_be_log_concave(chance, is_log_concave):
    plane = Region({"x": Span(), "y": Span()})
    term = Meaning(plane, narrowing=True).finite(read_formula(f"log({chance})", "a test"), FINITE)
    assert is_concave(term, plane) == is_log_concave


def test_a_coefficient_that_may_vanish_is_not_divided_by():
    steps = [*START, ["solve", "x", "x*y"], RANGE]
    with pytest.raises(Unproved, match="solve"):
        verify(supremum("x", "x*y = 0", upper=("0", steps), parameters="xy"))


def test_a_name_cannot_pass_for_something_else():
    """Without the backquotes this would read as the false claim that log f(x) = x is bounded."""
    certificate = supremum("pi", "true", upper=("3.2", [*START, RANGE]), parameters=["pi", "x, y"])
    certificate["problem"]["data"] = {"true": ["1"]}
    assert verify(certificate).startswith("log f(`pi`, `x, y`) = pi\n  with `true` = 1\n")


def test_a_name_cannot_pass_for_infinity_nor_a_label_for_two():
    certificate = supremum("x", "x < oo", parameters=["x", "oo"])
    certificate["problem"]["labels"] = ["flu, 1: cold", "none"]
    assert verify(certificate).startswith("log f(x, `oo`) = x\n  with the labels 0: `flu, 1: cold`, 1: none\n")


def test_a_local_maximum_says_what_it_was_compared_with():
    """Each whole number is alone in some neighbourhood. Unless that is shown, f(3) would seem to beat f(4)."""
    certificate = supremum("x", "integer(x)")
    certificate["claim"] |= {"kind": "local_maximum", "box": at(["3", "3"])}
    certificate["proof"] = {"precision": 128, "neighbourhood": at(["2.9", "3.1"])}
    assert "\n  x is 3 (in a neighbourhood from 2.9 to 3.1)\n" in verify(certificate)
    certificate["proof"]["neighbourhood"] = at(["2", "4"])
    with pytest.raises(Unproved):
        verify(certificate)


@pytest.mark.parametrize("formula", ["product(c)", "total(1/c)"])
def test_a_number_is_refused_as_soon_as_it_is_too_long(formula, monkeypatch):
    """Each column comes back to a short number in the end, so only a check on the way refuses it."""
    monkeypatch.setattr(terms, "MAX_BITS", 1000)
    sizes = [10**20 + row for row in range(50)]
    undoing = [f"1/{size}" if "product" in formula else f"-{size}" for size in sizes]
    certificate = supremum(formula, "true", lower=("0", ["point", at("0")]))
    certificate["problem"]["data"] = {"c": [*map(str, sizes), *undoing]}
    with pytest.raises(Unproved, match="too long"):
        verify(certificate)


def test_the_same_frame_holds_a_true_proof():
    steps = [*START, ["concave", ["x"], [at("-0.01"), at("0.01")]]]
    words = verify(supremum("-x^2", "true", ("0", ["point", at("0")]), ("0.001", steps)))
    assert words.endswith("the logarithm of the supremum of f lies in [0, 0.001].")


@pytest.mark.parametrize(
    ("formula", "space", "box"),
    [
        ("x^2", "true", ["-0.01", "0.01"]),
        ("-(x - 0.02)^2", "true", ["-0.01", "0.01"]),
        ("x", "x >= 0", ["0", "0"]),
        ("-x", "true", ["0", "0"]),
        ("piecewise((-x, x >= 0), (1, true))", "true", ["0", "0"]),
        ("-x", "x >= 0 or x < 0", ["0", "0"]),
        ("-x^2", "x != 0", ["-0.01", "0.01"]),
    ],
)
def test_a_false_local_maximum(formula, space, box):
    certificate = supremum(formula, space)
    certificate["claim"] |= {"kind": "local_maximum", "box": at(box)}
    certificate["proof"] = {"precision": 128, "neighbourhood": at(["-0.1", "0.1"])}
    with pytest.raises(Unproved):
        verify(certificate)
