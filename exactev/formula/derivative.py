"""Derivatives of smooth formulas."""

from exactev.budget import check_time
from exactev.formula.algebra import add, divide, factors_of, mul, power, scale, subtract, total
from exactev.formula.functions import FUNCTIONS, partials
from exactev.formula.graph import ONE, ZERO, Node, notes_on


def derivative(node: Node, variable: str, *, shares: bool = False) -> Node:
    """With `shares`, the derivative of log(a + b) is written with a / (a + b) as one operation, for tighter bounds."""
    return _slope(node, variable, shares and node.has("exp"))


def _slope(node: Node, variable: str, shares: bool) -> Node:
    if variable not in node.names:
        return ZERO
    if node.op == "name":
        return ONE
    notes, key = notes_on(node), (derivative, variable, shares and node.has("log", "share"))
    slope: Node | None = notes.get(key)
    if slope is None:
        check_time()
        slope = notes[key] = _differentiated(node, variable, shares)
    return slope


def _differentiated(node: Node, variable: str, shares: bool) -> Node:
    op, args = node.op, node.args
    if op == "add":
        return add(*[_slope(term, variable, shares) for term in args if variable in term.names])
    if op == "mul" and len(args) == 2 and args[0].op == "number":
        return mul(args[0], _slope(args[1], variable, shares))
    if op == "mul":
        varying = [place for place, factor in enumerate(args) if variable in factor.names]
        return add(*[mul(*args[:at], _slope(args[at], variable, shares), *args[at + 1 :]) for at in varying])
    if op == "log" and shares and args[0].op == "add":
        return _by_shares(args[0], variable)
    if op in FUNCTIONS:
        pairs = zip(args, partials(node), strict=True)
        return add(*[mul(_slope(x, variable, shares), rate) for x, rate in pairs if variable in x.names])
    inner = _slope(args[0], variable, shares)
    if op == "pow":
        return scale(args[1].data, mul(inner, power(args[0], args[1].data - 1)))
    if op == "total":
        return total(inner, node.data)
    if op == "average":
        return inner
    if op != "share":
        raise TypeError(f"{op} occurs only in stated formulas, which have no derivative")
    first, second = args
    if shares and (rates := [rate for part in args if (rate := _rate(part, variable)) is not None])[1:]:
        return mul(node, Node("share", (second, first)), subtract(*rates))
    change = subtract(mul(inner, second), mul(first, _slope(second, variable, shares)))
    return mul(change, power(add(first, second), -2))


def _rate(term: Node, variable: str) -> Node | None:
    """The derivative over the term itself, if it holds the variable in one exponential."""
    varying = [factor for factor in factors_of(term) if variable in factor.names]
    return _slope(varying[0].args[0], variable, True) if len(varying) == 1 and varying[0].op == "exp" else None


def _by_shares(whole: Node, variable: str) -> Node:
    shared, plain, rates = [], [], []
    for term in whole.args:
        if (rate := _rate(term, variable)) is not None:
            rates.append(rate)
            shared.append(mul(rates[-1], Node("share", (term, subtract(whole, term)))))
        else:
            plain.append(_slope(term, variable, True))
    if not plain:
        return Node("average", (add(*shared), *whole.args, *rates))
    return add(*shared, divide(add(*plain), whole))
