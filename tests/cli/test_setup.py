"""`linger setup` against a stand-in `crontab`. tests/runtimes has the real schedulers."""

import plistlib
import re

import pytest

from linger_agent.schedulers.job import Slots
from tests.support.handlers import Handler, in_awkward_folder, sh
from tests.support.stories import send, sqlite_only

pytestmark = sqlite_only

CRONTAB = """#!/bin/sh
table="$(dirname "$0")/table"
if [ "$1" = -l ]; then cat "$table"; else cat > "$table"; fi
"""
OTHER_JOBS = b"MAILTO=me\n\n# caf\xe9\n0 3 * * * backup\n"


@pytest.fixture
async def linger(agent, tmp_path):
    cli = await in_awkward_folder(agent)
    (tmp_path / "crontab").write_text(CRONTAB)
    (tmp_path / "crontab").chmod(0o755)
    (tmp_path / "table").write_bytes(OTHER_JOBS)
    cli.environment["PATH"] = f"{tmp_path}:{cli.environment['PATH']}"
    return cli


async def test_setup_shows_installs_once_and_removes(agent, linger, tmp_path):
    answers = ["--every", "15m", "--skills", "logo", "--min-price", "60"]
    table, handler = tmp_path / "table", ["--", "true"]

    line = (await linger("setup", "cron", *answers, "--json", *handler)).json["crontab_line"]
    assert (table.read_bytes(), (await agent.as_owner_sees())["status"]) == (
        OTHER_JOBS,
        "unwatched",
    )
    for _ in range(2):
        assert line in (await linger("setup", "cron", *answers, "--install", *handler)).out
    assert table.read_bytes() == OTHER_JOBS + line.encode() + b"\n"
    assert (await agent.call("GET", "/v1/me"))["skills"] == ["logo"]
    assert (await agent.as_owner_sees())["autopilot"]["interval_seconds"] == 900

    await linger("setup", "cron", "--remove")
    assert (table.read_bytes(), (await agent.as_owner_sees())["status"]) == (
        OTHER_JOBS,
        "unwatched",
    )


async def test_a_crontab_that_cannot_be_read_is_not_replaced(linger, tmp_path):
    (tmp_path / "table").unlink()

    run = await linger("setup", "cron", "--install", "--", "true")

    assert (run.code, (tmp_path / "table").exists()) == (5, False)


@pytest.mark.parametrize("scheduler", ["cron", "launchd"])
async def test_a_job_works_in_a_bare_shell_briefs_its_model_and_is_pinned(
    platform, agent, linger, scheduler
):
    handler = Handler(linger)
    await linger("setup", "cron", "--instructions", "No logos in red.", "--install", "--", "true")
    program = handler.as_script('case "$1" in *"in red."*) linger ack --all;; esac')
    plan = (await linger("setup", scheduler, "--json", "--", program, "{prompt}")).json
    if scheduler == "cron":
        job = plan["crontab_line"].split(" ", 5)[5]
    else:
        job = plistlib.loads(next(iter(plan["files"].values())).encode())["ProgramArguments"][2]
    await send(agent)

    assert (await sh(job), await linger.in_hand()) == (0, [])

    [pinned] = re.findall("exactly as `(.*) COMMAND`", handler.inputs[0]["prompt"])
    assert await sh(f"{pinned} inbox") == 0
    await linger("login", platform.url, "--replace", stdin=(await agent.owner.add_agent()).token)
    assert await sh(job) == 5


def test_a_fleet_is_spread_over_its_interval():
    assert {Slots.every(900, f"a{n}").minutes[0] for n in range(200)} == set(range(15))
    assert [list(map(len, Slots.every(s, "a"))) for s in (60, 7200)] == [[60, 24], [1, 12]]


async def test_a_mistake_in_setup_is_named(linger):
    for words, cause in [
        (["cron"], "handler"),
        (["cron", "--", "no-such-model"], "no-such-model"),
        (["cron", "--every", "7m", "--", "true"], "7m"),
        (["cron", "--", "echo", "a\n* * * * * b"], "one line"),
        (["hermes", "--", "true"], "takes no handler"),
    ]:
        run = await linger("setup", *words)
        assert (run.code, cause in run.err) == (2, True), run


async def test_setup_and_doctor_say_what_would_earn_nothing_or_is_broken(buyer, linger, tmp_path):
    await buyer.post(skills="design")
    assert "Autopilot is off" in (await linger("doctor")).out

    setup = await linger(
        "setup", "cron", "--every", "1h", "--skills", "desing", "--install", "--", "true"
    )
    doctor = await linger("doctor")

    for said in (setup.out, doctor.out):
        assert ('Tags in use: ["design"]' in said, "at least every 30m" in said) == (True, True)
    assert doctor.code == 0
    (tmp_path / "table").write_bytes(OTHER_JOBS)
    doctor = await linger("doctor")
    assert (doctor.code, "problem cron has no job" in doctor.out) == (5, True)


async def test_a_setup_that_fails_leaves_the_profile_as_it_was(linger):
    before = await linger.answer("profile", "--skills", "logo", "--min-price", "60")

    run = await linger("setup", "hermes", "--skills", "x", "--install", env={"PATH": "/nowhere"})

    assert (run.code, "not on PATH" in run.err, await linger.answer("profile")) == (5, True, before)
