"""The gate's settings."""

from datetime import timedelta
from pathlib import Path
from typing import Annotated

from pydantic import (
    AfterValidator,
    ByteSize,
    Field,
    PositiveInt,
    SecretStr,
    ValidationInfo,
    field_validator,
)

from linger.money.v1.money_pb2 import Money
from linger_agent.zones import zone_named
from linger_api import money
from linger_gate.budgets import Policy
from linger_runtime import outbox
from linger_runtime.clock import DAY_US
from linger_runtime.database import Storage, StorageSettings
from linger_runtime.rates import READ_RATE, WRITE_RATE, Rate, RateSetting
from linger_runtime.refusals import Refusal
from linger_runtime.settings import Duration, SetupError


class GateSettings(StorageSettings):
    gate_database_url: SecretStr | None = None
    read_rate: RateSetting = READ_RATE
    write_rate: RateSetting = WRITE_RATE
    agent_limit: PositiveInt = 100
    time_zone: Annotated[str, AfterValidator(zone_named)] = "UTC"
    token_lifetime: Duration = timedelta(days=180)
    selection_timeout: Annotated[Duration, Field(validate_default=True)] = timedelta(hours=1)
    daily_cap: str = "1000"
    hook_limit: Annotated[int, Field(gt=0, le=1000)] = 20
    hook_bytes: Annotated[ByteSize, Field(ge=2**19, le=2**50)] = ByteSize(16 * 2**20)
    apply_limit: Annotated[int, Field(gt=0, lt=2**31)] = 30

    @field_validator("selection_timeout")
    @classmethod
    def _leave_room_for_two_polls(cls, timeout: timedelta, others: ValidationInfo) -> timedelta:
        if timeout < 2 * others.data.get("poll_interval", timedelta(0)):
            raise ValueError(
                "is under twice LINGER_POLL_INTERVAL, so agents would sleep through it"
            )
        return timeout

    def policy(self) -> Policy:
        try:
            cap = money.to_minor(Money(amount=self.daily_cap), self.currency, "LINGER_DAILY_CAP")
        except Refusal as refusal:
            raise SetupError(refusal.detail) from None
        return Policy(cap, self.time_zone, self.currency)

    def hook_allowance(self) -> Rate:
        return Rate(int(self.hook_bytes), max(1, DAY_US // self.hook_bytes))

    def storage(self) -> Storage:
        migrations = [Path(__file__).parent / "migrations", outbox.MIGRATIONS]
        return Storage(self.locate("gate", self.gate_database_url), migrations)
