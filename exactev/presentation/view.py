"""Which part of an axis a plot shows."""

import math
from collections.abc import Iterable

import numpy as np

from exactev.evidence import Value
from exactev.formula import stated
from exactev.formula.graph import Node, name
from exactev.formula.programs import Floats
from exactev.presentation.sampling import log_likelihood
from exactev.presentation.scene import Scene, Stretch
from exactev.region.first_cell import conjuncts

_MARGIN = 0.25
_WIDEST_LEVEL = 32
_PROBES = 60


def window(scene: Scene, subject: Node, space: list[Stretch] | None, landmarks: Iterable[float]) -> Stretch:
    """The likelihood sets and the landmarks with a margin, within the space."""
    least, most = (space[0].lower, max(part.upper for part in space)) if space else (-math.inf, math.inf)
    likely = scene.likely(max([Value(_WIDEST_LEVEL), *[level.k for level in scene.levels]]), subject)
    ends = [end for part in likely for end in part[:2]] if likely else _probed(scene, subject)
    finite = [x for x in (*ends, *landmarks) if math.isfinite(x)] or [x for x in (least, most) if math.isfinite(x)]
    lower, upper = min(finite, default=0.0), max(finite, default=0.0)
    if not likely or -math.inf in ends or math.inf in ends:
        reach = 2 * max(upper - lower, 0.0 if ends and not likely else 3.0, abs(lower) * bool(likely))
        lower -= reach * (not ends or -math.inf in ends)
        upper += reach * (not ends or math.inf in ends)
    margin = _MARGIN * (upper - lower) or max(abs(lower) / 2, 1.0)
    if space and any(part.integers for part in space):
        return Stretch(max(least, math.floor(lower - margin)), min(most, math.ceil(upper + margin)), True)
    if space and math.isfinite(most - least) and all(part.lower == part.upper for part in space):
        return Stretch(least, most)
    return Stretch(max(least, lower - margin), min(most, upper + margin))


def _probed(scene: Scene, subject: Node) -> list[float]:
    """Where floats find the likelihood high, at distances of every size from its top. It serves if no set is proved."""
    variables, of = scene.frame.variables, subject.data
    if len(variables) > 2 or of not in variables or not scene.whole.places:
        return []
    top = scene.whole.places[0][0]
    axes = [_around(top.get(variable, math.nan), _PROBES * (3 - len(variables)) ** 3) for variable in variables]
    is_whole = [stated.whole(name(variable)) in conjuncts(scene.region) for variable in variables]
    axes = [np.rint(axis) if whole else axis for axis, whole in zip(axes, is_whole, strict=True)]
    points = {variable: grid.ravel() for variable, grid in zip(variables, np.meshgrid(*axes), strict=True)}
    heights = log_likelihood(scene.likelihood.formula, scene.region, points) - scene.log_top
    high = points[of][heights > -math.log(_WIDEST_LEVEL)]
    if not len(high):
        return []
    ends = ((high.min(), points[of].min(), -math.inf), (high.max(), points[of].max(), math.inf))
    return [endless if end == edge else float(end) for end, edge, endless in ends]


def _around(centre: float, count: int) -> Floats:
    centre = centre if math.isfinite(centre) else 0.0
    steps = max(abs(centre), 1.0) * np.logspace(-5, 3, count)
    return np.concatenate([centre - steps, [centre], centre + steps])


def clipped(parts: Iterable[Stretch], view: Stretch) -> list[Stretch]:
    cut = [part._replace(lower=max(part.lower, view.lower), upper=min(part.upper, view.upper)) for part in parts]
    cut = [Stretch(math.ceil(p.lower), math.floor(p.upper), True) if p.integers else p for p in cut if p[0] <= p[1]]
    return [part for part in cut if part.lower <= part.upper]
