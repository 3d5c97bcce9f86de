"""What a search has found so far. All its charts share one of these."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from exactev.arithmetic.rounding import Floats, Mask
from exactev.formula.graph import Node

STUCK = "the search could not rule out a higher value {}"
AT_AN_END = STUCK.format("as a parameter goes to an end of its range; bounds on the parameters may help")
AT_A_POINT = STUCK.format("near a point where the likelihood is flat or not smooth")


class CriticalPoint(NamedTuple):
    point: dict[str, Node]
    value: Node


@dataclass
class Findings:
    """Every maximising sequence tends to one of the `points`, to a face or an end that is noted, or to a box not yet
    dropped. Faces and ends are noted with a bound on log f there."""

    incumbent: float
    faces: Floats  # for each margin
    slid: Mask  # the axes along which a box that met a face has shrunk
    ends: dict[tuple[str, int], float] = field(default_factory=dict)
    points: list[CriticalPoint] = field(default_factory=list)
    highest_point: float = -np.inf

    def raise_incumbent(self, lower_bounds: Floats) -> None:
        self.incumbent = float(np.max(lower_bounds, initial=self.incumbent))

    def note_faces(self, touched: Mask, upper: Floats) -> None:
        """A chart's own margins come last, and are no faces of the region."""
        heights = np.where(touched[:, : len(self.faces)], upper[:, None], -np.inf)
        self.faces = np.maximum(self.faces, heights.max(axis=0, initial=-np.inf))

    def faces_reached(self) -> list[int]:
        """The places of the margins on whose faces log f may reach the incumbent, likeliest first."""
        order = np.argsort(-self.faces, kind="stable").tolist()
        return [place for place in order if -np.inf < self.faces[place] >= self.incumbent]

    def ends_reached(self) -> list[tuple[str, int]]:
        """The parameters, each with a direction, at whose ends log f may reach the incumbent."""
        return [end for end, height in self.ends.items() if height >= self.incumbent]
