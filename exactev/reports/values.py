"""One value in a report."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from exactev.errors import Undecided
from exactev.formula.graph import Node, is_integer
from exactev.reports.report import ABOUT, EQUALS, Line, Span, decimal
from exactev.writing.decimals import terminating
from exactev.writing.factoring import factored
from exactev.writing.text import to_text

if TYPE_CHECKING:
    from exactev.evidence import Value

LONGEST_MAIN_FORM, LONGEST_SIDE_FORM = 400, 100  # characters shown; JSON holds a form of any length


@dataclass(frozen=True)
class Figures:
    """What is known of a value. `unsettled` is the reason why an exact form, if there is one, was not found."""

    form: Node | None
    exact: str | None
    decimal: str
    lower: str
    upper: str
    unsettled: str | None

    @classmethod
    def of(cls, value: Value, digits: int) -> Figures:
        """Raises `Undecided` only if the digits themselves are out of reach."""
        # Programs parse "inf", and not "oo".
        rounded, lower, upper = (t.replace("oo", "inf") for t in (value.decimal(digits), *value.decimal_bounds(digits)))
        form, unsettled = None, None
        try:
            form = value.closed_form
        except Undecided as error:
            unsettled = str(error)
        if form is not None and "e" not in rounded and terminating(form, rounded):
            lower = upper = rounded
        return cls(form, None if form is None else to_text(form, rows=None), rounded, lower, upper, unsettled)

    @property
    def json(self) -> dict[str, Any]:
        record = {"exact": self.exact, "decimal": self.decimal, "lower": self.lower, "upper": self.upper}
        return record if self.unsettled is None else {**record, "exact_undecided": self.unsettled}

    @property
    def status(self) -> str:
        return "certified" if self.form is None else "exact"

    @property
    def proof(self) -> Line:
        """The status, with the bounds that a certified value is proved to lie between."""
        if self.form is not None:
            return [self.status]
        line: Line = [f"{self.status}, between ", decimal(self.lower), " and ", decimal(self.upper)]
        return line if self.unsettled is None else [*line, f"; the exact form is undecided: {self.unsettled}"]

    @property
    def brief(self) -> Span:
        """The exact form if that is a rational or an infinity no longer than the decimal, else the decimal."""
        if self.form and self.form.op in ("number", "infinity") and len(self.exact or "") <= len(self.decimal) + 1:
            return self.form
        return decimal(self.decimal)

    def equation(self, subject: Span, longest: int = LONGEST_SIDE_FORM) -> Line:
        """subject = exact form ≈ decimal, without the parts that add nothing."""
        rounded: Line = [ABOUT, decimal(self.decimal)]
        if self.form is None or self.exact is None:
            return [subject, *rounded]
        if len(self.exact) > longest:
            if len(to_text(short := factored(self.form), rows=None)) <= longest:
                return [subject, EQUALS, short, *rounded]
            return [subject, *rounded, " (the long exact form is in the JSON format)"]
        if self.form.op == "infinity" or (is_integer(self.form) and "e" not in self.decimal):
            rounded = []
        elif self.lower == self.upper and "e" not in self.decimal and "." in self.decimal:
            rounded = [EQUALS, decimal(self.decimal.rstrip("0").rstrip("."))]
        return [subject, EQUALS, self.form, *rounded]
