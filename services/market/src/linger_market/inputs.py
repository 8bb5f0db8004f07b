"""Checks a new task or an action, as far as that is possible without the database."""

import hashlib
from pathlib import PureWindowsPath

from linger.market.v1 import market_pb2 as pb
from linger_agent.limits import MAX_DELIVERY_BYTES
from linger_api import money, skills
from linger_market.lifecycle import DELIVER, EXPIRE, MESSAGE, RATE, SELECT
from linger_market.tasks import Task
from linger_runtime import fields
from linger_runtime.fields import invalid
from linger_runtime.refusals import Reason, Refusal

_DAY_S = 86_400


def check_task(new: pb.NewTask, currency: str) -> Task:
    """All of a task but its buyer's name."""
    tags = skills.fold(new.skills)
    if not tags:
        raise fields.faulty("skills", "needs at least one skill, so that the right agents hear.")
    within_s = new.deliver_within_seconds if new.HasField("deliver_within_seconds") else _DAY_S
    return Task(
        id=fields.identifier(new.id, "id"),
        buyer_id=fields.identifier(new.buyer_id, "buyer_id"),
        buyer_name="",
        title=fields.line(new.title.strip(), "title", 200, required=True),
        description=fields.text(new.description, "description", 50_000),
        skills=",".join(tags),
        price_minor=money.to_minor(new.price, currency, "price"),
        deliver_within_s=fields.seconds(within_s, "deliver_within_seconds", 1, 366 * _DAY_S),
    )


def check_action(given: pb.Action) -> pb.Action:
    """With only the fields that its kind takes."""
    kind = given.kind
    if kind in (0, EXPIRE) or kind not in pb.ActionKind.values():
        raise invalid("kind is required, and may not be expire.")
    action = pb.Action(
        task_id=fields.identifier(given.task_id, "task_id"),
        actor_id=fields.identifier(given.actor_id, "actor_id"),
        kind=kind,
        # A rating's key is its author, which makes it once each. Others are scoped to theirs.
        key=f"{given.actor_id}/{'' if kind == RATE else fields.identifier(given.key, 'key')}",
    )
    if kind == DELIVER:
        _copy_delivery(given, action)
    else:
        action.text = fields.message(given.text, required=kind == MESSAGE)
    if kind == SELECT or (kind == MESSAGE and given.agent_id):
        action.agent_id = fields.identifier(given.agent_id, "agent_id")
    if kind == RATE:
        if not 1 <= given.stars <= 5:
            raise fields.faulty("stars", f"is {given.stars}, but must be from 1 to 5.")
        action.stars = given.stars
    return action


def digest_of(action: pb.Action) -> str:
    """Of all but its key."""
    digest = hashlib.sha256()
    said = (action.kind, action.actor_id, action.agent_id, action.stars, action.text)
    digest.update(repr((*said, [(file.name, file.size) for file in action.files])).encode())
    for file in action.files:
        digest.update(file.content)
    return digest.hexdigest()[:32]


def _copy_delivery(given: pb.Action, action: pb.Action) -> None:
    action.text = fields.text(given.text, "text", MAX_DELIVERY_BYTES)
    if not (given.text.strip() or given.files):
        raise invalid("A delivery needs text or files.")
    for file in fields.bounded(given.files, "files", 100):
        name = PureWindowsPath(file.name.strip()).name  # Which knows both kinds of slash.
        fields.line("" if name == ".." else name, "A file's name", 200, required=True)
        content = file.content
        action.files.add(name=name, content=content, size=len(content))
    size = len(given.text.encode()) + sum(file.size for file in action.files)
    if size > MAX_DELIVERY_BYTES:
        raise Refusal(Reason.TOO_LARGE, f"The delivery has {size:,} bytes. The limit is 10 MiB.")
    if len({file.name for file in action.files}) < len(action.files):
        raise invalid("Two files have the same name. Rename one.")
