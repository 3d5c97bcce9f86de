"""Link functions, and the standard distributions that several of them come from."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeVar

from flint import fmpq

from exactev.errors import InvalidInput
from exactev.formula import stated
from exactev.formula.graph import ONE, TRUE, ZERO, Node, name, number
from exactev.formula.rewrite import restate, substitute
from exactev.models.design import Design, with_coefficients
from exactev.models.model import formula
from exactev.reading import read_rational
from exactev.reading.names import did_you_mean, listed, shorten
from exactev.regression.rows import Rows

Relation = Callable[[Node, Node], Node]
_MOST_CONSTRAINTS = 100  # a region with more sides takes too long to work with, so the rows outside are counted
_Choice = TypeVar("_Choice")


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


class Link(NamedTuple):
    """The mean, its logarithm and that of 1 - mean, as formulas in the predictor z.

    `positive` and `below_one` give what must be above 0 for the mean to be so, where it is not always.
    """

    mean: Node
    log_mean: Node
    log_rest: Node
    positive: Node | None = None
    below_one: Node | None = None
    power: fmpq | None = None  # the predictor is this power of the mean; 0 for its logarithm

    @property
    def for_counts(self) -> Relation:
        """A discrete likelihood has a value where the mean reaches the end of its range, unless that is a pole."""
        return stated.at_most if self.power is None or self.power >= 0 else stated.less

    def of(self, design: Design) -> dict[str, Node]:
        """mu, log_mu and log_rest in one row."""
        parts = {"mu": self.mean, "log_mu": self.log_mean, "log_rest": self.log_rest}
        return {key: at_predictor(part, design) for key, part in parts.items()}


POWERS = {"identity": 1, "sqrt": "1/2", "inverse": -1, "inverse_squared": -2, "log": 0}


def read_link(link: Any) -> Link:
    """By name, or a number for the link mean^number."""
    z = name("z")
    if isinstance(link, str):
        link = choose("link", link, {**POWERS, **LAWS, "logc": None})
    if link is None:
        return Link(formula("1 - exp(z)"), formula("log(1 - exp(z))"), z, positive=stated.negate(z))
    if isinstance(link, Law):
        return Link(formula(link.cdf), formula(link.log_cdf), formula(link.log_sf))
    power = read_rational(link)
    if power == 0:
        return Link(stated.exp(z), z, formula("log(1 - exp(z))"), below_one=stated.negate(z), power=power)
    mean = stated.power(z, number(1 / power))
    below_one = stated.subtract(ONE, z) if power > 0 else stated.subtract(z, ONE)
    return Link(mean, formula("log(z)/k", k=power), formula("log(1 - mu)", mu=mean), z, below_one, power)


def at_predictor(node: Node, design: Design) -> Node:
    return substitute(node, {"z": design.in_row}, build=restate)


def in_every_row(margins: list[Node | None], design: Design, rows: Rows, relation: Relation) -> list[Node]:
    """The conditions that these formulas in the predictor stand in this relation to 0, which is on its left."""
    keys, conditions = list(design.keyed), []
    for margin in filter(None, margins):
        condition, distinct = relation(ZERO, at_predictor(margin, design)), rows.sample.tally(*keys)
        if len(distinct) > _MOST_CONSTRAINTS:
            breaches = rows.total("breach", breach=stated.piecewise((condition, ZERO), (TRUE, ONE)))
            conditions.append(stated.at_most(breaches, ZERO))
            continue
        for row, _ in distinct:
            values = {key: number(fmpq(x, rows.sample[key].denominator)) for key, x in zip(keys, row, strict=True)}
            conditions.append(with_coefficients(substitute(condition, values, build=restate)))
    return conditions


def choose(argument: str, given: Any, choices: Mapping[str, _Choice]) -> _Choice:
    key = str(given).strip().lower().replace("-", "_").replace(" ", "_")
    if key not in choices:
        raise InvalidInput(f"{argument} is one of {listed(choices)}, not {shorten(key)!r}{did_you_mean(key, choices)}")
    return choices[key]


def check_exposure(design: Design, link: Link) -> None:
    if design.exposure is not None and link.power != 0:
        raise InvalidInput("an exposure multiplies the mean, which needs the log link; use offset= with another")
