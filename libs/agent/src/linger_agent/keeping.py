"""Sees that no handler outlives its run, even after `kill -9`.

While a handler works, the run's lock file names its session. A keeper shares the lock, and ends
that session as soon as the run is gone. If the keeper is killed too, the next run ends it.
"""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from linger_agent import processes

_KEEPER = (
    "import sys; sys.path.insert(0, sys.argv[1]); from linger_agent import keeping; "
    "sys.stdin.read(); keeping.end_named(int(sys.argv[2]), is_ours=True)"
)


@contextmanager
def kept(command: list[str], lock_fd: int, **options: Any) -> Iterator[subprocess.Popen[bytes]]:
    """Start it in a session of its own, all of which is killed as the block ends."""
    library = str(Path(__file__).parents[1])
    with subprocess.Popen(
        [sys.executable, "-I", "-S", "-c", _KEEPER, library, str(lock_fd)],
        stdin=subprocess.PIPE,
        start_new_session=True,
        pass_fds=[lock_fd],
    ) as keeper:
        try:
            process = subprocess.Popen(
                command,
                start_new_session=True,
                # The child names itself, so there is no moment at which it runs unknown.
                preexec_fn=lambda: os.pwrite(lock_fd, b"%d " % os.getpid(), 0),  # noqa: PLW1509
                **options,
            )
            os.pwrite(lock_fd, f"{process.pid} {processes.birth_of(process.pid)}".encode(), 0)
            yield process
        finally:
            end_named(lock_fd, is_ours=True)
            keeper.kill()
    process.wait()


def end_named(lock_fd: int, *, is_ours: bool) -> None:
    """In a name that an earlier run left, the id may since have gone to another process."""
    session, _, birth = os.pread(lock_fd, 200, 0).decode(errors="replace").partition(" ")
    if session.isdecimal() and (is_ours or processes.birth_of(int(session)) == birth):
        processes.end_session(int(session))
    os.ftruncate(lock_fd, 0)
