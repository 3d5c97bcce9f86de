"""A user's conjecture: what its arguments stand for, and what it says of one case."""

import dis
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
from exactev.symbolic import Claim
from exactev.testing import ClaimFailed, Diagnosis


class Outcome(enum.Enum):
    HELD = "held"
    FAILED = "failed"
    SKIPPED = "outside the assumptions"
    UNDECIDED = "undecided"


class Kind(enum.Enum):
    LIKELIHOOD = "likelihood"
    HYPOTHESIS = "hypothesis"
    PARTITION = "partition"
    PRIOR = "prior"
    BELIEF = "belief"
    WHOLE = "whole"


_ANNOTATED = {
    "Likelihood": Kind.LIKELIHOOD,
    "BeliefFunction": Kind.BELIEF,
    "Hypothesis": Kind.HYPOTHESIS,
    "int": Kind.WHOLE,
}
_LETTERS = {**dict.fromkeys("fg", Kind.LIKELIHOOD), **dict.fromkeys("ijkmn", Kind.WHOLE)}


@dataclass(frozen=True, eq=False)
class Counterexample:
    """The first argument if it is a likelihood, and the other arguments by name, on which a conjecture fails."""

    likelihood: Likelihood | None
    arguments: Mapping[str, Any]

    def __repr__(self) -> str:
        lines = [f"{name} = {_shown(argument)}" for name, argument in self.arguments.items()]
        return "\n".join(lines if self.likelihood is None else [f"f = {self.likelihood!r}", *lines])

    @staticmethod
    def of(arguments: Mapping[str, Any]) -> "Counterexample":
        (_, first), *others = arguments.items()
        return Counterexample(first, dict(others)) if isinstance(first, Likelihood) else Counterexample(None, arguments)


def _shown(argument: Any) -> str:
    if isinstance(argument, dict):
        return "{" + ", ".join(f"{label!r}: {mass}" for label, mass in argument.items()) + "}"
    return "[" + ", ".join(map(str, argument)) + "]" if isinstance(argument, tuple) else str(argument)


def assume(condition: Any) -> None:
    """Inside a conjecture, skip the case unless `condition` holds."""
    if not condition:
        raise Undefined("an assumption of the conjecture does not hold")


def kinds_of(function: Callable[..., Any]) -> dict[str, Kind]:
    """The arguments, without later ones that have defaults. The annotation or else the name of each says what it is."""
    if not callable(function):
        raise InvalidInput(f"expected a function of a likelihood and hypotheses, not {function!r}")
    parameters = list(inspect.signature(function).parameters.values())
    needed = [each for each in parameters[1:] if each.default is each.empty and each.kind is not each.VAR_KEYWORD]
    if not parameters or any(each.kind is not each.POSITIONAL_OR_KEYWORD for each in needed):
        raise InvalidInput("the function must take a likelihood and then plain named arguments, as in (f, H, R)")
    first = _kind(parameters[0])
    first = first if first in (Kind.BELIEF, Kind.WHOLE) else Kind.LIKELIHOOD
    return {parameters[0].name: first, **{each.name: _kind(each) for each in needed}}


def _kind(parameter: inspect.Parameter) -> Kind:
    annotation = getattr(parameter.annotation, "__name__", parameter.annotation)
    by_word = (kind for kind in Kind if parameter.name.startswith(kind.value))
    by_letter = _LETTERS.get(parameter.name.rstrip("0123456789_"), Kind.HYPOTHESIS)
    return _ANNOTATED.get(str(annotation).rpartition(".")[2]) or next(by_word, by_letter)


def ignores_first(function: Callable[..., Any]) -> bool:
    """Whether a plain function never reads its first argument."""
    if not inspect.isfunction(function) or not function.__code__.co_argcount:
        return False
    first = function.__code__.co_varnames[0]
    mentions = (x.argval if isinstance(x.argval, tuple) else (x.argval,) for x in dis.get_instructions(function))
    return not any(name in (first, "locals", "vars") for names in mentions for name in names if isinstance(name, str))


def outcome(conjecture: Callable[..., Any], arguments: Mapping[str, Any]) -> Outcome:
    (_, first), *others = arguments.items()
    try:
        result = conjecture(first, **dict(others))
        # Any other result, such as the None of a forgotten `return`, would pass or fail every case alike.
        if not isinstance(result, bool | np.bool_ | BooleanAtom | Check | Report | Claim):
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
        error.add_note(f"while testing the conjecture on\n{Counterexample.of(arguments)}")
        raise
