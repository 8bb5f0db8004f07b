"""The mailbox's settings."""

from datetime import timedelta
from pathlib import Path

from pydantic import SecretStr

from linger_runtime.database import Storage, StorageSettings
from linger_runtime.settings import Duration


class MailboxSettings(StorageSettings):
    mailbox_database_url: SecretStr | None = None
    retention: Duration = timedelta(days=7)
    poll_interval: Duration = timedelta(minutes=15)

    def storage(self) -> Storage:
        migrations = [Path(__file__).parent / "migrations"]
        return Storage(self.locate("mailbox", self.mailbox_database_url), migrations)
