"""An error never looks like mail, nor like no mail."""

import asyncio
import json

import pytest

from tests.support.cli import Cli
from tests.support.proxy import canned, listening
from tests.support.stories import minutes, sqlite_only

pytestmark = sqlite_only


async def test_every_wrong_answer_has_its_own_exit_code(linger):
    for status, body, code in [
        (502, "<html>Bad Gateway</html>", 4),
        (200, "<html>Sign in to this network</html>", 4),
        (200, "{}", 4),
        (401, "", 3),
        (429, "", 4),
        (200, '{"events": [7], "cursor": "x"}', 70),
    ]:
        async with canned(status, body) as (url, _):
            linger.edit_credentials(url=url)
            run = await linger.poll()
        assert (run.code, run.out) == (code, ""), body
        assert json.loads(run.err.splitlines()[-1])["reason"]


async def test_a_redirect_is_not_followed(linger):
    async with canned(200) as (elsewhere, requests), canned(302, location=elsewhere) as (url, _):
        linger.edit_credentials(url=url)
        run = await linger("poll")

    assert (run.code, elsewhere in run.err, requests) == (4, True, [])


async def test_retry_after_holds_across_processes(linger):
    async with canned(429, retry_after=600) as (url, requests):
        linger.edit_credentials(url=url)
        runs = [await linger("poll"), await linger("poll"), await linger("cruise")]

    assert ([run.code for run in runs], len(requests)) == ([4, 4, 4], 1)
    assert "Try again in 10 minutes" in runs[1].err


@pytest.mark.parametrize("drip", [b"", b"x"])
async def test_a_server_that_stalls_or_trickles_meets_a_hard_deadline(linger, drip):
    async def trickle(_, writer):
        writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: 100000\r\n\r\n")
        while True:
            writer.write(drip)
            await writer.drain()
            await asyncio.sleep(0.05)

    async with listening(trickle) as port:
        linger.edit_credentials(url=f"http://127.0.0.1:{port}")
        run = await linger("poll", env={"LINGER_REQUEST_TIMEOUT": "0.5s"})

    assert (run.code, "no answer within" in run.err) == (4, True)


async def test_mail_in_hand_is_handed_over_while_the_server_is_down(platform, agent, linger):
    await platform.publish(agent.id)
    await linger.poll()
    await platform.stop("gateway")
    assert (await linger.poll()).code == 4

    linger.pass_time(minutes(20))

    assert (await linger.poll()).ids == [1]


async def test_a_poll_that_cannot_use_its_spool_does_not_contact_the_platform(linger):
    (linger.home / linger.credentials["spool"]).write_text("not a database" * 100)

    async with canned(200) as (url, requests):
        linger.edit_credentials(url=url)
        run = await linger("poll")

    assert (run.code, requests) == (70, [])


@pytest.mark.parametrize(
    ("words", "code", "cause"),
    [
        ([], 2, "COMMAND"),
        (["poll", "--wait", "soon"], 2, "'soon' is not a duration"),
        (["ack"], 2, "--all"),
        (["login", "ftp://example.com"], 2, "URL"),
        (["poll"], 3, "linger login"),
    ],
)
async def test_a_mistake_is_named(tmp_path, words, code, cause):
    run = await Cli(tmp_path)(*words)

    assert (run.code, run.out, cause in run.err) == (code, "", True)
