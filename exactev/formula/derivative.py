"""Derivatives of smooth formulas."""

from exactev.budget import check_time
from exactev.formula.algebra import add, divide, factors_of, mul, power, scale, subtract, total
from exactev.formula.functions import FUNCTIONS, polygamma
from exactev.formula.graph import ONE, ZERO, Node


def derivative(node: Node, variable: str, *, shares: bool = False) -> Node:
    """With `shares`, the derivative of log(a + b) is written with a / (a + b) as one operation, for tighter bounds."""
    done: dict[Node, Node] = {}

    def slope(part: Node) -> Node:
        if variable not in part.names:
            return ZERO
        if part not in done:
            check_time()
            done[part] = differentiate(part)
        return done[part]

    def differentiate(part: Node) -> Node:
        op, args = part.op, part.args
        if op == "name":
            return ONE
        if op == "add":
            return add(*map(slope, args))
        if op == "mul":
            varying = [index for index, factor in enumerate(args) if variable in factor.names]
            return add(*[mul(slope(args[index]), *args[:index], *args[index + 1 :]) for index in varying])
        if op == "pow":
            return scale(args[1].data, mul(power(args[0], args[1].data - 1), slope(args[0])))
        if op == "total":
            return total(slope(args[0]), args[0].rows)
        if op == "polygamma":
            return mul(polygamma(part.data + 1, args[0]), slope(args[0]))
        if op == "average":
            return slope(args[0])
        if op == "share":
            first, second = args
            change = subtract(mul(slope(first), second), mul(first, slope(second)))
            return mul(change, power(add(first, second), -2))
        if op == "log" and shares and args[0].op == "add":
            return by_shares(args[0])
        return mul(FUNCTIONS[op].derivative(args[0]), slope(args[0]))

    def by_shares(whole: Node) -> Node:
        shared, plain, rates = [], [], []
        for term in whole.args:
            varying = [factor for factor in factors_of(term) if variable in factor.names]
            if len(varying) == 1 and varying[0].op == "exp":
                rates.append(slope(varying[0].args[0]))
                shared.append(mul(rates[-1], Node("share", (term, subtract(whole, term)))))
            else:
                plain.append(slope(term))
        if not plain:
            return Node("average", (add(*shared), *whole.args, *rates))
        return add(*shared, divide(add(*plain), whole))

    return slope(node)
