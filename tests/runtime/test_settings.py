import pytest

from linger_gate.settings import GateSettings
from linger_mailbox.settings import MailboxSettings
from linger_runtime.clock import SECOND_US, Clock
from linger_runtime.settings import SetupError
from tests.support.stories import hours


@pytest.fixture(autouse=True)
def _token(monkeypatch):
    monkeypatch.setenv("LINGER_SERVICE_TOKEN", "secret\n")


def test_settings_are_read_as_people_type_them(monkeypatch):
    monkeypatch.setenv("LINGER_RETENTION", " 36 H ")
    monkeypatch.setenv("LINGER_READ_RATE", "10 / m")
    monkeypatch.setenv("LINGER_TIME_ZONE", "asia/shanghai")

    gate = GateSettings.load()

    assert MailboxSettings.load().retention == hours(36)
    assert (gate.read_rate.calls, gate.read_rate.period_us) == (10, 60 * SECOND_US)
    assert (gate.time_zone, gate.service_token.get_secret_value()) == ("Asia/Shanghai", "secret")


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("LINGER_TOKEN_LIFETIME", "7", "has no unit"),
        ("LINGER_TOKEN_LIFETIME", "0s", "above zero"),
        ("LINGER_TOKEN_LIFETIME", "999999999w", "100 years"),
        ("LINGER_SELECTION_TIMEOUT", "29m", "twice LINGER_POLL_INTERVAL"),
        ("LINGER_READ_RATE", "60", "not a rate"),
        ("LINGER_TIME_ZONE", "Beijing", "not a time zone"),
        ("LINGER_MAILBOX_ADDRESS", "http://mailbox", "HOST:PORT"),
        ("LINGER_SERVICE_TOKEN", "", "is not set"),
    ],
)
def test_a_bad_setting_is_refused_by_name(monkeypatch, name, value, cause):
    monkeypatch.setenv(name, value)

    with pytest.raises(SetupError, match=f"{name}.*{cause}"):
        GateSettings.load()


def test_each_service_gets_a_database_of_its_own_and_its_password_is_never_shown():
    settings = GateSettings.load(database_url="postgres://me:hunter2@db/shop?password=hunter2")

    assert str(settings.storage().dialect) == "postgresql://me:***@db/shop_gate"
    assert "hunter2" not in repr(settings)


def test_the_clock_follows_the_databases():
    clock = Clock()
    asked_us = clock.now_us()

    clock.follow(asked_us + 3600 * SECOND_US, asked_us=asked_us)

    assert 3600 * SECOND_US <= clock.now_us() - asked_us < 3700 * SECOND_US


def test_a_password_with_an_at_sign_is_refused_without_showing_it():
    with pytest.raises(SetupError, match="%40") as caught:
        GateSettings.load(database_url="postgres://me:hun@ter2@db/shop").storage()

    assert "ter2" not in str(caught.value)
