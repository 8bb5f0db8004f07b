"""While a handler works, the agent counts as alive, and the clock of its mail stands still."""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from linger_agent.exits import Failure
from linger_agent.session import Session

# If the run is killed, the clock goes on by itself after this long.
_LEASE_S = 90
_LONGEST_TICK_S = 30
_FIRST_TICK_S = 0.5


@contextmanager
def kept(session: Session, cause: str) -> Iterator[None]:
    done, stopping = threading.Event(), threading.Lock()

    def keep() -> None:
        own, tick_s = Session(session.home), _FIRST_TICK_S  # A connection belongs to its thread.
        interval_s = None
        while not done.wait(tick_s):
            with suppress(Failure, sqlite3.Error):
                with stopping:
                    if not done.is_set():
                        own.spool.stand_still(cause, time.time(), until=time.time() + _LEASE_S)
                own.call("GET", "/v1/cruise")  # A heartbeat that fetches no mail.
                if interval_s is None:
                    promise = own.call("GET", "/v1/me/autopilot")
                    interval_s = promise["interval_seconds"] or _LONGEST_TICK_S
            tick_s = min(interval_s or 2 * tick_s, _LONGEST_TICK_S)

    session.spool.stand_still(cause, time.time(), until=time.time() + _LEASE_S)
    threading.Thread(target=keep, daemon=True).start()
    try:
        yield
    finally:
        with stopping:
            done.set()
        session.spool.stand_still(cause, time.time(), until=None)
