"""Curves fitted by least squares, whose parameters range without end."""

from exactev.interval.curves.form import Curve, as_curve
from exactev.solver.rules import Attempt, Declined, rule
from exactev.solver.smooth import Smooth


@rule(
    "curve shapes",
    "Let log f be minus a weighted sum of squares of y - d - c g, where only g differs between rows. Bounds on the "
    "ratios of its neighbouring values, or differences, put the fitted curve in a cone, whatever c and d are. Where "
    "the data's distance from that cone keeps log f below an attained value, there is no maximizer.",
)
def curve_shapes(smooth: Smooth) -> Attempt:
    if (curve := fitted_curve(smooth)) is None:
        return Declined("log f is not the fit of a curve with a free factor and several more parameters")
    from exactev.solver.curve_bounds import curve_bounds  # most commands never need its many modules

    bounds = curve_bounds(smooth, curve)
    return bounds if isinstance(bounds, Declined) else (yield smooth.problem.also(*bounds))


def fitted_curve(smooth: Smooth) -> Curve | None:
    """With one parameter in its shape, profiling does better."""
    curve = as_curve(smooth.tight) if len(smooth.names) > 2 and not smooth.problem.integers else None
    return curve if curve is not None and 2 <= len(curve.parameters) < len(smooth.names) else None
