import tempfile
from dataclasses import dataclass
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from linger_agent.spool import Spool

uids = st.sampled_from("abcdef")


@dataclass
class Kept:
    state: str = "in_hand"
    attempts: int = 0
    left_s: float = 0  # Until it is due. It does not run while the agent is busy.


class Spools(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.now, self.busy_s, self.kept = 1000, 0, {}
        self.reopen()

    def teardown(self):
        self.spool.db.close()
        self.folder.cleanup()

    @rule()
    def reopen(self):
        self.spool = Spool(Path(self.folder.name, "spool.db"))
        self.spool.db.execute("PRAGMA synchronous = OFF")

    @rule(uid=uids, event_id=st.integers(1, 3))  # A restore gives ids out again.
    def fetch(self, uid, event_id):
        self.spool.add([{"id": event_id, "uid": uid, "type": "custom.x", "subject": ""}], self.now)
        self.kept.setdefault(uid, Kept())

    @rule()
    def poll(self):
        due = {
            uid: kept
            for uid, kept in self.kept.items()
            if kept.state == "in_hand" and kept.left_s <= 0 and not (kept.attempts and self.busy_s)
        }
        self.spool.bury_exhausted(self.now)
        handed = self.spool.due(self.now, 100)
        self.spool.note_handed_over(handed, self.now, 20)

        assert [e["uid"] for e in handed] == [uid for uid, kept in due.items() if kept.attempts < 4]
        for kept in due.values():
            if kept.attempts == 4:
                kept.state = "dead"
            else:
                kept.left_s, kept.attempts = 20 * 2**kept.attempts, kept.attempts + 1

    @rule(uid=uids)
    def ack(self, uid):
        if uid in self.kept:
            self.spool.settle([{"uid": uid}], self.now)
            self.kept[uid].state = "settled"

    @rule()
    def retry_the_dead(self):
        self.spool.revive(self.spool.dead_letters(), self.now)
        self.kept |= {uid: Kept() for uid, kept in self.kept.items() if kept.state == "dead"}

    @rule(seconds=st.sampled_from([0, 50]))
    def be_busy(self, seconds):
        self.spool.stand_still("busy", self.now, until=self.now + seconds if seconds else None)
        self.busy_s = seconds

    @rule(seconds=st.sampled_from([10, 20, 200]), times=st.integers(1, 5))
    def pass_time_and_poll(self, seconds, times):
        for _ in range(times):
            for kept in self.kept.values():
                kept.left_s -= max(0, seconds - self.busy_s)
            self.now, self.busy_s = self.now + seconds, max(0, self.busy_s - seconds)
            self.poll()

    @invariant()
    def states_are_the_models_and_unsettled_ids_differ(self):
        events = self.spool.history(100, None)
        unsettled = [event["id"] for event in events if event["state"] != "settled"]
        assert {e["uid"]: e["state"] for e in events} == {u: k.state for u, k in self.kept.items()}
        assert len(set(unsettled)) == len(unsettled)


TestSpool = Spools.TestCase
TestSpool.settings = settings(max_examples=60, stateful_step_count=30)
