"""The data folder of `up`: one system at a time, and a file that lets other commands find it."""

import os
import secrets
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from dotenv import dotenv_values

from linger_agent.files import try_lock, write_private
from linger_runtime.settings import SetupError, connection_file, data_folder

# Long enough for the services of a killed `up` to notice, and stop.
_LOCK_WAIT_S = 3


@contextmanager
def claim() -> Iterator[None]:
    """Forked services inherit the lock, so it is free only once the last of them is gone."""
    folder = data_folder()
    with ExitStack() as stack:
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            lock = stack.enter_context(try_lock(folder / "up.lock", _LOCK_WAIT_S))
        except OSError as error:
            raise SetupError(f"Cannot use the data folder {folder}: {error.strerror}.") from None
        if lock is None:
            advice = "Stop it, or give this one another LINGER_DATA."
            raise SetupError(f"Linger is already running on {folder}. {advice}")
        yield


def service_token() -> str:
    """The operator's own, else the one from an earlier start, else a new one."""
    name = "LINGER_SERVICE_TOKEN"
    known = os.environ.get(name) or dotenv_values(connection_file()).get(name)
    return known or secrets.token_urlsafe(32)


def record(connection: dict[str, str]) -> None:
    lines = (f"LINGER_{name.upper()}='{value.strip()}'\n" for name, value in connection.items())
    write_private(connection_file(), "".join(lines))
