"""What `linger setup` writes, as cron and systemd themselves read it."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from tests.support.handlers import Handler, in_awkward_folder, sh
from tests.support.stories import send, sqlite_only

pytestmark = [sqlite_only, pytest.mark.runtimes]


async def plan_for(agent, scheduler, every):
    handler = Handler(await in_awkward_folder(agent))
    words = ["setup", scheduler, "--every", every, "--json", "--", handler.as_script()]
    config = {"XDG_CONFIG_HOME": str(agent.platform.folder)}
    await send(agent)
    return handler, (await handler.linger(*words, env=config)).json


async def test_cron_takes_the_line_and_it_works_as_cron_passes_it_on(agent, tmp_path):
    handler, plan = await plan_for(agent, "cron", "15m")
    (tmp_path / "table").write_text(plan["crontab_line"] + "\n")

    subprocess.run(["crontab", "-n", tmp_path / "table"], check=True)  # noqa: ASYNC221

    command = re.split(r"(?<!\\)%", plan["crontab_line"].split(" ", 5)[5])[0]
    assert (await sh(re.sub(r"\\([%\\])", r"\1", command)), handler.calls) == (0, [[1]])


@pytest.mark.parametrize("every", ["15m", "6h"])
async def test_systemd_finds_no_fault_in_the_units(agent, tmp_path, every):
    _, plan = await plan_for(agent, "systemd", every)
    units = [tmp_path / Path(path).name for path in plan["files"]]
    for unit, text in zip(units, plan["files"].values(), strict=True):
        unit.write_text(text)

    verify = subprocess.run(  # noqa: ASYNC221
        ["systemd-analyze", "--user", "verify", *units],
        env=os.environ | {"XDG_RUNTIME_DIR": str(tmp_path)},
        capture_output=True,
        text=True,
        check=False,
    )

    assert (verify.returncode, "linger-" in verify.stderr) == (0, False), verify.stderr
