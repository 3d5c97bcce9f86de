"""A certificate for each kind of answer."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from flint import arb, ctx, fmpq

from exactev import checker
from exactev.budget import answering, check_time, precision
from exactev.certificates.peaks import boxes_around
from exactev.certificates.sets import bound_text, piece_bounds, proof_inside
from exactev.certificates.suprema import Frame, LocalMaximum, Side, Supremum, bounded_above, statement
from exactev.certificates.text import Writer, number_text, rounded, unit_below
from exactev.checker import claims, document, functions, terms
from exactev.checker.errors import WATCHERS
from exactev.checker.syntax import TRUE as ALWAYS
from exactev.constants.enclosure import enclose, float_bounds
from exactev.errors import InvalidInput, Unable, Undecided
from exactev.formula import algebra
from exactev.formula.graph import INFINITY, MINUS_INFINITY, TRUE, Node
from exactev.region.spans import Span

Certificate = dict[str, Any]
MAX_DIGITS = 1000
_SET_GUARD = 12  # digits of the supremum beyond those of a set's ends


@contextmanager
def _freeing_terms() -> Iterator[None]:
    """The checker's caches would keep a search's terms, and so would a memo that holds a function of its own term."""
    try:
        yield
    finally:
        for cached in (terms.split, terms.add, terms.mul, functions.outer_derivative):
            cached.cache_clear()
        for term in list(terms.TERMS.values()):
            term.memo.clear()


@contextmanager
def _certifying(frame: Frame, digits: int, *logarithms: Node, guard: int = 0) -> Iterator[None]:
    if type(digits) is not int or not 1 <= digits <= MAX_DIGITS:
        raise InvalidInput(f"digits must be a whole number from 1 to {MAX_DIGITS}, not {digits!r}")
    try:
        with answering(frame.timeout), _freeing_terms():
            sizes = [abs(end) for node in logarithms if node.op != "infinity" for end in float_bounds(node)]
            with precision(10 * (max(digits, 20) + guard) + 120 + 3 * int(min(max([1, *sizes]), 1e300)).bit_length()):
                yield
    except (checker.Malformed, checker.Unproved, Undecided) as failure:
        raise Undecided(f"no certificate: {failure}") from None


def _verified(problem: dict[str, Any], claim: dict[str, Any], proof: dict[str, Any]) -> Certificate:
    parts = {"version": document.VERSION, "problem": problem, "claim": claim, "proof": {"precision": ctx.prec, **proof}}
    certificate = document.load(json.dumps(parts, indent=1).encode())  # as large as a file of it is likely to be
    WATCHERS.append(lambda _: check_time())
    try:
        checker.verify(certificate)
    finally:
        WATCHERS.pop()
    return certificate  # type: ignore[no-any-return]


def _hasty_first(build: Callable[[bool], Certificate]) -> Certificate:
    """Floats seldom forecast a step wrongly, so the checker first sees their steps only in the finished proof."""
    try:
        return build(False)
    except checker.Unproved:
        return build(True)


def _unit(value: arb, digits: int) -> fmpq:
    """Fine enough for that many digits of both a number and its exponential, unless the number is very near 0."""
    return fmpq(10) ** -(digits + 1) * (unit_below(abs(value)) if 10.0 ** -min(digits, 10) < abs(value) < 1 else 1)


def _enclosure(proof: Mapping[str, Any]) -> dict[str, Any]:
    return {key: proof[key] for key in ("log_lower", "log_upper")}


def _ball(logarithm: Node) -> arb:
    return arb(1) if logarithm.op == "infinity" else enclose(logarithm, ctx.prec)


def of_supremum(answer: Supremum, digits: int) -> Certificate:
    with _certifying(answer.frame, digits, answer.logarithm):
        hypothesis = {} if answer.hypothesis == TRUE else {"hypothesis": answer.hypothesis}
        problem = statement(answer.formula, answer.frame, answer.given, **hypothesis)
        read = document.read_problem(problem, "supremum")
        question = claims.question_of(read, read.get("hypothesis", ALWAYS))

        def build(is_careful: bool) -> Certificate:
            proof = Side(question, answer, is_careful).proof(_unit(_ball(answer.logarithm), digits), digits)
            return _verified(problem, {"kind": "supremum", **_enclosure(proof)}, {"supremum": proof})

        return _hasty_first(build)


def of_weight(top: Supremum, bottom: Supremum, digits: int) -> Certificate:
    with _certifying(top.frame, digits, top.logarithm, bottom.logarithm):
        problem = statement(top.formula, top.frame, top.given, hypothesis=top.hypothesis, against=bottom.hypothesis)
        read = document.read_problem(problem, "weight")
        logarithms = top.logarithm, bottom.logarithm
        is_finite = all(logarithm.op != "infinity" for logarithm in logarithms)
        unit = _unit(_ball(top.logarithm) - _ball(bottom.logarithm), digits) if is_finite else fmpq(1)
        needed = {"lower": INFINITY not in logarithms, "upper": MINUS_INFINITY not in logarithms}
        parts = {"numerator": (read["hypothesis"], top), "denominator": (read["against"], bottom)}

        def build(is_careful: bool) -> Certificate:
            proofs = {
                part: Side(claims.question_of(read, condition), side, is_careful).proof(unit, digits, **needed)
                for part, (condition, side) in parts.items()
            }
            sides = [[document.read_bound(end, "") for end in _enclosure(proof).values()] for proof in proofs.values()]
            lower, upper = map(bound_text, claims.log_ratio(*[(side[0], side[1]) for side in sides]))
            return _verified(problem, {"kind": "weight", "log_lower": lower, "log_upper": upper}, proofs)

        return _hasty_first(build)


def _level(log_k: Node, unit: fmpq) -> str | list[str]:
    """k as a formula; or bounds on it, if it has none."""
    try:
        return Writer(()).text(algebra.exp(log_k))
    except Unable:
        near = rounded(enclose(log_k, ctx.prec), unit / 10)
        return [f"exp({number_text(near + side * unit / 10)})" for side in (-1, 1)]


def of_likelihood_set(
    whole: Supremum, log_k: Node, subject: Node | None, parts: list[tuple[Span, bool]], digits: int
) -> Certificate:
    """`parts` are the pieces, each with whether it is of whole numbers."""
    with _certifying(whole.frame, digits, whole.logarithm, guard=_SET_GUARD):
        fine, kind = digits + _SET_GUARD, "joint_set" if subject is None else "likelihood_set"
        unit = fmpq(10) ** -fine
        problem = statement(whole.formula, whole.frame, whole.given, **({} if subject is None else {"of": subject}))
        problem["k"] = _level(log_k, unit)
        read = document.read_problem(problem, kind)
        side = Side(claims.question_of(read), whole)
        level = rounded(_ball(whole.logarithm) - _ball(log_k), unit)
        claim: dict[str, Any] = {"kind": kind, "log_lower": number_text(level - 3 * unit)}
        claim["log_upper"] = number_text(level + 3 * unit)
        proof: dict[str, Any] = {"supremum": side.proof(unit, fine)}
        if subject is not None:
            below, above = level - 4 * unit, level + 4 * unit
            claim["pieces"] = [piece_bounds(span, integers, digits) for span, integers in parts]
            pieces = document.shaped(document.PIECES, claim["pieces"], "claim.pieces")
            plan = side.plan(fine)
            proof |= {"log_outside": number_text(below), "log_inside": number_text(above)}
            gaps = [claims.question_of(read, gap) for gap in claims.gaps(read["of"], pieces)]
            proof["outside"] = [bounded_above(gap, below, plan) for gap in gaps]
            proof["inside"] = [proof_inside(read, piece, above, plan) for piece in pieces]
        return _verified(problem, claim, proof)


def of_local_maximum(answer: LocalMaximum, digits: int) -> Certificate:
    formula, frame, hypothesis, logarithm = answer.formula, answer.frame, answer.hypothesis, answer.logarithm
    with _certifying(frame, digits, logarithm):
        problem = statement(formula, frame, TRUE, **({} if hypothesis == TRUE else {"hypothesis": hypothesis}))
        read = document.read_problem(problem, "local_maximum")
        question = claims.question_of(read, read.get("hypothesis", ALWAYS))
        box, near = boxes_around(question, {x: value.node for x, value in answer.point.items()}, digits)
        unit = _unit(_ball(logarithm), digits)
        value = rounded(_ball(logarithm), unit)
        claim = {
            "kind": "local_maximum",
            "log_lower": number_text(value - unit),
            "log_upper": number_text(value + unit),
        }
        return _verified(problem, {**claim, "box": box}, {"neighbourhood": near})
