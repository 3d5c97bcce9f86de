"""A formula as a sum of as many terms as its weights allow, however the rows and brackets were written."""

from collections.abc import Iterable
from itertools import product, starmap
from math import prod

from exactev.budget import check_time
from exactev.formula.algebra import add, exp, factors_of, log, mul, power, scale, split_exponent, terms_of, total
from exactev.formula.graph import ONE, TWO, ZERO, Node, is_integer, kept_on_node, name, notes_on

_MOST_TERMS = 64  # of a product that is multiplied out
Collected = dict[Node, Node]


@kept_on_node
def distributed(node: Node) -> Node:
    """Constant weights multiplied into the sums that they weigh, and each total taken term by term."""
    if not node.names:
        return node
    if node.op == "add":
        return add(*map(distributed, node.args))
    if node.op == "total":
        return total(distributed(node.args[0]), node.data)
    varying = [factor for factor in factors_of(node) if factor.names]
    if node.op != "mul" or len(varying) > 1:
        return node
    weights = [factor for factor in node.args if not factor.names]
    return add(*[mul(*weights, term) for term in terms_of(distributed(varying[0]))])


def collected(node: Node, variable: str, is_positive: bool) -> Collected:
    """The formula as a sum of factors that hold the variable, each with a coefficient that does not.

    A factor that is the same in all rows leaves its total, which becomes part of the coefficient.
    """
    notes = notes_on(node)
    if (collected, variable, is_positive) not in notes:
        notes[collected, variable, is_positive] = _Collector(variable, is_positive).terms(node)
    return notes[collected, variable, is_positive]  # type: ignore[no-any-return]


def summed(terms: Collected) -> Node:
    return add(*map(mul, terms, terms.values()))


def exponential_rate(factor: Node, u: Node, is_positive: bool) -> Node | None:
    """r, if the factor is exp(r u), where u is a variable or its logarithm."""
    (variable,) = u.names
    powers = list(map(split_exponent, factors_of(factor)))
    if not all(base.op == "exp" or (is_positive and base == name(variable)) for base, _ in powers):
        return None
    exponent = collected(add(*[scale(degree, log(base)) for base, degree in powers]), variable, is_positive)
    return exponent[u] if list(exponent) == [u] else None


def _merged(pairs: Iterable[tuple[Node, Node]]) -> Collected:
    alike: dict[Node, list[Node]] = {}
    for factor, coefficient in pairs:
        alike.setdefault(factor, []).append(coefficient)
    return {factor: coefficient for factor, parts in alike.items() if (coefficient := add(*parts)) != ZERO}


class _Collector:
    def __init__(self, variable: str, is_positive: bool) -> None:
        self._variable, self._positive = variable, name(variable) if is_positive else None
        self._done: dict[Node, Collected] = {}

    def terms(self, node: Node) -> Collected:
        if self._variable not in node.names:
            return {ONE: node}
        if node not in self._done:
            check_time()
            found = self._opened(node)
            self._done[node] = {node: ONE} if found is None else found
        return self._done[node]

    def _opened(self, node: Node) -> Collected | None:
        if node.op not in ("add", "mul", "total", "pow", "log", "exp"):
            return None
        if node.op == "add":
            return _merged(pair for term in node.args for pair in self.terms(term).items())
        if node.op == "mul":
            return self._product(list(map(self.terms, node.args)))
        inner = self.terms(node.args[0])
        if node.op == "total":
            return _merged(self._over_rows(*pair, node.data) for pair in inner.items())
        if node.op == "exp":
            varying = {factor: coefficient for factor, coefficient in inner.items() if factor != ONE}
            return dict([self._parted(exp(summed(varying)), exp(inner.get(ONE, ZERO)))])
        if len(inner) != 1:
            return self._product([inner, inner]) if node.op == "pow" and node.args[1] == TWO else None
        ((factor, coefficient),) = inner.items()
        powers = [] if factor == ONE else list(map(split_exponent, factors_of(factor)))
        if not all(base.op == "exp" or base == self._positive for base, _ in powers) and not (
            node.op == "pow" and is_integer(node.args[1])
        ):
            return None
        if node.op == "log":
            apart = add(log(coefficient), *[scale(k, log(base)) for base, k in powers])
            return None if apart == node else self.terms(apart)
        degree = node.args[1].data
        return dict([self._parted(mul(*[power(base, k * degree) for base, k in powers]), power(coefficient, degree))])

    def _product(self, sums: list[Collected]) -> Collected | None:
        if prod(map(len, sums)) > _MOST_TERMS:
            return None
        choices = product(*[each.items() for each in sums])
        return _merged(self._parted(*starmap(mul, zip(*choice, strict=True))) for choice in choices)

    def _over_rows(self, factor: Node, coefficient: Node, rows: int) -> tuple[Node, Node]:
        if not factor.rows:
            return factor, total(coefficient, rows)
        return self._parted(Node("total", (mul(factor, coefficient),), rows), ONE)

    def _parted(self, factor: Node, coefficient: Node) -> tuple[Node, Node]:
        """Simplifying may have freed a part of the factor from the variable."""
        free = [part for part in factors_of(factor) if self._variable not in part.names]
        return mul(*[part for part in factors_of(factor) if part not in free]), mul(coefficient, *free)
