"""Models for times to an event. A right-censored time counts by the chance of lasting longer."""

from typing import Any, NamedTuple

from exactev.errors import InvalidInput
from exactev.formula import stated
from exactev.formula.graph import ONE, TRUE, ZERO, Node, name, number
from exactev.models.continuous import require_within, supported
from exactev.models.decimals import Array
from exactev.models.model import POSITIVE, REAL, Model, build, formula, ready
from exactev.models.normals import normal_density
from exactev.models.numbers import Numbers, constant, read_flags, read_numbers
from exactev.models.sample import Sample
from exactev.models.sufficient import joint_density, joint_survival
from exactev.reading.data_read import note_statistics

_SHAPE_AND_SCALE = {"shape": POSITIVE, "scale": POSITIVE}


class _Times(NamedTuple):
    every: Sample
    failed: Sample
    censored: Sample
    given: Numbers
    is_event: Array  # for each of the times as given

    def likelihood(self, family: str, **shapes: str) -> Node:
        failures = joint_density(family, self.failed, scale="scale", **shapes)
        return stated.mul(failures, joint_survival(family, self.censored, scale="scale", **shapes))


def _times(x: Numbers, censored: Any, events: Any, counts: Any, *, may_fail_at_once: bool = False) -> _Times:
    """A time censored at 0 says nothing, and is left out."""
    if censored is not None and events is not None:
        raise InvalidInput("give censored= (1 for a censored time) or events= (1 for an event), not both")
    flags = constant("events", 1) if events is None else read_flags("events", events)
    flags = flags if censored is None else read_flags("censored", censored)
    sample = Sample.of(counts, x=x.not_negative(), flag=flags)
    failed, positive = sample["flag"].numerators == int(censored is None), sample["x"].numerators > 0
    if not may_fail_at_once:
        sample["x"].require(positive | ~failed, "it must be above 0")
    return _Times(
        sample.only(failed | positive), sample.only(failed), sample.only(~failed & positive), sample["x"], failed
    )


@ready
def exponential(x: Any, *, censored: Any = None, events: Any = None, counts: Any = None, **options: Any) -> Model:
    """Exponential times, whose mean is scale."""
    times = _times(read_numbers("x", x), censored, events, counts, may_fail_at_once=True)
    note_statistics({"events": times.failed.size, "total time": times.every.sum("x")})
    return build(times.likelihood("expon"), {"scale": POSITIVE}, options)


@ready
def weibull(x: Any, *, censored: Any = None, events: Any = None, counts: Any = None, **options: Any) -> Model:
    """Weibull times."""
    times = _times(read_numbers("x", x), censored, events, counts)
    return build(times.likelihood("weibull_min", c="shape"), _SHAPE_AND_SCALE, options)


@ready
def gamma(x: Any, *, censored: Any = None, events: Any = None, counts: Any = None, **options: Any) -> Model:
    """Gamma times."""
    times = _times(read_numbers("x", x), censored, events, counts)
    return build(times.likelihood("gamma", a="shape"), _SHAPE_AND_SCALE, options)


@ready
def lognormal(x: Any, *, censored: Any = None, events: Any = None, counts: Any = None, **options: Any) -> Model:
    """Times whose logarithms are normal."""
    times = _times(read_numbers("x", x), censored, events, counts)
    size, logs = times.failed.size, times.failed.log_sum("x")
    mean = formula("s/n", s=logs, n=size or 1)
    squares = formula("s + n*(mu - mean)^2", s=times.failed.log_scatter("x"), n=size, mean=mean)
    lasting = times.censored.total("log(erfc((log(x) - mu)/(sqrt(2)*sigma))/2)")
    likelihood = stated.mul(normal_density(size, squares), stated.exp(stated.subtract(lasting, logs)))
    return build(likelihood, {"mu": REAL, "sigma": POSITIVE}, options)


@ready
def pareto(x: Any, *, censored: Any = None, events: Any = None, counts: Any = None, **options: Any) -> Model:
    """A power law above the threshold scale."""
    times = _times(read_numbers("x", x), censored, events, counts)
    if not times.failed.size:
        raise InvalidInput("every time is censored; pareto needs at least one event")
    require_within(times.given, options, "scale", -1, exempt=~times.is_event)
    least = times.failed.extremes("x")[0]
    # A time censored below the threshold was sure to last that long.
    early = times.censored.only(~times.censored["x"].at_least(least))
    late = times.censored.only(times.censored["x"].at_least(least))
    beyond = stated.piecewise((stated.less(name("scale"), name("x")), formula("log(x/scale)")), (TRUE, ZERO))
    density = stated.mul(
        times._replace(censored=late).likelihood("pareto", b="shape"),
        formula("exp(-shape*early)", early=early.total(beyond)) if early.size else ONE,
    )
    return build(supported(stated.at_most(name("scale"), number(least)), density), _SHAPE_AND_SCALE, options)
