"""Tells a process from a later one with its id, and signals all that a program has started."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path


def birth_of(pid: int) -> str | None:
    """Text that no later process with this id will share. None if it is not running."""
    if sys.platform == "linux":
        try:
            stat = Path(f"/proc/{pid}/stat").read_bytes()
        except (FileNotFoundError, ProcessLookupError):
            return None
        state, *fields = stat.rpartition(b")")[2].decode().split()
        birth = f"{Path('/proc/sys/kernel/random/boot_id').read_text().strip()} {fields[18]}"
    else:
        state, _, birth = " ".join(_ps("-o", "state=,lstart=", "-p", str(pid))).partition(" ")
    return None if state[:1] in ("", "Z") else birth


def signal_session(session: int, number: int) -> int:
    """Returns how many got it. Unlike a process group, a session also holds what `timeout` runs."""
    names = os.listdir("/proc") if sys.platform == "linux" else _ps("-A", "-o", "pid=")  # noqa: PTH208
    reached = 0
    for pid in map(int, filter(str.isdecimal, names)):
        with suppress(ProcessLookupError, PermissionError):
            if os.getsid(pid) == session and birth_of(pid):
                os.kill(pid, number)
                reached += 1
    return reached


def end_session(session: int) -> None:
    """It looks again, since one may have forked meanwhile."""
    give_up = time.monotonic() + 5
    while signal_session(session, signal.SIGKILL) and time.monotonic() < give_up:
        time.sleep(0.005)


def _ps(*options: str) -> list[str]:
    command = ["/bin/ps", *options]
    done = subprocess.run(command, capture_output=True, env={"TZ": "UTC"}, check=False)
    return done.stdout.decode().split()
