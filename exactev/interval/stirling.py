"""log gamma of a scale parameter as Stirling's formula and its remainder, where the formula's terms then cancel."""

from exactev.formula.algebra import add
from exactev.formula.functions.stirling import main_terms
from exactev.formula.graph import Node
from exactev.formula.rewrite import transform
from exactev.formula.sums import distributed


def with_stirling_remainders(objective: Node) -> Node:
    def expanded(part: Node) -> Node:
        if part.op != "loggamma" or part.rows or not part.has("exp"):
            return part
        return add(main_terms(part.args[0]), Node("stirling_remainder", part.args, 0))

    return distributed(transform(objective, expanded, within=lambda part: part.names and part.has("loggamma")))
