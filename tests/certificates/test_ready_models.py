"""Every ready model has a certificate on the example that `exactev models` gives for it."""

import json
import shlex
from fractions import Fraction

import pytest

from exactev import checker, models
from exactev.cli import main


@pytest.mark.parametrize("model", models.MODELS)
def test_the_example_is_certified(model, tmp_path, capsys):
    assert main(["models", model, "--format", "json"]) == 0
    example, path = json.loads(capsys.readouterr().out)["example"], tmp_path / "proof.json"
    assert main([*shlex.split(example)[1:], "--certificate", str(path)]) == 0
    certificate = json.loads(path.read_text(encoding="utf-8"))
    assert "\nVerified: " in checker.verify(certificate)
    lower, upper = (certificate["claim"][key] for key in ("log_lower", "log_upper"))
    assert lower == upper or Fraction(upper) - Fraction(lower) <= Fraction(1, 10**20)
