"""A Dask cluster as a batch's executor."""

from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from importlib import import_module

from exactev.common.extras import needing_extra
from exactev.errors import InvalidInput

CONNECT_SECONDS = 10


@contextmanager
def dask_executor(address: str) -> Iterator[tuple[Executor, int]]:
    """An executor on the scheduler at this address, and the number of threads that its workers have."""
    with needing_extra("dask", "a Dask cluster"):
        distributed = import_module("distributed")
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InvalidInput(f"cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=CONNECT_SECONDS)
        except TimeoutError:
            raise InvalidInput(
                f"the Dask cluster at {address} has no workers, and none came in {CONNECT_SECONDS} s; "
                "start some, or leave out --dask"
            ) from None
        yield client.get_executor(pure=False), max(1, sum(client.nthreads().values()))
