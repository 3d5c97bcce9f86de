"""The witnesses that rules give. An `objective` is log f as a smooth formula, and `where` is a condition."""

from dataclasses import dataclass

from exactev.formula.graph import Node


@dataclass(frozen=True)
class Step:
    variables: tuple[str, ...]

    @property
    def method(self) -> str:
        """The kind of proof, as `Supremum.method` names it."""
        return "reduction"


@dataclass(frozen=True)
class SmoothPiece(Step):
    """An interval on which log f is analytic. `found_by` says how the zeros of the score were found."""

    objective: Node
    score: Node
    where: Node
    found_by: str

    @property
    def method(self) -> str:
        return self.found_by


@dataclass(frozen=True)
class Substitution(Step):
    """The variable has this value where the equation holds."""

    value: Node
    equation: Node


@dataclass(frozen=True)
class Profile(Step):
    """A stationary value of the variable for given others, and log f with that put in."""

    best: Node
    objective: Node
    where: Node


@dataclass(frozen=True)
class NormalEquations(Step):
    """log f is a concave quadratic in the variables, and this with their best values put in."""

    objective: Node


@dataclass(frozen=True)
class Nesting(Step):
    """log f depends on these variables only through `fit`, and rises with it."""

    fit: Node


@dataclass(frozen=True)
class Separation(Step):
    """No term or constraint ties these variables to the others."""


@dataclass(frozen=True)
class Relaxation(Step):
    """A constraint that was left out, and then found to hold at the maximum."""

    dropped: Node


@dataclass(frozen=True)
class Concavity(Step):
    objective: Node
    where: Node
    method = "concavity"


@dataclass(frozen=True)
class StationaryPoint(Step):
    """A concave objective has a zero gradient at these values."""

    objective: Node
    values: tuple[Node, ...]
    method = "concavity"


@dataclass(frozen=True)
class BoxSearch(Step):
    objective: Node
    where: Node
    method = "branch and bound"


@dataclass(frozen=True)
class Period(Step):
    period: Node
    method = "periodicity"


@dataclass(frozen=True)
class Envelope(Step):
    """f is this product, and the supremum is reached where the oscillating factor is at its peaks."""

    envelope: Node
    oscillating: Node
    method = "envelope"


@dataclass(frozen=True)
class Divergence(Step):
    """f tends to infinity along the path of the candidate."""

    method = "limit"


@dataclass(frozen=True)
class Window(Step):
    """Beyond these ends f is bounded below the best value between them."""

    lower: Node
    upper: Node
    method = "tail bounds"


@dataclass(frozen=True)
class Bracket(Window):
    """Concavity gives the bound."""

    method = "concavity"
