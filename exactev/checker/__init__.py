"""Verifies certificates. It needs only the standard library and python-flint, and it searches for nothing.

Read it in this order: terms, intervals, functions, region and identities (the arithmetic); syntax and conventions (what
a problem means); goals, reductions, curvature, bounds and witnesses (the inferences); steps, document, claims, words.
"""

from typing import Any

from flint import ctx

from . import document
from .claims import CLAIMS
from .errors import Empty, Malformed, Unproved
from .words import in_words

__all__ = ["Malformed", "Unproved", "read_file", "verify"]


def verify(certificate: Any) -> str:
    """What the certificate proves, in words. Raises `Malformed` or `Unproved` otherwise."""
    problem, claim, proof = document.read(certificate)
    try:
        with ctx.workprec(proof["precision"]):
            CLAIMS[claim["kind"]](problem, claim, proof)
    except Empty:
        raise Unproved("a curve or a formula of the proof has no point with a value") from None
    except RecursionError:
        raise Unproved("the terms of the proof are nested too deeply") from None
    return in_words(certificate)


def read_file(path: Any) -> Any:
    try:
        with open(path, "rb") as file:
            return document.load(file.read(document.MAX_BYTES + 1))
    except OSError as error:
        raise Malformed(f"the file cannot be read: {error.strerror}") from None
