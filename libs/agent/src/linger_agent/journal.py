"""A line for every `poll` and `run`. It is not in the spool, so it works when that does not."""

import json
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from linger_agent import times
from linger_agent.spool import Event

COMMANDS = ("poll", "run")

_NAME, _OLDER = "runs.jsonl", "runs.1.jsonl"
_MAX_BYTES = 2**20


class Round:
    def __init__(self) -> None:
        self._start = time.time()
        self.name: str | None = None
        self.trigger = "idle"
        self.events = 0
        self.wake_ups = 0
        self.lock_wait_s = 0.0
        self.note = ""

    def woke(self, events: list[Event]) -> None:
        """The first wake-up names the round's trigger."""
        if not self.wake_ups:
            self.trigger = _trigger(events)
        self.wake_ups += 1
        self.events += len(events)

    def record(self, folder: Path, command: str, code: int | None) -> None:
        entry = {
            "time": times.stamp(self._start),
            "command": command,
            "name": self.name,
            "trigger": self.trigger,
            "exit": code,
            "duration_seconds": round(time.time() - self._start, 3),
            "lock_wait_seconds": round(self.lock_wait_s, 3),
            "events": self.events,
            "wake_ups": self.wake_ups,
            "note": self.note[-500:],
        }
        with suppress(OSError):  # It must not change how the round ended.
            fd = os.open(folder / _NAME, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
            with os.fdopen(fd, "ab") as file:
                file.write(f"{json.dumps(entry)}\n".encode())
                if file.tell() > _MAX_BYTES:
                    (folder / _NAME).replace(folder / _OLDER)


def read(folder: Path) -> list[dict[str, Any]]:
    """Oldest first."""
    entries = []
    for path in (folder / _OLDER, folder / _NAME):
        for line in path.read_bytes().splitlines() if path.exists() else ():
            with suppress(ValueError):  # A full disk can cut a line short.
                entries.append(json.loads(line))
    return entries


def _trigger(events: list[Event]) -> str:
    fresh = {event["type"] for event in events if event["attempt"] == 1}
    if not fresh:
        return "retry" if events else "always"
    local = {"timer.fired": "timer", "wait.due": "wait"}
    return "mail" if fresh - local.keys() else local[min(fresh)]
