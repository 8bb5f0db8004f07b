"""ntfy on the same PostgreSQL, with a user, a token and a private topic for each agent."""

import json
import secrets
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from bench import servers
from bench.rig import Rig
from harness.ports import free_port


class Ntfy(NamedTuple):
    port: int
    tokens: dict[str, str]  # By topic.
    pid: int

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"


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
    with servers.running(["ntfy", "serve", "--config", file], port) as pid:
        yield Ntfy(port, tokens, pid)
