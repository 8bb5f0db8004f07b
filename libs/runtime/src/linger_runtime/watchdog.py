"""Cuts database connections that have gone silent.

Behind a proxy or a pooler, TCP's own keepalives are answered even when the database is not, and a
thread would wait on such a connection forever.
"""

import os
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress


class Watchdog:
    def __init__(self) -> None:
        self._deadlines: dict[int, float] = {}
        self._lock = threading.Lock()

    @contextmanager
    def watching(self, fd: int | None) -> Iterator[Callable[[float], None]]:
        """Gives a function that says how many more seconds the connection may take."""
        if fd is None:
            yield lambda _: None
            return
        own = os.dup(fd)  # The driver may close its own, whose number is then given out again.
        try:
            yield lambda seconds: self._deadlines.__setitem__(own, time.monotonic() + seconds)
        finally:
            with self._lock:
                self._deadlines.pop(own, None)
                os.close(own)

    async def cut_overdue(self) -> int:
        with self._lock:
            for fd, deadline in list(self._deadlines.items()):
                if deadline < time.monotonic():
                    with suppress(OSError), socket.socket(fileno=os.dup(fd)) as connection:
                        connection.shutdown(socket.SHUT_RDWR)
        return 0
