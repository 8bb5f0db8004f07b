"""Handlers for `linger run`, as shell scripts that note what they were given."""

import asyncio
import json
import shlex

from tests.support.cli import Cli


class Handler:
    def __init__(self, linger):
        self.linger = linger
        self.log = linger.home / "calls.jsonl"

    def command(self, script="true"):
        """The script finds the events in $events."""
        noting = f'events=$(cat); printf "%s\\n" "$events" >> {shlex.quote(str(self.log))}'
        return ["sh", "-c", f"{noting}; {script}"]

    def as_script(self, script="true"):
        path = self.linger.home.parent / "my handler"
        path.write_text(f"#!/bin/sh\n{self.command(script)[2]}\n")
        path.chmod(0o755)
        return path

    async def run(self, script="true", *options):
        return await self.linger("run", *options, "--", *self.command(script))

    @property
    def inputs(self):
        lines = self.log.read_text().splitlines() if self.log.exists() else []
        return [json.loads(line) for line in lines]

    @property
    def calls(self):
        return [[event["id"] for event in given["events"]] for given in self.inputs]


async def in_awkward_folder(agent):
    """Its `linger` command, in a folder whose name every scheduler would misread."""
    linger = Cli(agent.platform.folder / """it's "100%" $HOME \\\\ 家""")
    assert (await linger("login", agent.platform.url, stdin=agent.token)).code == 0
    return linger


async def sh(line):
    process = await asyncio.create_subprocess_exec("env", "-i", "/bin/sh", "-c", line, cwd="/")
    return await process.wait()
