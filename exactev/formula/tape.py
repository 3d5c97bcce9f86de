"""Evaluating formulas in any arithmetic: as straight-line code that is laid out for many runs, or just once."""

from collections.abc import Callable, Iterable, Sequence
from operator import itemgetter
from typing import Any

from exactev.budget import check_time
from exactev.formula.graph import Node

Operation = Callable[..., Any]
COSTLY_ROWS = 2000
_Step = tuple[int, Operation, Operation, list[int]]  # where to, how, from where, and what is then no longer needed


class Tape:
    """Values are kept in one list: the inputs, then a place for each other node.

    `nodes` gives each node after its operands, and with them. One that has none is an input or a `constant`. What
    depends on no input is worked out at once.
    """

    def __init__(
        self,
        nodes: Iterable[tuple[Node, Sequence[Node]]],
        outputs: Sequence[Node],
        names: Sequence[str],
        constant: Operation,
        operation: Operation,
    ) -> None:
        values: list[Any] = [None] * len(names)
        places: dict[Node, int] = {}
        self._steps: list[_Step] = []
        last_use: dict[int, list[int]] = {}
        for node, operands in nodes:
            if node.op == "name":
                places[node] = names.index(node.data)
                continue
            places[node] = len(values)
            if not operands:
                values.append(constant(node))
                continue
            args = [places[operand] for operand in operands]
            fetch = itemgetter(*args) if len(args) > 1 else itemgetter(slice(args[0], args[0] + 1))
            if not node.names:
                values.append(operation(node)(*fetch(values)))
                continue
            self._steps.append((len(values), operation(node), fetch, []))
            values.append(None)
            for operand in operands:
                if operand.rows > COSTLY_ROWS:
                    last_use[places[operand]] = self._steps[-1][3]
        self._fixed, self._outputs = values[len(names) :], [places[output] for output in outputs]
        for argument in last_use.keys() - self._outputs:
            last_use[argument].append(argument)

    def run(self, inputs: Iterable[Any], *, is_costly: bool) -> list[Any]:
        """If the steps are costly, each heeds the deadline and Ctrl-C, and long rows are let go once they are spent."""
        values = [*inputs, *self._fixed]
        check_time()
        if not is_costly and len(self._steps) <= COSTLY_ROWS:
            for place, run, fetch, _ in self._steps:
                values[place] = run(*fetch(values))
        else:
            for place, run, fetch, spent in self._steps:
                values[place] = run(*fetch(values))
                check_time()
                for argument in spent:
                    values[argument] = None
        return [values[place] for place in self._outputs]


def run_once(
    outputs: Sequence[Node], leaf: Operation, operands: Operation, operation: Operation, known: dict[Node, Any]
) -> list[Any]:
    """Laying out a tape would take twice as long as this whole run. Values are added to those `known`."""

    def visit(node: Node) -> Any:
        if not node.args:
            return leaf(node)
        value = known.get(node)
        if value is None:
            value = operation(node)(*map(visit, operands(node)))
            check_time()
            if node.rows < COSTLY_ROWS or node.op != "mul":  # long products are many, and seldom wanted again
                known[node] = value
        return value

    return list(map(visit, outputs))
