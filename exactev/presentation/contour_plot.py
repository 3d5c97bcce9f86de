"""The plot of a likelihood in two parameters: its contours."""

import math
from itertools import pairwise
from typing import Any

import numpy as np

from exactev.common.axes import label_axes
from exactev.errors import InvalidInput
from exactev.formula.graph import RELATIONS, TRUE, Node, name, walk
from exactev.formula.programs import Floats
from exactev.formula.rewrite import replace, restate
from exactev.formula.rows import row_count
from exactev.presentation import style
from exactev.presentation.sampling import Sample, log_likelihood
from exactev.presentation.scene import Scene, Side, Stretch
from exactev.presentation.view import clipped, window

_GRID_RANGE, _MASK_GRID = (40, 240), 500
_EVALUATIONS = 6_000_000  # grid points times rows of data
_FAINT_LEVELS = np.log([0.25, 0.5, 0.75, 0.9])
_FLOOR = -50.0


def draw_contours(ax: Any, scene: Scene) -> None:
    names = scene.frame.names
    if not scene.suits_floats:
        raise InvalidInput(f'log f is too large for contours in floats; plot a profile, as in of="{names[0]}"')
    count = int(np.clip(math.sqrt(_EVALUATIONS / max(1, row_count(scene.likelihood.formula))), *_GRID_RANGE))
    axes = [_axis(scene, variable, count) for variable in names]
    x, y = np.meshgrid(*axes)
    points = dict(zip(names, (x.ravel(), y.ravel()), strict=True))
    heights = log_likelihood(scene.likelihood.formula, scene.region, points).reshape(x.shape) - scene.log_top
    heights = np.ma.masked_invalid(np.clip(heights, _FLOOR, 0))
    ax.set(xlim=(axes[0][0], axes[0][-1]), ylim=(axes[1][0], axes[1][-1]))
    for side in scene.sides:
        if scene.weight is not None:
            _shade(ax, scene, side, axes)
        marks = [(point.get(names[0], math.nan), point.get(names[1], math.nan), a) for point, a in side.places]
        style.mark(ax, side, marks)
    faint = ax.contour(x, y, heights, _FAINT_LEVELS, colors="#777777", linewidths=0.7, linestyles="solid")
    ax.clabel(faint, fmt=lambda level: f"{math.exp(level):g}", fontsize="x-small")
    for place, level in enumerate(scene.levels):
        ax.contour(x, y, heights, [level.height], colors=style.level_colour(place), linewidths=2, linestyles="solid")
        ax.plot([], [], color=style.level_colour(place), lw=2, label=f"edge of the {level.title}")
    label_axes(ax, *names)


def _axis(scene: Scene, variable: str, count: int) -> Floats:
    space = scene.projection(name(variable))
    landmarks = [point.get(variable, math.nan) for side in (scene.whole, *scene.sides) for point, _ in side.places]
    view = window(scene, name(variable), space, landmarks)
    parts = clipped(space or [view], view)
    gaps = [(left.upper + right.lower) / 2 for left, right in pairwise(parts)]  # so that no contour bridges one
    return np.unique(np.concatenate([gaps, *[_points(part, count) for part in parts]]))


def _points(part: Stretch, count: int) -> Floats:
    points = np.linspace(part.lower, part.upper, count)
    return np.rint(points) if part.integers else points


def _shade(ax: Any, scene: Scene, side: Side, axes: list[Floats]) -> None:
    style.name_hypothesis(ax, scene, side)
    fine = [np.linspace(a[0], a[-1], _MASK_GRID) if np.any(a != np.rint(a)) and len(a) > 2 else a for a in axes]
    x, y = np.meshgrid(*fine)
    sample = Sample({variable: grid[..., None] for variable, grid in zip(scene.frame.names, (x, y), strict=True)})

    def on_grid(values: Any) -> Any:
        return np.broadcast_to(values, (*x.shape, 1))[..., 0]

    hypothesis, in_space = side.supremum.hypothesis, on_grid(sample.holds(scene.region))
    chosen = on_grid(sample.holds(hypothesis)) & in_space
    ax.contourf(x, y, chosen.astype(float), [0.5, 1.5], colors=style.colour(side), alpha=style.SHADE)
    for equation in _equations(hypothesis):  # a curve has no area to shade
        gap = on_grid(sample.value(equation.args[0]) - sample.value(equation.args[1]))
        rest = on_grid(sample.holds(replace(hypothesis, {equation: TRUE}, build=restate)))
        gap = np.ma.masked_where(~(rest & in_space & np.isfinite(gap)), gap)
        if gap.count():
            ax.contour(x, y, gap, [0], colors=style.colour(side), linewidths=2.5, alpha=0.6)


def _equations(hypothesis: Node) -> list[Node]:
    return [part for part in walk(hypothesis, into=lambda node: node.op not in RELATIONS) if part.op == "=="]
