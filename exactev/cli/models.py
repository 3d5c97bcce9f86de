"""List the ready models, or describe one."""

from __future__ import annotations

import shlex
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING, Any

from exactev.cli.arguments import DEFAULT_TIMEOUT, shield_minus_signs
from exactev.cli.likelihood_options import add_likelihood_options, read_likelihood

if TYPE_CHECKING:
    from exactev.reports.report import Report

EXAMPLE = "exactev models weibull"

_ONE, _TWO = "--values x=1.2,3.4,2.2,5.1", "--values x=1.2,3.4,2.2,5.1 y=2.5,3.1,4.8,6"
_TIMES = "--values x=3,5,7,18,43 censored=0,0,1,0,0"
_REGRESSION = "--values y={} dose=1,2,3,4"
# A model's parameters, kind and hypotheses are read off its example, so that they cannot go out of date.
MODEL_EXAMPLES = {
    "binomial": "--values k=9 n=17",
    "two_binomials": "--values k1=28 n1=29 k2=6 n2=10",
    "geometric": "--values x=1,4,2",
    "negative_binomial": "--values x=0,1,2,5 counts=9,4,2,1",
    "poisson": "--values x=12 exposure=3.5",
    "two_rates": "--values k1=41 t1=280 k2=15 t2=190",
    "capture_recapture": "--values marked=10 caught=8 recaptured=3",
    "multinomial": "--values counts=12,30,18",
    "contingency": '--values "table=2,7;8,2"',
    "conditional_odds_ratio": '--values "table=2,7;8,2"',
    "normal": "--values n=10 mean=0.75 sd=1.8",
    "paired": _TWO,
    "two_normals": _TWO,
    "one_way": "--values x=4,5,7,9,6,8 group=a,a,b,b,c,c",
    "two_way": "--values x=4,5,7,9,6,8,3,2 row=a,a,a,a,b,b,b,b column=1,1,2,2,1,1,2,2",
    "repeated_measures": "--values before=4,5,7 after=6,6,9",
    "normal_mixture": f"{_ONE} --fix sigma=1",
    "correlation": _TWO,
    "standard_correlation": "--values n=5 u=4 v=0",
    **dict.fromkeys(("uniform", "laplace", "cauchy", "gamma"), _ONE),
    "beta": "--values x=0.1,0.25,0.6",
    **dict.fromkeys(("exponential", "weibull", "lognormal", "pareto"), _TIMES),
    "linear": _REGRESSION.format("2.5,3.1,4.8,6"),
    "logistic": _REGRESSION.format("1,4,9,13 trials=20"),
    "poisson_regression": _REGRESSION.format("2,3,6,7"),
    "curve": '"a*exp(b*x)" --space "a in [0,5], b in [0,2]" --values y=2.1,3.9,8.2,15.8 x=1,2,3,4',
    "iid": '"a*x^(a-1)" --space "a in (0,oo)" --values data=0.1,0.5,0.7',
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="MODEL", help="the model to describe (default: list them all)")


def run(options: Namespace) -> Report:
    from exactev.models import MODELS
    from exactev.reports.report import Report

    if options.name is None:
        entries = list(map(_description, MODELS))
        return Report(
            {"models": entries}, [(each["name"], [f"{each['summary']} ({each['kind']})"]) for each in entries]
        )
    entry = _description(options.name)
    shown = {key: ", ".join(value) if isinstance(value, list) else value for key, value in entry.items() if value}
    return Report(entry, [(key.capitalize(), [value]) for key, value in shown.items()])


def _description(name: str) -> dict[str, Any]:
    from exactev.models.binding import arguments_of, find_model

    constructor = find_model(name)
    example = f"--model {constructor.__name__} {MODEL_EXAMPLES[constructor.__name__]}"
    parser = ArgumentParser()
    add_likelihood_options(parser)
    model: Any = read_likelihood(
        parser.parse_args(shield_minus_signs(shlex.split(example)), Namespace(timeout=DEFAULT_TIMEOUT))
    )
    return {
        "name": constructor.__name__,
        "summary": constructor.__doc__,
        "kind": model.kind,
        "arguments": [each.name for each in arguments_of(constructor)],
        "example": f"exactev maximum {example}",
        "parameters": list(model.names),
        "hypotheses": list(model.hypotheses),
    }
