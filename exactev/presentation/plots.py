"""Plots of likelihoods, with matplotlib. Curves are drawn from floats; the suprema and sets marked are the engine's."""

import math
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from exactev.budget import answering
from exactev.common.axes import axes_for, check_axes
from exactev.errors import InvalidInput, Undecided
from exactev.evidence import Likelihood
from exactev.formula.graph import Node, name, walk
from exactev.presentation.contour_plot import draw_contours
from exactev.presentation.curve_plot import CurvePlot, draw_table
from exactev.presentation.scene import Scene, short_text
from exactev.reading import read_formula

_BELOW = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "borderaxespad": 4.5, "frameon": False}
_LEGEND_CHARACTERS = 90


def plot(
    likelihood: Likelihood,
    hypothesis: Any = None,
    *,
    against: Any = None,
    given: Any = None,
    of: Any = None,
    levels: Sequence[Any] = (8, 32),
    ax: Any = None,
) -> Any:
    """Draw the normalised likelihood, its profile in `of`, or its contours, and return the matplotlib axes.

    The hypothesis and its rival (`against`, or else the complement) are shaded, and their suprema marked. For each k
    in `levels` the 1/k likelihood set is drawn.
    """
    check_axes(ax)
    if against is not None and hypothesis is None:
        raise InvalidInput("against= names the rival of a hypothesis; give that hypothesis too")
    if isinstance(levels, str) or not isinstance(levels, Sequence):
        raise InvalidInput(f"levels must be a list of values of k, such as [8, 32], not {levels!r}")
    with answering(math.inf):  # each question keeps its own timeout
        subject = _axis_subject(likelihood, hypothesis, of)
        scene = Scene(likelihood, hypothesis, against, given, levels)
        curve = None if subject is None else CurvePlot(scene, subject)
        ax = axes_for(ax)
        if curve is not None:
            curve.draw(ax)
        else:
            (draw_contours if likelihood.labels is None else draw_table)(ax, scene)
        _caption(ax, scene)
    return ax


def _axis_subject(likelihood: Likelihood, hypothesis: Any, of: Any) -> Node | None:
    """What the horizontal axis of a curve shows; None for a table or for contours."""
    names = likelihood.names
    if of is not None:
        likelihood.profile(of)  # refuses what cannot be profiled
        return read_formula(of, names).node
    if likelihood.labels is not None:
        return None
    if len(names) == 1:
        return name(names[0])
    if len(likelihood.frame.variables) == 2:
        equations = [part for part in walk(likelihood.space) if part.op == "=="]  # they leave no area for contours
        is_listed = any(part.names == {names[0]} for part in equations)
        return name(names[is_listed]) if equations else None
    mentioned = likelihood.hypothesis(hypothesis).condition.names
    if len(mentioned) != 1:
        raise InvalidInput(
            f"a plot shows one or two parameters, and this likelihood has {len(likelihood.frame.variables)}; "
            f'choose one to profile, as in of="{names[0]}" (--of {names[0]})'
        )
    return name(*mentioned)


def _caption(ax: Any, scene: Scene) -> None:
    if scene.weight is not None:
        with suppress(Undecided):
            text = short_text(scene.weight)
            ax.set_title(f"W {'≈' if '.' in text else '='} {text.replace('oo', '∞')}", parse_math=False)
            ax.set_title(f"{ax.get_title()}: {scene.weight.grade}", parse_math=False)
    placing: dict[str, Any] = {}
    if len(ax.figure.axes) == 1 and ax.figure.get_layout_engine() is not None:  # room will be made below the axes
        labels = ax.get_legend_handles_labels()[1]
        is_narrow = sum(sorted(map(len, labels))[-3:]) <= _LEGEND_CHARACTERS
        placing = {**_BELOW, "ncols": 3 if is_narrow and len(labels) > 3 else 1}
    for text in ax.legend(fontsize="small", **placing).get_texts():
        text.set_parse_math(False)
