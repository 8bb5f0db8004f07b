"""The guide's commands, and an agent's machine to run them on."""

import asyncio
import re
import sys
from pathlib import Path
from subprocess import PIPE, STDOUT

from tests.support.handlers import sh

_CRONTAB = """#!/bin/sh
if [ "$1" = -l ]; then cat "$HOME/crontab"; else cat > "$HOME/crontab"; fi
"""


def blocks(text):
    return re.findall(r"```sh\n(.*?)```", text, re.DOTALL)


class Machine:
    """It has a Python with no packages, the system's tools, and a crontab that is only a file."""

    def __init__(self, folder):
        self.home, tools = folder / "agent's home", folder / "tools"
        for each in (self.home, tools):
            each.mkdir()
        (self.home / "crontab").touch()
        (tools / "python3").symlink_to(Path(sys.executable).resolve())
        (tools / "crontab").write_text(_CRONTAB)
        (tools / "crontab").chmod(0o755)
        path = f"{self.home}/.local/bin:{tools}:/usr/bin:/bin"
        self.environment = {"HOME": str(self.home), "PATH": path}

    async def run(self, *scripts):
        process = await asyncio.create_subprocess_exec(
            "/bin/sh", "-ec", "\n".join(scripts), env=self.environment, stdout=PIPE, stderr=STDOUT
        )
        said = (await process.communicate())[0].decode()
        assert process.returncode == 0, said
        return said

    async def run_the_job(self):
        assert await sh((self.home / "crontab").read_text().split(" ", 5)[5]) == 0
