"""A signed-in folder: calls that heed `Retry-After` across processes, and renew the token."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar
from urllib.parse import urlencode

from linger_agent import times, transport
from linger_agent.durations import describe
from linger_agent.exits import Exit, Failure
from linger_agent.home import Credentials, Home
from linger_agent.spool import Spool
from linger_agent.transport import Call

T = TypeVar("T")

# So that neither a proxy's odd header nor a clock that was set back silences an agent for long.
_MAX_HOLD_S = 3600
# Pauses by the start of a call. Kept apart, so that no other trouble stops an agent's heartbeats,
# and too much reading stops no delivery.
HOLDS = {
    "polls_held_until": ("GET /v1/events", "GET /v1/cruise"),
    "reads_held_until": ("GET /v1/tasks",),
    "calls_held_until": ("",),
}


class Session:
    def __init__(self, home: Home) -> None:
        self.home = home
        self.credentials = home.credentials()
        if home.pinned_id not in (None, self.credentials.id):
            detail = f"This is {home.pinned_id}'s job, but {home.path} is signed in as another."
            raise Failure(Exit.REFUSED, "WRONG_IDENTITY", f"{detail} Run `linger setup` again.")
        self.spool = Spool(home.path / self.credentials.spool)

    def call(
        self, method: str, path: str, body: object = None, wait_s: float = 0, key: str | None = None
    ) -> dict[str, Any]:
        return self._send(transport.request, Call(method, path, body, wait_s, key))

    def download(self, path: str, wait_s: float) -> bytes:
        return self._send(transport.download, Call("GET", path, wait_s=wait_s))

    def _send(self, send: Callable[[str, str, Call], T], call: Call) -> T:
        try:
            answer = self._request(send, call)
        except Failure as failure:
            # Another process may have renewed the token, and used the new one, meanwhile.
            if failure.code != Exit.SIGNED_OUT or not self._reload():
                raise
            answer = self._request(send, call)
        if self.spool.recall("signed_out"):
            self.spool.remember(signed_out=False)
        if _renewal_is_due(self.credentials):
            with suppress(Failure):  # The token has as long again to live: a later call will do.
                self._renew()
        return answer

    def pages(self, path: str, name: str) -> list[dict[str, Any]]:
        """Every item of a listing whose pages hold them under `name`."""
        items: list[dict[str, Any]] = []
        cursor = ""
        while cursor is not None:
            page = self.call("GET", f"{path}?{urlencode({'cursor': cursor, 'limit': 1000})}")
            items += page[name]
            cursor = page["cursor"]
        return items

    def end_busy(self) -> None:
        if self.spool.stops().get("busy", 0) > time.time():
            self.spool.stand_still("busy", time.time(), until=None)
            with suppress(Failure):  # Then the witness only waits as long as it was told to.
                self.call("DELETE", "/v1/me/busy")

    def _request(self, send: Callable[[str, str, Call], T], call: Call) -> T:
        line = f"{call.method} {call.path}"
        hold = next(name for name, starts in HOLDS.items() if line.startswith(starts))
        hold_s = self.spool.recall(hold, 0) - time.time()
        if 0 < hold_s <= _MAX_HOLD_S:
            detail = f"The server asked for a pause. Try again in {describe(hold_s + 0.5)}."
            raise Failure(Exit.TRY_LATER, self.spool.recall("hold_reason", ""), detail)
        try:
            return send(self.credentials.url, self.credentials.token, call)
        except transport.Answered as failure:
            if failure.code == Exit.TRY_LATER and failure.retry_after_s > 0:
                until = time.time() + min(failure.retry_after_s, _MAX_HOLD_S)
                self.spool.remember(hold_reason=failure.reason, **{hold: until})
            if failure.code == Exit.SIGNED_OUT:
                # So that an agent that was stopped stays stopped while the server is out of reach.
                self.spool.remember(signed_out=True)
            raise

    def _reload(self) -> bool:
        """Whether the folder has newer credentials for the same identity."""
        stored = self.home.credentials()
        if stored.spool != self.credentials.spool or stored == self.credentials:
            return False
        self.credentials = stored
        return True

    def _renew(self) -> None:
        with self.home.lock("credentials"):
            if self.home.credentials() != self.credentials:
                self._reload()  # Another process was first, or the folder has a new identity.
                return
            answer = self._request(transport.request, Call("POST", "/v1/me/token"))
            renewed = self.credentials._replace(
                token=answer["token"], token_renew_time=answer["token_renew_time"]
            )
            # Stored before it is used, since its first use retires the old one.
            self.home.save(renewed)
            self.credentials = renewed


def _renewal_is_due(credentials: Credentials) -> bool:
    return times.moment_of(credentials.token_renew_time) <= time.time()
