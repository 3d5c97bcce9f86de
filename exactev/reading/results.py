"""What reading gives."""

from dataclasses import dataclass

from exactev.formula.graph import Node


@dataclass(frozen=True)
class Assumption:
    """What a sympy symbol takes for granted. sympy may have simplified with it, so it must hold on the whole space."""

    name: str
    wording: str  # such as "positive and an integer"
    condition: Node


@dataclass(frozen=True)
class Reading:
    node: Node
    assumptions: tuple[Assumption, ...] = ()


@dataclass(frozen=True)
class Space:
    """The parameters in order, each with the condition that it lies in its set."""

    names: tuple[str, ...]
    conditions: tuple[Node, ...]
    assumptions: tuple[Assumption, ...] = ()  # of declared constants that the sets mention
