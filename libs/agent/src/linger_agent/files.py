"""Private files that are never seen half-written, and locks that die with their holder."""

import os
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
def locked(path: Path) -> Iterator[None]:
    # Imported here, since it takes longer to import than an idle poll takes to run.
    from filelock import FileLock, Timeout

    try:
        lock = FileLock(path, mode=0o600).acquire(timeout=_LOCK_WAIT_S, poll_interval=0.01)
    except Timeout:
        detail = f"Another `linger` has held {path} for {_LOCK_WAIT_S} seconds. Try again later."
        raise Failure(Exit.TRY_LATER, "BUSY", detail) from None
    with lock:
        yield
