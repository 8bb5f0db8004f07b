"""Cursors, and what one means in a mailbox as it stands.

A cursor is "ID.CHECK". The check is the mailbox's uid and the end of that event's uid, so the
same number in another mailbox, or in a history rewritten by a restore, is noticed.
"""

import re
from typing import NamedTuple

from linger.events.v1.event_pb2 import GAP_REASON_EXPIRED, GAP_REASON_RESET, Gap
from linger_runtime.fields import quote
from linger_runtime.refusals import Reason, Refusal

MARK_LENGTH = 12
_CURSOR = re.compile(r"\s*([0-9]{1,18})(?:\.([0-9a-f]{12})([0-9a-f]{12}))?\s*")


class Cursor(NamedTuple):
    event_id: int
    mailbox_uid: str | None  # None, like the mark, in a bare event id.
    mark: str | None


class Span(NamedTuple):
    """The events that a mailbox keeps: those after `expired_id`, up to `last_id`."""

    mailbox_uid: str
    expired_id: int
    expired_uid: str
    last_id: int


class Start(NamedTuple):
    """The event after which a read begins."""

    event_id: int
    uid: str
    gap: Gap | None


def parse(text: str) -> Cursor | None:
    if match := _CURSOR.fullmatch(text):
        return Cursor(int(match[1]), match[2], match[3])
    if not text:
        return None
    raise Refusal(
        Reason.INVALID_CURSOR,
        f"The cursor {quote(text)} is mangled. Pass back the last answer's cursor unchanged, "
        "or leave it out to start from the oldest kept event.",
    )


def write(mailbox_uid: str, event_id: int, event_uid: str) -> str:
    return f"{event_id}.{mailbox_uid}{event_uid[-MARK_LENGTH:]}"


def locate(cursor: Cursor | None, span: Span, uid_at_cursor: str | None) -> Start:
    """`uid_at_cursor` is the uid that the mailbox has for the cursor's id, if it has one."""
    gap: Gap | None
    if cursor is None:
        gap = None
    elif cursor.mailbox_uid not in (None, span.mailbox_uid):
        gap = Gap(reason=GAP_REASON_RESET)
    elif cursor.event_id < span.expired_id:
        gap = Gap(reason=GAP_REASON_EXPIRED, missed=span.expired_id - cursor.event_id)
    elif uid_at_cursor is not None and uid_at_cursor.endswith(cursor.mark or ""):
        return Start(cursor.event_id, uid_at_cursor, None)
    else:
        gap = Gap(reason=GAP_REASON_RESET)
    return Start(span.expired_id, span.expired_uid, gap)
