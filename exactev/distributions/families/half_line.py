"""Families with one end."""

from exactev.distributions.families.notation import HALF_LINE, beta_tails, cases, gamma_tails, phi, probit
from exactev.distributions.record import REAL, Series, define

# The gamma distribution and its transforms.
define("expon", "", HALF_LINE, "exp(-x)", sf="exp(-x)", quantile="-log(Q)")
define("gamma erlang", "a", HALF_LINE, "x^(a - 1)*exp(-x)/gamma(a)", *gamma_tails("a", "x"))
define("chi2", "df", HALF_LINE, "(x/2)^(df/2 - 1)*exp(-x/2)/(2*gamma(df/2))", *gamma_tails("df/2", "x/2"))
define("chi", "df", HALF_LINE, "x^(df - 1)*exp(-x^2/2)/(2^(df/2 - 1)*gamma(df/2))", *gamma_tails("df/2", "x^2/2"))
define("maxwell", "", HALF_LINE, "sqrt(2/pi)*x^2*exp(-x^2/2)", *gamma_tails("3/2", "x^2/2"))
define("rayleigh", "", HALF_LINE, "x*exp(-x^2/2)", sf="exp(-x^2/2)", quantile="sqrt(-2*log(Q))")
define("nakagami", "nu", HALF_LINE, "2*nu^nu*x^(2*nu - 1)*exp(-nu*x^2)/gamma(nu)", *gamma_tails("nu", "nu*x^2"))
define("invgamma", "a", HALF_LINE, "x^(-a - 1)*exp(-1/x)/gamma(a)", *gamma_tails("a", "1/x", rising=False))
define("halfgennorm", "beta", HALF_LINE, "beta*exp(-x^beta)/gamma(1/beta)", *gamma_tails("1/beta", "x^beta"))
define(
    "gengamma",
    "a c",
    HALF_LINE,
    "abs(c)*x^(c*a - 1)*exp(-x^c)/gamma(a)",
    cases("c > 0", *gamma_tails("a", "x^c")),
    cases("c < 0", *gamma_tails("a", "x^c")),
    ranges={"c": "c != 0"},
)

# Weibull's distribution, and others that are given by their hazard.
define("weibull_min", "c", HALF_LINE, "c*x^(c - 1)*exp(-x^c)", sf="exp(-x^c)", quantile="(-log(Q))^(1/c)")
define("weibull_max", "c", ("-oo", "0"), "c*(-x)^(c - 1)*exp(-(-x)^c)", "exp(-(-x)^c)", quantile="-(-log(P))^(1/c)")
define("invweibull", "c", HALF_LINE, "c*x^(-c - 1)*exp(-x^(-c))", "exp(-x^(-c))", quantile="(-log(P))^(-1/c)")
define(
    "exponweib",
    "a c",
    HALF_LINE,
    "a*c*x^(c - 1)*exp(-x^c)*(1 - exp(-x^c))^(a - 1)",
    "(1 - exp(-x^c))^a",
    quantile="(-log(1 - P^(1/a)))^(1/c)",
)
define(
    "exponpow",
    "b",
    HALF_LINE,
    "b*x^(b - 1)*exp(1 + x^b - exp(x^b))",
    sf="exp(1 - exp(x^b))",
    quantile="log(1 - log(Q))^(1/b)",
)
define("gompertz", "c", HALF_LINE, "c*exp(x + c*(1 - exp(x)))", sf="exp(c*(1 - exp(x)))", quantile="log(1 - log(Q)/c)")
define(
    "genexpon",
    "a b c",
    HALF_LINE,
    "(a + b*(1 - exp(-c*x)))*exp(-H)",
    sf="exp(-H)",
    where={"H": "(a + b)*x - b*(1 - exp(-c*x))/c"},
)
define("halflogistic", "", HALF_LINE, "2*exp(-x)/(1 + exp(-x))^2", "tanh(x/2)", "2/(1 + exp(x))", "log(1 + 2*P/Q)")

# Transforms of a normal variate.
define(
    "halfnorm",
    "",
    HALF_LINE,
    "sqrt(2/pi)*exp(-x^2/2)",
    "erf(x/sqrt(2))",
    "erfc(x/sqrt(2))",
    cases("P < Q", "sqrt(2)*erfinv(P)", "sqrt(2)*erfcinv(Q)"),
)
define(
    "foldnorm",
    "c",
    HALF_LINE,
    f"{phi('x - c')} + {phi('x + c')}",
    "Phi(x - c) - Phi(-x - c)",
    "Phi(c - x) + Phi(-x - c)",
    ranges={"c": "c >= 0"},
)
define("lognorm", "s", HALF_LINE, f"{phi('log(x)/s')}/(s*x)", "Phi(log(x)/s)", "Phi(-log(x)/s)", f"exp(s*{probit()})")
define("gibrat", "", HALF_LINE, f"{phi('log(x)')}/x", "Phi(log(x))", "Phi(-log(x))", f"exp({probit()})")
define(
    "powerlognorm",
    "c s",
    HALF_LINE,
    f"c*{phi('z')}*Phi(-z)^(c - 1)/(s*x)",
    sf=cases("x < 1", "(1 - Phi(z))^c", "Phi(-z)^c"),
    quantile=f"exp(s*{probit('1 - Q^(1/c)', 'Q^(1/c)')})",
    where={"z": "log(x)/s"},
)
define(
    "dpareto_lognorm",
    "u s a b",
    HALF_LINE,
    "a*b*(A + B)/((a + b)*x)",
    "Phi(z) - (b*A - a*B)/(a + b)",
    "Phi(-z) + (b*A - a*B)/(a + b)",
    ranges={"u": REAL},
    where={
        "z": "(log(x) - u)/s",
        "A": "exp((a*s)^2/2 - a*s*z)*Phi(z - a*s)",
        "B": "exp((b*s)^2/2 + b*s*z)*Phi(-z - b*s)",
    },
)
define(
    "alpha",
    "a",
    HALF_LINE,
    f"{phi('a - 1/x')}/(x^2*Phi(a))",
    "Phi(a - 1/x)/Phi(a)",
    "(Phi(-a + 1/x) - Phi(-a))/Phi(a)",
)
define(
    "fatiguelife",
    "c",
    HALF_LINE,
    f"(x + 1)/(2*c*x^(3/2))*{phi('z')}",
    "Phi(z)",
    "Phi(-z)",
    f"exp(2*asinh(c*{probit()}/2))",
    where={"z": "(x - 1)/(c*sqrt(x))"},
)

# First passages of Brownian motion.
define("levy", "", HALF_LINE, "exp(-1/(2*x))/(sqrt(2*pi)*x^(3/2))", "erfc(1/sqrt(2*x))", "erf(1/sqrt(2*x))")
define("levy_l", "", ("-oo", "0"), "exp(1/(2*x))/(sqrt(2*pi)*(-x)^(3/2))", "erf(1/sqrt(-2*x))", "erfc(1/sqrt(-2*x))")


def _inverse_gaussian_tails(mu: str, x: str) -> tuple[str, str]:
    z, reflected = f"({x}/{mu} - 1)/sqrt({x})", f"exp(2/{mu})*Phi(-({x}/{mu} + 1)/sqrt({x}))"
    return f"Phi({z}) + {reflected}", f"Phi(-{z}) - {reflected}"


define(
    "invgauss", "mu", HALF_LINE, "exp(-(x/mu - 1)^2/(2*x))/(sqrt(2*pi)*x^(3/2))", *_inverse_gaussian_tails("mu", "x")
)
define("wald", "", HALF_LINE, "exp(-(x - 1)^2/(2*x))/(sqrt(2*pi)*x^(3/2))", *_inverse_gaussian_tails("1", "x"))
define(
    "recipinvgauss",
    "mu",
    HALF_LINE,
    "exp(-(1/mu - x)^2/(2*x))/sqrt(2*pi*x)",
    *reversed(_inverse_gaussian_tails("mu", "(1/x)")),
)
define("geninvgauss", "p b", HALF_LINE, "x^(p - 1)*exp(-b*(x + 1/x)/2)/(2*besselk(p, b))", ranges={"p": REAL})

# Tails that fall as a power.
define("pareto", "b", ("1", "oo"), "b*x^(-b - 1)", sf="x^(-b)", quantile="Q^(-1/b)")
define("lomax", "c", HALF_LINE, "c*(1 + x)^(-c - 1)", sf="(1 + x)^(-c)", quantile="Q^(-1/c) - 1")
define(
    "genpareto",
    "c",
    ("0", "Piecewise((-1/c, c < 0))"),
    cases("c == 0", "exp(-x)", "(1 + c*x)^(-1/c - 1)"),
    sf=cases("c == 0", "exp(-x)", "(1 + c*x)^(-1/c)"),
    quantile=cases("c == 0", "-log(Q)", "(Q^(-c) - 1)/c"),
    ranges={"c": REAL},
)
define("fisk", "c", HALF_LINE, "c*x^(c - 1)/(1 + x^c)^2", "1/(1 + x^(-c))", "1/(1 + x^c)", "(P/Q)^(1/c)")
define(
    "burr",
    "c d",
    HALF_LINE,
    "c*d*x^(c*d - 1)/(1 + x^c)^(d + 1)",
    "(1 + x^(-c))^(-d)",
    quantile="(P^(-1/d) - 1)^(-1/c)",
)
define(
    "burr12", "c d", HALF_LINE, "c*d*x^(c - 1)/(1 + x^c)^(d + 1)", sf="(1 + x^c)^(-d)", quantile="(Q^(-1/d) - 1)^(1/c)"
)
define(
    "mielke",
    "k s",
    HALF_LINE,
    "k*x^(k - 1)/(1 + x^s)^(1 + k/s)",
    "(1 + x^(-s))^(-k/s)",
    quantile="(P^(-s/k) - 1)^(-1/s)",
)
define("kappa3", "a", HALF_LINE, "a*(a + x^a)^(-1 - 1/a)", "(1 + a*x^(-a))^(-1/a)", quantile="(a/(P^(-a) - 1))^(1/a)")
define(
    "loglaplace",
    "c",
    HALF_LINE,
    cases("x < 1", "c*x^(c - 1)/2", "c*x^(-c - 1)/2"),
    "x^c/2",
    "x^(-c)/2",
    cases("P < Q", "(2*P)^(1/c)", "(2*Q)^(-1/c)"),
    middle="1",
)
define("halfcauchy", "", HALF_LINE, "2/(pi*(1 + x^2))", "2*atan(x)/pi", "2*atan(1/x)/pi", "tan(pi*P/2)")
define(
    "foldcauchy",
    "c",
    HALF_LINE,
    "(1/(1 + (x - c)^2) + 1/(1 + (x + c)^2))/pi",
    "(atan(x - c) + atan(x + c))/pi",
    ranges={"c": "c >= 0"},
)
define(
    "rel_breitwigner",
    "rho",
    HALF_LINE,
    "2*s*v/(pi*((x^2 - rho^2)^2 + rho^2))",
    "(v/(2*w)*log(1 + 2*w*x/(x^2 - w*x + s)) + atan((2*x + w)/v) + atan((2*x - w)/v))/pi",
    # The denominator is (x^2 + w x + s)(x^2 - w x + s).
    where={"s": "rho*sqrt(rho^2 + 1)", "w": "sqrt(2*(s + rho^2))", "v": "sqrt(2*(s - rho^2))"},
)
define(
    "betaprime",
    "a b",
    HALF_LINE,
    "x^(a - 1)*(1 + x)^(-a - b)/beta(a, b)",
    *beta_tails("a", "b", "x/(1 + x)", "1/(1 + x)"),
)
_F_DENSITY = "(dfn/dfd)^(dfn/2)*x^(dfn/2 - 1)*(1 + dfn*x/dfd)^(-(dfn + dfd)/2)/beta(dfn/2, dfd/2)"
_F_SHARES = "dfn*x/(dfd + dfn*x)", "dfd/(dfd + dfn*x)"
define("f", "dfn dfd", HALF_LINE, _F_DENSITY, *beta_tails("dfn/2", "dfd/2", *_F_SHARES))


def _poisson_mixture(mean: str, tails: tuple[str, str], growth: str) -> dict[str, Series]:
    """The lower tails fall with j. `growth` bounds the ratio of each later upper tail to the one before."""
    weight, ratio = f"exp(-{mean})*({mean})^j/gamma(j + 1)", f"{mean}/(j + 1)"
    return {
        "below": Series(f"{weight}*{tails[0]}", "0", ratio=ratio),
        "above": Series(f"{weight}*{tails[1]}", "0", ratio=f"{ratio}*({growth})"),
    }


# Noncentral families. For s >= 1, Q(s + 1, y) <= (1 + y/s) Q(s, y); and I(b, s + 1, y) <= (1 + b/s) I(b, s, y).
define(
    "ncx2",
    "df nc",
    HALF_LINE,
    cases(
        "nc == 0",
        "(x/2)^(df/2 - 1)*exp(-x/2)/(2*gamma(df/2))",
        "exp(-(x + nc)/2)*(x/nc)^(df/4 - 1/2)*besseli(df/2 - 1, sqrt(nc*x))/2",
    ),
    "below",
    "above",
    ranges={"nc": "nc >= 0"},
    where=_poisson_mixture("nc/2", gamma_tails("df/2 + j", "x/2"), "1 + x/(df + 2*j)"),
)
define(
    "rice",
    "b",
    HALF_LINE,
    "x*exp(-(x^2 + b^2)/2)*besseli(0, b*x)",
    "below",
    "above",
    ranges={"b": "b >= 0"},
    where=_poisson_mixture("b^2/2", gamma_tails("1 + j", "x^2/2"), "1 + x^2/(2 + 2*j)"),
)
define(
    "ncf",
    "dfn dfd nc",
    HALF_LINE,
    f"{_F_DENSITY}*exp(-nc/2)*hyper(((dfn + dfd)/2,), (dfn/2,), nc/2*{_F_SHARES[0]})",
    "below",
    "above",
    ranges={"nc": "nc >= 0"},
    where=_poisson_mixture("nc/2", beta_tails("dfn/2 + j", "dfd/2", *_F_SHARES), "1 + dfd/(dfn + 2*j)"),
)

# Kolmogorov's limit, by the two series of a theta function. On its side of 1, each falls by more than half a term.
define(
    "kstwobign",
    "",
    HALF_LINE,
    cases("x < 1", cases("x == 0", "0", "sqrt(2*pi)*rise/x^2"), "8*x*fall"),
    "sqrt(2*pi)*below/x",
    "2*above",
    where={
        "w": "((2*j - 1)*pi/x)^2/8",
        "below": Series("exp(-w)", "1", ratio="1/2"),
        "rise": Series("(2*w - 1)*exp(-w)", "1", ratio="1/2"),
        "above": Series("(-1)^(j - 1)*exp(-2*(j*x)^2)", "1", ratio="1/2"),
        "fall": Series("(-1)^(j - 1)*j^2*exp(-2*(j*x)^2)", "1", ratio="1/2"),
    },
    middle="1",
)
