"""The zeros of a sine, cosine or tangent of an affine argument, in closed form."""

from exactev.constants import compare, sign
from exactev.constants.enclosure import float_bounds
from exactev.errors import Unable
from exactev.formula.algebra import add, divide, negate, scale, subtract
from exactev.formula.functions import apply
from exactev.formula.graph import MINUS_ONE, ONE, PI, Node
from exactev.formula.rational import atoms_of, coefficients
from exactev.formula.rewrite import replace, substitute

MOST_WAVES = 5000


def wave_zeros(formula: Node, variable: str, lower: Node, upper: Node) -> list[Node] | None:
    """Points among which are the zeros between the ends, if the formula is a * wave(b x + c) + d; else None."""
    waves = [atom for atom in atoms_of(formula) if atom.names]
    if len(waves) != 1 or waves[0].op not in ("sin", "cos", "tan"):
        return None
    wave, angle = waves[0], waves[0].args[0]
    outer, inner = (
        coefficients(replace(formula, {wave: Node("name", (), variable)}), variable),
        coefficients(angle, variable),
    )
    if outer is None or inner is None or len(outer) != 2 or len(inner) != 2 or not (sign(outer[1]) and sign(inner[1])):
        return None
    height = negate(divide(*outer))
    if wave.op != "tan" and (compare(height, ONE) > 0 or compare(height, MINUS_ONE) < 0):
        return []
    first = apply("a" + wave.op, height)
    second = {"sin": subtract(PI, first), "cos": negate(first), "tan": add(first, PI)}[wave.op]
    if "infinity" in (lower.op, upper.op):
        raise Unable("a formula oscillates without end")
    turns = [
        bound
        for end in (lower, upper)
        for bound in float_bounds(divide(substitute(angle, {variable: end}), scale(2, PI)))
    ]
    if not max(turns) - min(turns) < MOST_WAVES or max(map(abs, turns)) > 2**50:
        raise Unable("a formula oscillates too often")
    return [
        divide(add(start, scale(2 * turn, PI), negate(inner[0])), inner[1])
        for turn in range(int(min(turns)) - 2, int(max(turns)) + 3)
        for start in (first, second)
    ]
