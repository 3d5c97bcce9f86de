"""The assumptions of a sympy symbol, as a condition."""

from functools import lru_cache
from typing import Any

from sympy import Symbol

from exactev.errors import InvalidInput
from exactev.formula import stated
from exactev.formula.graph import HALF, ONE, ZERO, Node
from exactev.reading.conditions import relation

_Facts = dict[str, bool]
_STATABLE = ("negative", "zero", "positive", "integer", "even", "odd")
_UNRESTRICTED = [Symbol("x").assumptions0, Symbol("x", real=True).assumptions0]
_SIGNS = {  # by whether the symbol can be negative, zero and positive
    (False, False, True): ("positive", ">"),
    (False, True, True): ("nonnegative", ">="),
    (True, False, False): ("negative", "<"),
    (True, True, False): ("nonpositive", "<="),
    (True, False, True): ("nonzero", "!="),
    (False, True, False): ("zero", "=="),
}


def restriction(symbol: Any, x: Node) -> tuple[str, Node] | None:
    """In words and as a condition on x, what the symbol assumes beyond being real."""
    assumed = symbol.assumptions0
    if assumed in _UNRESTRICTED:
        return None
    facts = _statable_facts(frozenset(assumed.items()))
    if facts is None:
        raise InvalidInput(
            f"the assumptions of the symbol {symbol.name} describe no set that can be searched; "
            "a symbol may be real, an integer, even, odd, or of a given sign, and the space says the rest"
        )
    parts = _wholeness(facts, x) if facts else []
    signs = (facts.get("negative", True), facts.get("zero", True), facts.get("positive", True))
    if signs in _SIGNS:
        parts.insert(0, (_SIGNS[signs][0], relation(_SIGNS[signs][1], x, ZERO)))
    if not parts:
        return None
    return " and ".join(wording for wording, _ in parts), stated.all_of(*[condition for _, condition in parts])


def _wholeness(facts: _Facts, x: Node) -> list[tuple[str, Node]]:
    tests = {
        "even": ("even", stated.whole(stated.mul(HALF, x))),
        "odd": ("odd", stated.whole(stated.mul(HALF, stated.subtract(x, ONE)))),
        "integer": ("an integer", stated.whole(x)),
    }
    if facts.get("integer"):
        return [tests["integer"], *[tests[parity] for parity in ("even", "odd") if facts.get(parity)]]
    denied = ["integer"] if "integer" in facts else [parity for parity in ("even", "odd") if parity in facts]
    return [(f"not {tests[fact][0]}", stated.opposite(tests[fact][1])) for fact in denied]


@lru_cache(maxsize=256)
def _statable_facts(assumed: frozenset[tuple[str, bool]]) -> _Facts | None:
    """The facts that a condition can state, or None if they do not say all, as for a prime or an imaginary symbol."""
    try:
        facts = Symbol("x", **{"real": True, **dict(assumed)}).assumptions0
    except ValueError:  # they contradict being real
        return None
    kept = {fact: facts[fact] for fact in _STATABLE if fact in facts}
    return kept if facts["real"] and Symbol("x", real=True, **kept).assumptions0 == facts else None
