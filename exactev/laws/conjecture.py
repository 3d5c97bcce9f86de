"""A user's conjecture: what its arguments stand for, and what it says of one case."""

import enum
import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from sympy.logic.boolalg import BooleanAtom

from exactev.errors import InvalidInput, Undecided, Undefined
from exactev.evidence import Likelihood
from exactev.laws.verdicts import Check, Report
from exactev.testing import ClaimFailed, Diagnosis


class Outcome(enum.Enum):
    HELD = "held"
    FAILED = "failed"
    SKIPPED = "outside the assumptions"
    UNDECIDED = "undecided"


class Kind(enum.Enum):
    HYPOTHESIS = "hypothesis"
    PARTITION = "partition"
    PRIOR = "prior"


@dataclass(frozen=True, eq=False)
class Counterexample:
    """The likelihood, and the other arguments by name, on which a conjecture fails."""

    likelihood: Likelihood
    arguments: Mapping[str, Any]

    def __repr__(self) -> str:
        lines = (f"{name} = {_shown(argument)}" for name, argument in self.arguments.items())
        return "\n".join([f"f = {self.likelihood!r}", *lines])


def _shown(argument: Any) -> str:
    if isinstance(argument, dict):
        return "{" + ", ".join(f"{label!r}: {mass}" for label, mass in argument.items()) + "}"
    return "[" + ", ".join(map(str, argument)) + "]" if isinstance(argument, tuple) else str(argument)


def assume(condition: Any) -> None:
    """Inside a conjecture, skip the case unless `condition` holds."""
    if not condition:
        raise Undefined("an assumption of the conjecture does not hold")


def kinds_of(function: Callable[..., Any]) -> dict[str, Kind]:
    """The arguments after the likelihood, without those that have defaults. The name of each says what it is."""
    if not callable(function):
        raise InvalidInput(f"expected a function of a likelihood and hypotheses, not {function!r}")
    parameters = list(inspect.signature(function).parameters.values())
    needed = [each for each in parameters[1:] if each.default is each.empty and each.kind is not each.VAR_KEYWORD]
    if not parameters or any(each.kind is not each.POSITIONAL_OR_KEYWORD for each in needed):
        raise InvalidInput("the function must take a likelihood and then plain named arguments, as in (f, H, R)")
    return {
        each.name: next((kind for kind in Kind if each.name.startswith(kind.value)), Kind.HYPOTHESIS) for each in needed
    }


def outcome(conjecture: Callable[..., Any], f: Likelihood, arguments: Mapping[str, Any]) -> Outcome:
    try:
        result = conjecture(f, **arguments)
        # Any other result, such as the None of a forgotten `return`, would pass or fail every case alike.
        if not isinstance(result, bool | np.bool_ | BooleanAtom | Check | Report):
            raise InvalidInput(f"the conjecture returned {result!r}: it must return True or False, also after asserts")
        return Outcome.HELD if result else Outcome.FAILED
    except Undecided:  # first, as an undecided `assert_weight` is an AssertionError too
        return Outcome.UNDECIDED
    except Undefined:
        return Outcome.SKIPPED
    except AssertionError as failure:
        is_undefined = isinstance(failure, ClaimFailed) and failure.kind is Diagnosis.UNDEFINED
        return Outcome.SKIPPED if is_undefined else Outcome.FAILED
    except Exception as error:
        error.add_note(f"while testing the conjecture on\n{Counterexample(f, arguments)}")
        raise
