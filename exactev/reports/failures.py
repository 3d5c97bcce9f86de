"""The report of a question that has no answer."""

from flint import arb

from exactev.errors import ExactevError, Undecided, Undefined
from exactev.reports.report import Report, Row, decimal
from exactev.writing.decimals import decimal_text


def failure_report(error: ExactevError, digits: int) -> Report:
    """The status "undecided", "undefined" or "invalid", the reason, and the bounds of an undecided quantity."""
    status = "undecided" if isinstance(error, Undecided) else "undefined" if isinstance(error, Undefined) else "invalid"
    json = {"status": status, "reason": str(error)}
    rows: list[Row] = [("Answer", [status]), ("Reason", [str(error)])]
    if not isinstance(error, Undecided):
        return Report(json, rows)
    if error.bounds is None:
        return Report({**json, "bounds": None}, rows)
    lower, upper = (decimal_text(arb(end), digits, side) for end, side in zip(error.bounds, (-1, 1), strict=True))
    rows.append(("Bounds", ["between ", decimal(lower), " and ", decimal(upper)]))
    return Report({**json, "bounds": {"lower": lower, "upper": upper}}, rows)
