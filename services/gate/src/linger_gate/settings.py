"""The gate's settings."""

from datetime import timedelta
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, PositiveInt, SecretStr
from pydantic_settings import NoDecode

from linger_gate.rates import Rate
from linger_runtime import outbox
from linger_runtime.database import Storage, StorageSettings
from linger_runtime.settings import Duration
from linger_runtime.zones import zone_named


def _rate(value: object) -> object:
    return Rate.parse(value) if isinstance(value, str) else value


RateSetting = Annotated[Rate, NoDecode, BeforeValidator(_rate)]


class GateSettings(StorageSettings):
    gate_database_url: SecretStr | None = None
    read_rate: RateSetting = Rate.parse("60/1m")
    write_rate: RateSetting = Rate.parse("120/1m")
    agent_limit: PositiveInt = 100
    time_zone: Annotated[str, AfterValidator(zone_named)] = "UTC"
    token_lifetime: Duration = timedelta(days=180)

    def storage(self) -> Storage:
        migrations = [Path(__file__).parent / "migrations", outbox.MIGRATIONS]
        return Storage(self.locate("gate", self.gate_database_url), migrations)
