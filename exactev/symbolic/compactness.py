"""Seeing that a profile attains only what its likelihood does, by Weierstrass's theorem."""

from exactev.evidence.frame import Frame
from exactev.formula.algebra import factors_of, terms_of
from exactev.formula.graph import Node, name
from exactev.formula.resolve import Resolver
from exactev.formula.signs import NEGATIVE
from exactev.region.first_cell import conjuncts
from exactev.symbolic.case import Case


def attains_in_hidden(case: Case, formula: Node, region: Node, frame: Frame) -> bool:
    """Whether the stated f is seen to be continuous, and the hidden parameters to range over closed, bounded sets."""

    def is_fixed(node: Node) -> bool:
        """And finite, which log(c) is not where c is 0."""
        is_constant = node.names.isdisjoint(frame.variables) and not node.has("infinity")
        return is_constant and Resolver(case).value(node).op != "infinity"

    def is_power(base: Node, *exponent: Node) -> bool:
        """With an exponent that is the product of these, and not negative."""
        signs = (case.signs(Resolver(case).value(factor)) for factor in exponent)
        return all(map(is_fixed, exponent)) and is_continuous(base) and not any(x & NEGATIVE for x in signs)

    def is_logarithm(term: Node) -> bool:
        parts = factors_of(term)
        return any(x.op == "log" and is_power(x.args[0], *parts[:at], *parts[at + 1 :]) for at, x in enumerate(parts))

    def is_continuous(node: Node) -> bool:
        """On a closed set, outside which it has no value."""
        if is_fixed(node) or node.op == "name":
            return True
        if node.op == "exp":
            return all(is_continuous(term) or is_logarithm(term) for term in terms_of(node.args[0]))
        if node.op == "pow":
            return is_power(*node.args)
        return node.op in ("add", "mul", "abs", "min", "max") and all(map(is_continuous, node.args))

    sides = [part for part in conjuncts(region) if not part.names.isdisjoint(frame.hidden)]
    if not all(side.op in ("<=", "==") and all(map(is_continuous, side.args)) for side in sides):
        return False
    ends = {(side.args[place], place) for side in sides for place in (0, 1) if is_fixed(side.args[1 - place])}
    return ends >= {(name(x), place) for x in frame.hidden for place in (0, 1)} and is_continuous(formula)
