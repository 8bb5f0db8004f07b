"""Tokens. Several of an account's may work at once; the first use of one retires the others."""

import hashlib
import secrets
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import sqlalchemy as sa

from linger.gate.v1 import gate_pb2 as pb
from linger_gate import accounts
from linger_gate.tables import passes, tokens
from linger_runtime.clock import timestamp
from linger_runtime.dialects import KEY, insert_from, rows
from linger_runtime.fields import not_found
from linger_runtime.refusals import Reason, Refusal

# So that a client stuck renewing cannot fill the table. The oldest unused ones go first.
MAX_UNUSED = 1000

# They let a person, or a scanner for leaked secrets, see what a token is.
_PREFIXES: dict[int, str] = {pb.ACCOUNT_KIND_AGENT: "lga_", pb.ACCOUNT_KIND_OWNER: "lgo_"}


class Token(NamedTuple):
    hash: str
    account_id: str
    kind: pb.AccountKind.ValueType
    issue_us: int
    expire_us: int
    first_use_us: int | None

    def life(self) -> pb.TokenLife:
        halfway_us = (self.issue_us + self.expire_us) // 2
        return pb.TokenLife(renew_time=timestamp(halfway_us), expire_time=timestamp(self.expire_us))


_listed = tokens.c.hash.in_(sa.select(rows("hashes", hash=KEY)))
_of_accounts = tokens.c.account_id.in_(sa.select(rows("ids", id=KEY)))
_FIND = sa.select(tokens).where(_listed)
_ADD = insert_from(tokens)
_MARK_USED = sa.update(tokens).where(_listed).values(first_use_us=sa.bindparam("now_us"))
_RETIRE_OTHERS = sa.delete(tokens).where(_of_accounts, ~_listed)
_REVOKE = sa.delete(tokens).where(_of_accounts)
_age_rank = sa.func.row_number().over(
    partition_by=tokens.c.account_id, order_by=tokens.c.issue_us.desc()
)
_unused = (
    sa.select(tokens.c.hash, _age_rank.label("rank"))
    .where(_of_accounts, tokens.c.first_use_us.is_(None))
    .subquery()
)
_TRIM = sa.delete(tokens).where(
    tokens.c.hash.in_(sa.select(_unused.c.hash).where(_unused.c.rank > sa.bindparam("keep")))
)


def new_secret(prefix: str) -> str:
    return prefix + secrets.token_urlsafe(32)


def hash_of(secret: str) -> str:
    # A secret is 256 random bits, so a fast hash with no salt is enough.
    return hashlib.sha256(secret.encode()).hexdigest()


def issue(
    conn: sa.Connection, holders: Sequence[accounts.Account], now_us: int, lifetime_us: int
) -> list[pb.IssuedToken]:
    issued, values = [], []
    for holder in holders:
        secret = new_secret(_PREFIXES[holder.kind])
        token = Token(hash_of(secret), holder.id, holder.kind, now_us, now_us + lifetime_us, None)
        issued.append(pb.IssuedToken(token=secret, life=token.life()))
        values.append(token)
    if values:
        conn.execute(_ADD, {"rows": values})
        conn.execute(_TRIM, {"ids": [(holder.id,) for holder in holders], "keep": MAX_UNUSED})
    return issued


def use(conn: sa.Connection, hashes: Sequence[str], now_us: int) -> list[Token | Refusal]:
    """Look each token up, and note the first use of any that is new."""
    found = _find(conn, hashes)
    if new := _new_by_account(found.values(), now_us):
        accounts.lock(conn, new)
        # Another replica may have let a sibling in while this one waited for the locks.
        _retire_siblings(conn, _new_by_account(_find(conn, hashes).values(), now_us), now_us)
        found = _find(conn, hashes)
    return [_judge(found.get(token_hash), now_us) for token_hash in hashes]


def lock_holder(conn: sa.Connection, token_hash: str, now_us: int) -> accounts.Account:
    """Judges the token under its account's lock, so that nothing it earns outlives a revocation."""
    holders = accounts.lock(
        conn, [token.account_id for token in _find(conn, [token_hash]).values()]
    )
    [token] = use(conn, [token_hash], now_us)
    if isinstance(token, Refusal):
        raise token
    return holders[token.account_id]


def renew(conn: sa.Connection, token_hash: str, now_us: int, lifetime_us: int) -> pb.IssuedToken:
    return issue(conn, [lock_holder(conn, token_hash, now_us)], now_us, lifetime_us)[0]


def reissue(
    conn: sa.Connection, account_id: str, owner_id: str, now_us: int, lifetime_us: int
) -> pb.IssuedToken:
    account = accounts.lock(conn, [account_id]).get(account_id)
    if account is None or owner_id not in ("", account.owner_id):
        raise not_found("agent" if owner_id else "account", account_id)
    revoke(conn, account)
    account.stopped = False
    accounts.ACCOUNTS.save(conn, [account])
    return issue(conn, [account], now_us, lifetime_us)[0]


def revoke(conn: sa.Connection, locked: accounts.Account) -> None:
    conn.execute(_REVOKE, {"ids": [(locked.id,)]})
    conn.execute(sa.delete(passes).where(passes.c.owner_id == locked.id))


def _find(conn: sa.Connection, hashes: Iterable[str]) -> dict[str, Token]:
    found = conn.execute(_FIND, {"hashes": [(token_hash,) for token_hash in hashes]})
    return {row[0]: Token._make(row) for row in found.all()}


def _new_by_account(presented: Iterable[Token], now_us: int) -> dict[str, str]:
    return {
        token.account_id: token.hash
        for token in presented
        if token.first_use_us is None and now_us < token.expire_us
    }


def _retire_siblings(conn: sa.Connection, winners: dict[str, str], now_us: int) -> None:
    hashes = [(token_hash,) for token_hash in winners.values()]
    conn.execute(_MARK_USED, {"hashes": hashes, "now_us": now_us})
    conn.execute(_RETIRE_OTHERS, {"hashes": hashes, "ids": [(id_,) for id_ in winners]})


def _judge(token: Token | None, now_us: int) -> Token | Refusal:
    remedy = "The account and its mail are kept: an agent's owner, or the operator, can reissue it."
    if token is None:
        detail = f"The token is mistyped, revoked, or replaced by a newer one. {remedy}"
        return Refusal(Reason.TOKEN_INVALID, detail)
    if now_us >= token.expire_us:
        return Refusal(Reason.TOKEN_EXPIRED, f"The token has expired. {remedy}")
    return token
