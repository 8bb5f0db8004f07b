"""The hot call: authenticates a batch of attempts and charges each to its caller's quota."""

from collections.abc import Mapping
from typing import NamedTuple

import sqlalchemy as sa

from linger.gate.v1 import gate_pb2 as pb
from linger_gate import passes, rates, tokens
from linger_runtime.clock import Clock
from linger_runtime.fields import invalid
from linger_runtime.rates import Rate
from linger_runtime.refusals import Refusal

_QUOTAS = frozenset(pb.Quota.values())


class Attempt(NamedTuple):
    token_hash: str
    quota: int
    describe_token: bool
    is_session: bool


def check(attempt: pb.Attempt) -> Attempt:
    if attempt.quota not in _QUOTAS:
        raise invalid(f"quota {attempt.quota} is unknown.")
    return Attempt(
        tokens.hash_of(attempt.token), attempt.quota, attempt.describe_token, attempt.is_session
    )


def admit(
    conn: sa.Connection, attempts: list[Attempt], limits: Mapping[int, Rate], clock: Clock
) -> list[pb.AuthenticateResult | Refusal]:
    now_us = clock.now_us()
    results: list[pb.AuthenticateResult | Refusal] = []
    charged: dict[int, list[pb.AuthenticateResult]] = {quota: [] for quota in limits}
    of_tokens = iter(tokens.use(conn, [a.token_hash for a in attempts if not a.is_session], now_us))
    of_sessions = iter(passes.use(conn, [a.token_hash for a in attempts if a.is_session], now_us))
    for attempt in attempts:
        token = next(of_sessions if attempt.is_session else of_tokens)
        if isinstance(token, Refusal):
            results.append(token)
            continue
        result = pb.AuthenticateResult(account_id=token.account_id, kind=token.kind)
        if attempt.describe_token:
            result.token_life.CopyFrom(token.life())
        if attempt.quota:
            charged[attempt.quota].append(result)
        results.append(result)

    for quota, calls in charged.items():
        costs = [(call.account_id, 1) for call in calls]
        waits_us = rates.charge(conn, quota, limits[quota], costs, now_us)
        for call, wait_us in zip(calls, waits_us, strict=True):
            if wait_us:
                call.refusal.CopyFrom(limits[quota].refusal(wait_us).to_proto())
    return results
