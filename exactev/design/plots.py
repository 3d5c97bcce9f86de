"""Plots of the chances of a design's regions, against the parameter or the size. Each point drawn is a proved value."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import Any, Protocol

from exactev.analysis.places import at_point
from exactev.budget import answering
from exactev.common.axes import CURVE, SIDE_COLOURS, axes_for, label_axes
from exactev.design.events import Event
from exactev.errors import InvalidInput
from exactev.evidence import Value
from exactev.formula.graph import ONE, walk

_COLOURS = (SIDE_COLOURS["H1"], CURVE, SIDE_COLOURS["H2"])
_FIRST_POINTS, _REFINEMENTS, _SMOOTH_STEP, _SETTLED, _MOST_DOUBLINGS = 24, 4, 0.03, 0.003, 14
_MOST_SIZES = 2000


class Outcomes(Protocol):
    event: Event

    def probability(self, at: Any, /) -> Value: ...


def plot_by_parameter(regions: Mapping[str, Outcomes], between: Sequence[Any] | None, ax: Any) -> Any:
    event = next(iter(regions.values())).event
    frame = event.experiment.frame
    if len(frame.names) > 1:
        raise InvalidInput(
            f"a curve of chances needs one parameter, and the design has {', '.join(frame.names)}; "
            "plot against the size at a point, with at= and sizes= (--at and --sizes)"
        )
    if between is not None and (isinstance(between, str) or not isinstance(between, Sequence) or len(between) != 2):
        raise InvalidInput(f"between is the two ends of the axis, such as (0, 1), not {between!r}")
    known: dict[Fraction, list[float] | None] = {}

    def chances(x: Fraction) -> list[float] | None:
        if x not in known:
            with answering(frame.timeout):
                is_inside = at_point({frame.names[0]: Value(x).node}).holds(frame.space)
            known[x] = [float(region.probability(x)) for region in regions.values()] if is_inside else None
        return known[x]

    if between is None:
        numbers = [part for part in walk(*event.hypotheses) if part.op == "number"] or [ONE]
        marks = [Fraction(float(Value(part))).limit_denominator(10**9) for part in numbers]
        left, right = _settling(chances, min(marks), -1), _settling(chances, max(marks), 1)
    else:
        left, right = sorted(Fraction(Value(end).decimal(12)) for end in between)
    if frame.space.has("integer"):
        step = max(1, int(right - left) // (4 * _FIRST_POINTS))
        xs = list(map(Fraction, range(int(left), int(right) + 1, step)))
    else:
        xs = [left + (right - left) * step / _FIRST_POINTS for step in range(_FIRST_POINTS + 1)]
        for _ in range(_REFINEMENTS):
            xs = sorted({*xs, *[(a + b) / 2 for a, b in pairwise(xs) if _differ(chances(a), chances(b))]})
    shown = [(float(x), found) for x in xs if (found := chances(x))]
    if not shown:
        raise InvalidInput(f"the space has no {frame.names[0]} from {left} to {right}; give other ends as between=")
    return _drawn(list(regions), shown, frame.names[0], event.experiment.where({}), ax)


def _differ(first: list[float] | None, second: list[float] | None) -> bool:
    if first is None or second is None:
        return first != second
    return any(abs(a - b) > _SMOOTH_STEP for a, b in zip(first, second, strict=True))


def _settling(chances: Callable[[Fraction], list[float] | None], start: Fraction, side: int) -> Fraction:
    """The first point on that side of the start that is outside the space, or where every chance is near 0 or 1."""
    for doubling in range(_MOST_DOUBLINGS):
        x = start + side * (abs(start) or 1) * Fraction(2) ** (doubling - 6)
        found = chances(x)
        is_settled = all(min(p, 1 - p) < _SETTLED for p in found or ())
        if is_settled and (found is None or doubling > 4 or _differ(found, chances(start))):
            break
    return x


def plot_by_size(regions: Callable[[int], Mapping[str, Outcomes]], size: str, sizes: Any, at: Any, ax: Any) -> Any:
    if isinstance(sizes, str) or not isinstance(sizes, Sequence) or not 0 < len(sizes) <= _MOST_SIZES:
        raise InvalidInput(f"sizes lists from 1 to {_MOST_SIZES:,} sizes to draw, such as range(1, 60)")
    found = [regions(n) for n in sizes]
    shown = [
        (float(n), [float(x.probability(at)) for x in each.values()]) for n, each in zip(sizes, found, strict=True)
    ]
    experiment = next(iter(found[0].values())).event.experiment
    return _drawn(
        list(found[0]), shown, size, f" at {experiment.frame.point_text(experiment.point(at))}", ax, marker="."
    )


def _drawn(
    labels: list[str], points: list[tuple[float, list[float]]], subject: str, where: str, ax: Any, marker: str = ""
) -> Any:
    ax = axes_for(ax)
    for place, (label, colour) in enumerate(zip(labels, _COLOURS, strict=False)):
        ax.plot([x for x, _ in points], [y[place] for _, y in points], color=colour, marker=marker, label=label)
    ax.set_ylim(-0.02, 1.02)
    ax.set_title(f"Chances of the evidence{where}", parse_math=False)
    label_axes(ax, subject, "probability")
    ax.legend(fontsize="small")
    return ax
