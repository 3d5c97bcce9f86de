"""The factor of a likelihood that is free of the parameters, and how a textbook writes it."""

from collections.abc import Iterator
from contextlib import suppress
from math import comb
from typing import NamedTuple

from exactev.analysis.places import at_point
from exactev.budget import answering
from exactev.errors import Undecided
from exactev.formula import stated
from exactev.formula.algebra import NoValue, factors_of, terms_of
from exactev.formula.graph import ONE, ZERO, Node, is_integer, number
from exactev.formula.grouping import group_stated
from exactev.reports.report import Math

_LARGEST_COUNT = 100_000


class Parts(NamedTuple):
    """f is `constant` times `kernel`. `offset` is the logarithm of the constant."""

    constant: Node
    kernel: Node
    offset: Node


def split(formula: Node) -> Parts:
    fixed, varying = [], []
    for factor in factors_of(formula):
        if factor.op == "exp":
            sides = [[x for x in terms_of(factor.args[0]) if bool(x.names) == varies] for varies in (False, True)]
            fixed += [stated.exp(stated.add(*sides[0]))] * bool(sides[0])
            varying += [stated.exp(stated.add(*sides[1]))] * bool(sides[1])
        else:
            (varying if factor.names else fixed).append(factor)
    if fixed and varying:
        with suppress(Undecided, NoValue), answering():
            sign, offset = at_point({}).logarithm(group_stated(stated.mul(*fixed)))
            if sign > 0 and offset.op != "infinity":
                return Parts(stated.mul(*fixed), stated.mul(*varying), offset)
    return Parts(ONE, formula, ZERO)


def as_binomials(parts: Parts) -> Math | None:
    """The constant as the binomial or multinomial coefficients of the kernel's exponents, if it is their product."""
    if not is_integer(parts.constant) or parts.constant == ONE:
        return None
    product, written = 1, []
    for counts in _tied_counts(parts.kernel):
        if len(counts) < 2 or sum(counts) > _LARGEST_COUNT:
            continue
        for place in range(len(counts) - 1):
            product *= comb(sum(counts[place:]), counts[place])
        total, factorials = sum(counts), [f"{count}!" for count in counts]
        if len(counts) == 2:
            written.append(Math(f"binomial({total}, {counts[0]})", rf"\binom{{{total}}}{{{counts[0]}}}"))
        else:
            below = r"\,".join(factorials)
            written.append(Math(f"{total}!/({'*'.join(factorials)})", rf"\frac{{{total}!}}{{{below}}}"))
    if number(product) != parts.constant:
        return None
    return Math("".join(f"{x.text}*" for x in written), "".join(f"{x.latex} " for x in written))


def _tied_counts(kernel: Node) -> Iterator[list[int]]:
    """The exponents of each group of factors that share parameters."""
    groups: list[tuple[frozenset[str], list[int]]] = []
    for factor in factors_of(kernel):
        is_power = factor.op == "pow" and is_integer(factor.args[1]) and factor.args[1].data > 0
        tied = [group for group in groups if group[0] & factor.names]
        counts = [*[x for _, each in tied for x in each], int(factor.args[1].data.p) if is_power else 1]
        groups = [group for group in groups if group not in tied]
        groups.append((factor.names.union(*[names for names, _ in tied]), counts))
    if all(len(counts) == 1 for _, counts in groups):  # the cells of one multinomial, tied only by the space
        yield [counts[0] for _, counts in groups]
    else:
        yield from (counts for _, counts in groups)
