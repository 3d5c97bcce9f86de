"""Checking a claimed likelihood set or profile interval."""

import math
from typing import Any

from exactev.errors import InvalidInput
from exactev.evidence import Hypothesis, Likelihood, LikelihoodSet, Value
from exactev.formula import stated
from exactev.testing.closeness import (
    DEFAULT_RTOL,
    Tolerance,
    agreeing_digits,
    digits_text,
    is_infinite,
    is_rounding,
    is_zero,
    read_claim,
    shown,
)
from exactev.testing.fits import claimed_pieces
from exactev.testing.verdicts import Diagnosis, Verdict, judging, miss

Piece = tuple[Value, Value]


@judging
def check_likelihood_set(
    f: Likelihood,
    claimed: Any,
    k: Any = None,
    *,
    support: Any = None,
    confidence: Any = None,
    of: Any = None,
    given: Any = None,
    rtol: Any = DEFAULT_RTOL,
    atol: Any = None,
) -> Verdict:
    """Check the set where L >= 1/k. `claimed` is [(lower, upper), ...], one such pair, or a Minuit after `minos`."""
    tolerance = Tolerance(rtol, atol)
    if of is None and len(f.names) > 1:
        raise InvalidInput(f"an interval is for one quantity; choose it, as in of={f.names[0]!r}")
    likely = f.likelihood_set(k, support=support, confidence=confidence, of=of, given=given)
    truth = [(piece.lower, piece.upper) for piece in likely.pieces]
    ends = [(read_claim(lower), read_claim(upper)) for lower, upper in claimed_pieces(claimed, likely.variable)]
    claim = sorted((lower, upper) for lower, upper in ends if lower is not None and upper is not None)
    fact = f"the set of {likely.variable} is {_text(truth)}; the claim {_text(ends)}"
    if len(claim) < len(ends) or any(lower > upper for lower, upper in claim):
        return Verdict(Diagnosis.WRONG, f"{fact} has a piece that is no interval", 0.0)
    if len(claim) > len(truth):
        return Verdict(Diagnosis.EXTRA_PIECE, f"{fact} has {len(claim)} pieces, not {len(truth)}")
    if len(claim) < len(truth):
        return Verdict(Diagnosis.MISSING_PIECE, f"{fact} {_omission(claim, truth)}")

    pairs = [(mine[side], true[side], true, side) for mine, true in zip(claim, truth, strict=True) for side in (0, 1)]
    digits = min((agreeing_digits(end, true_end) for end, true_end, _, _ in pairs), default=math.inf)
    misses = [(end, side) for end, true_end, piece, side in pairs if not _is_near(end, true_end, piece, tolerance)]
    fact = f"{fact} has {digits_text(digits)} ({tolerance})"
    if not misses:
        return Verdict(Diagnosis.CORRECT, fact, digits)
    for end, side in misses:
        if _is_beyond_space(f, likely, end, side):
            return Verdict(Diagnosis.OUTSIDE_SPACE, f"{fact}, and {likely.variable} cannot be {shown(end)}", digits)
    if len(truth) > 1 and _untouched(claim, truth):
        return Verdict(Diagnosis.MISSING_PIECE, f"{fact}, and {_omission(claim, truth)}", digits)
    if all(_allows(tolerance, end, true_end) for end, true_end, _, _ in pairs):
        fact += f", but an end is off by more than {shown(tolerance.slack)} of its piece's width"
    return Verdict(miss(digits), fact, digits)


def _allows(tolerance: Tolerance, end: Value, true_end: Value) -> bool:
    """An end is a root, and a root at 0 is often not proved to be 0. The piece's width limits its error as well."""
    return tolerance.allows(end, true_end, as_zero=is_zero(true_end) is None)


def _is_near(end: Value, true_end: Value, piece: Piece, tolerance: Tolerance) -> bool:
    if not _allows(tolerance, end, true_end):
        return False
    if any(map(is_infinite, piece)) or piece[0] == piece[1] or is_rounding(end, true_end):
        return True
    return Tolerance(0, tolerance.slack * (piece[1] - piece[0])).allows(end, true_end)


def _is_beyond_space(f: Likelihood, likely: LikelihoodSet, end: Value, side: int) -> bool:
    if is_infinite(end) or likely.subject is None:
        return False
    beyond = stated.at_most(end.node, likely.subject) if side else stated.at_most(likely.subject, end.node)
    return f.is_empty(Hypothesis(beyond, f.frame))


def _untouched(claim: list[Piece], truth: list[Piece]) -> list[Piece]:
    return [(lower, upper) for lower, upper in truth if not any(low <= upper and lower <= high for low, high in claim)]


def _omission(claim: list[Piece], truth: list[Piece]) -> str:
    if missed := _untouched(claim, truth):
        return f"leaves out {_text(missed)}"
    return f"bridges a gap between the {len(truth)} pieces"


def _text(pieces: list[Any]) -> str:
    return " and ".join(f"[{shown(lower)}, {shown(upper)}]" for lower, upper in pieces) or "{}"
