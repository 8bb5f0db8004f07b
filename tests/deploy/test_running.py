"""The services as processes, from the production overlay's commands and settings."""

import asyncio
import json
import os
import re
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from demo import nights
from harness import postgres
from harness.pods import Pods
from harness.ports import free_port
from linger_api import Client
from tests.deploy import manifests
from tests.deploy.manifests import SERVICES, TOOLS, port_of, render, run
from tests.support import certificates

pytestmark = [pytest.mark.deploy, pytest.mark.timeout(900)]


@pytest.fixture
def supplied():
    return manifests.operators_secrets()


@pytest.fixture
def server(supplied):
    """One of its own, since roles belong to a whole server."""
    with postgres.Cluster(postgres.find_programs(), durable=False).running() as url:
        manifests.create_databases(url, supplied)
        yield url


def pods(folder, supplied, port, overlay="production", **more):
    # The drain and the cluster's cache of names are both shortened, from 35 s and 30 s.
    settings = {"LINGER_POLL_INTERVAL": "5s", "LINGER_DRAIN": "5s"} | more
    return Pods(
        folder, manifests.templates(render(overlay), supplied, port, **settings), 2, dns_cache_s=3
    )


def metric(pod, name):
    found = re.findall(rf"^{re.escape(name)}\S* (\S+)$", pod.fetch(9090, "/metrics"), re.MULTILINE)
    return sum(map(float, found))


@contextmanager
def pgbouncer(server, supplied):
    port, user = free_port(), "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        users = (f'"{each}" "{supplied[f"{each}-database"]["password"]}"\n' for each in SERVICES)
        (folder / "users").write_text("".join(users))
        (folder / "ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={port_of(server)}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            "pool_mode = transaction\ndefault_pool_size = 4\nmax_client_conn = 200\n"
            f"auth_type = scram-sha-256\nauth_file = {folder / 'users'}\n"
        )
        if user:
            shutil.chown(folder, user)
        with subprocess.Popen(["/usr/sbin/pgbouncer", "-q", folder / "ini"], user=user) as process:
            try:
                yield port
            finally:
                process.kill()


def test_the_good_night_on_two_replicas_of_each_service(tmp_path, supplied, server):
    with pods(tmp_path, supplied, port_of(server)) as system:
        night = nights.good(system)

        assert {each["health"] for each in system.admin("status").values()} == {"ok"}
        for pod in system.pods:  # Calls are spread over every replica.
            name = "linger_polls_total" if pod.service == "gateway" else "linger_rpc_seconds_count"
            assert metric(pod, name) > 0, pod.service
            assert night.agent_id not in pod.fetch(9090, "/metrics")
        token = supplied["linger"]["LINGER_SERVICE_TOKEN"]
        grpcurl = [TOOLS / "grpcurl", "-plaintext", "-H", f"authorization: Bearer {token}"]
        address = f"{system.hosts_of('gate')[0]}:8751"
        listed = json.loads(run(*grpcurl, address, "linger.gate.v1.GateService/ListOwners"))

    assert sorted(owner["name"] for owner in listed["owners"]) == ["buyer", "owner"]
    assert [manifests.can_connect(server, "gate", to, supplied) for to in ("gate", "market")] == [
        True,
        False,
    ]


def test_the_good_night_through_pgbouncer_with_mutual_tls(tmp_path, supplied, server):
    files = certificates.issue(tmp_path / "tls", ",".join(f"DNS:{name}" for name in SERVICES))
    mounted = {f"LINGER_{name.upper()}": path for name, path in files.items()}
    direct = {
        "LINGER_MAILBOX_LISTEN_URL": f"postgresql://mailbox@127.0.0.1:{port_of(server)}/mailbox"
    }
    overlay = "../../tests/deploy/with_tls"

    with (
        pgbouncer(server, supplied) as port,
        pods(tmp_path, supplied, port, overlay, **mounted, **direct) as system,
    ):
        nights.good(system)

    assert "LISTEN connection lost" not in system.log.read_text()


async def test_a_rolling_restart_under_load_loses_nothing_and_alarms_nobody(
    tmp_path, supplied, server
):
    def poll(home, *words):
        while is_rolling:
            polls.append((home, system.run("linger", "poll", "--json", "--ack", *words, home=home)))
            time.sleep(0.2)

    async def publish():
        number = 0
        while is_rolling:
            await client.mailbox.publish("custom.n", number, key=str(number), to=agents)
            number = await asyncio.sleep(0.02, number + 1)
        return number

    def roll():
        for pod in list(system.pods):
            system.replace(pod)

    limits = {"LINGER_READ_RATE": "1000/1s"}
    with pods(tmp_path, supplied, port_of(server), **limits) as system:
        owner = system.admin("owner", "add", "Studio")["id"]
        made = [system.admin("agent", "add", name, "--owner", owner) for name in "ab"]
        agents, polls, is_rolling = [agent["id"] for agent in made], [], True
        for agent in made:
            system.sign_in(agent["token"], agent["id"])
            system.answer("linger", "autopilot", "on", "--every", "3s", home=agent["id"])
        async with Client("load", system.settings()) as client:
            load = asyncio.gather(
                publish(),
                asyncio.to_thread(poll, agents[0]),
                asyncio.to_thread(poll, agents[1], "--wait", "5s"),
            )
            try:
                await asyncio.to_thread(roll)
            finally:
                is_rolling = False
            published, *_ = await load
            notices = (await client.mailbox.read(owner)).events
        polls += [(a, system.run("linger", "poll", "--json", "--ack", home=a)) for a in agents]
        found_new_replicas = [
            metric(pod, "linger_rpc_seconds_count") > 0
            for pod in system.pods
            if pod.service == "mailbox"
        ]

    assert [done.stderr for _, done in polls if done.returncode not in (0, 1) or done.stderr] == []
    for agent in agents:
        pages = [
            json.loads(done.stdout)["events"]
            for home, done in polls
            if home == agent and done.stdout
        ]
        assert [event["data"] for page in pages for event in page] == list(range(published))
    assert (list(notices), published > 100, found_new_replicas) == ([], True, [True, True])
