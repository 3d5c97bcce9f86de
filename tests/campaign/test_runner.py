"""The runner outlives a trial that aborts or hangs, and says so."""

import os

import pytest

pytest.importorskip("resource", reason="the runner needs fork and CPU timers")

from exactev import Likelihood  # noqa: E402
from tests.campaign import runner, trial  # noqa: E402
from tests.campaign.problems import generate  # noqa: E402
from tests.campaign.summary import summary  # noqa: E402

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")


def _spin(*_, **__):
    while True:
        pass


@pytest.mark.parametrize(("stand_in", "kind"), [(lambda *_, **__: os.abort(), "CRASH"), (_spin, "HANG")])
def test_a_lost_trial_is_a_fault(monkeypatch, stand_in, kind):
    monkeypatch.setattr(Likelihood, "__init__", stand_in)
    monkeypatch.setattr(Likelihood, "from_log", stand_in)
    monkeypatch.setattr(trial, "_GRACE", 0.05)
    reports = dict(runner.run([(index, generate(0, index)) for index in range(2)], jobs=2, timeout=0.05))
    assert [[note[0] for note in reports[index].faults] for index in range(2)] == [[kind], [kind]]
    assert summary(list(reports.values())).endswith("2 of 2 problems show a fault")
