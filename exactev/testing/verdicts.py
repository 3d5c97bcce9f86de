"""What a check concludes, and the errors that carry a failure."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import wraps
from typing import ParamSpec

from exactev.errors import Undecided, Undefined
from exactev.evidence import Value

_Arguments = ParamSpec("_Arguments")


class Diagnosis(StrEnum):
    CORRECT = "correct"
    IMPRECISE = "imprecise"
    WRONG = "wrong"
    NOT_MAXIMUM = "not the maximum"
    LOCAL_MAXIMUM = "local maximum only"
    OUTSIDE_SPACE = "outside the space"
    MISSING_PIECE = "missing piece"
    EXTRA_PIECE = "extra piece"
    NO_MLE = "no MLE exists"
    UNDEFINED = "undefined"
    UNDECIDED = "undecided"


@dataclass(frozen=True)
class Verdict:
    """True only if the claim is proved correct.

    `digits` counts the correct digits of the claim's worst number, and `loss` is the log-likelihood that a claimed MLE
    loses, at the least. `better` is a point with a higher likelihood. Each is None where it has no meaning.
    """

    kind: Diagnosis
    message: str
    digits: float | None = None
    loss: float | None = None
    better: Mapping[str, Value] | None = field(default=None, compare=False, repr=False)
    parts: Mapping[str, "Verdict"] = field(default_factory=dict, compare=False, repr=False)  # of a claim with several

    def __bool__(self) -> bool:
        return self.kind is Diagnosis.CORRECT

    def __str__(self) -> str:
        return f"{self.kind}: {self.message}"

    def require(self) -> None:
        """Raise `ClaimFailed` unless the claim is correct."""
        __tracebackhide__ = True
        if not self:
            raise (ClaimUndecided if self.kind is Diagnosis.UNDECIDED else ClaimFailed)(self)


class ClaimFailed(AssertionError):
    """A claim was not proved correct. `verdict` says why."""

    def __init__(self, verdict: Verdict) -> None:
        AssertionError.__init__(self, verdict)
        self.verdict, self.kind = verdict, verdict.kind


class ClaimUndecided(ClaimFailed, Undecided):
    """The claim was neither proved nor refuted, which fails too."""

    bounds = None


def severity(verdict: Verdict) -> tuple[bool, bool]:
    """A sort key, worst first: refuted, undecided, correct."""
    return bool(verdict), verdict.kind is Diagnosis.UNDECIDED


def miss(digits: float) -> Diagnosis:
    """The kind of a number that is out of tolerance for no deeper reason."""
    return Diagnosis.IMPRECISE if digits > 0 else Diagnosis.WRONG


def judging(check: Callable[_Arguments, Verdict]) -> Callable[_Arguments, Verdict]:
    """Make a failing verdict of a question that has no answer."""

    @wraps(check)
    def judged(*arguments: _Arguments.args, **options: _Arguments.kwargs) -> Verdict:
        try:
            return check(*arguments, **options)
        except Undecided as reason:
            return Verdict(Diagnosis.UNDECIDED, f"the claim is neither proved nor refuted: {reason}")
        except Undefined as reason:
            return Verdict(Diagnosis.UNDEFINED, f"the question has no answer: {reason}")

    return judged


def asserting(check: Callable[_Arguments, Verdict]) -> Callable[_Arguments, None]:
    """The `assert_` twin of a `check_` function."""

    @wraps(check)
    def asserted(*arguments: _Arguments.args, **options: _Arguments.kwargs) -> None:
        __tracebackhide__ = True
        check(*arguments, **options).require()

    asserted.__name__ = asserted.__qualname__ = check.__name__.replace("check_", "assert_")
    asserted.__module__ = "exactev.testing"
    asserted.__doc__ = f"{check.__doc__}\n\nRaises `ClaimFailed`, an AssertionError, unless the claim is correct."
    return asserted
