"""Verifies certificates. It needs only the standard library and python-flint, and it searches for nothing.

Read it in this order: terms, intervals, functions, region and identities (the arithmetic); syntax and conventions (what
a problem means); goals, reductions, curvature, bounds and witnesses (the inferences); steps, document, claims, words.
"""

import sys
from typing import Any

from flint import ctx

from . import document
from .claims import CLAIMS
from .errors import Empty, Malformed, Unproved
from .words import in_words

__all__ = ["Malformed", "Unproved", "main", "verify"]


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


def main(path: str) -> int:
    """Verify a file. The exit code is 0 if it proves its claim, 1 if it does not, and 2 if it is no certificate."""
    try:
        with open(path, "rb") as file:
            print(verify(document.load(file.read(document.MAX_BYTES + 1))))
    except (OSError, Malformed) as error:
        print(f"{path}: {getattr(error, 'strerror', error)}", file=sys.stderr)
        return 2
    except Unproved as failure:
        print(f"{path}: not verified: {failure}", file=sys.stderr)
        return 1
    return 0
