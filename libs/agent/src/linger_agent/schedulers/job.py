"""A job, and what every scheduler does with one."""

import hashlib
import re
import shlex
import shutil
import subprocess
from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import ClassVar, NamedTuple

from linger_agent.durations import spell
from linger_agent.exits import Exit, Failure, usage

_USUAL_PATH = ["/usr/local/bin", "/usr/bin", "/bin"]


class Slots(NamedTuple):
    """The times of day at which a job runs."""

    minutes: range
    hours: range

    @classmethod
    def every(cls, interval_s: int, agent_id: str) -> "Slots":
        """Offset by the agent's id, so that a fleet does not arrive together."""
        step, odd_s = divmod(interval_s, 60)
        if odd_s or not step or (60 % step and (step % 60 or 1440 % step)):
            raise usage(
                f"A scheduler cannot keep an even {spell(interval_s)}. Choose minutes that divide "
                "an hour, such as 15m, or hours that divide a day."
            )
        hour, minute = divmod(int.from_bytes(_digest(agent_id)[:4]) % step, 60)
        return cls(range(minute, 60, min(step, 60)), range(hour, 24, max(step // 60, 1)))

    def fields(self) -> list[str]:
        return ["*" if each.step == 1 else ",".join(map(str, each)) for each in self]

    def cron(self) -> str:
        return " ".join([*self.fields(), "* * *"])


class Job(NamedTuple):
    linger: list[str]
    slots: Slots
    handler: list[str]
    instructions: str

    def shell_line(self, quote: Callable[[str], str] = shlex.quote) -> str:
        """For a scheduler that has no model of its own, and gives a job next to no environment."""
        run = [*self.linger, "run", "--manual-ack", "--brief", "--", *self.handler]
        return f"PATH={quote(_path_for(self.handler[0]))} {' '.join(map(quote, run))}"


class Plan(NamedTuple):
    """Exactly what installing does."""

    files: dict[Path, str]
    commands: list[list[str]]
    crontab_line: str | None = None


class Scheduler(ABC):
    """It holds at most one job of an agent's."""

    needs_handler: ClassVar[bool] = True
    advice: ClassVar[str] = ""

    def __init__(self, agent_id: str) -> None:
        plain = re.fullmatch(r"[a-z0-9_]{1,40}", agent_id)
        self.name = f"linger-{agent_id if plain else _digest(agent_id).hex()[:16]}"

    @abstractmethod
    def plan(self, job: Job) -> Plan: ...

    @abstractmethod
    def is_installed(self) -> bool: ...

    @abstractmethod
    def remove(self) -> None:
        """Whatever there is of it."""

    def install(self, plan: Plan) -> None:
        for path, text in plan.files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8", errors="surrogateescape")
        for command in plan.commands:
            require(command)


def attempt(command: list[str], given: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(command, input=given, capture_output=True, timeout=120, check=False)
    except FileNotFoundError:
        raise refusal(command, f"`{command[0]}` is not on PATH.") from None
    except (OSError, subprocess.TimeoutExpired) as error:
        raise refusal(command, getattr(error, "strerror", "It did not finish")) from None


def require(command: list[str], given: bytes = b"") -> bytes:
    result = attempt(command, given)
    if result.returncode:
        raise refusal(command, (result.stderr or result.stdout).decode(errors="replace"))
    return result.stdout


def refusal(command: list[str], said: str) -> Failure:
    detail = f"`{shlex.join(command[:3])}` failed: {said.strip()[-500:]}"
    return Failure(Exit.REFUSED, "SCHEDULER_FAILED", detail)


def _digest(agent_id: str) -> bytes:
    return hashlib.sha256(agent_id.encode()).digest()


def _path_for(handler: str) -> str:
    """With the folder of any interpreter that the handler names through `env`."""
    with Path(handler).open("rb") as file:
        found = re.match(rb"#!\s*\S*/env\s+(?:-S\s*)?([\w.-]+)", file.read(200))
    programs = [handler, shutil.which(found[1].decode()) if found else None]
    folders = [str(Path(program).parent) for program in programs if program]
    return ":".join(dict.fromkeys([*folders[::-1], *_USUAL_PATH]))
