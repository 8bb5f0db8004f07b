"""Sign-in links and sessions for the console. Neither works as a token, nor retires one."""

from collections.abc import Sequence

import sqlalchemy as sa
from msgspec.structs import replace

from linger.gate.v1 import gate_pb2 as pb
from linger_gate import accounts, tokens
from linger_gate.tables import passes
from linger_gate.tokens import Token
from linger_runtime import fields
from linger_runtime.clock import DAY_US, SECOND_US
from linger_runtime.records import Record, Records
from linger_runtime.refusals import Reason, Refusal

_LINK_LIFE_US = 3 * DAY_US
_SESSION_LIFE_US = 30 * DAY_US
_SECOND_TAP_US = 60 * SECOND_US
_MOST_PER_OWNER = 100  # The oldest go first.

_OVER = Refusal(Reason.TOKEN_INVALID, "The link or session is used up, expired or revoked.")


class Pass(Record):
    hash: str
    owner_id: str
    is_link: bool
    issue_us: int
    expire_us: int

    def as_token(self) -> Token:
        times_us = (self.issue_us, self.expire_us, self.issue_us)
        return Token(self.hash, self.owner_id, pb.ACCOUNT_KIND_OWNER, *times_us)


PASSES = Records(passes, Pass)


def issue_link(conn: sa.Connection, owner_id: str, now_us: int) -> str:
    if not accounts.lock(conn, [owner_id], pb.ACCOUNT_KIND_OWNER):
        raise fields.not_found("owner", owner_id)
    return _issue(conn, owner_id, now_us, is_link=True).token


def open_by_link(conn: sa.Connection, secret: str, browser: str, now_us: int) -> pb.IssuedToken:
    hashes = [tokens.hash_of(secret), tokens.hash_of(secret) + tokens.hash_of(browser)]
    accounts.lock(conn, [link.owner_id for link in PASSES.find(conn, hashes)])
    for link in PASSES.find(conn, hashes):
        if link.is_link and now_us < link.expire_us:
            close(conn, link.hash)
            if browser:
                until_us = min(link.expire_us, now_us + _SECOND_TAP_US)
                PASSES.add(conn, [replace(link, hash=hashes[1], expire_us=until_us)])
            return _issue(conn, link.owner_id, now_us, is_link=False)
    raise _OVER


def open_by_token(conn: sa.Connection, token_hash: str, now_us: int) -> pb.IssuedToken:
    holder = tokens.lock_holder(conn, token_hash, now_us)
    if holder.kind != pb.ACCOUNT_KIND_OWNER:
        raise Refusal(Reason.FORBIDDEN, "The console is for owners, and this is an agent's token.")
    return _issue(conn, holder.id, now_us, is_link=False)


def use(conn: sa.Connection, hashes: Sequence[str], now_us: int) -> list[Token | Refusal]:
    good = {
        found.hash: found.as_token()
        for found in PASSES.find(conn, hashes)
        if not found.is_link and now_us < found.expire_us
    }
    return [good.get(session_hash, _OVER) for session_hash in hashes]


def close(conn: sa.Connection, session_hash: str) -> None:
    conn.execute(sa.delete(passes).where(passes.c.hash == session_hash))


def _issue(conn: sa.Connection, owner_id: str, now_us: int, *, is_link: bool) -> pb.IssuedToken:
    secret = tokens.new_secret("lgl_" if is_link else "lgs_")
    life_us = _LINK_LIFE_US if is_link else _SESSION_LIFE_US
    new = Pass(tokens.hash_of(secret), owner_id, is_link, now_us, now_us + life_us)
    own = (passes.c.owner_id == owner_id) & (passes.c.is_link == is_link)
    newest = sa.select(passes.c.hash).where(own).order_by(passes.c.issue_us.desc())
    kept = passes.c.hash.in_(newest.limit(_MOST_PER_OWNER - 1))
    conn.execute(sa.delete(passes).where(own, ~kept | (passes.c.expire_us <= now_us)))
    PASSES.add(conn, [new])
    return pb.IssuedToken(token=secret, life=new.as_token().life())
