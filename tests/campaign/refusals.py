"""Whether input that the engine refused is really flawed."""

import re
from fractions import Fraction

import numpy as np

from tests.campaign.oracle import Oracle
from tests.campaign.precise import At, NoValue, Unsure, mp
from tests.campaign.trees import ALWAYS, RELATIONS, primitive, walk


def _named_point(message, names):
    """The point that a refusal names, if it is written in plain numbers."""
    found = dict(re.findall(r"\b([xyz]) = (-?[\d./]+(?:e[-+]?\d+)?)(?=[,:;])", message.split(" at ")[-1]))
    return [{name: Fraction(found[name]) for name in names}] if set(found) == set(names) else []


def complaints(problem, message, hypothesis):
    oracle = Oracle(problem, ALWAYS)
    if "is empty" in message or "zero throughout" in message:
        for at in oracle.search():
            if ("is empty" in message or at.height > -mp.inf) and oracle.is_stable(at):
                yield "WRONG", "a space is refused as empty or zero", f"{message[:100]}; {at}"
                return
        return
    with np.errstate(all="ignore"):
        grid = oracle.sample(300)
    points = _named_point(message, oracle.names) + [oracle.exact(grid, place) for place in range(300)]
    relations = [
        part for part in walk(("and", hypothesis, problem.given)) if isinstance(part, tuple) and part[0] in RELATIONS
    ]
    if not any(_is_flawed(oracle, point, relations) for point in points):
        yield "unconfirmed", "no flaw was found in refused input", message[:300]


def _is_flawed(oracle, point, relations):
    """Whether f is negative there, or f or a relation has no value there nor at any point of the space beside it."""

    def state(place):
        at = At(place, effort=2, snap=True)
        try:
            if not at.holds(oracle.condition):
                return "outside"
            value = at.value(oracle.formula)
            for relation in relations:
                at.holds(primitive(relation))
        except NoValue:
            return "valueless"
        except Unsure:
            return "unsure"
        return "negative" if value < 0 and not oracle.is_log else "fine"

    if (here := state(point)) != "valueless":
        return here == "negative"
    nudges = [
        {
            x: point[x] + Fraction(oracle.random.randint(-9, 9), 10**40)
            for x in oracle.continuous
            if isinstance(point[x], Fraction)
        }
        for _ in range(12)
    ]
    return all(state(point | nudge) != "fine" for nudge in nudges)
