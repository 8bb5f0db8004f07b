"""Makes mailboxes and states open items again, for a mailbox service that was restored."""

import sqlalchemy as sa

from linger.gate.v1.gate_pb2 import ResendResponse
from linger_gate import breaker
from linger_gate.accounts import ACCOUNTS
from linger_runtime import outbox


def resend(conn: sa.Connection, cursor: str, now_us: int) -> ResendResponse:
    page = ACCOUNTS.after(conn, cursor, outbox.BATCH)
    ever_suspended = [account for account in page if account.version]
    outbox.add(conn, [(account.id, account.mailbox()) for account in page], now_us)
    outbox.add(conn, [breaker.restate(agent, now_us) for agent in ever_suspended], now_us)
    ACCOUNTS.save(conn, ever_suspended)
    return ResendResponse(cursor=page[-1].id if page else "")
