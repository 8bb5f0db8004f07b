"""Stores a batch of publications in one transaction."""

import os
from collections.abc import Collection, Mapping
from typing import NamedTuple

import sqlalchemy as sa

from linger.mailbox.v1.mailbox_pb2 import PublishResult
from linger_mailbox import directory, open_items
from linger_mailbox.drafts import Draft
from linger_mailbox.tables import deliveries, events, mailboxes, receipts
from linger_runtime.clock import Clock
from linger_runtime.dialects import KEY, insert_from, rows
from linger_runtime.fields import quote
from linger_runtime.refusals import Reason, Refusal


class Published(NamedTuple):
    results: list[PublishResult | Refusal]
    moved: Collection[str]


class _Receipt(NamedTuple):
    source: str
    key: str
    digest: str
    uid: str
    recipients: int
    time_us: int


class _Letter(NamedTuple):
    draft: Draft
    recipients: Collection[str]
    receipt: _Receipt


# The update changes nothing. It makes the statement return the earlier receipt, after waiting for
# any transaction that is still writing it.
_CLAIM_KEYS = (
    insert_from(receipts)
    .on_conflict_do_update(index_elements=receipts.primary_key, set_={"uid": receipts.c.uid})
    .returning(*receipts.c["source", "key", "digest", "uid", "recipients"])
)
_ADD_EVENTS = insert_from(events)
_ADD_DELIVERIES = insert_from(deliveries)
_ends = rows("ends", id=KEY, last_id=sa.BigInteger, last_uid=sa.Text)
_ADVANCE = (
    sa.update(mailboxes)
    .where(mailboxes.c.id == _ends.c.id)
    .values(last_id=_ends.c.last_id, last_uid=_ends.c.last_uid)
)


def publish(
    conn: sa.Connection, drafts: list[Draft], clock: Clock, poll_interval_us: int
) -> Published:
    recipients = [_recipients(conn, draft) for draft in drafts]
    locked = directory.lock(conn, set().union(*recipients, *(draft.items for draft in drafts)))
    now_us = clock.now_us()  # After the locks, so that times rise with ids.

    unknown = [_unknown_mailbox(draft, locked) for draft in drafts]
    letters: dict[tuple[str, str], _Letter] = {}
    for draft, mailbox_ids, refusal in zip(drafts, recipients, unknown, strict=True):
        name = (draft.source, draft.key)
        if refusal is None and name not in letters:
            receipt = _Receipt(*name, draft.digest, _new_uid(now_us), len(mailbox_ids), now_us)
            letters[name] = _Letter(draft, mailbox_ids, receipt)

    claims = sorted(letter.receipt for letter in letters.values())
    stored = {
        (source, key): (digest, uid, count)
        for source, key, digest, uid, count in conn.execute(_CLAIM_KEYS, {"rows": claims}).all()
    }
    fresh = [letter for name, letter in letters.items() if stored[name][1] == letter.receipt.uid]
    moved = _deliver(conn, [letter for letter in fresh if letter.recipients], locked, now_us)
    open_items.save(conn, (letter.draft for letter in fresh), locked, now_us, poll_interval_us)

    results = [
        refusal or _answer(draft, *stored[draft.source, draft.key])
        for draft, refusal in zip(drafts, unknown, strict=True)
    ]
    return Published(results, moved)


def _recipients(conn: sa.Connection, draft: Draft) -> set[str]:
    mailbox_ids = directory.match(conn, draft.audience) if draft.audience else set()
    mailbox_ids.update(draft.to)
    mailbox_ids.discard(draft.actor_id)
    return mailbox_ids


def _unknown_mailbox(draft: Draft, locked: Mapping[str, directory.Locked]) -> Refusal | None:
    for mailbox_id in draft.to:
        if mailbox_id not in locked and mailbox_id != draft.actor_id:
            return directory.not_found(mailbox_id)
    for mailbox_id in draft.items:
        if mailbox_id not in locked:
            return directory.not_found(mailbox_id)
    return None


def _new_uid(now_us: int) -> str:
    # The time comes first, so that new rows land together in the index.
    return f"{now_us // 1000:012x}{os.urandom(10).hex()}"


def _deliver(
    conn: sa.Connection, letters: list[_Letter], locked: Mapping[str, directory.Locked], now_us: int
) -> Collection[str]:
    """Returns the mailboxes that moved."""
    if not letters:
        return ()
    bodies, copies = [], []
    ends: dict[str, tuple[str, int, str]] = {}
    for draft, mailbox_ids, receipt in letters:
        uid, (authority, data_json, _) = receipt.uid, draft.payload
        envelope = (uid, now_us, draft.type, draft.subject, draft.source, authority, draft.hint)
        bodies.append((*envelope, len(f"{data_json}{draft.hint}".encode()), data_json))
        for mailbox_id in sorted(mailbox_ids):
            event_id = 1 + (
                ends[mailbox_id][1] if mailbox_id in ends else locked[mailbox_id].last_id
            )
            item_version = draft.items[mailbox_id].version if mailbox_id in draft.items else 0
            copies.append((mailbox_id, event_id, uid, item_version, now_us))
            ends[mailbox_id] = (mailbox_id, event_id, uid)
    conn.execute(_ADD_EVENTS, {"rows": bodies})
    conn.execute(_ADD_DELIVERIES, {"rows": copies})
    conn.execute(_ADVANCE, {"ends": list(ends.values())})
    return ends.keys()


def _answer(draft: Draft, digest: str, uid: str, recipients: int) -> PublishResult | Refusal:
    if digest == draft.digest:
        return PublishResult(uid=uid, recipients=recipients)
    return Refusal(
        Reason.KEY_REUSED,
        f"The key {quote(draft.key)} was used for other content. Give each fact its own key.",
    )
