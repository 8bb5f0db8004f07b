"""The faults. Each runs in a thread, and ends by itself."""

import random
import signal
import sqlite3
import subprocess
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from chaos.stage import Stage
from harness import postgres
from harness.pods import Pod
from harness.relay import Relay


class Server(NamedTuple):
    """PostgreSQL, and the relay through which the services reach it."""

    cluster: postgres.Cluster
    relay: Relay
    mailbox_url: str

    def restore(self, backup: Path) -> None:
        server, _, name = self.mailbox_url.rpartition("/")
        self.run("dropdb", "--force", f"--maintenance-db={server}/postgres", name)
        self.run("createdb", f"--maintenance-db={server}/postgres", name)
        self.run("pg_restore", "--single-transaction", f"--dbname={self.mailbox_url}", str(backup))

    def run(self, program: str, *arguments: str) -> None:
        subprocess.run([self.cluster.programs / program, *arguments], check=True)


class Faults:
    def __init__(self, stage: Stage, server: Server | None, seed: int) -> None:
        self.done: Counter[str] = Counter()
        self._stage = stage
        self._system = stage.system
        self._server = server
        self._random = random.Random(seed)
        self._kinds: dict[str, Callable[[], None]] = {
            "kill -9 linger": partial(self._signal_commands, signal.SIGKILL),
            "SIGSTOP linger": partial(self._signal_commands, signal.SIGSTOP),
            **self._on_a_network("HTTP", self._system.ingress, b"POST "),
        }
        for name in self._system.templates:
            self._kinds[f"kill -9 {name}"] = partial(self._kill, name)
            self._kinds[f"SIGSTOP {name}"] = partial(self._freeze, name)
        if server:
            self._kinds["PostgreSQL crash"] = partial(self._crash, server.cluster)
            self._kinds |= self._on_a_network("database", server.relay, b"COMMIT")
        self._schedule = self._shuffled()

    def next(self) -> None:
        name = next(self._schedule)
        self._kinds[name]()
        self.done[name] += 1
        self._pause()

    def restore(self) -> None:
        """Take the mailbox's database back by a few seconds, as the docs say to."""
        start, backup = time.monotonic(), self._system.folder / "mailbox.bak"
        live = self._system.folder / "data/mailbox.db"
        if self._server:
            self._server.run(
                "pg_dump", "--format=custom", f"--file={backup}", self._server.mailbox_url
            )
        else:
            with closing(sqlite3.connect(live)) as source, closing(sqlite3.connect(backup)) as copy:
                source.backup(copy)
        time.sleep(3)
        replicas = [pod for pod in self._system.pods if pod.service == "mailbox"]
        for pod in replicas:
            self._end(pod)
        if self._server:
            self._server.restore(backup)
        else:
            for path in live.parent.glob("mailbox.db*"):
                path.unlink()
            backup.rename(live)
        self._stage.history.rewound = (start, time.monotonic())
        for pod in [self._system.launch("mailbox") for _ in replicas]:
            self._system.route_when_ready(pod)
        self._system.run("linger-server", "resend").check_returncode()
        self.done["restore"] += 1

    def _shuffled(self) -> Iterator[str]:
        """Every kind comes once before any comes again."""
        while True:
            yield from self._random.sample(list(self._kinds), len(self._kinds))

    def _on_a_network(self, name: str, relay: Relay, write: bytes) -> dict[str, Callable[[], None]]:
        def drop_replies() -> None:
            relay.drops_reply_to = write
            self._pause()
            relay.drops_reply_to = None

        return {
            f"{name} replies dropped": drop_replies,
            f"{name} connections cut": relay.cut,
            f"{name} connections silent": relay.silence,
        }

    def _kill(self, service: str) -> None:
        self._end(self._pick(service))
        self._system.route_when_ready(self._system.launch(service))

    def _freeze(self, service: str) -> None:
        process = self._pick(service).process
        process.send_signal(signal.SIGSTOP)
        time.sleep(self._random.uniform(0.5, 4))
        process.send_signal(signal.SIGCONT)

    def _signal_commands(self, number: int) -> None:
        for _ in range(3):
            for process in list(self._stage.commands):
                with suppress(ProcessLookupError):
                    process.send_signal(number)
                    time.sleep(0.3)
                    process.send_signal(signal.SIGCONT)
            time.sleep(0.3)

    def _crash(self, cluster: postgres.Cluster) -> None:
        cluster.crash()
        cluster.start()

    def _pick(self, service: str) -> Pod:
        return self._random.choice([pod for pod in self._system.pods if pod.service == service])

    def _end(self, pod: Pod) -> None:
        pod.process.kill()
        pod.process.wait()
        self._system.pods.remove(pod)

    def _pause(self) -> None:
        time.sleep(self._random.uniform(0.5, 2))
