import asyncio
import itertools
import json
import os
import signal
import socket
import stat

import psutil
import pytest

from harness.ports import free_port
from harness.system import System
from linger_api import Client, Refusal, data_of
from tests.support import main_job
from tests.support.stories import is_gone, postgres_only, until


def test_the_main_job(tmp_path, unused_database_url):
    main_job.play(System(tmp_path, database_url=unused_database_url))


async def test_no_acknowledged_publish_is_lost_to_a_kill_in_mid_stream(tmp_path, database_url):
    acknowledged, numbers = set(), itertools.count()

    async def publish_until_refused(mailbox):
        with pytest.raises(Refusal):  # noqa: PT012
            for number in numbers:
                await mailbox.publish("custom.x", number, key=str(number), to="service/shop")
                acknowledged.add(number)

    with System(tmp_path, database_url=database_url) as system:
        async with Client("test", system.settings(), retry_for_s=0) as linger:
            await linger.mailbox.create_for_service("shop")
            writers = asyncio.gather(*(publish_until_refused(linger.mailbox) for _ in range(20)))
            await until(lambda: len(acknowledged) > 300)
            system.kill()
            await writers
        system.start()
        async with Client("test", system.settings()) as linger:
            events = []
            while page := (await linger.mailbox.read("service/shop", str(len(events)))).events:
                events += page

    assert acknowledged <= {data_of(event) for event in events}
    assert [event.id for event in events] == list(range(1, len(events) + 1))


@pytest.mark.parametrize("how", ["Ctrl-C", "SIGTERM", "SIGKILL"])
async def test_up_leaves_no_process_behind(tmp_path, how):
    with System(tmp_path) as system:
        services = psutil.Process(system.process.pid).children(recursive=True)
        if how == "Ctrl-C":
            os.killpg(system.process.pid, signal.SIGINT)
        else:
            system.process.send_signal(signal.Signals[how])

        assert system.process.wait() == (-9 if how == "SIGKILL" else 0)
        await until(lambda: all(is_gone(service.pid) for service in services))

    assert services
    assert system.log.read_text() == ""


async def test_up_restarts_a_service_that_dies(tmp_path):
    with System(tmp_path) as system:
        min(psutil.Process(system.process.pid).children(), key=lambda child: child.pid).kill()

        async with Client("test", system.settings()) as linger:
            assert await linger.mailbox.create_for_service("shop")

    assert "service died" in system.log.read_text()


def test_up_says_what_to_do_next_and_keeps_its_folder_private(tmp_path):
    system = System(tmp_path)
    welcome = system.start()
    second = system.run("linger-server", "up")
    system.stop()

    assert f"linger login {system.url}" in welcome
    assert (second.returncode, "already running" in second.stderr) == (2, True)
    for path in [tmp_path / "data", *(tmp_path / "data").glob("*.[de]*")]:
        assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0, path
    stopped = system.run("linger-server", "owner", "add", "Studio")
    assert (stopped.returncode, "linger-server up" in stopped.stderr) == (4, True)


def test_up_names_a_port_that_is_taken(tmp_path):
    system = System(tmp_path)

    with (
        socket.create_server(("127.0.0.1", system.port)),
        pytest.raises(RuntimeError, match=f"Cannot listen on 127.0.0.1:{system.port}"),
    ):
        system.start()


@postgres_only
def test_a_later_up_keeps_the_database_and_the_operator_can_reissue_a_token(tmp_path, database_url):
    with System(tmp_path, database_url=database_url) as system:
        owner = system.admin("owner", "add", "Studio")

    with System(tmp_path) as system:
        system.sign_in(system.admin("owner", "token", owner["id"])["token"])
        unknown = system.run("linger-server", "agent", "token", "nobody", "--json")

    assert json.loads(unknown.stderr)["reason"] == "NOT_FOUND"


def test_up_runs_without_the_market_and_the_operator_sets_a_cap(tmp_path):
    system = System(tmp_path, market_address=f"127.0.0.1:{free_port()}")
    welcome = system.start("--no-market")
    try:
        owner = system.admin("owner", "add", "Studio")
        day = system.admin("owner", "set", owner["id"], "--daily-cap", "50")
        resent = system.run("linger-server", "resend")
    finally:
        system.stop()

    assert ("  market " in welcome, day["cap"]["amount"]) == (False, "50.00")
    assert resent.stdout == "gate: queued.\nwitness: queued.\nmarket: not running, so left out.\n"
