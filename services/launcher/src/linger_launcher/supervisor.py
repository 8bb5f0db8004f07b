"""`linger-server up`: every service in a process of its own, kept running and stopped together.

The services are forked, so they share one import of the libraries and start in a fraction of the
time. That is safe because this process starts no thread and opens no gRPC or database connection.
"""

import multiprocessing
import os
import shlex
import signal
import sys
import time
from argparse import Namespace
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing.connection import Connection, wait
from urllib.parse import quote

import structlog

from linger_launcher import admin, folder
from linger_launcher.services import SERVICES, Service, join
from linger_runtime import logs
from linger_runtime.database import StorageSettings
from linger_runtime.settings import NOWHERE, Settings, SetupError, connection_file, data_folder

log = structlog.get_logger()

_STOP_GRACE_S = 15
_RESTART_PAUSE_S = 1


class Child:
    def __init__(
        self, service: Service, settings: Settings, address: str, lifeline: tuple[int, int]
    ):
        self.service = service
        self._settings = settings
        self._address = address
        self._lifeline = lifeline
        self.start()

    def start(self) -> None:
        self._report, theirs = multiprocessing.Pipe(duplex=False)
        self.process = multiprocessing.get_context("fork").Process(target=self._run, args=[theirs])
        self.process.start()
        theirs.close()

    def await_ready(self) -> None:
        try:
            trouble = self._report.recv()
        except EOFError:
            trouble = "It crashed. See the log above."
        if trouble:
            raise SetupError(f"The {self.service.name} could not start. {trouble}")

    def stop(self) -> None:
        self.process.terminate()
        self.process.join(_STOP_GRACE_S)
        self.process.kill()
        self.process.join()

    def _run(self, report: Connection) -> None:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        readable, writable = self._lifeline
        os.close(writable)
        try:
            self.service.run(self._settings, self._address, lambda: report.send(""), readable)
        except SetupError as error:
            report.send(str(error))


def up(arguments: Namespace) -> None:
    with folder.claim():
        addresses = {
            name: join("127.0.0.1", arguments.grpc_port + offset)
            for offset, name in enumerate(SERVICES)
            if name != "gateway" and not (name == "market" and arguments.no_market)
        }
        connection = {f"{name}_address": address for name, address in addresses.items()} | {
            "service_token": folder.service_token(),
            "public_url": os.environ.get("LINGER_PUBLIC_URL") or _own_url(arguments),
        }
        connection.setdefault("market_address", os.environ.get("LINGER_MARKET_ADDRESS") or NOWHERE)
        addresses["gateway"] = join(arguments.host, arguments.port)
        settings = {
            name: _beside_others(
                SERVICES[name].settings.load(database_url=arguments.database_url, **connection),
                name,
            )
            for name in addresses
        }
        # Recorded too, or a later `up` without it would start afresh on SQLite.
        if url := getattr(settings["mailbox"], "database_url", None):
            connection["database_url"] = quote(url.get_secret_value().strip(), safe="%/:?@&=+,[]")
        logs.configure("up", settings["gateway"].log_level)

        def on_ready() -> str:
            is_first = not connection_file().exists()
            link = _first_link(settings["gateway"]) if is_first else None
            folder.record(connection)
            return _welcome(settings, addresses, link)

        _supervise(settings, addresses, on_ready)


def _beside_others(settings: Settings, name: str) -> Settings:
    """The services share a host, so each counts up from the metrics port. Nobody probes them."""
    port = settings.metrics_port and settings.metrics_port + list(SERVICES).index(name)
    return settings.model_copy(update={"metrics_port": port, "probe_port": None})


def _first_link(settings: Settings) -> str:
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as elsewhere:
        return elsewhere.submit(admin.add_first_owner, settings).result()


def _own_url(arguments: Namespace) -> str:
    everywhere = arguments.host.strip("[]") in ("0.0.0.0", "::")
    return f"http://{join('127.0.0.1' if everywhere else arguments.host, arguments.port)}"


def _supervise(
    settings: dict[str, Settings], addresses: dict[str, str], on_ready: Callable[[], str]
) -> None:
    # Nothing is ever written to this pipe. It ends when this process does, even by `kill -9`.
    lifeline = os.pipe()
    children: list[Child] = []
    stop_signals = (signal.SIGINT, signal.SIGTERM)
    for number in stop_signals:
        signal.signal(number, lambda *_: sys.exit(0))
    try:
        # The gateway starts last, so that its port opens only once it can serve.
        for stage in ([name for name in settings if name != "gateway"], ["gateway"]):
            children.extend(Child(SERVICES[n], settings[n], addresses[n], lifeline) for n in stage)
            for child in children[-len(stage) :]:
                child.await_ready()
        print(on_ready(), flush=True)
        while True:
            _restart_next_to_die(children)
    finally:
        for number in stop_signals:
            signal.signal(number, signal.SIG_IGN)
        for child in reversed(children):
            child.stop()


def _restart_next_to_die(children: list[Child]) -> None:
    ended = wait([child.process.sentinel for child in children])
    for child in (child for child in children if child.process.sentinel in ended):
        child.process.join()
        log.error("service died; restarting", name=child.service.name, exit=child.process.exitcode)
        time.sleep(_RESTART_PAUSE_S)
        child.start()
        try:
            child.await_ready()
        except SetupError as error:
            log.error("restart failed", cause=str(error))


def _welcome(settings: dict[str, Settings], addresses: dict[str, str], link: str | None) -> str:
    url = settings["gateway"].public_url
    lines = [
        f"  {name:8} gRPC on {addresses[name]}, data in {own.storage().dialect}"
        for name, own in settings.items()
        if isinstance(own, StorageSettings)
    ]
    custom = f"export LINGER_DATA={shlex.quote(str(data_folder()))}\n  " * (
        "LINGER_DATA" in os.environ
    )
    console = f"The console is at {url}/console"
    if link:
        console = f"Open the console as the owner {admin.FIRST_OWNER}. This works once:\n  {link}"
    return (
        f"Linger is ready at {url}\n" + "\n".join(lines) + f"\n\n{console}\n\n"
        "Or, in another terminal:\n"
        f"  {custom}linger-server owner add NAME\n"
        "  linger-server agent add NAME --owner OWNER_ID\n"
        f"  linger login {url}\n"
        """  linger-server publish --to AGENT_ID --type custom.hello --data '{"text": "hi"}'\n"""
        "  linger poll\n\n"
        "Ctrl-C stops it."
    )
