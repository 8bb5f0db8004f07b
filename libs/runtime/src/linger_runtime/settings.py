"""Settings: from LINGER_* variables, else from the file that `linger-server up` leaves."""

import os
import re
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import platformdirs
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    SecretStr,
    ValidationError,
    model_validator,
)
from pydantic_settings import BaseSettings, SettingsConfigDict

from linger_agent.durations import parse_seconds

# The address of a service that a deployment does without.
NOWHERE = "none"


class SetupError(Exception):
    """Something that the operator has to put right. The message says what."""


def data_folder() -> Path:
    folder = os.environ.get("LINGER_DATA") or platformdirs.user_data_dir("linger", appauthor=False)
    return Path(folder).expanduser().absolute()


def connection_file() -> Path:
    """Where `up` records its service token and addresses, as NAME=VALUE lines."""
    return data_folder() / "linger.env"


def _duration(value: object) -> object:
    longest_s = 36_500 * 86_400
    duration = value
    if isinstance(value, str):
        duration = timedelta(seconds=min(parse_seconds(value), longest_s + 1))
    if isinstance(duration, timedelta) and not 0 < duration.total_seconds() <= longest_s:
        raise ValueError("must be above zero and at most 100 years")
    return duration


def _address(value: str) -> str:
    if value != NOWHERE and not re.fullmatch(r"(dns://[^/\s]*/)?[^/\s]+:[0-9]{1,5}", value):
        raise ValueError(f"{value!r} is not HOST:PORT")
    return value


def _url(value: str) -> str:
    if not re.fullmatch(r"https?://[^\s'\"<>?#\\]+", value):
        raise ValueError(f"{value!r} is not an address such as https://linger.example.com")
    return value.rstrip("/")


def _currency(value: str) -> str:
    if not re.fullmatch("[A-Za-z]{3}", value):
        raise ValueError(f"{value!r} is not a three-letter code such as CNY")
    return value.upper()


def _token(value: SecretStr) -> SecretStr:
    token = value.get_secret_value().strip()  # A mounted secret often ends in a newline.
    if not re.fullmatch("[A-Za-z0-9._~+/=-]+", token):  # RFC 6750's alphabet.
        raise ValueError("may hold only ASCII letters, digits and ._~+/=-")
    return SecretStr(token)


Duration = Annotated[timedelta, BeforeValidator(_duration)]
Address = Annotated[str, AfterValidator(_address)]
Token = Annotated[SecretStr, AfterValidator(_token)]
Port = Annotated[int, Field(gt=0, lt=2**16)]
LogLevel = Annotated[Literal["debug", "info", "warning", "error"], BeforeValidator(str.lower)]


class Settings(BaseSettings):
    """What every process and client needs. Each service adds its own."""

    model_config = SettingsConfigDict(
        env_prefix="LINGER_",
        env_ignore_empty=True,
        extra="ignore",
        frozen=True,
        str_strip_whitespace=True,
    )

    service_token: Token
    other_service_token: Token | None = None
    tls_ca: Path | None = None
    tls_cert: Path | None = None
    tls_key: Path | None = None
    tls_mutual: bool = False
    mailbox_address: Address = "127.0.0.1:8751"
    gate_address: Address = "127.0.0.1:8752"
    witness_address: Address = "127.0.0.1:8753"
    market_address: Address = "127.0.0.1:8754"
    poll_interval: Duration = timedelta(minutes=15)
    public_url: Annotated[str, AfterValidator(_url)] = "http://127.0.0.1:8750"
    currency: Annotated[str, AfterValidator(_currency)] = "CNY"
    log_level: LogLevel = "info"
    metrics_port: Port | None = None
    probe_port: Port | None = None
    drain: Duration | None = None

    @model_validator(mode="after")
    def _check_tls(self) -> Self:
        # Half of the settings must not quietly give no TLS at all.
        if self.tls_ca is None and (self.tls_cert or self.tls_key or self.tls_mutual):
            raise SetupError("The other LINGER_TLS_ settings need LINGER_TLS_CA.")
        if bool(self.tls_cert) != bool(self.tls_key):
            raise SetupError("LINGER_TLS_CERT and LINGER_TLS_KEY go together.")
        return self

    @property
    def drain_s(self) -> float:
        return self.drain.total_seconds() if self.drain else 0

    @classmethod
    def load(cls, **overrides: Any) -> Self:
        """Read the settings. An override that is None is left out."""
        given = {name: value for name, value in overrides.items() if value is not None}
        try:
            return cls(_env_file=connection_file(), **given)
        except ValidationError as error:
            raise SetupError(" ".join(_explain(problem) for problem in error.errors())) from None


def _explain(problem: Any) -> str:
    name = f"LINGER_{problem['loc'][0]}".upper()
    if problem["type"] == "missing":
        return (
            f"{name} is not set, and {connection_file()} does not hold it. "
            "Start `linger-server up` with the same LINGER_DATA, or set it."
        )
    return f"{name}: {problem['msg'].removeprefix('Value error, ')}."
