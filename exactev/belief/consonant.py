"""Shafer's support function of a likelihood on a finite space: its focal sets are the level sets."""

from collections.abc import Hashable
from contextlib import suppress
from fractions import Fraction
from functools import cmp_to_key, lru_cache
from itertools import product
from math import prod

from exactev import constants
from exactev.analysis.places import at_point
from exactev.belief.discernment import Discernment, Point
from exactev.belief.finite import Finite
from exactev.belief.focal import FocalSets
from exactev.belief.weights import in_proportion
from exactev.budget import check_time
from exactev.errors import InvalidInput, Unable, Undefined
from exactev.evidence import Likelihood, Value
from exactev.evidence.checks import ZERO_THROUGHOUT
from exactev.formula import stated
from exactev.formula.graph import INFINITY, ZERO, Node
from exactev.region.first_cell import conjuncts
from exactev.region.lattice import lattice_cases
from exactev.region.line import solve_condition
from exactev.region.spans import whole_count, whole_parts, whole_points
from exactev.writing.text import to_text

MOST_LISTED_POINTS = 5000
MOST_MEMBERSHIPS = 10_000**2  # labels times distinct values


@cmp_to_key
def _by_value(first: Node, second: Node) -> int:
    check_time()
    return constants.compare(first, second)


def table_of(f: Likelihood) -> dict[Hashable, Node]:
    """The values of a likelihood that was given as a table."""
    resolver = at_point({})
    return dict(zip(f.labels or (), map(resolver.value, f.formula.args[1:]), strict=True))


def finite_support(f: Likelihood) -> Finite | None:
    """None unless the space is a short list of points, or a table whose level sets can be listed."""
    if f.labels is not None:
        frame, values = Discernment(f.labels), list(table_of(f).values())
        if len(values) * len(set(values)) > MOST_MEMBERSHIPS:
            return None
    elif points := _points(f.space, f.names):
        frame = Discernment(tuple(map(_label, points)), points=points, likelihood=f)
        values = [f.at(dict(zip(point, map(Value, point.values()), strict=True))).node for point in points]
    else:
        return None
    return Finite(frame, _level_sets(values), {}, f.timeout)


def _level_sets(values: list[Node]) -> FocalSets:
    """Each level set has the drop to the next level as its mass."""
    if INFINITY in values:
        raise Undefined("the likelihood is unbounded, so it cannot be normalised")
    order = sorted(range(len(values)), key=lambda place: _by_value(values[place]), reverse=True)
    levels: list[Node] = []
    masks: list[int] = []
    for place in order:
        check_time()
        if constants.sign(values[place]) == 0:
            break
        if not levels or constants.compare(values[place], levels[-1]) < 0:
            levels.append(values[place])
            masks.append(masks[-1] if masks else 0)
        masks[-1] |= 1 << place
    if not levels:  # a ready model is not checked beforehand
        raise InvalidInput(ZERO_THROUGHOUT)
    heights = in_proportion([*levels, ZERO])
    return FocalSets.of({mask: heights[k] - heights[k + 1] for k, mask in enumerate(masks)}, heights[0])


@lru_cache(maxsize=16)
def _points(space: Node, names: tuple[str, ...]) -> tuple[Point, ...]:
    """Every point of a space in which each parameter has few values; otherwise none."""
    conditions = [part for part in conjuncts(space) if part.names <= set(names)]
    with suppress(Unable):
        ranges = [_values(stated.all_of(*[part for part in conditions if part.names == {x}]), x) for x in names]
        if prod(map(len, ranges)) <= MOST_LISTED_POINTS:
            grid = [dict(zip(names, values, strict=True)) for values in product(*ranges)]
            return tuple(point for point in grid if at_point(point).holds(stated.all_of(*conditions)))
    return ()


def _values(condition: Node, variable: str) -> list[Node]:
    found: list[Node] = []
    for case in lattice_cases(condition):
        spans = solve_condition(case.condition, variable, integer=bool(case.integers))
        if case.integers and sum(map(whole_count, spans := whole_parts(spans))) <= MOST_LISTED_POINTS:
            spans = [point for span in spans for point in whole_points(span)]
        if not all(span.is_point for span in spans):
            raise Unable("the parameter has too many values to list")
        original = case.rescaled(Node("name", (), variable))
        found += [at_point({variable: span.lower}).value(original) for span in spans]
    return sorted(dict.fromkeys(found), key=_by_value)


def _label(point: Point) -> Hashable:
    """A Python number, or text for an irrational one; a tuple of those for several parameters."""
    parts: list[Hashable] = []
    for value in point.values():
        fraction = Fraction(int(value.data.p), int(value.data.q)) if value.op == "number" else None
        parts.append(to_text(value) if fraction is None else int(fraction) if fraction.denominator == 1 else fraction)
    return parts[0] if len(parts) == 1 else tuple(parts)
