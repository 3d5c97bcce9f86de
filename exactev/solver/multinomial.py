"""A proposal for the maximum of a multinomial log-likelihood, or a sum of such, in any linear coordinates.

Let log f be a sum of c_i log u_i, for counts c_i > 0 and linear u_i. If the u_i fall into groups, each tied by one
relation that sum w_i u_i is a constant K, and are otherwise free, then by Gibbs' inequality the one maximum has
w_i u_i / K = c_i / sum c_i.
"""

from collections.abc import Hashable

from flint import fmpq, fmpq_mat

from exactev.arithmetic.linear import null_space
from exactev.arithmetic.rationals import rational_sign
from exactev.formula.algebra import split_coefficient, terms_of
from exactev.formula.graph import Node, number
from exactev.region.planes import Plane, plane_of

_NOTHING = fmpq(0)


def multinomial_point(objective: Node, names: tuple[str, ...]) -> dict[str, Node] | None:
    """None unless the formula is of this kind and the u_i fix the parameters, so that it is strictly concave."""
    cells = _cells(objective)
    if cells is None or len(cells) <= len(names):
        return None
    slopes = [[plane.slopes.get(variable, _NOTHING) for variable in names] for plane, _ in cells]
    relations = null_space(list(zip(*slopes, strict=True)), len(cells))
    groups = [[(place, weight) for place, weight in enumerate(relation) if weight] for relation in relations.values()]
    members = sorted([place for group in groups for place, _ in group])
    if len(cells) - len(groups) != len(names) or members != list(range(len(cells))):
        return None
    targets = {}
    for group in groups:
        whole = -sum([weight * cells[place][0].level.data for place, weight in group], _NOTHING)
        unit = whole / sum([cells[place][1] for place, _ in group], _NOTHING)
        for place, weight in group:
            plane, count = cells[place]
            gap = unit * count / weight
            if rational_sign(gap) != (1 if plane.rises else -1):
                return None
            targets[place] = plane.level.data + gap
    basis = [place for place in range(len(cells)) if place not in relations]
    solution = fmpq_mat([slopes[place] for place in basis]).solve(fmpq_mat([[targets[place]] for place in basis]))
    return dict(zip(names, map(number, solution.entries()), strict=True))


def _cells(objective: Node) -> list[tuple[Plane, fmpq]] | None:
    """Each u_i with its count. Multiples of one another are one cell."""
    cells: dict[Hashable, tuple[Plane, fmpq]] = {}
    for term in terms_of(objective):
        if term.names:
            count, rest = split_coefficient(term)
            plane = plane_of(rest.args[0]) if rest.op == "log" and rational_sign(count) > 0 else None
            if plane is None or plane.level.op != "number":
                return None
            key = plane.direction, plane.level, plane.rises
            cells[key] = plane, count + cells[key][1] if key in cells else count
    return list(cells.values())
