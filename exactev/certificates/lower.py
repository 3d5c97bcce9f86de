"""Finds the witness of a lower bound, from the places where the engine found the supremum."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import cycle, product

from flint import arb, ctx, fmpq

from exactev.analysis.places import at_point
from exactev.budget import check_time
from exactev.certificates.ascent import Point, dot, gradient_at, least_squares, tiny, value_at
from exactev.certificates.lattices import near_peaks
from exactev.certificates.leaves import Step
from exactev.certificates.text import Writer, number_text, rounded, term_text, unit_below
from exactev.checker.conventions import defined
from exactev.checker.document import CURVE, LOWER, read_formula, read_step, shaped
from exactev.checker.errors import Empty, Unproved
from exactev.checker.goals import Goal
from exactev.checker.identities import rewritten
from exactev.checker.region import NEGATIVE, NULL, POSITIVE, Region, Span
from exactev.checker.syntax import read_number
from exactev.checker.terms import (
    ONE,
    ZERO,
    Term,
    add,
    collect,
    divide,
    exp,
    mul,
    name,
    negate,
    number,
    power,
    substitute,
    subterms,
    subtract,
)
from exactev.checker.witnesses import Question
from exactev.constants.enclosure import enclose
from exactev.errors import Unable
from exactev.formula import algebra, graph
from exactev.proof.candidates import Candidate

_T = name("t")
_SPEEDS = [_T], [power(_T, 3**k) for k in range(6)], [_T, *[exp(power(_T, k)) for k in range(1, 6)]]
_LONGEST_CURVE = 2000  # characters: each is put into every row
_SHORT = 12  # subterms
_STARTS = 10**3, 10**20
_TAIL_IDENTITIES: tuple[list[str], ...] = (
    [],
    ["distribute"],
    ["denominators", "dominant"],
    ["stirling", "dominant", "log1p", "distribute"],
)


def reaches(question: Question, step: Step, level: arb) -> bool:
    check_time()
    rule, arguments, _ = read_step(LOWER, step, "a witness")
    with suppress(Unproved, Empty):
        return bool(rule(question, *arguments) >= level)
    return False


def places(candidate: Candidate, names: Sequence[str], digits: int) -> Iterator[Point]:
    """The candidate's point; or points far along its path, where each limit is taken before the next."""
    limits = sum(bool(move.side) for move in candidate.moves)
    for first, ratio in (
        [(digits + 8, 1), (3, 1), (digits + 8, 2), (2 * digits + 20, 1), (3, 3)] if limits else [(0, 0)]
    ):
        values: dict[str, graph.Node] = {}
        far = fmpq(10) ** first
        with suppress(algebra.NoValue, Unable):
            for move in reversed(candidate.moves):
                if move.target.op == "infinity":
                    value = graph.number(move.target.data * far)
                else:
                    value = algebra.add(at_point(values).value(move.target), graph.number(move.side / far))
                values[move.variable], far = value, far**ratio if move.side else far
            point = {x: enclose(values[x], ctx.prec).mid() for x in names}
            if all(abs(value) < arb(10) ** 1000 for value in point.values()):
                yield point


def _sides(region: Region) -> list[tuple[Term, int]]:
    sides = list(region.constraints.items())
    for x, span in region.box.items():
        for end, signs in ((span.lower, POSITIVE), (span.upper, NEGATIVE)):
            if end is not None and not span.is_point:
                sides.append((subtract(name(x), number(end)), signs))
    return sides


def _inward(region: Region, point: Point, size: fmpq) -> Point:
    """Moved by about `size` into each inequality that the point is on, and along the equations."""
    variables = [x for x in region.free if not region.box[x].whole]
    rows, rises = [], []
    for term, signs in _sides(region) if variables else ():
        gradient = gradient_at(term, variables, point)
        length = dot(gradient, gradient).sqrt()
        if length > 0 and abs(value_at(term, point)) < length * size:
            rows.append([slope / length for slope in gradient])
            rises.append(arb(0 if signs == NULL else -size if signs & NEGATIVE else size))
    if not rows:
        return point
    move = least_squares([list(column) for column in zip(*rows, strict=True)], rises)
    return {**point, **{x: point[x] + each for x, each in zip(variables, move, strict=True)}}


def _on_equations(region: Region, point: Point, unit: fmpq) -> Step:
    """The point, rounded, with a variable solved for from each linear equation. One other equation may be left."""
    formulas = {x: number(span.lower) if span.is_point else name(x) for x, span in region.box.items()}
    left = []
    for equation in (term for term, signs in region.constraints.items() if signs == NULL):
        term = rewritten(substitute(equation, formulas), "distribute", region.hull)
        for x in sorted(term.names, key=lambda x: (region.box[x].whole, x)):
            parts = collect(term, x)
            slope, offset = parts.pop(name(x), ZERO), parts.pop(ONE, ZERO)
            if not parts and abs(value_at(slope, point)) > 1e-15:
                formulas = {y: substitute(each, {x: negate(divide(offset, slope))}) for y, each in formulas.items()}
                break
        else:
            left += [equation] * bool(term.names)
    left = [equation for equation in left if substitute(equation, formulas).names]  # a later one may have settled it
    values = {x: number(rounded(value, unit * unit_below(abs(value).min(arb(1)) + unit))) for x, value in point.items()}
    if not left:
        return ["point", {x: term_text(substitute(formula, values)) for x, formula in formulas.items()}]
    term = substitute(left[0], formulas)
    variables = sorted(term.names)
    slopes = dict(zip(variables, gradient_at(term, variables, point), strict=True))
    x = max(variables, key=lambda x: abs(slopes[x]).mid())
    curve = {y: term_text(substitute(formula, {**values, x: _T})) for y, formula in formulas.items()}
    return ["root", curve, *[number_text(values[x].data + side * 100 * unit) for side in (-1, 1)], term_text(left[0])]


def _exactly(candidate: Candidate, names: Sequence[str]) -> Iterator[Step]:
    with suppress(Unable):
        point, writer = candidate.point(), Writer(names)
        step = ["point", {x: writer.text(point[x]) for x in names}] if point else None
        if step and not writer.data and len(str(step)) < 300 * len(names):
            yield step


def finite_witnesses(
    question: Question, winners: Sequence[Candidate], cells: Sequence[Goal], digits: int
) -> Iterator[Step]:
    for candidate in winners:
        yield from _exactly(candidate, question.parameters)
        for point in places(candidate, question.parameters, digits):
            for size, cell in product((fmpq(10) ** -(digits + 8), tiny(), tiny() ** 2 * 10**10), cells):
                with suppress(Empty, Unable):
                    yield _on_equations(cell.region, _inward(cell.region, point, size), size / 10**4)
    for cell in cells:
        yield from near_peaks(cell)


def _term_of(node: graph.Node, values: dict[str, Term], region: Region) -> Term:
    writer = Writer(values)
    try:
        text = writer.text(node)
    except Unable:
        if node.names:
            raise
        return number(rounded(enclose(node, ctx.prec), tiny()))
    data = {label: [read_number(entry, label) for entry in column] for label, column in writer.data.items()}
    return defined(read_formula(text, "a path", data=data), region, values)


def _curve(candidate: Candidate, speeds: Sequence[Term], start: int) -> dict[str, Term]:
    """Each limit of the path goes at a speed of its own, and those taken first go fastest."""
    region, rates, values = Region({"t": Span(fmpq(start))}), cycle(speeds), dict[str, Term]()
    for move in reversed(candidate.moves):
        if move.target.op == "infinity":
            values[move.variable] = mul(number(move.target.data), next(rates))
        else:
            offset = divide(number(move.side), next(rates)) if move.side else ZERO
            values[move.variable] = add(_term_of(move.target, values, region), offset)
    return values


def _settled(term: Term) -> Term:
    """A long formula is mostly the best value of an eliminated parameter. Its leading power often does as well."""
    for exponent in (200, 30) if len(subterms([term])) > _SHORT else ():
        near, far = (value_at(term, {"t": arb(10) ** each}) for each in (exponent - 10, exponent))
        if 1e-200 < far / near < 1e200:
            degree = rounded((far / near).log_base(10) / 10, fmpq(1, 12))
            if 1e-50 < abs(size := far / arb(10) ** (exponent * degree)) < 1e50:
                return mul(number(rounded(size, unit_below(abs(size) * 1e-14))), power(_T, degree))
    return term


def diverging_witnesses(question: Question, winners: Sequence[Candidate]) -> Iterator[Step]:
    """Curves that follow the candidates' paths, of those on which log f is seen to grow in numbers."""
    seen = []
    for candidate, speeds in product(winners, _SPEEDS):
        with suppress(Unproved, Unable, Empty):
            values = _curve(candidate, speeds, _STARTS[-1])
            for form in (_settled, lambda term: term):
                curve = {x: term_text(form(values[x])) for x in question.parameters}
                if curve not in seen and len(str(curve)) < _LONGEST_CURVE and _grows(question, curve):
                    for start, identities, exponent in product(_STARTS, _TAIL_IDENTITIES, ("1", "0", "-1", "-2")):
                        yield ["diverges", curve, str(start), exponent, identities]
                seen.append(curve)


def _grows(question: Question, curve: Mapping[str, str]) -> bool:
    region, trees = Region({"t": Span(fmpq(_STARTS[-1]), whole=True)}), shaped(CURVE, curve, "a curve")
    with suppress(Unproved, Empty):
        height = question.along(question.coordinates(trees, region), region)
        return not value_at(height, {"t": arb(10) ** 24}) < value_at(height, {"t": arb(10) ** 21}) + 1e-3
    return False
