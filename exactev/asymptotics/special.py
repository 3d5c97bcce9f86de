"""The other functions of series: by what their records say of an end, and else by Taylor's series."""

from flint import arb

from exactev.asymptotics.coefficients import NOUGHT, RowsDiffer, from_node, to_node
from exactev.asymptotics.monomials import UNIT
from exactev.asymptotics.series import Lead, Lost, Ring, Series
from exactev.asymptotics.tails import UNBOUNDED
from exactev.asymptotics.taylor import compose, germ_of, to_first_order
from exactev.errors import Unable
from exactev.formula.functions import FUNCTIONS, margins, with_data, written
from exactev.formula.functions.ends import End
from exactev.formula.functions.record import by_identity
from exactev.formula.graph import INFINITY, MINUS_INFINITY, Node


def expanded(node: Node, varying: dict[str, Series], ring: Ring) -> Series | Node:
    """The series of a function whose arguments are constants or these names, or a formula in them to expand instead."""
    if node.op not in FUNCTIONS:
        raise Unable(f"no series is known for {node.op}")
    facts = FUNCTIONS[node.op]
    if (equal := by_identity(node)) is not None:
        return equal
    limits: dict[str, Node] = {}
    offsets: dict[str, Series] = {}
    for variable, series in varying.items():
        try:
            trend = series.trend()
        except Lost:
            if facts.bound and ring.oscillates:
                return _oscillation(facts.bound, ring)
            raise
        if isinstance(trend, Lead):
            limits[variable] = INFINITY if trend.sign > 0 else MINUS_INFINITY
        else:
            limits[variable], offsets[variable] = to_node(trend[0]), trend[1]
    is_finite = len(offsets) == len(varying)
    is_steady = all(offset.is_steady() for offset in offsets.values())
    if is_steady and not (is_finite and all(offset.is_zero for offset in offsets.values())):
        points = [limits.get(x.data, x) if x.op == "name" else x for x in node.args]
        end = End(points, ring.length, lambda constant: _sign(constant, ring))
        if facts.expansion and (formula := with_data(facts.expansion, node.data, end)(*node.args)) is not None:
            return formula
        if is_finite and not all(end.sign(margin.formula) for margin in margins(node.op, points, node.data)):
            raise Unable(f"no series is known for {written(node)[0]} at this end of its domain")
    if node.rows:
        raise RowsDiffer
    if is_finite and len(offsets) == 1:
        ((variable, offset),) = offsets.items()
        return compose(germ_of(node, variable, from_node(limits[variable])), offset)
    if is_finite and is_steady:
        return to_first_order(node, limits, offsets)
    if facts.bound:
        return _oscillation(facts.bound, ring)
    raise Unable(f"no series is known for {written(node)[0]} at this end")


def _sign(constant: Node, ring: Ring) -> int:
    value = from_node(constant)
    return ring.order.sign(value) if value else 0


def _oscillation(bound: Node, ring: Ring) -> Series:
    ring.oscillates = True
    return ring.error([(UNIT, (from_node(bound),))])


def truncated(first: Series, ratio: Series, where: Series, *coefficients: Series) -> Series:
    """What `functions.ends.series` stands for. Its error has no bound on a tail where `where` may not be positive."""
    ring, lead = first.ring, where.lead()
    if not isinstance(lead, Lead) or lead.sign < 0:
        raise Unable("the series of a function does not hold at this end")
    lead.require(NOUGHT)
    summands, term = [], first
    for done, coefficient in enumerate(coefficients[:-1], 1):
        summands.append(term * coefficient)
        term = term.times(ratio, max(1, ring.length - done))
    error = (term * coefficients[-1]).size_to(1, lambda tail: arb(1) if lead.keeps(NOUGHT, tail) else UNBOUNDED)
    return ring.sum([*summands, error])
