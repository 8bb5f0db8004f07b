"""One checker for each guarantee. Each yields the breaches that it finds in a history."""

import json
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import pairwise

from chaos.history import History, Page, Publish, Seen

PRIVATE_TEXT = "for-the-parties-only"


def durable(history: History) -> Iterator[str]:
    for mailbox, pages in history.pages.items():
        seen = {event.key for page in pages for event in page.events}
        # A reset does not count what had expired by then.
        reset_at = max((page.time for page in pages if page.gap == "reset"), default=0)
        lost = [
            publish.key
            for publish in _promised(history, mailbox)
            if publish.key not in seen and publish.start > reset_at - history.retention_s
        ]
        if len(lost) > sum(page.missed for page in pages):
            yield f"{mailbox} never got {len(lost)} acknowledged events, such as {lost[0]}"


def ordered(history: History) -> Iterator[str]:
    for mailbox, pages in history.pages.items():
        last_id = 0
        for page in pages:
            ids = [event.id for event in page.events]
            for earlier, later in pairwise(ids if page.gap or last_id < 0 else [last_id, *ids]):
                if later != earlier + 1:
                    yield f"{mailbox} read {later} after {earlier}"
            last_id = ids[-1] if ids else -1 if page.gap else last_id


def unique(history: History) -> Iterator[str]:
    for mailbox, pages in history.pages.items():
        for view in _views(pages):
            for key, count in Counter(event.key for event in view).items():
                if count > 1:
                    yield f"{mailbox} got {key} {count} times"


def told(history: History) -> Iterator[str]:
    for mailbox, pages in history.pages.items():
        expected: int | None = 1
        for page in pages:
            expected = None if page.gap == "reset" or not expected else expected + page.missed
            if page.events:
                if expected not in (None, page.events[0].id):
                    yield f"{mailbox} was told to expect {expected}, and got {page.events[0].id}"
                expected = page.events[-1].id + 1
        view = set(_views(pages)[-1])
        if untold := [event for event in history.audits.get(mailbox, ()) if event not in view]:
            yield f"{mailbox} holds {untold[0]}, which its reader passed without a word"


def snapshot(history: History) -> Iterator[str]:
    for listed, following, time in history.snapshots:
        if following != listed + 1 and not history.was_rewound(time - history.retention_s, time):
            yield f"a cruise listed version {listed}, and its cursor led to {following}"


def handled(history: History) -> Iterator[str]:
    shown = {
        event["data"].get("key")
        for each in history.rounds
        if each.exit == 1 and each.out
        for event in json.loads(each.out)["events"]
    }
    for mailbox, states in history.spools.items():
        for publish in _promised(history, mailbox):
            state = states.get(publish.key)
            if state != "dead" and not (state == "settled" and publish.key in shown):
                yield f"{mailbox} has {publish.key} as {state}"


def quiet(history: History) -> Iterator[str]:
    for code, out, err in history.rounds:
        fits = {
            0: not (out or err),
            1: bool(out and json.loads(out)["events"]) if code == 1 else False,
            4: not out,
        }
        if code >= 0 and not fits.get(code):  # Below zero, it was killed.
            yield f"a poll exited {code} with {out[:200]!r} and {err[:500]!r}"


def witnessed(history: History) -> Iterator[str]:
    for agent, (silences, notices) in history.watched.items():
        if notices != ["agent.offline", "agent.recovered"] * silences:
            yield f"{agent} had {silences} silences, and its owner got {notices}"


def capped(history: History) -> Iterator[str]:
    for owner, (cap, used, holds) in history.budgets.items():
        least = sum(amount for amount, outcome in holds if outcome == "ok")
        most = sum(amount for amount, outcome in holds if outcome != "refused")
        if not least <= used <= min(most, cap):
            yield f"{owner} has {used} used of {cap}, and was granted {least}"


def one_winner(history: History) -> Iterator[str]:
    for task_id, accept, cancel, state in history.races:
        winner = {"in_progress": accept, "cancelled": cancel}.get(state, "refused")
        if (
            winner == "refused"
            or accept == cancel == "ok"
            or (winner != "ok" and "ok" in (accept, cancel))
        ):
            yield f"{task_id} is {state}, after accept was {accept} and cancel was {cancel}"


def private(history: History) -> Iterator[str]:
    for mailbox, pages in history.pages.items():
        if any(event.to != mailbox for page in pages for event in page.events):
            yield f"{mailbox} read another's mail"
    if any(PRIVATE_TEXT in glimpse for glimpse in history.glimpses):
        yield "a stranger read a delivery"
    if any(secret in history.logs for secret in history.secrets):
        yield "a secret is in the logs or the traces"


CHECKERS: dict[str, Callable[[History], Iterator[str]]] = {
    each.__name__.replace("_", " "): each
    for each in (
        durable,
        ordered,
        unique,
        told,
        snapshot,
        handled,
        quiet,
        witnessed,
        capped,
        one_winner,
        private,
    )
}


def _promised(history: History, mailbox: str) -> Iterator[Publish]:
    for publish in history.publishes[mailbox]:
        if publish.end is not None and not history.was_rewound(publish.start, publish.end):
            yield publish


def _views(pages: list[Page]) -> list[list[Seen]]:
    """What a reader saw from one reset to the next."""
    views: list[list[Seen]] = [[]]
    for page in pages:
        if page.gap == "reset":
            views.append([])
        views[-1] += page.events
    return views
