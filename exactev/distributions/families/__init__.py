"""The records of the families, by the kind of their support. See `record`."""

from exactev.distributions.families import bounded, discrete, half_line, line

__all__ = ["bounded", "discrete", "half_line", "line"]
