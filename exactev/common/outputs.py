"""Files that exactev writes: never over an input, and whole or not at all."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from exactev.errors import InvalidInput

File = str | os.PathLike[str] | int  # a path, or a descriptor such as that of standard input


class Unwritable(InvalidInput):
    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(path, cause)
        self.path, self.cause = path, cause

    def __str__(self) -> str:
        return f"cannot write {self.path}: {self.cause}"


def check_destination(path: Path, in_use: Iterable[File] = ()) -> None:
    """Refuse an output that cannot be written, or that is one of the files in use under any name."""
    if any(_is_same(file, path) for file in in_use):
        raise InvalidInput(f"{path} is in use by this command and would be lost; name another output file")
    if not os.path.isdir(path.parent):
        raise Unwritable(path, f"there is no folder {path.parent}")
    if os.path.exists(path) and not os.path.isfile(path):
        raise Unwritable(path, "it is not an ordinary file")
    if os.path.exists(path) and not os.access(path, os.W_OK):  # a rename would get past the protection
        raise Unwritable(path, "it is read-only")


def _is_same(file: File, path: Path) -> bool:
    with suppress(OSError, ValueError):
        return os.path.samestat(os.stat(file), os.stat(path))
    with suppress(OSError, ValueError):  # one of them does not exist yet, but a link may lead to its place
        return not isinstance(file, int) and Path(os.path.realpath(file)) == Path(os.path.realpath(path))
    return False


@contextmanager
def replacing(path: Path, in_use: Iterable[File] = (), *, binary: bool = False) -> Iterator[IO[Any]]:
    """Write beside the file and rename, so that a reader sees the old content or the new, never a part."""
    check_destination(path, in_use)
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{os.urandom(8).hex()}.tmp")
    text: dict[str, Any] = {} if binary else {"encoding": "utf-8", "errors": "backslashreplace", "newline": ""}
    try:
        with draft.open("xb" if binary else "x", **text) as file:
            with suppress(FileNotFoundError):
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise Unwritable(path, str(error.strerror)) from None
    finally:
        with suppress(OSError):
            draft.unlink()
