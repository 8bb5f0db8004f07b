"""The gate's settings."""

from datetime import timedelta
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, PositiveInt, SecretStr

from linger_agent.zones import zone_named
from linger_runtime import outbox
from linger_runtime.database import Storage, StorageSettings
from linger_runtime.rates import READ_RATE, WRITE_RATE, RateSetting
from linger_runtime.settings import Duration


class GateSettings(StorageSettings):
    gate_database_url: SecretStr | None = None
    read_rate: RateSetting = READ_RATE
    write_rate: RateSetting = WRITE_RATE
    agent_limit: PositiveInt = 100
    time_zone: Annotated[str, AfterValidator(zone_named)] = "UTC"
    token_lifetime: Duration = timedelta(days=180)

    def storage(self) -> Storage:
        migrations = [Path(__file__).parent / "migrations", outbox.MIGRATIONS]
        return Storage(self.locate("gate", self.gate_database_url), migrations)
