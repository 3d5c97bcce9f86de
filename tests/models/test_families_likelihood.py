"""The likelihood of each record against scipy's densities and tails."""

import math

import numpy as np
import pytest

from exactev import InvalidInput, distributions, models

stats = pytest.importorskip("scipy.stats")
from scipy.stats._distr_params import distcont, distdiscrete  # noqa: E402

SHAPES = dict(distcont + distdiscrete) | {"ksone": (6,), "nchypergeom_fisher": (14, 8, 6, 0.5)}
WITHOUT_TAILS = {"gausshyper", "genhyperbolic", "geninvgauss", "ncf", "nct", "ncx2", "norminvgauss", "rice"}
WITHOUT_TAILS |= {"skellam", "skewnorm", "vonmises", "vonmises_line"}


@pytest.mark.parametrize("name", sorted(set(distributions.NAMES) - {"kstwobign"}))
def test_it_is_the_product_of_scipys_densities_and_tails(name):
    record = distributions.record_of(name)
    placing = (1,) if record.discrete else (0.5, 2)
    values = dict(zip(record.parameters, [*np.round(SHAPES[name], 2).tolist(), *placing], strict=True))
    theirs = getattr(stats, name)(**values)
    x = np.round(theirs.ppf([0.1, 0.9]), 3)
    wanted = (theirs.logpmf if record.discrete else theirs.logpdf)(x).sum()
    censored = {} if name in WITHOUT_TAILS else {"left": x[1:], "right": x[:1] - 1, "interval": [(x[0] - 1, x[1])]}
    if censored:
        wanted += theirs.logcdf(x[1]) + theirs.logsf(x[0] - 1) + math.log(theirs.cdf(x[1]) - theirs.cdf(x[0] - 1))
    held = {key: values.pop(key) for key in record.whole.split()}
    held |= {"loc": values.pop("loc")} if record.discrete and record.tails[0].has("series") and len(values) > 1 else {}
    if name in ("hypergeom", "nhypergeom"):  # nothing is left to fit but loc, on which the sums of the tails depend
        censored, wanted = {}, theirs.logpmf(x).sum()
    f = models.distribution(name, x, **censored, **{record.parameters[-1]: None} | held)
    assert float(f.at(values).log()) == pytest.approx(wanted, rel=1e-8)


def test_truncation():
    late_entry = models.distribution("expon", [3, 5], right=[8], truncation=([1, 2, 4], None), loc=0)
    assert late_entry.supremum().maximizers[0]["scale"] == 4.5  # the time at risk over the events
    never_zero = models.distribution("poisson", [1, 2, 3], counts=[5, 3, 2], truncation=(0, math.inf))
    mu = float(never_zero.supremum().maximizers[0]["mu"])
    assert mu / -math.expm1(-mu) == pytest.approx(1.7, rel=1e-12)
    window = models.distribution("norm", [0.2, 1], truncation=(-1, 2)).at({"loc": 0, "scale": 1})
    assert float(window) == pytest.approx(stats.truncnorm(-1, 2).pdf([0.2, 1]).prod(), rel=1e-12)


def test_the_support_moves_with_the_parameters():
    f = models.distribution("genpareto", [1, 3], loc=0, scale=1)
    assert f.at({"c": -0.5}) == 0 < f.at({"c": -0.25})
    assert models.distribution("uniform", [1, 3], right=[0], loc=0.5).supremum().maximizers[0]["scale"] == 2.5


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        (("gama", [1]), {}, "no family 'gama'"),
        (("gamma", [1, None]), {}, "row 2.*missing"),
        (("gamma", [1, -2]), {"loc": 0}, "row 2.*outside gamma's support"),
        (("gamma", [1]), {"a": -1}, "a = -1 is out of range"),
        (("gamma", [1]), {"shape": 1}, "no parameter 'shape'"),
        (("gamma",), {}, "no data"),
        (("poisson", [1.5]), {}, "whole number"),
        (("norm",), {"interval": [(2, 1)]}, "below its upper end"),
        (("norm", [1, 5]), {"truncation": (None, 4)}, "row 2.*above the truncation"),
        (("norm", [1]), {"right": [2], "truncation": (0, 4)}, "give it in interval="),
        (("irwinhall", [1]), {}, "hold n fixed"),
        (("kstwobign", [1]), {}, "a sum with no closed form"),
    ],
)
def test_bad_input_is_named(arguments, options, message):
    with pytest.raises(InvalidInput, match=message):
        models.distribution(*arguments, **options)
