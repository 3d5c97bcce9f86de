"""Families with two ends."""

from exactev.distributions.families.notation import UNIT, beta_tails, cases, choose, phi, probit
from exactev.distributions.record import REAL, Series, define

# The beta distribution and its relatives.
define("uniform", "", UNIT, "1", "x", quantile="P")
define("powerlaw", "a", UNIT, "a*x^(a - 1)", "x^a", quantile="P^(1/a)")
define("beta", "a b", UNIT, "x^(a - 1)*(1 - x)^(b - 1)/beta(a, b)", *beta_tails("a", "b", "x"))
define("arcsine", "", UNIT, "1/(pi*sqrt(x*(1 - x)))", "2*asin(sqrt(x))/pi", "2*asin(sqrt(1 - x))/pi", "sin(pi*P/2)^2")
define("semicircular", "", ("-1", "1"), "2*sqrt(1 - x^2)/pi", "1/2 + (x*sqrt(1 - x^2) + asin(x))/pi")
define(
    "rdist",
    "c",
    ("-1", "1"),
    "(1 - x^2)^(c/2 - 1)/beta(1/2, c/2)",
    *beta_tails("c/2", "c/2", "(1 + x)/2", "(1 - x)/2"),
)
define(
    "gausshyper",
    "a b c z",
    UNIT,
    "x^(a - 1)*(1 - x)^(b - 1)*(1 + z*x)^(-c)/(beta(a, b)*hyper((c, a), (a + b,), -z))",
    ranges={"c": REAL, "z": "z > -1"},
)

# Polynomial pieces.
define(
    "triang",
    "c",
    UNIT,
    cases("x < c or c == 1", "2*x/c", "2*(1 - x)/(1 - c)"),
    "x^2/c",
    "(1 - x)^2/(1 - c)",
    cases("P < c", "sqrt(c*P)", "1 - sqrt((1 - c)*Q)"),
    ranges={"c": "0 <= c <= 1"},
    middle="c",
)
define(
    "trapezoid",
    "c d",
    UNIT,
    "h*Piecewise((x/c, x < c), (1, x <= d), ((1 - x)/(1 - d), True))",
    cases("x < c", "h*x^2/(2*c)", "h*(x - c/2)"),
    "h*(1 - x)^2/(2*(1 - d))",
    "Piecewise((sqrt(2*c*P/h), 2*P < h*c), (1 - sqrt(2*(1 - d)*Q/h), 2*Q < h*(1 - d)), (P/h + c/2, True))",
    ranges={"c": "0 <= c <= 1", "d": "c <= d <= 1"},
    where={"h": "2/(1 + d - c)"},
    middle="d",
)


def _uniform_sum(x: str, degree: str) -> Series:
    return Series(cases(f"j <= {x}", f"(-1)^j*{choose('n', 'j')}*({x} - j)^({degree})", "0"), "0", "n - 1")


define(
    "irwinhall",
    "n",
    ("0", "n"),
    cases("2*x < n", "rise", "fall") + "/gamma(n)",
    "below/gamma(n + 1)",
    "above/gamma(n + 1)",
    whole="n",
    where={
        "rise": _uniform_sum("x", "n - 1"),
        "fall": _uniform_sum("n - x", "n - 1"),
        "below": _uniform_sum("x", "n"),
        "above": _uniform_sum("n - x", "n"),
    },
    middle="n/2",
)
define(
    "ksone",
    "n",
    UNIT,
    "n*(1 - x)^(n - 1) + slope",
    sf="(1 - x)^n + x*above",  # the sum of Birnbaum and Tingey, with its first term apart
    whole="n",
    where={
        "A": "1 - x - j/n",
        "B": "x + j/n",
        "term": f"{choose('n', 'j')}*A^(n - j)*B^(j - 1)",
        "above": Series(cases("A > 0", "term", "0"), "1", "n - 1"),
        "slope": Series(cases("A > 0", "term*(x*(n - j)/A - x*(j - 1)/B - 1)", "0"), "1", "n - 1"),
    },
)

# Truncated families.
define(
    "truncexpon",
    "b",
    ("0", "b"),
    "exp(-x)/(1 - exp(-b))",
    "(1 - exp(-x))/(1 - exp(-b))",
    "exp(-x)*(1 - exp(x - b))/(1 - exp(-b))",
    "-log(Q + P*exp(-b))",
    infinite="b",
)


def _normal_between(lower: str, upper: str) -> str:
    return cases(f"{lower} > 0", f"Phi(-{lower}) - Phi(-{upper})", f"Phi({upper}) - Phi({lower})")


define(
    "truncnorm",
    "a b",
    ("a", "b"),
    f"{phi('x')}/mass",
    f"{_normal_between('a', 'x')}/mass",
    f"{_normal_between('x', 'b')}/mass",
    probit("Q*Phi(a) + P*Phi(b)", "Q*Phi(-a) + P*Phi(-b)"),
    ranges={"a": REAL, "b": "b > a"},
    where={"mass": _normal_between("a", "b")},
    infinite="a b",
)
define(
    "truncpareto",
    "b c",
    ("1", "c"),
    "b*x^(-b - 1)/(1 - c^(-b))",
    "(1 - x^(-b))/(1 - c^(-b))",
    "(x^(-b) - c^(-b))/(1 - c^(-b))",
    "(Q + P*c^(-b))^(-1/b)",
    ranges={"b": "b != 0", "c": "c > 1"},
)
define(
    "truncweibull_min",
    "c a b",
    ("a", "b"),
    "c*x^(c - 1)*exp(a^c - x^c)/mass",
    "(1 - exp(a^c - x^c))/mass",
    "exp(a^c - x^c)*(1 - exp(x^c - b^c))/mass",
    "(a^c - log(Q + P*exp(a^c - b^c)))^(1/c)",
    ranges={"a": "a >= 0", "b": "b > a"},
    where={"mass": "1 - exp(a^c - b^c)"},
    infinite="b",
)
define(
    "loguniform reciprocal",
    "a b",
    ("a", "b"),
    "1/(x*log(b/a))",
    "log(x/a)/log(b/a)",
    "log(b/x)/log(b/a)",
    "a*(b/a)^P",
    ranges={"b": "b > a"},
)
define("bradford", "c", UNIT, "c/((1 + c*x)*log(1 + c))", "log(1 + c*x)/log(1 + c)", quantile="((1 + c)^P - 1)/c")
define(
    "argus",
    "chi",
    UNIT,
    "chi^3*x*sqrt(1 - x^2)*exp(-chi^2*(1 - x^2)/2)/(sqrt(2)*mass)",
    cases("chi < 2", "1 - above", "(uppergamma(3/2, chi^2*(1 - x^2)/2) - uppergamma(3/2, chi^2/2))/mass"),
    "above",
    where={"mass": "lowergamma(3/2, chi^2/2)", "above": "lowergamma(3/2, chi^2*(1 - x^2)/2)/mass"},
)

# Transforms onto an interval.
define(
    "johnsonsb",
    "a b",
    UNIT,
    f"b/(x*(1 - x))*{phi('z')}",
    "Phi(z)",
    "Phi(-z)",
    f"1/(1 + exp((a - {probit()})/b))",
    ranges={"a": REAL},
    where={"z": "a + b*log(x/(1 - x))"},
)
define(
    "genhalflogistic",
    "c",
    ("0", "1/c"),
    "2*(1 - c*x)^(1/c - 1)/(1 + T)^2",
    "(1 - T)/(1 + T)",
    "2*T/(1 + T)",
    "(1 - (Q/(1 + P))^c)/c",
    where={"T": "(1 - c*x)^(1/c)"},
)

# Angles.
define("anglit", "", ("-pi/4", "pi/4"), "cos(2*x)", "sin(pi/4 + x)^2", "sin(pi/4 - x)^2", "asin(P - Q)/2")
define("cosine", "", ("-pi", "pi"), "(1 + cos(x))/(2*pi)", "(pi + x + sin(x))/(2*pi)")
define(
    "wrapcauchy",
    "c",
    ("0", "2*pi"),
    "(1 - c^2)/(2*pi*(1 + c^2 - 2*c*cos(x)))",
    "x/(2*pi) + atan(c*sin(x)/(1 - c*cos(x)))/pi",
    ranges={"c": "0 < c < 1"},
)
for _name in ("vonmises", "vonmises_line"):
    define(
        _name,
        "kappa",
        ("-pi", "pi"),
        "exp(kappa*cos(x))/(2*pi*besseli(0, kappa))",
        ranges={"kappa": "kappa >= 0"},
        symmetric=True,
        circular=_name == "vonmises",
    )
