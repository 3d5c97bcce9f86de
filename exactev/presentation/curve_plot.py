"""The plot of a likelihood along one axis: a parameter, a function of the parameters, or a table's labels."""

import math
from typing import Any

import numpy as np

from exactev.arithmetic.rationals import from_float
from exactev.common.axes import CURVE, label_axes, shortened
from exactev.formula.graph import TRUE, Node, number
from exactev.formula.programs import Floats
from exactev.presentation import style
from exactev.presentation.profiles import trace
from exactev.presentation.sampling import Sample, log_likelihood
from exactev.presentation.scene import Scene, Side, Stretch, between
from exactev.presentation.view import clipped, window
from exactev.writing.text import to_text

_CURVE_POINTS, _MOST_STEMS, _MOST_NAMED_LABELS, _LISTED_PIECES = 500, 120, 40, 3
_HEADROOM = 1.06


def draw_table(ax: Any, scene: Scene) -> None:
    labels, (variable,) = scene.frame.labels or (), scene.frame.names
    places = np.arange(len(labels), dtype=float)
    heights = np.exp(log_likelihood(scene.likelihood.formula, scene.region, {variable: places}) - scene.log_top)
    ax.bar(places, heights, color="#BBBBBB")
    ax.set(xlim=(-0.6, len(labels) - 0.4), ylim=(0, _HEADROOM))
    for side in scene.sides:
        if scene.weight is not None:
            chosen = np.broadcast_to(Sample({variable: places}).holds(side.supremum.hypothesis), places.shape)
            ax.bar(places[chosen], heights[chosen], color=style.colour(side), alpha=0.5)
            style.name_hypothesis(ax, scene, side)
        marks = [(point[variable], math.exp(side.height), attained) for point, attained in side.places]
        style.mark(ax, side, marks)
    for place, level in enumerate(scene.levels):
        ax.axhline(math.exp(level.height), color=style.level_colour(place), label=f"{level.title}: bars that reach it")
    named = slice(None, None, math.ceil(len(labels) / _MOST_NAMED_LABELS))
    texts = [shortened(str(label), 20) for label in labels[named]]
    ax.set_xticks(places[named], texts, parse_math=False, rotation=90 * (sum(map(len, texts)) > 50))
    label_axes(ax, "", "normalised likelihood")


class CurvePlot:
    """The likelihood of one parameter, or the profile of a parameter or a function of them."""

    def __init__(self, scene: Scene, subject: Node) -> None:
        self.scene, self.subject = scene, subject
        self.is_profile = subject.op != "name" or len(scene.frame.variables) > 1
        self.sets = [scene.likely(level.k, subject) for level in scene.levels]
        self.landmarks = [x for side in (scene.whole, *scene.sides) for x, _, _ in self._marks(side)]
        space = scene.projection(subject)
        self.view = window(scene, subject, space, self.landmarks)
        self.space = self.projection(TRUE) if space is None else clipped(space, self.view)
        self.landmarks += [end for likely in self.sets for part in likely or () for end in part[:2]]

    def _marks(self, side: Side) -> list[tuple[float, float, bool]]:
        samples = [({x: np.float64(point.get(x, np.nan)) for x in self.subject.names}, a) for point, a in side.places]
        return [(float(Sample(point).value(self.subject)), math.exp(side.height), a) for point, a in samples]

    def projection(self, condition: Node) -> list[Stretch] | None:
        parts = self.scene.projection(self.subject, condition)
        if parts is None:  # there may be infinitely many
            parts = self.scene.projection(self.subject, between(self.subject, *self.view[:2]), condition)
        return parts and clipped(parts, self.view)

    def draw(self, ax: Any) -> None:
        self.ax = ax
        is_discrete = any(part.integers or part.lower == part.upper for part in self.space or ())
        margin = ((self.view.upper - self.view.lower) or 1.0) * (0.04 if is_discrete else 0)
        self.ax.set(xlim=(self.view.lower - margin, self.view.upper + margin), ylim=(0, _HEADROOM))
        for part in self.space or [self.view]:
            self._curve(part)
        for side in self.scene.sides:
            if self.scene.weight is not None:
                self._shade(side)
            style.mark(self.ax, side, self._marks(side))
        for place in range(len(self.sets)):
            self._likelihood_set(place)
        if self.view.integers:
            self.ax.locator_params(axis="x", integer=True)
        label_axes(self.ax, to_text(self.subject), f"normalised {'profile ' * self.is_profile}likelihood")

    def curve(self, part: Stretch) -> tuple[Floats, Floats, bool]:
        """Points of the axis, the normalised likelihood at them, and whether they are isolated."""
        if part.lower == part.upper or (part.integers and part.upper - part.lower < _MOST_STEMS):
            points = part.lower + np.arange(part.upper - part.lower + 1)
            return points, np.exp(self._heights(part, points)), True
        # Each gap between landmarks gets points of its own, so that no narrow peak falls between two.
        inner = sorted({part.lower, part.upper, *[x for x in self.landmarks if part.lower < x < part.upper]})
        fine = np.interp(np.linspace(0, len(inner) - 1, 40 * (len(inner) - 1) + 1), range(len(inner)), inner)
        points = np.concatenate([np.linspace(part.lower, part.upper, _CURVE_POINTS), fine])
        points = np.unique(np.rint(points) if part.integers else points)
        return points, np.exp(self._heights(part, points)), False

    def _curve(self, part: Stretch) -> None:
        points, heights, are_stems = self.curve(part)
        if are_stems:
            self.ax.vlines(points, 0, heights, color=CURVE, lw=0.8)
            self.ax.plot(points, heights, ".", color=CURVE, ms=4)
        else:
            self.ax.plot(points, heights, color=CURVE, lw=1.6, zorder=3)

    def _heights(self, part: Stretch, points: Floats) -> Floats:
        scene = self.scene
        if not self.is_profile and scene.suits_floats:
            return log_likelihood(scene.likelihood.formula, scene.region, {self.subject.data: points}) - scene.log_top
        if part.lower == part.upper:
            return np.array([scene.profile_height(self.subject, part.point or number(from_float(part.lower)))])
        return trace(lambda value: scene.profile_height(self.subject, value), part, self.landmarks, points)

    def _shade(self, side: Side) -> None:
        parts = self.projection(side.supremum.hypothesis)
        style.name_hypothesis(self.ax, self.scene, side, " (not shaded)" * (parts is None))
        for lower, upper, integers, _ in parts or ():
            if lower == upper and not integers:
                self.ax.axvline(lower, color=style.colour(side), alpha=0.35, lw=5, zorder=1)
            else:
                reach = 0.5 * integers
                self.ax.axvspan(lower - reach, upper + reach, color=style.colour(side), alpha=style.SHADE, lw=0)

    def _likelihood_set(self, place: int) -> None:
        level, likely = self.scene.levels[place], self.sets[place]
        height, colour = math.exp(level.height), style.level_colour(place)
        self.ax.axhline(height, color=colour, lw=0.6, ls=":")
        self.ax.plot([], [], color=colour, lw=2.5, label=f"{level.title}: {self._set_text(likely)}")
        for part in clipped(likely or (), self.view):
            is_end = [any(part[side] == whole[side] for whole in likely or ()) for side in (0, 1)]
            line = {"color": colour, "lw": 2.5, "solid_capstyle": "butt", "zorder": 4}
            self.ax.plot(part[:2], [height] * 2, marker="|", ms=9, mew=1.5, markevery=is_end, **line)

    def _set_text(self, likely: list[Stretch] | None) -> str:
        if likely is None or len(likely) > _LISTED_PIECES:
            return "undecided" if likely is None else f"{len(likely)} pieces"
        return " and ".join(map(_stretch_text, likely)) or "empty"


def _stretch_text(part: Stretch) -> str:
    width, size = part.upper - part.lower, max(abs(part.lower), abs(part.upper))
    digits = 15 if part.integers else 4 + max(0, math.floor(math.log10(size / width))) if 0 < width < math.inf else 4
    lower, upper = (f"{end:.{digits}g}".replace("inf", "∞") for end in part[:2])
    return lower if not width else f"{lower} to {upper}"
