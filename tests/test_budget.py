import math

import pytest

from exactev import budget


def test_a_shared_timeout_counts_only_the_work_under_deadlines(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(budget.time, "monotonic", lambda: now[0])
    with budget.sharing(10):
        with budget.answering(math.inf):
            now[0] += 100  # waiting for input
            with budget.answering(10), budget.answering(10):
                now[0] += 7
        with budget.answering(10):
            assert budget.seconds_left() == 3
            now[0] += 4
        with budget.answering(10):
            assert budget.seconds_left() == pytest.approx(0.5)
    with budget.answering(10):
        assert budget.seconds_left() == 10
