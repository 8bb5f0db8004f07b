"""The witness's settings."""

from datetime import timedelta
from pathlib import Path

from pydantic import PositiveInt, SecretStr

from linger_runtime import outbox
from linger_runtime.database import Storage, StorageSettings
from linger_runtime.rates import WRITE_RATE, RateSetting
from linger_runtime.settings import Duration


class WitnessSettings(StorageSettings):
    witness_database_url: SecretStr | None = None
    write_rate: RateSetting = WRITE_RATE
    check_limit: PositiveInt = 100
    stall_after: Duration = timedelta(hours=3)
    report_gap: Duration = timedelta(seconds=3)

    def storage(self) -> Storage:
        migrations = [Path(__file__).parent / "migrations", outbox.MIGRATIONS]
        return Storage(self.locate("witness", self.witness_database_url), migrations)
