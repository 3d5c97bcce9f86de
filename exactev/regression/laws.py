"""The standard distributions on the real line, from which links and the errors of lifetimes come."""

from typing import NamedTuple


class Law(NamedTuple):
    """A distribution on the real line, by formulas in z. `log_between` is in z and the `gap` up to the other end."""

    cdf: str
    log_cdf: str
    log_sf: str
    log_density: str
    log_between: str
    log_hazard: str | None = None


NORMAL = Law(
    "erfc(-z/sqrt(2))/2",
    "log(erfc(-z/sqrt(2))) - log(2)",
    "log(erfc(z/sqrt(2))) - log(2)",
    "-z^2/2 - log(2*pi)/2",
    "log(erfc(z/sqrt(2)) - erfc((z + gap)/sqrt(2))) - log(2)",
)
LOGISTIC = Law(
    "1/(1 + exp(-z))",
    "-log(1 + exp(-z))",
    "-log(1 + exp(z))",
    "z - 2*log(1 + exp(z))",
    "log(1 - exp(-gap)) - log(1 + exp(z)) - log(1 + exp(-z - gap))",
)
LEAST_EXTREME = Law(
    "1 - exp(-exp(z))",
    "log(1 - exp(-exp(z)))",
    "-exp(z)",
    "z - exp(z)",
    "-exp(z) + log(1 - exp(-exp(z)*(exp(gap) - 1)))",
    "z",
)
GREATEST_EXTREME = Law(
    "exp(-exp(-z))",
    "-exp(-z)",
    "log(1 - exp(-exp(-z)))",
    "-z - exp(-z)",
    "-exp(-z - gap) + log(1 - exp(-exp(-z)*(1 - exp(-gap))))",
)
CAUCHY = Law(
    "1/2 + atan(z)/pi",
    "log(1/2 + atan(z)/pi)",
    "log(1/2 - atan(z)/pi)",
    "-log(pi) - log(1 + z^2)",
    "log(atan(z + gap) - atan(z)) - log(pi)",
)
LAWS = {"logit": LOGISTIC, "probit": NORMAL, "cloglog": LEAST_EXTREME, "loglog": GREATEST_EXTREME, "cauchit": CAUCHY}
