"""The state folder: one identity's credentials, and a spool for each that has signed in there."""

import json
import os
import shlex
import sys
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple

from linger_agent import files
from linger_agent.exits import Exit, Failure


class Credentials(NamedTuple):
    url: str
    id: str
    kind: str
    name: str
    # The file name of this mailbox's spool. It also tells identities apart.
    spool: str
    token: str
    token_renew_time: str


def program() -> list[str]:
    script = Path(sys.argv[0]).absolute()
    if script.name == "__main__.py":
        return [sys.executable, "-m", "linger_agent"]
    # The one-file form finds its Python through PATH, which a job may lack.
    is_installed = script.name == "linger" and not _is_zipped()
    return [str(script)] if is_installed else [sys.executable, str(script)]


def _is_zipped() -> bool:
    return not Path(__file__).exists()


class Home:
    def __init__(self, chosen: str | None, pinned_id: str | None = None) -> None:
        self.pinned_id = pinned_id
        self._chosen = chosen or os.environ.get("LINGER_HOME")
        self.path = Path(self._chosen or "~/.linger").expanduser().absolute()
        self._credentials = self.path / "credentials.json"

    @property
    def is_default(self) -> bool:
        return self.path.resolve() == Path("~/.linger").expanduser().resolve()

    def command(self, words: str) -> str:
        """A line that reaches this same folder, even from a shell without our environment."""
        if self.pinned_id:
            return f"{shlex.join(self.pinned(self.pinned_id))} {words}"
        name = shlex.join(program()) if _is_zipped() else "linger"  # It may be on no PATH.
        return f"{name} {words}" + (
            f" --home {shlex.quote(str(self.path))}" if self._chosen else ""
        )

    def pinned(self, agent_id: str) -> list[str]:
        """This command for a job: it needs no PATH and no HOME, and serves one identity."""
        return [*program(), "--home", str(self.path), "--as", agent_id]

    def lock(self, name: str) -> AbstractContextManager[None]:
        return files.locked(self.path / f"{name}.lock")

    def credentials(self) -> Credentials:
        try:
            stored = json.loads(self._credentials.read_bytes())
            return Credentials(*(stored[name] for name in Credentials._fields))
        except FileNotFoundError:
            detail = f"Not signed in at {self.path}. Run `linger login URL` and give it the token."
            raise Failure(Exit.SIGNED_OUT, "NOT_SIGNED_IN", detail) from None
        except (ValueError, KeyError, TypeError):
            detail = f"{self._credentials} is damaged. Run `linger login URL` again: mail is kept."
            raise Failure(Exit.FAULT, "CREDENTIALS_DAMAGED", detail) from None

    def save(self, credentials: Credentials) -> None:
        """Hold the lock "credentials"."""
        files.write_private(self._credentials, json.dumps(credentials._asdict(), indent=2) + "\n")
