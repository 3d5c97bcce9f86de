"""The built-in names of text. Most are sympy's; the other spellings map to those."""

from exactev.formula.functions.gamma import EULER
from exactev.formula.graph import FALSE, INFINITY, PI, TRUE
from exactev.reading import sets
from exactev.reading.calls import CALLEES, E
from exactev.reading.conditions import CONNECTIVES

CONSTANTS = {"pi": PI, "E": E, "e": E, "oo": INFINITY, "inf": INFINITY, "Inf": INFINITY, "infinity": INFINITY}
CONSTANTS["EulerGamma"] = EULER
TRUTHS = {"True": TRUE, "true": TRUE, "otherwise": TRUE, "False": FALSE, "false": FALSE}
SETS = {
    **sets.NAMED,
    **{name.lower(): named for name, named in sets.NAMED.items()},
    "R": sets.NAMED["Reals"],
    "Z": sets.NAMED["Integers"],
    "empty": sets.NAMED["EmptySet"],
}

RELATIONS = {"Eq": "==", "Ne": "!=", "Lt": "<", "Le": "<=", "Gt": ">", "Ge": ">="}
INTERVALS = {"Interval": "[]", "Interval.open": "()", "Interval.Lopen": "(]", "Interval.Ropen": "[)"}
CONDITION_CALLS = {*RELATIONS, *CONNECTIVES, "Contains"}
SET_CALLS = {*INTERVALS, *sets.OPERATIONS, "ProductSet", "FiniteSet", "Range"}
_NUMBER_CALLS = [*CALLEES, "Piecewise", "Sum", "Product", "Rational", "CRootOf"]
_INVERSES = [name for name in CALLEES if name.startswith("a")]

FUNCTIONS = {
    **{name: name for name in [*_NUMBER_CALLS, *sorted(CONDITION_CALLS), *sorted(SET_CALLS)]},
    **{name.lower(): name for name in ("Abs", "Min", "Max", "Heaviside", "Piecewise", "Sum", "Product", "LambertW")},
    **{f"arc{name[1:]}": name for name in _INVERSES},
    "ln": "log",
    "Gamma": "gamma",
    "Beta": "beta",
    "lgamma": "loggamma",
    "choose": "binomial",
    "rf": "RisingFactorial",
    "ff": "FallingFactorial",
    "prod": "Product",
}
