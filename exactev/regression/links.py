"""Link functions, and the conditions that they put on the predictor."""

from collections.abc import Callable
from typing import Any, NamedTuple

from flint import fmpq

from exactev.common.arguments import choose
from exactev.errors import InvalidInput
from exactev.formula import stated
from exactev.formula.graph import ONE, ZERO, Node, name, number
from exactev.formula.rewrite import restate, substitute
from exactev.models.design import Design, with_coefficients
from exactev.models.model import formula
from exactev.reading import read_rational
from exactev.region.row_conditions import breach
from exactev.regression.laws import LAWS, Law
from exactev.regression.rows import Rows

Relation = Callable[[Node, Node], Node]
_MOST_CONSTRAINTS = 100  # a region with more sides takes too long to work with, so the rows outside are counted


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
    def up_to_edge(self) -> Relation:
        """For a likelihood with a value where `positive` is 0: closed, unless that is a pole of the mean."""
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
        condition = relation(ZERO, at_predictor(margin, design))
        if len(rows.sample.tally(*keys)) > _MOST_CONSTRAINTS:
            breaches = rows.total("breach", breach=breach(condition))
            conditions.append(stated.at_most(breaches, ZERO))
            continue
        for values, _ in rows.sample.distinct(*keys):
            conditions.append(with_coefficients(substitute(condition, values, build=restate)))
    return conditions


def check_exposure(design: Design, link: Link) -> None:
    if design.exposure is not None and link.power != 0:
        raise InvalidInput("an exposure multiplies the mean, which needs the log link; use offset= with another")
