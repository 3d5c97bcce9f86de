import json
import re
from pathlib import Path

import pytest

from exactev import Likelihood

CASES = {
    case["id"]: case
    for path in (Path(__file__).parents[1] / "cases").glob("*.json")
    for case in json.loads(path.read_text())
}


def _set_text(sympy_text):
    if sympy_text in ("Reals", "Interval(-oo, oo)"):
        return "reals"
    is_open, ends = re.fullmatch(r"Interval(\.open)?\((.*)\)", sympy_text).groups()
    return f"({ends})" if is_open else f"[{ends}]"


@pytest.fixture(scope="session")
def case():
    """The likelihood of a stored case."""

    def likelihood(name):
        stored = CASES[name]
        space = {key: _set_text(text) for key, text in stored["space"].items()}
        if "likelihood" in stored:
            return Likelihood(stored["likelihood"], space, timeout=120)
        return Likelihood.from_log(stored["loglikelihood"], space, timeout=120)

    return likelihood
