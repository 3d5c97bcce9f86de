"""Conditions about whole numbers, as cases in which each parameter is plainly real or plainly an integer."""

from dataclasses import dataclass, replace
from math import lcm

from flint import fmpq

from exactev.errors import Unable
from exactev.formula import stated
from exactev.formula.forms import linear_form
from exactev.formula.graph import FALSE, TRUE, Node, name, number, walk
from exactev.formula.rewrite import rebuilt, restate, substitute

MOST_RESIDUES = 2000
_CONNECTIVES = ("and", "or", "not")


@dataclass(frozen=True)
class LatticeCase:
    """`scales` maps a parameter x to (a, b) where x = a j + b for a whole j, which takes x's name in `condition`.

    `punctured` lists (x, a, b) where points with a x + b whole belong to other cases, though `condition` admits them.
    """

    condition: Node
    integers: frozenset[str] = frozenset()
    scales: tuple[tuple[str, fmpq, fmpq], ...] = ()
    punctured: tuple[tuple[str, fmpq, fmpq], ...] = ()

    def originals(self) -> dict[str, Node]:
        return {x: stated.add(stated.mul(number(a), name(x)), number(b)) for x, a, b in self.scales}

    def rescaled(self, formula: Node) -> Node:
        return substitute(formula, self.originals(), build=restate) if self.scales else formula


def lattice_cases(condition: Node) -> list[LatticeCase]:
    if not condition.has("integer"):
        return [LatticeCase(condition)]
    atoms: dict[str, dict[Node, tuple[fmpq, fmpq]]] = {}
    for part in walk(condition, into=lambda node: node.op in _CONNECTIVES and node.has("integer")):
        if part.op == "integer" and (line := _line(part.args[0])) is not None:
            atoms.setdefault(line[0], {})[part] = line[1:]
    cases = [LatticeCase(condition)]
    for variable, lines in atoms.items():
        cases = [found for case in cases for found in _split(case, variable, lines) if found.condition != FALSE]
        if len(cases) > MOST_RESIDUES:
            raise Unable(f"the conditions on whole numbers make more than {MOST_RESIDUES} cases")
    return cases


def _line(node: Node) -> tuple[str, fmpq, fmpq] | None:
    if len(node.names) != 1 or any(part.op not in ("add", "mul", "name", "number") for part in walk(node)):
        return None
    line = linear_form(rebuilt(node))
    return (*next(iter(line[0].items())), line[1].data) if line and line[0] else None


def _split(case: LatticeCase, variable: str, lines: dict[Node, tuple[fmpq, fmpq]]) -> list[LatticeCase]:
    """Each atom a x + b can be whole only at multiples of 1 / fineness, and repeats after `period` of those."""
    fineness = lcm(*[int(part.q) for slope, shift in lines.values() for part in (1 / slope, shift / slope)])
    period = lcm(*[int((slope / fineness).q) for slope, _ in lines.values()])
    off_lattice = _decided(case.condition, dict.fromkeys(lines, False))
    found = [
        replace(
            case, condition=off_lattice, punctured=(*case.punctured, *[(variable, *line) for line in lines.values()])
        )
    ]
    residues = {
        int((-shift / slope * fineness).p) % step + multiple * step
        for slope, shift in lines.values()
        for step in (int((slope / fineness).q),)
        for multiple in range(min(period // step, MOST_RESIDUES + 1))
    }
    for residue in sorted(residues):
        start = fmpq(residue, fineness)
        truths = {atom: (slope * start + shift).q == 1 for atom, (slope, shift) in lines.items()}
        scales = () if period == fineness == 1 else ((variable, fmpq(period, fineness), start),)
        condition = LatticeCase(TRUE, scales=scales).rescaled(_decided(case.condition, truths))
        found.append(LatticeCase(condition, case.integers | {variable}, case.scales + scales, case.punctured))
    if len(found) > MOST_RESIDUES:
        raise Unable(f"the conditions on whole numbers make more than {MOST_RESIDUES} cases")
    return found


def _decided(condition: Node, truths: dict[Node, bool]) -> Node:
    if condition.op not in _CONNECTIVES:
        return condition if condition not in truths else TRUE if truths[condition] else FALSE
    parts = [_decided(part, truths) for part in condition.args]
    if condition.op == "not":
        return stated.opposite(parts[0])
    return (stated.all_of if condition.op == "and" else stated.any_of)(*parts)
