"""Registers owners and agents under the caller's ids, and queues the making of their mailboxes."""

import hashlib
from collections import Counter
from typing import NamedTuple

import msgspec
import sqlalchemy as sa

from linger.gate.v1 import gate_pb2 as pb
from linger_api import skills
from linger_gate import accounts, tables, tokens
from linger_gate.accounts import ACCOUNTS, Account
from linger_runtime import fields, outbox
from linger_runtime.dialects import KEY, rows
from linger_runtime.refusals import Reason, Refusal

_owner_id = tables.accounts.c.owner_id
_COUNT_AGENTS = (
    sa.select(_owner_id, sa.func.count())
    .where(_owner_id.in_(sa.select(rows("ids", id=KEY))))
    .group_by(_owner_id)
)


class Applicant(NamedTuple):
    id: str
    kind: pb.AccountKind.ValueType
    name: str
    owner_id: str | None
    time_zone: str | None
    skills: list[str]
    issue_token: bool

    @property
    def digest(self) -> str:
        return hashlib.sha256(msgspec.json.encode(self._replace(issue_token=False))).hexdigest()

    def account(self, now_us: int) -> Account:
        identity = (self.id, self.kind, self.name, self.owner_id, self.time_zone)
        return Account(*identity, self.digest, now_us, ",".join(self.skills))


def check_owner(owner: pb.NewOwner) -> Applicant:
    zone = fields.time_zone(owner.time_zone, "time_zone") if owner.time_zone else None
    owner_id, name = _identity(owner)
    return Applicant(owner_id, pb.ACCOUNT_KIND_OWNER, name, None, zone, [], owner.issue_token)


def check_agent(agent: pb.NewAgent) -> Applicant:
    owner_id = fields.identifier(agent.owner_id, "owner_id")
    agent_id, name = _identity(agent)
    tags = skills.fold(agent.skills)
    return Applicant(agent_id, pb.ACCOUNT_KIND_AGENT, name, owner_id, None, tags, agent.issue_token)


def _identity(account: pb.NewOwner | pb.NewAgent) -> tuple[str, str]:
    name = fields.line(account.name.strip(), "name", 200, required=True)
    return fields.identifier(account.id, "id"), name


def register(
    conn: sa.Connection,
    applicants: list[Applicant],
    agent_limit: int,
    now_us: int,
    token_lifetime_us: int,
) -> list[pb.RegisterResult | Refusal]:
    refusals, admitted = _admit(conn, applicants, agent_limit)
    made = {new.id: new.account(now_us) for new in admitted.values()}
    added = ACCOUNTS.add(conn, made.values())
    outbox.add(conn, [(account_id, made[account_id].mailbox()) for account_id in added], now_us)

    # Read back, since a concurrent call may have taken an id first, or be stopping an agent.
    stored = accounts.lock(conn, (applicant.id for applicant in applicants))
    results = [
        refusal or _answer(applicant, stored[applicant.id])
        for applicant, refusal in zip(applicants, refusals, strict=True)
    ]
    wanting = [
        result
        for applicant, result in zip(applicants, results, strict=True)
        if applicant.issue_token and not isinstance(result, Refusal)
    ]
    issued = tokens.issue(conn, [stored[r.account.id] for r in wanting], now_us, token_lifetime_us)
    for result, token in zip(wanting, issued, strict=True):
        result.issued.CopyFrom(token)
    return results


def _admit(
    conn: sa.Connection, applicants: list[Applicant], agent_limit: int
) -> tuple[list[Refusal | None], dict[str, Applicant]]:
    """Each applicant's refusal, if any, and those who are new and have room."""
    owner_ids = {applicant.owner_id for applicant in applicants if applicant.owner_id}
    owners = accounts.lock(conn, owner_ids, pb.ACCOUNT_KIND_OWNER)
    counted = conn.execute(_COUNT_AGENTS, {"ids": [(owner_id,) for owner_id in owners]})
    agents: Counter[str | None] = Counter(dict(counted.all()))
    known = {found.id for found in ACCOUNTS.find(conn, (new.id for new in applicants))}

    refusals: list[Refusal | None] = []
    admitted: dict[str, Applicant] = {}
    for applicant in applicants:
        refusal = None
        if applicant.owner_id and applicant.owner_id not in owners:
            refusal = fields.not_found("owner", applicant.owner_id)
        elif applicant.id in known or applicant.id in admitted:
            pass
        elif applicant.owner_id and agents[applicant.owner_id] >= agent_limit:
            detail = f"An owner may have {agent_limit} agents. The operator can raise the limit."
            refusal = Refusal(Reason.AGENT_LIMIT_REACHED, detail)
        else:
            agents[applicant.owner_id] += 1
            admitted[applicant.id] = applicant
        refusals.append(refusal)
    return refusals, admitted


def _answer(applicant: Applicant, stored: Account) -> pb.RegisterResult | Refusal:
    if stored.digest == applicant.digest:
        if stored.stopped and applicant.issue_token:
            return fields.stopped(stored.id)
        return pb.RegisterResult(account=stored.to_proto())
    return Refusal(
        Reason.ID_TAKEN,
        f"The id {applicant.id} is already registered with other details. "
        "Owners and agents share one space of ids.",
    )
