"""Equal formulas whose enclosures cancel less."""

from collections import Counter

from exactev.constants.identities import shift_gammas
from exactev.formula.algebra import add, exp, factors_of, mul, negate, terms_of
from exactev.formula.graph import Node, kept_on_node
from exactev.formula.rows import row_count, unroll
from exactev.formula.sums import distributed

_LONGEST_SHIFT = 64
_MOST_UNROLLED = 200


def with_rising_factorials(objective: Node) -> Node:
    """loggamma(a + k) - loggamma(a) as a sum of k logarithms, since both are huge where a is large."""
    if not objective.has("loggamma"):
        return objective
    terms = terms_of(distributed(objective))
    gammas = [term for term in terms if term.names and _is_gamma_of_a_shift(term)]
    if len(gammas) < 2:
        return objective
    return add(shift_gammas(unroll(add(*gammas)), _LONGEST_SHIFT), *[term for term in terms if term not in gammas])


def _is_gamma_of_a_shift(term: Node) -> bool:
    varying = [factor for factor in factors_of(term) if factor.names]
    if len(varying) != 1 or row_count(term) > _MOST_UNROLLED:
        return False
    if varying[0].op == "total":
        return _is_gamma_of_a_shift(varying[0].args[0])
    shifts = [part for part in terms_of(varying[0].args[0]) if part.rows] if varying[0].op == "loggamma" else [term]
    columns = [factor for part in shifts for factor in factors_of(part) if factor.op != "number"]
    return all(column.op == "column" and column.data.is_whole for column in columns)


@kept_on_node
def exponentials_out(node: Node) -> Node:
    """A sum with exp(v) taken out of the terms that have it, for the v that most of them have."""
    exponents = [
        {part for factor in factors_of(term) if factor.op == "exp" for part in terms_of(factor.args[0]) if part.names}
        for term in terms_of(node)
    ]
    counts = Counter(sorted([part for parts in exponents for part in parts], key=lambda part: part.digest))
    if node.op != "add" or not counts or counts.most_common(1)[0][1] < 2:
        return node
    shared = counts.most_common(1)[0][0]
    having = [
        mul(term, exp(negate(shared))) for term, parts in zip(node.args, exponents, strict=True) if shared in parts
    ]
    others = [term for term, parts in zip(node.args, exponents, strict=True) if shared not in parts]
    found = add(mul(exp(shared), exponentials_out(add(*having))), exponentials_out(add(*others)))
    return found if found.rows == node.rows else node  # a total counts the rows of its body's enclosure
