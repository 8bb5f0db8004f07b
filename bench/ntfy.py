"""ntfy on the same PostgreSQL, with a user, a token and a private topic for each agent."""

import json
import secrets
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from bench.rig import Rig
from harness.ports import free_port


class Ntfy(NamedTuple):
    url: str
    tokens: dict[str, str]  # By topic.
    pid: int


@contextmanager
def running(rig: Rig) -> Iterator[Ntfy]:
    port = free_port()
    tokens = {f"a{n}": f"tk_{secrets.token_hex(15)[:29]}" for n in range(rig.agents)}
    password = f"{secrets.token_hex()}\n"
    hashed = subprocess.run(
        ["ntfy", "user", "hash"], input=password * 2, capture_output=True, text=True, check=True
    ).stdout.strip()
    settings = {
        "listen-http": f"127.0.0.1:{port}",
        "database-url": rig.database_url.replace("postgresql:", "postgres:", 1),
        "log-level": "error",
        "auth-default-access": "deny-all",
        "auth-users": [f"{name}:{hashed}:user" for name in tokens],
        "auth-access": [f"{name}:{name}:rw" for name in tokens],
        "auth-tokens": [f"{name}:{token}" for name, token in tokens.items()],
        "visitor-request-limit-exempt-hosts": "127.0.0.1",
        "visitor-subscription-limit": 1_000_000,
        "global-topic-limit": 10_000_000,
    }
    file = rig.folder / "ntfy.yml"
    file.write_text(json.dumps(settings))
    with subprocess.Popen(["ntfy", "serve", "--config", file]) as server:
        try:
            _await_port(server, port)
            yield Ntfy(f"http://127.0.0.1:{port}", tokens, server.pid)
        finally:
            server.kill()


def _await_port(server: subprocess.Popen[bytes], port: int) -> None:
    while server.poll() is None:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.1)
    raise RuntimeError("ntfy did not start.")
