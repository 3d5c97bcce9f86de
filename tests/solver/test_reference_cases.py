"""The reference cases, each as sharp as it needs: exact, certified, or honest (undecided, with true bounds)."""

import json
from pathlib import Path

import pytest
import sympy

from exactev import Likelihood, Undecided, Undefined
from tests.truth import assert_certified, assert_exact, assert_within, mp

FILES = sorted((Path(__file__).parents[1] / "cases").glob("*.json"))
CASES = {case["id"]: case for path in FILES for case in json.loads(path.read_text(encoding="utf-8"))}
LONGEST_FOR_SYMPY = 1000  # longer formulas go in as text, since sympy takes seconds to build them


def read(case, key):
    if len(text := case.get(key, "")) > LONGEST_FOR_SYMPY:
        return text
    return sympy.sympify(text, {name: sympy.Symbol(name, real=True) for name in case["space"]}) if text else None


def likelihood(case, **options):
    space = {name: sympy.sympify(text) for name, text in case["space"].items()}
    build, key = (Likelihood, "likelihood") if "likelihood" in case else (Likelihood.from_log, "loglikelihood")
    return build(read(case, key), space, where=read(case, "where"), **options)


def known_digits(text):
    return max(len(text.lower().split("e")[0].replace(".", "").lstrip("-0")), 27) - 2


def answers(case, f):
    """Pairs of a Value and its reference."""
    if case["ask"] == "weight":
        return [(f.weight(read(case, "h1"), read(case, "h2"), given=read(case, "given")), case["answer"])]
    if case["ask"] == "set":
        found = f.likelihood_set(read(case, "level"), confidence=case.get("confidence"), of=read(case, "of"))
        ends = [end for piece in found.pieces for end in (piece.lower, piece.upper)]
        return list(zip(ends, [end for piece in case["answer"] for end in piece], strict=True))
    top = f.supremum(read(case, "h1"))
    assert "maximizer" not in case or (top.attained and len(top.maximizers) == 1)
    coordinates = [(top.maximizers[0][name], text) for name, text in case.get("maximizer", {}).items()]
    return [(top.value.log(), case["answer"]), *coordinates]


def reference(text):
    return mp.inf if text == "oo" else mp.mpf(text)


@pytest.mark.parametrize("name", CASES)
def test_case(name):
    case = CASES[name]
    f = likelihood(case, timeout=1 if case["need"] == "honest" else 60)
    if case["answer"] == "undefined":
        with pytest.raises(Undefined):
            answers(case, f)
        return
    try:
        for value, text in answers(case, f):
            (assert_exact if case["need"] == "exact" else assert_certified)(value, reference(text), known_digits(text))
    except Undecided as undecided:
        assert case["need"] == "honest"
        assert_within(undecided.bounds, reference(case["answer"]), known_digits(case["answer"]))
