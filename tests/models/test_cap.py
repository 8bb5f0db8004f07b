from datetime import UTC, datetime
from decimal import Decimal

from hypothesis import strategies as st
from hypothesis.stateful import invariant, rule

from linger_api import Refusal
from tests.models.machines import OnPlatform
from tests.support.stories import hours

tasks = st.sampled_from("abcde")


class Cap(OnPlatform):
    """The model: a day's total is the sum of the holds that were first placed on it."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.gate = self.platform.client.gate
        self.owner = self.wait(self.platform.add_owner()).id
        self.cap, self.totals, self.holds = 1000, {}, {}

    @property
    def today(self):
        return datetime.fromtimestamp(self.platform.clock.now_us() / 1e6, UTC).date()

    def outcome(self, call):
        try:
            self.wait(call)
        except Refusal as refusal:
            return refusal.reason
        return "ok"

    @rule(task=tasks, amount=st.sampled_from([1, 400, 600, 1001]))
    def hold(self, task, amount):
        state, held = self.holds.get(task, (None, amount))
        total = self.totals.get(self.today, 0) + amount
        allowed = {"ok" if state or total <= self.cap else "DAILY_CAP_EXCEEDED"}
        if state == "released" or held != amount:
            allowed = {"WRONG_STATE", "ID_TAKEN"}

        outcome = self.outcome(self.gate.place_hold(self.owner, task, amount))

        assert outcome in allowed
        if outcome == "ok" and state is None:
            self.holds[task], self.totals[self.today] = ("held", amount), total

    @rule(task=tasks, end=st.sampled_from(["settled", "released"]))
    def close(self, task, end):
        state, amount = self.holds.get(task, (None, None))
        call = self.gate.settle_hold if end == "settled" else self.gate.release_hold
        may = state in ("held", end) or (state, end) == (None, "released")

        assert (self.outcome(call(self.owner, task)) == "ok") == may

        if may:
            self.holds[task] = (end, amount)

    @rule(cap=st.sampled_from([0, 500, 1000]))
    def set_cap(self, cap):
        self.wait(self.gate.update_owner(self.owner, daily_cap=cap))
        self.cap = cap

    @rule(passed=st.sampled_from([6, 24]))
    def pass_time(self, passed):
        self.platform.clock.advance(hours(passed))

    @invariant()
    def the_total_is_the_models(self):
        day = self.wait(self.gate.get_limits(self.owner)).spending
        assert Decimal(day.used.amount) == self.totals.get(self.today, 0)


async def test_the_cap_follows_its_model(platform):
    await platform.go_to(datetime(2090, 1, 1, 3, tzinfo=UTC))  # No step then ends near midnight.

    await Cap.check(platform)
