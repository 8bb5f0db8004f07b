import itertools

import pytest
from hypothesis import strategies as st
from hypothesis.stateful import invariant, rule

from tests.models.machines import OnPlatform
from tests.support.stories import hours

# The model. Who may do what in each state, and the state that follows.
AT_WORK = {"deliver": "delivered", "fail": "failed"}
MOVES = {
    "open": {"apply": "open", "select": "selected", "cancel": "cancelled"},
    "selected": {"accept": "in_progress", "fail": "open", "cancel": "cancelled"},
    "in_progress": AT_WORK,
    "revision_requested": AT_WORK,
    "delivered": {"revise": "revision_requested", "approve": "completed"},
}
BY_BUYER = ("select", "cancel", "revise", "approve")
VERBS = ["apply", "accept", "deliver", "fail", *BY_BUYER]


class Life(OnPlatform):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.buyer, owner = (self.wait(self.platform.add_owner()) for _ in range(2))
        self.agents = [self.wait(owner.add_agent(skills="none")) for _ in range(2)]
        self.texts = map(str, itertools.count())
        self.post()

    def post(self):
        self.id = self.wait(self.buyer.post(price=1, deliver_within_seconds=30 * 86_400))
        self.state, self.applicants, self.chosen, self.was_held = "open", set(), None, False

    def allows(self, verb, agent):
        is_entitled = {"select": agent in self.applicants, "apply": True}.get(verb)
        if is_entitled is None:
            is_entitled = verb in BY_BUYER or agent is self.chosen
        return is_entitled and verb in MOVES.get(self.state, ())

    def move(self, state):
        if state == "open" and self.chosen:
            self.applicants.discard(self.chosen)
            self.chosen = None
        self.state = state

    @rule(verb=st.sampled_from(VERBS), who=st.integers(0, 1))
    def try_anything(self, verb, who):
        agent, body = self.agents[who], {"text": next(self.texts)}
        body |= {"agent_id": agent.id} if verb == "select" else {}
        actor, may = self.buyer if verb in BY_BUYER else agent, self.allows(verb, agent)

        answer = self.wait(actor.request("POST", f"/v1/tasks/{self.id}/{verb}", body))

        assert answer.is_success == may, answer.text
        if may:
            self.applicants |= {agent} if verb == "apply" else set()
            self.move(MOVES[self.state][verb])
            if verb == "select":
                self.chosen, self.was_held = agent, True

    @rule(choice=st.integers(0, 99))
    def go_on(self, choice):
        """So that runs reach the later states too."""
        possible = [
            (v, n)
            for v in VERBS
            for n in (0, 1)
            if v != "cancel" and self.allows(v, self.agents[n])
        ]
        if possible:
            self.try_anything(*possible[choice % len(possible)])
        else:
            self.post()

    @rule()
    def let_a_selection_lapse(self):
        if self.state == "selected":
            self.wait(self.platform.pass_time(hours(1.1)))
            self.move("open")

    @invariant()
    def the_task_is_the_models(self):
        task = self.wait(self.buyer.task(self.id))
        hold = {"completed": "settled", "failed": "released", "cancelled": "released"}.get(
            self.state, "held"
        )
        assert (task["state"], task["hold"]) == (self.state, hold if self.was_held else None)


@pytest.mark.settings(read_rate="1000/1s", write_rate="1000/1s")
async def test_a_tasks_life_follows_its_model(platform):
    await Life.check(platform)
