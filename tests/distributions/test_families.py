"""Every record against scipy and against itself."""

import math
from fractions import Fraction

import numpy as np
import pytest

from exactev import distributions

stats = pytest.importorskip("scipy.stats")
from scipy.stats._distr_params import distcont, distdiscrete  # noqa: E402

# scipy's own examples, but for a size that is slow; and the cases of a record that they do not reach.
EXAMPLES = [(name, tuple(shapes)) for name, shapes in distcont + distdiscrete if name in distributions.NAMES]
EXAMPLES = [each for each in EXAMPLES if each[0] != "ksone"] + [
    ("ksone", (12,)),
    ("genextreme", (0,)),
    ("genextreme", (0.4,)),
    ("genpareto", (0,)),
    ("genpareto", (-0.3,)),
    ("kappa4", (0.4, 0.3)),
    ("kappa4", (-0.4, -0.3)),
    ("pearson3", (0,)),
    ("argus", (3,)),
    ("ncx2", (3, 0)),
    ("rice", (0,)),
    ("triang", (0,)),
    ("triang", (1,)),
    ("trapezoid", (0, 1)),
    ("truncnorm", (1, math.inf)),
    ("truncnorm", (-math.inf, 2)),
    ("truncweibull_min", (1.5, 0, math.inf)),
    ("irwinhall", (1,)),
    ("zipfian", (1, 300)),
    ("zipfian", (0.5, 300)),
]
each_example = pytest.mark.parametrize(("name", "shapes"), EXAMPLES, ids=[f"{n}{s}" for n, s in EXAMPLES])


def both(name, shapes):
    placing = (2,) if hasattr(getattr(stats, name), "pmf") else (0.5, 2)
    return distributions.named(name)(*shapes, *placing), getattr(stats, name)(*shapes, *placing)


def test_every_family_has_an_example_and_the_parameters_of_scipy():
    assert {name for name, _ in EXAMPLES} == set(distributions.NAMES)
    assert len(distributions.NAMES) >= 120
    for name in distributions.NAMES:
        assert distributions.record_of(name).shapes == (getattr(stats, name).shapes or "").replace(",", "")


@each_example
def test_it_agrees_with_scipy_in_the_body(name, shapes):
    ours, theirs = both(name, shapes)
    density = "logpmf" if ours.family.discrete else "logpdf"
    for x in np.round(theirs.ppf([0.1, 0.8]), 9).tolist():
        for function in (density, "cdf", "logsf"):
            assert float(getattr(ours, function)(x)) == pytest.approx(getattr(theirs, function)(x), rel=1e-7)
    if name not in ("pearson3", "vonmises"):  # scipy states the whole line for these
        assert list(map(float, ours.support())) == pytest.approx(theirs.support())


@each_example
def test_the_density_adds_up_to_the_tails_and_the_quantile_inverts_them(name, shapes):
    ours, theirs = both(name, shapes)
    level = Fraction(7, 10)
    if ours.family.discrete:
        x = int(ours.ppf(level))
        assert ours.cdf(x - 1) < level <= ours.cdf(x)
        start = int(theirs.ppf(0.01)) - 1
        between = sum(float(ours.pmf(k)) for k in range(start + 1, x + 1))
    else:
        x = float(ours.ppf(level).decimal(12))
        assert float(ours.cdf(x)) == pytest.approx(0.7, rel=1e-9)
        start = float(theirs.ppf(0.68))
        nodes, weights = np.polynomial.legendre.leggauss(5)
        heights = [float(ours.pdf(start + (x - start) * (node + 1) / 2)) for node in nodes]
        between = (x - start) / 2 * weights @ heights
    assert float(ours.cdf(start)) + between + float(ours.sf(x)) == pytest.approx(1, abs=1e-7)
