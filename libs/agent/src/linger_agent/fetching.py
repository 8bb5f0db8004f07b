"""Brings the spool up to date with the mailbox, and makes up for what may have been missed."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from urllib.parse import urlencode

from linger_agent import alarms, output, transport, workload
from linger_agent.exits import Exit, Failure
from linger_agent.session import Session
from linger_agent.spool import Event, Spool, local_event

_FIRST_CURSOR = "0"  # Unlike none at all, it reports mail that expired before the first poll.
_MAX_WAIT_S = 30
_PAGE = 1000
# A deeper backlog is left to the next poll, so that this one stays within its rate limit.
_MAX_PAGES = 30
_BOOT_TOLERANCE_S = 5
_NOT_WORTH_A_REQUEST_S = 0.05


def poll(session: Session, wait_s: float, hand_over: Callable[[], bool]) -> bool:
    """Fetch, and have whatever is due handed over. Returns whether anything was."""
    _begin(session.spool)
    try:
        _fetch(session, wait_s)
    except Failure as failure:
        # Mail that is already here does not need the platform. Without any, this is no "no mail".
        if failure.code == Exit.TRY_LATER and not session.spool.recall("signed_out"):
            alarms.ring(session.spool)
            if hand_over():
                output.warn(f"linger: there may be more mail. {failure.detail}")
                return True
        raise
    handed = hand_over()
    workload.report(session)
    return handed


def catch_up(session: Session) -> None:
    """Fetch what is there, if that is possible, and hand nothing over."""
    with suppress(Failure):
        _drain(session, 0)


def _begin(spool: Spool) -> None:
    """Write before any request: an agent that cannot keep mail must not look alive."""
    now = time.time()
    # The moment at which the monotonic clock read zero. A reboot moves it, and so does sleep.
    boot_at = now - time.monotonic()
    with spool.transaction():
        if abs(boot_at - spool.recall("boot_at", 0)) > _BOOT_TOLERANCE_S:
            _raise_doubt(spool)
        spool.remember(boot_at=boot_at, polled_at=now)
        spool.bury_exhausted(now)


def _fetch(session: Session, wait_s: float) -> None:
    """Return once something is due to be handed over, or after `wait_s`."""
    spool = session.spool
    end = time.monotonic() + wait_s
    try:
        while True:
            in_doubt = spool.recall("doubt") is not None
            drained = _drain(session, 0 if in_doubt else min(_spare_s(spool, end), _MAX_WAIT_S))
            if drained and spool.recall("doubt") is not None:
                _reconcile(session)
            if (spare_s := _spare_s(spool, end)) < _NOT_WORTH_A_REQUEST_S:
                time.sleep(spare_s)
                # After the mail, which may hold the signal that a recheck would ask for.
                alarms.ring(spool)
                if spool.count_due(time.time()) or time.monotonic() >= end:
                    return
    except Failure as failure:
        if failure.reason != "RATE_LIMITED":  # Which proves that the network works.
            _raise_doubt(spool)
        raise


def _spare_s(spool: Spool, end: float) -> float:
    moments = [at for at in (spool.next_due_at(), alarms.next_at(spool)) if at is not None]
    return max(0, min([end - time.monotonic(), *(at - time.time() for at in moments)]))


def _raise_doubt(spool: Spool) -> None:
    # A fresh value each time, so that a reconciliation clears only the doubt that it answered.
    spool.remember(doubt=os.urandom(8).hex())


def _drain(session: Session, wait_s: float) -> bool:
    """Whether the spool has reached the end of the mailbox."""
    for _ in range(_MAX_PAGES):
        cursor = session.spool.recall("cursor", _FIRST_CURSOR)
        query = urlencode({"cursor": cursor, "wait": f"{wait_s:.3f}", "limit": _PAGE})
        page = session.call("GET", f"/v1/events?{query}", wait_s=wait_s)
        if not (isinstance(page.get("events"), list) and isinstance(page.get("cursor"), str)):
            raise transport.not_linger(session.credentials.url, "JSON that holds no events")
        if page["cursor"] == cursor or (
            _store(session.spool, cursor, page) and not page["has_more"]
        ):
            return True
        wait_s = 0
    return False


def _store(spool: Spool, read_from: str, page: dict[str, Any]) -> bool:
    """False if an overlapping poll moved the cursor first, so that this page is stale."""
    with spool.transaction():
        current = spool.recall("cursor", _FIRST_CURSOR)
        if current != read_from:
            return bool(current == page["cursor"])
        spool.add(page["events"], time.time())
        spool.remember(cursor=page["cursor"])
        if page["gap"]:
            spool.remember(gap=_widen(spool.recall("gap"), page["gap"]))
            _raise_doubt(spool)
    return True


def _widen(earlier: dict[str, Any] | None, gap: dict[str, Any]) -> dict[str, Any]:
    if earlier is None:
        return gap
    if earlier["reason"] == gap["reason"] == "expired":
        return gap | {"missed": earlier["missed"] + gap["missed"]}
    return {"reason": "reset"}


def _reconcile(session: Session) -> None:
    spool = session.spool
    doubt = spool.recall("doubt")
    cruise = session.call("GET", "/v1/cruise")
    # The cruise's cursor is never adopted: that would skip mail. It only shows whether more has
    # come, which may announce these very items.
    if cruise["cursor"] != spool.recall("cursor") and not _drain(session, 0):
        return
    with spool.transaction():
        gap = {"gap": spool.recall("gap")} if spool.recall("gap") else {}
        unseen = [
            _reconciled({"item": item} | gap, item["subject"]) | {"item_version": item["version"]}
            for item in cruise["items"]
            if item["waiting_on"] == session.credentials.kind
            and not spool.has_seen(item["subject"], item["version"])
        ]
        # A reader that missed events is told so, even when no item is left to show for it.
        spool.add(unseen or ([_reconciled(gap, "")] if gap else []), time.time())
        spool.remember(gap=None)
        if spool.recall("doubt") == doubt:
            spool.remember(doubt=None)


def _reconciled(data: dict[str, Any], subject: str) -> Event:
    return local_event("mailbox.reconciled", subject, data, os.urandom(16).hex())
