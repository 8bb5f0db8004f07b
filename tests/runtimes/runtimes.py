"""Real Hermes and OpenClaw, set up to contact nothing but loopback."""

import asyncio
import json
import os
import re
import signal
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from subprocess import PIPE, STDOUT

from harness.ports import free_port
from tests.support.stories import seconds, until

TOOLS = Path(__file__).parents[2] / ".tools"


class Runtime:
    def __init__(self, name, linger, agent, **environment):
        self.name, self.job = name, f"linger-{agent.id}"
        own = {"PATH": f"{TOOLS / name / 'bin'}:/usr/bin:/bin", **environment}
        # Neither knows where `linger` or its folder is, and neither gets our proxies.
        self.environment = own | {"HOME": str(agent.platform.folder), "LANG": "C.UTF-8"}
        linger.environment = self.environment | {"LINGER_HOME": str(linger.home)}

    def spawn(self, *words, **options):
        return asyncio.create_subprocess_exec(self.name, *words, env=self.environment, **options)

    async def load_skill(self, text):
        """Returns the runtime's list of skills."""
        state = self.environment.get("HERMES_HOME") or self.environment["OPENCLAW_STATE_DIR"]
        path = Path(state, "skills/linger/SKILL.md")
        path.parent.mkdir(parents=True)
        path.write_text(text)  # noqa: ASYNC240
        return await self("skills", "list")

    async def __call__(self, *words):
        process = await self.spawn(*words, stdout=PIPE, stderr=PIPE)
        out, err = await process.communicate()
        assert process.returncode == 0, err
        return out.decode()


class Hermes(Runtime):
    async def tick(self):
        assert "Ran now" in await self("cron", "run", self.job)

    async def add_other_job(self):
        await self("cron", "create", "0 0 1 1 *", "Say hello.", "--name", "other")

    async def job_names(self):
        return sorted(re.findall(r"Name: +(\S+)", await self("cron", "list", "--all")))


class OpenClaw(Runtime):
    async def tick(self):
        """`cron run` would skip the gate, so the job is given one slot in the near future."""

        async def has_run():
            state = (await self._jobs())[self.job]["state"]
            return state.get("triggerEvalCount", 0) > before and not state.get("runningAtMs")

        job = (await self._jobs())[self.job]
        before, soon = job["state"].get("triggerEvalCount", 0), datetime.now(UTC) + seconds(12)
        slot = f"{soon:%S %M %H} * * *"
        await self("cron", "edit", job["id"], "--cron", slot, "--tz", "UTC", "--exact")
        await until(has_run, within_s=120)

    async def add_other_job(self):
        await self(
            "cron", "add", "--name", "other", "--cron", "0 0 1 1 *", "--message", "Say hello."
        )

    async def job_names(self):
        listed = json.loads(await self("cron", "list", "--all", "--json"))["jobs"]
        return sorted(job["name"] for job in listed if job["name"] in ("other", self.job))

    async def _jobs(self):
        listed = json.loads(await self("cron", "list", "--all", "--json"))["jobs"]
        return {job["name"]: job for job in listed}


@asynccontextmanager
async def hermes(linger, agent, model):
    home = agent.platform.folder / "hermes"
    home.mkdir()
    config = {
        "model": {"provider": "custom", "default": "fake", "base_url": model.url}
        | {"api_key": "dummy", "context_length": 128_000},
        "model_catalog": {"enabled": False},
        "security": {"tirith_enabled": False, "allow_lazy_installs": False},
    }
    (home / "config.yaml").write_text(json.dumps(config))
    (home / "models_dev_cache.json").write_text(json.dumps({"stub": {"models": {}}}))
    yield Hermes("hermes", linger, agent, HERMES_HOME=str(home))


@asynccontextmanager
async def openclaw(linger, agent, model):
    state, port = agent.platform.folder / "openclaw", free_port()
    state.mkdir()
    fake = {"id": "fake", "name": "fake", "contextWindow": 128_000, "maxTokens": 4096}
    provider = {"baseUrl": model.url, "apiKey": "dummy", "api": "openai-completions"}
    off = {"enabled": False}
    config = {
        "gateway": {"mode": "local", "bind": "loopback", "port": port, "controlUi": off}
        | {"auth": {"mode": "token", "token": "a-token-for-tests"}},
        "discovery": {"mdns": {"mode": "off"}},
        "update": {"checkOnStart": False},
        "telemetry": off,
        "plugins": off,
        "models": {"mode": "replace", "catalogRefresh": off}
        | {"providers": {"fake": provider | {"models": [fake]}}},
        "agents": {"defaults": {"model": {"primary": "fake/fake"}, "heartbeat": {"every": "0m"}}},
    }
    (state / "openclaw.json").write_text(json.dumps(config))
    switches = ["OFFLINE", "DISABLE_BONJOUR", "NO_AUTO_UPDATE", "SKIP_CHANNELS", "NO_RESPAWN"]
    quiet = {f"OPENCLAW_{name}": "1" for name in switches} | {"DO_NOT_TRACK": "1"}
    runtime = OpenClaw("openclaw", linger, agent, OPENCLAW_STATE_DIR=str(state), **quiet)
    log = state / "gateway.log"
    with log.open("w") as file:
        gateway = await runtime.spawn("gateway", "run", stdout=file, stderr=STDOUT, process_group=0)
    try:
        await until(lambda: "[gateway] ready" in log.read_text(), within_s=120)
        yield runtime
    finally:
        with suppress(ProcessLookupError):
            os.killpg(gateway.pid, signal.SIGKILL)
        await gateway.wait()
