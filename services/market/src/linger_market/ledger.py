"""One transaction's view of some tasks: read together, changed in memory, saved together."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from linger.market.v1.market_pb2 import Action
from linger_market import earnings, hall, tables
from linger_market.letters import Letters
from linger_market.lifecycle import COMPLETED, MESSAGE, OPEN
from linger_market.tasks import APPLICATIONS, ENTRIES, TASKS, Application, Entry, Task
from linger_runtime import outbox
from linger_runtime.clock import Clock
from linger_runtime.dialects import upsert_from

_ADD_RATINGS = upsert_from(tables.reputations, "ratings", "stars")
_c = tables.applications.c
_STANDING = sa.select(tables.applications).where(_c.task_id == sa.bindparam("task_id"), ~_c.lapsed)


class Ledger:
    def __init__(
        self, conn: sa.Connection, actions: Sequence[Action], currency: str, clock: Clock
    ) -> None:
        self.tasks = {task.id: task for task in TASKS.lock(conn, {a.task_id for a in actions})}
        self.now_us = clock.now_us()
        self.letters = Letters(currency, self.now_us)
        self._was = {task.id: task.state for task in self.tasks.values()}
        receipts = ENTRIES.find(conn, {(action.task_id, action.key) for action in actions})
        self.digests = {(entry.task_id, entry.key): entry.digest for entry in receipts}
        self.applications = {(a.task_id, a.agent_id): a for a in self._concerned(conn, actions)}
        self._entries: list[Entry] = []
        self._files: list[dict[str, Any]] = []
        self._stars: Counter[str] = Counter()
        self._ratings: Counter[str] = Counter()

    def standing(self, task: Task, agent_id: str) -> Application | None:
        application = self.applications.get((task.id, agent_id))
        return None if application is None or application.lapsed else application

    def record(self, task: Task, action: Action, digest: str, agent_id: str) -> None:
        """Add to the thread between the buyer and this agent."""
        task.entries += 1
        self.digests[task.id, action.key] = digest
        said = (action.actor_id, agent_id, action.stars or None, len(action.text.encode()))
        place = (task.id, action.key, digest, task.entries)
        self._entries.append(Entry(*place, action.kind, self.now_us, *said, action.text))
        self._files += (
            {"task_id": task.id, "id": f"{task.entries}-{n}", "entry": task.entries}
            | {"name": file.name, "size": file.size, "content": file.content}
            for n, file in enumerate(action.files, 1)
        )

    def rate(self, account_id: str, stars: int) -> None:
        self._ratings[account_id] += 1
        self._stars[account_id] += stars

    def save(self, conn: sa.Connection) -> None:
        tasks = self.tasks.values()
        TASKS.save(conn, tasks)
        APPLICATIONS.save(conn, self.applications.values())
        ENTRIES.add(conn, self._entries)
        if self._files:
            conn.execute(sa.insert(tables.files), self._files)
        outbox.add(conn, self.letters.messages, self.now_us)
        if self._ratings:
            rated = sorted((who, n, self._stars[who]) for who, n in self._ratings.items())
            conn.execute(_ADD_RATINGS, {"rows": rated})
        earnings.add(
            conn, [task for task in tasks if task.state == COMPLETED != self._was[task.id]]
        )
        changed = [task for task in tasks if (task.state == OPEN) != (self._was[task.id] == OPEN)]
        hall.update(conn, changed, self.now_us)

    def _concerned(self, conn: sa.Connection, actions: Sequence[Action]) -> list[Application]:
        """The applications of the actors, of the agents that they name, and of those selected."""
        keys = {(task.id, task.agent_id) for task in self.tasks.values() if task.agent_id}
        sole = []
        for action in actions:
            if task := self.tasks.get(action.task_id):
                by_buyer = action.actor_id == task.buyer_id
                keys.add((task.id, action.agent_id if by_buyer else action.actor_id))
                if by_buyer and action.kind == MESSAGE and task.applicants == 1:
                    sole += APPLICATIONS.select(conn, _STANDING, task_id=task.id)
        return APPLICATIONS.find(conn, keys) + sole
