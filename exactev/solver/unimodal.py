"""The one critical point of a formula that is concave in its parameter, or in the logarithm of it."""

from exactev.analysis.crossing import bracketed_zero, crossing, end_value, is_regular_at
from exactev.analysis.curvature import is_concave
from exactev.analysis.on_interval import KnownZeros, OnInterval
from exactev.analysis.simple_zeros import Newton
from exactev.asymptotics import settled_sign
from exactev.constants import compare, enclose, sign
from exactev.constants.enclosure import float_bounds
from exactev.constants.equations import Throughout
from exactev.formula.algebra import exp
from exactev.formula.derivative import derivative
from exactev.formula.evaluate import ball
from exactev.formula.forms import for_intervals
from exactev.formula.graph import ZERO, Node, name
from exactev.formula.rewrite import substitute
from exactev.region.spans import LINE, Span


def is_unimodal(objective: Node, variable: str, span: Span) -> bool:
    """Whether the derivative is proved to change sign at most once on the span, and then from positive to negative."""

    def is_concave_on(node: Node, where: Span) -> bool:
        return is_concave(
            for_intervals(node), OnInterval(variable, where.lower, where.upper, KnownZeros()).structural_signs
        )

    if is_concave_on(objective, span):
        return True
    return compare(span.lower, ZERO) >= 0 and is_concave_on(
        substitute(objective, {variable: exp(name(variable))}), LINE
    )


def unimodal_maximizer(objective: Node, variable: str, span: Span) -> Node | None:
    """The critical point of a unimodal formula that is analytic on the open span; None if it is monotone there.

    Raises `Throughout` if it is constant.
    """
    score = derivative(for_intervals(objective), variable)
    found = Newton(score, variable).zero(float_bounds(span.lower)[1], float_bounds(span.upper)[0], rising=False)
    if found is not None:
        return found
    plain, ends = derivative(objective, variable), ((span.lower, 1), (span.upper, -1))
    regular = [(end, side) for end, side in ends if is_regular_at(objective, variable, end)]
    if any(side * ball(plain, {variable: enclose(end)}) < 0 for end, side in regular):  # it falls away from that end
        return None
    if (found := bracketed_zero(score, variable, span.lower, span.upper, rising=False)) is not None:
        return found
    for end, side in ends:
        slope = (
            sign(end_value(plain, variable, end, side))
            or settled_sign(plain, variable, end, side, span.sample().data)[0]
        )
        if slope == 0:
            raise Throughout
        if slope != side:
            return None
    return crossing(score, variable, span.lower, span.upper, rising=False)
