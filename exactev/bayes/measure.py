"""A measure on a likelihood's space: weights at points, and a density."""

from dataclasses import dataclass, field, replace

from exactev.analysis.places import at_point
from exactev.errors import InvalidInput
from exactev.formula.algebra import NoValue, add, exp, mul
from exactev.formula.forms import with_sufficient_statistics
from exactev.formula.graph import INFINITY, ZERO, Node
from exactev.integrals import integral
from exactev.region.lattice import lattice_cases
from exactev.region.line import decompose, solve_condition
from exactev.region.spans import Span, union
from exactev.writing.text import to_text

Point = dict[str, Node]


@dataclass(frozen=True)
class Density:
    """A stated formula in one variable. Its integrals are kept for later questions."""

    formula: Node
    variable: str
    _known: dict[Span, list[Node]] = field(default_factory=dict, compare=False)

    def over(self, condition: Node) -> Node:
        """The integral where the condition holds, which may be INFINITY."""
        cases = [case for case in lattice_cases(condition) if not case.integers]
        spans = [span for case in cases for span in solve_condition(case.condition, self.variable) if not span.is_point]
        # Single points have no length, and closing the gaps at them keeps a complete beta integral whole.
        closed = [replace(s, lower_open=s.lower.op == "infinity", upper_open=s.upper.op == "infinity") for s in spans]
        return total([part for span in union(closed) for part in self._integrals(Span(span.lower, span.upper))])

    def _integrals(self, span: Span) -> list[Node]:
        if span not in self._known:
            found = []
            for part, result in decompose(lambda resolver: resolver.likelihood(self.formula), self.variable, span):
                if part.is_point:
                    continue
                if isinstance(result, NoValue) or result[0] < 0:
                    where = f"{self.variable} = {to_text(part.sample())}"
                    raise InvalidInput(f"the likelihood or the prior density is negative or has no value at {where}")
                if result[0] > 0:
                    formula = exp(with_sufficient_statistics(result[1]))
                    found.append(integral(formula, self.variable, part.lower, part.upper))
            self._known[span] = found
        return self._known[span]


@dataclass(frozen=True)
class Measure:
    """`density` counts `scale` times. Every weight and integral is ZERO or proved positive, and so is their sum."""

    atoms: tuple[tuple[Point, Node], ...]
    density: Density | None
    scale: Node

    def of(self, condition: Node) -> Node:
        """The measure of the set where the condition holds, which must lie in the space."""
        parts = []
        for point, weight in self.atoms:
            verdict = at_point(point).holds(condition)
            if verdict is None:
                where = ", ".join(f"{variable} = {to_text(value)}" for variable, value in point.items())
                raise InvalidInput(f"the hypothesis has no value at {where}, where the prior has mass; restate it")
            parts += [weight] * verdict
        if self.density is not None:
            spread = self.density.over(condition)
            parts.append(spread if spread == INFINITY else mul(self.scale, spread))
        return total(parts)


def total(parts: list[Node]) -> Node:
    return INFINITY if INFINITY in parts else add(ZERO, *parts)
