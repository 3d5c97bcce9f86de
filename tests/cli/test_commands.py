import shlex
from fractions import Fraction

import mpmath
import pytest

from exactev import Supremum, Undecided, Value
from exactev.cli.commands import COMMANDS

BINOMIAL = '"p^9*(1-p)^8" --space "p in [0,1]"'
WEIGH = f'weigh {BINOMIAL} --for "p > 0.2"'
WEIGHT = "75668064257812500000000/827240261886336764177"


def holds(record, truth):
    with mpmath.workdps(80):
        return mpmath.mpf(record["lower"]) <= truth() <= mpmath.mpf(record["upper"])


def test_the_first_example(exactev):
    code, out, err = exactev(WEIGH)
    assert (code, err) == (0, "")
    for part in (f"{WEIGHT} ≈ 91.47", "p > 1/5", "p <= 1/5", "log W", "very strong", "exact", "p = 9/17", "p = 1/5"):
        assert part in out


def test_a_weight_in_json(exactev):
    answer = exactev(f"{WEIGH} --format json --digits 10").json
    assert answer["weight"] == {
        "exact": WEIGHT,
        "decimal": "91.47048052",
        "lower": "91.47048051",
        "upper": "91.47048052",
    }
    assert holds(answer["log_weight"], lambda: mpmath.log(mpmath.mpf(WEIGHT)))
    assert (answer["for"], answer["against"], answer["given"]) == ("p > 1/5", "p <= 1/5", None)
    assert (answer["status"], answer["grade"]) == ("exact", "very strong")
    assert [point["p"]["exact"] for point in answer["numerator"]["maximizers"]] == ["9/17"]
    assert Fraction(answer["denominator"]["supremum"]["exact"]) == Fraction(4**8, 5**17)


def test_a_weight_in_latex(exactev):
    out = exactev(f"{WEIGH} --format latex").out
    assert r"$W = \frac{75668064257812500000000}{827240261886336764177} \approx 91.47" in out
    assert r"Against & $p \le \frac{1}{5}$ \\" in out
    assert out.isascii()


@pytest.mark.parametrize(
    ("line", "exact"),
    [
        ('weigh "p" --space "p in [0,1]" --for "p = 0.9" --against "p = 0.3"', "3"),
        ('weigh "p" --space "p in [0,1]" --for "p > 0.25" --given "p <= 0.5"', "2"),
        ('weigh "p" --space "p in [0,1]" --where "p <= 0.5" --where "p != 0" --for "p > 0.25"', "2"),
        ('weigh -x^2 --log --space "x in reals" --for -1<x<1', "exp(1)"),
        ('weigh --log -h^2 --space "h in reals" --for "h > 1"', "exp(-1)"),
        ('weigh "p" --space "p in [0,1]" --for "p > 0"', "oo"),
    ],
)
def test_options_of_weigh(exactev, line, exact):
    assert exactev(f"{line} --format json").json["weight"]["exact"] == exact


def test_huge_counts(exactev):
    line = 'weigh "p^513000000000*(1-p)^487000000000" --space "p in [0,1]" --for "p > 1/2" --format json'
    weight = exactev(line).json["weight"]
    assert weight["decimal"].startswith("7.41077091728")
    assert weight["decimal"].endswith("e+146808077")
    assert len(weight["exact"]) < 200


def test_a_long_exact_form_is_left_to_json(exactev):
    assert "p ≈ 0.292410 (the long exact form is in the JSON format)" in exactev(f"interval {BINOMIAL} --digits 6").out
    (piece,) = exactev(f"interval {BINOMIAL} --format json").json["pieces"]
    assert piece["lower"]["exact"].startswith(f"CRootOf({17**17}*x^17 - ")


def test_a_certified_maximum(exactev):
    line = 'maximum "x*cos(x)" --space "x in [0,1]" --digits 40'
    answer = exactev(f"{line} --format json").json
    assert (answer["status"], answer["supremum"]["exact"], answer["attained"]) == ("certified", None, True)
    (point,) = answer["maximizers"]
    assert holds(point["x"], lambda: mpmath.findroot(lambda x: x * mpmath.tan(x) - 1, 0.86))
    assert f"certified, between {answer['supremum']['lower']} and " in exactev(line).out


def test_a_supremum_that_is_only_approached(exactev):
    line = 'maximum "x/(1+x)" --space "x in [0,oo)" --for "x > 1"'
    answer = exactev(f"{line} --format json").json
    assert (answer["supremum"]["exact"], answer["attained"], answer["maximizers"]) == ("1", False, [])
    assert "oo" in answer["approach"]
    assert answer["approach"] in exactev(line).out


def test_a_plateau_and_an_empty_hypothesis_are_named(exactev):
    line = 'weigh "min(p, 1/2)" --space "p in [0,1]" --for "p > 0.6" --against "p > 2"'
    answer = exactev(f"{line} --format json").json
    assert answer["weight"] == {"exact": "oo", "decimal": "inf", "lower": "inf", "upper": "inf"}
    assert (answer["numerator"]["isolated"], answer["denominator"]["attained"]) == (False, False)
    out = exactev(line).out
    for part in ("W = oo\n", "sup f = 1/2 = 0.5\n", "plateau", "no point of the space"):
        assert part in out


def test_many_maximizers_are_counted_in_text_and_listed_in_json(exactev):
    zeros = "*".join(f"(x-{k})^2" for k in range(12))
    line = f'maximum -{zeros} --log --space "x in reals"'
    assert len(exactev(f"{line} --format json").json["maximizers"]) == 12
    assert "2 more" in exactev(line).out


@pytest.mark.parametrize(
    ("option", "end"),
    [
        ("", lambda: mpmath.sqrt(2 * mpmath.log(8))),
        ("--level 32", lambda: mpmath.sqrt(2 * mpmath.log(32))),
        ("--support 2", lambda: 2),
        ("--confidence 0.95", lambda: mpmath.sqrt(2) * mpmath.erfinv(mpmath.mpf("0.95"))),
    ],
)
def test_the_cut_offs_of_an_interval(exactev, option, end):
    (piece,) = exactev(f'interval -x^2/2 --log --space "x in reals" {option} --format json').json["pieces"]
    assert holds(piece["upper"], end)
    assert holds(piece["lower"], lambda: -end())


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ('"x^2" --space "x in (-1,1]" --level 4', "x in (-1, -1/2] or [1/2, 1]"),
        ('"1/n" --space "n in 1..oo"', "n in 1..8"),
        ('"x/(1+x)" --space "x in [0,oo)" --level 2', "x in [1, oo)"),
        (f"{BINOMIAL} --level 1", "p in {9/17}"),
    ],
)
def test_sets_as_text(exactev, line, shown):
    assert f" {shown}\n" in exactev(f"interval {line}").out


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("", "give a command"),
        ("wiegh", "invalid choice"),
        (f"weigh {BINOMIAL}", "--for"),
        ('weigh "p" --for "p > 0"', "--space"),
        ('maximum --space "p in [0,1]"', "one formula"),
        (f'{WEIGH} --for "p < 1"', "twice"),
        (f"{WEIGH} --digits 0", "whole number"),
        (f"{WEIGH} --digits 1000000000", "whole number"),
        (f"{WEIGH} --timeout -1", "'-1'"),
        (f"{WEIGH} --timeout nan", "positive"),
        (f'{WEIGH} --space "p in [0,2]"', "twice"),
        (f"interval {BINOMIAL} --level 8 --support 2", "not allowed"),
        (f"interval {BINOMIAL} --confidence 95", "confidence"),
        ('interval "p*q" --space "p in [0,1], q in [0,1]"', "--of p"),
        ('maximum "p*rate" --space "p in [0,1]"', "rate"),
        ('maximum "p-1" --space "p in [0,1]"', "negative"),
        ('maximum "9^9^9^9" --space "p in [0,1]"', "large"),
        ('maximum --formula-file no/such/file --space "p in [0,1]"', "no/such/file"),
    ],
)
def test_invalid_input(exactev, line, cause):
    code, out, err = exactev(line)
    assert (code, out) == (2, "")
    assert cause in err.splitlines()[-1] or cause in err.partition("error:")[2]


def test_invalid_input_in_json(exactev):
    outcome = exactev('maximum "p*rate" --space "p in [0,1]" --format json')
    assert (outcome.code, outcome.json["status"]) == (2, "invalid")
    assert outcome.json["reason"] in outcome.err


def test_undefined(exactev):
    outcome = exactev('weigh "x^2" --space "x in reals" --for "x > 0" --format json')
    assert (outcome.code, outcome.json["status"]) == (4, "undefined")


def test_out_of_time(exactev):
    outcome = exactev(f"{WEIGH} --timeout 1e-9 --format json")
    assert (outcome.code, outcome.json["status"]) == (3, "undecided")
    assert "timeout" in outcome.json["reason"]


def test_undecided_bounds_are_rounded_outward(exactev, monkeypatch):
    def give_up(options):
        raise Undecided("too hard & too long", (mpmath.mpf(2) / 3, mpmath.inf))

    monkeypatch.setattr(COMMANDS["weigh"], "run", give_up)
    assert exactev(f"{WEIGH} --digits 3 --format json").json["bounds"] == {"lower": "0.666", "upper": "inf"}
    assert exactev(f"{WEIGH} --digits 3") == (
        3,
        "Answer: undecided\nReason: too hard & too long\nBounds: between 0.666 and inf\n",
        "",
    )
    assert r"too hard \& too long" in exactev(f"{WEIGH} --format latex").out


def test_an_answer_stands_when_its_costly_parts_are_undecided(exactev, monkeypatch):
    def give_up(self):
        raise Undecided("too hard")

    monkeypatch.setattr(Value, "closed_form", property(give_up))
    monkeypatch.setattr(Supremum, "maximizers", property(give_up))
    code, out, _ = exactev(WEIGH)
    assert code == 0
    assert "W ≈ 91.47" in out
    assert "the exact form is undecided: too hard" in out
    assert "maximizers: too hard" in out
    answer = exactev(f"{WEIGH} --format json").json
    assert (answer["weight"]["exact"], answer["weight"]["exact_undecided"]) == (None, "too hard")
    assert (answer["numerator"]["maximizers"], answer["numerator"]["undecided"]) == (None, {"maximizers": "too hard"})


@pytest.mark.parametrize("content", [b"p^9*(1-p)^8", b"\xef\xbb\xbfp^9 *\r\n (1\xe2\x88\x92p)^8\r\n\r\n"])
def test_a_formula_from_a_file(exactev, tmp_path, content):
    path = tmp_path / "my formula.txt"
    path.write_bytes(content)
    assert WEIGHT in exactev(f'weigh --formula-file {shlex.quote(str(path))} --space "p in [0,1]" --for p>0.2').out


@pytest.mark.parametrize(("content", "cause"), [("p".encode("utf-16"), "UTF-8"), (b" " * 5_000_001, "limit")], ids=len)
def test_a_file_that_cannot_be_a_formula(exactev, tmp_path, content, cause):
    path = tmp_path / "formula"
    path.write_bytes(content)
    code, _, err = exactev(f'maximum --formula-file {shlex.quote(str(path))} --space "p in [0,1]"')
    assert code == 2
    assert cause in err


def test_a_long_rational_is_shown_factored(exactev):
    assert "sup f = 2^870/3^2170 ≈" in exactev('maximum "p^1300*(1-p)^870" --space "p in [0,1/3]"').out
