"""Verdicts on equations and inequalities between values. Overlapping enclosures prove no equality."""

import enum
import operator
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import reduce
from typing import Any

from exactev.common.arguments import as_value, check_count
from exactev.errors import Undecided
from exactev.evidence import Value

DIGITS = 30


class Verdict(enum.Enum):
    """From worst to best."""

    REFUTED = "refuted"
    UNDECIDED = "undecided"
    CONSISTENT = "consistent"
    PROVED = "proved"


@dataclass(frozen=True, eq=False)
class Check:
    """The verdict on one statement. As a bool it is True if proved, False if refuted, and else raises `Undecided`."""

    law: str
    statement: str
    verdict: Verdict
    left: Value | None = None
    right: Value | None = None
    digits: int | None = None
    reason: str | None = None

    def __bool__(self) -> bool:
        if self.verdict not in (Verdict.PROVED, Verdict.REFUTED):
            raise Undecided(f"neither proved nor refuted: {self}")
        return self.verdict is Verdict.PROVED

    def __repr__(self) -> str:
        detail = {
            Verdict.PROVED: "",
            Verdict.CONSISTENT: f" to {self.digits} digits",
            Verdict.UNDECIDED: f" ({self.reason})",
        }.get(self.verdict)
        if detail is None:
            detail = f" ({self.left} against {self.right})"
        return f"{self.verdict.value}{detail}: {self.law} {self.statement}".rstrip()


@dataclass(frozen=True, eq=False)
class Report:
    """Several checks. Its verdict, and its truth as a bool, are those of the worst."""

    checks: tuple[Check, ...]

    @property
    def verdict(self) -> Verdict:
        return self._worst().verdict

    def _worst(self) -> Check:
        return min(self.checks, key=lambda check: list(Verdict).index(check.verdict))

    def __iter__(self) -> Iterator[Check]:
        return iter(self.checks)

    def __len__(self) -> int:
        return len(self.checks)

    def __bool__(self) -> bool:
        return bool(self._worst())

    def __repr__(self) -> str:
        return "\n".join(map(repr, self.checks))


class Judge:
    """Compares values. A tie that cannot be proved is taken to hold, and remembered as a doubt."""

    def __init__(self, digits: int) -> None:
        check_count("digits", digits, 1)
        self.digits = digits
        self.in_doubt = False

    def holds(self, left: Value, relation: Callable[[Any, Any], bool], right: Value) -> bool:
        """`relation` is `operator.eq` or `operator.le`, so equal values satisfy it."""
        try:
            return relation(left, right)
        except Undecided:
            # One digit more, because two overlapping enclosures span the sum of their widths.
            (low, high), (other_low, other_high) = left.bounds(self.digits + 1), right.bounds(self.digits + 1)
        if high < other_low or other_high < low:
            return bool(relation(low, other_low))
        self.in_doubt = True
        return True

    def largest(self, values: Iterable[Value]) -> Value:
        return reduce(lambda best, value: best if self.holds(value, operator.le, best) else value, values)


Sides = Callable[[Judge], tuple[Value, Value]]


def judged(law: str, statement: str, sides: Sides, digits: int, relation: Any = operator.eq) -> Check:
    """Work out both sides and compare them. A doubt on the way rules out both proof and refutation."""
    judge = Judge(digits)
    try:
        left, right = sides(judge)
        holds = judge.holds(left, relation, right)
    except Undecided as error:
        return Check(law, statement, Verdict.UNDECIDED, reason=str(error))
    if not judge.in_doubt:
        return Check(law, statement, Verdict.PROVED if holds else Verdict.REFUTED, left, right)
    if holds:
        return Check(law, statement, Verdict.CONSISTENT, left, right, digits)
    return Check(law, statement, Verdict.UNDECIDED, left, right, reason="the sides differ, but rest on an unproved tie")


def check_equal(left: Any, right: Any, *, digits: int = DIGITS) -> Check:
    """The verdict on `left = right`, for Values or numbers."""
    return judged("left = right", "", lambda _: (as_value(left), as_value(right)), digits)


def check_at_most(left: Any, right: Any, *, digits: int = DIGITS) -> Check:
    """The verdict on `left <= right`, for Values or numbers."""
    return judged("left <= right", "", lambda _: (as_value(left), as_value(right)), digits, operator.le)
