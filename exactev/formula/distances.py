"""A weighted sum of distances from one parameter to many points, as the broken line that it is."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import accumulate, pairwise

from flint import fmpq

from exactev.formula import stated
from exactev.formula.algebra import add, factors_of, scale
from exactev.formula.forms import linear_form
from exactev.formula.graph import Node, kept_on_node, number, walk
from exactev.formula.rewrite import rebuild, transform
from exactev.formula.rows import rows_of

_LINEAR_OPS = ("add", "mul", "name", "number", "column")


@dataclass(frozen=True)
class Distances:
    """`weights[k]` and `moments[k]` are the sums of w and of w * knot over the first k of the ascending knots."""

    variable: str
    knots: list[fmpq]
    weights: list[fmpq]
    moments: list[fmpq]

    @property
    def is_positive(self) -> bool:
        return len(self.knots) > 1 and all(before < after for before, after in pairwise(self.weights))

    def line(self, x: Node, is_at_least: Callable[[fmpq], bool]) -> Node:
        """The sum where x is on a known side of every knot, found by bisection."""
        passed, most = 0, len(self.knots)
        while passed < most:
            middle = (passed + most) // 2
            passed, most = (middle + 1, most) if is_at_least(self.knots[middle]) else (passed, middle)
        slope, constant = 2 * self.weights[passed] - self.weights[-1], self.moments[-1] - 2 * self.moments[passed]
        return add(scale(slope, x), number(constant))


@kept_on_node
def as_distances(node: Node) -> Distances | None:
    """For a stated total of w |a x + b|, with w, a and b rational in each row and a never zero."""
    if node.op != "total" or len(node.names) != 1:
        return None
    varying = [part for part in factors_of(node.args[0]) if part.names]
    weight = stated.mul(*[part for part in factors_of(node.args[0]) if not part.names])
    if len(varying) != 1 or varying[0].op != "abs" or not varying[0].rows:
        return None
    if any(part.op not in _LINEAR_OPS for part in walk(weight, varying[0].args[0])):
        return None
    (variable,) = node.names
    gathered: dict[Node, fmpq] = {}
    for row in rows_of(Node("pair", (weight, varying[0].args[0])), build=rebuild):
        line = linear_form(transform(row.args[1], lambda part: rebuild(part, part.args) if part.args else part))
        if line is None or not line[0]:
            return None
        knot = scale(-1 / line[0][variable], line[1])
        gathered[knot] = gathered.get(knot, 0) + row.args[0].data * abs(line[0][variable])
    pairs = sorted((knot.data, mass) for knot, mass in gathered.items())
    weights = list(accumulate([mass for _, mass in pairs], initial=fmpq(0)))
    moments = list(accumulate([knot * mass for knot, mass in pairs], initial=fmpq(0)))
    return Distances(variable, [knot for knot, _ in pairs], weights, moments)
