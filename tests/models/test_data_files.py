import io
import re
import sys
import zipfile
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


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ('"extra" "g"\n"1" 1.5 "a b"\n"2" 2.5 "a"\n', {}, "1.5 2.5"),  # R's write.table
        ('"extra"\t"g"\n"1"\t1.5\t"a"\n"2"\t2.5\t"a"\n', {}, "1.5 2.5"),
        ('"extra"\n"1" 1.5\n"2" 2.5\n', {}, "1.5 2.5"),
        ("tags,extra\na;b,1\nc;d,5\n", {}, "1 5"),
        ("tags,extra\na;b,1\nc;d,5\n", {"hint": False}, "1 5"),
        ("id extra\n1 100\n2 200\n", {}, "100 200"),
        ("body mass\n1 100\n2 200\n", {"name": "body mass"}, "1100 2200"),
        ("1,5\n4,25\n", {"name": "1", "decimal": ","}, "1.5 4.25"),
        ("1,5\n4,25\n", {"name": "1", "delimiter": ","}, "1 4"),
        ("0\n1.5\n2.5\n", {"name": "0", "header": True}, "1.5 2.5"),
        ("0\n1.5\n2.5\n", {"name": "1", "header": False}, "0 1.5 2.5"),
        ("day;extra\n01.03;1,234\n02.03;0,5\n", {}, "1.234 0.5"),
        ('extra,b\n1.234,"1,2"\n0.5,3\n', {}, "1.234 0.5"),
        ("extra;b\n1.234,5;1\n2.500;1\n", {}, "1234.5 2500"),
        ("name,extra\nAnna,7\nSD,2\nMax,3\n", {}, "7 2 3"),
        ("kind,extra\ntotal,1\ntotal,2\npartial,5\ntotal,3\n", {}, "1 2 5 3"),
        ("kind,extra\ntotal,1\npartial,2\ntotal,5\npartial,3\n", {}, "1 2 5 3"),
        ("mark,extra\naverage,7\ngood,2\npoor,5\n", {}, "7 2 5"),
        ("mark,extra\ngood,1\naverage,2\npoor,5\naverage,3\n", {}, "1 2 5 3"),
    ],
)
def test_an_ordinary_file_is_read(content, options, expected):
    assert column(content, **options) == list(map(Fraction, expected.split()))


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("0\n1.5\n2.5\n", "1", "header or data"),
        (",0\n0,1.5\n1,2.5\n", "2", "header or data"),
        ("Y\nN\nN\n", "1", "header or data"),
        ("1,5\n4,25\n", "1", "one number or several"),
        ("1 100\n2 200\n", "1", "one number or several"),
        ("x\tshare\n1.234\t0,5\n987\t0,25\n", "x", "1.234 may be"),
        ('x,items\n"1,234","1,2"\n987,4\n', "x", "1,234 may be"),
        ("x\titems\n1,234\t1,2\n987\t4\n", "x", "1,234 may be"),
        ("day;x;y\n01.03;1.234;1,5\n03.03;988;3,5\n", "x", "1.234 may be"),
        ("day;x\n01.03;1.234\n03.03;988\n", "x", "1.234 may be"),
        ("1,5\n2\n4,25\n", "1", "one number or several"),
        ("sex,x\nF,1\nF,2\nM,3\nM,4\nTotal,4\nTotal,6\n", "x", "row 6 is labelled 'Total'"),
        ("id,x\na,1\nb,2\nc,6\nAll,7\nSD,2\n", "x", "row 5 is labelled 'All'"),
        ("id,x\na,1\nb,2\nc,7\nMean of all,3\n", "x", "row 5 is labelled"),
        ("id,x\nTotal,9\na,1\nb,2\nc,6\n", "x", "row 2 is labelled 'Total'"),
        ("id,x\na,1\nb,2\nc,6\nAll,9\n", "x", "row 5 is labelled 'All'"),
        ("id,x\na,1\nb,2\nc,6\nSD,2.6\n", "x", "row 5 is labelled 'SD'"),
        ("id,x\na,1\nb,2\nc,6\n,9\n", "x", "row 5 has no label"),
        ("id,x\n1,1\n2,2\n3,6\n,9\n", "x", "row 5 has no label"),
        ("g,x\na,1\na,2\nTotal (n=2),3\nb,6\nb,3\n", "x", "row 4 is labelled"),
        ("g,x\na,1\na,2\na Total,3\nb,6\nb,3\nb Total,9\nc,1\n", "x", "row 4 is labelled"),
        ("g;x\na;1\na;2\nAverage;1,5\nb;6\nb;3\nAverage;4,5\n", "x", "row 4 is labelled"),
    ],
)
def test_what_reads_two_ways_is_refused(content, name, message):
    with pytest.raises(InvalidInput, match=re.escape(message)):
        column(content, name)


def test_selecting_leaves_summaries_behind_and_never_splits_a_number():
    table = read_table(io.StringIO("sex,dose,x\nF,0.5,1\nM,0.50,2\nTotal,1,3\nF,1,4\n"))
    assert list(table.select("sex", "F")["x"]) == ["1", "4"]
    with pytest.raises(InvalidInput, match="one label or two"):
        table.select("dose", 0.5)


def test_the_numbers_of_a_workbook_are_numbers():
    content = workbook(data=[["extra"], [1.234], ["2,5"], [3]])
    assert column(content) == column(content, decimal=",") == [Fraction("1.234"), Fraction("2.5"), 3]
    with pytest.raises(InvalidInput, match="row 3: the value is missing .a formula with no saved value"):
        column(workbook(data=[["extra", "y"], [1, 2], ["=A2+1", "=B2+1"], [5, 6]]))


def test_a_formula_counts_as_its_saved_value_unless_it_sums_up_its_column():
    def saved(formula):
        content = io.BytesIO()
        source = io.BytesIO(workbook(data=[["extra"], [1], [2], [formula]]))
        with zipfile.ZipFile(source) as book, zipfile.ZipFile(content, "w") as copy:
            for name in book.namelist():
                copy.writestr(name, re.sub(rb"<v ?/>|<v></v>", b"<v>3</v>", book.read(name)))
        return content.getvalue()

    assert column(saved("=A3+1")) == [1, 2, 3]
    with pytest.raises(InvalidInput, match="row 4: .*its column"):
        column(saved("=SUM(A2:A3)"))


def test_too_many_rows_are_refused_before_they_are_read():
    with pytest.raises(InvalidInput, match="limit of 5,000,000 rows"):
        column("extra\n" + "1\n" * 6_000_000)


@pytest.mark.parametrize(
    "rows",
    [
        "Std. Error,0.882",
        "Average,2\nRange,3",
        ",7\n,2.33",
        ",2.33\n,1.53",
        "NA,7",
        "-,7",
        "Tot.,7",
        "Итого,7",
        "grand_total,7",
        "GrandTotal,7",
        "mean_extra,2.33",
    ],
)
@pytest.mark.parametrize("ids", ["123", "abc"])
def test_summaries_under_other_labels_are_refused(ids, rows):
    with pytest.raises(InvalidInput, match=r"row 5 .* may be no observation"):
        column("id,extra\n{},1\n{},2\n{},4\n".format(*ids) + rows)


@pytest.mark.parametrize("labels", [[*"abc", ""], ["ok", "error", "ok", "error"], [*"123", "control"]])
def test_a_column_of_zeros_shows_no_summary(labels):
    assert len(column("id,extra\n" + "".join(f"{label},0\n" for label in labels))) == 4


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("id,extra\n1,1\n2,2\n3,4\nRazem,7\n", {}, "row 5 is labelled 'Razem'"),
        ("id,extra\n1,1\nNA,2\n3,4\nRazem,7\n", {}, "row 5 is labelled 'Razem'"),
        ("id,extra\na,3\n,1\nc,4\nd,1\ne,5\n,14\n", {}, "row 7 has no label"),
        ("g,extra\na,3\nb,1\nTotal,4\nc,5\nTotal,5\nTotal,9\n", {}, "row 4 is labelled 'Total'"),
        ("g,extra\na,3\nTotal,3\nb,4\nTotal,4\n", {}, "row 3 is labelled 'Total'"),
        ("id,extra\na,1\nb,2\nc,3\nd,9\nN,4\n", {}, "row 6 is labelled 'N'"),
        ("g,extra\na,1\na,2\n,3\nb,4\nb,5\n,9\n", {}, "row 4 has no label"),
        ("Inf\n1\n2\n", {"name": "1"}, "row 1: 'Inf' is not a finite number"),
        ("a extra c\n1 2 3\n4  6\n", {"delimiter": " "}, "row 3 has 2 of 3 cells"),
        ("extra b\n" + "1 2\n" * 250 + "3\n", {}, "row 252 has 1 of 2 cells"),
        ("sex,smoke,extra\nm,yes,1\nsex,smoke,extra\nf,no,2\n", {"name": "sex"}, "row 3 repeats the header"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_rows_that_are_no_data_are_refused(content, options, message):
    with pytest.raises(InvalidInput, match=message):
        column(content, **options)


@pytest.mark.parametrize(
    ("labels", "values"),
    [
        ("Ann,Max,Bo,Cy", [1, 1, 0, 1]),
        ("part,total,part,part,total,part,part", [3, 5, 6, 4, 1, 2, 8]),
        ("a,b,c,", [10, 10, 10, 10]),
        ("M,MN,N", [5, 7, 2]),
        ("0,1,2,3,more", [9, 5, 3, 1, 2]),
    ],
)
def test_real_rows_are_not_taken_for_summaries(labels, values):
    rows = [f"{label},{value}" for label, value in zip(labels.split(","), values, strict=True)]
    assert column("\n".join(["id,extra", *rows])) == values


def test_headings_may_be_labels_too():
    table = read_table(io.StringIO("smoker,ill\nsmoker,ill\nsmoker,well\nnever,well\n"), header=True)
    assert len(table) == 3


def test_signs_and_genotypes_are_labels():
    table = read_table(io.StringIO("gene,test,k\nAA,+,1\nAa,-,2\naa,+,3\n"))
    assert [list(table.select("gene", each)["k"]) for each in ("AA", "Aa", "aa")] == [["1"], ["2"], ["3"]]
    assert list(table.select("test", "-")["k"]) == ["2"]


@pytest.mark.parametrize(
    ("formula", "is_summary"),
    [("SUM(A2:A3)/COUNT(A2:A3)", True), ("SUBTOTAL(109,Table1[extra])", True), ("SUM(Other!A2:A3)", False)],
)
def test_a_formula_over_its_own_column_is_a_summary(formula, is_summary):
    saved = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(workbook(a=[["extra"], [1], [2], [77]]))) as old,
        zipfile.ZipFile(saved, "w") as new,
    ):
        for member in old.namelist():
            new.writestr(member, old.read(member).replace(b"<v>77</v>", f"<f>{formula}</f><v>77</v>".encode()))
    if is_summary:
        with pytest.raises(InvalidInput, match="row 4"):
            column(saved.getvalue())
    else:
        assert column(saved.getvalue()) == [1, 2, 77]
