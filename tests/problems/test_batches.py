"""Batches: order, isolation and resuming, with real processes and a real Dask cluster."""

import csv
import json
import multiprocessing
import os
import re
import signal
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import closing
from fractions import Fraction
from functools import partial
from itertools import count, islice

import numpy as np
import pytest

from exactev import InvalidInput
from exactev.cli import main
from exactev.problems import Batch, read_batch, read_results, scheduling
from exactev.problems import cluster as cluster_module

NO_DASHBOARD = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}  # its HTTP port opens even so
LOOPBACK = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": NO_DASHBOARD}
QUESTIONS = [{"ask": "weight", "for": "p = 1/2", "against": "p = 1/4"}]
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals and file locks")


def coin(k):
    """Its weight is 2^k."""
    return {"id": f"coin {k}", "likelihood": f"p^{k}", "space": "p in [0, 1]", "questions": QUESTIONS}


def weights(records):
    return [Fraction(record["answers"][0]["weight"]["exact"]) if record["answers"] else None for record in records]


def save_lines(path, problems):
    path.write_text("".join(json.dumps(problem) + "\n" for problem in problems))
    return str(path)


def test_a_problem_that_is_invalid_hangs_or_kills_costs_only_its_row(capsys):
    stuck_with_the_gil = partial(re.match, "(a+)+$", "a" * 80 + "b")
    troubles = [{**coin(2), "likelihood": "q"}, stuck_with_the_gil, partial(os._exit, 9)]
    troubles += [None, {**coin(2), "id": lambda: "no pickle"}, partial(print, "noise")]
    problems = [each for k, trouble in enumerate(troubles) for each in (coin(k), trouble)]
    records = list(Batch(jobs=2, limit=2, progress=True).results(problems))
    assert [record["row"] for record in records] == list(range(1, 13))
    assert weights(records[::2]) == [2**k for k in range(6)]
    statuses = [record["status"] for record in records[1::2]]
    assert statuses == ["invalid", "undecided", "crashed", "invalid", "crashed", "invalid"]
    assert (records[1]["id"], records[3]["reason"]) == ("coin 2", "stopped at the limit of 2 s")
    assert "12 of 12 problems done" in capsys.readouterr().err


def test_an_endless_supply_is_read_only_a_little_ahead():
    supply = count()
    with closing(scheduling.run_in_order((partial(abs, k) for k in supply), limit=60, jobs=2)) as results:
        assert list(islice(results, 3000)) == list(range(3000))
    assert next(supply) <= 3000 + (scheduling.MOST_WAITING_CHUNKS + 5) * scheduling.MOST_IN_CHUNK


@posix_only
def test_a_worker_killed_from_outside_loses_nothing():
    calls = [partial(os.getpid)] + [partial(time.sleep, 0.05)] * 6 + [partial(os.getpid)]
    results = scheduling.run_in_order(calls, limit=60, jobs=1)
    os.kill(first := next(results), signal.SIGKILL)
    *slept, last = results
    assert slept == [None] * 6
    assert last != first
    with pytest.raises(ProcessLookupError):  # and no worker outlives its batch
        os.kill(last, 0)


def test_threads_survive_a_problem_that_kills():
    with ThreadPoolExecutor(1) as threads:
        assert weights(Batch(executor=threads).results([coin(1), partial(os._exit, 1), coin(2)])) == [2, None, 4]


def test_a_broken_executor_is_replaced_by_local_processes():
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as pool:
        records = Batch(executor=pool, jobs=1).results(map(coin, range(40)))
        first = next(records)
        pool.submit(os._exit, 1)
        with pytest.warns(RuntimeWarning, match="goes on in local processes"):
            assert weights([first, *records]) == [2**k for k in range(40)]


@posix_only
@pytest.mark.filterwarnings("error:the executor failed")
def test_a_dask_cluster_that_loses_a_worker(tmp_path):
    distributed = pytest.importorskip("distributed")
    cluster = distributed.LocalCluster(n_workers=2, threads_per_worker=1, local_directory=tmp_path, **LOOPBACK)
    with cluster, distributed.Client(cluster) as client:
        records = Batch(executor=client.get_executor(), jobs=2).results(map(coin, range(100)))
        first = next(records)
        os.kill(min(client.run(os.getpid).values()), signal.SIGKILL)
        assert weights([first, *records]) == [2**k for k in range(100)]
        problems, output = save_lines(tmp_path / "in.jsonl", map(coin, range(5))), tmp_path / "out.jsonl"
        assert main(["batch", problems, "--output", str(output), "--dask", cluster.scheduler_address]) == 0
    assert weights(read_results(output)) == [1, 2, 4, 8, 16]


def test_the_absence_of_dask_names_the_extra(tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "distributed", None)
    problems = save_lines(tmp_path / "in.jsonl", [coin(1)])
    assert main(["batch", problems, "--output", str(tmp_path / "out.jsonl"), "--dask", "unused"]) == 2
    assert "exactev[dask]" in capsys.readouterr().err


@posix_only
@pytest.mark.parametrize(("stop", "code"), [("SIGKILL", -9), ("SIGINT", 130)])
def test_a_stopped_run_resumes_with_nothing_lost_or_doubled(tmp_path, capsys, stop, code):
    output = tmp_path / "out.jsonl"
    arguments = ["batch", save_lines(tmp_path / "in.jsonl", map(coin, range(200))), "--output", str(output)]
    # A shell starts background jobs with Ctrl-C ignored, which their children inherit.
    hears = partial(signal.signal, signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen([sys.executable, "-m", "exactev", *arguments, "--jobs", "1"], preexec_fn=hears) as run:
        while run.poll() is None and not (output.exists() and output.read_bytes().count(b"\n") >= 3):
            time.sleep(0.005)
        run.send_signal(signal.SIGSTOP)
        try:
            assert main(arguments) == 2
            assert "another run is writing" in capsys.readouterr().err
        finally:
            run.send_signal(getattr(signal, stop))
            run.send_signal(signal.SIGCONT)
    assert run.returncode == code
    earlier = output.read_bytes()
    assert earlier.count(b"\n") < 200
    assert main(arguments) == 0
    assert output.read_bytes().startswith(earlier)
    assert weights(map(json.loads, output.read_text().splitlines())) == [2**k for k in range(200)]


def test_resuming_mends_a_torn_line_and_spoils_no_other_file(tmp_path):
    output, batch, problems = tmp_path / "out.jsonl", Batch(jobs=1), [coin(1), coin(2), coin(3)]
    batch.write(problems, output)
    whole = output.read_bytes()
    output.write_bytes(whole[:-9])
    assert batch.write(problems, output) == {"exact": 3}
    assert output.read_bytes() == whole
    for other, others in [(batch, problems[::-1]), (batch, problems[:2]), (Batch(digits=9), problems)]:
        with pytest.raises(InvalidInput, match="answers another problem"):
            other.write(others, output)
    assert output.read_bytes() == whole
    for content in (b"my notes", b'{"a": 1}\n', whole + whole):
        output.write_bytes(content)
        with pytest.raises(InvalidInput, match="is not row"):
            batch.write(problems, output)
        assert output.read_bytes() == content


def test_changed_data_are_not_resumed(tmp_path):
    column = np.arange(2000)  # printed, its middle would be left out
    (tmp_path / "x.csv").write_text("x\n1\n2\n")
    poisson = {"model": "poisson", "questions": [{"ask": "maximum"}]}
    problems = [{**poisson, "arguments": {"x": column}}, {**poisson, "data": "x.csv", "arguments": {"x": "$x"}}]
    write = partial(Batch(jobs=1, folder=tmp_path).write, problems, tmp_path / "out.jsonl")
    assert write() == write() == {"exact": 2}
    (tmp_path / "x.csv").write_text("x\n1\n3\n")
    with pytest.raises(InvalidInput, match="row 2 .* other data"):
        write()
    column[1000] = 0
    with pytest.raises(InvalidInput, match="row 1 .* other data"):
        write()


def test_a_table_of_genes(tmp_path, capsys):
    (tmp_path / "genes.csv").write_text("Gene;k;n;rival;key\n=A;3;3;0,25;8\nB;9;3;0,25;1\nC;1;1;1+1;1\nD;1;1;0,1;4\n")
    (tmp_path / "gene.toml").write_text(
        'version = 1\n[[problems]]\nid = "$gene"\nmodel = "binomial"\narguments = { k = "$k", n = "${n}" }\n'
        'questions = [{ ask = "weight", for = "p = 1/2", against = "p = $rival", claim = "$key" }]\n'
    )
    line = "batch {0}/gene.toml --table {0}/genes.csv --output {0}/out.jsonl --csv {0}/{1}.csv --delimiter semicolon"
    assert main([part.format(tmp_path, "genes") for part in line.split()]) == 2
    assert main([part.format(tmp_path, "out") for part in line.split()]) == 1
    assert "1 passed, 2 invalid, 1 failed" in capsys.readouterr().out
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text().splitlines()))
    assert [(row["problem"], row["exact"], row["verdict"]) for row in rows] == [
        ("'=A", "8", "correct"),
        ("B", "", ""),
        ("C", "", ""),
        ("D", "5", "imprecise"),
    ]
    assert "column 'rival': '1+1' is not a finite number" in rows[2]["note"]


def test_a_bad_line_costs_only_its_row(tmp_path):
    path = tmp_path / "in.jsonl"
    path.write_bytes(f"\ufeff{json.dumps(coin(1))}\r\n\r\n{{oops\r\n{json.dumps(coin(2))}".encode())
    assert weights(Batch(jobs=1).results(read_batch(path))) == [2, None, 4]
    path.write_text(json.dumps(coin(1)), encoding="utf-16-le")
    with pytest.raises(InvalidInput, match="not UTF-8"):
        read_batch(path)


@pytest.mark.parametrize("options", [{"jobs": 0}, {"limit": 0}, {"timeout": -1}, {"digits": 0}, {"executor": "local"}])
def test_bad_settings_are_refused_at_once(options):
    with pytest.raises(InvalidInput, match=next(iter(options))):
        Batch(**options)


def test_a_silent_executor_is_warned_of(monkeypatch):
    class Late(ThreadPoolExecutor):
        def submit(self, call, *arguments):
            return super().submit(lambda: time.sleep(1.2) or call(*arguments))

    monkeypatch.setattr(scheduling, "SILENT_SECONDS", 0)
    with Late(1) as executor, pytest.warns(RuntimeWarning, match="has no workers"):
        assert list(scheduling.run_in_order([int], limit=30, executor=executor)) == [0]


def test_a_cluster_with_no_workers_is_refused(tmp_path, monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr(cluster_module, "CONNECT_SECONDS", 2)
    with (
        distributed.LocalCluster(n_workers=0, local_directory=tmp_path, **LOOPBACK) as empty,
        pytest.raises(InvalidInput, match="has no workers"),
        cluster_module.dask_executor(empty.scheduler_address),
    ):
        pass
