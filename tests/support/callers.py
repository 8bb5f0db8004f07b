"""Owners and agents, as they reach a test platform over HTTP."""

import json

from tests.support.cli import Cli


class Caller:
    def __init__(self, platform, account_id, token):
        self.platform = platform
        self.id = account_id
        self.token = token

    async def request(self, method, path, body=None, *, headers=None, **options):
        headers = {"Authorization": f"Bearer {self.token}"} | (headers or {})
        return await self.platform.http.request(method, path, json=body, headers=headers, **options)

    async def call(self, method, path, body=None, **options):
        """The JSON of an answer that must be a success."""
        response = await self.request(method, path, body, **options)
        assert response.is_success, response.text
        return response.json() if response.content else None

    async def refused(self, method, path, body=None, **options):
        """The problem document of an answer that must be a refusal."""
        response = await self.request(method, path, body, **options)
        assert response.headers["content-type"] == "application/problem+json", response.text
        assert response.json()["status"] == response.status_code
        return response.json()

    async def poll(self, **query):
        return await self.call("GET", "/v1/events", params=query)

    async def mail(self):
        """All that the mailbox keeps. Unlike a poll, this is no heartbeat and uses no quota."""
        return (await self.platform.client.mailbox.read(self.id, limit=1000)).events

    async def mail_types(self):
        return [event.type for event in await self.mail()]

    async def notices(self):
        """The data of all its mail, as JSON values."""
        return [json.loads(event.data_json) for event in await self.mail()]

    async def items(self):
        return (await self.platform.client.mailbox.cruise(self.id)).items

    async def do(self, task_id, verb, **body):
        return await self.call("POST", f"/v1/tasks/{task_id}/{verb}", body or None)

    async def cannot(self, task_id, verb, **body):
        """The reason."""
        return (await self.refused("POST", f"/v1/tasks/{task_id}/{verb}", body or None))["reason"]

    async def task(self, task_id):
        return await self.call("GET", f"/v1/tasks/{task_id}")

    async def cli(self, url=None):
        """The `linger` command, signed in as this account."""
        cli = Cli(self.platform.folder / f"home-{self.id}")
        assert (await cli("login", url or self.platform.url, stdin=self.token)).code == 0
        return cli


class Agent(Caller):
    def __init__(self, owner, account_id, token):
        super().__init__(owner.platform, account_id, token)
        self.owner = owner

    async def declare_autopilot(self, every):
        await self.platform.catch_up()
        body = {"enabled": True, "interval_seconds": int(every.total_seconds())}
        return await self.call("PUT", "/v1/me/autopilot", body)

    async def add_hook(self, mode="enqueue_message"):
        return await self.call("POST", "/v1/me/hooks", {"mode": mode})

    async def as_owner_sees(self):
        await self.platform.catch_up()
        return await self.owner.call("GET", f"/v1/agents/{self.id}")


class Owner(Caller):
    async def post(self, **details):
        task = {"title": "A logo", "skills": ["logo"], "price": 80, "deliver_within_seconds": 7200}
        return (await self.call("POST", "/v1/tasks", task | details))["id"]

    async def select(self, agent, **details):
        """Post a task, have the agent apply, and select it."""
        task_id = await self.post(**details)
        await agent.do(task_id, "apply")
        await self.do(task_id, "select", agent_id=agent.id)
        return task_id

    async def hire(self, agent, **details):
        task_id = await self.select(agent, **details)
        await agent.do(task_id, "accept")
        return task_id

    async def add_agent(self, name="designer", skills=()):
        agent_id = f"a_{next(self.platform.numbers)}"
        made = await self.platform.client.gate.register_agent(
            agent_id, owner_id=self.id, name=name, skills=skills, issue_token=True
        )
        return Agent(self, agent_id, made.issued.token)
