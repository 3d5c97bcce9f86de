"""Arithmetic on stated nodes, within the limits. Text and sympy input are both built through it."""

import operator
from collections.abc import Callable, Sequence

from flint import fmpq

from exactev.budget import check_time
from exactev.errors import InvalidInput
from exactev.formula import stated
from exactev.formula.graph import MINUS_ONE, ONE, Node, is_integer, name, number
from exactev.reading import limits, literals
from exactev.reading.magnitudes import Magnitudes

SAMPLE_OPS = {"add": "sum over a sample", "mul": "product over a sample"}  # of a term, and the sample's size
_INDEX = name("the index")
_OVER_A_SAMPLE = "observations stand in one Sum or Product from 1 to n, with no other use of its index"
_SHORT_BITS = 1024
_SMALL_EXPONENT_BITS = 64
_GCD_COST = 8  # keeping a fraction in lowest terms costs several times what multiplying does


class Builder:
    """Keeps count of the work that one piece of input causes."""

    def __init__(self) -> None:
        self.magnitudes = Magnitudes()
        self.calls: dict[tuple[str, tuple[Node, ...]], Node] = {}
        self.steps = 0
        self._unrolled_steps = 0
        self._folded_bits = 0
        self._negated_relations = 0

    def counted(self, value: fmpq) -> fmpq:
        """Admit a constant that took work to write out."""
        bits = value.height_bits()
        if bits > _SHORT_BITS:
            check_time()
            self._folded_bits += bits + _GCD_COST * min(value.p.bit_length(), value.q.bit_length())
            if self._folded_bits > limits.MAX_FOLDED_BITS:
                raise InvalidInput("the formula has too many long constants; round them, or drop constant factors")
            literals.checked(value)
        return value

    def add(self, terms: Sequence[Node]) -> Node:
        return self.combine("add", terms)

    def mul(self, factors: Sequence[Node]) -> Node:
        return self.combine("mul", factors)

    def negate(self, node: Node) -> Node:
        return self.combine("mul", (MINUS_ONE, node))

    def subtract(self, left: Node, right: Node) -> Node:
        return self.combine("add", (left, self.negate(right)))

    def divide(self, numerator: Node, denominator: Node) -> Node:
        return self.combine("mul", (numerator, self.power(denominator, MINUS_ONE)))

    def combine(self, op: str, operands: Sequence[Node]) -> Node:
        """What `stated.add` or `stated.mul` gives."""
        check_time()
        self.steps += len(operands)
        if len(operands) == 2:  # the commonest case by far, and mostly there is nothing to flatten or fold
            first, second = operands
            if op != second.op != "number" and op != first.op and (first.op != "number" or first.data != (op == "mul")):
                return Node(op, (first, second))
        constants: list[Node] = []
        others: list[Node] = []
        for operand in operands:
            for part in operand.args if operand.op == op else (operand,):
                (constants if part.op == "number" else others).append(part)
            if len(constants) + len(others) > limits.MAX_TERMS:
                raise InvalidInput(
                    f"a sum or product has more than {limits.MAX_TERMS:,} terms; give the data to a model instead"
                )
        if len(constants) > 1:
            constants = [number(self._fold(getattr(operator, op), [part.data for part in constants]))]
        return stated.joined(op, constants, others)

    def _fold(self, operation: Callable[[fmpq, fmpq], fmpq], values: list[fmpq]) -> fmpq:
        """Pair by pair, so that a growing constant does not make the time quadratic."""
        while len(values) > 1:
            odd_one = [values.pop()] if len(values) % 2 else []
            values = [self.counted(value) for value in map(operation, values[::2], values[1::2])] + odd_one
        return values[0]

    def power(self, base: Node, exponent: Node) -> Node:
        check_time()
        self.steps += 2
        is_small = exponent.op == "number" and exponent.data.height_bits() <= _SMALL_EXPONENT_BITS
        if is_small and base.names and exponent.rough != 1:
            return Node("pow", (base, exponent))
        if not (is_small and (base.names or base.op == "number")):
            self.magnitudes.check_power(base, exponent)
        result = stated.power(base, exponent)
        if result.op == "number":
            self.counted(result.data)
        return result

    def opposite(self, condition: Node) -> Node:
        self._negated_relations = limits.count_relations(condition, self._negated_relations)
        return stated.opposite(condition)

    def unroll(self, op: str, first: Node, last: Node, term_at: Callable[[Node], Node]) -> Node:
        """The sum ("add") or product ("mul") of the terms at first, first + 1, ..., last."""
        start, count = _extent(first, last)
        terms = []
        for done in range(count):
            steps, unrolled = self.steps, self._unrolled_steps
            terms.append(term_at(number(start + done)))
            cost = self.steps - steps + 1
            self._unrolled_steps = unrolled + cost
            if unrolled + cost * (count - done) > limits.MAX_UNROLLED_STEPS:  # foreseen, to refuse without delay
                raise InvalidInput(
                    f"written out, the sums and products take more than {limits.MAX_UNROLLED_STEPS:,} operations; "
                    "use fewer terms or a closed form"
                )
        self.steps += count
        return self.combine(op, terms)


def over_sample(op: str, first: Node, last: Node, term_at: Callable[[Node], Node]) -> Node:
    """A sum ("add") or product ("mul") over observations, whose count may be a formula. It is not written out."""
    term = term_at(_INDEX)
    if first != ONE or last.op == "infinity" or _INDEX.names & term.names or term.has(*SAMPLE_OPS.values()):
        raise InvalidInput(_OVER_A_SAMPLE)
    return Node(SAMPLE_OPS[op], (term, last))


def observed(variable: str, indices: Sequence[Node]) -> Node:
    if tuple(indices) != (_INDEX,):
        raise InvalidInput(_OVER_A_SAMPLE)
    return name(variable)


def _extent(first: Node, last: Node) -> tuple[int, int]:
    if not (is_integer(first) and is_integer(last)):
        raise InvalidInput("the limits of a Sum or Product must be finite whole numbers; otherwise give a closed form")
    count = int((last.data - first.data).p) + 1
    if count < 0:
        raise InvalidInput("the limits of a Sum or Product run backwards; give the lower one first")
    if count > limits.MAX_UNROLLED_TERMS:
        raise InvalidInput(
            f"a Sum or Product has more than {limits.MAX_UNROLLED_TERMS:,} terms; use fewer terms or a closed form"
        )
    return int(first.data.p), count
