"""Idle polls when the fleet and its stored mail are large."""

import sqlalchemy as sa

from bench import polling, wrk
from bench.rig import BODY, Fleet, Rig
from linger.gate.v1.gate_pb2 import ACCOUNT_KIND_AGENT
from linger.mailbox.v1.mailbox_pb2 import MAILBOX_KIND_AGENT

_EVENTS_EACH = 10
_NOW_US = "(extract(epoch FROM now()) * 1000000)::bigint"

# Through the API this would take an hour. Agent number n has the token "tn".
_ROWS = {
    "gate": f"""
        INSERT INTO accounts SELECT 'b' || n, {ACCOUNT_KIND_AGENT}, 'bot', 'o0', NULL, '', 0, '',
            false, 0, false FROM generate_series(1, :agents) n;
        INSERT INTO tokens SELECT encode(sha256(('t' || n)::bytea), 'hex'), 'b' || n,
            {ACCOUNT_KIND_AGENT}, {_NOW_US}, 2 * {_NOW_US}, 0 FROM generate_series(1, :agents) n;
        INSERT INTO buckets SELECT 'b' || n, 1, 0, 0 FROM generate_series(1, :agents) n""",
    "mailbox": f"""
        INSERT INTO mailboxes SELECT 'b' || n, {MAILBOX_KIND_AGENT}, '000000000000', {_EVENTS_EACH},
            lpad(n || '{_EVENTS_EACH - 1}', 32, '0'), 0, '' FROM generate_series(1, :agents) n;
        INSERT INTO events SELECT lpad(n || k::text, 32, '0'), {_NOW_US}, 'custom.x', '', 'bench',
            1, '', 256, :body
            FROM generate_series(1, :agents) n, generate_series(0, {_EVENTS_EACH - 1}) k;
        INSERT INTO deliveries SELECT 'b' || n, k + 1, lpad(n || k::text, 32, '0'), 0, {_NOW_US}
            FROM generate_series(1, :agents) n, generate_series(0, {_EVENTS_EACH - 1}) k""",
    "witness": """
        INSERT INTO agents (id, owner_id, name, version, changes, quiet_us, busy_us, urgent)
            SELECT 'b' || n, '', '', 0, 0, 0, 0, false FROM generate_series(1, :agents) n""",
}


async def idle_polls(rig: Rig) -> None:
    if rig.sqlite:
        return
    agents = 100 * rig.agents
    async with rig.linger(0) as large, rig.linger() as usual:
        _fill(large, agents)
        requests = (
            wrk.request("GET", f"/v1/events?cursor={_EVENTS_EACH}.{0:012}{10 * n + 9:012}", f"t{n}")
            for n in range(1, agents + 1)
        )
        rivals = {
            "Linger": wrk.load(rig, large.system.url, requests),
            f"with {rig.agents:,}": await polling.idle_load(rig, usual),
        }
        await rig.compare(
            f"Idle polls/s, {agents:,} agents and {agents * _EVENTS_EACH:,} events", rivals
        )


def _fill(fleet: Fleet, agents: int) -> None:
    url = fleet.system.environment["LINGER_DATABASE_URL"].replace(
        "postgresql:", "postgresql+psycopg:"
    )
    for service, statements in _ROWS.items():
        engine = sa.create_engine(f"{url}_{service}", isolation_level="AUTOCOMMIT")
        with engine.connect() as conn:
            for statement in [*statements.split(";"), "VACUUM ANALYZE", "CHECKPOINT"]:
                conn.execute(sa.text(statement), {"agents": agents, "body": BODY})
        engine.dispose()
