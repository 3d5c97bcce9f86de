"""Profiles: a frame whose parameters are functions of hidden ones, and questions put in terms of those."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from exactev.errors import InvalidInput, Unable
from exactev.evidence.frame import Frame
from exactev.formula import stated
from exactev.formula.algebra import by_digest, scale, split_coefficient, subtract, terms_of
from exactev.formula.graph import RELATIONS, ZERO, Node, is_integer, name, number, walk
from exactev.formula.rational import cancel
from exactev.formula.rewrite import rebuilt, restate, substitute, transform
from exactev.region.first_cell import conjuncts
from exactev.writing.text import to_text

PROFILED = "psi"  # the name of a profiled function of the parameters


def fresh_name(stem: str, taken: Sequence[str]) -> str:
    return next(new for count in range(len(taken) + 1) if (new := f"{stem}{count + 1 if count else ''}") not in taken)


def profile_frame(frame: Frame, subjects: Sequence[Node], constants: Sequence[str] = ()) -> Frame:
    names: list[str] = []
    definitions = []
    for subject in dict.fromkeys(subjects):
        names.append(
            subject.data if subject.op == "name" else fresh_name(PROFILED, (*frame.variables, *constants, *names))
        )
        definitions += [] if subject.op == "name" else [stated.equal(name(names[-1]), subject)]
    hidden = tuple(other for other in frame.variables if other not in names)
    return replace(frame, names=tuple(names), space=stated.all_of(frame.space, *definitions), hidden=hidden)


def _definitions(frame: Frame) -> list[Node]:
    equations = [part for part in conjuncts(frame.space) if part.op == "==" and part.args[0].op == "name"]
    return [part for part in equations if not part.args[1].names.isdisjoint(frame.hidden)]


def profiled_functions(frame: Frame, region: Node) -> tuple[dict[str, Node], Node]:
    """Each name that stands for a function of hidden parameters, and the region, both in the other names alone."""
    functions: dict[str, Node] = {}
    parts = list(conjuncts(region))
    for equation in _definitions(frame):
        variable, subject = equation.args[0].data, substitute(equation.args[1], functions, build=restate)
        if variable not in functions and variable not in subject.names:
            functions = {x: substitute(each, {variable: subject}, build=restate) for x, each in functions.items()}
            functions[variable] = subject
            parts = [part for part in parts if part != equation]
    return functions, substitute(stated.all_of(*parts), functions, build=restate) if functions else region


def in_own_names(node: Node, frame: Frame) -> Node:
    """The formula or condition with each profiled function replaced by its name. No hidden parameter may remain."""
    hidden = frozenset(frame.hidden)
    if hidden.isdisjoint(node.names):
        return node
    definitions = {part.args[0]: part.args[1] for part in _definitions(frame)}
    renamed = node
    own = [pair for pair in definitions.items() if pair[0].data not in hidden]
    for variable, subject in (*own, *definitions.items(), *own):  # a hidden name may be a step towards one of its own
        renamed = _renamed(renamed, subject, variable, hidden)
    if left := sorted(node.names & renamed.names & hidden or renamed.names & hidden):
        kept = [f"{x} = {to_text(definitions[name(x)])}" if name(x) in definitions else x for x in frame.names]
        raise InvalidInput(
            f"{to_text(node)} depends on {', '.join(left)}, which this profile has maximised over; "
            f"write it in terms of {' and '.join(kept)}, or ask the likelihood that was profiled"
        )
    return renamed


def _renamed(node: Node, subject: Node, variable: Node, hidden: frozenset[str]) -> Node:
    wanted = _sorted(subject)

    def as_line(part: Node) -> Node | None:
        line = _line_in(part, subject)
        return line and stated.add(stated.mul(line[0], variable), line[1])

    def visit(part: Node) -> Node:
        if hidden.isdisjoint(part.names):
            return part
        if part.names == subject.names and (found := variable if _sorted(part) == wanted else as_line(part)):
            return found
        result = restate(part, list(map(visit, part.args))) if part.args else part
        if part.op in RELATIONS and result.names & hidden and (margin := as_line(stated.subtract(*part.args))):
            return Node(part.op, (margin, ZERO))
        return result

    return visit(node)


def _sorted(node: Node) -> Node:
    """The same stated formula with its sums and products in one order."""

    def ordered(part: Node) -> Node:
        return Node(part.op, tuple(sorted(part.args, key=by_digest))) if part.op in ("add", "mul") else part

    return transform(node, ordered, build=restate)


def _line_in(node: Node, subject: Node) -> tuple[Node, Node] | None:
    """a and b with node = a subject + b. Only polynomials are tried, as they have no missing point to lose."""
    if not all(map(_is_polynomial, walk(node, subject))):
        return None
    with suppress(Unable):
        mine, theirs = (cancel(rebuilt(part)) for part in (node, subject))
        weights = {rest: weight for weight, rest in map(split_coefficient, terms_of(mine))}
        for weight, rest in map(split_coefficient, terms_of(theirs)):
            if rest.names and rest in weights:
                slope = weights[rest] / weight
                offset = subtract(mine, scale(slope, theirs))
                return None if offset.names else (number(slope), offset)
    return None


def _is_polynomial(node: Node) -> bool:
    if node.op == "pow":
        return is_integer(node.args[1]) and bool(node.args[1].data > 0)
    return node.op in ("add", "mul", "name", "number")
