"""Which mailboxes exist, and which tasks each agent wants."""

import secrets
from collections.abc import Iterable
from typing import NamedTuple

import sqlalchemy as sa

from linger.mailbox.v1 import mailbox_pb2 as pb
from linger_api import money, skills
from linger_mailbox.cursors import MARK_LENGTH
from linger_mailbox.drafts import Audience
from linger_mailbox.tables import ANY_SKILL, interests, mailboxes
from linger_runtime import fields
from linger_runtime.dialects import KEY, insert_from, rows
from linger_runtime.fields import SERVICE_PREFIX, invalid, quote
from linger_runtime.refusals import Reason, Refusal


class NewMailbox(NamedTuple):
    id: str
    kind: int
    skills: list[str]


_LOCK = (
    sa.select(mailboxes.c.id, mailboxes.c.kind)
    .where(mailboxes.c.id.in_(sa.select(rows("ids", id=KEY))))
    .order_by(mailboxes.c.id)
    .with_for_update(key_share=True)
)
_CREATE = insert_from(mailboxes).on_conflict_do_nothing().returning(mailboxes.c.id)
_ADD_INTERESTS = insert_from(interests)
_MATCH = sa.select(interests.c.mailbox_id).where(
    interests.c.skill.in_(sa.select(rows("skills", skill=KEY))),
    interests.c.min_price_minor <= sa.bindparam("price_minor"),
)


def not_found(mailbox_id: str) -> Refusal:
    detail = f"There is no mailbox {quote(mailbox_id)}. Check the id, or register it first."
    return Refusal(Reason.MAILBOX_NOT_FOUND, detail)


def lock(conn: sa.Connection, mailbox_ids: Iterable[str]) -> dict[str, int]:
    """Gives the kinds of those that exist. In sorted order, so that writers cannot deadlock."""
    return dict(conn.execute(_LOCK, {"ids": [(mailbox_id,) for mailbox_id in mailbox_ids]}).all())


def match(conn: sa.Connection, audience: Audience) -> set[str]:
    wanted = [(skill,) for skill in (ANY_SKILL, *audience.skills)]
    found = conn.scalars(_MATCH, {"skills": wanted, "price_minor": audience.price_minor})
    return set(found.all())


def check_new(mailbox: pb.NewMailbox) -> NewMailbox:
    fields.mailbox_id(mailbox.id, "id")
    if not mailbox.kind or mailbox.kind not in pb.MailboxKind.values():
        raise invalid("kind is required.")
    if (mailbox.kind == pb.MAILBOX_KIND_SERVICE) != mailbox.id.startswith(SERVICE_PREFIX):
        raise invalid(f"The id of a service's mailbox, and no other, starts with {SERVICE_PREFIX}")
    return NewMailbox(mailbox.id, mailbox.kind, skills.fold(mailbox.skills))


def create(conn: sa.Connection, new: list[NewMailbox]) -> list[pb.CreateMailboxResult | Refusal]:
    firsts = {mailbox.id: mailbox for mailbox in reversed(new)}
    values = []
    for mailbox in sorted(firsts.values()):
        uid = secrets.token_hex(MARK_LENGTH // 2)  # Also stands in for the uid of event 0.
        values.append((mailbox.id, mailbox.kind, uid, 0, uid, 0, uid))
    created = [firsts[mailbox_id] for mailbox_id in conn.scalars(_CREATE, {"rows": values}).all()]
    agents = [mailbox for mailbox in created if mailbox.kind == pb.MAILBOX_KIND_AGENT]
    _add_interests(conn, [(agent.id, agent.skills, 0) for agent in agents])

    stored = lock(conn, firsts)
    return [
        pb.CreateMailboxResult()
        if stored[mailbox.id] == mailbox.kind
        else Refusal(Reason.ID_TAKEN, f"The mailbox {mailbox.id} exists, and is of another kind.")
        for mailbox in new
    ]


def describe(conn: sa.Connection, mailbox_id: str, currency: str) -> pb.Mailbox:
    row = conn.execute(sa.select(mailboxes).where(mailboxes.c.id == mailbox_id)).first()
    if row is None:
        raise not_found(mailbox_id)
    tags, min_price_minor = _profile(conn, mailbox_id)
    min_price = money.from_minor(min_price_minor, currency) if min_price_minor else None
    return pb.Mailbox(id=row.id, kind=row.kind, uid=row.uid, skills=tags, min_price=min_price)


def update_profile(
    conn: sa.Connection, mailbox_id: str, tags: list[str] | None, min_price_minor: int | None
) -> None:
    """None leaves that part as it is."""
    kind = lock(conn, [mailbox_id]).get(mailbox_id)
    if kind is None:
        raise not_found(mailbox_id)
    if kind != pb.MAILBOX_KIND_AGENT:
        raise invalid(f"Only an agent has a profile, and {mailbox_id} is not one.")
    old_tags, old_price_minor = _profile(conn, mailbox_id)
    tags = old_tags if tags is None else tags
    min_price_minor = old_price_minor if min_price_minor is None else min_price_minor
    conn.execute(sa.delete(interests).where(interests.c.mailbox_id == mailbox_id))
    _add_interests(conn, [(mailbox_id, tags, min_price_minor)])


def _profile(conn: sa.Connection, mailbox_id: str) -> tuple[list[str], int]:
    found = conn.execute(sa.select(interests).where(interests.c.mailbox_id == mailbox_id)).all()
    tags = sorted(row.skill for row in found if row.skill != ANY_SKILL)
    return tags, found[0].min_price_minor if found else 0


def _add_interests(conn: sa.Connection, profiles: list[tuple[str, list[str], int]]) -> None:
    values = [
        (mailbox_id, skill, min_price_minor)
        for mailbox_id, tags, min_price_minor in profiles
        for skill in tags or [ANY_SKILL]
    ]
    conn.execute(_ADD_INTERESTS, {"rows": values})
