"""The mailbox's settings."""

from datetime import timedelta
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, SecretStr

from linger_runtime.database import Storage, StorageSettings
from linger_runtime.fields import SERVICE_PREFIX, is_identifier
from linger_runtime.settings import Duration


def _service_mailbox(name: str) -> str:
    if not is_identifier(name.removeprefix(SERVICE_PREFIX)):
        raise ValueError(f"{name!r} is not a service's name such as notices")
    return SERVICE_PREFIX + name.removeprefix(SERVICE_PREFIX)


class MailboxSettings(StorageSettings):
    mailbox_database_url: SecretStr | None = None
    retention: Duration = timedelta(days=7)
    notice_mailbox: Annotated[str, AfterValidator(_service_mailbox)] | None = None

    def storage(self) -> Storage:
        migrations = [Path(__file__).parent / "migrations"]
        return Storage(self.locate("mailbox", self.mailbox_database_url), migrations)
