import shutil
import subprocess
from pathlib import Path

import pytest
from sympy import Symbol, exp

from exactev import Likelihood, models
from exactev.problems.data import read_table
from exactev.reports.answers import weight_report
from exactev.reports.report import render
from exactev.writing.latex import for_pdflatex

GALLERY = Path(__file__).parents[2] / "examples" / "gallery"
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
    return log


def in_document(parts):
    return "\n\n".join(
        [r"\documentclass{article}\usepackage{amsmath,amssymb}\begin{document}", *parts, r"\end{document}"]
    )


def gallery_weights():
    def data(name):
        return read_table(GALLERY / f"{name}.csv")

    sleep, maize, plants, cars = map(data, ("sleep", "maize", "plant-growth", "cars"))
    kicks, saxony, papers, colours = map(data, ("horse-kicks", "saxony", "federalist", "hair-and-eyes"))
    doctors, flights, patients = map(data, ("doctors", "shuttle", "leukaemia"))
    risks = {key: doctors[key] for key in ("age", "smoker")}
    table = models.contingency(row=colours["hair"], column=colours["eyes"], counts=colours["students"])
    return [
        models.paired(*[sleep.select("group", drug)["extra"] for drug in (2, 1)]).weight("mu > 0"),
        models.paired(maize["crossed"], maize["selfed"]).weight("mu > 0"),
        models.one_way(plants["weight"], plants["group"]).weight("mu_trt1 < mu_ctrl < mu_trt2"),
        models.linear(cars["distance"], {"speed": cars["speed"]}).weight("speed > 3"),
        models.cauchy(data("newcomb")["time"], scale=3).weight("loc < 33"),
        models.poisson(kicks["deaths"], counts=kicks["years"]).weight("rate < 3/4"),
        models.binomial(saxony["boys"], 12, counts=saxony["families"]).weight("p > 1/2"),
        models.negative_binomial(papers["may"], counts=papers["blocks"]).weight("r < 5"),
        table.weight("association"),
        models.poisson_regression(doctors["deaths"], risks, doctors["years"]).weight("smoker > log(1.25)"),
        models.logistic(flights["failed"], {"temperature": flights["temperature"]}).weight("temperature < 0"),
        models.weibull(data("air-conditioning")["hours"]).weight("shape < 1"),
        models.exponential(patients["weeks"], events=patients["relapsed"]).weight("scale > 20"),
    ]


@pytest.mark.skipif(shutil.which("pdflatex") is None, reason="no TeX is installed")
def test_a_handout_for_every_data_set_of_the_gallery_fits_the_page(tmp_path):
    weights = gallery_weights()
    assert {source for weight in weights for source in weight.data.sources} == set(map(str, GALLERY.glob("*.csv")))
    wide = " + ".join(f"{10**12 + j}*t^{j}" for j in range(1, 12))
    weights.append(Likelihood(f"{7**400}*t^9*(1 - t)/(1 + {wide})", {"t": "[0, 1]"}).weight("t > 1/2"))
    handouts = [weight.explain("latex-document").partition(r"\begin{document}") for weight in weights]
    assert all("likelihood interval" in body and r"\qbezier" in body for *_, body in handouts)
    pages = "\\newpage".join(body.removesuffix(r"\end{document}") for *_, body in handouts)
    assert "Overfull" not in compile_latex("".join([*handouts[0][:2], pages, r"\end{document}"]), tmp_path)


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
