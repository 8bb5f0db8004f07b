"""One call of a handler: in a session of its own, under a watchdog, never outliving us."""

import os
import signal
import subprocess
import tempfile
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import IO, NamedTuple

from linger_agent import keeping, output, processes
from linger_agent.durations import describe

EX_DATAERR = 65

_STOP_GRACE_S = 5
_TAIL_BYTES = 2000
_MAX_OUTPUT_BYTES = 16 * 2**20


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
        streams = {"stdin": stdin, "stdout": stdout, "stderr": subprocess.PIPE}
        with ExitStack() as stack:
            try:
                process = stack.enter_context(
                    keeping.kept(self.command, self.lock_fd, env=self.environment, **streams)
                )
            except OSError as error:
                return Fault("not_started", f"Cannot start {self.command[0]}: {error.strerror}.")
            copier = threading.Thread(target=_copy, args=(process.stderr, tail), daemon=True)
            copier.start()
            code = _wait(process, self.timeout_s)
        copier.join(1)  # A process that left the session may keep the pipe open.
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


def _wait(process: subprocess.Popen[bytes], timeout_s: float) -> int | None:
    try:
        with suppress(subprocess.TimeoutExpired):
            return process.wait(timeout_s)
        return None
    finally:
        if process.returncode is None:
            processes.signal_session(process.pid, signal.SIGTERM)
            with suppress(subprocess.TimeoutExpired):
                process.wait(_STOP_GRACE_S)


def _copy(pipe: IO[bytes], tail: bytearray) -> None:
    while chunk := os.read(pipe.fileno(), 65536):
        tail[:] = (tail + chunk)[-_TAIL_BYTES:]
        _relay(chunk, 2)


def _relay(data: bytes, fd: int) -> None:
    with suppress(OSError):
        output.write_all(fd, data)
