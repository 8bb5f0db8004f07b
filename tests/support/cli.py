"""The installed `linger` command, as a process."""

import asyncio
import json
import sqlite3
from contextlib import closing
from subprocess import PIPE
from typing import NamedTuple

from harness.system import PROGRAMS, clean_environment


class Run(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def events(self):
        return self.json["events"] if self.out else []

    @property
    def ids(self):
        return [event["id"] for event in self.events]

    @property
    def types(self):
        return [event["type"] for event in self.events]


SILENT = Run(0, "", "")


class Cli:
    def __init__(self, home):
        self.home = home
        self.environment = clean_environment() | {
            "LINGER_HOME": str(home),
            "HOME": str(home.parent),
        }

    async def spawn(self, *arguments, env=None, under=(), **options):
        return await asyncio.create_subprocess_exec(
            *under,
            PROGRAMS / "linger",
            *map(str, arguments),
            env=self.environment | (env or {}),
            **{"stdin": PIPE, "stdout": PIPE, "stderr": PIPE} | options,
        )

    async def __call__(self, *arguments, stdin="", **options):
        process = await self.spawn(*arguments, **options)
        out, err = await process.communicate(stdin.encode())
        return Run(process.returncode, (out or b"").decode(), (err or b"").decode())

    async def poll(self, *arguments, **options):
        return await self("poll", "--json", *arguments, **options)

    async def answer(self, *arguments):
        """The JSON of a command that must succeed."""
        run = await self("--json", *arguments)
        assert run.code == 0, run
        return run.json

    async def in_hand(self):
        return (await self("inbox", "--json")).ids

    @property
    def credentials(self):
        return json.loads((self.home / "credentials.json").read_text())

    def edit_credentials(self, **changes):
        (self.home / "credentials.json").write_text(json.dumps(self.credentials | changes))

    def edit_spool(self, statement, *values):
        with closing(sqlite3.connect(self.home / self.credentials["spool"])) as spool, spool:
            return spool.execute(statement, values).fetchall()

    def pass_time(self, duration):
        """A process's clock cannot be moved, so what it waits for is moved the other way."""
        passed_s = duration.total_seconds()
        self.edit_spool("UPDATE events SET add_at = add_at - ?", passed_s)
        self.edit_spool("UPDATE events SET due_at = due_at - ? WHERE due_at > 0", passed_s)
        self.edit_spool(
            "UPDATE timers SET due_at = due_at - ?1, expire_at = expire_at - ?1", passed_s
        )
        self.edit_spool("UPDATE waits SET recheck_at = recheck_at - ?", passed_s)
        for name, text in self.edit_spool("SELECT name, json FROM memory"):
            value = json.loads(text)
            if name.endswith("_until"):
                value -= passed_s
            elif isinstance(value, dict):
                times = value if name == "stops" else value.keys() & {"resume_at"}
                value |= {key: value[key] - passed_s for key in times}
            self.edit_spool("UPDATE memory SET json = ? WHERE name = ?", json.dumps(value), name)
