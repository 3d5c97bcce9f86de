"""The results of a batch: one line of JSON for each problem, appended as it comes."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from exactev.errors import InvalidInput

Record = dict[str, Any]


def read_results(path: str | Path) -> Iterator[Record]:
    """The records in a batch's output, in order, without a last line that was cut short."""
    with open(path, "rb") as file:
        yield from ResultsFile(file).earlier()


class ResultsFile:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._end = 0  # of the last whole record
        self._is_open = False  # whether that lacks its line break

    def earlier(self) -> Iterator[Record]:
        """An editor may have added blank lines, or taken away the last line break."""
        self._file.seek(0)
        row = end = 0
        for place, line in enumerate(self._file, 1):
            end += len(line)
            if not line.strip():
                continue
            opening = b'{"row": %d,' % (row := row + 1)
            try:
                record = json.loads(line) if line.startswith(opening) else {}
            except (ValueError, RecursionError):
                record = {}
            if not {"status", "fingerprint"} <= record.keys():
                if b"\n" not in line and b"\r" not in line and opening.startswith(line[: len(opening)]):
                    return
                raise InvalidInput(
                    f"{self._file.name}: line {place} is not row {row} of a batch's results; name another output file"
                )
            self._end, self._is_open = end, not line.endswith(b"\n")
            yield record

    def drop_torn_line(self) -> None:
        """Call this once all the earlier records have been read and accepted."""
        self._file.truncate(self._end)
        self._write(b"\n" * self._is_open)

    def append(self, record: Record) -> None:
        self._write(json.dumps(record).encode() + b"\n")

    def _write(self, content: bytes) -> None:
        try:
            self._file.write(content)
            self._file.flush()
        except OSError as error:
            raise InvalidInput(f"cannot write {self._file.name}: {error.strerror}; run again to resume") from None


@contextmanager
def appending(path: Path) -> Iterator[ResultsFile]:
    try:
        file = path.open("a+b")
    except OSError as error:
        raise InvalidInput(f"cannot write {path}: {error.strerror}") from None
    try:
        _lock(file)
        yield ResultsFile(file)
    finally:
        with suppress(OSError):  # only a write that has been reported can still be pending
            file.close()


def _lock(file: BinaryIO) -> None:
    """Two runs on one file would double its rows. The system drops the lock when a run ends, however it ends."""
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            raise InvalidInput(f"another run is writing {file.name}; wait for it, or name another file") from None
