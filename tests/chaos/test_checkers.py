"""Each checker passes a sound history, and rejects one that breaks its guarantee."""

import json

import pytest

from chaos.checkers import CHECKERS, PRIVATE_TEXT
from chaos.history import Budget, History, Page, Publish, Race, Round, Seen, Snapshot, Watched


def seen(number, key=None, to="a", uid=None):
    return Seen(number, uid or f"u{number}", key or f"e{number}", to)


def page(*events, gap=None, missed=0):
    return Page(100, gap, missed, list(events))


def sound():
    history = History(retention_s=45, rewound=(10, 20))
    history.publishes["a"] = [Publish(f"e{n}", 90, 91) for n in range(1, 6)]
    history.publishes["a"] += [Publish("rewound", 11, 12), Publish("unknown", 90, None)]
    history.pages["a"] = [
        page(seen(1), seen(2)),
        page(seen(4), gap="expired", missed=1),
        page(seen(5)),
    ]
    history.audits["a"] = [seen(4), seen(5)]
    history.publishes["cli"] = [Publish("c1", 90, 91), Publish("c2", 90, 91)]
    history.spools["cli"] = {"c1": "settled", "c2": "dead"}
    mail = json.dumps({"events": [{"data": {"key": "c1"}}]})
    history.rounds = [
        Round(0, "", ""),
        Round(1, mail, ""),
        Round(4, "", "down"),
        Round(-9, "{", ""),
    ]
    history.snapshots = [Snapshot(3, 4, 100)]
    history.watched["a"] = Watched(1, ["agent.offline", "agent.recovered"])
    history.budgets["o"] = Budget(100, 90, [(60, "ok"), (30, "unknown"), (50, "refused")])
    history.races = [Race("t", "ok", "refused", "in_progress")]
    history.secrets = ["lga_secret"]
    return history


BREACHES = [
    ("durable", lambda h: h.publishes["a"].append(Publish("lost", 90, 91))),
    ("ordered", lambda h: h.pages["a"].append(page(seen(7)))),
    ("ordered", lambda h: h.pages["a"].append(page(seen(6), seen(8), seen(7)))),
    ("unique", lambda h: h.pages["a"].append(page(seen(6, key="e1")))),
    ("told", lambda h: h.pages["a"].append(page(seen(9), gap="expired", missed=1))),
    ("told", lambda h: h.audits.update(a=[seen(5, uid="rewritten")])),
    ("snapshot", lambda h: h.snapshots.append(Snapshot(3, 5, 100))),
    ("handled", lambda h: h.spools["cli"].update(c2="in_hand")),
    ("handled", lambda h: h.spools["cli"].update(c2="settled")),  # And never shown.
    ("quiet", lambda h: h.rounds.append(Round(0, "", "a warning"))),
    ("quiet", lambda h: h.rounds.append(Round(1, "", "Traceback"))),
    ("witnessed", lambda h: h.watched.update(b=Watched(0, ["agent.offline"]))),
    ("witnessed", lambda h: h.watched.update(b=Watched(1, []))),
    ("capped", lambda h: h.budgets.update(p=Budget(100, 60, [(60, "ok"), (60, "ok")]))),
    ("capped", lambda h: h.budgets.update(p=Budget(100, 120, [(60, "ok"), (60, "ok")]))),
    ("one winner", lambda h: h.races.append(Race("u", "ok", "ok", "cancelled"))),
    ("one winner", lambda h: h.races.append(Race("u", "ok", "unknown", "cancelled"))),
    ("private", lambda h: h.pages["a"].append(page(seen(6, to="b")))),
    ("private", lambda h: h.glimpses.append(PRIVATE_TEXT)),
    ("private", lambda h: setattr(h, "logs", "token=lga_secret")),
]


def test_a_sound_history_passes_and_every_checker_has_a_breach_to_find():
    assert [found for check in CHECKERS.values() for found in check(sound())] == []
    assert {name for name, _ in BREACHES} == set(CHECKERS)


@pytest.mark.parametrize(("name", "spoil"), BREACHES)
def test_a_breach_is_found(name, spoil):
    history = sound()

    spoil(history)

    assert list(CHECKERS[name](history))
