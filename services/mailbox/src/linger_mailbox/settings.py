"""The mailbox's settings."""

from datetime import timedelta
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, SecretStr

from linger_runtime.database import Storage, StorageSettings, parse_url
from linger_runtime.dialects import Postgres
from linger_runtime.fields import SERVICE_PREFIX, is_identifier
from linger_runtime.settings import Duration


def _service_mailbox(name: str) -> str:
    if not is_identifier(name.removeprefix(SERVICE_PREFIX)):
        raise ValueError(f"{name!r} is not a service's name such as notices")
    return SERVICE_PREFIX + name.removeprefix(SERVICE_PREFIX)


class MailboxSettings(StorageSettings):
    mailbox_database_url: SecretStr | None = None
    mailbox_listen_url: SecretStr | None = None
    retention: Duration = timedelta(days=7)
    notice_mailbox: Annotated[str, AfterValidator(_service_mailbox)] | None = None

    def storage(self) -> Storage:
        migrations = [Path(__file__).parent / "migrations"]
        return Storage(self.locate("mailbox", self.mailbox_database_url), migrations)

    def listen_database(self) -> Postgres | None:
        """The same database, but not through a pooler, which would drop what LISTEN hears."""
        url = self.mailbox_listen_url
        return Postgres(parse_url(url, "LINGER_MAILBOX_LISTEN_URL")) if url else None
