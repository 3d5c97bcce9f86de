"""Formulas: their columns, their names, and that none is ever run."""

import formulaic
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from flint import fmpq

from exactev import InvalidInput, regression
from exactev.models.design import as_floats

COLUMNS = {
    "y": [1.2, 0.4, 2.2, 3.1, 0.7, 1.9, 2.5, 0.3],
    "x": [0.1, 0.7, 0.3, 1.2, 0.9, 0.4, 2.0, 1.1],
    "my z": [3, 1, 4, 1, 5, 9, 2, 6],
    "g": list("bacbacba"),
    "h": list("uuvvuvuv"),
    "notes": ["?", None, "", "a", "b", None, "c", "d"],
}
DATA = pd.DataFrame(COLUMNS)


def design(terms, data=DATA):
    return regression.glm(f"y ~ {terms}", data).design["mean"]


@pytest.mark.parametrize(
    "terms",
    [
        "x * g",
        "0 + g + g:x",
        "g:h",
        "g / h - 1",
        "(x + `my z` + h)**2",
        "C(g, contr.treatment('b')) + C(h, Sum):x",
        "C(g, contr.poly) + C(h, levels=['v', 'u'])",
        "np.log(`my z` + 1) + I(x**2/3 - x) + {x/y} + I(x > 0.7)",
        "poly(x, 2) + scale(y)",
        "bs(x, df=4) + center(y):g",
    ],
)
def test_the_columns_are_those_of_formulaic(terms):
    ours = [np.broadcast_to(as_floats(column), 8) for column in design(terms).values()]
    np.testing.assert_allclose(np.transpose(ours), formulaic.model_matrix(terms, DATA).astype(float), atol=1e-14)


def test_products_are_exact():
    columns = design("x:`my z` + I(x**2)")
    assert (columns["x_my_z"][0], columns["x_2"][0]) == (fmpq(3, 10), fmpq(1, 100))


def test_names_can_be_typed_in_a_hypothesis():
    f = regression.glm("log(y) ~ C(g) + np.log(x) + h:x", DATA)
    assert f.names == ("intercept", "g_b", "g_c", "log_x", "h_u_x", "h_v_x", "sigma")
    assert f.weight("g_b > 0") > 0 and f.hypotheses["no effect"].count("= 0") == 5


def test_a_dot_is_every_column_that_has_no_other_part():
    assert regression.glm("y ~ .", DATA[["y", "x", "my z"]], weights="my z").names == ("intercept", "x", "sigma")


@pytest.mark.parametrize("frame", [dict, pl.DataFrame, pa.table])
def test_every_kind_of_table_gives_one_model(frame):
    assert regression.glm("y ~ x + g", frame(COLUMNS)).formula == regression.glm("y ~ x + g", DATA).formula


def test_a_declared_order_chooses_the_reference():
    in_pandas = DATA.assign(g=pd.Categorical(DATA.g, ["c", "unused", "b", "a"]))
    in_polars = pl.DataFrame(COLUMNS).with_columns(pl.col("g").cast(pl.Enum(["c", "b", "a"])))
    in_arrow = pa.table(DATA.assign(g=pd.Categorical(DATA.g, ["c", "b", "a"], ordered=True)))
    for data in (in_pandas, in_polars, in_arrow):
        assert list(design("g", data)) == ["intercept", "g_b", "g_a"]


@pytest.mark.parametrize(
    "factor",
    [
        "open({path}, 'w')",
        "{{__import__('pathlib').Path({path}).touch()}}",
        "np.save({path}, x)",
        "x.to_csv({path})",
        "I(x + open({path}, 'w'))",
        "C(g, open({path}, 'w'))",
        "C(g, contr.treatment(open({path}, 'w')))",
        "C(g, levels=[open({path}, 'w')])",
        "poly(x, open({path}, 'w'))",
        "Q(open({path}, 'w'))",
    ],
)
def test_a_formula_is_never_run(factor, tmp_path):
    with pytest.raises(InvalidInput):
        design(factor.format(path=repr(str(tmp_path / "made"))))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("y ~ X", "no column 'X'.*Did you mean x"),
        ("y ~ notes", "notes, row 1: the value is missing"),
        ("y ~ log(x - 0.3)", r"log\(x - 0.3\), row 1: it has no finite value"),
        ("y ~ I(x**9**9**9)", "no finite value|too large"),
        ("y ~ (x", "cannot be read"),
        ("y ~ (x + y + g)**30", "multiplies out into over"),
        ("y ~ " + "*".join(f"x{place}" for place in range(30)), "multiplies out into over"),
        ("y ~ C(g, TREATMENT)", "TREATMENT is unknown"),
        ("y ~ C(g, levels=3)", "levels= is a list of labels"),
        ("x + g", "one response"),
        ("y + x ~ g", "one response"),
        ("y ~ x | g", "one response"),
        ("g ~ x", "g, row 1"),
        ("y ~ C(g, Treatment('q'))", "contrasts of g"),
        ("y ~ C(g, levels=['a', 'b'])", "'c' is not among the levels"),
        ("y ~ poly(x, 10**9)", "not understood"),
        ("y ~ poly(x, 1000000000)", "parameters"),
        (None, "a formula is text"),
    ],
)
def test_a_bad_formula_is_named(formula, words):
    with pytest.raises(InvalidInput, match=words):
        regression.glm(formula, DATA)


def test_a_factor_of_one_leaves_the_intercept_alone():
    assert regression.glm("y ~ 1:x", DATA).names == ("intercept", "x", "sigma")
