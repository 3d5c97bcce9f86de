"""Models for counts."""

from typing import Any

from exactev.errors import InvalidInput
from exactev.formula import stated
from exactev.formula.graph import Node, name, number
from exactev.models.model import NOT_NEGATIVE, POSITIVE, PROBABILITY, Model, build, formula, ready
from exactev.models.numbers import Numbers, read_count, read_numbers
from exactev.models.sample import Sample
from exactev.models.sufficient import joint_density
from exactev.reading.data_read import note_statistics

_MOST_RISING_FACTORS = 100


def trial_sample(k: Numbers, n: Numbers, frequencies: Any, /, **others: Numbers) -> Sample:
    """With the columns k, n and rest = n - k."""
    sample = Sample.of(frequencies, k=k.whole(), n=n.whole(), **others)
    rest = sample["n"].numerators - sample["k"].numerators
    if (rest < 0).any():
        trials = sample["n"].shown(int((rest < 0).argmax()))
        sample["k"].require(rest >= 0, f"it is more than the number of trials, {n.cells.name} = {trials}")
    return sample.with_column("rest", "n", rest)


def log_binomials(sample: Sample) -> Node:
    n, k, rest = map(sample.log_factorials, ("n", "k", "rest"))
    return formula("n - k - rest", n=n, k=k, rest=rest)


def _binomial(k: Any, n: Any, frequencies: Any, suffix: str = "") -> Node:
    sample = trial_sample(read_numbers(f"k{suffix}", k, truths=True), read_numbers(f"n{suffix}", n), frequencies)
    note_statistics({"successes": sample.sum("k"), "trials": sample.sum("n")}, suffix and f" in group {suffix}")
    is_single = sample.size == 1
    ways = stated.binomial(*map(number, map(sample.sum, "nk"))) if is_single else stated.exp(log_binomials(sample))
    return formula(
        "ways * p^k * (1 - p)^rest", ways=ways, p=name(f"p{suffix}"), k=sample.sum("k"), rest=sample.sum("rest")
    )


@ready
def binomial(k: Any, n: Any, *, counts: Any = None, **options: Any) -> Model:
    """k successes in n trials."""
    return build(_binomial(k, n, counts), {"p": PROBABILITY}, options)


@ready
def two_binomials(k1: Any, n1: Any, k2: Any, n2: Any, **options: Any) -> Model:
    """k1 successes in n1 trials, and k2 in n2."""
    likelihood = stated.mul(_binomial(k1, n1, None, "1"), _binomial(k2, n2, None, "2"))
    return build(likelihood, {"p1": PROBABILITY, "p2": PROBABILITY}, options)


@ready
def geometric(x: Any, *, counts: Any = None, **options: Any) -> Model:
    """The number of trials up to and including the first success."""
    sample = Sample.of(counts, x=read_numbers("x", x).whole(1))
    note_statistics({"successes": sample.size, "trials": sample.sum("x")})
    return build(joint_density("geom", sample), {"p": PROBABILITY}, options)


@ready
def negative_binomial(x: Any, r: Any = None, *, counts: Any = None, **options: Any) -> Model:
    """The number of failures before the r-th success; r need not be known, or whole."""
    sample = Sample.of(counts, x=read_numbers("x", x).whole())
    likelihood = formula(
        "exp(rising - factorials) * p^(n*r) * (1 - p)^s",
        rising=_log_rising_factorials(sample),
        factorials=sample.log_factorials("x"),
        n=sample.size,
        s=sample.sum("x"),
    )
    return build(likelihood, {"r": POSITIVE, "p": PROBABILITY}, {**options, "r": r})


def _log_rising_factorials(sample: Sample) -> Node:
    """The total of log(r (r + 1) ... (r + x - 1)). Written out, its derivative is a rational function."""
    most = int(sample.extremes("x")[1].p)
    if most > _MOST_RISING_FACTORS:
        return sample.total("loggamma(x + r) - loggamma(r)")
    tally = sample.tally("x")
    beyond = [sum(count for (x,), count in tally if x > j) for j in range(most)]
    return stated.add(*[formula("count * log(r + j)", count=count, j=j) for j, count in enumerate(beyond)])


def event_sample(x: Numbers, exposure: Numbers, frequencies: Any, /, **others: Numbers) -> tuple[Sample, Node]:
    """With the columns x and t; and the logarithm of the Poisson constant, t^x / x!."""
    sample = Sample.of(frequencies, x=x.whole(), t=exposure.positive(), **others)
    return sample, stated.subtract(sample.log_sum("t", times="x"), sample.log_factorials("x"))


def _poisson(x: Numbers, exposure: Numbers, frequencies: Any, rate: str) -> Node:
    sample, constant = event_sample(x, exposure, frequencies)
    group = rate.removeprefix("rate")
    note_statistics({"events": sample.sum("x"), "exposure": sample.sum("t")}, group and f" in group {group}")
    return formula("rate^s * exp(c - t*rate)", rate=name(rate), c=constant, s=sample.sum("x"), t=sample.sum("t"))


@ready
def poisson(x: Any, exposure: Any = 1, *, counts: Any = None, **options: Any) -> Model:
    """Counts of events, each with mean rate * exposure."""
    likelihood = _poisson(read_numbers("x", x), read_numbers("exposure", exposure), counts, "rate")
    return build(likelihood, {"rate": NOT_NEGATIVE}, options)


@ready
def two_rates(k1: Any, t1: Any, k2: Any, t2: Any, **options: Any) -> Model:
    """k1 Poisson events in exposure t1, and k2 in t2."""
    first = _poisson(read_numbers("k1", k1), read_numbers("t1", t1), None, "rate1")
    second = _poisson(read_numbers("k2", k2), read_numbers("t2", t2), None, "rate2")
    return build(stated.mul(first, second), {"rate1": NOT_NEGATIVE, "rate2": NOT_NEGATIVE}, options)


@ready
def capture_recapture(marked: Any, caught: Any, recaptured: Any, **options: Any) -> Model:
    """Of N animals some are marked; then some are caught, of which some bear the mark."""
    m, c, r = read_count("marked", marked), read_count("caught", caught), read_count("recaptured", recaptured)
    if r > min(m, c):
        raise InvalidInput(f"recaptured: {r} is impossible: it is more than marked = {m} or caught = {c}")
    likelihood = formula(
        "ways * exp(loggamma(N - m + 1) + loggamma(N - c + 1) - loggamma(N - m - c + r + 1) - loggamma(N + 1))",
        ways=stated.mul(stated.binomial(number(m), number(r)), formula("gamma(c + 1)/gamma(c - r + 1)", c=c, r=r)),
        m=m,
        c=c,
        r=r,
    )
    size = stated.all_of(stated.whole(name("N")), stated.at_most(number(m + c - r), name("N")))
    return build(likelihood, {"N": size}, options)
