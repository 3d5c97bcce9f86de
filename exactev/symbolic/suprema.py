"""Suprema and weights in symbols, and where a supremum is reached."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, cmp_to_key, partial
from typing import Any

from exactev.common.asking import asking
from exactev.errors import Unable, Undefined
from exactev.evidence.cutoff import log_cutoff
from exactev.evidence.immutable import Explainable
from exactev.evidence.profiles import profiled_functions
from exactev.formula import stated
from exactev.formula.algebra import add, mul, scale, sqrt, subtract
from exactev.formula.graph import INFINITY, MINUS_INFINITY, ONE, ZERO, Node
from exactev.symbolic import curvature
from exactev.symbolic.answers import SymbolicMatrix, SymbolicValue, flag
from exactev.symbolic.case import Case
from exactev.symbolic.claims import Claim
from exactev.symbolic.logarithms import normal_form
from exactev.symbolic.peaks import Coordinate, Peak
from exactev.symbolic.questions import Question
from exactev.symbolic.textbook import size

Point = dict[str, Node]
_ALONG_A_PATH = "the likelihood behind the profile approaches its supremum along a path; put numbers in"


class SymbolicSupremum(SymbolicValue, Explainable):
    """`hypothesis` and `given` are the conditions as understood."""

    def __init__(self, question: Question, hypothesis: Node) -> None:
        with asking(question.frame.timeout):
            super().__init__(question.supremum(hypothesis), question.constants, question.frame.timeout)
        self.hypothesis, self.given, self.question = hypothesis, question.given, question

    @property
    def value(self) -> SymbolicValue:
        """The answer itself, under the name that it has in a `Supremum`."""
        return self

    def working(self) -> list[tuple[Node, tuple[Peak, ...] | str]]:
        """Conditions, of which the first that holds counts, each with its peaks as they are best written."""
        question, shown = self.question, self.question.constants.in_print
        examples: dict[str, tuple[Peak, ...]] = {}

        def written(each: Coordinate) -> Coordinate:
            score = each.score and min(
                each.score, question.table.tidy(each.score), key=lambda x: size(x) * (1 + (x != each.score))
            )
            target = each.target if each.target.op == "infinity" else question.table.tidy(each.target)
            return replace(each, target=shown(target), score=score)

        def kind(_: Case, peaks: list[Peak]) -> str:
            """Cases are told together if their maxima are at the same points, for the same reasons."""
            found = tuple(Peak(x.value, tuple(written(each) for each in x.coordinates)) for x in peaks)
            key = repr([(x.value.op == "infinity" and x.value, x.coordinates) for x in found])
            examples.setdefault(key, found)
            return key

        found = question.explored(lambda case: question.peaks(case, self.given, self.hypothesis))
        return [(shown(where), examples.get(str(x), str(x))) for where, x in question.table.column(found, kind)]

    def _winners(self, case: Case) -> list[Peak]:
        winners = self.question.profile_winners if self.question.frame.hidden else self.question.winners
        peaks = winners(case, self.given, self.hypothesis)
        self.question.check_somewhere_positive(case, [peak.value for peak in peaks])
        return peaks

    def _points(self, case: Case) -> list[Point]:
        """Ascending. A profile is attained as soon as its own parameters are at rest."""
        frame = self.question.frame
        found = [
            peak.point()
            for peak in self._winners(case)
            if peak.is_attained or (frame.hidden and peak.value != INFINITY)
        ]
        points = [
            {x: normal_form(case, each[x]) for x in frame.names} for each in found if each.keys() >= {*frame.names}
        ]

        def order(first: Point, second: Point) -> int:
            return next(filter(None, (case.sign(subtract(first[x], second[x])) for x in frame.names)), 0)

        points.sort(key=cmp_to_key(order))
        return [point for place, point in enumerate(points) if not place or order(points[place - 1], point)]

    @cached_property
    def maximizers(self) -> list[dict[str, SymbolicValue]]:
        """Every isolated maximizer, and some points of each plateau. One is undefined in a case that has fewer."""

        def coordinate(place: int, variable: str, points: list[Point]) -> Node:
            if place >= len(points):
                raise Undefined("there are fewer maximizers" if points else "the supremum is not attained")
            return points[place][variable]

        with asking(self.timeout):
            found = self.question.explored(self._points)
            count = max([len(points) for _, points in found if not isinstance(points, str)], default=0)
            names = self.question.frame.names
            return [{x: self._field(found, partial(coordinate, place, x)) for x in names} for place in range(count)]

    def _field(self, found: Sequence[tuple[Case, Any]], pick: Callable[[Any], Node]) -> SymbolicValue:
        return SymbolicValue(self.question.column(found, pick), self.question.constants, self.timeout)

    def _flag(self, holds: Callable[[Case], bool]) -> bool | Claim:
        with asking(self.timeout):
            return flag(self._field(self.question.explored(holds), lambda truth: ONE if truth else ZERO))

    @cached_property
    def attained(self) -> bool | Claim:
        """A claim, if it depends on the constants."""
        return self._flag(lambda case: bool(self._points(case)))

    @cached_property
    def isolated(self) -> bool | Claim:
        """Whether the maximizers listed are known to be all of them. A claim, if that depends on the constants."""
        return self._flag(
            lambda case: all(peak.is_isolated and peak.value != MINUS_INFINITY for peak in self._winners(case))
        )

    def _curvature(self, case: Case) -> tuple[Point, curvature.Rows]:
        """The one maximizer, and the information there in all the variables."""
        winners, frame = self._winners(case), self.question.frame
        peaks = [peak for peak in winners if peak.is_attained]
        if not peaks:
            raise Unable(_ALONG_A_PATH) if self._points(case) else Undefined("the supremum is not attained")
        if len(peaks) > 1 or not peaks[0].is_isolated:
            raise Undefined("there is more than one maximizer")
        if profiled_functions(frame, frame.space)[0]:
            raise Unable("the curvature of a profiled function is not found in symbols; put numbers in")
        point = {x: normal_form(case, peaks[0].point()[x]) for x in frame.variables}
        curvature.check_interior(case, stated.all_of(frame.space, self.given, self.hypothesis), point)
        if frame.hidden and len(winners) > 1:  # beside the maximizer, the profile may follow that path
            raise Unable(_ALONG_A_PATH)
        return point, curvature.information(case, self.question.formula, point)

    def _covariance(self, case: Case) -> tuple[Point, curvature.Rows]:
        point, information = self._curvature(case)
        count = len(self.question.frame.names)
        return point, [row[:count] for row in curvature.inverse(case, information)[:count]]

    def _matrix(self, rows: Callable[[Case], curvature.Rows]) -> SymbolicMatrix:
        with asking(self.timeout):
            return SymbolicMatrix.of(self.question, self.question.explored(rows))

    @cached_property
    def information(self) -> SymbolicMatrix:
        """The observed information: minus the Hessian of log f. It is undefined in a case on a boundary."""
        if self.question.frame.hidden:
            return self._matrix(lambda case: curvature.inverse(case, self._covariance(case)[1]))
        return self._matrix(lambda case: self._curvature(case)[1])

    @cached_property
    def covariance(self) -> SymbolicMatrix:
        """The inverse of the observed information."""
        return self._matrix(lambda case: self._covariance(case)[1])

    def _for_each(self, formula: Callable[[Node, Node], Node]) -> dict[str, SymbolicValue]:
        """Of each parameter's estimate and standard error."""

        def pick(place: int, variable: str, each: tuple[Point, curvature.Rows]) -> Node:
            return formula(each[0][variable], sqrt(each[1][place][place]))

        with asking(self.timeout):
            found = self.question.explored(self._covariance)
            return {x: self._field(found, partial(pick, at, x)) for at, x in enumerate(self.question.frame.names)}

    @cached_property
    def standard_errors(self) -> dict[str, SymbolicValue]:
        """The square roots of the covariance's diagonal."""
        return self._for_each(lambda _, error: error)

    def wald_intervals(self, confidence: Any = "0.95") -> dict[str, tuple[SymbolicValue, SymbolicValue]]:
        """Each estimate less and plus a normal quantile times its standard error."""
        with asking(self.timeout):
            quantile = sqrt(scale(2, log_cutoff(None, None, confidence, 1)))
        lower = self._for_each(lambda estimate, error: subtract(estimate, mul(quantile, error)))
        upper = self._for_each(lambda estimate, error: add(estimate, mul(quantile, error)))
        return {x: (lower[x], upper[x]) for x in lower}


class SymbolicWeight(SymbolicValue, Explainable):
    """W = sup f on H1 / sup f on H2. The two suprema are written out on first use."""

    def __init__(self, question: Question, first: Node, second: Node) -> None:
        super().__init__(question.weight(first, second), question.constants, question.frame.timeout)
        self.hypotheses, self.given, self.question = (first, second), question.given, question

    @cached_property
    def numerator(self) -> SymbolicSupremum:
        return SymbolicSupremum(self.question, self.hypotheses[0])

    @cached_property
    def denominator(self) -> SymbolicSupremum:
        return SymbolicSupremum(self.question, self.hypotheses[1])
