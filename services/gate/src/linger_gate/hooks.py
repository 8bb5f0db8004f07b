"""Makes, lists, rotates and revokes hooks."""

import sqlalchemy as sa

from linger.gate.v1 import gate_pb2 as pb
from linger_gate import accounts, rates, tokens
from linger_gate.tables import hooks
from linger_runtime import fields
from linger_runtime.clock import timestamp
from linger_runtime.records import Record, Records
from linger_runtime.refusals import Reason, Refusal


class Hook(Record):
    id: str
    agent_id: str
    mode: pb.HookMode.ValueType
    name: str
    create_us: int
    hash: str = ""

    def to_proto(self, secret: str = "") -> pb.Hook:
        return pb.Hook(
            id=self.id,
            agent_id=self.agent_id,
            mode=self.mode,
            name=self.name,
            create_time=timestamp(self.create_us),
            secret=secret,
        )


HOOKS = Records(hooks, Hook)


def draft(given: pb.Hook, now_us: int) -> Hook:
    if not given.mode or given.mode not in pb.HookMode.values():
        raise fields.invalid("mode is required.")
    return Hook(
        fields.identifier(given.id, "id"),
        fields.identifier(given.agent_id, "agent_id"),
        given.mode,
        fields.line(given.name.strip(), "name", 200),
        now_us,
    )


def create(conn: sa.Connection, new: Hook, limit: int) -> pb.Hook:
    if accounts.lock_agent(conn, new.agent_id, "").stopped:
        raise fields.stopped(new.agent_id)
    for old in HOOKS.lock(conn, [new.id]):
        if (old.agent_id, old.mode, old.name) != (new.agent_id, new.mode, new.name):
            raise Refusal(Reason.ID_TAKEN, f"The hook {new.id} exists, with other details.")
        return _with_new_secret(conn, old)
    if len(of_agent(conn, new.agent_id)) >= limit:
        detail = f"An agent may have {limit} hooks. One serves many subjects: reuse or revoke one."
        raise Refusal(Reason.HOOK_LIMIT_REACHED, detail)
    return _with_new_secret(conn, new)


def of_agent(conn: sa.Connection, agent_id: str) -> list[Hook]:
    query = sa.select(hooks).where(hooks.c.agent_id == agent_id)
    return HOOKS.select(conn, query.order_by(hooks.c.create_us, hooks.c.id))


def rotate(conn: sa.Connection, hook_id: str, agent_id: str) -> pb.Hook:
    return _with_new_secret(conn, _lock_own(conn, hook_id, agent_id))


def revoke(conn: sa.Connection, hook_id: str, agent_id: str) -> pb.Hook:
    hook = _lock_own(conn, hook_id, agent_id)
    _delete(conn, [hook])
    return hook.to_proto()


def revoke_all(conn: sa.Connection, locked: accounts.Account) -> None:
    _delete(conn, of_agent(conn, locked.id))


def _delete(conn: sa.Connection, doomed: list[Hook]) -> None:
    ids = [hook.id for hook in doomed]
    conn.execute(sa.delete(hooks).where(hooks.c.id.in_(ids)))
    rates.forget(conn, rates.HOOK_POSTS, ids)


def _lock_own(conn: sa.Connection, hook_id: str, agent_id: str) -> Hook:
    accounts.lock_agent(conn, fields.identifier(agent_id, "agent_id"), "")
    for hook in HOOKS.find(conn, [fields.identifier(hook_id, "hook_id")]):
        if hook.agent_id == agent_id:
            return hook
    raise fields.not_found("hook", hook_id)


def _with_new_secret(conn: sa.Connection, hook: Hook) -> pb.Hook:
    secret = tokens.new_secret("lgh_")
    hook.hash = tokens.hash_of(secret)
    HOOKS.save(conn, [hook])
    return hook.to_proto(secret)
