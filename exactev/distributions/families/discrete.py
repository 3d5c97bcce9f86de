"""Families on the whole numbers. Their formulas are read at whole x, and the tails below the upper end."""

from functools import partial

from exactev.distributions import record
from exactev.distributions.families.notation import HALF_LINE, LINE, beta_tails, cases, choose, gamma_tails
from exactev.distributions.record import REAL, Series

define = partial(record.define, discrete=True)
_FROM_ONE = ("1", "oo")

# Trials.
define("bernoulli", "p", ("0", "1"), "p^x*(1 - p)^(1 - x)", sf="p", ranges={"p": "0 <= p <= 1"})
define(
    "binom",
    "n p",
    ("0", "n"),
    f"{choose('n', 'x')}*p^x*(1 - p)^(n - x)",
    *beta_tails("n - x", "x + 1", "1 - p", "p"),
    ranges={"n": "n >= 0", "p": "0 <= p <= 1"},
    whole="n",
)
define("geom", "p", _FROM_ONE, "p*(1 - p)^(x - 1)", sf="(1 - p)^x", ranges={"p": "0 < p <= 1"})
define(
    "nbinom",
    "n p",
    HALF_LINE,
    f"{choose('n + x - 1', 'x')}*p^n*(1 - p)^x",
    *beta_tails("n", "x + 1", "p"),
    ranges={"p": "0 < p <= 1"},
)
define(
    "betabinom",
    "n a b",
    ("0", "n"),
    f"{choose('n', 'x')}*beta(x + a, n - x + b)/beta(a, b)",
    ranges={"n": "n >= 0"},
    whole="n",
)
define(
    "betanbinom",
    "n a b",
    ("0", "Piecewise((0, n == 0))"),
    cases("n == 0", "1", f"{choose('n + x - 1', 'x')}*beta(a + n, b + x)/beta(a, b)"),
    sf="fewer/beta(a, b)",
    ranges={"n": "n >= 0"},
    whole="n",
    # More than x failures come first if there are fewer than n successes in n + x trials.
    where={"fewer": Series(f"{choose('n + x', 'j')}*beta(a + j, b + n + x - j)", "0", "n - 1")},
)

# Draws from an urn. Binomial coefficients are log-concave along rows and columns, and so are their products.
_URN = ("Max(0, N - M + n)", "Min(n, N)")
_URN_RANGES = {"n": "0 <= n <= M", "N": "0 <= N <= M"}
define(
    "hypergeom",
    "M n N",
    _URN,
    f"{choose('n', 'x')}*{choose('M - n', 'N - x')}/{choose('M', 'N')}",
    ranges=_URN_RANGES,
    whole="M n N",
    log_concave=True,
    middle="n*N/M",
)
define(
    "nchypergeom_fisher",
    "M n N odds",
    _URN,
    f"{choose('n', 'x')}*{choose('M - n', 'N - x')}*odds^x/total",
    ranges=_URN_RANGES,
    whole="M n N",
    where={"total": Series(f"{choose('n', 'j')}*{choose('M - n', 'N - j')}*odds^j", *_URN)},
    log_concave=True,
)
define(
    "nhypergeom",
    "M n r",
    ("0", cases("r == 0", "0", "n")),
    cases("r == 0", "1", f"{choose('x + r - 1', 'x')}*{choose('M - r - x', 'n - x')}/{choose('M', 'n')}"),
    ranges={"M": "M >= 0", "n": "0 <= n <= M", "r": "0 <= r <= M - n"},
    whole="M n r",
    log_concave=True,
    middle="r*n/(M - n + 1)",
)
define(
    "randint",
    "low high",
    ("low", "high - 1"),
    "1/(high - low)",
    "(x - low + 1)/(high - low)",
    ranges={"low": REAL, "high": "high > low"},
    whole="low high",
)

# Counts of events.
define(
    "poisson",
    "mu",
    HALF_LINE,
    "mu^x*exp(-mu)/gamma(x + 1)",
    *gamma_tails("x + 1", "mu", rising=False),
    ranges={"mu": "mu >= 0"},
)
define(
    "skellam",
    "mu1 mu2",
    LINE,
    "exp(-mu1 - mu2)*(mu1/mu2)^(x/2)*besseli(abs(x), 2*sqrt(mu1*mu2))",
    log_concave=True,  # as a convolution of two log-concave sequences
    middle="mu1 - mu2",
)

# Geometric tails.
define("planck", "lambda_", HALF_LINE, "(1 - exp(-lambda_))*exp(-lambda_*x)", sf="exp(-lambda_*(x + 1))")
define(
    "boltzmann",
    "lambda_ N",
    ("0", "N - 1"),
    "(1 - exp(-lambda_))*exp(-lambda_*x)/mass",
    "(1 - exp(-lambda_*(x + 1)))/mass",
    "exp(-lambda_*(x + 1))*(1 - exp(-lambda_*(N - x - 1)))/mass",
    whole="N",
    where={"mass": "1 - exp(-lambda_*N)"},
)
define(
    "dlaplace",
    "a",
    LINE,
    "tanh(a/2)*exp(-a*abs(x))",
    "exp(a*(x + 1))/(1 + exp(a))",
    "exp(-a*x)/(1 + exp(a))",
    middle="0",
)
define(
    "logser",
    "p",
    _FROM_ONE,
    "p^x/(x*mass)",
    sf="p^(x + 1)*hyper((1, x + 1), (x + 2,), p)/((x + 1)*mass)",
    ranges={"p": "0 < p < 1"},
    where={"mass": "-log(1 - p)"},
)

# Tails that fall as a power.
define("zipf", "a", _FROM_ONE, "x^(-a)/zeta(a)", sf="zeta(a, x + 1)/zeta(a)", ranges={"a": "a > 1"})
define("yulesimon", "alpha", _FROM_ONE, "alpha*beta(x, alpha + 1)", sf="x*beta(x, alpha + 1)")


def _powers(first: str, last: str) -> str:
    """The sum of k^-a."""
    return cases("a == 1", f"digamma({last} + 1) - digamma({first})", f"zeta(a, {first}) - zeta(a, {last} + 1)")


define(
    "zipfian",
    "a n",
    ("1", "n"),
    "x^(-a)/total",
    f"{_powers('1', 'x')}/total",
    f"{_powers('x + 1', 'n')}/total",
    ranges={"a": "a >= 0"},
    whole="n",
    where={"total": _powers("1", "n")},
)
