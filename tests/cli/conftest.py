import json
import shlex
from typing import NamedTuple

import pytest

from exactev.cli import main


class Outcome(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def exactev(capsys):
    """Runs a command line, written as for a shell, in this process."""

    def run(line):
        code = main(shlex.split(line))
        return Outcome(code, *capsys.readouterr())

    return run
