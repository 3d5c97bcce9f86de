"""Optional dependencies."""

from collections.abc import Iterator
from contextlib import contextmanager

from exactev.errors import InvalidInput


class MissingExtra(InvalidInput, ImportError):
    """An optional dependency is not installed."""


@contextmanager
def needing_extra(extra: str, purpose: str) -> Iterator[None]:
    """Put around an import, so that its failure names the extra."""
    try:
        yield
    except ImportError as error:
        raise MissingExtra(f'{purpose} needs an extra ({error}): pip install "exactev[{extra}]"') from None
