"""The same questions through sympy objects, text, models and the command line."""

import json
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from subprocess import CalledProcessError
from typing import Any

from numpy.random import Generator
from sympy import Add, Rational, Symbol, binomial, exp, log, pi

from benchmarks import families
from benchmarks.checks import enclosure
from benchmarks.problems import DIGITS
from benchmarks.timing import Answer, GaveUp, Work, run_program
from exactev import Likelihood, models

EXECUTABLE = str(Path(sys.executable).with_name("exactev"))
UNDECIDED_EXIT = 3
ROUTES = ["sympy", "text", "model", "command line"]
SETS = {"[0, 1]": families.UNIT, "reals": families.REALS}
LEVEL = 8


@dataclass(frozen=True)
class Subject:
    """A likelihood with its normalising constant, so that it equals the model."""

    log_likelihood: Any
    space: dict[str, str]
    hypothesis: Any
    model: Callable[[], Likelihood]

    @property
    def profiled(self) -> str | None:
        return list(self.space)[-1] if len(self.space) > 1 else None


def _binomial_log(successes: int, trials: int, name: str) -> Any:
    chance = Symbol(name, real=True)
    return log(binomial(trials, successes)) + successes * log(chance) + (trials - successes) * log(1 - chance)


def one_binomial(rng: Generator) -> Subject:
    k, _ = families.cell_counts(rng, 17, [0.5, 0.5])
    hypothesis = families.p > Rational(1, 5)
    return Subject(_binomial_log(k, 17, "p"), {"p": "[0, 1]"}, hypothesis, partial(models.binomial, k, 17))


def two_binomials(rng: Generator) -> Subject:
    k1, k2 = (families.cell_counts(rng, 50, [chance, 1 - chance])[0] for chance in (0.6, 0.3))
    formula = _binomial_log(k1, 50, "p1") + _binomial_log(k2, 50, "p2")
    hypothesis = Symbol("p1", real=True) > Symbol("p2", real=True)
    space = dict.fromkeys(("p1", "p2"), "[0, 1]")
    return Subject(formula, space, hypothesis, partial(models.two_binomials, k1, 50, k2, 50))


def cauchy(rng: Generator) -> Subject:
    data, loc = families.cauchy_sample(rng, 500), Symbol("loc", real=True)
    formula = Add(*(-log(1 + (loc - x) ** 2) for x in data)) - len(data) * log(pi)
    return Subject(formula, {"loc": "reals"}, loc > 2, partial(models.cauchy, list(map(float, data)), scale=1))


def logistic(rng: Generator) -> Subject:
    outcomes, design = families.logistic_sample(rng, 200, 2)
    intercept, slope = Symbol("intercept", real=True), Symbol("x", real=True)
    scores = [intercept + value * slope for value in families.hundredths(design[:, 1])]
    formula = Add(*(-log(1 + exp(-score if y else score)) for y, score in zip(outcomes, scores, strict=True)))
    model = partial(models.logistic, outcomes, {"x": design[:, 1]})
    return Subject(formula, dict.fromkeys(("intercept", "x"), "reals"), slope > 0, model)


SUBJECTS = {"binomial_17": one_binomial, "cauchy_500": cauchy, "binomials_50": two_binomials, "logistic_200": logistic}


def set_ends(found: Any) -> list[Any]:
    return [end for piece in found.pieces for end in (piece.lower, piece.upper)]


# Each takes the likelihood, the hypothesis and the parameter to profile, and gives the Values to enclose.
FEATURES: dict[str, Callable[[Any, Any, str | None], list[Any]]] = {
    "at": lambda f, hypothesis, of: [f.at(dict.fromkeys(f.names, 0.5))],
    "supremum": lambda f, hypothesis, of: [f.supremum().value.log()],
    "weight": lambda f, hypothesis, of: [f.weight(hypothesis)],
    "likeliness, necessity": lambda f, hypothesis, of: [f.likeliness(hypothesis), f.necessity(hypothesis)],
    "likelihood_set": lambda f, hypothesis, of: set_ends(f.likelihood_set(LEVEL, of=of)),
    "profile": lambda f, hypothesis, of: [f.profile(of).at({of: 0.5})],
}


def works(subject: Subject, feature: str) -> dict[str, Work]:
    """The work of each route that offers the feature."""
    if feature == "profile" and subject.profiled is None:
        return {}
    text, claim = str(subject.log_likelihood), str(subject.hypothesis)
    space = {Symbol(name, real=True): SETS[values] for name, values in subject.space.items()}

    def ask(build: Callable[[], Likelihood], hypothesis: Any) -> Answer:
        return [value.bounds(DIGITS) for value in FEATURES[feature](build(), hypothesis, subject.profiled)]

    found: dict[str, Work] = {
        "sympy": partial(ask, partial(Likelihood.from_log, subject.log_likelihood, space), subject.hypothesis),
        "text": partial(ask, partial(Likelihood.from_log, text, subject.space), claim),
        "model": partial(ask, subject.model, claim),
    }
    commands = {
        "supremum": ["maximum"],
        "weight": ["weigh", "--for", claim],
        "likelihood_set": [
            "interval",
            "--level",
            str(LEVEL),
            *(["--of", subject.profiled] if subject.profiled else []),
        ],
    }
    if feature in commands:
        ranges = ", ".join(f"{name} in {values}" for name, values in subject.space.items())
        found["command line"] = partial(_run_command, [*commands[feature], "-", "--log", "--space", ranges], text)
    return found


def _run_command(arguments: list[str], formula: str) -> Answer:
    try:
        output = json.loads(run_program([EXECUTABLE, *arguments, "--digits", str(DIGITS), "--format", "json"], formula))
    except CalledProcessError as error:
        if error.returncode == UNDECIDED_EXIT:
            raise GaveUp(json.loads(error.stdout)["reason"]) from error
        raise
    if "pieces" in output:
        values = [piece[end] for piece in output["pieces"] for end in ("lower", "upper")]
    else:
        values = [output.get("weight") or output["log_supremum"]]
    return [enclosure(value["lower"], value["upper"]) for value in values]
