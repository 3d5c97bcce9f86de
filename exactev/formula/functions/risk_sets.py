"""The denominator of Cox's partial likelihood, as one function of the coefficients. See `arithmetic.risk_sets`.

Its data are the risk sets, and the arguments in which it has been differentiated.
"""

from exactev.arithmetic.risk_sets import Orders, RiskSets
from exactev.formula.functions.record import Function, Written, define
from exactev.formula.graph import Node

LOG_RISK = "log_risk"
Data = tuple[RiskSets, Orders]


def _slopes(data: Data, *args: Node) -> list[Node]:
    sets, orders = data
    return [Node(LOG_RISK, args, (sets, tuple(sorted((*orders, place))))) for place in range(len(args))]


def _written(data: Data, *args: Node) -> Written:
    return "_".join([LOG_RISK, *[str(place + 1) for place in data[1]]]), args


define(
    LOG_RISK,
    Function(
        lambda data, *args: data[0].enclose(data[1], *args),
        _slopes,
        floats=lambda data, *args: data[0].approximate(data[1], *args),
        cost=4096,
        opaque=True,
        domain=lambda *_: (),
        joint_curvature=lambda data: int(not data[1]),
        written=_written,
    ),
)
