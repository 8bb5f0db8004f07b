"""The services that the launcher knows, and the commands that run or migrate them."""

from argparse import Namespace
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from typing import Any, NamedTuple

import structlog
from pydantic import SecretStr

import linger_gate.service
import linger_gateway.service
import linger_mailbox.service
import linger_market.service
import linger_witness.service
from linger_gate.settings import GateSettings
from linger_gateway.settings import GatewaySettings
from linger_mailbox.settings import MailboxSettings
from linger_market.settings import MarketSettings
from linger_runtime import logs, metrics, migrating, process, tracing
from linger_runtime.database import StorageSettings
from linger_runtime.settings import Settings, SetupError
from linger_witness.settings import WitnessSettings

log = structlog.get_logger()


class Service(NamedTuple):
    name: str
    settings: type[Settings]
    serve: Callable[[Any, str], AbstractAsyncContextManager[object]]

    def run(
        self,
        settings: Settings,
        address: str,
        on_ready: Callable[[], None],
        lifeline_fd: int | None,
    ) -> None:
        logs.configure(self.name, settings.log_level)
        if settings.metrics_port:
            metrics.serve(address.rpartition(":")[0].strip("[]"), settings.metrics_port)
        with tracing.exporting(self.name):
            process.run(self.serve(settings, address), on_ready=on_ready, lifeline_fd=lifeline_fd)


# Each needs only those before it, so they are stopped from the last to the first.
SERVICES = {
    service.name: service
    for service in (
        Service("mailbox", MailboxSettings, linger_mailbox.service.serve),
        Service("gate", GateSettings, linger_gate.service.serve),
        Service("witness", WitnessSettings, linger_witness.service.serve),
        Service("market", MarketSettings, linger_market.service.serve),
        Service("gateway", GatewaySettings, linger_gateway.service.serve),
    )
}


def join(host: str, port: int | str) -> str:
    return f"[{host.strip('[]')}]:{port}" if ":" in host else f"{host}:{port}"


def run(arguments: Namespace) -> None:
    service = SERVICES[arguments.service]
    settings = service.settings.load(database_url=arguments.database_url)
    usual_port = getattr(settings, f"{service.name}_address", ":8750").rpartition(":")[2]
    if not (arguments.port or usual_port.isdecimal()):
        raise SetupError(f"LINGER_{service.name.upper()}_ADDRESS has no port. Give --port.")
    address = join(arguments.host, arguments.port or usual_port)
    service.run(settings, address, lambda: log.info("ready", address=address), None)


def migrate(arguments: Namespace) -> None:
    for service in SERVICES.values():
        if issubclass(service.settings, StorageSettings) and arguments.service in (
            None,
            service.name,
        ):
            # Migrating calls no service, so it must not need the token.
            unused = SecretStr("unused")
            settings = service.settings.load(
                database_url=arguments.database_url, service_token=unused
            )
            storage = settings.storage()
            migrating.migrate(*storage)
            print(f"{service.name}: {storage.dialect} is up to date.")
