"""Seeded fuzzing: any text gives a well-formed node or InvalidInput, and arithmetic agrees with Python's."""

import operator
import random
import re
from contextlib import suppress
from fractions import Fraction

from exactev.errors import InvalidInput
from exactev.formula.graph import RELATIONS, walk
from exactev.reading import read_formula, read_hypothesis, read_number, read_rational, read_space, read_space_text
from exactev.reading.vocabulary import CONSTANTS, FUNCTIONS, SETS, TRUTHS

NAMES = ("p", "q", "beta")
CONDITIONS = (*RELATIONS, "and", "or", "not", "integer")
COMMON = ["p", "p", "p", "q", "k", "0", "1", "2", "-1", "0.5", "1/3", "7", "1e25", "9^9^9", "-oo"]
LEAVES = [*COMMON, *CONSTANTS, *SETS, *TRUTHS]
INFIXES = [*"+-*/^ <=>∪∩\\|", "<=", "!=", " and ", " or ", " in ", " not in ", "..", " x "]
SHAPES = ["({})", "({}, {})", "[{}, {})", "{{{}, {}}}", "|{}|", "-{}", "not {}", "{}!", "{}²", "({}, {}, {})"]
SHAPES += ["sum({}, k = 0..3)", "Product({}, (k, {}, 2))", "piecewise(({}, p > {}), ({}, True))", "{} is an integer"]
NOISE = [*"()[]{}|,.!^*-=e_'\"%:;\\\0\n²⁻μ∞½٣ｐ\ud800", "..", "not", "in", "is", "1e", "Interval.open"]


def random_text(rng, depth):
    if depth == 0 or rng.random() < 0.2:
        return rng.choice(COMMON if rng.random() < 0.85 else LEAVES)
    parts = [random_text(rng, depth - 1) for _ in range(3)]
    choice = rng.random()
    if choice < 0.4:
        return rng.choice(INFIXES).join(parts[:2])
    if choice < 0.7:
        return rng.choice(SHAPES).format(*parts)
    return f"{rng.choice(list(FUNCTIONS))}({', '.join(parts[: rng.choice((0, 1, 1, 1, 2, 2, 3))])})"


def damaged(rng, text):
    place = rng.randrange(len(text) + 1)
    return text[:place] + rng.choice(["", *NOISE]) + text[place + rng.randrange(3) :]


def assert_well_formed(node, is_condition):
    assert (node.op in CONDITIONS) == is_condition and node.names <= set(NAMES)
    for part in walk(node):
        assert part.op != "infinity"
        for place, argument in enumerate(part.args):
            wants_condition = part.op in ("and", "or", "not") or (part.op == "piecewise" and place % 2 == 0)
            assert (argument.op in CONDITIONS) == wants_condition


READERS = [
    lambda text: (read_formula(text, NAMES).node, False),
    lambda text: (read_hypothesis(text, NAMES[:1], constants=NAMES[1:]).node, True),
    lambda text: (read_space({"p": text}).conditions[0], True),
    lambda text: (read_number(read_rational(text)), False),
]


def fuzz(seed, count):
    rng, accepted = random.Random(seed), 0
    for _ in range(count):
        text = random_text(rng, rng.randrange(1, 5))
        text = damaged(rng, text) if rng.random() < 0.3 else text
        for read in READERS:
            with suppress(InvalidInput):
                assert_well_formed(*read(text))
                accepted += 1
        with suppress(InvalidInput):
            assert read_space_text(f"p in {text}")
    return accepted


def test_only_invalid_input_comes_out():
    assert fuzz(seed=1, count=2500) > 500


OPERATORS = {"+": (1, operator.add), "-": (1, operator.sub), "*": (2, operator.mul), "/": (2, operator.truediv)}


def random_arithmetic(rng, depth):
    """Text with only the brackets that precedence needs, how tightly it binds, and its value."""
    if depth == 0:
        text = rng.choice(["2", "3", "0.7", "1.5e1"])
        return text, 5, Fraction(text)
    left, binding, value = random_arithmetic(rng, depth - 1)
    sign = rng.choice([*OPERATORS, "^", "negative"])
    if sign == "negative":
        return "-" + (left if binding >= 3 else f"({left})"), 3, -value
    if sign == "^":
        if not value:  # a stated power of 0 is not folded
            return left, binding, value
        exponent, power = rng.choice([("2", 2), ("-1", -1), ("2^2", 4), ("-1^2", -1)])
        return (left if binding == 5 else f"({left})") + rng.choice(["^", "**"]) + exponent, 4, value**power
    right, other_binding, other = random_arithmetic(rng, rng.randrange(depth))
    level, apply = OPERATORS[sign]
    left, right = left if binding >= level else f"({left})", right if other_binding > level else f"({right})"
    return f"{left}{sign}{right}", level, apply(value, other)


def test_arithmetic_follows_precedence_with_or_without_stars():
    rng, compared = random.Random(2), 0
    for _ in range(1000):
        with suppress(ZeroDivisionError):
            text, _, value = random_arithmetic(rng, rng.randrange(1, 5))
            assert read_number(text) == read_number(value), text
            compared += 1
            try:
                assert read_number(re.sub(r"(?<!\*)\*\(", "(", text)) == read_number(value), text
            except InvalidInput as error:
                assert "two ways" in str(error)
    assert compared > 900
