"""What is left of a goal that was not settled: the reason, and the bounds that were proved on the way."""

import math

from exactev.errors import OutOfTime, Unable, Undecided

LogBounds = tuple[float, float]
UNKNOWN: LogBounds = (-math.inf, math.inf)


class _Unsettled(Undecided):
    goal: object
    log_bounds: LogBounds


class _Stuck(_Unsettled, Unable):
    pass


class _Interrupted(_Unsettled, OutOfTime):
    pass


def with_bounds(error: Undecided, goal: object, bounds: LogBounds) -> Undecided:
    """The same failure, with bounds on the greater of the goal's incumbent and its supremum of log f."""
    if bounds == UNKNOWN or not isinstance(error, Unable | OutOfTime):
        return error
    unsettled = (_Interrupted if isinstance(error, OutOfTime) else _Stuck)(str(error))
    unsettled.goal, unsettled.log_bounds = goal, bounds
    return unsettled


def bounds_on(goal: object, error: BaseException) -> LogBounds:
    """Bounds on one goal say nothing of another, until a rule that knows how the two are related passes them on."""
    return error.log_bounds if isinstance(error, _Unsettled) and error.goal == goal else UNKNOWN


def intersected(first: LogBounds, second: LogBounds) -> LogBounds:
    return max(first[0], second[0]), min(first[1], second[1])
