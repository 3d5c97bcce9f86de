"""Users' input, as text, sympy objects or Python values, read into stated nodes. Nothing is evaluated or simplified."""

from exactev.reading.inputs import read_formula, read_hypothesis, read_number, read_rational
from exactev.reading.names import canonical_name
from exactev.reading.results import Assumption, Reading, Space
from exactev.reading.space import read_space, read_space_text

__all__ = [
    "Assumption",
    "Reading",
    "Space",
    "canonical_name",
    "read_formula",
    "read_hypothesis",
    "read_number",
    "read_rational",
    "read_space",
    "read_space_text",
]
