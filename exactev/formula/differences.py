"""F(a) - F(b) for a monotone F, as the probability of an interval is."""

from typing import NamedTuple

from exactev.formula.algebra import add, factors_of, mul, negate, power, split_coefficient, subtract, terms_of
from exactev.formula.functions import FUNCTIONS
from exactev.formula.graph import ONE, Node, is_integer, kept_on_node, name, number, walk
from exactev.formula.rewrite import substitute

ARGUMENT = "the argument"


class Difference(NamedTuple):
    """`function` is a formula in ARGUMENT. It is defined between the two ends, and has the slope's sign throughout."""

    function: Node
    first: Node
    second: Node
    slope: tuple[Node, ...]  # a product

    @property
    def sign_factors(self) -> tuple[Node, ...]:
        """Their product has the sign of the difference."""
        return *self.slope, subtract(self.first, self.second)


@kept_on_node
def differences(node: Node) -> list[Difference]:
    """The ways to write a sum of two terms so, each with more of the terms in F than the last."""
    if node.op != "add" or len(node.args) != 2 or not node.has("pow", *FUNCTIONS):
        return []
    if node.names and not node.has(*FUNCTIONS) and all(is_integer(x.args[1]) for x in walk(node) if x.op == "pow"):
        return []  # a whole power is monotone here only of exponentials
    found = [Difference(name(ARGUMENT), node.args[0], negate(node.args[1]), ())]
    while (step := _outermost(found[-1].first, found[-1].second)) is not None:
        function = substitute(found[-1].function, {ARGUMENT: step.function})
        found.append(step._replace(function=function, slope=found[-1].slope + step.slope))
    return found[1:] if found[-1].function.has("pow", *FUNCTIONS) else []


def _outermost(first: Node, second: Node) -> Difference | None:
    argument = name(ARGUMENT)
    for parts_of, join in ((terms_of, add), (factors_of, mul)):
        mine, theirs = parts_of(first), parts_of(second)
        if first != second and (shared := [part for part in mine if part in theirs]):
            ends = [join(*[part for part in parts if part not in shared]) for parts in (mine, theirs)]
            return Difference(join(argument, *shared), ends[0], ends[1], tuple(shared) if join is mul else ())
    first, second = _like(second, first), _like(first, second)
    if first.op != second.op or first.data != second.data or first.args[1:] != second.args[1:] or not first.args:
        return None
    ends = [first.args[0], second.args[0]]
    if first.op == "pow" and (first.args[1].data.q != 1 or all(map(_is_sum_of_exponentials, ends))):
        return Difference(power(argument, first.args[1].data), ends[0], ends[1], (first.args[1],))
    if first.op in FUNCTIONS and (slope := FUNCTIONS[first.op].slope):
        return Difference(Node(first.op, (argument,)), ends[0], ends[1], (number(slope),))
    return None


def _like(other: Node, node: Node) -> Node:
    """1 as a power, and minus an odd function as that function."""
    if node == ONE and other.op == "pow":
        return Node("pow", (ONE, other.args[1]))
    coefficient, rest = split_coefficient(node)
    is_odd = coefficient == -1 and rest.op in FUNCTIONS and FUNCTIONS[rest.op].parity == -1
    return Node(rest.op, (negate(rest.args[0]),)) if is_odd else node


def _is_sum_of_exponentials(node: Node) -> bool:
    return all(weight > 0 and rest.op in ("exp", "number") for weight, rest in map(split_coefficient, terms_of(node)))
