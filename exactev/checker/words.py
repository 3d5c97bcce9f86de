"""What has been verified, in the certificate's own text."""

from collections.abc import Iterator, Mapping
from typing import Any

SHOWN_ROWS = 6
_WORDS = {"pi", "oo", "true", "false", "and", "or", "not"}


def name_text(name: str) -> str:
    """In backquotes unless it is plain, so that a parameter `pi` is not taken for the number pi."""
    return name if name.isidentifier() and name.isascii() and name not in _WORDS else f"`{name}`"


def _between(lower: str, upper: str) -> str:
    return f"is {lower}" if lower == upper else f"lies in [{lower}, {upper}]"


def _lines(problem: Mapping[str, Any], claim: Mapping[str, Any], near: Any) -> Iterator[str]:
    is_log, names = "log_likelihood" in problem, ", ".join(map(name_text, problem["parameters"]))
    yield f"{'log ' * is_log}f({names}) = {problem['log_' * is_log + 'likelihood']}"
    for column, values in problem.get("data", {}).items():
        more = f", ... ({len(values):,} rows)" if len(values) > SHOWN_ROWS else ""
        yield f"  with {name_text(column)} = {', '.join(values[:SHOWN_ROWS])}{more}"
    if "labels" in problem:
        yield "  with the labels " + ", ".join(f"{i}: {name_text(each)}" for i, each in enumerate(problem["labels"]))
    yield "  for all real values" if problem["space"] == "true" else f"  where {problem['space']}"
    yield from [f"  given {problem['given']}"] if "given" in problem else []
    kind, value = claim["kind"], _between(claim["log_lower"], claim["log_upper"])
    on = f" on {problem['hypothesis']}" if "hypothesis" in problem else ""
    if kind == "supremum":
        yield f"Verified: the logarithm of the supremum of f{on} {value}."
    elif kind == "weight":
        yield f"Verified: for W = (sup f{on}) / (sup f on {problem['against']}), log W {value}."
    elif kind == "local_maximum":
        yield f"Verified: f has a strict local maximum{on}, which need not be its supremum, at a point where"
        for x, ends in claim["box"].items():
            yield f"  {name_text(x)} {_between(*ends)} (in a neighbourhood from {near[x][0]} to {near[x][1]})"
        yield f"  log f {value}."
    else:
        k = f"k = {problem['k']}" if isinstance(problem["k"], str) else "each k from {} to {}".format(*problem["k"])
        yield f"Verified: for {k}, the likelihood set is where log f >= log(sup f / k), which {value}."
    for piece in claim.get("pieces", ()):
        every = "whole number" if piece["integers"] else "number"
        yield f"  On it {problem['of']} takes every {every} from {piece['lower'][1]} to {piece['upper'][0]}."
    if kind == "likelihood_set":
        ranges = " or ".join(f"[{piece['lower'][0]}, {piece['upper'][1]}]" for piece in claim["pieces"])
        yield f"  It takes no value outside {ranges}." if ranges else f"  On it {problem['of']} takes no value."


def in_words(certificate: Mapping[str, Any]) -> str:
    return "\n".join(_lines(certificate["problem"], certificate["claim"], certificate["proof"].get("neighbourhood")))
