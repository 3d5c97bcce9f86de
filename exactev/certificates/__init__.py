"""Builds certificates. Nothing here is trusted: each is run through the checker before it is returned."""

import json
from typing import Any

from exactev.certificates.answers import Certificate, of_likelihood_set, of_local_maximum, of_supremum, of_weight

__all__ = ["Certificate", "as_json", "for_display", "of_likelihood_set", "of_local_maximum", "of_supremum", "of_weight"]
_LEAST_DIGITS = 20


def for_display(answer: Any, digits: int) -> Certificate:
    """The certificate of an answer that is shown to so many digits."""
    return answer.certificate(max(digits, _LEAST_DIGITS))  # type: ignore[no-any-return]


def as_json(certificate: Certificate) -> str:
    """With each key of the problem, and each step of the proof, on a line of its own."""

    def written(value: Any, indent: str) -> str:
        inner = indent + "  "
        if isinstance(value, dict):
            lines = [f"{inner}{json.dumps(key)}: {written(each, inner)}" for key, each in value.items()]
            return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
        if isinstance(value, list) and value and isinstance(value[0], list | dict):
            return "[\n" + ",\n".join(inner + written(each, inner) for each in value) + f"\n{indent}]"
        return json.dumps(value)

    return written(certificate, "") + "\n"
