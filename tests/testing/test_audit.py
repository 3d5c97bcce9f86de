"""The audit runs, finds what it is known to find, and is the one in the manual."""

import runpy
from pathlib import Path

import pytest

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
