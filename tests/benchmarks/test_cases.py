import json

import pytest

pytest.importorskip("resource", reason="the harness needs fork and CPU timers")

from benchmarks import certificates  # noqa: E402
from benchmarks.cases import main  # noqa: E402


def test_a_case_file_is_decided_and_followed_up(tmp_path, capsys):
    rate = {"id": "rate", "loglik": "log(r) - r*x", "space": {"r": "(0, oo)"}, "data": {"x": [1, 2]}, "point": {"r": 1}}
    path = tmp_path / "cases.json"
    path.write_text(json.dumps([rate]), encoding="utf-8")
    main([str(path), "--follow", "--runs", "1"])
    printed = capsys.readouterr().out
    row = next(line for line in printed.splitlines() if line.startswith("| rate |"))
    assert row.count(" ms") == 3 and "1 of 1 (100%)" in printed


def test_the_decided_cases_are_certified(tmp_path, capsys):
    coin = {"id": "coin", "ask": "weight", "likelihood": "p*(1-p)", "space": {"p": "Interval(0, 1)"}, "h1": "p > 1/5"}
    other = {"id": "other", "loglik": "-zeta(3, x)", "space": {"x": "[1, 2]"}, "data": None}
    path = tmp_path / "cases.json"
    path.write_text(json.dumps([coin, other]), encoding="utf-8")
    certificates.main([str(path)])
    printed = capsys.readouterr().out
    assert "1 of 2 decided" in printed and "| cases other | no certificate: the problem holds" in printed
