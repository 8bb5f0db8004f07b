"""Stores a batch of publications in one transaction."""

import os
from collections.abc import Collection
from operator import itemgetter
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

# An audience can be every agent there is, so this bounds what one transaction adds to it.
_ENOUGH_COPIES = 10_000


class Published(NamedTuple):
    results: list[PublishResult | Refusal]
    moved: Collection[str]


class Unknown(Exception):
    """Some mailboxes do not exist. That is rare, so nothing is spent on asking beforehand."""

    def __init__(self, mailbox_ids: set[str]) -> None:
        self._mailbox_ids = mailbox_ids

    def spare(self, draft: Draft) -> Draft | Refusal:
        named = (*(name for name in draft.to if name != draft.actor_id), *draft.items)
        return next(
            (directory.not_found(name) for name in named if name in self._mailbox_ids), draft
        )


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
# It locks the rows in the order given, which is sorted so that writers cannot deadlock.
_moves = rows("moves", id=KEY, added=sa.Integer, last_uid=sa.Text)
_ADVANCE = (
    sa.update(mailboxes)
    .where(mailboxes.c.id == _moves.c.id)
    .values(
        last_id=mailboxes.c.last_id + _moves.c.added,
        last_uid=sa.func.coalesce(_moves.c.last_uid, mailboxes.c.last_uid),
    )
    .returning(*mailboxes.c["id", "last_id", "kind"])
)


def publish(
    conn: sa.Connection, drafts: list[Draft], clock: Clock, poll_interval_us: int
) -> Published:
    """Takes the first drafts, until they have many recipients, and gives results for those.

    Raises `Unknown`, after which the transaction has to be rolled back.
    """
    letters: dict[tuple[str, str], _Letter] = {}
    now_us, taken, copies = clock.now_us(), 0, 0
    for draft in drafts:
        if copies >= _ENOUGH_COPIES:
            break
        name, taken = (draft.source, draft.key), taken + 1
        if name not in letters:
            mailbox_ids = _recipients(conn, draft)
            receipt = _Receipt(*name, draft.digest, _new_uid(now_us), len(mailbox_ids), now_us)
            letters[name] = _Letter(draft, mailbox_ids, receipt)
            copies += len(mailbox_ids)

    claims = sorted(letter.receipt for letter in letters.values())
    stored = {
        (source, key): (digest, uid, count)
        for source, key, digest, uid, count in conn.execute(_CLAIM_KEYS, {"rows": claims}).all()
    }
    fresh = [letter for name, letter in letters.items() if stored[name][1] == letter.receipt.uid]
    with_events = [letter for letter in fresh if letter.recipients]
    _add_bodies(conn, with_events, now_us)  # First, so that the locks are held for less.
    last_ids, kinds = _advance(conn, fresh)
    _deliver(conn, with_events, last_ids, now_us)
    open_items.save(conn, (letter.draft for letter in fresh), kinds, now_us, poll_interval_us)

    results = [_answer(draft, *stored[draft.source, draft.key]) for draft in drafts[:taken]]
    return Published(results, set().union(*(letter.recipients for letter in fresh)))


def _recipients(conn: sa.Connection, draft: Draft) -> set[str]:
    mailbox_ids = directory.match(conn, draft.audience) if draft.audience else set()
    mailbox_ids.update(draft.to)
    mailbox_ids.discard(draft.actor_id)
    return mailbox_ids


def _new_uid(now_us: int) -> str:
    # The time comes first, so that new rows land together in the index.
    return f"{now_us // 1000:012x}{os.urandom(10).hex()}"


def _advance(conn: sa.Connection, letters: list[_Letter]) -> tuple[dict[str, int], dict[str, int]]:
    """Lock every mailbox that they touch, and count their events in. Gives last ids and kinds."""
    added: dict[str, int] = {}
    last_uids: dict[str, str] = {}
    for draft, mailbox_ids, receipt in letters:
        for mailbox_id in mailbox_ids:
            added[mailbox_id] = added.get(mailbox_id, 0) + 1
            last_uids[mailbox_id] = receipt.uid
        for mailbox_id in draft.items:
            added.setdefault(mailbox_id, 0)
    moves = [(name, added[name], last_uids.get(name)) for name in sorted(added)]
    found = conn.execute(_ADVANCE, {"moves": moves}).all() if moves else ()
    last_ids = {name: last_id for name, last_id, _ in found}
    if len(last_ids) < len(added):
        raise Unknown(added.keys() - last_ids.keys())
    return last_ids, {name: kind for name, _, kind in found}


def _add_bodies(conn: sa.Connection, letters: list[_Letter], now_us: int) -> None:
    bodies = []
    for draft, _, receipt in letters:
        authority, data_json, _ = draft.payload
        envelope = (
            receipt.uid,
            now_us,
            draft.type,
            draft.subject,
            draft.source,
            authority,
            draft.hint,
        )
        bodies.append((*envelope, len(f"{data_json}{draft.hint}".encode()), data_json))
    if bodies:
        conn.execute(_ADD_EVENTS, {"rows": bodies})


def _deliver(
    conn: sa.Connection, letters: list[_Letter], last_ids: dict[str, int], now_us: int
) -> None:
    """Ids are given out from the last one backwards, which uses `last_ids` up."""
    copies = []
    for draft, mailbox_ids, receipt in reversed(letters):
        uid, items = receipt.uid, draft.items
        for mailbox_id in mailbox_ids:
            version = items[mailbox_id].version if mailbox_id in items else 0
            copies.append((mailbox_id, last_ids[mailbox_id], uid, version, now_us))
            last_ids[mailbox_id] -= 1
    if copies:
        conn.execute(_ADD_DELIVERIES, {"rows": sorted(copies, key=itemgetter(0))})


def _answer(draft: Draft, digest: str, uid: str, recipients: int) -> PublishResult | Refusal:
    if digest == draft.digest:
        return PublishResult(uid=uid, recipients=recipients)
    return Refusal(
        Reason.KEY_REUSED,
        f"The key {quote(draft.key)} was used for other content. Give each fact its own key.",
    )
