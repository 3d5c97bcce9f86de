import mpmath
import pytest

from exactev import budget


@pytest.fixture(autouse=True)
def engine_and_oracle_settings():
    with budget.answering(), mpmath.workdps(150):
        yield
