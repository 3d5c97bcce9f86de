"""The colours, marks and legend that all plots share."""

import math
from collections.abc import Sequence
from typing import Any

from exactev.common.axes import SIDE_COLOURS, shortened
from exactev.presentation import notation
from exactev.presentation.scene import Scene, Side
from exactev.reports.report import plain

SHADE = 0.13
_LEVEL_COLOURS = ("#009E73", "#CC79A7", "#E69F00", "#56B4E9")


def colour(side: Side) -> str:
    return SIDE_COLOURS[side.title]


def level_colour(place: int) -> str:
    return _LEVEL_COLOURS[place % len(_LEVEL_COLOURS)]


def name_hypothesis(ax: Any, scene: Scene, side: Side, remark: str = "") -> None:
    """Give the shading of a hypothesis its one entry in the legend."""
    text = plain(notation.condition(side.supremum.hypothesis, scene.frame))
    text = text.replace("<=", "≤").replace(">=", "≥").replace("!=", "≠")
    ax.fill([], [], color=colour(side), alpha=2 * SHADE, lw=0, label=f"{side.title}: {shortened(text)}{remark}")


def mark(ax: Any, side: Side, points: Sequence[tuple[float, float, bool]]) -> None:
    """A dot where the supremum is attained and a ring where it is approached; at infinity, an arrow on the edge."""
    (left, right), (bottom, top) = ax.get_xlim(), ax.get_ylim()
    shown = [point for point in points if not (math.isnan(point[0]) or math.isnan(point[1]))]
    for place, (x, y, attained) in enumerate(shown):
        arrows = {">": x == math.inf, "<": x == -math.inf, "^": y == math.inf, "v": y == -math.inf}
        ax.plot(
            [min(max(x, left), right)],
            [min(max(y, bottom), top)],
            ls="",
            marker=next((arrow for arrow, applies in arrows.items() if applies), "o"),
            ms=7 if attained else 10,
            mew=1.5,
            color=colour(side),
            mfc=colour(side) if attained else "none",
            clip_on=False,
            zorder=5,
            label=None if place else _supremum_label(side),
        )


def _supremum_label(side: Side) -> str:
    how = "" if all(attained for _, attained in side.places) else ", not attained"
    return f"{side.title}{how}" if side.title == "maximum" else f"supremum on {side.title}{how}"
