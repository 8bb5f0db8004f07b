"""Listings: the open tasks by skill and price, the tags in use, and an account's own tasks."""

import re
from collections import Counter
from collections.abc import Sequence

import sqlalchemy as sa

from linger.market.v1 import market_pb2 as pb
from linger_api import money, skills
from linger_market import earnings
from linger_market.lifecycle import OPEN
from linger_market.tables import offers, tags, tasks
from linger_market.tasks import TASKS, Task, excerpt
from linger_runtime import fields
from linger_runtime.dialects import KEY, insert_from, rows, upsert_from

# Where a task stands in every listing: when it was posted, and its id.
Place = tuple[int, str]

_ANY_SKILL = ""
_NO_LIMIT = 2**62

_OFFER = insert_from(offers)
_gone = rows("gone", skill=KEY, create_us=sa.BigInteger, task_id=KEY)
_WITHDRAW = sa.delete(offers).where(sa.tuple_(*offers.primary_key).in_(sa.select(_gone)))
_COUNT = upsert_from(tags, "open_tasks")
_TAGS = sa.select(tags).order_by(tags.c.open_tasks.desc(), tags.c.update_us.desc()).limit(200)


def _newest(create_us: sa.Column[int], task_id: sa.Column[str]) -> sa.Select[int, str]:
    cursor = sa.tuple_(sa.bindparam("create_us", type_=sa.BigInteger), sa.bindparam("task_id"))
    return (
        sa.select(create_us, task_id)
        .where(sa.tuple_(create_us, task_id) < cursor)
        .order_by(create_us.desc(), task_id.desc())
        .limit(sa.bindparam("limit"))
    )


_OFFERS = _newest(offers.c.create_us, offers.c.task_id).where(
    offers.c.skill == sa.bindparam("key"),
    offers.c.price_minor.between(sa.bindparam("least"), sa.bindparam("most")),
)
_own = _newest(tasks.c.create_us, tasks.c.id)
_OWN = {
    pb.TASK_VIEW_POSTED: [_own.where(tasks.c.buyer_id == sa.bindparam("key"))],
    pb.TASK_VIEW_TAKEN: [
        _own.where(column == sa.bindparam("key")) for column in tasks.c["agent_id", "seller_id"]
    ],
}


def update(conn: sa.Connection, changed: Sequence[Task], now_us: int) -> None:
    """For tasks that have just become open, or ceased to be. Do it last: tags are contended."""
    offered, gone = [], []
    counts: Counter[str] = Counter()
    for task in changed:
        keys = [(skill, task.create_us, task.id) for skill in (_ANY_SKILL, *task.tags)]
        if task.state == OPEN:
            offered += [(*key, task.price_minor) for key in keys]
            counts.update(task.tags)
        else:
            gone += keys
            counts.subtract(task.tags)
    if offered:
        conn.execute(_OFFER, {"rows": offered})
    if gone:
        conn.execute(_WITHDRAW, {"gone": gone})
    if counts:
        conn.execute(_COUNT, {"rows": sorted((tag, n, now_us) for tag, n in counts.items())})


def page(conn: sa.Connection, request: pb.ListTasksRequest, currency: str) -> pb.ListTasksResponse:
    limit = fields.page_size(request.limit)
    # Each skill is read in order from its own index, so no page costs more than its size.
    places = sorted(_candidates(conn, request, currency, limit + 1), reverse=True)
    found = {task.id: task for task in TASKS.find(conn, (task_id for _, task_id in places[:limit]))}
    answer = pb.ListTasksResponse()
    for _, task_id in places[:limit]:
        found[task_id].description = excerpt(found[task_id].description, 300)
        answer.tasks.append(found[task_id].to_proto(request.viewer_id, currency))
    if len(places) > limit:
        answer.cursor = "{}.{}".format(*places[limit - 1])
    if not (request.view or request.cursor):
        wanted = skills.fold(request.skills)
        query = _TAGS.where(tags.c.skill.in_(wanted)) if wanted else _TAGS
        for skill, open_tasks, _ in conn.execute(query):
            answer.skills.add(skill=skill, open_tasks=open_tasks)
    if request.view == pb.TASK_VIEW_TAKEN and not request.cursor:
        answer.earnings.extend(earnings.of_owner(conn, request.viewer_id, currency))
    return answer


def _candidates(
    conn: sa.Connection, request: pb.ListTasksRequest, currency: str, limit: int
) -> set[Place]:
    create_us, task_id = _parse(request.cursor)
    values = {"create_us": create_us, "task_id": task_id, "limit": limit}
    if request.view in _OWN:
        if request.skills or request.HasField("min_price") or request.HasField("max_price"):
            raise fields.invalid("Only the hall is filtered by skill and price.")
        viewer_id = fields.identifier(request.viewer_id, "viewer_id")
        queries = [(query, viewer_id) for query in _OWN[request.view]]
    else:
        queries = [(_OFFERS, skill) for skill in skills.fold(request.skills) or [_ANY_SKILL]]
        values |= {"least": 0, "most": _NO_LIMIT}
        if request.HasField("min_price"):
            values["least"] = money.to_minor(request.min_price, currency, "min_price")
        if request.HasField("max_price"):
            values["most"] = money.to_minor(request.max_price, currency, "max_price")
    return {
        (row[0], row[1])
        for query, key in queries
        for row in conn.execute(query, values | {"key": key})
    }


def _parse(cursor: str) -> Place:
    if not cursor:
        return _NO_LIMIT, ""
    match = re.fullmatch(r"([0-9]{1,18})\.(.+)", cursor)
    if match is None or not fields.is_identifier(match[2]):
        raise fields.invalid(f"The cursor {fields.quote(cursor)} is not from a page of tasks.")
    return int(match[1]), match[2]
