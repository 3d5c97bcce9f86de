"""Names that have moved."""

from exactev.proof.goals import Problem
from exactev.region.spans import Span
from exactev.solver.engine import Engine
from exactev.solver.reductions import windows as moved

windows = moved.windows


def is_beaten_outside(engine: Engine, problem: Problem, span: Span, window: Span, level: float) -> bool:
    return engine.run(moved.is_beaten_outside(problem, span, window, level))
