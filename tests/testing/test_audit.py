"""The audit runs, finds what it is known to find, and is the one in the manual."""

import math
import runpy
from pathlib import Path

import pytest

from exactev import distributions

ROOT = Path(__file__).parents[2]
FINDINGS = {
    ("`norm.fit`", "Newcomb"): "correct",
    ("`cauchy.fit`", "hard: clusters, scale 1"): "local maximum only",
    ("`Logit`, `llr`", "shuttle"): "correct",
    ("`GLM`, binomial", "hard: separated"): "no MLE exists",
    ("`minos`, gamma shape", "air conditioning"): "correct",
    ("`minos`, Cauchy", "hard: -10 and 10"): "missing piece",
    ("`WeibullFitter`", "leukaemia, censored"): "correct",
    ("`WeibullFitter`", "hard: the one failure is last"): "no MLE exists",
}


def test_the_audit():
    for library in ("scipy", "statsmodels", "iminuit", "lifelines"):
        pytest.importorskip(library)
    audit = runpy.run_path(str(ROOT / "examples" / "audit.py"))
    runs = {(routine, data): run for fits in audit["AUDIT"].values() for routine, data, run in fits}
    assert {key: audit["audited"](runs[key])[2] for key in FINDINGS} == FINDINGS
    manual = (ROOT / "docs" / "audit.md").read_text(encoding="utf-8")
    regressions = {(model, data): run for model, data, run in audit["REGRESSIONS"]}
    assert [key for key in [*runs, *regressions] if " | ".join(key) not in manual] == []
    *digits, _, maximum, _ = audit["audited_regression"](regressions["`CoxPHFitter`", "larynx"])
    assert min(map(float, digits)) > 5 and maximum == "global"


@pytest.mark.filterwarnings("ignore")  # scipy's own
def test_the_audit_of_distributions_prints_only_what_mpmath_confirms():
    pytest.importorskip("scipy")
    audit = runpy.run_path(str(ROOT / "examples" / "audit_distributions.py"))
    assert min(finding.digits for finding in audit["findings"]("expon")) > 12
    line = audit["reproduction"](audit["Finding"]("moyal", "isf", 1e-30, 1e-30, 0))
    assert line.startswith("stats.moyal.isf(1e-30)  # ") and line.endswith("not 137.703523")
    judge = audit["ByMpmath"](distributions.expon())
    assert judge.confirms("sf", 50.0, math.exp(-50)) and not judge.confirms("sf", 50.0, 1.00001 * math.exp(-50))
    assert audit["audited_fit"]("lomax") == "correct"
