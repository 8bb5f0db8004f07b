"""What callers did and saw. Times are monotonic seconds."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Outcome = Literal["ok", "refused", "unknown"]


class Publish(NamedTuple):
    key: str
    start: float
    end: float | None  # None if no try was ever answered, so that its outcome is unknown.


class Seen(NamedTuple):
    id: int
    uid: str
    key: str
    to: str


class Page(NamedTuple):
    time: float
    gap: str | None
    missed: int
    events: list[Seen]


class Snapshot(NamedTuple):
    """An item's version in a cruise, and in the first event after that cruise's cursor."""

    listed: int
    next: int
    time: float


class Round(NamedTuple):
    """One `linger poll`."""

    exit: int
    out: str
    err: str


class Watched(NamedTuple):
    silences: int
    notices: list[str]


class Budget(NamedTuple):
    cap: int
    used: int
    holds: list[tuple[int, Outcome]]


class Race(NamedTuple):
    task_id: str
    accept: Outcome
    cancel: Outcome
    state: str  # Once both have been answered.


@dataclass
class History:
    retention_s: float = 0
    # From the start of the backup to the end of its restore: what was stored then may be lost.
    rewound: tuple[float, float] | None = None
    # All of these by mailbox.
    publishes: dict[str, list[Publish]] = field(default_factory=lambda: defaultdict(list))
    pages: dict[str, list[Page]] = field(default_factory=lambda: defaultdict(list))
    audits: dict[str, list[Seen]] = field(default_factory=dict)  # What it held at the end.
    spools: dict[str, dict[str, str]] = field(default_factory=dict)  # Each key's final state.
    rounds: list[Round] = field(default_factory=list)
    snapshots: list[Snapshot] = field(default_factory=list)
    watched: dict[str, Watched] = field(default_factory=dict)
    budgets: dict[str, Budget] = field(default_factory=dict)
    races: list[Race] = field(default_factory=list)
    glimpses: list[str] = field(default_factory=list)  # All that a stranger was shown of tasks.
    secrets: list[str] = field(default_factory=list)
    logs: str = ""

    def was_rewound(self, start: float, end: float) -> bool:
        return self.rewound is not None and end >= self.rewound[0] and start <= self.rewound[1]
