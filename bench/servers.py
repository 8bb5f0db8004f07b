"""A peer's server, for as long as a block runs."""

import socket
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager


@contextmanager
def running(command: Sequence[object], port: int) -> Iterator[int]:
    """Gives its process id, once it listens."""
    with subprocess.Popen(
        list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as server:
        try:
            while not _is_open(port):
                if server.poll() is not None:
                    raise RuntimeError(f"{command[0]} did not start.")
                time.sleep(0.1)
            yield server.pid
        finally:
            server.kill()


def _is_open(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
