"""Admits a batch of calls to hooks."""

import math
from typing import NamedTuple

import sqlalchemy as sa

from linger.gate.v1 import gate_pb2 as pb
from linger_agent.durations import describe
from linger_api.gate import MAX_HOOK_BODY_BYTES
from linger_gate import rates, tokens
from linger_gate.hooks import HOOKS, Hook
from linger_gate.tables import hooks
from linger_runtime.clock import SECOND_US, Clock
from linger_runtime.dialects import KEY, rows
from linger_runtime.rates import Rate
from linger_runtime.refusals import Reason, Refusal

# About what an event takes without its body, so that hints are bounded too.
_ENVELOPE_BYTES = 256

_BY_HASH = sa.select(hooks).where(hooks.c.hash.in_(sa.select(rows("hashes", hash=KEY))))
_UNKNOWN = Refusal(Reason.NOT_FOUND, "This hook's URL is mistyped, rotated or revoked.")
_TOO_LARGE = Refusal(Reason.TOO_LARGE, "A hook keeps at most 64 KiB. Send a link instead.")


class Post(NamedTuple):
    hash: str
    body_bytes: int
    kept_bytes: int


def check(post: pb.Post) -> Post:
    return Post(tokens.hash_of(post.secret), post.body_bytes, post.kept_bytes)


def admit(
    conn: sa.Connection, posts: list[Post], rate: Rate, allowance: Rate, clock: Clock
) -> list[pb.PostResult | Refusal]:
    """`rate` counts a hook's posts, and `allowance` the bytes of all an agent's hooks."""
    now_us = clock.now_us()
    found = HOOKS.select(conn, _BY_HASH, hashes=[(post.hash,) for post in posts])
    known = {hook.hash: hook for hook in found}
    outcomes = [_judge(known.get(post.hash), post) for post in posts]

    left = {place: hook for place, hook in enumerate(outcomes) if isinstance(hook, Hook)}
    calls = [(hook.id, 1) for hook in left.values()]
    waits_us = rates.charge(conn, rates.HOOK_POSTS, rate, calls, now_us)
    for place, wait_us in zip(list(left), waits_us, strict=True):
        if wait_us:
            outcomes[place] = rate.refusal(wait_us)
            del left[place]

    sizes = [(h.agent_id, _size(h, posts[place])) for place, h in left.items()]
    waits_us = rates.charge(conn, rates.HOOK_BYTES, allowance, sizes, now_us)
    for place, wait_us in zip(left, waits_us, strict=True):
        if wait_us:
            outcomes[place] = _over_allowance(math.ceil(wait_us / SECOND_US))
    return [
        pb.PostResult(hook_id=o.id, agent_id=o.agent_id, mode=o.mode) if isinstance(o, Hook) else o
        for o in outcomes
    ]


def _size(hook: Hook, post: Post) -> int:
    return _ENVELOPE_BYTES + (post.kept_bytes if hook.mode == pb.HOOK_MODE_ENQUEUE_MESSAGE else 0)


def _judge(hook: Hook | None, post: Post) -> Hook | Refusal:
    if hook is None:
        return _UNKNOWN
    is_too_large = (
        hook.mode == pb.HOOK_MODE_ENQUEUE_MESSAGE and post.body_bytes > MAX_HOOK_BODY_BYTES
    )
    return _TOO_LARGE if is_too_large else hook


def _over_allowance(wait_s: int) -> Refusal:
    detail = f"This agent's hooks have had their bytes for now. Try again in {describe(wait_s)}."
    return Refusal(Reason.RATE_LIMITED, detail, wait_s)
