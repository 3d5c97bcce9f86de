"""Verdicts on equations and inequalities between values. Overlapping enclosures prove no equality."""

import enum
import operator
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import reduce
from typing import Any

from exactev.common.arguments import as_value, check_count
from exactev.errors import InvalidInput, Undecided
from exactev.evidence import Value
from exactev.symbolic import Claim, SymbolicValue
from exactev.writing.text import to_text

DIGITS = 30
_SHOWN_CHARACTERS = 100
Number = Value | SymbolicValue


class Verdict(enum.Enum):
    """From worst to best."""

    REFUTED = "refuted"
    UNDECIDED = "undecided"
    CONSISTENT = "consistent"
    PROVED = "proved"


@dataclass(frozen=True, eq=False)
class Check:
    """The verdict on one statement. As a bool it is True if proved, False if refuted, and else raises `Undecided`.

    If a statement in symbols is refuted, `counterexample` holds the constants, and `left` and `right` the sides there.
    """

    law: str
    statement: str
    verdict: Verdict
    left: Number | None = None
    right: Number | None = None
    digits: int | None = None
    reason: str | None = None
    counterexample: dict[str, Value] | None = None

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
        if detail is None and self.left is None:
            detail = ""
        elif detail is None:
            at = ", ".join(f"{x} = {value.brief()}" for x, value in (self.counterexample or {}).items())
            detail = f" ({at and f'at {at}: '}{self.left} against {self.right})"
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

    def largest(self, values: Iterable[Any]) -> Any:
        return reduce(self._larger, values)

    def _larger(self, best: Any, value: Any) -> Any:
        if isinstance(best, SymbolicValue):
            return best.max(value)
        return best if self.holds(value, operator.le, best) else value

    def at_most_one(self, value: Any) -> Any:
        if isinstance(value, SymbolicValue):
            return value.min(1)
        return value if self.holds(value, operator.le, Value(1)) else Value(1)


Sides = Callable[[Judge], tuple[Any, Any]]


def judged(law: str, statement: str, sides: Sides, digits: int, relation: Any = operator.eq) -> Check:
    """Work out both sides and compare them. A doubt on the way rules out both proof and refutation."""
    judge = Judge(digits)
    try:
        left, right = sides(judge)
        if isinstance(left, SymbolicValue) or isinstance(right, SymbolicValue):
            mirror = operator.ge if relation is operator.le else relation
            claim = relation(left, right) if isinstance(left, SymbolicValue) else mirror(right, left)
            return _verdict(law, statement, claim, left, right)
        holds = judge.holds(left, relation, right)
    except Undecided as error:
        return Check(law, statement, Verdict.UNDECIDED, reason=str(error))
    if not judge.in_doubt:
        return Check(law, statement, Verdict.PROVED if holds else Verdict.REFUTED, left, right)
    if holds:
        return Check(law, statement, Verdict.CONSISTENT, left, right, digits)
    return Check(law, statement, Verdict.UNDECIDED, left, right, reason="the sides differ, but rest on an unproved tie")


def _verdict(law: str, statement: str, claim: Claim, left: Any, right: Any) -> Check:
    try:
        point = claim.counterexample
    except Undecided as error:
        return Check(law, statement, Verdict.UNDECIDED, left, right, reason=str(error))
    if point is None:
        return Check(law, statement, Verdict.PROVED, left, right)
    there = [side.subs({x: point[x] for x in side.constants}) for side in (claim.left, claim.right)]
    there = there if claim.left is left else there[::-1]
    return Check(law, statement, Verdict.REFUTED, there[0], there[1], counterexample=point)


def prove(claim: Any, *, assuming: Any = None) -> Check | Report:
    """The verdict on a comparison of answers in symbols, such as `w.subs(k="k+1") >= w`, for all their constants.

    `assuming` is a further condition on the constants. A function without arguments may stand for the claim, so that
    an undecided part of it gives a verdict too.
    """
    if callable(claim):
        try:
            claim = claim()
        except Undecided as error:
            return Check("the claim", "", Verdict.UNDECIDED, reason=str(error))
    if isinstance(claim, Claim):
        claim = claim if assuming is None else claim.assuming(assuming)
        # Python may have turned the comparison round, so its sides are not called left and right.
        law = f"{claim.left.brief()} {claim.relation} {claim.right.brief()}"
        law = law if len(law) <= _SHOWN_CHARACTERS and ";" not in law else "the comparison"
        return _verdict(law, f"for {to_text(claim.domain)}", claim, claim.left, claim.right)
    if assuming is not None or not isinstance(claim, bool | Check | Report):
        raise InvalidInput('prove takes a comparison of answers in symbols, such as f.likeliness("p > c") <= 1')
    if isinstance(claim, bool):
        return Check("the claim", "", Verdict.PROVED if claim else Verdict.REFUTED)
    return claim


def _operands(left: Any, right: Any) -> tuple[Any, Any]:
    """Beside an answer in symbols, text may be a formula in its constants."""
    if isinstance(left, SymbolicValue) or isinstance(right, SymbolicValue):
        return left, right
    return as_value(left), as_value(right)


def check_equal(left: Any, right: Any, *, digits: int = DIGITS) -> Check:
    """The verdict on `left = right`, for Values, numbers or answers in symbols."""
    return judged("left = right", "", lambda _: _operands(left, right), digits)


def check_at_most(left: Any, right: Any, *, digits: int = DIGITS) -> Check:
    """The verdict on `left <= right`, for Values, numbers or answers in symbols."""
    return judged("left <= right", "", lambda _: _operands(left, right), digits, operator.le)
