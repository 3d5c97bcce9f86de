"""A stated formula far along many paths at once, on a few rows that stand for all."""

from collections.abc import Mapping
from functools import reduce
from typing import Any

import numpy as np
from flint import arb
from numpy.typing import NDArray

from exactev.budget import check_time, precision
from exactev.errors import Unable
from exactev.formula.evaluate import ball, ball_function
from exactev.formula.functions import FUNCTIONS, defined
from exactev.formula.functions.record import by_identity
from exactev.formula.graph import ENCLOSED_LEAVES, ROW_OPS, Node, kept_on_node
from exactev.solver.paths.magnitudes import UNKNOWN, ZERO, Magnitude, choose
from exactev.solver.paths.rows import MOST_SPECIAL_ROWS, special_rows

_ORDINARY_ROWS = 3
MOST_ROWS = MOST_SPECIAL_ROWS + _ORDINARY_ROWS
_MOST_CALLS, _MOST_COST = 500, 16_000  # of one function in Arb, for a batch
_LARGEST_SIZE = 12  # of an argument of a function of several, for which Arb may take very long
_SHORTFALL = Magnitude.of(-1e-19)  # a probability that rounds to 1 is still below it
_SIGNS = {"<": (1,), "<=": (0, 1), "==": (0,), "!=": (-1, 1)}

Rows = NDArray[np.intp]


@kept_on_node
def _sample(total: Node) -> tuple[Rows, Magnitude]:
    """Some rows, and how many each stands for."""
    special = special_rows(total)
    others = np.delete(np.arange(total.data), special)
    parts = np.array_split(others, min(_ORDINARY_ROWS, len(others))) if len(others) else []
    weights = np.array([1.0] * len(special) + list(map(len, parts)))
    return np.array(special + [part[len(part) // 2] for part in parts]), Magnitude.of(weights[:, None])


class Screen:
    """The values of the names have an entry for each path. Rows lie along an axis before that."""

    def __init__(self, values: Mapping[str, Magnitude], rows: Rows | None = None) -> None:
        self._values, self._rows = values, rows
        self._done: dict[tuple[Node, bool], Magnitude] = {}

    def truth(self, condition: Node) -> Any:
        op, args = condition.op, condition.args
        if op in ("and", "or"):
            return reduce(
                np.logical_and if op == "and" else np.logical_or, map(self.truth, args), np.bool_(op == "and")
            )
        if op == "not":
            return ~self.truth(args[0])
        if op == "integer":
            value = self.value(args[0]).floats()
            return (np.abs(value - np.rint(value)) < 1e-9) & (np.abs(value) < 1e9)
        if op not in _SIGNS:
            raise Unable(f"a path cannot be tried on {op}")
        sign = self._compared(self.value(args[1], True), self.value(args[0], True))
        return reduce(np.logical_or, [sign == allowed for allowed in _SIGNS[op]])

    @staticmethod
    def _compared(first: Magnitude, second: Magnitude) -> Any:
        return first.plus(second.negated()).sign

    def value(self, node: Node, is_inner: bool = False) -> Magnitude:
        """The argument of a function `is_inner`: what a sum would lose there may matter later."""
        if (found := self._done.get((node, is_inner))) is None:
            check_time()
            found = self._done[node, is_inner] = self._value(defined(node), is_inner)
        return found

    def _value(self, node: Node, is_inner: bool) -> Magnitude:
        op, args = node.op, node.args
        if op == "name":
            return self._values[node.data]
        if op == "column":
            return Magnitude.of(node.data.floats[self._rows, None])
        if op in ("number", "pi", *ENCLOSED_LEAVES):
            return Magnitude.of(node.rough if op == "number" else float(ball(node, {})))
        if op in ("add", "mul"):
            parts = [self.value(x, is_inner) for x in sorted(args, key=lambda x: (x.rows, len(x.names)))]
            return reduce(Magnitude.times if op == "mul" else lambda a, b: a.plus(b, is_inner), parts)
        if op in ROW_OPS:
            return self._over_rows(node)
        if op == "piecewise":
            cases = reversed(list(zip(args[::2], args[1::2], strict=True)))
            return reduce(lambda rest, x: choose(self.truth(x[0]), self.value(x[1], is_inner), rest), cases, UNKNOWN)
        if (equal := by_identity(node)) is not None:
            return self.value(equal, is_inner)
        return self._function(node, [self.value(x, op != "exp") for x in args], is_inner)

    def _function(self, node: Node, args: list[Magnitude], is_inner: bool) -> Magnitude:
        op = node.op
        if op == "pow" and node.args[1].op == "number":
            return args[0].power(node.args[1].rough)
        if op == "pow":
            base, exponent = args
            return choose(
                (base.sign == 0) & (exponent.sign > 0), ZERO, base.log().times(exponent.rounded).exp(is_inner)
            )
        if op in ("exp", "log"):
            return args[0].exp(is_inner) if op == "exp" else args[0].log()
        if op == "abs":
            return args[0]._replace(sign=np.abs(args[0].sign))
        if op in ("min", "max"):
            return reduce(lambda a, b: choose((self._compared(a, b) > 0) == (op == "max"), a, b), args)
        if op == "gamma":
            return _by_balls(Node("loggamma", node.args), args).exp()
        if op not in FUNCTIONS:
            raise Unable(f"a path cannot be tried on {op}")
        return _by_balls(node, args)._replace(excess=_SHORTFALL if is_inner else None)

    def _over_rows(self, node: Node) -> Magnitude:
        rows, weights = _sample(node)
        each = Screen(self._values, rows).value(node.args[0])
        if node.op == "product":
            return Magnitude(each.sign.prod(axis=0), (each.size * weights.floats()).sum(axis=0))
        sizes = each.size + weights.size
        size = sizes.max(axis=0)
        shares = each.sign * np.exp(np.maximum(sizes - size, -50))
        gains, losses = (Magnitude.of(np.maximum(side * shares, 0).sum(axis=0)) for side in (1, -1))
        return gains.plus(losses.negated()).times(Magnitude(1.0, size))


def _by_balls(node: Node, args: list[Magnitude]) -> Magnitude:
    """Arb's exponents have no limit, and few of the arguments differ. Those of the simplest paths come first."""
    keys = np.broadcast_arrays(*[np.nan_to_num(x.size) + 1j * np.nan_to_num(x.sign, nan=2) for x in args])
    labels = np.zeros(keys[0].size, dtype=np.intp)
    for key in keys:
        distinct, places = np.unique(key.T.ravel(), return_inverse=True)
        _, firsts, labels = np.unique(labels * len(distinct) + places, return_index=True, return_inverse=True)
    points = np.array([key.T.ravel()[firsts] for key in keys]).T
    is_tried = (points.imag != 2).all(axis=1) & ((points.real < _LARGEST_SIZE).all(axis=1) | (len(args) == 1))
    tried = [place for place in np.argsort(firsts) if is_tried[place]][
        : min(_MOST_CALLS, _MOST_COST // FUNCTIONS[node.op].cost)
    ]
    function, results = ball_function(node), np.full((2, len(points)), np.nan)
    with precision(64):
        for place in tried:
            check_time()
            value = function(*[(x.imag * arb(x.real).exp()).mid() for x in points[place].tolist()])
            if value.is_finite():
                middle = value.mid()
                results[:, place] = (float(middle.sgn()), float(abs(middle).log())) if middle != 0 else ZERO[:2]
    sign, size = (row[labels].reshape(keys[0].T.shape).T for row in results)
    return Magnitude(sign, size)
