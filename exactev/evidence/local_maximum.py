"""A proved local maximum."""

from __future__ import annotations

from functools import cached_property
from typing import Any

from exactev.budget import answering
from exactev.errors import Undefined
from exactev.evidence.frame import Frame
from exactev.evidence.immutable import Sealed
from exactev.evidence.information import Estimate
from exactev.evidence.profiles import profiled_functions
from exactev.evidence.supremum import Supremum
from exactev.evidence.value import Value
from exactev.formula import stated
from exactev.formula.graph import Node, number
from exactev.local.derivatives import is_interior, smooth_at
from exactev.local.optimality import KINK, Box, Optimality
from exactev.local.pieces import Point


class LocalMaximum(Sealed, Estimate):
    """A point at which f is higher than anywhere else in `box`, within the space and the hypothesis.

    `proof` is the `Optimality` that shows it, or else the `Supremum` on the box.
    """

    formula: Node
    frame: Frame
    hypothesis: Node
    logarithm: Node
    value: Value
    proof: Optimality | Supremum

    def __init__(
        self, formula: Node, frame: Frame, hypothesis: Node, proof: Optimality | Supremum, wholes: Point, box: Box
    ) -> None:
        """`box` is that of a `Supremum`."""
        self.formula, self.frame, self.hypothesis = formula, frame, hypothesis
        self.proof, self.logarithm, self._wholes, self._box = proof, proof.logarithm, wholes, box
        self.value = Value.from_log(self.logarithm, frame.timeout)
        found = proof.point if isinstance(proof, Optimality) else {x: at.node for x, at in proof.maximizers[0].items()}
        self._point = {x: (found | wholes)[x] for x in frame.names}

    def sole_maximizer(self) -> tuple[Node, Node, Point]:
        point = self._point if isinstance(self.proof, Optimality) else self.proof.sole_maximizer()[2]
        return self.formula, stated.all_of(self.frame.space, self.hypothesis), point

    def _value(self, node: Node) -> Value:
        return Value(node, timeout=self.frame.timeout)

    @cached_property
    def point(self) -> dict[str, Value]:
        return {x: self._value(self._point[x]) for x in self.frame.names}

    @cached_property
    def box(self) -> dict[str, tuple[Value, Value]]:
        """The two ends of each side. A whole-number parameter has one value in it."""
        with answering(self.frame.timeout):
            box = self.proof.widest_box() if isinstance(self.proof, Optimality) else self._box
        ends = {x: (value, value) for x, value in self._wholes.items()}
        ends |= {x: (number(lower), number(upper)) for x, (lower, upper) in box.items()}
        return {x: (self._value(ends[x][0]), self._value(ends[x][1])) for x in self.frame.names}

    @property
    def data(self) -> Any:
        """What a model has read, or None."""
        return self.frame.data

    @property
    def kind(self) -> str:
        """Where it lies: "interior", "boundary" (on any constraint), "kink" or "whole numbers"."""
        if self._wholes:
            return "whole numbers"
        if isinstance(self.proof, Optimality):
            kinds = {wall.kind for wall in self.proof.walls}
            return "boundary" if kinds - {KINK} else "kink" if kinds else "interior"
        with answering(self.frame.timeout):
            formula, region, point = self.sole_maximizer()
            if not is_interior(profiled_functions(self.frame, region)[1], point):
                return "boundary"
            try:
                smooth_at(formula, point, 1)
            except Undefined:
                return "kink"
        return "interior"

    @property
    def method(self) -> str:
        """The kinds of proof that were used."""
        if isinstance(self.proof, Supremum):
            used = [f"the supremum on a box ({self.proof.method})"]
        else:
            kinds = {"a kink" if wall.kind == KINK else "a constraint" for wall in self.proof.walls}
            used = ["interval Newton, concavity on a box"] * bool(self.proof.free)
            used += [f"multipliers at {kind}" for kind in sorted(kinds)]
        return ", ".join(used + ["neighbouring whole numbers"] * bool(self._wholes))

    def certificate(self, digits: int = 20) -> dict[str, Any]:
        """A proof of the point and the value to that many digits, as JSON data that `exactev verify` checks."""
        from exactev import certificates  # it loads only for those who ask

        return certificates.of_local_maximum(self, digits)

    def __repr__(self) -> str:
        return f"LocalMaximum({self.value} at {self.frame.point_text(self._point)}{self.frame.data_note})"
