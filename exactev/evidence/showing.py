"""A Value as short text."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from exactev.budget import answering
from exactev.errors import Undecided
from exactev.formula.graph import Node, is_integer
from exactev.writing.decimals import terminating
from exactev.writing.factoring import factored
from exactev.writing.text import to_text

if TYPE_CHECKING:
    from exactev.evidence.value import Value

GLANCE_SECONDS = 0.3
_DIGITS = 10
_BRIEF_CHARACTERS, _EXPANDED_CHARACTERS, _SHOWN_CHARACTERS = 30, 60, 200


@dataclass(frozen=True)
class Glance:
    """The exact form, if it is short and at hand, and a decimal, if that adds something."""

    form: str | None = None
    decimal: str | None = None
    is_rounded: bool = True

    @staticmethod
    def of(value: Value) -> Glance:
        """It never raises."""
        decimal = None
        with suppress(Undecided), answering(GLANCE_SECONDS):
            decimal = value.decimal(_DIGITS)
            form = value.form_at_hand()
            if form is not None and len(text := _short_text(form)) <= _SHOWN_CHARACTERS:
                if form.op == "infinity" or (is_integer(form) and len(text) <= _BRIEF_CHARACTERS):
                    return Glance(text, None, is_rounded=False)
                if (ended := terminating(form, decimal)) is not None:
                    return Glance(text, ended, is_rounded=False)
                return Glance(text, decimal)
        return Glance(None, decimal)

    def __str__(self) -> str:
        decimal = self.decimal and f"{'≈' if self.is_rounded else '='} {self.decimal}"
        return " ".join(filter(None, (self.form, decimal))) or "undecided"

    def brief(self) -> tuple[str, str]:
        """The sign = or ≈, and the exact form if it is very short, else the decimal."""
        if self.form is not None and len(self.form) <= _BRIEF_CHARACTERS:
            return "=", self.form
        return ("≈", self.decimal) if self.decimal else ("is", "undecided")


def _short_text(form: Node) -> str:
    text = to_text(form)
    return text if len(text) <= _EXPANDED_CHARACTERS else to_text(factored(form))
