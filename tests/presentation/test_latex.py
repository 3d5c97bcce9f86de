import shutil
import subprocess

import pytest
from sympy import Symbol, exp

from exactev import Likelihood, models
from exactev.reports.answers import weight_report
from exactev.reports.report import render
from exactev.writing.latex import for_pdflatex

AWKWARD = [
    *["a_b_c", "x_", "_x", "50%", "R&D", "#1", "$", "{", "}}", "a^b", "~", "a b", "x'", "[1]", "a\nb", '"q"', "<|>"],
    *[r"\input{x}", "\\", "größe", "Δx", "μ₁", "доза", "剂量", "≥5", "🙂", "lambda", "Omega_hat", "log", "f"],
]


def compile_latex(document, folder):
    if shutil.which("pdflatex") is None:
        pytest.skip("no TeX is installed")
    (folder / "test.tex").write_text(document, encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "-draftmode", "test.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, timeout=60)
    log = (folder / "test.log").read_text(errors="replace")
    assert done.returncode == 0 and "Missing character" not in log, log[-1500:]


def in_document(parts):
    return "\n\n".join(
        [r"\documentclass{article}\usepackage{amsmath,amssymb}\begin{document}", *parts, r"\end{document}"]
    )


def test_a_handout_compiles_as_it_is(coin, tmp_path):
    compile_latex(coin.weight("p > 0.2").explain("latex-document"), tmp_path)


def test_every_kind_of_working_compiles_with_awkward_names(normal, tmp_path):
    weights = [normal.weight("mu = 0"), Likelihood.from_table(dict.fromkeys(AWKWARD[:12], 1)).weight({"$", "}}"})]
    for text in AWKWARD:
        x = Symbol(text)
        weights.append(Likelihood(x**2 * exp(-abs(x - 1)), {x: "[0, oo)"}).weight(x > 3))
    weights.append(Likelihood.from_table(dict.fromkeys(AWKWARD[-13:], 1)).weight({"🙂", "\\"}))
    columns = {"dose (mg/kg) 5%": [1, 2, 3, 4, 5, 6], "возраст_$": [1, 0, 2, 1, 0, 1]}
    weights.append(models.logistic([0, 1, 0, 1, 0, 1], columns).weight("intercept > 0"))
    for formula, space in [
        ("1/x", "(0, 2]"),
        ("2 + sin(x)", "reals"),
        ("piecewise((x^-3, x >= 2), (0, true))", "0..oo"),
    ]:
        weights.append(Likelihood(formula, {"x": space}).weight("x < 1"))
    parts = [weight.explain("latex") for weight in weights]
    parts += [render(weight_report(weight, 6), "latex") for weight in weights]
    parts += [for_pdflatex(shown._repr_latex_()) for weight in weights for shown in (weight, weight.denominator)]
    compile_latex(in_document(parts), tmp_path)


def test_every_character_that_is_let_through_compiles(tmp_path):
    characters = map(chr, [*range(0xA1, 0x460), *range(0x2010, 0x2030), *range(0x2200, 0x2270)])
    compile_latex(in_document([for_pdflatex(" ".join(characters))]), tmp_path)


def test_letters_that_pdflatex_has_are_kept():
    assert for_pdflatex("größe Δ ≥ 中") == r"größe \ensuremath{\Delta} \ensuremath{\ge} {[}U+4E2D]"
