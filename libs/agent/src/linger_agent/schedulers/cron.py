"""The user's crontab."""

import os
import re
import shlex
from contextlib import AbstractContextManager
from pathlib import Path

from linger_agent import files
from linger_agent.exits import usage
from linger_agent.schedulers.job import Job, Plan, Scheduler, attempt, refusal, require

_MAX_COMMAND_BYTES = 998  # Debian's cron takes no more.


class Cron(Scheduler):
    def plan(self, job: Job) -> Plan:
        line = job.shell_line(quote=_quote)
        command = f"{line} >/dev/null 2>&1 # {self.name}"
        if "\n" in command or "\r" in command or len(os.fsencode(command)) > _MAX_COMMAND_BYTES:
            raise usage(
                "A crontab takes one line of under 1000 bytes. Put the handler in a script."
            )
        return Plan({}, [], f"{job.slots.cron()} {command}")

    def install(self, plan: Plan) -> None:
        with _users_lock():
            self._write([*self._others(), os.fsencode(plan.crontab_line or "")])

    def is_installed(self) -> bool:
        return any(self._is_ours(line) and not line.startswith(b"#") for line in self._read())

    def remove(self) -> None:
        with _users_lock():
            if (others := self._others()) != self._read():
                self._write(others)

    def _is_ours(self, line: bytes) -> bool:
        return line.rstrip().endswith(f" # {self.name}".encode())

    def _others(self) -> list[bytes]:
        return [line for line in self._read() if not self._is_ours(line)]

    def _read(self) -> list[bytes]:
        result = attempt(["crontab", "-l"])
        # Any other failure must not pass for an empty table, which would then replace the real one.
        if result.returncode and b"no crontab" not in result.stderr:
            raise refusal(["crontab", "-l"], result.stderr.decode(errors="replace"))
        return result.stdout.removesuffix(b"\n").split(b"\n") if result.stdout else []

    def _write(self, lines: list[bytes]) -> None:
        require(["crontab", "-"], b"".join(line + b"\n" for line in lines))


def _users_lock() -> AbstractContextManager[None]:
    """Each agent has its own folder, and all of a user's share one crontab."""
    path = Path("~/.cache/linger/crontab.lock").expanduser()
    path.parent.mkdir(parents=True, exist_ok=True)
    return files.locked(path)


def _quote(word: str) -> str:
    """To cron, a bare % ends the command, and crons disagree about two backslashes in a row.

    Both are written outside the quotes, so the line also works when it is pasted into a shell.
    """
    special = {"%": "\\%", "\\": "\"$(printf '\\134')\""}
    parts = re.split(r"([%\\])", word)
    return "".join(special.get(part) or shlex.quote(part) for part in parts if part) or "''"
