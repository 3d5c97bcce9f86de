"""Tails and quantiles to 30 proved digits, beside mpmath's unproved ones: python benchmarks/distributions.py

Each timing makes the distribution, asks for one value at a new point and writes out its digits. mpmath gets the formula
that its user would write, and for a quantile without one, findroot from a start that is right to two digits.
"""

import itertools
import statistics
import time

import mpmath as mp

from exactev import distributions

DIGITS = 30
REPEATS = 9


def upper_gamma(a, x):
    return mp.gammainc(a, x, mp.inf, regularized=True)


def lower_beta(a, b, x):
    return mp.betainc(a, b, 0, x, regularized=True)


def normal_quantile(q):
    return mp.sqrt(2) * mp.erfinv(1 - 2 * q)


def inverse_gaussian(x, mu):
    return mp.ncdf((1 - x / mu) / mp.sqrt(x)) - mp.exp(2 / mu) * mp.ncdf(-(1 + x / mu) / mp.sqrt(x))


def integrated(density):
    return lambda x, *shapes: mp.quad(lambda t: density(t, *shapes), [x, x + 4, mp.inf])


def noncentral_chi2(x, df, nc):
    return mp.exp(-(x + nc) / 2) * (x / nc) ** (df / 4 - 0.5) * mp.besseli(df / 2 - 1, mp.sqrt(nc * x)) / 2


# family, shapes, a point in the upper tail, sf in mpmath, and isf if it has a closed form
CASES = [
    ("norm", (), 6, lambda x: mp.ncdf(-x), normal_quantile),
    ("lognorm", (0.7,), 40, lambda x, s: mp.ncdf(-mp.log(x) / s), lambda q, s: mp.exp(s * normal_quantile(q))),
    ("weibull_min", (1.7,), 5, lambda x, c: mp.exp(-(x**c)), lambda q, c: (-mp.log(q)) ** (1 / c)),
    ("gamma", (2.3,), 20, lambda x, a: upper_gamma(a, x), None),
    ("chi2", (55,), 110, lambda x, df: upper_gamma(df / 2, x / 2), None),
    ("t", (4.5,), 30, lambda x, df: lower_beta(df / 2, 0.5, df / (df + x * x)) / 2, None),
    ("f", (7, 19), 12, lambda x, m, n: lower_beta(n / 2, m / 2, n / (n + m * x)), None),
    ("beta", (2.3, 14.1), 0.6, lambda x, a, b: lower_beta(b, a, 1 - x), None),
    ("invgauss", (0.6,), 8, inverse_gaussian, None),
    ("skewnorm", (3,), 4, integrated(lambda x, a: 2 * mp.npdf(x) * mp.ncdf(a * x)), None),
    ("ncx2", (5, 3.2), 40, integrated(noncentral_chi2), None),
    ("poisson", (17.5,), 45, lambda k, mu: mp.gammainc(k + 1, 0, mu, regularized=True), False),
    ("binom", (500, 0.31), 200, lambda k, n, p: lower_beta(k + 1, n - k, p), False),
]


def timed(ours, theirs, arguments):
    """The median CPU seconds of each, after a first call that loads what it needs. They must agree."""
    seconds = [[], []]
    for argument in arguments:
        answers = []
        for times, function in zip(seconds, (ours, theirs), strict=True):
            start = time.process_time()
            answers.append(function(argument))
            times.append(time.process_time() - start)
        if not mp.almosteq(*map(mp.mpf, answers), 1e-18):
            raise AssertionError(f"at {argument}: {answers}")
    return [statistics.median(times[1:]) for times in seconds]


def measure(name, shapes, point, sf, isf):
    family, theirs = distributions.named(name), [mp.mpf(str(shape)) for shape in shapes]
    is_slow = name in ("skewnorm", "ncx2")
    steps = range(3 if is_slow else REPEATS + 1)
    points = [point + step if isf is False else round(point * (1 + step / 100), 6) for step in steps]
    yield (
        f"{name}.sf",
        *timed(
            lambda x: family(*shapes).sf(x).decimal(DIGITS),
            lambda x: mp.nstr(sf(mp.mpf(str(x)), *theirs), DIGITS),
            points,
        ),
    )
    if isf is False:
        return
    starts = {float(f"{float(family(*shapes).sf(x)):.4g}"): mp.mpf(x) * 1.005 for x in points}

    def inverted(q):
        chance = mp.mpf(str(q))
        found = isf(chance, *theirs) if isf else mp.findroot(lambda x: mp.log(sf(x, *theirs) / chance), near(q))
        return mp.nstr(found, DIGITS)

    def near(q):
        return starts[q], starts[q] * 1.001

    yield f"{name}.isf", *timed(lambda q: family(*shapes).isf(q).decimal(DIGITS), inverted, starts)


def main():
    mp.mp.dps = DIGITS
    rows = list(itertools.chain.from_iterable(measure(*case) for case in CASES))
    print(f"{'':16}{'exactev ms':>12}{'mpmath ms':>12}{'ratio':>8}")
    for label, ours, theirs in rows:
        print(f"{label:16}{1000 * ours:12.3f}{1000 * theirs:12.3f}{theirs / ours:8.2f}")
    print(f"median {1000 * statistics.median(row[1] for row in rows):.3f} ms")
    print(f"mpmath takes {statistics.geometric_mean(row[2] / row[1] for row in rows):.2f} times as long")


if __name__ == "__main__":
    main()
