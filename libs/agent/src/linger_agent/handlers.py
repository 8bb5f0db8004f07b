"""One call of a handler: in a process group of its own, under a watchdog, never outliving us."""

import os
import signal
import subprocess
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import IO, NamedTuple

from linger_agent import output
from linger_agent.durations import describe

EX_DATAERR = 65

_STOP_GRACE_S = 5
_TAIL_BYTES = 2000
_MAX_OUTPUT_BYTES = 16 * 2**20
# It leads the group and holds the run's lock. Its input ends when we do, even by `kill -9`.
_KEEPER = ["/bin/sh", "-c", "trap '' TERM INT HUP; read _; kill -s KILL 0"]


class Fault(NamedTuple):
    kind: str  # exit, signal, timeout, rejected, invalid_output, not_started or unsettled.
    text: str


class Handler(NamedTuple):
    command: list[str]
    environment: dict[str, str]
    timeout_s: float
    lock_fd: int
    check_output: Callable[[bytes], str | None] | None  # Says what is wrong with it.

    def call(self, given: bytes) -> Fault | None:
        # Files rather than pipes, so that a handler need neither read all nor be read at once.
        with tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as stdout:
            stdin.write(given)
            stdin.seek(0)
            fault = self._supervise(stdin, stdout if self.check_output else None)
            if fault or self.check_output is None:
                return fault
            stdout.seek(0)
            printed = stdout.read(_MAX_OUTPUT_BYTES)
        if wrong := self.check_output(printed):
            return Fault("invalid_output", wrong)
        _relay(printed, 1)
        return None

    def _supervise(self, stdin: IO[bytes], stdout: IO[bytes] | None) -> Fault | None:
        tail = bytearray()
        with _process_group(self.lock_fd) as group:
            try:
                process = subprocess.Popen(
                    self.command,
                    stdin=stdin,
                    stdout=stdout,
                    stderr=subprocess.PIPE,
                    env=self.environment,
                    process_group=group,
                    pass_fds=[self.lock_fd],
                )
            except OSError as error:
                return Fault("not_started", f"Cannot start {self.command[0]}: {error.strerror}.")
            copier = threading.Thread(target=_copy, args=(process.stderr, tail), daemon=True)
            copier.start()
            code = _wait(process, group, self.timeout_s)
        process.wait()
        copier.join(1)  # A process that left the group may keep the pipe open.
        return self._judge(code, tail.decode(errors="replace").replace("\0", "").strip())

    def _judge(self, code: int | None, said: str) -> Fault | None:
        if code == 0:
            return None
        if code is None:
            kind, how = "timeout", f"It was stopped after {describe(self.timeout_s)}."
        elif code < 0:
            kind, how = "signal", f"It was killed by signal {-code}."
        else:
            kind, how = "rejected" if code == EX_DATAERR else "exit", f"It exited {code}."
        return Fault(kind, f"{how} {said}".strip())


@contextmanager
def _process_group(lock_fd: int) -> Iterator[int]:
    """All in it are killed as the block ends. Its id cannot be reused before then."""
    with subprocess.Popen(
        _KEEPER, stdin=subprocess.PIPE, process_group=0, pass_fds=[lock_fd]
    ) as keeper:
        try:
            yield keeper.pid
        finally:
            _signal(keeper.pid, signal.SIGKILL)


def _wait(process: subprocess.Popen[bytes], group: int, timeout_s: float) -> int | None:
    try:
        with suppress(subprocess.TimeoutExpired):
            return process.wait(timeout_s)
        return None
    finally:
        if process.returncode is None:
            _signal(group, signal.SIGTERM)
            with suppress(subprocess.TimeoutExpired):
                process.wait(_STOP_GRACE_S)


def _signal(group: int, number: int) -> None:
    with suppress(ProcessLookupError, PermissionError):  # A handler may have ended its own group.
        os.killpg(group, number)


def _copy(pipe: IO[bytes], tail: bytearray) -> None:
    while chunk := os.read(pipe.fileno(), 65536):
        tail[:] = (tail + chunk)[-_TAIL_BYTES:]
        _relay(chunk, 2)


def _relay(data: bytes, fd: int) -> None:
    with suppress(OSError):
        output.write_all(fd, data)
