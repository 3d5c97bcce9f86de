"""A likelihood's curve in LaTeX's own picture environment, so that a handout is one file and needs no packages."""

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from exactev.presentation.curve_plot import CurvePlot
from exactev.presentation.scene import Stretch
from exactev.presentation.view import clipped
from exactev.writing.latex import decimal_latex, to_latex

_WIDTH, _HEIGHT, _MARGIN = 320, 130, 32  # points
_LONGEST_STEP, _MOST_TICKS = 3.0, 7


def picture(plot: CurvePlot, shaded: list[Stretch]) -> str:
    view = plot.view
    lower, width = view.lower, (view.upper - view.lower) or 1.0

    def x(value: float) -> float:
        return round(float(_WIDTH * min(max((value - lower) / width, 0), 1)), 2)

    def bar(part: Stretch, base: float, height: float, colour: str = "") -> str:
        length = max(x(part.upper) - x(part.lower), 1.0)
        return rf"\put({x(part.lower)},{base:.2f}){{{colour}\rule{{{length:.2f}pt}}{{{height}pt}}}}"

    marks = [bar(part, 0, _HEIGHT, r"\color[gray]{0.9}") for part in shaded]
    marks += [bar(part, _HEIGHT / 8 - 1, 2) for part in clipped(plot.sets[0] or (), view)]
    marks += [rf"\put(0,0){{\line(1,0){{{_WIDTH}}}}}\put(0,0){{\line(0,1){{{_HEIGHT}}}}}"]
    for tick, text in _ticks(lower, lower + width):
        marks.append(rf"\put({x(tick)},0){{\line(0,-1){{3}}}}\put({x(tick)},-6){{\makebox(0,0)[t]{{${text}$}}}}")
    for share, text in ((0, "0"), (1 / 8, "1/8"), (1 / 2, "1/2"), (1, "1")):
        y = share * _HEIGHT
        marks.append(rf"\put(0,{y}){{\line(-1,0){{3}}}}\put(-5,{y}){{\makebox(0,0)[r]{{${text}$}}}}")
    marks.append(rf"\put({_WIDTH / 2},-20){{\makebox(0,0)[t]{{${to_latex(plot.subject)}$}}}}\thicklines")
    for part in plot.space or [view]:
        places, heights, are_stems = plot.curve(part)
        points = [(x(a), round(float(_HEIGHT * b), 2)) for a, b in zip(places, heights, strict=True) if 0 <= b <= 1.05]
        marks += [rf"\put({a},{b}){{\circle*{{3}}}}" for a, b in points] if are_stems else _segments(points)
    size = f"({_WIDTH + _MARGIN},{_HEIGHT + _MARGIN + 4})(-{_MARGIN},-{_MARGIN})"
    return "\n".join([rf"\setlength{{\unitlength}}{{1pt}}\small\begin{{picture}}{size}", *marks, r"\end{picture}"])


def _ticks(lower: float, upper: float) -> Iterator[tuple[float, str]]:
    unit = 10.0 ** math.floor(math.log10((upper - lower) / _MOST_TICKS))
    step = next(unit * factor for factor in (1, 2, 5, 10) if (upper - lower) / (unit * factor) <= _MOST_TICKS)
    for tick in np.arange(math.ceil(lower / step), math.floor(upper / step) + 1) * step:
        yield tick, decimal_latex(f"{tick + 0.0:.12g}")


def _segments(points: list[tuple[float, float]]) -> list[str]:
    """Each is a flat Bézier curve, as a picture's own lines have only a few slopes."""
    kept = points[:1]
    for point in points[1:]:
        if math.dist(point, kept[-1]) >= _LONGEST_STEP or point is points[-1]:
            kept.append(point)
    return [
        rf"\qbezier[{2 + int(2 * math.dist(a, b))}]({a[0]},{a[1]})({(a[0] + b[0]) / 2:.2f},{(a[1] + b[1]) / 2:.2f})"
        f"({b[0]},{b[1]})"
        for a, b in pairwise(kept)
    ]
