"""Finding a local maximum to prove, and the best point known where a supremum stays undecided."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from exactev.analysis.places import at_point
from exactev.budget import answering, seconds_left
from exactev.constants import compare, enclose
from exactev.constants.enclosure import float_bounds
from exactev.errors import InvalidInput, Unable, Undecided
from exactev.evidence.building import read_point
from exactev.evidence.frame import Frame
from exactev.evidence.local_maximum import LocalMaximum
from exactev.evidence.supremum import Supremum
from exactev.evidence.value import Value
from exactev.formula import stated
from exactev.formula.algebra import NoValue
from exactev.formula.graph import MINUS_INFINITY, TWO, Node, name, number
from exactev.local.diagnosis import Diagnosis, diagnosis
from exactev.local.optimality import Box, Optimality, decimals_around
from exactev.local.pieces import Point, exact_point
from exactev.local.search import AtOpenEdge, End, Landscape
from exactev.writing.text import to_text

_EFFORT, _EFFORTS_FOR_BOUNDS = 4, (0.1, 1, 6, 24, 100, 400)
_MOST_ENDS, _ENDS_FOR_SOLVER = 12, 2
_MOST_BOXES, _FIRST_BOX_DIGITS = 8, 3
_SECONDS_TO_GO_ON = 0.6
_SHARE_FOR_SOLVER = 1 / 6


class LocalSearch:
    """Climbs on a hypothesis. `supremum` solves where a condition holds.

    `best` is the best point found so far, `height` a lower bound on log f there, and `local` the proof of that point.
    """

    def __init__(self, formula: Node, frame: Frame, hypothesis: Node, supremum: Callable[[Node], Supremum]) -> None:
        self._formula, self._frame, self._hypothesis, self._supremum = formula, frame, hypothesis, supremum
        self._landscape = Landscape(formula, stated.all_of(frame.space, hypothesis), frame.variables)
        self.height = -math.inf
        self.best: dict[str, Value] | None = None
        self.local: LocalMaximum | None = None

    def local_maximum(self, near: Any) -> LocalMaximum:
        """The highest that is proved. Ends that resist the direct proof go to the solver, on a small box."""
        if self._frame.labels is not None:
            raise InvalidInput("the labels of a table have no neighbours; ask for its supremum")
        ends = self._landscape.explore(_EFFORT) if near is None else [self._landscape.climb_from(self._start(near))]
        found, failures = None, []
        for end in ends[:_MOST_ENDS]:
            try:
                found = self._directly(end)
                break
            except Unable as reason:
                fallback = Diagnosis(f"ended at no proved maximum: {reason}", isinstance(reason, AtOpenEdge))
                seen = diagnosis(end) or fallback
                failures.append((end, Diagnosis(seen.text, seen.is_final or fallback.is_final)))
        texts = [seen.text for _, seen in failures]
        for place in [place for place, (_, seen) in enumerate(failures) if not seen.is_final][:_ENDS_FOR_SOLVER]:
            with suppress(Undecided), answering(seconds_left() * _SHARE_FOR_SOLVER):
                if isinstance(solved := self._by_solver(failures[place][0]), LocalMaximum):
                    return solved
                texts[place] = solved or texts[place]
        if found is not None:
            return found
        if not failures:
            raise Unable("no point was found where the likelihood is positive; give one with near=")
        self._offer(failures[0][0])
        climb = "the best climb" if near is None else "the climb"
        raise Unable(f"no strict local maximum was proved: {climb} {texts[0]}; another start (near=) may reach one")

    def improve_best(self) -> None:
        """Raise `height` by climbing from many starts. What is found stands whenever this is interrupted."""
        start = time.process_time()
        for effort in _EFFORTS_FOR_BOUNDS if self._frame.labels is None else ():
            before, ends = self.height, self._landscape.explore(effort)
            if effort == 1 and ends and not ends[0].climb.converged:  # a long valley needs patience, not more starts
                self._offer(ends[0])
                ends.insert(0, self._landscape.climb(ends[0]))
            for end in ends[:_MOST_ENDS]:
                if end.climb.height <= self.height + 1e-9 * (1 + abs(end.climb.height)):
                    break
                self._offer(end)
                with suppress(Unable):
                    local = self._directly(end)
                    if (height := float_bounds(local.logarithm)[0]) >= self.height - 1e-12 * abs(height):
                        self.height, self.best, self.local = height, local.point, local
            # Many starts that reach few peaks, and none higher, have probably reached them all.
            is_settled = self.height == before and sum(end.climb.converged for end in ends) <= effort
            if effort > 1 and (is_settled or time.process_time() - start > _SECONDS_TO_GO_ON):
                return

    def _offer(self, end: End) -> None:
        height, point = self._landscape.proved_height(end)
        if height > self.height:
            self.height, self.local = height, None
            self.best = {x: Value(point[x], timeout=self._frame.timeout) for x in self._frame.names}

    def _read(self, near: Any) -> Point:
        """The start of a least-squares fit may leave out the standard deviation of the errors."""
        residual, is_named = self._frame.residual, isinstance(near, Mapping) and "sigma" in self._frame.names
        if residual is None or not is_named or "sigma" in map(str, near):
            return read_point(near, self._frame)
        point = read_point({**near, "sigma": 1}, self._frame)
        with suppress(NoValue):
            squares = at_point(point).value(Node("total", (stated.power(residual, TWO),)))
            spread = float((enclose(squares) / residual.rows).sqrt())
            point |= exact_point(("sigma",), np.array([spread if 0 < spread < math.inf else 1.0]))
        return point

    def _start(self, near: Any) -> Point:
        point, frame = self._read(near), self._frame
        if frame.hidden:
            found = self._supremum(stated.all_of(self._hypothesis, stated.fixing(point)))
            if found.candidates:
                return point | _hidden_at(found, frame)
        elif at_point(point).holds(frame.space):
            if at_point(point).holds(self._hypothesis):
                return point
            raise InvalidInput(
                f"the start {frame.point_text(point)} is outside the hypothesis {to_text(self._hypothesis)}; "
                "give a point in it, or none"
            )
        raise InvalidInput(
            f"the start {frame.point_text(point)} is outside the space, where {to_text(frame.space)}; "
            "give a point in it, or none"
        )

    def _directly(self, end: End) -> LocalMaximum:
        if self._frame.hidden:
            raise Unable("a profile needs the supremum over its other parameters")
        return self._checked(end, self._landscape.prove(end), {})

    def _checked(self, end: End, proof: Optimality | Supremum, box: Box) -> LocalMaximum:
        """f must be no higher one step away in each whole-number parameter."""
        wholes = {x: value for x, value in end.wholes.items() if x in self._frame.names}
        found = LocalMaximum(self._formula, self._frame, self._hypothesis, proof, wholes, box)
        point = {x: value.node for x, value in found.point.items()}
        for x, value in end.neighbours():
            if x in wholes and compare(self._logarithm(point | {x: value}), found.logarithm) > 0:
                raise Unable(f"f goes on rising with {x}")
        return found

    def _logarithm(self, point: Point) -> Node:
        if self._frame.hidden:
            return self._supremum(stated.all_of(self._hypothesis, stated.fixing(point))).logarithm
        return self._landscape.logarithm(point)

    def _by_solver(self, end: End) -> LocalMaximum | str | None:
        """The only maximizer on a box, if it lies inside; else the box follows it. Text says how that ended."""
        centre, digits = {x: end.point[x] for x in self._frame.names}, _FIRST_BOX_DIGITS
        wholes = {x: value for x, value in centre.items() if x in end.wholes}
        for _ in range(_MOST_BOXES):
            box = {x: decimals_around(value, digits, 1) for x, value in centre.items() if x not in wholes}
            sides = [(number(lower), name(x), number(upper)) for x, (lower, upper) in box.items()]
            within = [stated.at_most(*pair) for side in sides for pair in (side[:2], side[1:])]
            top = self._supremum(stated.all_of(self._hypothesis, stated.fixing(wholes), *within))
            if top.logarithm == MINUS_INFINITY:
                return None
            if not top.attained:
                return f"ended beside a supremum that is not attained, as {top.approach}"
            centre = {x: value.node for x, value in top.maximizers[0].items()}
            if not top.isolated:
                return f"ended on what may be a ridge or a plateau, through {self._frame.point_text(centre)}"
            if len(top.maximizers) > 1:
                digits += _FIRST_BOX_DIGITS
            elif all(compare(lower, centre[x.data]) < 0 < compare(upper, centre[x.data]) for lower, x, upper in sides):
                return self._checked(end, top, box)
            else:
                digits = max(digits - 1, 0)
        return None


def _hidden_at(found: Supremum, frame: Frame) -> Point:
    """Where the parameters that a profile maximises over are best, or anything if they have no best value."""
    point = found.winners[0].point() or {}
    return {x: point.get(x, number(1)) for x in frame.hidden}
