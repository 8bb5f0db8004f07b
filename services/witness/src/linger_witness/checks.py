"""Creates, lists and changes checks."""

import hashlib
import uuid

import sqlalchemy as sa

from linger.gate.v1.gate_pb2 import Account
from linger.witness.v1 import witness_pb2 as pb
from linger_agent import cron
from linger_runtime import fields
from linger_runtime.clock import SECOND_US, maybe_timestamp
from linger_runtime.fields import invalid
from linger_runtime.refusals import Reason, Refusal
from linger_witness import check_rules as rules
from linger_witness import tables, timeline, watches
from linger_witness.check_rules import Check
from linger_witness.timeline import Timeline
from linger_witness.watches import Journal, Watches

MAX_SECONDS = 366 * 86_400
_USUAL_GRACE_S = 3600

CHECKS = Watches(tables.checks, Check)
_c = tables.checks.c


def draft(request: pb.CreateCheckRequest) -> Check:
    """All of a new check but its owner."""
    given = request.schedule
    check = Check(
        fields.identifier(request.id, "id"),
        name=fields.line(request.name.strip(), "name", 200, required=True),
        creator_id=fields.identifier(request.creator_id, "creator_id"),
        digest=hashlib.sha256(request.SerializeToString(deterministic=True)).hexdigest(),
        ping_uuid=str(uuid.uuid4()),
    )
    if given.HasField("period_seconds") == given.HasField("cron"):
        raise invalid("Give either period_seconds or cron.")
    if given.HasField("time_zone"):
        if not given.HasField("cron"):
            raise invalid("A time zone goes with cron, and means nothing to a period.")
        check.time_zone = fields.time_zone(given.time_zone, "time_zone")
    grace_s = _USUAL_GRACE_S
    if given.HasField("cron"):
        check.cron = fields.parsed(cron.parse, given.cron, "cron")
    else:
        period_s = fields.seconds(given.period_seconds, "period_seconds", 1, MAX_SECONDS)
        check.period_us, grace_s = period_s * SECOND_US, min(period_s, grace_s)
    if given.HasField("grace_seconds"):
        grace_s = fields.seconds(given.grace_seconds, "grace_seconds", 0, MAX_SECONDS)
    check.grace_us = grace_s * SECOND_US
    return check


def create(conn: sa.Connection, new: Check, owner: Account, limit: int, now_us: int) -> pb.Check:
    timeline.lock(conn)  # Checks are made rarely, so one lock for all will do to count them.
    if found := CHECKS.find(conn, [new.id]):
        if found[0].digest != new.digest:
            raise Refusal(Reason.ID_TAKEN, f"The check {new.id} exists, with other details.")
        return _describe(found[0], watches.timeline_for(conn, found))
    own = sa.select(sa.func.count()).where(_c.owner_id == owner.id, _c.creator_id == new.creator_id)
    if conn.execute(own).scalar_one() >= limit:
        detail = f"An account may have {limit} checks. Delete one, or ask the operator for more."
        raise Refusal(Reason.CHECK_LIMIT_REACHED, detail)

    new.owner_id = owner.id
    new.time_zone = (new.time_zone or owner.time_zone) if new.cron else None
    journal = Journal(now_us)
    rules.resume(new, journal)
    CHECKS.commit(conn, [new], journal)
    return _describe(new, watches.timeline_for(conn, [new]))


def page(conn: sa.Connection, viewer: Account, cursor: str, limit: int) -> pb.ListChecksResponse:
    query = sa.select(tables.checks).where(_c.owner_id == (viewer.owner_id or viewer.id))
    if viewer.owner_id:
        query = query.where(_c.creator_id == viewer.id)
    found = CHECKS.select(conn, query.where(_c.id > cursor).order_by(_c.id).limit(limit + 1))
    known = watches.timeline_for(conn, found)
    return pb.ListChecksResponse(
        checks=[_describe(check, known) for check in found[:limit]],
        cursor=found[limit - 1].id if len(found) > limit else None,
    )


def get(conn: sa.Connection, check_id: str, viewer_id: str) -> pb.Check:
    check = _visible(CHECKS.find(conn, [check_id]), check_id, viewer_id)
    known = watches.timeline_for(conn, [check])
    due = rules.deadline(check, known)
    unswept = [(due.time_us, False)] if due and due.time_us <= known.through_us else []
    described = _describe(check, known)
    described.history.extend(watches.histories(conn, {check.subject: [*unswept]})[check.subject])
    return described


def change(conn: sa.Connection, request: pb.ChangeCheckRequest, now_us: int) -> pb.Check:
    check = _visible(CHECKS.lock(conn, [request.check_id]), request.check_id, request.viewer_id)
    journal = Journal(now_us)
    (rules.resume if request.change == pb.CHECK_CHANGE_RESUME else rules.pause)(check, journal)
    CHECKS.commit(conn, [check], journal)
    if request.change == pb.CHECK_CHANGE_DELETE:
        conn.execute(sa.delete(tables.checks).where(_c.id == check.id))
        conn.execute(sa.delete(tables.pings).where(tables.pings.c.check_id == check.id))
        watches.forget_history(conn, check)
    return _describe(check, watches.timeline_for(conn, [check]))


def pause_all(conn: sa.Connection, agent: Account, now_us: int) -> None:
    own = sa.select(_c.id).where(_c.owner_id == agent.owner_id, _c.creator_id == agent.id)
    locked, journal = CHECKS.lock(conn, conn.scalars(own).all()), Journal(now_us)
    for check in locked:
        rules.pause(check, journal)
    CHECKS.commit(conn, locked, journal)


def _visible(found: list[Check], check_id: str, viewer_id: str) -> Check:
    if found and viewer_id in (found[0].owner_id, found[0].creator_id):
        return found[0]
    raise fields.not_found("check", check_id)


def _describe(check: Check, known: Timeline) -> pb.Check:
    due = rules.deadline(check, known)
    status = pb.CHECK_STATUS_UP if rules.was_pinged(check) else pb.CHECK_STATUS_NEW
    if check.from_us is None:
        status = pb.CHECK_STATUS_PAUSED
    elif due is None or due.time_us <= known.through_us:
        status, due = pb.CHECK_STATUS_DOWN, None
    return pb.Check(
        id=check.id,
        name=check.name,
        owner_id=check.owner_id,
        creator_id=check.creator_id,
        schedule=pb.Schedule(
            period_seconds=check.period_us and check.period_us // SECOND_US,
            cron=check.cron,
            time_zone=check.time_zone,
            grace_seconds=check.grace_us // SECOND_US,
        ),
        ping_uuid=check.ping_uuid,
        status=status,
        last_ping_time=maybe_timestamp(check.ping_us),
        deadline_time=maybe_timestamp(due.time_us if due else None),
    )
