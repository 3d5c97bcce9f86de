"""The functions of formulas: a file for each family, which `define`s a record for each member. See `record`."""

from importlib import import_module
from pkgutil import iter_modules

from exactev.formula.functions.gamma import polygamma
from exactev.formula.functions.record import FUNCTIONS, READABLE, apply, defined, margins, partials, with_data, written
from exactev.formula.functions.trigonometric import PERIODIC

__all__ = [
    "BUT_LOGARITHM",
    "FUNCTIONS",
    "SLOWEST",
    "READABLE",
    "PERIODIC",
    "apply",
    "defined",
    "margins",
    "partials",
    "polygamma",
    "with_data",
    "written",
]

for _family in iter_modules(__path__):
    import_module(f"{__name__}.{_family.name}")

BUT_LOGARITHM = tuple(op for op in FUNCTIONS if op != "log")
SLOWEST = tuple(op for op, facts in FUNCTIONS.items() if facts.cost >= 64)  # in Arb, at high precision
