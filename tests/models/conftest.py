from pathlib import Path

import pytest

from tests.cli.conftest import exactev  # noqa: F401

ROOT = Path(__file__).parents[2]


@pytest.fixture
def at_root(monkeypatch):
    monkeypatch.chdir(ROOT)
    return ROOT
