"""pandas, polars and Arrow agree, labels are told from numbers, and margins are never data."""

from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from exactev import InvalidInput
from exactev import models as m
from exactev.problems.fingerprints import fingerprint


@pytest.fixture(params=["pandas", "pandas on arrow", "polars", "arrow"])
def frame(request):
    convert = {
        "pandas": lambda table: table.to_pandas(),
        "pandas on arrow": lambda table: table.to_pandas(types_mapper=pd.ArrowDtype),
        "polars": pl.from_arrow,
        "arrow": lambda table: table,
    }[request.param]
    return lambda **columns: convert(pa.table(columns))


def test_float32_is_its_own_shortest_decimal(frame):
    x = frame(x=pa.array([0.1, 0.2, 0.6], pa.float32()))["x"]
    assert m.normal(x).supremum().maximizers[0]["mu"] == Fraction(3, 10)


@pytest.mark.parametrize("entries", [[1, None], [1.5, None], [1.5, float("nan")], [True, None], ["a", None]])
def test_a_null_is_missing(frame, entries):
    with pytest.raises(InvalidInput, match="row 2: the value is missing"):
        m.linear([1, 2], frame(x=entries))


def test_categories_are_labels(frame):
    table = frame(k=pa.array(["1", "2", "3"]).dictionary_encode())
    assert m.poisson_regression([2, 6, 3], table).names == ("intercept", "k_2", "k_3")
    with pytest.raises(InvalidInput, match="categorical"):
        m.normal(table["k"])


def test_columns_stay_columns(frame):
    rows = m.contingency([[2, 7, 1], [8, 2, 4]]).formula
    assert m.contingency(frame(a=[2, 8], b=[7, 2], c=[1, 4])).formula == rows
    assert m.contingency(frame(arm=["x", "y"], a=[2, 8], b=[7, 2], c=[1, 4])).formula == rows
    table = np.array([[1, 2], [2, 4], [3, 3]])
    assert m.repeated_measures(frame(a=table[:, 0], b=table[:, 1])).weight("unequal means") == m.repeated_measures(
        table
    ).weight("unequal means")
    with pytest.raises(InvalidInput, match="must be one column"):
        m.normal(frame(a=[1, 2], b=[3, 4]))


def test_iid_reads_only_the_columns_that_it_mentions(frame):
    table = frame(id=["a", "b", None], x=[1, 2, 6], notes=[1.5, None, 2], exp=[1, 1, 2])
    f = m.iid("exp(-(x - mu)^2)", table, {"mu": "reals"})
    assert f.supremum().maximizers[0]["mu"] == 3 and [each.name for each in f.data.columns] == ["x"]
    assert m.iid("1/t", table, {"t": "(0, oo)"}, support="[0, t]").supremum().maximizers[0]["t"] == 6


def test_a_fingerprint_sees_every_row(frame):
    assert fingerprint(frame(x=[0] * 50 + [1] + [0] * 50)) != fingerprint(frame(x=[0] * 50 + [2] + [0] * 50))


def test_a_fingerprint_sees_rows_under_a_repeated_index_and_categories():
    assert len({fingerprint(pd.DataFrame({"d": [first, 2]}, index=[0, 0])) for first in (1, 9)}) == 2
    assert fingerprint(pd.Series([1, 2])) != fingerprint(pd.Series([1, 2], dtype="category"))


@pytest.mark.parametrize(
    ("entries", "slopes"),
    [
        (pd.Categorical([1, 2, 3, 1]), ("d_2", "d_3")),
        (["6-MP", "6-MP", "control", "control"], ("d_control",)),
        (["6-MP", "5-FU"] * 2, ("d_5_FU",)),
        (["18-24", "25-34"] * 2, ("d_25_34",)),
        (list("YNny"), ("d",)),
        (list("TFFT"), ("d",)),
        (list("NTNT"), ("d_T",)),
        (list("FMFM"), ("d_M",)),
    ],
)
def test_labels_and_flags(entries, slopes):
    assert m.poisson_regression([1, 2, 4, 8], {"d": entries}).names[1:] == slopes


@pytest.mark.parametrize("entries", [["5 mg", "10 mg"], ["<5", "7"], ["2020-01-02", "2020-01-03"], ["$3", "$4"]])
def test_spoilt_numbers_are_no_labels(entries):
    with pytest.raises(InvalidInput, match="not a finite number"):
        m.linear([1, 2], {"d": entries})


def test_letters_as_outcomes():
    assert m.binomial(pa.array(list("YNY")), 1).formula == m.binomial(list("tft"), 1).formula
    assert m.binomial(list("YNY"), 1).supremum().maximizers[0]["p"] == Fraction(2, 3)


CROSSED = pd.crosstab(pd.Series(list("aabbb")), pd.Series(list("xyxyy")), margins=True)
STACKED = CROSSED.stack().reset_index()


@pytest.mark.parametrize(
    "call",
    [
        lambda: m.contingency(CROSSED),
        lambda: m.contingency(CROSSED.iloc[:, :2]),
        lambda: m.contingency(CROSSED.iloc[:2]),
        lambda: m.contingency(CROSSED.to_numpy()),
        lambda: m.contingency(row=STACKED.iloc[:, 0], column=STACKED.iloc[:, 1], counts=STACKED[0]),
        lambda: m.multinomial(CROSSED["x"]),
        lambda: m.multinomial({"a": 1, "b": 2, "Total": 3}),
        lambda: m.repeated_measures({"a": [1, 2], "b": [3, 5], "Mean": [2, 3.5]}),
        lambda: m.one_way([1, 2, 4, 7], ["a", "a", "b", "Total"]),
        lambda: m.iid("-(x-t)^2", pl.DataFrame({"id": ["a", "b", "Sum"], "x": [1, 2, 3]}), {"t": "reals"}, log=True),
    ],
)
def test_margins_are_never_data(call):
    with pytest.raises(InvalidInput, match="margin|no observation"):
        call()


def test_an_array_of_samples_could_lie_either_way():
    with pytest.raises(InvalidInput, match="rows or the columns"):
        m.one_way(np.ones((2, 3)))


def test_a_category_may_have_the_name_of_a_margin():
    assert m.multinomial({"none": 3, "some": 5, "all": 9}).names == ("p_none", "p_some", "p_all")


@pytest.mark.parametrize("labels", [["a", "b", "c", None], [None, "b", "c", "Total"], [1, 2, 3, None]])
def test_a_total_is_refused_beside_null_labels(frame, labels):
    with pytest.raises(InvalidInput, match=r"row 4 .* may be no observation"):
        m.iid("exp(-(x - mu)^2)", frame(id=labels, x=[1, 2, 5, 8]), {"mu": "reals"})


def test_a_total_is_refused_below_numbered_rows():
    with pytest.raises(InvalidInput, match="row 4 is labelled 'Total'"):
        m.iid("exp(-(x - mu)^2)", pd.DataFrame({"id": [1, 2, 3, "Total"], "x": [1, 2, 5, 8]}), {"mu": "reals"})


def test_a_column_of_sizes_is_a_margin(frame):
    with pytest.raises(InvalidInput, match="'n' in the table may be a margin"):
        m.contingency(frame(group=["a", "b"], yes=[3, 4], no=[5, 9], n=[8, 13]))
