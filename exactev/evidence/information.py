"""The score and the observed information, and what follows from them at a maximizer."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from typing import Any

import numpy as np
from flint import fmpq

from exactev.analysis.places import at_point
from exactev.budget import answering
from exactev.errors import InvalidInput, Undecided, Undefined
from exactev.evidence.building import read_member
from exactev.evidence.cutoff import log_cutoff
from exactev.evidence.frame import Frame
from exactev.evidence.profiles import profiled_functions
from exactev.evidence.value import Value
from exactev.formula import stated
from exactev.formula.algebra import add, mul, scale, sqrt
from exactev.formula.graph import TWO, Node, name
from exactev.formula.rewrite import restate, substitute
from exactev.local.covariance import Inverse, symmetric
from exactev.local.derivatives import gauss_newton_matrix, information_of, is_interior, score_of, smooth_at
from exactev.local.pieces import Point
from exactev.reading import canonical_name

_SHOWN_ROWS = 8


class _Row(Sequence[Any]):
    """Entries by place or by name, each made when it is first asked for."""

    def __init__(self, names: tuple[str, ...], entry: Callable[[int], Any]) -> None:
        self.names, self._entry = names, entry

    def __len__(self) -> int:
        return len(self.names)

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, int | np.integer | slice):
            places = range(len(self))[key]
            return list(map(self._entry, places)) if isinstance(places, range) else self._entry(places)
        if canonical_name(key) not in self.names:
            raise KeyError(f"{key} is not among the parameters: {', '.join(self.names)}")
        return self._entry(self.names.index(canonical_name(key)))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __repr__(self) -> str:
        return f"[{', '.join(value.brief() for value in self)}]"


class Matrix(_Row):
    """A square matrix of Values over the parameters: m["a", "b"], m[0, 1] or m[0][1]. numpy.array(m) gives floats."""

    def __init__(self, names: tuple[str, ...], entries: Sequence[Sequence[Node]], timeout: float) -> None:
        self.names, self.shape = names, (len(names),) * 2
        self._values = [[Value(entry, timeout=timeout) for entry in row] for row in entries]

    def _entry(self, row: int) -> _Row:
        return _Row(self.names, self._values[row].__getitem__)

    def __getitem__(self, key: Any) -> Any:
        return self[key[0]][key[1]] if isinstance(key, tuple) else super().__getitem__(key)

    def tolist(self) -> list[list[Value]]:
        return [list(row) for row in self]

    def __array__(self, dtype: Any = None, copy: Any = None) -> Any:
        return np.array([list(map(float, row)) for row in self], dtype=dtype)

    def __repr__(self) -> str:
        shown = f"[{', '.join(map(repr, self))}]" if len(self) <= _SHOWN_ROWS else f"{len(self)} by {len(self)}"
        return f"Matrix({shown} over {', '.join(self.names)})"


def _point_of_space(point: Any, frame: Frame) -> Point:
    if frame.labels is not None or frame.hidden:
        raise InvalidInput("a table or a profile has no derivatives to take; ask the likelihood in all its parameters")
    values = read_member(point, frame)
    return {x: values[x] for x in frame.names}


def _at(rows: list[list[Node]], point: Point) -> list[list[Node]]:
    return symmetric(len(rows), lambda row, place: substitute(rows[row][place], point))


def _entry_of(rows: list[list[Node]], row: int, place: int) -> Node:
    return rows[row][place]


def score(formula: Node, frame: Frame, point: Any) -> dict[str, Value]:
    values = _point_of_space(point, frame)
    slopes = score_of(smooth_at(formula, values, 1), frame.names)
    return {x: Value(substitute(slope, values), timeout=frame.timeout) for x, slope in zip(values, slopes, strict=True)}


def information(formula: Node, frame: Frame, point: Any) -> Matrix:
    values = _point_of_space(point, frame)
    return Matrix(frame.names, _at(information_of(smooth_at(formula, values, 2), frame.names), values), frame.timeout)


class Estimate(ABC):
    """What follows from the curvature of log f at a maximizer inside the region."""

    frame: Frame

    @abstractmethod
    def sole_maximizer(self) -> tuple[Node, Node, Point]:
        """The stated likelihood, the region, and the one maximizer in all the frame's variables."""

    @contextmanager
    def _deriving(self, prefix: str = "the information at the maximizer is undecided: ") -> Iterator[None]:
        try:
            with answering(self.frame.timeout):
                yield
        except Undecided as undecided:
            raise Undecided(prefix + str(undecided).removeprefix(prefix)) from None

    @cached_property
    def _interior_point(self) -> tuple[Node, Point]:
        formula, region, point = self.sole_maximizer()
        functions, region = profiled_functions(self.frame, region)
        if not is_interior(region, point):
            raise Undefined(
                "the maximizer lies on a boundary or a constraint, or has a whole-number parameter, so the information "
                "gives no standard errors; use a likelihood set"
            )
        return substitute(formula, functions, build=restate) if functions else formula, point

    @cached_property
    def _functions(self) -> Point:
        return profiled_functions(self.frame, self.frame.space)[0]

    @cached_property
    def _free(self) -> list[str]:
        return [x for x in self.frame.variables if x not in self._functions]

    @cached_property
    def _smooth(self) -> Node:
        return smooth_at(*self._interior_point, 2)

    @cached_property
    def _inverse(self) -> Inverse:
        names = self._free
        return Inverse(information_of(self._smooth, names), self._interior_point[1], score_of(self._smooth, names))

    @cached_property
    def _covariance(self) -> Callable[[int, int], Node]:
        """That of functions with the Jacobian J is J C J', which is the inverse of their profile's information."""
        inverse, point = self._inverse, self._interior_point[1]
        if not self._functions:
            return inverse.entry
        try:
            subjects = [smooth_at(stated.exp(self._functions.get(x, name(x))), point, 1) for x in self.frame.names]
        except Undefined:
            raise Undefined("the profiled function has no derivative at the maximizer; use a likelihood set") from None
        slopes = [[substitute(slope, point) for slope in score_of(subject, self._free)] for subject in subjects]
        pairs = list(np.ndindex((len(self._free),) * 2))
        entries = symmetric(
            len(slopes), lambda i, j: add(*[mul(slopes[i][a], inverse.entry(a, b), slopes[j][b]) for a, b in pairs])
        )
        try:
            Inverse(entries, {})
        except Undefined:
            raise Undefined(
                "the profiled functions are stationary or dependent at the maximizer, so they have no standard errors; "
                "use a likelihood set"
            ) from None
        return partial(_entry_of, entries)

    def _matrix(self, entry: Callable[[int, int], Node]) -> Matrix:
        return Matrix(self.frame.names, symmetric(len(self.frame.names), entry), self.frame.timeout)

    @cached_property
    def information(self) -> Matrix:
        """The observed information: minus the Hessian of log f."""
        with self._deriving():
            if self.frame.hidden:
                return self._matrix(Inverse(symmetric(len(self.frame.names), self._covariance), {}).entry)
            entries = _at(information_of(self._smooth, self.frame.names), self._interior_point[1])
            return Matrix(self.frame.names, entries, self.frame.timeout)

    @cached_property
    def covariance(self) -> Matrix:
        """The inverse of the observed information."""
        with self._deriving():
            return self._matrix(self._covariance)

    def _roots(self, names: Sequence[str], variance: Callable[[int], Node]) -> dict[str, Value]:
        return {x: Value(sqrt(variance(place)), timeout=self.frame.timeout) for place, x in enumerate(names)}

    @property
    def standard_errors(self) -> dict[str, Value]:
        """The square roots of the covariance's diagonal."""
        with self._deriving():
            return self._roots(self.frame.names, lambda place: self._covariance(place, place))

    def wald_intervals(self, confidence: Any = "0.95") -> dict[str, tuple[Value, Value]]:
        """Each estimate less and plus a normal quantile times its standard error. They may reach outside the space."""
        with self._deriving():
            quantile, point = sqrt(scale(2, log_cutoff(None, None, confidence, 1))), self._interior_point[1]

            def end(x: str, error: Value, way: int) -> Value:
                return Value(add(point[x], scale(way, mul(quantile, error.node))), timeout=self.frame.timeout)

            return {x: (end(x, error, -1), end(x, error, 1)) for x, error in self.standard_errors.items()}

    def _residual(self) -> Node:
        if self.frame.residual is None:
            raise InvalidInput("this is for least squares; state the fit with models.curve")
        return self.frame.residual

    @cached_property
    def residual_sum_of_squares(self) -> Value:
        """For a least-squares fit."""
        with self._deriving():
            squares = Node("total", (stated.power(self._residual(), TWO),))
            return Value(at_point(self.sole_maximizer()[2]).value(squares), timeout=self.frame.timeout)

    @cached_property
    def _residual_variance(self) -> Node:
        freedom = self._residual().rows - len(self._residual().names)
        if freedom < 1:
            raise Undefined("the curve has no fewer parameters than observations, so the residuals give no variance")
        return scale(fmpq(1, freedom), self.residual_sum_of_squares.node)

    @property
    def residual_standard_deviation(self) -> Value:
        """For a least-squares fit: s, where s^2 = RSS / (observations - parameters of the curve)."""
        with self._deriving():
            return Value(sqrt(self._residual_variance), timeout=self.frame.timeout)

    @cached_property
    def gauss_newton_errors(self) -> dict[str, Value]:
        """For a least-squares fit: from s^2 (J'J)^-1, with J the residuals' Jacobian, as NIST and curve_fit give."""
        with self._deriving():
            residual, point = self._residual(), self._interior_point[1]
            names = [x for x in self.frame.variables if x in residual.names]
            inverse = Inverse(gauss_newton_matrix(residual, names, point), point)
            return self._roots(names, lambda place: mul(self._residual_variance, inverse.entry(place, place)))
