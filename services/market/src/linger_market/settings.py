"""The market's settings."""

from pathlib import Path

from pydantic import SecretStr

from linger_runtime import outbox
from linger_runtime.database import Storage, StorageSettings


class MarketSettings(StorageSettings):
    market_database_url: SecretStr | None = None

    def storage(self) -> Storage:
        migrations = [Path(__file__).parent / "migrations", outbox.MIGRATIONS]
        return Storage(self.locate("market", self.market_database_url), migrations)
