"""Tells the witness how the work is going, when that changes."""

import time
from typing import Any

from linger_agent import times
from linger_agent.exits import Failure
from linger_agent.session import Session
from linger_agent.spool import Spool

_RECENT_CALLS = 10
_RETRY_S = 300


def note_call(spool: Spool, *, failed: bool) -> None:
    with spool.transaction():
        spool.remember(calls=[*spool.recall("calls", []), failed][-_RECENT_CALLS:])


def report(session: Session) -> None:
    """It holds times rather than ages, so an idle poll finds no change and makes no request."""
    spool, now = session.spool, time.time()
    if session.credentials.kind != "agent" or 0 < spool.recall("quiet_until", 0) - now <= _RETRY_S:
        return
    facts = _facts(spool)
    if facts != spool.recall("reported", {}):
        try:
            session.call("PUT", "/v1/me/workload", facts)
        except Failure:
            spool.remember(quiet_until=now + _RETRY_S)
        else:
            spool.remember(reported=facts)


def _facts(spool: Spool) -> dict[str, Any]:
    calls, since, settled_at = (
        spool.recall("calls", []),
        spool.waiting_since(),
        spool.recall("settled_at"),
    )
    facts = {
        "backlog": spool.count("in_hand"),
        "waiting_since_time": since and times.stamp(max(since, spool.stops().get("busy", 0))),
        "dead_letters": spool.count("dead"),
        "latest_dead_letters": [
            {"id": dead["id"], "type": dead["type"], "error": dead["death"]["error"][-500:]}
            for dead in spool.dead_letters(20)
        ],
        "recent_calls": len(calls),
        "recent_failures": sum(calls),
        "last_success_time": times.maybe_stamp(settled_at),
    }
    return {name: value for name, value in facts.items() if value}
