"""Where a sine, cosine or tangent takes a value, as equations in its angle."""

import math

import numpy as np

from exactev.constants import compare, sign
from exactev.constants.enclosure import float_bounds
from exactev.errors import Unable
from exactev.formula.algebra import add, divide, negate, scale, subtract
from exactev.formula.derivative import derivative
from exactev.formula.functions import apply
from exactev.formula.graph import MINUS_ONE, ONE, PI, Node, name
from exactev.formula.programs import Program
from exactev.formula.rational import atoms_of, coefficients
from exactev.formula.rewrite import replace

_MOST_TURNS = 5000
_PERIODIC = "the periodic function"


def angle_equations(formula: Node, variable: str, lower: Node, upper: Node) -> list[Node] | None:
    """Formulas whose zeros between the ends are this one's, if it is a sin(angle) + b or the like; else None."""
    atoms = [atom for atom in atoms_of(formula) if atom.names]
    if len(atoms) != 1 or atoms[0].op not in ("sin", "cos", "tan"):
        return None
    periodic, angle = atoms[0], atoms[0].args[0]
    outer = coefficients(replace(formula, {periodic: name(_PERIODIC)}), _PERIODIC)
    if outer is None or len(outer) != 2 or not sign(outer[1]):
        return None
    height = negate(divide(*outer))
    if periodic.op != "tan" and (compare(height, ONE) > 0 or compare(height, MINUS_ONE) < 0):
        return []
    least, most = Program([angle], [variable]).row_range([float_bounds(lower)[0]], [float_bounds(upper)[1]])
    if not most - least < _MOST_TURNS * math.tau or max(-least, most) > 2**50:
        if derivative(angle, variable).names and not _sweeps_far(angle, variable, lower, upper):
            return None
        raise Unable(f"a formula oscillates more than {_MOST_TURNS:,} times in the region")
    first = apply("a" + periodic.op, height)
    second = {"sin": subtract(PI, first), "cos": negate(first), "tan": add(first, PI)}[periodic.op]
    turns = range(math.floor(least / math.tau) - 1, math.ceil(most / math.tau) + 2)
    targets = dict.fromkeys(add(start, scale(2 * turn, PI)) for turn in turns for start in (first, second))
    return [subtract(angle, x) for x in targets if float_bounds(x)[1] >= least and float_bounds(x)[0] <= most]


def _sweeps_far(angle: Node, variable: str, lower: Node, upper: Node) -> bool:
    """Whether the angle is seen to make too many turns, so that it is not just its enclosure that is wide."""
    low, high = float_bounds(lower)[1], float_bounds(upper)[0]
    steps = 10.0 ** np.arange(-12, 13)
    points = np.concatenate([low + steps, high - steps, steps, -steps])
    values = Program([angle], [variable]).floats(points[(low < points) & (points < high), None])
    values = values[np.isfinite(values)]
    return bool(values.size and np.ptp(values) > _MOST_TURNS * math.tau)
