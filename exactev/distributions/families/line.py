"""Families on the whole line, and those whose shapes decide which ends they have."""

from exactev.distributions.families.notation import LINE, beta_tails, cases, gamma_tails, phi, probit
from exactev.distributions.record import REAL, Integral, define

# The normal distribution and its relatives.
define("norm", "", LINE, phi("x"), "Phi(x)", "Phi(-x)", probit())
define("skewnorm", "a", LINE, f"2*{phi('x')}*Phi(a*x)", ranges={"a": REAL})
define(
    "exponnorm",
    "K",
    LINE,
    "w/K",
    "Phi(x) - w",
    "Phi(-x) + w",
    where={"w": "exp(1/(2*K^2) - x/K)*Phi(x - 1/K)"},
)
define(
    "powernorm",
    "c",
    LINE,
    f"c*{phi('x')}*Phi(-x)^(c - 1)",
    sf=cases("x < 0", "(1 - Phi(x))^c", "Phi(-x)^c"),
    quantile=probit("1 - Q^(1/c)", "Q^(1/c)"),
)
define(
    "johnsonsu",
    "a b",
    LINE,
    f"b/sqrt(1 + x^2)*{phi('z')}",
    "Phi(z)",
    "Phi(-z)",
    f"sinh(({probit()} - a)/b)",
    ranges={"a": REAL},
    where={"z": "a + b*asinh(x)"},
)
define(
    "gennorm",
    "beta",
    LINE,
    "beta*exp(-abs(x)^beta)/(2*gamma(1/beta))",
    sf=f"{gamma_tails('1/beta', 'x^beta')[1]}/2",
    symmetric=True,
)
define(
    "crystalball",
    "beta m",
    LINE,
    cases("x > -beta", "exp(-x^2/2)/total", "A*(m/beta - beta - x)^(-m)/total"),
    "A*(m/beta - beta - x)^(1 - m)/((m - 1)*total)",
    "sqrt(2*pi)*Phi(-x)/total",
    ranges={"m": "m > 1"},
    where={"A": "(m/beta)^m*exp(-beta^2/2)", "total": "m*exp(-beta^2/2)/(beta*(m - 1)) + sqrt(2*pi)*Phi(beta)"},
    middle="-beta",
)

# Student's t and its relatives.
define("cauchy", "", LINE, "1/(pi*(1 + x^2))", "1/2 + atan(x)/pi", "1/2 - atan(x)/pi", "tan(pi*(P - 1/2))")
define(
    "skewcauchy",
    "a",
    LINE,
    "1/(pi*(1 + (x/w)^2))",
    "(1 - a)/2 + w*atan(x/w)/pi",
    "(1 + a)/2 - w*atan(x/w)/pi",
    "v*tan(pi*(P - (1 - a)/2)/v)",
    ranges={"a": "-1 < a < 1"},
    where={"w": cases("x < 0", "1 - a", "1 + a"), "v": cases("2*P < 1 - a", "1 - a", "1 + a")},
)
define(
    "t",
    "df",
    LINE,
    "gamma((df + 1)/2)/(sqrt(pi*df)*gamma(df/2))*(1 + x^2/df)^(-(df + 1)/2)",
    sf="betainc_regularized(df/2, 1/2, 0, df/(df + x^2))/2",
    symmetric=True,
)
define(
    "nct",
    "df nc",
    LINE,
    "df^(df/2)*gamma(df + 1)/(2^df*exp(nc^2/2)*r^(df/2)*gamma(df/2))*(odd + even)",
    cases("x == 0", "Phi(-nc)", "below"),
    cases("x == 0", "Phi(nc)", "above"),
    ranges={"nc": REAL},
    where={
        "r": "df + x^2",
        "odd": "sqrt(2)*nc*x*hyper((df/2 + 1,), (3/2,), (nc*x)^2/(2*r))/(r*gamma((df + 1)/2))",
        "even": "hyper(((df + 1)/2,), (1/2,), (nc*x)^2/(2*r))/(sqrt(r)*gamma(df/2 + 1))",
        "root": "2*(df/2)^(df/2)/gamma(df/2)*t^(df - 1)*exp(-df*t^2/2)",  # the density of the divisor, sqrt(chi2/df)
        "below": Integral("Phi(x*t - nc)*root"),
        "above": Integral("Phi(nc - x*t)*root"),
    },
)
define(
    "jf_skew_t",
    "a b",
    LINE,
    "(1 + s)^(a + 1/2)*(1 - s)^(b + 1/2)/(2^(a + b - 1)*beta(a, b)*sqrt(a + b))",
    *beta_tails("a", "b", "(1 + s)/2", "(1 - s)/2"),
    where={"s": "x/sqrt(a + b + x^2)"},
)

# Exponential tails.
define("logistic", "", LINE, "exp(-x)/(1 + exp(-x))^2", "1/(1 + exp(-x))", "1/(1 + exp(x))", "log(P/Q)")
define(
    "genlogistic",
    "c",
    LINE,
    "c*exp(-x)/(1 + exp(-x))^(c + 1)",
    "(1 + exp(-x))^(-c)",
    quantile="-log(P^(-1/c) - 1)",
)
define("hypsecant", "", LINE, "1/(pi*cosh(x))", "2*atan(exp(x))/pi", "2*atan(exp(-x))/pi", "log(tan(pi*P/2))")
define(
    "laplace",
    "",
    LINE,
    "exp(-abs(x))/2",
    sf="exp(-x)/2",
    quantile=cases("P < Q", "log(2*P)", "-log(2*Q)"),
    symmetric=True,
)
define(
    "laplace_asymmetric",
    "kappa",
    LINE,
    cases("x < 0", "exp(x/kappa)", "exp(-kappa*x)") + "/(kappa + 1/kappa)",
    "exp(x/kappa)/(1 + kappa^-2)",
    "exp(-kappa*x)/(1 + kappa^2)",
    cases("P < kappa^2*Q", "kappa*log(P*(1 + kappa^-2))", "-log(Q*(1 + kappa^2))/kappa"),
    middle="0",
)
define(
    "dgamma",
    "a",
    LINE,
    "abs(x)^(a - 1)*exp(-abs(x))/(2*gamma(a))",
    sf=f"{gamma_tails('a', 'x')[1]}/2",
    symmetric=True,
)
define(
    "dweibull",
    "c",
    LINE,
    "c*abs(x)^(c - 1)*exp(-abs(x)^c)/2",
    sf="exp(-x^c)/2",
    quantile=cases("P < Q", "-(-log(2*P))^(1/c)", "(-log(2*Q))^(1/c)"),
    symmetric=True,
)


def _normal_mixture(weight: str) -> dict[str, str | Integral]:
    """The tails of a normal variable of mean b t and variance t, where t has this density."""
    z = "(x - b*t)/sqrt(t)"
    return {"weight": weight, "below": Integral(f"Phi({z})*weight"), "above": Integral(f"Phi(-{z})*weight")}


define(
    "norminvgauss",
    "a b",
    LINE,
    "a*besselk(1, a*sqrt(1 + x^2))*exp(sqrt(a^2 - b^2) + b*x)/(pi*sqrt(1 + x^2))",
    "below",
    "above",
    ranges={"b": "-a < b < a"},
    where=_normal_mixture("exp(sqrt(a^2 - b^2) - (1/t + (a^2 - b^2)*t)/2)/(sqrt(2*pi)*t^(3/2))"),
)
define(
    "genhyperbolic",
    "p a b",
    LINE,
    "C*exp(b*x)*besselk(p - 1/2, a*sqrt(1 + x^2))*(sqrt(1 + x^2)/a)^(p - 1/2)/sqrt(2*pi)",
    "below",
    "above",
    ranges={"p": REAL, "b": "-a < b < a or (p < 0 and -a <= b <= a)"},
    where={
        "C": cases("b^2 < a^2", "(a^2 - b^2)^(p/2)/besselk(p, sqrt(a^2 - b^2))", "2^(p + 1)/gamma(-p)"),
        **_normal_mixture("C/2*t^(p - 1)*exp(-(1/t + (a^2 - b^2)*t)/2)"),
    },
)

# Extreme values, and transforms of a gamma variate.
define("gumbel_r", "", LINE, "exp(-x - exp(-x))", "exp(-exp(-x))", quantile="-log(-log(P))")
define("gumbel_l", "", LINE, "exp(x - exp(x))", sf="exp(-exp(x))", quantile="log(-log(Q))")
define("loggamma", "c", LINE, "exp(c*x - exp(x))/gamma(c)", *gamma_tails("c", "exp(x)"))
define("moyal", "", LINE, "exp(-(x + exp(-x))/2)/sqrt(2*pi)", "erfc(exp(-x/2)/sqrt(2))", "erf(exp(-x/2)/sqrt(2))")
define(
    "genextreme",
    "c",
    ("Piecewise((1/c, c < 0))", "Piecewise((1/c, c > 0))"),
    cases("c == 0", "exp(-x)", "(1 - c*x)^(1/c - 1)") + "*exp(-T)",
    "exp(-T)",
    quantile=cases("c == 0", "-log(-log(P))", "(1 - (-log(P))^c)/c"),
    ranges={"c": REAL},
    where={"T": cases("c == 0", "exp(-x)", "(1 - c*x)^(1/c)")},
)
define(
    "kappa4",
    "h k",
    (f"Piecewise(({cases('k == 0', 'log(h)', '(1 - h^(-k))/k')}, h > 0), (1/k, k < 0))", "Piecewise((1/k, k > 0))"),
    cases("k == 0", "T", "(1 - k*x)^(1/k - 1)") + "*" + cases("h == 0", "exp(-T)", "(1 - h*T)^(1/h - 1)"),
    cases("h == 0", "exp(-T)", "(1 - h*T)^(1/h)"),
    quantile=cases("k == 0", "-log(U)", "(1 - U^k)/k"),
    ranges={"h": REAL, "k": REAL},
    where={"T": cases("k == 0", "exp(-x)", "(1 - k*x)^(1/k)"), "U": cases("h == 0", "-log(P)", "(1 - P^h)/h")},
)
_GAMMA_TAILS = gamma_tails("a", "y")
define(
    "pearson3",
    "skew",
    ("Piecewise((-2/skew, skew > 0))", "Piecewise((-2/skew, skew < 0))"),
    cases("skew == 0", phi("x"), "2/abs(skew)*y^(a - 1)*exp(-y)/gamma(a)"),
    cases("skew == 0", "Phi(x)", cases("skew > 0", *_GAMMA_TAILS)),
    cases("skew == 0", "Phi(-x)", cases("skew < 0", *_GAMMA_TAILS)),
    ranges={"skew": REAL},
    where={"a": "4/skew^2", "y": "a + 2*x/skew"},
)
