import io
import re
import sys
from fractions import Fraction

import openpyxl
import pytest

from exactev import InvalidInput
from exactev.models.numbers import read_numbers
from exactev.problems.data import read_table

CLEAN = "extra,group\n0.7,1\n-1.6,1\n2,2\n"
VALUES = [Fraction(7, 10), Fraction(-8, 5), 2]


def column(content, name="extra", hint=True, **options):
    source = io.BytesIO(content.encode() if isinstance(content, str) else content)
    numbers = read_numbers("x", read_table(source, columns=[name] * hint, **options)[name])
    return [Fraction(numerator, numbers.denominator) for numerator in numbers.numerators.tolist()]


@pytest.mark.parametrize("hint", [True, False])
@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\n\n"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " | "),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t").replace(".", ","),
        CLEAN.replace("\n", ",,\n") + ",,,\n",
        CLEAN.upper(),
        "Sleep; a study\n" + CLEAN,
        "Extra\n" + CLEAN,
        "Sleep, a study\n\n" + CLEAN,
        "sep=;\r\n" + CLEAN.replace(",", ";"),
        '"","extra"\n"1","0,7"\n"2","-1,6"\n"3","2"\n',
        "extra\n0,7\n-1,6\n2\n\n",
        "# Exported\n# by hand\nextra\n0.7\n-1.6\n2\n",
        "extra;\n0,7;\n-1,6;\n2;\n",
        "Sleep\n\nextra\n7e-1\n−1.6\n2\n",
        "\ufeffSleep, 1908;;\r\n;;\r\n Extra ;Group;\r\n0,7;1;\r\n;;\r\n-1,6;1;\r\n2;2;",
    ],
)
def test_the_same_data_however_saved(content, hint):
    assert column(content, hint=hint) == VALUES


def test_cells_never_pass_through_floats():
    assert column("extra\n0.10000000000000000000001\n") == [Fraction(10**22 + 1, 10**23)]


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ("extra;b\n1,234;0,5\n", {}, ["1.234"]),
        ("extra;b\n1,234;1\n", {"decimal": ","}, ["1.234"]),
        ("extra;b\n1,234;1\n", {"decimal": "."}, ["1234"]),
        ("extra;b\n1.234,5;1\n1 000;1\n", {}, ["1234.5", "1000"]),
        ("extra,b\n1.234,1\n", {}, ["1.234"]),
        ('extra,b\n"1,234,567",1\n', {}, ["1234567"]),
        ("extra  b\n1.5 1\n", {"delimiter": " "}, ["1.5"]),
        ("extra\n1.5\n".encode("utf-16"), {"encoding": "utf-16"}, ["1.5"]),
        ("1.5,7\n2,8\n", {"name": "1"}, ["1.5", "2"]),
    ],
)
def test_spellings(content, options, expected):
    assert column(content, **options) == list(map(Fraction, expected))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Title\nextra,b\n1,1\n\nNA,2\n", "column 'extra', row 5: the value is missing (NA)"),
        ("b,extra\n1,1\n2\n3,3\n", "row 3: the value is missing"),
        ("extra\n1\n\n2\n", "row 3 is blank"),
        ('extra\n1\n""\n2\n', "row 3 is blank"),
        ('extra\n""\n1\n2\n', "row 2 is blank"),
        ('extra\n1\n2\n""\n', "row 4 is blank"),
        ("extra;b\n1,234;1\n", "row 2: 1,234 may be 1.234 or 1234"),
        ("extra;b\n1.234;0,5\n", "row 2: 1.234 may be"),
        ('extra,b\n"1,234",1\n2.5,1\n', "row 2: 1,234 may be"),
        ("extra;b\n1,5;1\n2.5;1\n", "row 3: 2.5 has a decimal point"),
        ("extra,b\n1,5,1\n2,5,1\n", "row 2 has 3 cells"),
        ("b,extra\na,1\nb,2\nTotal,3\n", "row 4 is labelled 'Total'"),
        ('extra,b\n1,"a\n2,b\n', "row 2: unexpected end of data"),
        ("extra,b\n2020-01-02,1\n", "row 2: '2020-01-02' is not a finite number"),
        ("extra,extra\n1,2\n", "2 columns named 'extra'"),
        ("extras,b\n1,2\n", "Did you mean extras?"),
        ("extra,b\n", "no data below its header"),
        ("\n \n", "it is empty"),
        (b"extra\n\xe9", "not UTF-8 text"),
        (b"PK\x03\x04", "no readable .xlsx"),
    ],
)
def test_doubt_is_named(content, message):
    with pytest.raises(InvalidInput, match=re.escape(message)):
        column(content)


@pytest.mark.parametrize(("content", "message"), [("1,a\n2,b\n", "header or data"), ("<5\n7\n", "row 1: '<5'")])
def test_a_first_row_of_data_is_never_lost_as_a_header(content, message):
    with pytest.raises(InvalidInput, match=message):
        column(content, "1")


@pytest.mark.parametrize(
    "options", [{"encoding": "\0"}, {"encoding": "rot13"}, {"delimiter": ";;"}, {"decimal": "x"}, {"sheet": "a"}]
)
def test_bad_options(options):
    with pytest.raises(InvalidInput):
        column(CLEAN, **options)


def workbook(**sheets):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(saved)
    return saved.getvalue()


def test_workbooks():
    rows = [["Sleep"], [], [None, "Extra", "group"], [None, 0.7, 1], [None, "-1.6", 1], [], [None, 2, 2]]
    assert column(workbook(data=rows)) == VALUES
    assert column(workbook(notes=[["a"]], data=rows), sheet="Data") == VALUES
    assert column(workbook(notes=[["a"]], data=rows)) == VALUES
    with pytest.raises(InvalidInput, match="--sheet: old, new"):
        column(workbook(old=rows, new=rows))
    with pytest.raises(InvalidInput, match="row 8: the value is missing"):
        column(workbook(data=[*rows, [None, "=1+1", 2]]))


def test_a_workbook_without_openpyxl_names_the_extra(monkeypatch):
    content = workbook(data=[[1]])
    monkeypatch.setitem(sys.modules, "openpyxl", None)
    with pytest.raises(InvalidInput, match=re.escape("exactev[xlsx]")):
        column(content)


def test_selected_rows_keep_their_numbers():
    table = read_table(io.StringIO("x,g\n1,a\n2,b\nNA,b\n"))
    assert list(table.select("g", "A")["x"]) == ["1"]
    with pytest.raises(InvalidInput, match="row 4"):
        read_numbers("x", table.select("g", "b")["x"])
