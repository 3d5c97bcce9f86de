"""Why an answer holds: the rule that settled a goal, its witnesses, and the proofs of the goals that it posed."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from exactev.proof.candidates import Candidate, contenders
from exactev.proof.goals import FindPoint, Problem, StatedProblem
from exactev.proof.steps import Step


class Premise(NamedTuple):
    """A lemma is about another function than f, such as one of its factors."""

    proof: Proof
    is_lemma: bool


@dataclass(frozen=True, eq=False, repr=False)
class Proof:
    """`working` holds the witnesses and the premises, in the order in which the rule gave them.

    A proof that is needed twice is shared. Nothing here recurses, as the tree is as deep as the parameters are many.
    """

    rule: str
    goal: StatedProblem | FindPoint | Problem
    candidates: list[Candidate]
    working: tuple[Step | Premise, ...]

    @cached_property
    def contenders(self) -> list[Candidate]:
        return contenders(self.candidates)

    def _walk(self, follows: Callable[[Premise], bool]) -> Iterator[Step | Proof]:
        """Depth first, each proof once."""
        pending: list[Step | Premise] = [*reversed(self.working)]
        seen = {self}
        yield self
        while pending:
            if isinstance(part := pending.pop(), Step):
                yield part
            elif part.proof not in seen and follows(part):
                seen.add(part.proof)
                yield part.proof
                pending += reversed(part.proof.working)

    def nodes(self) -> list[Proof]:
        return [part for part in self._walk(lambda _: True) if isinstance(part, Proof)]

    def steps(self) -> Iterator[Step]:
        """The steps that are about f itself, in order."""
        return (part for part in self._walk(lambda premise: not premise.is_lemma) if isinstance(part, Step))

    def __repr__(self) -> str:
        return f"Proof(by {', '.join(dict.fromkeys(node.rule for node in self.nodes()))})"

    def __reduce__(self) -> tuple[Any, ...]:
        """As a flat list, which pickle's recursion can bear."""
        places = {node: place for place, node in enumerate(self.nodes())}
        links = [[x if isinstance(x, Step) else (places[x.proof], x.is_lemma) for x in node.working] for node in places]
        return _linked, ([(node.rule, node.goal, node.candidates) for node in places], links)


def _linked(rows: list[tuple[str, Problem, list[Candidate]]], links: list[list[Step | tuple[int, bool]]]) -> Proof:
    nodes = [Proof(*row, ()) for row in rows]
    for node, parts in zip(nodes, links, strict=True):
        vars(node)["working"] = tuple(x if isinstance(x, Step) else Premise(nodes[x[0]], x[1]) for x in parts)
    return nodes[0]
