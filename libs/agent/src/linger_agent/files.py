"""Private files that are never seen half-written, and locks that die with their holder."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from linger_agent.exits import Exit, Failure

_LOCK_WAIT_S = 20


def write_private(path: Path, text: str) -> None:
    """Replace the file atomically, with mode 0600. The caller holds a lock on it."""
    draft = path.with_name(f"{path.name}.new")
    draft.unlink(missing_ok=True)
    draft.touch(mode=0o600, exist_ok=False)
    with draft.open("w", encoding="utf-8") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)
    # Without this a power cut could bring back the old token, after the new one has retired it.
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


@contextmanager
def try_lock(path: Path, wait_s: float) -> Iterator[int | None]:
    """Gives the descriptor that holds the lock, or None. A child that inherits it holds it too."""
    fd, give_up = os.open(path, os.O_RDWR | os.O_CREAT, 0o600), time.monotonic() + wait_s
    try:
        while not (held := _take(fd)) and time.monotonic() < give_up:
            time.sleep(0.01)
        yield fd if held else None
    finally:
        os.close(fd)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    with try_lock(path, _LOCK_WAIT_S) as fd:
        if fd is None:
            detail = (
                f"Another `linger` has held {path} for {_LOCK_WAIT_S} seconds. Try again later."
            )
            raise Failure(Exit.TRY_LATER, "BUSY", detail)
        yield


def _take(fd: int) -> bool:
    try:
        fcntl.flock(fd, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
