"""Names that have moved."""

from exactev.solver.engine import Engine
from exactev.solver.smooth import Smooth
from exactev.solver.terminal.newton import ascend


def concave_domain(smooth: Smooth) -> Smooth | None:
    return smooth.concave_domain


class Concave:
    def __init__(self, engine: Engine, _: Smooth, domain: Smooth) -> None:
        found = engine.run(ascend(domain))
        self.system, self.ascent = found.system, (found.point, found.step)
        self.endless_direction = found.recession_direction
